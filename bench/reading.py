#!/usr/bin/env python3
"""Times the reading of data in each format, beside CmdStan, and measures a large regression's peak memory."""

from __future__ import annotations

import argparse
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import print_header, print_row, run

MODEL = Path(__file__).with_suffix(".stan")
COLUMNS = 20
SMALL_ROWS = 1_000
LARGE_ROWS = 1_000_000
ROWS_IN_100_MB = 243_000
REGRESSION = """
data { int N; int K; matrix[N, K] X; vector[N] y; }
parameters { real alpha; vector[K] beta; real<lower=0> sigma; }
model { y ~ normal(alpha + X * beta, sigma); }
"""


def draw(count: int, width: int) -> Iterator[str]:
    """Rows of numbers with all their digits, the same on every call."""
    rng = random.Random(width)
    numbers = [repr(rng.gauss(0, 1)) for _ in range(100_000)]
    return (",".join(rng.choices(numbers, k=width)) for _ in range(count))


def json_text(rows: int) -> Iterator[str]:
    yield f'{{"N": {rows}, "K": {COLUMNS}, "y": [{",".join(draw(rows, 1))}], "X": ['
    yield from (f"{',' if n else ''}[{row}]" for n, row in enumerate(draw(rows, COLUMNS)))
    yield "]}"


def csv_text(rows: int) -> Iterator[str]:
    yield "y," + ",".join(f"x{k + 1}" for k in range(COLUMNS)) + "\n"
    yield from (f"{y},{row}\n" for y, row in zip(draw(rows, 1), draw(rows, COLUMNS)))


def r_text(rows: int) -> Iterator[str]:
    yield f"N <- {rows}\nK <- {COLUMNS}\ny <- c({','.join(draw(rows, 1))})\nX <- structure(c("
    yield from (f"{',' if n else ''}{row}\n" for n, row in enumerate(draw(rows, COLUMNS)))
    yield f"), .Dim = c({rows}, {COLUMNS}))\n"


WRITERS: dict[str, Callable[[int], Iterator[str]]] = {"json": json_text, "csv": csv_text, "R": r_text}


@dataclass(frozen=True)
class Bench:
    ppc: Path
    cmdstan: Path | None
    directory: Path

    def file(self, rows: int, suffix: str) -> Path:
        path = self.directory / f"{rows}.{suffix}"
        if not path.exists():
            with path.open("w") as out:
                out.writelines(WRITERS[suffix](rows))
        return path

    def data_arguments(self, rows: int, suffix: str) -> list[object]:
        return [self.file(rows, suffix), *(["--matrix", f"X=x1:x{COLUMNS}"] if suffix == "csv" else [])]

    def ppc_command(self, rows: int, suffix: str) -> list[object]:
        points = self.directory / "points.json"
        points.write_text("[[0]]")
        return [self.ppc, "eval", MODEL, *self.data_arguments(rows, suffix), "--at", points]

    def cmdstan_command(self, rows: int, suffix: str) -> list[object]:
        """CmdStan reads no tables, so it gets the same numbers as JSON."""
        data = self.file(rows, "json" if suffix == "csv" else suffix)
        return [
            self.cmdstan,
            "sample",
            "algorithm=fixed_param",
            "num_samples=1",
            "data",
            f"file={data}",
            "output",
            f"file={self.directory / 'draws.csv'}",
        ]


def processor_seconds(command: Sequence[object]) -> float:
    """Both programs read on one thread, and other work on the machine disturbs this less than the clock."""
    return run(*command).processor_seconds


def reading_milliseconds(command: Sequence[object], on_one_row: Sequence[object], repeats: int) -> float:
    """What the rows add to a whole process, as the median over pairs of runs."""
    return 1e3 * statistics.median(processor_seconds(command) - processor_seconds(on_one_row) for _ in range(repeats))


def report_speed(bench: Bench) -> None:
    print_header("Format", "Rows", "File (MB)", "ppc (ms)", "CmdStan (ms)", "CmdStan / ppc")
    sizes = [(SMALL_ROWS, 301), (ROWS_IN_100_MB, 3), (LARGE_ROWS, 3)]
    for suffix in WRITERS:
        for rows, repeats in sizes[:2] if suffix == "R" else sizes:
            ours = reading_milliseconds(bench.ppc_command(rows, suffix), bench.ppc_command(1, suffix), repeats)
            comparison: list[object] = ["", ""]
            if bench.cmdstan:
                theirs = reading_milliseconds(
                    bench.cmdstan_command(rows, suffix), bench.cmdstan_command(1, suffix), repeats
                )
                comparison = [theirs, theirs / ours]
            print_row(suffix, rows, bench.file(rows, suffix).stat().st_size / 1e6, ours, *comparison)


def report_memory(bench: Bench) -> None:
    model = bench.directory / "regression.stan"
    model.write_text(REGRESSION)
    doubles = 8e-6 * LARGE_ROWS * (COLUMNS + 1)
    print_header("Format", "As doubles (MB)", "Peak, reading (MB)", "Peak, ppc run (MB)", "3 x + 100 (MB)")
    for suffix in ("json", "csv"):
        reading = run(*bench.ppc_command(LARGE_ROWS, suffix))
        fit = run(
            bench.ppc,
            "run",
            model,
            *bench.data_arguments(LARGE_ROWS, suffix),
            "--seed",
            1,
            "--output",
            bench.directory / f"draws-{suffix}",
        )
        print_row(suffix, doubles, reading.peak_megabytes, fit.peak_megabytes, 3 * doubles + 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--cmdstan", type=Path, help=f"CmdStan's executable for {MODEL.name}")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(args.ppc, args.cmdstan, Path(directory))
        report_speed(bench)
        report_memory(bench)


if __name__ == "__main__":
    main()
