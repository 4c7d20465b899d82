#!/usr/bin/env python3
"""What C++, C and BridgeStan add to the command line's cost of a gradient and of a fit.

Needs `scripts/build ppc embedding_host`.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

from cases import small_and_large
from measure import gradient_nanoseconds, milliseconds, print_header, print_row, run


def beside(cost: float, reference: float) -> str:
    return f"{cost:,.1f} ({cost / reference - 1:+.1%})"


def report_gradients(build: Path, case: Path, dimension: int, home: Path) -> None:
    points = [[0.1] * dimension]
    (case / "points.json").write_text(json.dumps(points))
    run("make", "--directory", home, case / "model_model.so")
    files = [case / name for name in ("model.stan", "data.json", "points.json", "model_model.so")]
    cpp, c, bridgestan = map(float, run(build / "embedding_host", "gradients", *files).output.split())
    command = min(gradient_nanoseconds(build / "ppc", case, points) for _ in range(3))
    print_row(case.name, f"{command:,.1f}", *(beside(cost, command) for cost in (cpp, c, bridgestan)))


def report_fits(build: Path, case: Path, repeats: int) -> None:
    """Whole processes, from source to summary. With one seed, all three make the same draws."""
    files = [case / "model.stan", case / "data.json"]
    times = [
        [
            milliseconds(build / "ppc", "run", *files, "--seed", 0, "--output", case / str(repeat)),
            milliseconds(build / "embedding_host", "c++", *files),
            milliseconds(build / "embedding_host", "c", *files),
        ]
        for repeat in range(repeats)
    ]
    for k, clock in enumerate(("elapsed", "processor")):
        command, cpp, c = (min(time[k] for time in column) for column in zip(*times))
        print_row(f"{case.name}, {clock}", f"{command:,.1f}", beside(cpp, command), beside(c, command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        small, large = small_and_large(directory)
        run(build / "ppc", "stand-in", "bridgestan", directory / "home")

        print_header("Gradient (ns)", "Command line", "C++", "C", "BridgeStan")
        report_gradients(build, small, 3, directory / "home")
        report_gradients(build, large, 45, directory / "home")
        print_header("Fit (ms)", "Command line", "C++", "C")
        report_fits(build, small, 15)
        report_fits(build, large, 3)


if __name__ == "__main__":
    main()
