"""Converts bots into command-line arguments for the `referee` program.

A callable is saved as a Python file that the bot's processes can import.
"""

from __future__ import annotations

import base64
import hashlib
import inspect
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType
from typing import NamedTuple, Union

from ._program import RefereeError, saved_callables_folder

Bot = Union[str, "os.PathLike[str]", Callable[..., object]]


def bot(
    function: Bot,
    name: str | None = None,
    *,
    form: str | None = None,
    step: int | None = None,
    **keywords: object,
) -> str:
    """Returns a bot with a name, a form or keyword arguments, as in `bot(search, "deep", depth=4)`.

    The result is a string that `play` and the other commands accept. `form` declares the function's
    board and move format, such as `"numpy 0,1,-1"`. `step` is the training step at which a league
    plots the bot. If `function` is a class, `method="play"` names the method to call.
    """
    options = f" --form={shell_quote(form)}" if form else ""
    options += "" if step is None else f" --step={step}"
    if isinstance(function, type) and "method" in keywords:
        return bot_to_cli_argument(
            ClassAndMethodName(function, str(keywords.pop("method"))), keywords, name, options
        )
    return bot_to_cli_argument(function, keywords, name, options)


class ClassAndMethodName(NamedTuple):
    """A class together with the name of the method that chooses moves.

    The bot's process creates an object of the class for each game.
    """

    owner: type
    name: str


def bot_to_cli_argument(
    bot: Bot | ClassAndMethodName,
    keywords: Mapping[str, object] = {},
    name: str | None = None,
    options: str = "",
) -> str:
    """Returns the command-line argument for `bot`, first saving a callable bot to a file."""
    words = (
        "".join(f" {key}={shell_quote_keyword_argument(value)}" for key, value in keywords.items())
        + options
    )
    if callable(bot) or isinstance(bot, ClassAndMethodName):
        what = f"{save_callable_to_file(pair_method_with_its_class(bot))}:function"
        what = shell_quote(what) if words and " " in what else what
    elif isinstance(bot, (str, os.PathLike)):
        what = os.fspath(bot)
        if words and (os.path.exists(what) or os.path.exists(what.rpartition(":")[0])):
            what = shell_quote(what) if " " in what else what
    else:
        raise RefereeError(
            f"{bot!r:.100} is not a bot. Pass a function, or a string such as 'greedy'."
        )
    return f"{name}={what}{words}" if name else what + words


def shell_quote_keyword_argument(value: object) -> str:
    """Returns a keyword argument's value as shell-quoted text, for a bot's command line.

    The value is normally written with `repr`, so that the bot's process can parse it back. A string
    with a tuning placeholder such as `{depth}` is written as it is, so that the number which the
    referee substitutes is read as a number and not as a string.
    """
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    return shell_quote(text if isinstance(text, str) and re.search(r"{\w*}", text) else repr(text))


def shell_quote(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def pair_method_with_its_class(function: object) -> object:
    """Converts a function that was given as `Class.method` into a `ClassAndMethodName`.

    Any other callable is returned unchanged.
    """
    if not isinstance(function, FunctionType) or "." not in function.__qualname__:
        return function
    name = function.__name__
    owners = [
        it for it in all_loaded_classes() if inspect.getattr_static(it, name, None) is function
    ]
    if len(owners) > 1:
        names = sorted(it.__name__ for it in owners)
        raise RefereeError(
            f"{' and '.join(names)} share the method `{name}`. Say which class you mean, "
            f'as in referee.bot({owners[-1].__name__}, method="{name}").'
        )
    return ClassAndMethodName(owners[0], name) if owners else function


def all_loaded_classes() -> list[type]:
    found: dict[int, type] = {}
    waiting: list[type] = [object]
    while waiting:
        kind = waiting.pop()
        if id(kind) not in found:
            found[id(kind)] = kind
            waiting += type.__subclasses__(kind)
    return list(found.values())


def name_of_callable(function: object) -> str:
    if isinstance(function, ClassAndMethodName):
        return f"{function.owner.__name__}_{function.name}"
    name = str(getattr(function, "__name__", type(function).__name__))
    return f"{type(function.__self__).__name__}_{name}" if hasattr(function, "__self__") else name


def serialize_callable_as_module(function: object, name: str) -> bytes:
    """Returns the contents of the Python file that stores `function`.

    The docstring of `_loader` describes the file's layout.
    """
    from . import _loader, _pickling

    try:
        # The driver expects a method as a plain tuple of the class and the method's name.
        saved = tuple(function) if type(function) is ClassAndMethodName else function
        libraries, pickles = _pickling.pickle_callable_and_modules(saved)
    except Exception as error:
        raise RefereeError(
            f"{name} cannot be sent to the bots' processes: {error}. "
            "If the bot holds an open file, a lock or a connection, "
            "create that object when the bot is first called."
        ) from error
    # The file has an explicit import for each library, so that the referee's fork server can import
    # the libraries once for many bot processes.
    imports = "".join(f"try:\n    import {it}\nexcept ImportError:\n    pass\n" for it in libraries)
    code = (
        Path(_loader.__file__).read_bytes()
        + f"{imports}function = load_saved_callable()\n".encode()
    )
    # The pickles go in a comment, so that the file is valid Python. The referee's driver stops
    # reading at the line before that comment.
    return code + b"# The pickles of the saved callable follow.\n#" + base64.b64encode(pickles)


def save_callable_to_file(function: object) -> str:
    name = re.sub(r"\W", "", name_of_callable(function), flags=re.ASCII) or "bot"
    contents = serialize_callable_as_module(function, name)
    file = saved_callables_folder() / hashlib.sha256(contents).hexdigest()[:16] / f"{name}.py"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(contents)
    return file.as_posix()
