#!/usr/bin/env python3
"""Times derived quantities against hand-written ones: `ppc generate` on 1,000 saved draws, on one thread."""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import print_header, print_row, run

DECLARATIONS = """
data { int N; matrix[N, 5] X; vector[N] y; array[N] int k; array[N] int g; }
parameters { vector[5] b; vector[10] u; real<lower=0> s; }
"""
PRIORS = "b ~ std_normal(); u ~ std_normal(); s ~ exponential(1);"


@dataclass(frozen=True)
class Case:
    name: str
    likelihood: str
    log_lik: str
    replicate: str


CASES = [
    Case(
        "Regression",
        "y ~ normal(X * b + u[g], s);",
        "vector[N] log_lik; { vector[N] m = X * b + u[g]; for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | m[n], s); }",
        "array[N] real y_rep = normal_rng(X * b + u[g], s);",
    ),
    Case(
        "Counts, in a loop",
        "for (n in 1:N) k[n] ~ poisson_log(u[g[n]] + b[1] * X[n, 1]);",
        "vector[N] log_lik; for (n in 1:N) log_lik[n] = poisson_log_lpmf(k[n] | u[g[n]] + b[1] * X[n, 1]);",
        "array[N] int k_rep; for (n in 1:N) k_rep[n] = poisson_log_rng(u[g[n]] + b[1] * X[n, 1]);",
    ),
    Case(
        "Autoregression",
        "y[2:] ~ normal(b[1] + b[2] * y[:N - 1], s);",
        "vector[N - 1] log_lik; for (n in 2:N) log_lik[n - 1] = normal_lpdf(y[n] | b[1] + b[2] * y[n - 1], s);",
        "vector[N] y_rep = y; for (n in 2:N) y_rep[n] = normal_rng(b[1] + b[2] * y_rep[n - 1], s);",
    ),
    Case(
        "Autoregression with predictors",
        "y[2:] ~ normal(X[2:] * b + u[1] * y[:N - 1], s);",
        "vector[N - 1] log_lik; { vector[N - 1] m = X[2:] * b;"
        " for (n in 2:N) log_lik[n - 1] = normal_lpdf(y[n] | m[n - 1] + u[1] * y[n - 1], s); }",
        "vector[N] y_rep = y; { vector[N - 1] m = X[2:] * b;"
        " for (n in 2:N) y_rep[n] = normal_rng(m[n - 1] + u[1] * y_rep[n - 1], s); }",
    ),
]


def write_data(file: Path, row_count: int) -> None:
    rng = random.Random(1)
    rows = range(row_count)
    data = {
        "X": [[rng.gauss(0, 1) for _ in range(5)] for _ in rows],
        "y": [rng.gauss(0, 1) for _ in rows],
        "k": [rng.randrange(5) for _ in rows],
        "g": [1 + n % 10 for n in rows],
    }
    file.write_text(json.dumps(data))


def time_generation(ppc: Path, model: Path, *flags: str) -> float:
    """The processor milliseconds of the whole command."""
    directory = model.parent
    with tempfile.TemporaryDirectory() as output:
        arguments = [model, directory / "data.json", "--from", directory / "fit", "--threads=1", "-o", output]
        return 1000 * run(ppc, "generate", *arguments, *flags).processor_seconds


def compare_case(ppc: Path, case: Case, row_count: int, directory: Path) -> None:
    write_data(directory / "data.json", row_count)
    derived, written = directory / "derived.stan", directory / "written.stan"
    derived.write_text(f"{DECLARATIONS} model {{ {PRIORS} {case.likelihood} }}")
    run(ppc, "run", derived, directory / "data.json", "--chains=1", "--seed=1", "-o", directory / "fit")
    cells: list[float] = []
    for flag, statements in [("--log-lik", case.log_lik), ("--replicate", case.replicate)]:
        written.write_text(f"{derived.read_text()} generated quantities {{ {statements} }}")
        pairs = [(time_generation(ppc, derived, flag), time_generation(ppc, written)) for _ in range(5)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        cells += [ours, ours / theirs]
    print_row(case.name, row_count, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    args = parser.parse_args()
    print_header("Model", "Rows", "`--log-lik` (ms)", "Over hand-written", "`--replicate` (ms)", "Over hand-written")
    for case in CASES:
        for row_count in (50, 2000):
            with tempfile.TemporaryDirectory() as directory:
                compare_case(args.ppc, case, row_count, Path(directory))


if __name__ == "__main__":
    main()
