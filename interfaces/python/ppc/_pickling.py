"""The format version of pickles. Increment it with any change that an earlier ppc would misread."""

from __future__ import annotations

from typing import Any

from ._messages import Error, format_message

State = dict[str, Any]
_FORMAT = 2


def add_format_version(**parts: object) -> State:
    return {"format": _FORMAT, **parts}


def check_format_version(state: State) -> None:
    if state["format"] > _FORMAT:
        raise Error(format_message("this was pickled by a later version of ppc", "upgrade ppc"))
