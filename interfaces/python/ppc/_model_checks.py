"""Cross-validation by refitting, simulation-based calibration, and sensitivity by power-scaling."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._fit import Fit
from ._messages import Error, Finding, format_message, to_findings, warn_about_findings
from ._model import Model
from ._program import choose_seed

if TYPE_CHECKING:
    import pandas as pd

    from ._native import _Finding, _Refit, _RefitResult, _Sampling


@dataclass(frozen=True)
class CrossValidation:
    """The expected log predictive density, with its standard error."""

    elpd: float
    se: float
    refit_count: int
    pointwise_elpd: NDArray[np.float64] = field(repr=False)
    findings: list[Finding] = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """`ranks` has a row for each simulation, and a column for `lp__` and each parameter. They are from 0 to 99."""

    ranks: pd.DataFrame
    p_values: dict[str, float]
    findings: list[Finding]
    _table: str

    def __repr__(self) -> str:
        return "\n".join([self._table, *map(str, self.findings)]).rstrip()


def _run_refit(model: Model, refit: _Refit, sampling: _Sampling) -> _RefitResult:
    return _native.run_refits(model._native, [refit], sampling)[0]


def _run_plan(
    model: Model, plan: _native.RefitPlan, sampling: _Sampling, executor: Executor | None
) -> list[_RefitResult]:
    if executor is None:
        return _native.run_refits(model._native, plan.get_refits(), sampling)
    seed, threads, chains, draws, adapt_delta = sampling
    worker_sampling = (seed, threads or 1, chains, draws, adapt_delta)
    futures = [executor.submit(_run_refit, model, refit, worker_sampling) for refit in plan.get_refits()]
    try:
        return [future.result() for future in futures]
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def _emit_findings(rows: list[_Finding], warn: bool) -> list[Finding]:
    findings = to_findings(rows)
    if warn:
        warn_about_findings(findings)
    return findings


def _encode_groups(model: Model, group: str | ArrayLike | None) -> list[float]:
    if group is None:
        return []
    data = model.data
    if isinstance(group, str) and group not in data:
        raise Error(format_message(f"the model has no data `{group}` to group by", "pass the labels themselves"))
    labels = np.ravel(data[group] if isinstance(group, str) else group)
    return [float(code) for code in np.unique(labels, return_inverse=True)[1]]


def cross_validate(
    model: Model,
    fit: Fit | None = None,
    *,
    folds: int | None = None,
    group: str | ArrayLike | None = None,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    adapt_delta: float = 0.8,
    threads: int = 0,
    executor: Executor | None = None,
    warn: bool = True,
) -> CrossValidation:
    """K-fold cross-validation, with 10 `folds` by default. `group` keeps observations together: it is the name of a
    data variable, or a label for each observation.

    With a `fit` of the model, it leaves one out by PSIS instead, and refits only where Pareto k is high. The refits run
    on all processors, or as tasks of `executor`, with the same results.
    """
    sampling = (choose_seed(seed), threads, chains, draws, adapt_delta)
    if fit is None:
        fold_count = 10 if folds is None else folds
        plan = _native.plan_kfold(model._native, fold_count, sampling[0], _encode_groups(model, group))
    elif folds is None and group is None:
        plan = _native.plan_exact_loo(model._native, fit._native, sampling)
    else:
        raise TypeError("give either `fit`, or `folds` and `group`")
    results = _run_plan(model, plan, sampling, executor)
    elpd, se, pointwise, findings = _native.summarize_cross_validation(plan, results)
    return CrossValidation(elpd, se, len(results), pointwise, _emit_findings(findings, warn))


def calibrate(
    model: Model,
    simulations: int = 100,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    adapt_delta: float = 0.8,
    threads: int = 0,
    executor: Executor | None = None,
    warn: bool = True,
) -> Calibration:
    """Fits data that are simulated from the prior, and tests whether the ranks of the true values are uniform."""
    import pandas as pd

    sampling = (choose_seed(seed), threads, chains, draws, adapt_delta)
    plan = _native.plan_calibration(model._native, simulations, sampling)
    results = _run_plan(model, plan, sampling, executor)
    rows, table, findings = _native.summarize_calibration(model._native, plan, results)
    ranks = pd.DataFrame({name: column for name, column, _ in rows})
    return Calibration(ranks, {name: p_value for name, _, p_value in rows}, _emit_findings(findings, warn), table)


def sensitivity(model: Model, fit: Fit, *, threads: int = 0, warn: bool = True) -> pd.DataFrame:
    """A row for each parameter, with its sensitivity to the prior and to the likelihood. Over 0.05 is sensitive."""
    import pandas as pd

    rows, findings = _native.compute_sensitivity(model._native, fit._native, threads)
    _emit_findings(findings, warn)
    return pd.DataFrame(rows, columns=["name", "prior", "likelihood", "diagnosis"]).set_index("name")
