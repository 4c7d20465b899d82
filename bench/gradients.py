#!/usr/bin/env python3
"""Times gradients and start-up case by case, beside stanli if it is installed and CmdStan if TOOLS is given.

ROOT holds corpus/NAME/{model.stan,data.json,reference.json.gz}. Without it, the models in bench/models are timed.
TOOLS holds the programs `score` and `record`, which build and time CmdStan.
"""

from __future__ import annotations

import argparse
import ctypes
import gzip
import importlib
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cases import make_cases
from measure import evaluate, get_dimension, gradient_nanoseconds, is_installed, print_header, print_row, run

OWN_ROWS = 1_000
Points = list[list[float]]


@dataclass
class Timing:
    name: str
    nanoseconds: float
    start_milliseconds: float
    against_cmdstan: float | None = None
    against_stanli: float | None = None


def time_stanli(source: str, data: str, points: Points) -> float:
    """Nanoseconds per call of its C gradient in fast mode, the cost of ctypes included: the best of five batches."""
    stanli = importlib.import_module("stanli")
    model = stanli.Model(stan_code=source, data=json.loads(data), fast_math=True)
    vector = ctypes.c_double * len(points[0])
    lp, gradient = ctypes.pointer(ctypes.c_double()), vector()
    arrays = [vector(*point) for point in points]
    call, handle = stanli._lib.stanli_grad, model._m
    if any(call(handle, point, lp, gradient) for point in arrays):
        raise RuntimeError("stanli rejects a point")
    batches: list[float] = []
    while len(batches) < 5:
        start = time.process_time()
        for point in arrays:
            call(handle, point, lp, gradient)
        elapsed = time.process_time() - start
        if elapsed < 0.02:
            arrays *= 2
        else:
            batches.append(1e9 * elapsed / len(arrays))
    return min(batches)


def time_alone(ppc: Path, case: Path) -> tuple[Timing, Points]:
    rng = random.Random(1)
    dimension = get_dimension(ppc, case)
    points = [[rng.uniform(-0.5, 0.5) for _ in range(dimension)] for _ in range(3)]
    start_up = evaluate(ppc, case, points[:1])
    return Timing(case.name, gradient_nanoseconds(ppc, case, points), 1e3 * start_up.seconds), points


def time_beside_cmdstan(ppc: Path, case: Path, tools: Path) -> tuple[Timing, Points]:
    """Raises `RuntimeError` if ppc's values differ from CmdStan's."""
    command: list[str | Path] = [tools / "score", "speed", case.name, "--live", "--ppc", ppc, "--root", case.parents[1]]
    line = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()[0]
    match = re.search(r"gradient ratio (\S+) +gradient ns (\S+) +start-up ms (\S+)", line)
    if not match:
        raise RuntimeError(" ".join(line.split()))
    ratio, nanoseconds, start_milliseconds = map(float, match.groups())
    points = json.loads(gzip.decompress((case / "reference.json.gz").read_bytes()))["at"]
    return Timing(case.name, nanoseconds, start_milliseconds, against_cmdstan=ratio), points


def time_cases(ppc: Path, tools: Path | None, cases: list[Path]) -> list[Timing]:
    has_stanli = is_installed("stanli")
    # The whole cost of a one-term model counts as the overhead of calling from Python, which favours stanli.
    overhead = time_stanli("parameters { real x; } model { target += x; }", "{}", [[0.0]]) if has_stanli else 0
    timings = []
    for case in cases:
        try:
            timing, points = time_beside_cmdstan(ppc, case, tools) if tools else time_alone(ppc, case)
            timings.append(timing)
            if has_stanli:
                peer = time_stanli((case / "model.stan").read_text(), (case / "data.json").read_text(), points)
                timing.against_stanli = max(peer - overhead, 1.0) / timing.nanoseconds
        except RuntimeError as error:
            print(f"{case.name}: {error}")
    return timings


def print_timings(timings: list[Timing]) -> None:
    print_header("Case", "Gradient (ns)", "CmdStan / ppc", "stanli / ppc", "Start-up (ms)")
    for t in sorted(timings, key=lambda t: t.against_cmdstan or 0):
        print_row(t.name, t.nanoseconds, t.against_cmdstan, t.against_stanli, t.start_milliseconds)
    print_header("Figure", "Cases", "Geometric mean", "Median", "Least", "Most")
    for name, column in [
        ("CmdStan / ppc", [t.against_cmdstan for t in timings if t.against_cmdstan]),
        ("stanli / ppc", [t.against_stanli for t in timings if t.against_stanli]),
        ("Start-up (ms)", [t.start_milliseconds for t in timings]),
    ]:
        if column:
            mean, median = statistics.geometric_mean(column), statistics.median(column)
            print_row(name, len(column), mean, median, min(column), max(column))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--tools", type=Path)
    parser.add_argument("--root", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if args.root:
            cases = sorted(path.parent for path in args.root.resolve().glob("corpus/*/model.stan"))
        else:
            cases = make_cases(Path(directory, "corpus"), OWN_ROWS)
            if args.tools:
                run(args.tools / "record", "--seconds", 0, *cases)
        print_timings(time_cases(args.ppc, args.tools, cases))


if __name__ == "__main__":
    main()
