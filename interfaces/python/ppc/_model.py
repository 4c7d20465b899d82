"""A program that is bound to its data."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _layout, _native, _pickling
from ._data import Data, MissingDataOptions, Path, format_listed_levels, to_data, to_values
from ._fit import Fit, emit_fit_warnings, to_name_list
from ._inference import Inference, Optimum
from ._layout import GENERATED_QUANTITIES, PARAMETERS, TRANSFORMED_PARAMETERS
from ._messages import Error, ProgramWarning, warn
from ._program import HostFunction, Program, choose_seed, unwrap_scalar

if TYPE_CHECKING:
    from ._native import _Target


def _format_derivation(**flags: bool) -> str:
    return "".join(f"+{name}" for name, is_set in flags.items() if is_set)


class Model(Inference):
    """A Stan program with its data. Machine code is generated lazily. Threads may share a model.

    `program` is a `Program`, or the text or path that one is made from. `data` is a mapping, a pandas frame, the path
    of a file, or a list of these. Sizes that follow from the other data may be left out. `seed` is for random draws in
    transformed data. `optimize=False` turns off the compiler's optional passes.

    `levels` fixes the codes of categorical and text data. It is a fit, whose stored levels are reused, or a mapping
    from each variable to its levels in the order of their codes. Any other level in the data is an error.

    `log_lik=True` adds the generated quantity `log_lik`, and `replicate=True` adds `y_rep` for each observed `y`.
    `prior=True` leaves the observations out of the log density. Without `log_lik`, the last two need no outcome values.

    The missing elements of the data variables in `impute` (NaN, None, NA or masked) become parameters, and the draws
    hold each such variable under its own name. `drop_incomplete` leaves out the rows of frames and tables that lack
    the value of any other variable. `with_data` keeps both options.

    A `point` is a vector of `dimension` unconstrained numbers. Where the model rejects one, the log density is minus
    infinity, and derivatives are NaN.
    """

    _THREADS = 0

    def __init__(
        self,
        program: Program | Path,
        data: Data = None,
        *,
        seed: int = 0,
        include_paths: Sequence[Path] = (),
        host_functions: Mapping[str, HostFunction] | None = None,
        optimize: bool = True,
        levels: Fit | Mapping[str, Iterable[object]] | None = None,
        log_lik: bool = False,
        replicate: bool = False,
        prior: bool = False,
        impute: Sequence[str] = (),
        drop_incomplete: bool = False,
    ) -> None:
        if not isinstance(program, Program):
            program = Program(program, include_paths=include_paths, host_functions=host_functions)
        elif include_paths or host_functions:
            raise TypeError("give `include_paths` and `host_functions` to the Program")
        self.program = program
        self._missing = MissingDataOptions(to_name_list(impute), bool(drop_incomplete))
        encoding = self._format_levels(levels)
        values = self._to_data(data, encoding)
        derivation = _format_derivation(log_lik=log_lik, replicate=replicate, prior=prior)
        self._native = _native.bind(program._native, values, choose_seed(seed), bool(optimize), encoding, derivation)

    def derive(self, *, log_lik: bool = False, replicate: bool = False, prior: bool = False) -> Model:
        """The same program and data with these options in place of this model's."""
        derivation = _format_derivation(log_lik=log_lik, replicate=replicate, prior=prior)
        return self._wrap(self._native.with_derivation(derivation))

    def with_data(
        self, data: Data, *, seed: int | None = None, levels: Fit | Mapping[str, Iterable[object]] | None = None
    ) -> Model:
        """The same program with other data, and by default the same seed. Identical machine code is reused.

        Without `levels`, it keeps the `levels` that this model was given. If there are none, categoricals are coded by
        their own categories, and `generate` recodes them. Data that cannot be bound in that way, such as text columns,
        take the levels of this model's data.
        """
        own_seed, optimize = self._native.options()
        seed = choose_seed(own_seed if seed is None else seed)
        _, requested_encoding, stored_encoding = self._native.get_encodings()
        if levels is not None:
            encoding = self._format_levels(levels)
        else:
            try:
                return self._wrap(self._native.with_data(self._to_data(data, requested_encoding), seed))
            except Error:
                if requested_encoding or not stored_encoding:
                    raise
            encoding = stored_encoding
        values, derivation = self._to_data(data, encoding), self._native.get_derivation()
        return self._wrap(_native.bind(self.program._native, values, seed, optimize, encoding, derivation))

    @property
    def data(self) -> dict[str, Any]:
        """A copy of what is bound to the data block, with the sizes that were deduced. Imputed elements are NaN."""
        return {name: unwrap_scalar(array) for name, array in self._native.data().arrays().items()}

    @property
    def data_account(self) -> str:
        """Where each data variable came from, the codes of categoricals, and what was not used."""
        return self._native.data_account()

    @property
    def dimension(self) -> int:
        return self._native.dimension()

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shapes of the parameters, transformed parameters and generated quantities."""
        return {array.name: tuple(array.shape) for array in self._arrays}

    def find_warnings(self) -> list[str]:
        """Likely mistakes in the program, given its data. `sample` issues each as a `ProgramWarning`."""
        return self._native.find_warnings()

    def log_density(self, point: ArrayLike, *, drop_constants: bool = True, jacobian: bool = True) -> float:
        return self._native.log_density(point, drop_constants, jacobian)

    def log_density_gradient(
        self, point: ArrayLike, *, drop_constants: bool = True, jacobian: bool = True
    ) -> tuple[float, NDArray[np.float64]]:
        return self._native.log_density_gradient(point, drop_constants, jacobian)

    def gradient(self, point: ArrayLike, *, jacobian: bool = True) -> NDArray[np.float64]:
        return self._native.log_density_gradient(point, True, jacobian)[1]

    def directional_derivative(self, point: ArrayLike, direction: ArrayLike, *, jacobian: bool = True) -> float:
        """The Jacobian-vector product of the log density, by forward mode."""
        return self._native.directional_derivative(point, direction, jacobian)

    def hessian_product(self, point: ArrayLike, direction: ArrayLike, *, jacobian: bool = True) -> NDArray[np.float64]:
        """Exact, or accurate to about eight digits if the model uses a solver, a decomposition or a host function."""
        return self._native.hessian_product(point, direction, jacobian)

    def hessian(self, point: ArrayLike, *, jacobian: bool = True) -> NDArray[np.float64]:
        """As exact as `hessian_product`."""
        return self._native.hessian(point, jacobian)

    def explain_rejection(self, point: ArrayLike) -> str | None:
        """The location, variable and value that reject a point, or None if it is accepted."""
        return self._native.explain_rejection(point)

    def constrain(self, point: ArrayLike, *, transformed: bool = False) -> dict[str, Any]:
        """The parameters at a point, and on request the transformed parameters."""
        last = TRANSFORMED_PARAMETERS if transformed else PARAMETERS
        return self._to_values(self._native.columns_at(point, last, 0), range(PARAMETERS, last + 1))

    def unconstrain(self, parameters: Mapping[str, Any] | Path | Optimum) -> NDArray[np.float64]:
        """The point at which all the parameters have these values."""
        return self._native.unconstrain(self._to_parameters(parameters, "parameters"))

    def simulate(
        self, parameters: Mapping[str, Any] | Path | Optimum | None = None, *, seed: int | None = None
    ) -> dict[str, Any]:
        """The generated quantities at one value of the parameters, in a form that serves as data."""
        encoding = parameters._encoding if isinstance(parameters, Optimum) else ""
        model = self._wrap(self._native.with_encoding(encoding)) if encoding else self
        row = model._native.columns_at(model.unconstrain(parameters or {}), GENERATED_QUANTITIES, choose_seed(seed))
        return model._to_values(row, [GENERATED_QUANTITIES])

    def generate(self, fit: Fit, *, seed: int | None = None, threads: int = 0, warn: bool = True) -> Fit:
        """This model's generated quantities for each draw of `fit`, which may be of another model or other data.

        Categoricals are first recoded to the levels that `fit` stores. A level that it lacks is an error.
        """
        model = self._wrap(self._native.with_encoding(fit._get_encoding()))
        posterior = _native.generate(model._native, fit._native, choose_seed(seed), threads)
        return emit_fit_warnings(
            model._to_fit(posterior, [a.variable for a in model._arrays if a.block == GENERATED_QUANTITIES]), warn
        )

    def __repr__(self) -> str:
        return f"<ppc.Model {self._native.name()}, of dimension {self.dimension}>"

    def __getstate__(self) -> _pickling.State:
        seed, optimize = self._native.options()
        encodings = self._native.get_encodings()[:2]
        derivation = self._native.get_derivation()
        return _pickling.add_format_version(
            program=self.program,
            data=self.data,
            seed=seed,
            optimize=optimize,
            encodings=encodings,
            missing=tuple(self._missing),
            derivation=derivation,
        )

    def __setstate__(self, state: _pickling.State) -> None:
        _pickling.check_format_version(state)
        self.program = state["program"]
        bound_encoding, requested_encoding = state.get("encodings", ("", ""))
        self._missing = MissingDataOptions(*state.get("missing", ()))
        values = self._to_data(state["data"], "")
        values.restore_columns(bound_encoding)
        derivation = state.get("derivation", "")
        self._native = _native.bind(
            self.program._native, values, state["seed"], state["optimize"], requested_encoding, derivation
        )

    def _warn_about_program(self) -> None:
        for text in self.find_warnings():
            warn(text, ProgramWarning)

    def _wrap(self, native: _native.Model) -> Model:
        """Returns a model of this program for another binding of it."""
        model = object.__new__(type(self))
        model.program = self.program
        model._missing = self._missing
        model._native = native
        return model

    def _to_data(self, data: Data, encoding: str) -> _native.Values:
        return to_data(self.program._native, data, encoding, self._missing)

    def _format_levels(self, levels: Fit | Mapping[str, Iterable[object]] | None) -> str:
        if isinstance(levels, Fit):
            return levels._get_encoding()
        return format_listed_levels(self.program._native, levels or {})

    def _get_encoding(self) -> str:
        return self._native.get_encodings()[2]

    @functools.cached_property
    def _arrays(self) -> list[_layout.Array]:
        return [_layout.Array(*array) for array in self._native.layout()]

    @property
    def _target(self) -> _Target:
        return self._native

    def _to_parameters(self, start: Any, origin: str) -> _native.Values:
        program = self.program._native
        imputed_types = {name: kind for name, kind in program.data_types().items() if name in self._missing.imputed}
        values = start.values if isinstance(start, Optimum) else start
        return to_values(program.parameter_types() | imputed_types, values, origin)

    def _make_init_options(self, init: Any, count: int) -> dict[str, Any]:
        starts = [self._to_parameters(start, "init") for start in (init if isinstance(init, (list, tuple)) else [init])]
        for text in {text for start in starts for text in self._native.unused_starts(start)}:
            warn(text.replace(" warning:", ""), ProgramWarning)
        return {"init_values": starts}

    def _to_point(self, start: Any) -> NDArray[np.float64]:
        return start.point if isinstance(start, Optimum) else self.unconstrain(start)

    def _to_values(self, row: NDArray[np.float64], blocks: Sequence[int] | None = None) -> dict[str, Any]:
        return {
            array.name: unwrap_scalar(array.take(row))
            for array in self._arrays
            if blocks is None or array.block in blocks
        }

    def _to_fit(self, posterior: _native.Posterior, keep: Sequence[str] = ()) -> Fit:
        kept = [array for array in self._arrays if not keep or array.variable in keep]
        return Fit(posterior, kept, self.program.source, self._native)
