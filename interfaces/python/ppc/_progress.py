"""Progress display for sampling."""

from __future__ import annotations

import sys
import time
from typing import NamedTuple


class Position(NamedTuple):
    """The progress of a chain in its phase. `planned` may increase if the warm-up length is automatic."""

    warmup: bool
    done: int
    planned: int


def is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressLine:
    """One line on standard error, for the slowest chain. A short run shows nothing."""

    _WIDTH = 30

    def __init__(self) -> None:
        self._next_update_time = time.monotonic() + 1
        self._shown = ""

    def __call__(self, positions: list[Position]) -> None:
        if time.monotonic() < self._next_update_time:
            return
        self._next_update_time = time.monotonic() + 0.2
        slowest = min(positions, key=lambda position: (not position.warmup, position.done))
        bar = "#" * (self._WIDTH * slowest.done // max(slowest.planned, 1))
        self._show(
            f"{'Warm-up' if slowest.warmup else 'Sampling':8} [{bar:{self._WIDTH}}] {slowest.done}/{slowest.planned}"
        )

    def clear(self) -> None:
        if self._shown:
            self._show("")

    def _show(self, text: str) -> None:
        print("\r" + text.ljust(len(self._shown)), end="" if text else "\r", file=sys.stderr, flush=True)
        self._shown = text
