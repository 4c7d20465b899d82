"""Times the Python package against the command line, on a small and a large model.

Run it with the Python of build/python-env, after scripts/build-wheel.
"""

from __future__ import annotations

import json
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import ppc
from cases import small_and_large
from measure import gradient_nanoseconds, milliseconds, print_header, print_row

COMMAND = Path(ppc.__file__).with_name("bin") / "ppc"
REPEATS = 5


def python_gradient_nanoseconds(model: ppc.Model, point: list[float]) -> float:
    """Processor time, as the command measures it: the best of five batches of 20 ms or more."""
    names = {"model": model, "point": np.array(point)}
    timer = timeit.Timer("model.log_density_gradient(point)", timer=time.process_time, globals=names)
    timer.timeit(1)
    calls = 1
    while timer.timeit(calls) < 0.02:
        calls *= 2
    return 1e9 * min(timer.repeat(5, calls)) / calls


def report_gradients(case: Path) -> None:
    model = ppc.Model(case / "model.stan", case / "data.json")
    point = [0.1] * model.dimension
    times = [
        (gradient_nanoseconds(COMMAND, case, [point]), python_gradient_nanoseconds(model, point))
        for _ in range(REPEATS)
    ]
    command, python = map(min, zip(*times))
    print_row(case.name, command, python, python - command)


def python_fit_milliseconds(case: Path) -> tuple[float, float]:
    """From source and arrays to summary and verdict: elapsed, and of the processors."""
    data = {name: np.array(value) for name, value in json.loads((case / "data.json").read_text()).items()}
    elapsed, processor = time.perf_counter(), time.process_time()
    ppc.Model(case / "model.stan", data).sample(seed=0, progress=False, warn=False).summary()
    return 1000 * (time.perf_counter() - elapsed), 1000 * (time.process_time() - processor)


def report_fits(case: Path) -> None:
    """With one seed, both make the same draws."""
    command_line = [COMMAND, "run", case / "model.stan", case / "data.json", "--seed", 0, "--output"]
    times = [
        (milliseconds(*command_line, case / str(repeat)), python_fit_milliseconds(case)) for repeat in range(REPEATS)
    ]
    for k, clock in enumerate(("elapsed", "processor")):
        command, python = (min(both[k] for both in column) for column in zip(*times))
        print_row(f"{case.name}, {clock}", command, python, f"{python / command - 1:+.1%}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        small, large = small_and_large(directory)
        print_header("Gradient (ns)", "Command line", "Python", "Added")
        report_gradients(small)
        report_gradients(large)
        print_header("Fit (ms)", "Command line", "Python", "Added")
        report_fits(small)
        report_fits(large)
    imports = min(milliseconds(sys.executable, "-c", "import ppc")[1] for _ in range(REPEATS))
    print(f"\nStarting Python and importing ppc, with NumPy, takes {imports:.0f} ms of processor time.")


if __name__ == "__main__":
    main()
