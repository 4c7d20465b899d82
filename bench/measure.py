"""Runs a ppc binary and measures it."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    peak_megabytes: float
    output: str
    messages: str


def children_seconds() -> float:
    """The processor time of the commands that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(*command: object) -> Run:
    """Raises if the command fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start, used = time.perf_counter(), children_seconds()
        # A child's peak includes the memory of whoever started it, so GNU time starts it and reports last.
        command_line = ["/usr/bin/time", "--format=%M", *map(str, command)]
        code = subprocess.run(command_line, stdout=output, stderr=messages, check=False).returncode
        seconds = time.perf_counter() - start
        output.seek(0)
        messages.seek(0)
        *lines, kilobytes = messages.read().splitlines()
        if code:
            raise RuntimeError(os.linesep.join(lines))
        return Run(seconds, children_seconds() - used, int(kilobytes) / 1000, output.read(), os.linesep.join(lines))


def milliseconds(*command: object) -> tuple[float, float]:
    """Elapsed, and of the processors."""
    done = run(*command)
    return 1000 * done.seconds, 1000 * done.processor_seconds


def evaluate(ppc: Path, case: Path, points: Sequence[Sequence[float]], *flags: str) -> Run:
    """`ppc eval` on a directory with model.stan and data.json."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(points, file)
        file.flush()
        return run(ppc, "eval", case / "model.stan", case / "data.json", "--at", file.name, *flags)


def gradient_nanoseconds(ppc: Path, case: Path, points: Sequence[Sequence[float]]) -> float:
    return float(json.loads(evaluate(ppc, case, points, "--time").output)["gradient_ns"])


def get_dimension(ppc: Path, case: Path) -> int:
    """Returns the number of unconstrained parameters, which the error for an empty point states."""
    try:
        evaluate(ppc, case, [[]])
    except RuntimeError as error:
        if (size := re.search(r"each an array of (\d+) numbers", str(error))) is None:
            raise
        return int(size[1])
    return 0


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def format_cell(cell: object) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3g}" if cell < 999 else f"{cell:.0f}"


def print_row(*cells: object) -> None:
    """Prints one line of a Markdown table. `None` leaves a cell empty."""
    print("|", " | ".join(map(format_cell, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
