#!/usr/bin/env python3
"""Times generated quantities and the writing of draws for one chain, beside CmdStan if it is given."""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from pathlib import Path

from measure import print_header, print_row, run

MODEL = Path(__file__).with_suffix(".stan")
JOBS = [
    ("Generated quantities", "draws", 100, 100_000),
    ("Generated quantities", "draws", 10_000, 1_000),
    ("Writing draws", "saved", 10, 100_000),
    ("Writing draws", "saved", 10_000, 1_000),
]


def read_sampling_seconds(file: Path) -> float:
    return float(re.findall(r"([\d.]+) seconds \(Sampling\)", file.read_text())[0])


def time_ppc(ppc: Path, data: Path, iterations: int) -> float:
    """ppc writes every digit."""
    output = Path(tempfile.mkdtemp(dir=data.parent))
    run(ppc, "run", MODEL, data, "--chains=1", "--threads=1", f"--draws={iterations}", "-o", output)
    return read_sampling_seconds(output / "chain_1.csv")


def time_cmdstan(cmdstan: Path, data: Path, iterations: int) -> float:
    """CmdStan writes its default eight digits."""
    output = data.with_name("cmdstan.csv")
    method = ["sample", "algorithm=fixed_param", f"num_samples={iterations}"]
    run(cmdstan, *method, "data", f"file={data}", "output", f"file={output}", "refresh=0")
    return read_sampling_seconds(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--cmdstan", type=Path, help=f"CmdStan's executable for {MODEL.name}")
    args = parser.parse_args()
    print_header("Job", "Elements", "Iterations", "ppc (s)", "CmdStan (s)", "CmdStan / ppc")
    for job, variable, elements, iterations in JOBS:
        with tempfile.TemporaryDirectory() as directory:
            data = Path(directory, "data.json")
            data.write_text(json.dumps({"draws": 0, "saved": 0, variable: elements}))
            seconds = min(time_ppc(args.ppc, data, iterations) for _ in range(3))
            peer = min(time_cmdstan(args.cmdstan, data, iterations) for _ in range(3)) if args.cmdstan else None
        print_row(job, elements, iterations, seconds, peer, peer and peer / seconds)


if __name__ == "__main__":
    main()
