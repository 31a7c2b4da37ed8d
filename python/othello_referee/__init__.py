"""Runs Othello tournaments from Python, by running the `referee` program and reading its results.

    import othello_referee as referee

    result = referee.play(my_function, "greedy", rounds=1000, size=6)
    result.standings

A bot is a callable, or any string that names a bot on the command line. Each command-line flag is a
keyword argument, as in `move_time="100ms"`, `sprt=(0, 10)` or `balanced=True`. If the value is a
list, the flag is given once for each item.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from ._bots import Bot, bot, bot_to_cli_argument
from ._program import RefereeError, run_referee
from ._result import Result

__all__ = [
    "Bot",
    "RefereeError",
    "Result",
    "bot",
    "league",
    "load",
    "play",
    "rate",
    "resume",
    "tune",
]


def play(*bots: Bot, **flags: object) -> Result:
    """Plays a round-robin tournament, in which every bot plays every other bot."""
    return _run_command_for_result([], [bot_to_cli_argument(it) for it in bots], flags)


def rate(*bots: Bot, **flags: object) -> Result:
    """Rates each bot on the fixed scale that the built-in `level:N` bots define."""
    return _run_command_for_result(["rate"], [bot_to_cli_argument(it) for it in bots], flags)


def league(folder: str | os.PathLike[str], *bots: Bot, **flags: object) -> Result:
    """Adds new and changed bots to the league in `folder`, and plays games to rate them."""
    return _run_command_for_result(
        ["league"], [os.fspath(folder), *(bot_to_cli_argument(it) for it in bots)], flags
    )


def tune(
    bot: Bot, param: Mapping[str, Sequence[float]] | Sequence[str] = (), **flags: object
) -> Result:
    """Tunes a bot's numeric parameters by playing games.

    `param` gives each parameter's starting value, minimum and maximum, as in
    `param={"corner": (10, 0, 200)}`. A callable receives each parameter as a keyword argument.
    """
    if isinstance(param, Mapping):
        param = [f"{name}={','.join(map(str, values))}" for name, values in param.items()]
    lines = [param] if isinstance(param, str) else list(param)
    names = [line.partition("=")[0] for line in lines]
    argument = bot_to_cli_argument(
        bot, {name: f"{{{name}}}" for name in names} if callable(bot) else {}
    )
    return _run_command_for_result(["tune"], [argument], {**flags, "param": lines})


def resume(folder: str | os.PathLike[str] = "results/latest", **flags: object) -> Result:
    """Finishes a run that was interrupted, or extends a run if `rounds` is given."""
    return _run_command_for_result(["resume"], [os.fspath(folder)], flags)


def load(folder: str | os.PathLike[str] = "results/latest") -> Result:
    """Returns the results of the run in `folder`, without playing any games."""
    return _run_command_for_result(["report"], [os.fspath(folder)], {})


def _run_command_for_result(
    command: list[str], arguments: list[str], flags: Mapping[str, object]
) -> Result:
    words = [word for name, value in flags.items() for word in _keyword_to_cli_flags(name, value)]
    return Result(*run_referee([*command, "--json", *words, "--", *arguments]))


def _keyword_to_cli_flags(name: str, value: object) -> list[str]:
    flag = "-j" if name == "j" else "--" + name.strip("_").replace("_", "-")
    if isinstance(value, list):
        return [word for item in value for word in _keyword_to_cli_flags(name, item)]
    if isinstance(value, bool) or value is None:
        return [flag] if value else []
    return [f"{flag}={','.join(map(str, value)) if isinstance(value, tuple) else value}"]
