"""The methods that run on a model and on a bare density alike."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._data import Path
from ._fit import Fit, Interrupted, emit_fit_warnings, to_name_list
from ._messages import Error, Finding, to_findings, warn_about_findings
from ._program import choose_seed
from ._progress import Position, ProgressLine, is_interactive

if TYPE_CHECKING:
    from ._native import _Target

Start: TypeAlias = "Mapping[str, Any] | Path | ArrayLike | Optimum"
Init: TypeAlias = "float | Start | Sequence[Start]"

# In the order of the library's enumerations.
_ADAPTATIONS = ("pooled", "stan", "none")
_METRICS = ("auto", "unit", "diagonal", "dense")


@dataclass(frozen=True, eq=False)
class Optimum:
    """A mode. `optimum[name]` is a variable's value there, and `point` is unconstrained."""

    values: dict[str, Any]
    point: NDArray[np.float64] = field(repr=False)
    log_density: float
    iterations: int
    converged: bool
    jacobian: bool
    findings: list[Finding] = field(repr=False)
    _encoding: str = field(default="", repr=False)  # The levels of the fitted data, as JSON.

    def __getitem__(self, name: str) -> Any:
        return self.values[name]


def _get_choice_index(what: str, choices: tuple[str, ...], choice: str) -> int:
    if choice not in choices:
        raise Error(f"`{what}` must be one of {', '.join(map(repr, choices))}, but is {choice!r}")
    return choices.index(choice)


