"""Makes cases, directories with model.stan and data.json, from the models in bench/models and simulated data."""

from __future__ import annotations

import json
import random
import shutil
from pathlib import Path

MODELS = sorted(Path(__file__).with_name("models").glob("*.stan"))
GROUPS = 40
LARGE_ROWS = 10_000


def simulate(rows: int) -> dict[str, object]:
    """Every variable that any of the models reads. The cost of a gradient does not need a true effect."""
    rng = random.Random(rows)

    def whole(low: int, high: int) -> list[int]:
        return [rng.randint(low, high) for _ in range(rows)]

    return {
        "N": rows,
        "J": GROUPS,
        "X": [[round(rng.gauss(0, 0.5), 4) for _ in range(3)] for _ in range(rows)],
        "y": [round(rng.gauss(0, 1), 4) for _ in range(rows)],
        "time": [round(rng.lognormvariate(0, 0.7), 4) for _ in range(rows)],
        "group": whole(1, GROUPS),
        "opponent": whole(1, GROUPS),
        "success": whole(0, 1),
        "rating": whole(1, 5),
        "count": [max(n, 0) for n in whole(-2, 5)],
    }


def make_cases(directory: Path, rows: int) -> list[Path]:
    data = json.dumps(simulate(rows))
    for model in MODELS:
        case = directory / model.stem
        case.mkdir(parents=True)
        shutil.copy(model, case / "model.stan")
        (case / "data.json").write_text(data)
    return [directory / model.stem for model in MODELS]


def small_and_large(directory: Path) -> tuple[Path, Path]:
    """The two cases on which every interface is timed."""
    small = shutil.copytree(Path(__file__).parents[1] / "examples/heart_rate", directory / "heart_rate")
    return small, next(case for case in make_cases(directory, LARGE_ROWS) if case.name == "claims")
