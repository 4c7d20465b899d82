"""Draws, with their summaries and diagnostics."""

from __future__ import annotations

import functools
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _layout, _native, _pickling
from ._arviz import build_inference_data
from ._data import Path, to_paths, to_values
from ._messages import Error, Finding, format_message, to_findings, warn_about_findings
from ._report import Report

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Chain:
    """The tuning and timing of one chain. `warmup` and `draws` count transitions, before thinning."""

    seed: int
    id: int
    warmup: int
    draws: int
    warmup_seconds: float
    sampling_seconds: float
    step_size: float
    inverse_metric: NDArray[np.float64]  # Its diagonal.
    rejections: int  # Points that the model rejected in warm-up.


class Fit(Mapping[str, NDArray[Any]]):
    """Maps each variable to its draws, concatenated by chain. Draws of reals are read-only views, not copies.

    The fields of a tuple `t` are `t.1`, `t.2` and so on. The method's own columns, such as `lp__`, can be looked up
    too, but are not among the keys.
    """

    def __init__(
        self,
        posterior: _native.Posterior,
        layout: Sequence[_layout.Array] | None = None,
        source: str = "",
        model: _native.Model | None = None,
    ) -> None:
        """Fits come from the methods of a model, from `merge` and from `read_fit`."""
        self._native = posterior
        self._state = posterior.state()
        self._source = source
        self._model = model
        self._layout = layout
        own = _layout.from_columns(posterior.own_columns())
        arrays = _layout.from_columns(self.columns)[len(own) :] if layout is None else _layout.pack(layout, len(own))
        self._method_arrays = {array.name: array for array in own}
        self._arrays = {array.name: array for array in arrays}

    def __getitem__(self, name: str) -> NDArray[Any]:
        chains, length, width = self.table.shape
        return self._get_array(name).take(self.table.reshape(chains * length, width))

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    # A mapping's equality would compare arrays, which is ambiguous.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def by_chain(self, name: str, *, warmup: bool = False) -> NDArray[Any]:
        """A variable's draws, with an axis for chains and then one for draws. `warmup` needs `save_warmup=True`."""
        return self._get_array(name).take(self._warmup_table if warmup else self.table)

    @property
    def table(self) -> NDArray[np.float64]:
        """Every value, by chain, draw and column."""
        values: NDArray[np.float64] = self._state["values"]
        return values

    @property
    def columns(self) -> list[str]:
        """The column names of `table`, as in Stan CSV."""
        return self._native.columns()

    @property
    def method(self) -> str:
        """`sample`, `laplace`, `pathfinder` or `generate_quantities`."""
        return str(self._state["settings"].get("method", "sample"))

    @property
    def chains(self) -> list[Chain]:
        return [Chain(**{name: chain[name] for name in Chain.__dataclass_fields__}) for chain in self._state["chains"]]

    @property
    def reparameterization(self) -> str:
        """A phrase that names the variables that warm-up reparameterized, or an empty string."""
        return next((str(chain["reparameterization"]) for chain in self._state["chains"]), "")

    @property
    def findings(self) -> list[Finding]:
        return to_findings(self._native.findings())

    @property
    def ok(self) -> bool:
        """Whether there are draws, and no serious finding."""
        return self.table.size > 0 and not any(finding.serious for finding in self.findings)

    @property
    def divergences(self) -> int:
        """The number of divergent transitions after warm-up, including those that thinning omitted."""
        return int(self._state["divergences"])

    @property
    def pareto_k(self) -> float | None:
        """The tail index of the importance ratios of an approximation, which is poor if this is over 0.7."""
        k: float | None = self._state["pareto_k"]
        return k

    def summary(self, *variables: str, quantiles: Sequence[float] = (0.025, 0.5, 0.975)) -> pd.DataFrame:
        """A row for each element of the named variables, or of all. Indices count from 1, as in Stan."""
        import pandas as pd

        heading = ["mean", "mcse", "sd", *(f"{100 * q:g}%" for q in quantiles), "ess_bulk", "ess_tail", "r_hat"]
        rows = self._native.summary(quantiles)
        frame = pd.DataFrame(rows, index=self._native.names()[: len(rows)], columns=heading)
        known = {"lp__", *self._arrays, *(array.variable for array in self._arrays.values())}
        if unknown := [name for name in variables if name not in known]:
            raise self._make_key_error(unknown[0])
        arrays = frame.index.str.replace(r"\[.*?\]", "", regex=True)
        is_selected = arrays.isin(variables) | arrays.str.replace(r"\..*", "", regex=True).isin(variables)
        return frame[is_selected] if variables else frame

    def to_frame(self) -> pd.DataFrame:
        """A row for each draw, and the columns of Stan CSV."""
        import pandas as pd

        chains, length, width = self.table.shape
        index = pd.MultiIndex.from_product([range(chains), range(length)], names=["chain", "draw"])
        return pd.DataFrame(self.table.reshape(chains * length, width), index=index, columns=self.columns, copy=True)

    def to_arviz(
        self,
        *,
        log_likelihood: str = "log_lik",
        posterior_predictive: Sequence[str] = (),
        observed_data: Mapping[str, Any] | None = None,
        coords: Mapping[str, Any] | None = None,
        dims: Mapping[str, Sequence[str]] | None = None,
    ) -> Any:
        """Returns ArviZ's container. The named variables move from the posterior to their own groups."""
        method_columns, predictive = list(self._method_arrays), to_name_list(posterior_predictive)
        return build_inference_data(
            self.by_chain, list(self), method_columns, log_likelihood, predictive, observed_data, coords, dims
        )

    def report(
        self,
        *,
        title: str = "",
        overlays: Mapping[str, str] | None = None,
        offer: Sequence[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> Report:
        """The verdict, table and plots. `overlays` maps vectors to the data to plot over them.

        The page holds no other data, except the vectors that `offer` names for its menus.
        `data` is the model's, unless it is given. A fit that was pickled or read from files has none.
        """
        if data is None and self._model is not None:
            values = self._model.data()
        else:
            values = to_values(dict.fromkeys(data or {}, (False, 1, [])), data or {}, "data")
        offered = [offer] if isinstance(offer, str) else list(offer)
        return Report(self._native.page(title, self._source, values, dict(overlays or {}), offered))

    def save(self, folder: Path) -> list[pathlib.Path]:
        """Writes Stan CSV, which `read_fit` and the `ppc` command read, and returns the files. Overwrites none."""
        os.makedirs(folder, exist_ok=True)
        return self._native.save(folder)

    def __repr__(self) -> str:
        chains, length, _ = self.table.shape
        doubt = "" if self.ok else "; doubtful"
        return f"<ppc.Fit by {self.method}: {chains} x {length} draws of {', '.join(self)}{doubt}>"

    def __str__(self) -> str:
        if self.table.size == 0:
            return repr(self)
        notes = [f"{'warning' if finding.serious else 'note'}: {finding}" for finding in self.findings]
        return "\n\n".join([self._native.table().rstrip(), *notes])

    def __getstate__(self) -> _pickling.State:
        layout = None if self._layout is None else [tuple(array) for array in self._layout]
        return _pickling.add_format_version(
            posterior=self._state, columns=self.columns, layout=layout, source=self._source
        )

    def __setstate__(self, state: _pickling.State) -> None:
        _pickling.check_format_version(state)
        layout = None if state["layout"] is None else [_layout.Array(*array) for array in state["layout"]]
        Fit.__init__(self, _native.from_state(state["posterior"], state["columns"]), layout, state["source"])

    def _get_encoding(self) -> str:
        """Returns the levels of the fitted data as JSON, or an empty string if none are stored."""
        return str(self._state["settings"].get("data_encoding", ""))

    def _get_array(self, name: str) -> _layout.Array:
        if array := self._arrays.get(name) or self._method_arrays.get(name):
            return array
        raise self._make_key_error(name)

    def _make_key_error(self, name: str) -> KeyError:
        return KeyError(f"the fit has no {name}, but only {', '.join([*self._arrays, *self._method_arrays])}")

    @functools.cached_property
    def _warmup_table(self) -> NDArray[np.float64]:
        parts = [chain["warmup_values"] for chain in self._state["chains"]]
        lengths = {len(part) for part in parts}
        if lengths == {0}:
            raise Error(format_message("the fit holds no warm-up", "sample with `save_warmup=True`"))
        if len(lengths) > 1:
            raise Error(format_message("the chains have warm-ups of different lengths", "set `warmup`"))
        return np.stack(parts)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during sampling. `fit` has the draws that every chain had reached."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit)
        self.fit = fit

    def __str__(self) -> str:
        return f"the exception's `fit` has the first {self.fit.table.shape[1]} draws of each chain"


def emit_fit_warnings(fit: Fit, warn: bool) -> Fit:
    if warn:
        warn_about_findings(fit.findings)
    return fit


def merge(fits: Iterable[Fit], *, warn: bool = True) -> Fit:
    """Joins chains of one model and data that were sampled separately, and diagnoses them together."""
    parts = list(fits)
    whole = _native.merge([part._native for part in parts])
    return emit_fit_warnings(Fit(whole, parts[0]._layout, parts[0]._source, parts[0]._model), warn)


def read_fit(paths: Path | Iterable[Path], variables: Sequence[str] = (), *, warn: bool = True) -> Fit:
    """Reads all variables, or those named, from Stan CSV files or directories that ppc or CmdStan wrote."""
    return emit_fit_warnings(Fit(_native.read_posterior(to_paths(paths), to_name_list(variables))), warn)


def to_name_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
