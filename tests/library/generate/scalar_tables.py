"""Turns mpmath formulas into tables of values and derivatives, in the format of ../README.md."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]

Number = Any  # mpmath has no type annotations.
Formula = Callable[..., Number]

TABLES = Path(__file__).resolve().parent.parent / "tables"


def format_value(number: Number) -> str:
    return repr(float(mp.re(number))).removesuffix(".0")


def slope(formula: Formula, point: Sequence[Number], position: int) -> Number:
    """A central difference, with a step so short that it is exact to double precision."""
    step = mp.mpf(10) ** (-mp.mp.dps // 3) * (abs(point[position]) or 1)

    def at(shift: Number) -> Number:
        return formula(*(x + shift if k == position else x for k, x in enumerate(point)))

    return (at(step) - at(-step)) / (2 * step)


def row(formula: Formula, is_real: Sequence[bool], text: str, gradient: bool) -> str:
    """Completes "1 2" with the value and the gradient, and "1 2 edge" with the value. Keeps "1 2 -> 3"."""
    if "->" in text:
        return text
    words = text.removesuffix(" edge").split()
    point = [mp.mpf(float(word)) if real else int(word) for word, real in zip(words, is_real, strict=True)]
    value = formula(*point)
    line = f"{' '.join(words)} -> {format_value(value)}".strip()
    if text.endswith(" edge"):
        return line + " edge"
    if not (gradient and any(is_real) and mp.isfinite(value)):
        return line
    slopes = (format_value(slope(formula, point, k)) for k, real in enumerate(is_real) if real)
    return f"{line} gradient {' '.join(slopes)}"


def case(
    call: str,
    formula: Formula,
    points: str,
    arguments: str = "",
    *,
    tolerance: float | None = None,
    digits: int = 100,
    gradient: bool = True,
) -> str:
    """One case, at points that semicolons separate.

    The arguments are those in the call unless given; each is real unless it starts with "int".
    """
    names = (arguments or call[call.index("(") + 1 : -1]).replace(" |", ",").split(", ")
    declarations = [name if name.startswith("int ") else f"real {name}" for name in names if name]
    is_real = [declaration.startswith("real") for declaration in declarations]
    lines = [f"call: {call.replace('int ', '')}"]
    if declarations:
        lines.append(f"arguments: {'; '.join(declarations)}")
    if tolerance:
        lines.append(f"tolerance: {tolerance}")
    with mp.workdps(digits):
        lines += [row(formula, is_real, point.strip(), gradient) for point in points.split(";")]
    return "\n".join(lines)


def write(name: str, script: str, cases: Iterable[str]) -> None:
    header = f"# Written by generate/{Path(script).name}, from mpmath."
    (TABLES / f"{name}.txt").write_text("\n\n".join([header, *cases]) + "\n")
