"""Turns NumPy and SciPy formulas into tables of values, in the format of ../README.md.

A value's Stan type follows from its Python type: a list is an array, an ndarray is a vector or a matrix, and
a Row is a row vector. Arguments take the names of the formula's parameters.
"""

import inspect
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

Value = Any
Formula = Callable[..., Value]

TABLES = Path(__file__).resolve().parent.parent / "tables"
TINY, LARGE = 3, 7  # Sizes on either side of the library's choice between loops and kernels.

_random = np.random.default_rng(1)


class Row(np.ndarray[Any, Any]):
    """A row vector."""


def row(values: Value) -> Value:
    return np.asarray(values, dtype=float).view(Row)


def vec(values: Value) -> Value:
    return np.array(values, dtype=float)


def normal(*shape: int) -> Value:
    return _random.normal(size=shape).round(2)


def positive(*shape: int) -> Value:
    return _random.uniform(0.5, 3, size=shape).round(2)


def factor(size: int) -> Value:
    return np.tril(normal(size, size), -1) + np.diag(positive(size) + 1).round(2)


def covariance(size: int) -> Value:
    root = factor(size)
    return (root @ root.T).round(4)


def simplex(size: int) -> Value:
    return (_random.multinomial(64 - size, np.ones(size) / size) + 1) / 64


def kinds(values: Value) -> list[Value]:
    """The same numbers as a vector, a row vector and an array."""
    return [vec(values), row(values), [float(x) for x in values]]


def stan_type(value: Value) -> str:
    sizes = []
    while isinstance(value, list):
        sizes.append(str(len(value)))
        value = value[0] if value else 0.0
    if np.ndim(value) == 0:
        base = "int" if isinstance(value, int | np.integer) else "real"
    elif value.ndim == 2:
        base = f"matrix[{value.shape[0]}, {value.shape[1]}]"
    else:
        base = f"{'row_' if isinstance(value, Row) else ''}vector[{len(value)}]"
    return f"array[{', '.join(sizes)}] {base}" if sizes else base


def format_value(value: Value) -> str:
    if isinstance(value, list) or np.ndim(value) > 0:
        return f"[{' '.join(format_value(part) for part in value)}]"
    return f"{float(value):.14g}"


def constrain(call: str, arguments: dict[str, Value]) -> str:
    """Expands SYM(A), TRIL(L) and SIMPLEX(p), which keep a finite difference inside the domain."""

    def lower_triangle(match: re.Match[str]) -> str:
        return f"({match[1]} .* {np.tri(len(arguments[match[1]]), dtype=int).tolist()})"

    call = re.sub(r"SYM\((\w+)\)", r"(\1 + \1') / 2", call)
    call = re.sub(r"SIMPLEX\(([^)]+)\)", r"\1 / sum(\1)", call)
    return re.sub(r"TRIL\((\w+)\)", lower_triangle, call)


def heading(call: str, arguments: dict[str, Value], result: str) -> list[str]:
    lines = [f"call: {constrain(call, arguments)}"]
    if arguments:
        lines.append("arguments: " + "; ".join(f"{stan_type(x)} {name}" for name, x in arguments.items()))
    return lines if result == "real" else [*lines, f"result: {result}"]


def case(call: str, formula: Formula, *values: Value, edge: bool = False, tolerance: float = 0) -> str:
    arguments = dict(zip(inspect.signature(formula).parameters, values, strict=True))
    with np.errstate(all="ignore"):
        result = formula(*values)
    lines = heading(call, arguments, stan_type(result))
    if tolerance:
        lines.append(f"tolerance: {tolerance}")
    line = " ".join([*map(format_value, values), "->", format_value(result)])
    return "\n".join([*lines, line + " edge" if edge else line])


def rejection(call: str, outcome: str, **arguments: Value) -> str:
    """A scalar call that `rejects` or `fails`."""
    line = " ".join([*map(format_value, arguments.values()), "->", outcome])
    return "\n".join([*heading(call, arguments, "real"), line])


def write(name: str, script: str, cases: Iterable[str]) -> None:
    header = f"# Written by generate/{Path(script).name}, from NumPy and SciPy."
    (TABLES / f"{name}.txt").write_text("\n\n".join([header, *cases]) + "\n")
