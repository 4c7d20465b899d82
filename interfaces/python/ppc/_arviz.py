"""Converts draws to ArviZ's container."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

_STATISTICS = {
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
}


def build_inference_data(
    get_draws: Callable[[str], NDArray[Any]],
    variables: Sequence[str],
    method_columns: Sequence[str],
    log_likelihood: str,
    predictive: list[str],
    observed_data: Mapping[str, Any] | None,
    coords: Mapping[str, Any] | None,
    dims: Mapping[str, Sequence[str]] | None,
) -> Any:
    """`get_draws` returns the draws of one of `variables` or `method_columns`, indexed by chain and then draw."""
    arviz = importlib.import_module("arviz")
    statistics = {_STATISTICS.get(name, name.removesuffix("__")): get_draws(name) for name in method_columns}
    if "diverging" in statistics:
        statistics["diverging"] = statistics["diverging"].astype(bool)
    likelihood = [] if log_likelihood == "log_lik" and log_likelihood not in variables else [log_likelihood]
    groups = {
        "posterior": {name: get_draws(name) for name in variables if name not in likelihood + predictive},
        "log_likelihood": {name: get_draws(name) for name in likelihood},
        "posterior_predictive": {name: get_draws(name) for name in predictive},
        "sample_stats": statistics,
        "observed_data": dict(observed_data or {}),
    }
    groups = {name: group for name, group in groups.items() if group}
    if arviz.__version__.startswith("0."):
        return arviz.from_dict(**groups, coords=coords, dims=dims)
    return arviz.from_dict(groups, coords=coords, dims=dims)
