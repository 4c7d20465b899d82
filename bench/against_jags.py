#!/usr/bin/env python3
"""Compares ppc's least effective draws per processor second with those of JAGS, which samples the integers."""

from __future__ import annotations

import argparse
import csv
import json
import tempfile
from pathlib import Path
from typing import Any

from measure import print_header, print_row, run

CHAIN_COUNT = 4
JAGS_WARMUP_COUNT = 1000
JAGS_DRAW_COUNT = 5000
# The real parameters whose ESS is compared. JAGS saves no others, and neither does ppc.
MONITORED = {
    "ds1-latent": ["sigma", "omega"],
    "mixture-indexed": ["theta", "mu", "sigma"],
    "cjs": ["phi", "p"],
    "n-mixture": ["alpha", "beta", "p"],
}


def make_initial_values(case: str, data: dict[str, Any]) -> dict[str, Any]:
    """JAGS needs a start that the data allow."""
    if case == "cjs":
        return {"z": [[1 if t > first else "NA" for t in range(1, data["T"] + 1)] for first in data["first"]]}
    if case == "n-mixture":
        return {"N": [max(counts) + 1 for counts in data["y"]]}
    return {"sigma": 30} if case == "ds1-latent" else {"unordered": [-1, 1]}


def format_r_value(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    if not isinstance(value[0], list):
        return f"c({', '.join(map(str, value))})"
    columns = [element for column in zip(*value) for element in column]
    return f"structure({format_r_value(columns)}, .Dim = c({len(value)}, {len(value[0])}))"


def write_r_dump(path: Path, values: dict[str, Any]) -> None:
    path.write_text("".join(f'"{name}" <- {format_r_value(value)}\n' for name, value in values.items()))


def convert_coda(directory: Path) -> list[Path]:
    """Rewrites the output of JAGS as Stan CSV."""
    index = [line.split() for line in (directory / "CODAindex.txt").read_text().splitlines()]
    files = []
    for chain in range(1, CHAIN_COUNT + 1):
        values = (directory / f"CODAchain{chain}.txt").read_text().split()[1::2]
        files.append(directory / f"chain_{chain}.csv")
        with files[-1].open("w", newline="") as file:
            file.write("# JAGS\n")
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(name.replace("[", ".").rstrip("]") for name, _, _ in index)
            writer.writerows(zip(*(values[int(first) - 1 : int(last)] for _, first, last in index)))
    return files


def run_jags(case: Path, directory: Path) -> tuple[float, list[Path]]:
    data = json.loads((case / "data.json").read_text())
    write_r_dump(directory / "data.R", data)
    commands = [
        f'model in "{Path(__file__).resolve().with_name("jags") / case.name}.bug"',
        f'data in "{directory}/data.R"',
        f"compile, nchains({CHAIN_COUNT})",
    ]
    for chain in range(1, CHAIN_COUNT + 1):
        stream = {".RNG.name": '"base::Mersenne-Twister"', ".RNG.seed": chain}
        write_r_dump(directory / f"start{chain}.R", make_initial_values(case.name, data) | stream)
        commands.append(f'parameters in "{directory}/start{chain}.R", chain({chain})')
    commands += ["initialize", f"update {JAGS_WARMUP_COUNT}", *(f"monitor {name}" for name in MONITORED[case.name])]
    commands += [f"update {JAGS_DRAW_COUNT}", f'coda *, stem("{directory}/CODA")']
    (directory / "script").write_text("\n".join(commands) + "\n")
    return run("jags", directory / "script").processor_seconds, convert_coda(directory)


def find_least_ess(ppc: Path, draws: list[Path], names: list[str]) -> float:
    table = csv.DictReader(run(ppc, "summary", *draws, f"--vars={','.join(names)}", "--format=csv").output.splitlines())
    return min(float(row[column]) for row in table for column in ("ess_bulk", "ess_tail"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help=f"a directory with the cases {', '.join(MONITORED)}")
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    options = parser.parse_args()
    print_header("Case", "JAGS (s)", "JAGS ESS", "ppc (s)", "ppc ESS", "Ratio of ESS per second")
    for name, monitored in MONITORED.items():
        case = options.cases / name
        with tempfile.TemporaryDirectory() as directory:
            jags_seconds, jags_files = run_jags(case, Path(directory))
            jags_ess = find_least_ess(options.ppc, jags_files, monitored)
            output = Path(directory, "ppc")
            flags = ["--seed=1", "--threads=1", f"--keep={','.join(monitored)}", f"--output={output}"]
            seconds = run(options.ppc, "run", case / "model.stan", case / "data.json", *flags).processor_seconds
            ess = find_least_ess(options.ppc, [output], monitored)
        print_row(name, jags_seconds, jags_ess, seconds, ess, ess / seconds / (jags_ess / jags_seconds))


if __name__ == "__main__":
    main()
