#!/usr/bin/env python3
"""How start-up, gradient time, memory and code size grow with the rows, and what a second thread gains."""

from __future__ import annotations

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

from cases import make_cases
from measure import evaluate, get_dimension, gradient_nanoseconds, print_header, print_row, run

LARGE_ROWS = 1_000_000
LARGE_COLUMNS = 20
LARGE_MODEL = """
data {{ int N; int K; matrix[N, K] X; array[N] int<lower=0, upper=1> y; }}
parameters {{ real alpha; vector[K] beta; real<lower=0> sigma; }}
model {{ sigma ~ exponential(1); y ~ {likelihood}; }}
"""


def report_growth(ppc: Path, directory: Path) -> None:
    sizes = {rows: make_cases(directory / str(rows), rows) for rows in (1_000, 10_000, 100_000)}
    print_header("Model", "Rows", "Start-up (ms)", "Gradient (µs)", "Peak (MB)", "IR lines")
    for position in range(len(sizes[1_000])):
        for rows, cases in sizes.items():
            case = cases[position]
            points = [[0.1] * get_dimension(ppc, case)]
            start = min((evaluate(ppc, case, points) for _ in range(3)), key=lambda r: r.seconds)
            code = evaluate(ppc, case, points, "--dump", "vectorize").messages
            print_row(
                case.name,
                rows,
                1e3 * start.seconds,
                gradient_nanoseconds(ppc, case, points) / 1e3,
                start.peak_megabytes,
                code.count("\n"),
            )


def write_large_data(file: Path) -> None:
    rng = random.Random(1)
    numbers = [f"{rng.gauss(0, 1):.4f}" for _ in range(10_000)]
    with file.open("w") as out:
        out.write(
            f'{{"N": {LARGE_ROWS}, "K": {LARGE_COLUMNS}, "y": {json.dumps(rng.choices([0, 1], k=LARGE_ROWS))}, "X": ['
        )
        out.writelines(
            f"{',' if n else ''}[{','.join(rng.choices(numbers, k=LARGE_COLUMNS))}]" for n in range(LARGE_ROWS)
        )
        out.write("]}")


def report_large_regressions(ppc: Path, directory: Path) -> None:
    data, model = directory / "large.json", directory / "large.stan"
    write_large_data(data)
    print(f"\nThe data are {8e-6 * LARGE_ROWS * (LARGE_COLUMNS + 1):.0f} MB as doubles.")
    print_header("Regression", "Threads", "Peak (MB)", "Sampling (s)", "Whole run (s)")
    for name, likelihood in [
        ("linear", "normal(alpha + X * beta, sigma)"),
        ("logistic", "bernoulli_logit(alpha + X * beta)"),
    ]:
        model.write_text(LARGE_MODEL.format(likelihood=likelihood))
        for threads in (1, 2):
            output = directory / f"{name}-{threads}"
            done = run(
                ppc,
                "run",
                model,
                data,
                "--chains",
                1,
                "--threads",
                threads,
                "--seed",
                1,
                "--warmup",
                150,
                "--draws",
                200,
                "--output",
                output,
            )
            seconds = re.findall(r"([\d.]+) seconds \(Total\)", (output / "chain_1.csv").read_text())[0]
            print_row(name, threads, done.peak_megabytes, float(seconds), done.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    ppc = parser.parse_args().ppc
    with tempfile.TemporaryDirectory() as directory:
        report_growth(ppc, Path(directory))
        report_large_regressions(ppc, Path(directory))


if __name__ == "__main__":
    main()
