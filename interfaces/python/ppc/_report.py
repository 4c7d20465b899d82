"""The HTML report, as a file or in a notebook."""

from __future__ import annotations

import html
import pathlib
from dataclasses import dataclass, field

from ._data import Path


@dataclass(frozen=True)
class Report:
    """A self-contained HTML page."""

    html: str = field(repr=False)

    def save(self, file: Path) -> None:
        pathlib.Path(file).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's scripts cannot reach the notebook or its server.
        return (
            '<iframe sandbox="allow-scripts" title="Report" style="width: 100%; height: 800px; border: 0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )
