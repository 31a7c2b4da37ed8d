"""Infers the role of a function's parameter from the parameter's name.

A "role" is a value that the driver can supply, such as `board`, `player` or `legal_moves`.
"""

from __future__ import annotations

import re

# A parameter that is named exactly after a role gets the role's value, whatever other parameters
# the function has.
ROLES = (
    *("board", "player", "opponent", "legal_moves", "history", "size", "time_ms", "seed"),
    *("action_mask", "actions"),
)
# The patterns below are matched against names in lower case without underscores, so `myColor` and
# `my_color` are treated alike.
DISC = "(colou?r|stone|tile|player|piece|dis[ck]|token|symbol|side|turn|mark)"
OWN = "(my|own|our|self|ai|bot|computer|cpu|agent|cur|curr|current)"
OTHER = "(opponent|opp|oppo|op|enemy|other|opposite|rival|their|human)"
OTHER_NAMES = {
    "player": re.compile(rf"me|(?!.*turnnum){OWN}?{DISC}{{1,2}}(id|num|number|tomove)?"),
    "opponent": re.compile(rf"opp|enemy|{OTHER}s?{DISC}{{1,2}}(id|num|number)?"),
    "legal_moves": re.compile("(legal|valid|possible|available)moves"),
    "size": re.compile("(chess)?boardsize"),
}
# A parameter whose name matches this pattern is a search setting, and is not filled by position.
SETTING = re.compile(
    "depth|limit|time|level|ply|plies|iter|simul|playout|rollout|budget|second|alpha|beta|maxim"
    "|difficult|weight|temperature|epsilon|eval|heuristic|model|^[dknt]$"
)


def normalize_identifier(name: str) -> str:
    return name.replace("_", "").lower()


def game_data_for_parameter_name(name: str) -> str | None:
    """Returns which game data a parameter called `name` expects, judging by common synonyms.

    For example, `my_color` gives `player`. The result is one of `ROLES`, or `None`.
    """
    return next(
        (role for role, it in OTHER_NAMES.items() if it.fullmatch(normalize_identifier(name))), None
    )


def match_parameters_to_game_data(needed: dict[str, bool], taken: set[str]) -> dict[str, str]:
    """Maps parameter names to the game data that they suggest, such as `my_color` to `player`.

    Each kind of data is called a role. `needed` maps each parameter's name to whether the parameter
    lacks a default. The roles in `taken` are already assigned, and are skipped. Each role goes to
    at most one parameter.
    """
    roles = {}
    for role in OTHER_NAMES.keys() - taken:
        names = [name for name in needed if game_data_for_parameter_name(name) == role]
        # If several names suggest the same role, the parameters with defaults keep their defaults.
        # So does a parameter such as `valid_moves=None`, whose function computes the moves itself.
        if len(names) > 1 or role == "legal_moves":
            names = [name for name in names if needed[name]]
        roles.update(dict.fromkeys(names[:1], role))
    return roles


def is_colour_variable_name(name: str) -> bool:
    """Returns whether `name` suggests a variable that holds the colour of either player."""
    return name in ("opponent", "other") or game_data_for_parameter_name(name) in (
        "player",
        "opponent",
    )


def is_search_setting_name(name: str) -> bool:
    return bool(SETTING.search(normalize_identifier(name)))
