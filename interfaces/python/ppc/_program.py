"""Programs, the functions that they define, and the host functions that Python supplies."""

from __future__ import annotations

import functools
import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _pickling
from ._data import Path, to_array, to_paths
from ._messages import Error, ProgramWarning, warn

HostFunction = Callable[..., Any]

_SOURCE_MARKERS = ("{", "\n", "#include")


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return secrets.randbits(31)
    if not 0 <= seed < 2**64:
        raise Error(f"the seed must be from 0 to 2**64 - 1, but is {seed}")
    return seed


def unwrap_scalar(array: NDArray[Any]) -> Any:
    """Returns a Python number for a zero-dimensional `array`, and otherwise `array`."""
    return array if array.ndim else array.item()


def _call_host(
    function: HostFunction, arguments: list[NDArray[np.float64]], needs_gradient: list[bool]
) -> tuple[float, list[NDArray[np.float64] | None]]:
    result = function(*map(unwrap_scalar, arguments))
    value, given = result if isinstance(result, tuple) else (result, [None] * len(arguments))
    if not isinstance(given, (tuple, list)) or len(given) != len(arguments):
        raise Error(f"it must return its value and a tuple of {len(arguments)} gradients, one for each argument")
    gradients: list[NDArray[np.float64] | None] = [None] * len(arguments)
    for i in np.flatnonzero(needs_gradient):
        if given[i] is None:
            raise Error(f"argument {i + 1} depends on parameters, so it must return (value, gradients)")
        gradient = np.asarray(given[i], dtype=np.float64)
        if gradient.shape != arguments[i].shape:
            raise Error(f"gradient {i + 1} has the shape {gradient.shape}, but its argument has {arguments[i].shape}")
        gradients[i] = gradient.ravel()
    return float(value), gradients


def _wrap_host_functions(functions: Mapping[str, HostFunction]) -> dict[str, HostFunction]:
    return {name: functools.partial(_call_host, function) for name, function in functions.items()}


def _flatten_tuples(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from _flatten_tuples(argument)
        else:
            yield argument


class Program:
    """A Stan program that has been parsed and checked, but has no data.

    `source` is its text or the path of its file. `host_functions` give bodies to functions that it declares, with a
    `real` result, and does not define. Each gets floats and arrays, and returns `value, (gradient, ...)` with a
    gradient, or None, for each argument. The value alone suffices if no argument depends on parameters.
    """

    def __init__(
        self,
        source: Path,
        *,
        include_paths: Sequence[Path] = (),
        host_functions: Mapping[str, HostFunction] | None = None,
    ) -> None:
        self._host_functions = dict(host_functions or {})
        hosts = _wrap_host_functions(self._host_functions)
        include_paths = to_paths(include_paths)
        if isinstance(source, str) and any(mark in source for mark in _SOURCE_MARKERS) and not os.path.isfile(source):
            self._native = _native.parse_source(source, include_paths, hosts)
        else:
            self._native = _native.parse_file(source, include_paths, hosts)
        for text in self._native.warnings():
            warn(text, ProgramWarning)

    @property
    def source(self) -> str:
        """The text of the main file."""
        return self._native.source()

    @property
    def function_names(self) -> list[str]:
        """The names in the `functions` block."""
        return self._native.function_names()

    def call(self, name: str, /, *arguments: Any, seed: int | None = None) -> Any:
        """Calls a function of the `functions` block. `seed` serves `_rng` functions.

        Lists and arrays are containers, and a Python tuple is a Stan tuple. A tuple result is flattened.
        """
        arrays = [to_array(f"argument {i + 1}", value) for i, value in enumerate(_flatten_tuples(arguments))]
        results = tuple(map(unwrap_scalar, self._functions.call(name, arrays, choose_seed(seed))))
        return None if not results else results[0] if len(results) == 1 else results

    @functools.cached_property
    def _functions(self) -> _native.Functions:
        return self._native.functions()

    def __getstate__(self) -> _pickling.State:
        return _pickling.add_format_version(bundle=self._native.bundle(), host_functions=self._host_functions)

    def __setstate__(self, state: _pickling.State) -> None:
        _pickling.check_format_version(state)
        self._host_functions = state["host_functions"]
        self._native = _native.parse_bundle(state["bundle"], _wrap_host_functions(self._host_functions))
