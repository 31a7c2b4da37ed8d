"""Holds the results of a run as tables, and shows the HTML report in a notebook."""

from __future__ import annotations

import functools
import html
import json
from pathlib import Path
from typing import Any

from ._program import run_referee

Row = dict[str, Any]


class Result:
    """The results of a run, such as a tournament, a rating or a tuning.

    `standings`, `pairings` and `games` are lists of rows that `pandas.DataFrame` accepts. If the
    run used `sprt`, `verdict` is "h1", "h0" or "undecided". `folder` is the run's folder, and
    `data` holds everything that `--json` prints.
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
        """Returns a row for each game, sorted by game number.

        The games are read from the run's folder when this property is first used.
        """
        lines, _ = run_referee(["export", "--format=json", "--", str(self.folder)])
        games = map(json.loads, filter(None, lines.split("\n")))
        return sorted(games, key=lambda game: game["game"])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        page = (self.folder / "report.html").read_text(encoding="utf-8")
        # Without this `<base>` tag, a link to a game would lead to the notebook's own URL.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="The report" sandbox="allow-scripts allow-forms" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(page)}"></iframe>'
        )
