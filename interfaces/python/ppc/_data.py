"""Converts Python values to ppc's data. Errors are only recorded: the library reports those of used variables."""

from __future__ import annotations

import json
import numbers
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._messages import Error

if TYPE_CHECKING:
    import pandas as pd

    from ._native import _Type

Path: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = "Mapping[str, Any] | pd.DataFrame | Path"
Data: TypeAlias = "Source | Sequence[Source] | None"

_MAX_REPORTED_ELEMENTS = 10


class Numbers(NamedTuple):
    """An array of int64 or float64, and its conversion errors."""

    array: NDArray[Any]
    invalid_elements: Sequence[tuple[int, str, bool]] = ()  # The first few: position, reason, and whether missing.
    invalid_count: int = 0
    error: str = ""  # Why it is unusable as a whole.


class MissingDataOptions(NamedTuple):
    imputed: Sequence[str] = ()
    drop_incomplete: bool = False


def _make_invalid(error: str) -> Numbers:
    return Numbers(np.empty(0), error=error)


def _is_pandas(value: object, *classes: str) -> bool:
    """Avoids the slow import of pandas, none of whose objects can exist until it is imported."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, name) for name in classes))


def _is_categorical(value: object) -> bool:
    return _is_pandas(getattr(value, "dtype", None), "CategoricalDtype")


def _is_text_column(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(isinstance(element, str) for element in value)
    is_column = getattr(value, "ndim", None) == 1 and np.asarray(value).dtype.kind in "OU"
    return is_column and _is_text_column(np.asarray(value).tolist())


def _get_missing_mask(value: Any) -> NDArray[np.bool_] | np.bool_:
    """Returns the mask of the missing or masked elements, which NumPy's conversion would treat as numbers."""
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.getmask(value)
    return np.asarray(value.isna()) if hasattr(value, "isna") else np.False_


def _holds_categorical(value: Any) -> bool:
    if _is_pandas(value, "DataFrame"):
        return any(_is_pandas(kind, "CategoricalDtype") for kind in value.dtypes)
    return _is_categorical(value)


def _find_maskable_parts(value: object) -> Iterator[Any]:
    """Yields the masked arrays and pandas objects in nested lists, or `value` itself if it is one."""
    if not isinstance(value, (list, tuple)):
        yield from [value] if _is_maskable(type(value)) else []
    elif any(issubclass(kind, (list, tuple)) or _is_maskable(kind) for kind in set(map(type, value))):
        for part in value:
            yield from _find_maskable_parts(part)


def _is_maskable(kind: type) -> bool:
    return issubclass(kind, np.ma.MaskedArray) or hasattr(kind, "isna")


def _is_number(element: object) -> bool:
    return isinstance(element, (numbers.Real, Decimal, np.bool_)) and not isinstance(element, np.timedelta64)


def _is_row(element: object) -> bool:
    return isinstance(element, list) or (isinstance(element, np.ndarray) and element.ndim > 0)


def _describe_element(element: object) -> str:
    if isinstance(element, str):
        return f"is the text {str(element)[:40]!r}; a pandas categorical would give codes"
    return f"is a {type(element).__name__}, not a number"


def _replace_missing(value: Any) -> Any:
    """Returns nested lists in which None replaces the missing elements of masked arrays and pandas objects."""
    if isinstance(value, (list, tuple)):
        return [_replace_missing(part) for part in value]
    if not _is_maskable(type(value)):
        return value
    return np.where(_get_missing_mask(value), np.array(None), np.asarray(value).astype(object)).tolist()


