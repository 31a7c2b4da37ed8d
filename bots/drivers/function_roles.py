"""Tells from a parameter's name what it is to be given."""

from __future__ import annotations

import re

# A parameter with one of these names gets that value, whatever other parameters there are.
ROLES = (
    *("board", "player", "opponent", "legal_moves", "history", "size", "time_ms", "seed"),
    *("action_mask", "actions"),
)
# Names are compared without case and underscores, so `myColor` is `my_color`.
DISC = "(colou?r|stone|tile|player|piece|dis[ck]|token|symbol|side|turn|mark)"
OWN = "(my|own|our|self|ai|bot|computer|cpu|agent|cur|curr|current)"
OTHER = "(opponent|opp|oppo|op|enemy|other|opposite|rival|their|human)"
OTHER_NAMES = {
    "player": re.compile(rf"me|(?!.*turnnum){OWN}?{DISC}{{1,2}}(id|num|number|tomove)?"),
    "opponent": re.compile(rf"opp|enemy|{OTHER}s?{DISC}{{1,2}}(id|num|number)?"),
    "legal_moves": re.compile("(legal|valid|possible|available)moves"),
    "size": re.compile("(chess)?boardsize"),
}
# A parameter with one of these words is a setting of the search, and is never filled by position.
SETTING = re.compile(
    "depth|limit|time|level|ply|plies|iter|simul|playout|rollout|budget|second|alpha|beta|maxim"
    "|difficult|weight|temperature|epsilon|eval|heuristic|model|^[dknt]$"
)


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def role_suggested_by(name: str) -> str | None:
    """Returns the role for which `name` is another usual name, as `my_color` is for `player`."""
    return next((role for role, it in OTHER_NAMES.items() if it.fullmatch(plain(name))), None)


def roles_by_name(needed: dict[str, bool], taken: set[str]) -> dict[str, str]:
    """Returns the roles that parameters get by their other usual names.

    `needed` says of each parameter whether it lacks a default. The roles in `taken` are not given.
    """
    roles = {}
    for role in OTHER_NAMES.keys() - taken:
        names = [name for name in needed if role_suggested_by(name) == role]
        # Defaults stay where two names compete, and `valid_moves=None` finds its own moves.
        if len(names) > 1 or role == "legal_moves":
            names = [name for name in names if needed[name]]
        roles.update(dict.fromkeys(names[:1], role))
    return roles


def is_colour(name: str) -> bool:
    """Whether a variable of this name holds the colour of either side."""
    return name in ("opponent", "other") or role_suggested_by(name) in ("player", "opponent")


def is_setting(name: str) -> bool:
    return bool(SETTING.search(plain(name)))
