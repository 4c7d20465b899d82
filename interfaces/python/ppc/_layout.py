"""The mapping from variables to the columns of a row."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._messages import Error

# The values of the library's `Block`.
PARAMETERS, TRANSFORMED_PARAMETERS, GENERATED_QUANTITIES = 1, 2, 3

_INTEGER_COLUMNS = {"treedepth__", "n_leapfrog__", "divergent__", "path__"}
_INDEX = re.compile(r"\.(\d+)")


class Array(NamedTuple):
    """A variable, or one innermost field of a variable that holds tuples."""

    name: str
    is_integer: bool
    shape: Sequence[int]
    first_column: int
    strides: Sequence[int]  # In columns.
    block: int | None = None

    @property
    def variable(self) -> str:
        return self.name.partition(".")[0]

    def take(self, rows: NDArray[np.float64]) -> NDArray[Any]:
        """A view of `rows`, whose last axis is columns. Ints are copied, unless a failure has left NaN in them."""
        strides = (*rows.strides[:-1], *(stride * rows.itemsize for stride in self.strides))
        view = np.lib.stride_tricks.as_strided(rows[..., self.first_column :], (*rows.shape[:-1], *self.shape), strides)
        return view.astype(np.int64) if self.is_integer and (np.abs(view) < 2.0**63).all() else view


def pack(arrays: Sequence[Array], first_column: int) -> list[Array]:
    """Relocates whole variables, in order, so that they are contiguous from `first_column`."""
    packed: list[Array] = []
    shift = 0
    for array in arrays:
        if not packed or packed[-1].variable != array.variable:
            shift = first_column - array.first_column
        packed.append(array._replace(first_column=array.first_column + shift))
        first_column += math.prod(array.shape)
    return packed


def from_columns(columns: Sequence[str]) -> list[Array]:
    """Infers the layout from Stan CSV names, such as `m.1.2` and `t.1:2`, which do not identify ints."""
    elements: dict[str, tuple[list[int], list[list[int]]]] = {}
    for position, column in enumerate(columns):
        positions, indices = elements.setdefault(_INDEX.sub("", column).replace(":", "."), ([], []))
        positions.append(position)
        indices.append([int(index) - 1 for index in _INDEX.findall(column)])
    return [_infer_array(name, positions, indices) for name, (positions, indices) in elements.items()]


def _infer_array(name: str, positions: list[int], indices: list[list[int]]) -> Array:
    rank = len(indices[0])
    if all(len(index) == rank for index in indices):
        table = np.array(indices, dtype=np.int64).reshape(len(indices), rank)
        offsets = np.array(positions) - positions[0]
        shape = [int(last) + 1 for last in table.max(axis=0)]
        strides = [int(offsets[np.argmax(table[:, axis] == 1)]) for axis in range(rank)]
        if math.prod(shape) == len(positions) and np.array_equal(table @ np.array(strides, dtype=np.int64), offsets):
            return Array(name, name in _INTEGER_COLUMNS, shape, positions[0], strides)
    raise Error(f"the columns of {name} are not those of a whole variable, in order")