def to_numbers(name: str, value: Any, *, is_imputed: bool = False) -> Numbers:
    """With `is_imputed`, a missing element is NaN and not an error."""
    parts = list(_find_maskable_parts(value))
    if any(map(_holds_categorical, parts)):
        return _make_invalid(f"{name} holds a categorical, which could mean its codes or its labels")
    if any(part is not value and np.any(_get_missing_mask(part)) for part in parts):
        value = _replace_missing(value)
    try:
        array = np.asarray(value)
    except ValueError:
        return _make_invalid(f"{name} has rows of different lengths")
    if array.dtype.kind == "O" and array.size > 0 and all(map(_is_row, array.flat)):
        return to_numbers(name, array.tolist(), is_imputed=is_imputed)
    missing = _get_missing_mask(value)
    if array.dtype.kind in "OUS":
        return _from_objects(np.array(value, dtype=object), np.broadcast_to(missing, array.shape), is_imputed)
    if array.dtype.kind not in "biuf":
        return _make_invalid(f"{name} holds {array.dtype}, which is not a type of real number")
    if np.any(missing):
        positions: list[int] = [] if is_imputed else np.flatnonzero(missing).tolist()
        named = [(position, "is missing", True) for position in positions[:_MAX_REPORTED_ELEMENTS]]
        return Numbers(np.where(missing, np.nan, array.astype(np.float64)), named, len(positions))
    is_integer = array.dtype.kind in "bi" or (array.dtype.kind == "u" and array.max(initial=0) < 2**63)
    return Numbers(array.astype(np.int64 if is_integer else np.float64, copy=False))


def _from_objects(array: NDArray[Any], missing: NDArray[np.bool_], is_imputed: bool) -> Numbers:
    elements = array.ravel()
    pandas_na = getattr(sys.modules.get("pandas"), "NA", None)
    invalid_elements = []
    for i, (element, is_masked) in enumerate(zip(elements, missing.flat, strict=True)):
        if is_masked or element is None or element is pandas_na:
            elements[i] = np.nan
            if not is_imputed:
                invalid_elements.append((i, "is missing" if is_masked else f"is missing ({element})", True))
        elif not _is_number(element):
            elements[i] = np.nan
            invalid_elements.append((i, _describe_element(element), False))
    is_integer = all(isinstance(element, numbers.Integral) and abs(int(element)) < 2**63 for element in elements)
    converted = elements.astype(np.int64 if is_integer else np.float64).reshape(array.shape)
    return Numbers(converted, invalid_elements[:_MAX_REPORTED_ELEMENTS], len(invalid_elements))


def _get_tuple_field(value: Any, depth: int, index: int, count: int) -> Any:
    """Returns field `index` of the tuples of `count` fields that are nested in `depth` arrays."""
    if depth > 0:
        return [_get_tuple_field(element, depth - 1, index, count) for element in value]
    if len(value) != count:
        raise ValueError
    return value[str(index + 1)] if isinstance(value, Mapping) else value[index]


def _iterate_leaves(name: str, declared: _Type, value: Any, depth: int = 0) -> Iterator[tuple[str, bool, Any]]:
    """Yields the name of each innermost field, whether it holds ints, and its values."""
    is_integer, rank, fields = declared
    if not fields:
        yield name, is_integer, value
    for index, field in enumerate(fields):
        try:
            part = _get_tuple_field(value, depth + rank, index, len(fields))
        except (TypeError, ValueError, KeyError):
            raise Error(f"{name} must hold tuples of {len(fields)} fields, as it is declared to") from None
        yield from _iterate_leaves(f"{name}.{index + 1}", field, part, depth + rank)


