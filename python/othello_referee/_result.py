"""A run's results, as rows and as a page."""

from __future__ import annotations

import functools
import html
import json
from pathlib import Path
from typing import Any

from ._program import run

Row = dict[str, Any]


class Result:
    """Each table is a list of rows that `pandas.DataFrame` takes.

    `verdict` is "h1", "h0" or "undecided" under `sprt`. `data` is all that `--json` prints.
    """

    def __init__(self, printed: str, text: str) -> None:
        self.data: dict[str, Any] = json.loads(printed)
        self.standings: list[Row] = self.data["standings"]
        self.pairings: list[Row] = self.data["pairings"]
        self.verdict: str | None = self.data["verdict"]
        self.folder = Path(self.data["folder"]).resolve()
        self._text = text

    @functools.cached_property
    def games(self) -> list[Row]:
        """Read when it is first asked for, in the order of the games' numbers."""
        lines, _ = run(["export", "--format=json", "--", str(self.folder)])
        games = map(json.loads, filter(None, lines.split("\n")))
        return sorted(games, key=lambda game: game["game"])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        page = (self.folder / "report.html").read_text(encoding="utf-8")
        # Without it, a link to a game would lead to the notebook's own address.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="The report" sandbox="allow-scripts allow-forms" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(page)}"></iframe>'
        )
