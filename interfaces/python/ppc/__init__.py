"""Compiles Stan programs to machine code, and fits them."""

from . import _native
from ._density import Density
from ._fit import Chain, Fit, Interrupted, merge, read_fit
from ._inference import Optimum
from ._loo import Loo, compare, loo
from ._messages import Error, Finding, FitWarning, ProgramWarning, Reject
from ._model import Model
from ._model_checks import Calibration, CrossValidation, calibrate, cross_validate, sensitivity
from ._program import Program
from ._progress import Position
from ._report import Report

__version__: str = _native.version

__all__ = [
    "Calibration",
    "Chain",
    "CrossValidation",
    "Density",
    "Error",
    "Finding",
    "Fit",
    "FitWarning",
    "Interrupted",
    "Loo",
    "Model",
    "Optimum",
    "Position",
    "Program",
    "ProgramWarning",
    "Reject",
    "Report",
    "calibrate",
    "compare",
    "cross_validate",
    "loo",
    "merge",
    "read_fit",
    "sensitivity",
]

# Pickles and tracebacks then use the public names, which stay valid if the private modules change.
for _name in __all__:
    globals()[_name].__module__ = __name__
