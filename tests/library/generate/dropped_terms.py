"""Writes ../dropped_terms.txt: CmdStan's target for each density, with each argument as data or a parameter.

Usage: dropped_terms.py CMDSTAN_DIRECTORY [MAKE_ARGUMENT ...]
"""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import continuous_distributions as continuous
import discrete_distributions as discrete
from scalar_tables import TABLES

FAMILIES = [
    *continuous.NORMAL,
    *continuous.LOCATION_AND_SCALE,
    *continuous.GAMMA,
    *continuous.POWER_LAW,
    *continuous.BOUNDED,
    *discrete.BOUNDED,
    *discrete.UNBOUNDED,
]

WIENER = [
    "0.9 ~ wiener(1.5, 0.2, 0.4, 0.8);",
    "0.9 ~ wiener(1.5, 0.2, 0.4, 0.8 + zero);",
    "0.9 ~ wiener(1.5, 0.2, 0.4, 0.8 + zero, 0.6);",
    "0.9 ~ wiener(1.5, 0.2, 0.4, 0.8 + zero, 0.6, 0.2, 0.15);",
    "0.3 ~ wiener(1.5, 0.2, 0.4, 0.8 + zero, 0.6, 0.2, 0.15);",
    "target += wiener_lcdf_unnorm(0.9, 1.5, 0.2, 0.4, 0.8);",
    "target += wiener_lccdf_unnorm(0.9, 1.5, 0.2, 0.4, 0.8);",
    "target += wiener_lcdf_unnorm(0.9, 1.5, 0.2, 0.4, 0.8, 0.6, 0.2, 0.15);",
    "target += wiener_lccdf_unnorm(0.9, 1.5, 0.2, 0.4, 0.8, 0.6, 0.2, 0.15);",
]


def statements() -> Iterator[str]:
    for one in FAMILIES:
        point = one.points.split(";")[0].split()
        choices = [
            [value] if name.startswith("int ") else [str(float(value)), f"{value} + zero"]
            for name, value in zip(one.arguments.split(", "), point, strict=True)
        ]
        for variate, *parameters in product(*choices):
            yield f"{variate} ~ {one.name}({', '.join(parameters)});"
    yield from WIENER


def cmdstan_targets(lines: list[str], cmdstan: str, make_arguments: list[str]) -> list[str]:
    with TemporaryDirectory() as directory:
        model, points, output = (Path(directory) / name for name in ["terms", "points.json", "output.csv"])
        body = "".join(f"  if (which == {k}) {line}\n" for k, line in enumerate(lines))
        model.with_suffix(".stan").write_text(
            f"parameters {{ real which; real zero; }}\nmodel {{\n{body}}}\n"
        )
        points.write_text(json.dumps({"params_r": [[k, 0.0] for k in range(len(lines))]}))
        subprocess.run(["make", "-s", "-C", cmdstan, *make_arguments, model], check=True)
        options = [f"unconstrained_params={points}", "output", f"file={output}", "sig_figs=17"]
        subprocess.run([model, "log_prob", *options], check=True, stdout=subprocess.DEVNULL)
        rows = csv.DictReader(line for line in output.read_text().splitlines() if not line.startswith("#"))
        return [row["lp__"] for row in rows]


if __name__ == "__main__":
    all_lines = list(statements())
    targets = cmdstan_targets(all_lines, sys.argv[1], sys.argv[2:])
    table = [f"{line} -> {target}" for line, target in zip(all_lines, targets, strict=True)]
    header = "# Written by generate/dropped_terms.py, from CmdStan 2.39. `zero` is a parameter."
    (TABLES.parent / "dropped_terms.txt").write_text("\n".join([header, *table]) + "\n")
