#!/usr/bin/env python3
"""How long a fit takes through the stand-in for CmdStan: beside `ppc run`, and from brms beside real CmdStan."""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cases import LARGE_ROWS, small_and_large
from measure import children_seconds, is_installed, print_header, print_row, run


def clocks() -> tuple[float, float]:
    """Seconds on the wall, and of the processors for this process and its children."""
    return time.perf_counter(), time.process_time() + children_seconds()


def quickest(repeats: int, action: Callable[[], object]) -> list[float]:
    costs = []
    for _ in range(repeats):
        before = clocks()
        action()
        costs.append([end - start for start, end in zip(before, clocks())])
    return [min(clock) for clock in zip(*costs)]


def time_fits(ppc: Path, case: Path, repeats: int) -> list[list[float]]:
    """Four chains with seed 1, each time from the source to the saved files."""
    source, data = case / "model.stan", case / "data.json"

    def command_line() -> None:
        run(ppc, "run", source, data, "--seed", 1, "--output", tempfile.mkdtemp(dir=case))

    def executable() -> None:
        run("make", "-C", os.environ["CMDSTAN"], case / "model")
        command_line = ["sample", "num_chains=4", "num_threads=-1", "random", "seed=1", "data", f"file={data}"]
        run(case / "model", *command_line, "output", f"file={case / 'draws.csv'}")

    def client(**cpp_options: bool) -> None:
        cmdstanpy = importlib.import_module("cmdstanpy")
        cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
        model = cmdstanpy.CmdStanModel(stan_file=source, force_compile=True, cpp_options=cpp_options)
        model.sample(data, seed=1, show_progress=False)

    fits: list[Callable[[], None]] = [command_line, executable]
    if is_installed("cmdstanpy"):
        fits += [lambda: client(STAN_THREADS=True), client]
    return [quickest(repeats, fit) for fit in fits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--r", type=Path, help="for brms: the directory that scripts/install-r prints")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        home = os.environ["CMDSTAN"] = str(directory / "cmdstan")
        run(arguments.ppc, "stand-in", "cmdstan", home)
        small, large = small_and_large(directory)
        print_header("Seconds", "`ppc run`", "make and the executable", "cmdstanpy, one process", "cmdstanpy, four")
        for label, case, repeats in [("`heart_rate`", small, 10), (f"`claims`, {LARGE_ROWS} rows", large, 3)]:
            for clock, (first, *others) in zip(["wall", "processor"], zip(*time_fits(arguments.ppc, case, repeats))):
                print_row(f"{label}, {clock}", first, *(f"{each:.3g} ({each / first:.2f}×)" for each in others))

        if arguments.r is None:
            return
        print_header("From `brm()` to a summary", "Wall, s", "Of which in chains, s", "Processor, s", "Least bulk ESS")
        script = [arguments.r / "bin/Rscript", Path(__file__).with_name("brms.R")]
        print_row("ppc", *map(float, run(*script).output.split()))
        # Activating the environment brings in its CmdStan and its C++ compiler.
        print_row("CmdStan", *map(float, run("micromamba", "run", "--prefix", arguments.r, *script).output.split()))


if __name__ == "__main__":
    main()
