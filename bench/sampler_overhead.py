#!/usr/bin/env python3
"""Times whole runs with a nearly free gradient, which leaves the sampler, the output and the summary."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from measure import Run, print_header, print_row, run

PARAMETER_COUNT = 10_000
CHAIN_COUNT = 4
PROGRAM = f"parameters {{ vector[{PARAMETER_COUNT}] x; }} model {{ x ~ std_normal(); }}"


def measure_run(ppc: Path) -> Run:
    with tempfile.TemporaryDirectory() as directory:
        model = Path(directory, "model.stan")
        model.write_text(PROGRAM)
        return run(ppc, "run", model, f"--chains={CHAIN_COUNT}", "--threads=1", "--seed=1", "-o", f"{directory}/output")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="*", default=[Path("build/ppc")], help="executables to compare")
    builds = parser.parse_args().builds
    rounds = [[measure_run(ppc) for ppc in builds] for _ in range(3)]
    print_header("Build", "Processor time (s)", "Peak memory (MB)", "kB per parameter and chain")
    for ppc, runs in zip(builds, zip(*rounds)):
        best = min(runs, key=lambda result: result.processor_seconds)
        kilobytes = 1000 * best.peak_megabytes / PARAMETER_COUNT / CHAIN_COUNT
        print_row(ppc, best.processor_seconds, best.peak_megabytes, kilobytes)


if __name__ == "__main__":
    main()
