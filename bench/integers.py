#!/usr/bin/env python3
"""Measures how programs with integer parameters grow with the number of sites or the length of a chain."""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from cases import simulate
from measure import evaluate, get_dimension, gradient_nanoseconds, print_header, print_row

ROW_COUNTS = (200, 2000, 20_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    ppc = parser.parse_args().ppc
    print_header("Model", "Rows", "`ppc eval` (s)", "Peak memory (MB)", "Gradient (µs)", "LLVM instructions")
    for model in sorted(Path(__file__).with_suffix("").glob("*.stan")):
        for row_count in ROW_COUNTS:
            with tempfile.TemporaryDirectory() as directory:
                case = Path(directory)
                shutil.copy(model, case / "model.stan")
                (case / "data.json").write_text(json.dumps(simulate(row_count)))
                points = [[0.1 * k - 0.4 for k in range(get_dimension(ppc, case))]]
                start = evaluate(ppc, case, points, "--dump=llvm")
                instruction_count = sum(line.startswith("  ") for line in start.messages.splitlines())
                microseconds = gradient_nanoseconds(ppc, case, points) / 1000
            costs = start.processor_seconds, start.peak_megabytes, microseconds, instruction_count
            print_row(model.stem, row_count, *costs)


if __name__ == "__main__":
    main()
