"""Inference on a log density that is written in Python."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._data import to_array
from ._fit import Fit
from ._inference import Inference, Optimum
from ._messages import Error, Reject

if TYPE_CHECKING:
    from ._native import _Target


class Density(Inference):
    """A density over `dimension` unconstrained numbers, which its fits call `x`.

    `function` takes a point, and returns the log density and its gradient. It rejects the point by raising `Reject`,
    or with a log density of minus infinity or NaN. It is called from a thread of ppc's, and by default from only one.
    """

    _THREADS = 1  # More threads would only contend for the GIL.

    def __init__(self, function: Callable[[NDArray[np.float64]], tuple[float, ArrayLike]], dimension: int) -> None:
        if dimension < 1:
            raise Error(f"the dimension must be at least 1, but is {dimension}")
        self.function = function
        self.dimension = dimension

    def _evaluate(self, point: NDArray[np.float64]) -> tuple[float, ArrayLike]:
        try:
            result = self.function(point)
        except Reject:
            return -math.inf, ()
        if not isinstance(result, tuple) or len(result) != 2:
            raise Error("the density's function must return a tuple of the log density and its gradient")
        return float(result[0]), result[1]

    @property
    def _target(self) -> _Target:
        return self._evaluate, self.dimension

    def _make_init_options(self, init: Any, count: int) -> dict[str, Any]:
        is_list = isinstance(init, (list, tuple, np.ndarray)) and len(init) > 0 and not np.isscalar(init[0])
        starts = list(init) if is_list else [init]
        if len(starts) not in (1, count):
            raise Error(f"there are {len(starts)} starting points; give one, or {count}")
        return {"init_points": [self._to_point(start).tolist() for start in starts]}

    def _to_point(self, start: Any) -> NDArray[np.float64]:
        point = start.point if isinstance(start, Optimum) else to_array("the point", start).astype(np.float64)
        if point.shape != (self.dimension,):
            raise Error(f"a point must have the shape ({self.dimension},), but has {point.shape}")
        return point

    def _to_values(self, row: NDArray[np.float64]) -> dict[str, Any]:
        return {"x": row}

    def _to_fit(self, posterior: _native.Posterior, keep: Sequence[str] = ()) -> Fit:
        return Fit(posterior)