class _Collector:
    """Merges the sources of one set of values."""

    def __init__(
        self,
        values: _native.Values,
        types: Mapping[str, _Type],
        *,
        codes_text: bool = False,
        imputed: Sequence[str] = (),
    ) -> None:
        """With `codes_text`, a column of strings for an int variable is read as a categorical."""
        self._values = values
        self._codes_text = codes_text
        self._imputed = imputed
        self._types = types
        self._given = set(values.names())

    def add_mapping(self, mapping: Mapping[str, Any], origin: str) -> None:
        for name, value in ((str(key), value) for key, value in mapping.items()):
            if name.partition(".")[0] not in self._types:
                self._values.set(name, np.empty(0), origin, (), 0, "")  # Its name may explain a misspelling.
                continue
            for leaf, is_integer, part in _iterate_leaves(name, self._types.get(name, (True, 0, [])), value):
                if levels := self._add(leaf, is_integer, part, origin):
                    self._values.make_table({leaf: levels}, range(1, len(part) + 1), [], 0)

    def add_frame(self, frame: pd.DataFrame, drop_incomplete: bool) -> None:
        row_count = len(frame)
        lines = np.arange(1, row_count + 1)
        if drop_incomplete:
            containers = {name for name, (_, rank, _) in self._types.items() if rank > 0} - set(self._imputed)
            is_complete = frame.loc[:, [str(label) in containers for label in frame]].notna().all(axis=1).to_numpy()
            frame, lines = frame[is_complete], lines[is_complete]
        levels: dict[str, list[str]] = {}
        unused = []
        for name, column in ((str(label), column) for label, column in frame.items()):
            # A column with the name of a size is often a row number.
            if name not in self._types or (self._types[name][1] == 0 and name in self._given and len(frame) != 1):
                unused.append(name)
            else:
                levels[name] = self._add(name, self._types[name][0], column, "frame")
        if not levels:
            raise Error(f"none of the frame's columns ({', '.join(unused)}) has the name of a data variable")
        self._values.make_table(levels, lines.tolist(), unused, row_count - len(frame))

    def _add(self, name: str, is_integer: bool, value: Any, origin: str) -> list[str]:
        """Adds a variable, and returns its levels if it is a categorical."""
        if name in self._given:
            raise Error(f"{name} is given twice")
        self._given.add(name)
        is_imputed = name in self._imputed
        levels: list[str] = []
        if self._codes_text and is_integer and not _is_categorical(value) and _is_text_column(value):
            import pandas as pd

            value = pd.Categorical(value)
        if not _is_categorical(value):
            converted = to_numbers(name, value, is_imputed=is_imputed)
        elif is_integer:
            categorical = getattr(value, "array", value)
            levels = list(map(str, categorical.categories))
            codes = np.ma.masked_equal(categorical.codes.astype(np.int64) + 1, 0)
            converted = to_numbers(name, codes, is_imputed=is_imputed)
        else:
            converted = _make_invalid(f"{name} is categorical, and its codes can only fill ints")
        self._values.set(name, converted.array, origin, *converted[1:])
        if is_imputed:
            self._values.impute(name)
        return levels


def format_listed_levels(program: _native.Program, levels: Mapping[str, Iterable[object]]) -> str:
    """Returns the library's JSON encoding in which each variable of `levels` has those levels."""
    variables = {}
    for name, listed in levels.items():
        labels = [str(level) for level in listed]
        if name.partition(".")[0] not in program.data_types():
            raise Error(f"`levels` names {name}, which is not a data variable")
        if isinstance(listed, str) or not labels or len(set(labels)) < len(labels):
            raise Error(f"the levels of {name} must be a non-empty list without repeats, but are {listed!r}")
        variables[name] = {"upper_bound": "", "columns": [{"name": name, "levels": labels, "listed": True}]}
    return json.dumps({"variables": variables, "sizes": {}}) if variables else ""


def to_data(program: _native.Program, data: Data, encoding: str, missing: MissingDataOptions) -> _native.Values:
    """Converts `data`. With an `encoding` (JSON), text columns are read as labels, for binding to recode."""
    sources: list[Any] = [] if data is None else list(data) if isinstance(data, (list, tuple)) else [data]
    files = [source for source in sources if isinstance(source, (str, os.PathLike))]
    values = program.read_data(files, encoding, missing.imputed, missing.drop_incomplete)
    collector = _Collector(values, program.data_types(), codes_text=bool(encoding), imputed=missing.imputed)
    for source in sorted(sources, key=lambda source: _is_pandas(source, "DataFrame")):
        if isinstance(source, Mapping):
            collector.add_mapping(source, "data")
        elif _is_pandas(source, "DataFrame"):
            collector.add_frame(source, missing.drop_incomplete)
        elif not isinstance(source, (str, os.PathLike)):
            raise TypeError(f"data come from mappings, pandas frames and files, not from a {type(source).__name__}")
    return values


def to_values(types: Mapping[str, _Type], source: Mapping[str, Any] | Path, origin: str) -> _native.Values:
    """Converts `source` to the values of the variables in `types`."""
    if isinstance(source, (str, os.PathLike)):
        return _native.read_values(source)
    if not isinstance(source, Mapping):
        raise TypeError(f"{origin} must be a mapping from names to values, not a {type(source).__name__}")
    values = _native.Values()
    _Collector(values, types).add_mapping(source, origin)
    return values


def to_paths(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)


def to_array(name: str, value: object) -> NDArray[Any]:
    """Converts a value that is always used, and so raises its errors immediately."""
    converted = to_numbers(name, value)
    if converted.error or converted.invalid_elements:
        raise Error(converted.error or f"an element of {name} {converted.invalid_elements[0][1]}")
    return converted.array
