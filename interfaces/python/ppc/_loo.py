"""Leave-one-out cross-validation, by Pareto-smoothed importance sampling."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._fit import Fit
from ._messages import to_findings, warn_about_findings

if TYPE_CHECKING:
    import pandas as pd

    from ._native import _Compared


@dataclass(frozen=True)
class Loo:
    """The expected log predictive density, with its standard error and the effective number of parameters."""

    elpd: float
    se: float
    p_loo: float
    pointwise_elpd: NDArray[np.float64] = field(repr=False)
    pareto_k: NDArray[np.float64] = field(repr=False)


def _rank_fits(fits: Mapping[str, Fit], log_likelihood: str, warn: bool) -> list[_Compared]:
    rows, findings = _native.compare(list(fits), [fit._native for fit in fits.values()], log_likelihood)
    if warn:
        warn_about_findings(to_findings(findings))
    return rows


def loo(fit: Fit, log_likelihood: str = "log_lik", *, warn: bool = True) -> Loo:
    """Takes each element of the variable `log_likelihood` as one observation. Warns if the estimate is unreliable."""
    _, elpd, se, p_loo, _, _, pointwise, pareto_k = _rank_fits({"the fit": fit}, log_likelihood, warn)[0]
    return Loo(elpd, se, p_loo, pointwise, pareto_k)


def compare(fits: Mapping[str, Fit], log_likelihood: str = "log_lik", *, warn: bool = True) -> pd.DataFrame:
    """A row for each fit, best first."""
    import pandas as pd

    rows = _rank_fits(fits, log_likelihood, warn)
    heading = ["elpd", "se", "p_loo", "elpd_diff", "se_diff"]
    return pd.DataFrame([row[1:6] for row in rows], index=[row[0] for row in rows], columns=heading)
