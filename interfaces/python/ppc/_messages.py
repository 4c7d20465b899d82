"""Exceptions, warnings and findings. The native module formats their hints with Python's keyword arguments."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._native import _Finding


class Error(Exception):
    """An error in the program, the data or the options."""


class Reject(Exception):
    """Raised by a host function or a density to reject the point, as Stan's `reject` does."""


class FitWarning(UserWarning):
    """A result may be unreliable."""


class ProgramWarning(UserWarning):
    """A program or its initial values contain a probable mistake."""


class Finding(NamedTuple):
    """A warning about a result if it is `serious`, and otherwise a note. `help` may be empty."""

    kind: str
    problem: str
    help: str
    variables: list[str]
    serious: bool

    def __str__(self) -> str:
        return format_message(self.problem, self.help)


def format_message(message: str, hint: str) -> str:
    """Returns `message` with `hint` on a line of its own. An empty `hint` is omitted."""
    return f"{message}\nhelp: {hint}" if hint else message


def format_host_exception(exception: BaseException) -> str:
    """Formats a host function's exception, with a traceback unless it is an `Error` or a `Reject`."""
    if isinstance(exception, (Error, Reject)):
        return str(exception)
    return "".join(traceback.format_exception(exception)).rstrip()


def to_findings(rows: Iterable[_Finding]) -> list[Finding]:
    return [Finding(*row) for row in rows]


def warn(text: str, category: type[Warning]) -> None:
    """Issues a warning that is attributed to the innermost frame outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, category, stacklevel=level)


def warn_about_findings(findings: Iterable[Finding]) -> None:
    if serious := [str(finding) for finding in findings if finding.serious]:
        warn("\n\n".join(serious), FitWarning)
