"""The cases that test one univariate distribution, from its textbook formulas."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import mpmath as mp  # type: ignore[import-untyped]
from scalar_tables import Formula, Number, case

# What a density, a cdf, its log and the log of its complement give at and beyond the ends of the support.
BELOW = ("-inf", "0", "-inf", "0")
ABOVE = ("-inf", "1", "0", "-inf")
REJECTED = ("rejects",) * 4


def rejected_density(outcomes: tuple[str, ...]) -> tuple[str, ...]:
    return ("rejects", *outcomes[1:])


@dataclass
class Distribution:
    name: str
    arguments: str  # The variate first.
    density: Formula
    below: Formula | None  # The mass up to the variate.
    points: str  # Edges and faults are variations on the first.
    faults: dict[str, str]  # The values of each parameter that are rejected, besides NaN.
    edges: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By variate.
    above: Formula | None = None  # Where 1 - below would need too many digits.
    forms: tuple[str, ...] = ("cdf", "lcdf", "lccdf")
    tolerance: float | None = None
    digits: int = 200

    def masses(self, *point: Number) -> tuple[Number, Number]:
        assert self.below
        below = self.below(*point)
        return below, self.above(*point) if self.above else 1 - below

    def formula(self, form: str) -> Formula:
        def log_share(part: Number, rest: Number) -> Number:
            return mp.log(part) if part < rest else mp.log1p(-rest)

        formulas: dict[str, Formula] = {
            "cdf": lambda *point: self.masses(*point)[0],
            "lcdf": lambda *point: log_share(*self.masses(*point)),
            "lccdf": lambda *point: log_share(*reversed(self.masses(*point))),
        }
        return formulas.get(form, lambda *point: mp.log(self.density(*point)))

    def variations(self, column: int) -> Iterator[str]:
        first = self.points.split(";")[0].split()

        def vary(position: int, value: str, outcome: str) -> str:
            point = " ".join(value if k == position else word for k, word in enumerate(first))
            return f"{point} -> {outcome}" + ("" if outcome == "rejects" else " edge")

        for value, outcomes in self.edges.items():
            yield vary(0, value, outcomes[column])
        for position, name in enumerate(self.arguments.split(", ")):
            values = self.faults.get(name.removeprefix("int "), "").split()
            for value in values if name.startswith("int ") else [*values, "nan"]:
                yield vary(position, value, "rejects")

    def cases(self) -> Iterator[str]:
        density = "lpmf" if self.arguments.startswith("int ") else "lpdf"
        for column, form in enumerate([density, "cdf", "lcdf", "lccdf"]):
            if column == 0 or (self.below and form in self.forms):
                call = f"{self.name}_{form}({self.arguments.replace(', ', ' | ', 1)})"
                points = ";".join([self.points, *self.variations(column)])
                yield case(call, self.formula(form), points, tolerance=self.tolerance, digits=self.digits)
