#!/usr/bin/env python3
"""Effective draws per processor second on the simulated slow models in bench/models/slow."""

from __future__ import annotations

import argparse
import csv
import io
import itertools
import json
import math
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import print_header, print_row, run

Data = dict[str, Any]
MODEL_DIRECTORY = Path(__file__).parent / "models" / "slow"


def draw_poisson(rng: random.Random, rate: float) -> int:
    arrivals = itertools.accumulate(rng.expovariate(1) for _ in itertools.count())
    return next(count for count, time in enumerate(arrivals) if time > rate)


def draw_normals(rng: random.Random, count: int, sd: float) -> list[float]:
    return [rng.gauss(0, sd) for _ in range(count)]


def simulate_areal_counts(rng: random.Random, scale: int) -> Data:
    side = round(30 * math.sqrt(scale))
    cells = list(itertools.product(range(side), repeat=2))
    edges = [(i * side + j + 1, i * side + j + 2) for i, j in cells if j + 1 < side]
    edges += [(i * side + j + 1, (i + 1) * side + j + 1) for i, j in cells if i + 1 < side]
    y = [draw_poisson(rng, math.exp(2 + 0.6 * math.sin(i / 4) * math.cos(j / 5) + rng.gauss(0, 0.2))) for i, j in cells]
    return {"N": len(cells), "E": len(edges), "from": [a for a, _ in edges], "to": [b for _, b in edges], "y": y}


def simulate_drifting_slope(rng: random.Random, scale: int) -> Data:
    count = 500 * scale
    intercepts, slopes = (itertools.accumulate(draw_normals(rng, count, sd)) for sd in (0.1, 0.05))
    x = draw_normals(rng, count, 1)
    noise = [z / math.sqrt(rng.gammavariate(3, 1 / 3)) for z in draw_normals(rng, count, 0.5)]
    return {"T": count, "x": x, "y": [a + b * u + e for a, b, u, e in zip(intercepts, slopes, x, noise, strict=True)]}


def simulate_ordinal_ratings(rng: random.Random, scale: int) -> Data:
    raters, items = draw_normals(rng, 500 * scale, 0.5), draw_normals(rng, 50 * scale, 1)
    pairs = [(rng.randrange(len(raters)), rng.randrange(len(items))) for _ in range(3000 * scale)]
    scores = [raters[r] + items[i] + math.log(1 / rng.random() - 1) for r, i in pairs]
    return {
        "N": len(pairs),
        "R": len(raters),
        "I": len(items),
        "rater": [r + 1 for r, _ in pairs],
        "item": [i + 1 for _, i in pairs],
        "y": [1 + sum(score > cutpoint for cutpoint in (-1.5, 0, 1.5)) for score in scores],
    }


def simulate_growth_curves(rng: random.Random, scale: int) -> Data:
    times = range(1, 7)
    cultures = [(rng.lognormvariate(0, 0.1), rng.lognormvariate(2, 0.3)) for _ in range(60 * scale)]
    y = [[k / (1 + (k - 1) * math.exp(-r * t)) * rng.lognormvariate(0, 0.15) for t in times] for r, k in cultures]
    return {"J": len(cultures), "T": len(times), "time": list(times), "y": y}


SIMULATORS: dict[str, Callable[[random.Random, int], Data]] = {
    "areal_counts": simulate_areal_counts,
    "drifting_slope": simulate_drifting_slope,
    "growth_curves": simulate_growth_curves,
    "ordinal_ratings": simulate_ordinal_ratings,
}


def write_case(directory: Path, name: str, scale: int) -> None:
    shutil.copy(MODEL_DIRECTORY / f"{name}.stan", directory / "model.stan")
    (directory / "data.json").write_text(json.dumps(SIMULATORS[name](random.Random(1), scale)))


def measure_fit(ppc: Path, case: Path, seed: int) -> tuple[float, float, float, float, int]:
    """Returns processor seconds, peak megabytes, the least ESS, the largest R-hat and the divergence count."""
    output = case / "fit"
    options = ("--seed", seed, "--threads", 1, "--output", output)
    fit = run(ppc, "run", case / "model.stan", case / "data.json", *options)
    summary = csv.DictReader(io.StringIO(run(ppc, "summary", output, "--format", "csv").output))
    rows = [row for row in summary if row["name"] != "lp__"]
    ess = min(float(row[column]) for row in rows for column in ("ess_bulk", "ess_tail"))
    divergence_count = json.loads((output / "verdict.json").read_text())["divergences"]
    return fit.processor_seconds, fit.peak_megabytes, ess, max(float(row["r_hat"]) for row in rows), divergence_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SIMULATORS), help="the models (default: all)")
    parser.add_argument("--ppc", type=Path, default=Path("build/ppc"))
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the number of latent variables")
    options = parser.parse_args()
    print_header("Model", "Processor seconds", "Peak (MB)", "Least ESS", "R-hat", "Divergences")
    for name in options.names:
        with tempfile.TemporaryDirectory() as directory:
            write_case(Path(directory), name, options.scale)
            print_row(name, *measure_fit(options.ppc, Path(directory), options.seed))


if __name__ == "__main__":
    main()
