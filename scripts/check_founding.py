#!/usr/bin/env python3
"""Check that the two founding programs, exactly as published, give their authors' results."""

from __future__ import annotations

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

Z_LIMIT = 4.0
# The standard errors of a normal sample's estimates, in units of sd / sqrt(effective size).
ERROR_SCALES = {"mean": 1.0, "sd": 0.71, "2.5%": 2.67, "97.5%": 2.67}


@dataclass(frozen=True)
class Published:
    estimates: tuple[float, ...]  # As many of ERROR_SCALES as were published.
    last_digit: float


@dataclass(frozen=True)
class Analysis:
    name: str
    options: str
    starts: list[dict[str, float]]
    effective_size: float  # Assumed of both the published run and ours.
    results: dict[str, Published]


ANALYSES = [
    Analysis(
        "model_N1",
        "--warmup 10000 --draws 10000 --thin 10",
        [],
        3000,
        {
            "eff": Published((1.79, 0.36, 1.09, 2.51), 0.01),
            "delta": Published((-0.89, 0.16, -1.21, -0.57), 0.01),
            "sig": Published((0.71, 0.11, 0.53, 0.96), 0.01),
        },
    ),
    Analysis(
        "ds1",
        "--warmup 1000 --draws 1000 --keep sigma,omega,N,lp__",
        [{"sigma": sigma, "omega": omega} for sigma, omega in [(3, 0.2), (5, 0.4), (7, 0.6), (9, 0.8)]],
        1000,
        {
            "sigma": Published((28.79, 2.35, 24.81, 33.97), 0.01),
            "omega": Published((0.78, 0.09, 0.61, 0.96), 0.01),
            "N": Published((218.5, 24.4, 171, 268), 1),
            "lp__": Published((431.1, 15.5), 0.1),
        },
    ),
]


def fit(ppc: Path, case: Path, analysis: Analysis, directory: Path) -> list[dict[str, str]]:
    command: list[str | Path] = [ppc, "run", case / "model.stan", case / "data.json", "--output", directory]
    command += ["--seed", "1", *analysis.options.split()]
    for chain, start in enumerate(analysis.starts):
        file = directory / f"start_{chain}.json"
        file.write_text(json.dumps(start))
        command += ["--init", file]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    rows: list[dict[str, str]] = []
    for file in sorted(directory.glob("chain_*.csv")):
        rows += csv.DictReader(line for line in file.read_text().splitlines() if not line.startswith("#"))
    return rows


def compare(name: str, draws: list[float], published: Published, effective_size: float) -> bool:
    cuts = statistics.quantiles(draws, n=40)
    actual = [statistics.fmean(draws), statistics.stdev(draws), cuts[0], cuts[-1]]
    error = published.estimates[1] * math.sqrt(2 / effective_size)
    right = True
    for (estimate, scale), ours, theirs in zip(ERROR_SCALES.items(), actual, published.estimates, strict=False):
        close = abs(ours - theirs) <= Z_LIMIT * scale * error + published.last_digit / 2
        print(f"{name:16}{estimate:6}{ours:9.3f}  published {theirs:<8}{'' if close else 'WRONG'}")
        right &= close
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ppc", type=Path, help="the binary")
    parser.add_argument("corpus", type=Path, help="a directory with model_N1/ and ds1/")
    arguments = parser.parse_args()
    right = True
    for analysis in ANALYSES:
        with tempfile.TemporaryDirectory() as directory:
            rows = fit(arguments.ppc.resolve(), arguments.corpus / analysis.name, analysis, Path(directory))
        for name, published in analysis.results.items():
            draws = [float(row[name]) for row in rows]
            right &= compare(f"{analysis.name} {name}", draws, published, analysis.effective_size)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