class Inference(abc.ABC):
    """Each method takes a `seed`, which is random by default, and warns of serious findings unless `warn` is false.

    `init` is a radius for random starts on the unconstrained scale, one start for all chains or paths, or a list with
    one for each. A start is an `Optimum`, or else a point for a density, and for a model a mapping or file with values
    of some of its parameters.
    """

    def sample(
        self,
        *,
        chains: int = 4,
        draws: int = 1000,
        warmup: int | None = None,
        seed: int | None = None,
        init: Init = 2.0,
        threads: int | None = None,
        chain_id: int = 1,
        thin: int = 1,
        keep: Sequence[str] = (),
        save_warmup: bool = False,
        until_ess: int | None = None,
        max_draws: int | None = None,
        adapt_delta: float = 0.8,
        max_depth: int = 10,
        adaptation: Literal["pooled", "stan", "none"] = "pooled",
        metric: Literal["auto", "unit", "diagonal", "dense"] = "auto",
        step_size: float | None = None,
        inverse_metric: ArrayLike | None = None,
        progress: bool | Callable[[list[Position]], object] | None = None,
        warn: bool = True,
    ) -> Fit:
        """Samples by NUTS. The keywords are the options of `ppc run`, and give the same draws.

        A model can also start from `init="pathfinder"`. `chain_id` numbers the first chain, so that chains of one seed
        can run separately and then `merge`. `progress` shows a line on a terminal or in a notebook; a function gets the
        chains' positions several times a second instead, and may raise to stop. Ctrl-C raises `Interrupted`.
        """
        options = {
            **self._make_start_options(init, chains, seed, threads, may_use_pathfinder=True),
            "chains": chains,
            "draws": draws,
            "warmup": warmup,
            "chain_id": chain_id,
            "thin": thin,
            "keep": to_name_list(keep),
            "save_warmup": bool(save_warmup),
            "until_ess": until_ess,
            "max_draws": max_draws,
            "adapt_delta": adapt_delta,
            "max_depth": max_depth,
            "adaptation": _get_choice_index("adaptation", _ADAPTATIONS, adaptation),
            "metric": _get_choice_index("metric", _METRICS, metric),
            "step_size": step_size,
            "inverse_metrics": None if inverse_metric is None else [np.ravel(inverse_metric).tolist()],
        }
        if warn:
            self._warn_about_program()
        return emit_fit_warnings(self._sample(options, is_interactive() if progress is None else progress), warn)

    def optimize(
        self,
        *,
        seed: int | None = None,
        init: Init = 2.0,
        jacobian: bool = False,
        max_iterations: int = 10000,
        warn: bool = True,
    ) -> Optimum:
        """Finds a mode by L-BFGS: of the constrained density, or with `jacobian` of the unconstrained one."""
        options = {
            **self._make_start_options(init, 1, seed),
            "jacobian": bool(jacobian),
            "max_iterations": max_iterations,
        }
        point, row, log_density, iterations, converged, rows = _native.optimize(self._target, options)
        findings = to_findings(rows)
        if warn:
            warn_about_findings(findings)
        values = self._to_values(row)
        return Optimum(values, point, log_density, iterations, converged, jacobian, findings, self._get_encoding())

    def laplace(
        self,
        mode: Start | None = None,
        *,
        draws: int = 1000,
        seed: int | None = None,
        init: Init = 2.0,
        jacobian: bool | None = None,
        max_iterations: int = 10000,
        warn: bool = True,
    ) -> Fit:
        """Draws from the Gaussian with the density's Hessian at `mode`, which is searched for if it is not given.

        `jacobian` is that of an `Optimum`, and otherwise true.
        """
        seed = choose_seed(seed)
        if mode is None:
            mode = self.optimize(
                seed=seed, init=init, jacobian=jacobian is not False, max_iterations=max_iterations, warn=False
            )
        if isinstance(mode, Optimum):
            if not mode.converged:
                raise Error(f"there is no mode at which to fit a Gaussian: {mode.findings[0]}")
            if jacobian not in (None, mode.jacobian):
                raise Error(f"the mode was found with `jacobian={mode.jacobian}`, so it is no mode with the other")
            jacobian = mode.jacobian
        options = {"seed": seed, "draws": draws, "jacobian": jacobian}
        return emit_fit_warnings(self._to_fit(_native.laplace(self._target, options, self._to_point(mode))), warn)

    def pathfinder(
        self,
        *,
        paths: int = 4,
        draws: int = 1000,
        seed: int | None = None,
        init: Init = 2.0,
        threads: int | None = None,
        max_iterations: int = 10000,
        warn: bool = True,
    ) -> Fit:
        """Draws from the best Gaussians along several L-BFGS paths, with importance resampling."""
        options = {**self._make_start_options(init, paths, seed, threads), "paths": paths, "draws": draws}
        return emit_fit_warnings(
            self._to_fit(_native.pathfinder(self._target, options | {"max_iterations": max_iterations})), warn
        )

    def _warn_about_program(self) -> None:  # noqa: B027
        """Warns of likely mistakes. A bare density has no program to check."""

    def _sample(self, options: dict[str, Any], progress: bool | Callable[[list[Position]], object]) -> Fit:
        line = ProgressLine()
        show = progress if callable(progress) else line if progress else lambda positions: None
        partial: list[_native.Posterior] = []
        try:
            posterior = _native.sample(
                self._target, options, lambda rows: show([Position(*row) for row in rows]), partial.append
            )
        except KeyboardInterrupt:
            if not partial:
                raise
            raise Interrupted(self._to_fit(partial[0], options["keep"])) from None
        finally:
            line.clear()
        return self._to_fit(posterior, options["keep"])

    def _make_start_options(
        self, init: Init, count: int, seed: int | None, threads: int | None = None, may_use_pathfinder: bool = False
    ) -> dict[str, Any]:
        options: dict[str, Any] = {"seed": choose_seed(seed), "threads": self._THREADS if threads is None else threads}
        if isinstance(init, (int, float, np.number)):
            return options | {"init_radius": float(init)}
        if isinstance(init, str) and init == "pathfinder":
            if not may_use_pathfinder or isinstance(self._target, tuple):
                raise Error("only the sampling of a model can start from Pathfinder")
            return options | {"init_pathfinder": True}
        return options | self._make_init_options(init, count)

    def _get_encoding(self) -> str:
        """Returns the levels that results store as JSON, or an empty string if there are none."""
        return ""

    _THREADS: int  # The default, where 0 is every processor that the process may use.

    @property
    @abc.abstractmethod
    def _target(self) -> _Target: ...

    @abc.abstractmethod
    def _make_init_options(self, init: Any, count: int) -> dict[str, Any]:
        """Returns the options for one start, or for a list of `count`."""

    @abc.abstractmethod
    def _to_point(self, start: Any) -> NDArray[np.float64]: ...

    @abc.abstractmethod
    def _to_values(self, row: NDArray[np.float64]) -> dict[str, Any]: ...

    @abc.abstractmethod
    def _to_fit(self, posterior: _native.Posterior, keep: Sequence[str] = ()) -> Fit: ...
