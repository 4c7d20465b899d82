#!/usr/bin/env python3
"""How long summaries and reports take on fits of several sizes, beside CmdStan's stansummary if it is given."""

from __future__ import annotations

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import Run, print_header, print_row, run

MODEL = """
data { int N; }
parameters { real mu; real<lower=0> sigma; }
model { mu ~ std_normal(); sigma ~ lognormal(0, 0.3); }
generated quantities { array[N] real y = normal_rng(rep_vector(mu, N), sigma); }
"""


@dataclass(frozen=True)
class Size:
    variables: int
    draws: int  # In each of four chains.
    repeats: int


SIZES = [Size(10, 1000, 20), Size(10, 100_000, 3), Size(1000, 1000, 3), Size(10_000, 1000, 1)]


def make_fit(ppc: Path, directory: Path, size: Size) -> list[Path]:
    (directory / "model.stan").write_text(MODEL)
    (directory / "data.json").write_text(f'{{"N": {size.variables - 2}}}')
    run(
        ppc,
        "run",
        directory / "model.stan",
        directory / "data.json",
        "--seed",
        1,
        "--draws",
        size.draws,
        "-o",
        directory,
    )
    return sorted(directory.glob("chain_*.csv"))


def quickest(repeats: int, *command: object) -> Run:
    return min((run(*command) for _ in range(repeats)), key=lambda result: result.seconds)


def measure(ppc: Path, stansummary: Path | None, size: Size) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        files = make_fit(ppc, directory, size)
        peer = quickest(size.repeats, stansummary, *files).seconds if stansummary else None
        one_thread = quickest(size.repeats, ppc, "summary", "--threads", 1, *files)
        ours = quickest(size.repeats, ppc, "summary", *files)
        report = quickest(size.repeats, ppc, "report", *files)
        print_row(
            f"{size.variables} × {size.draws}",
            sum(file.stat().st_size for file in files) / 1e6,
            peer,
            *(f"{s:.3g} ({peer / s:.1f}×)" if peer else s for s in (one_thread.seconds, ours.seconds)),
            report.seconds,
            report.peak_megabytes,
            (directory / "report.html").stat().st_size / 1e6,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--stansummary", type=Path, help="CmdStan's bin/stansummary")
    arguments = parser.parse_args()
    print_header(
        "Variables × draws",
        "Files, MB",
        "stansummary, s",
        "summary on one thread, s",
        "summary, s",
        "report, s",
        "report's memory, MB",
        "Page, MB",
    )
    for size in SIZES:
        measure(arguments.ppc, arguments.stansummary, size)


if __name__ == "__main__":
    main()
