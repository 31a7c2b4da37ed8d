"""Turns a callable into a file that the bots' processes can import."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Union

from ._edits import edited_modules_by_value
from ._program import RefereeError

Bot = Union[str, "os.PathLike[str]", Callable[..., object]]

# A run is resumed from these files, so they lie beside the runs.
SENT = Path("results", ".callables")
# The pickle follows as a comment, which Python need not parse.
LOADER = """import base64, os, pickle, sys
# This file may be called like the module that the callable comes from.
sys.modules.pop(__name__)
sys.path.remove(os.path.dirname(__file__))
sys.path += [folder for folder in {folders!r} if folder not in sys.path]
with open(__file__, "rb") as file:
    function = pickle.loads(base64.b64decode(file.read().rpartition(b"#")[2]))
#"""


def bot(function: Bot, name: str | None = None, **keywords: object) -> str:
    """A bot with a name or keyword arguments, as in `bot(search, "deep", depth=4)`."""
    return argument_for(function, keywords, name)


def argument_for(bot: Bot, keywords: Mapping[str, object] = {}, name: str | None = None) -> str:
    """The bot as the command line takes it."""
    words = "".join(f" {key}={quoted(value)}" for key, value in keywords.items())
    if callable(bot):
        what = f"{send(bot)}:function"
    elif isinstance(bot, (str, os.PathLike)):
        what = os.fspath(bot)
        if words and (os.path.exists(what) or os.path.exists(what.rpartition(":")[0])):
            what = in_quotes(what) if " " in what else what
    else:
        raise RefereeError(
            f"{bot!r:.100} is no bot. Give a function, or a string such as 'greedy'."
        )
    return f"{name}={what}{words}" if name else what + words


def quoted(value: object) -> str:
    """Text with braces is left for the referee to fill in."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    return in_quotes(text if isinstance(text, str) and re.search(r"{\w*}", text) else repr(text))


def in_quotes(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def send(function: Callable[..., object]) -> str:
    import cloudpickle

    own_name = getattr(function, "__name__", type(function).__name__)
    if hasattr(function, "__self__"):
        own_name = f"{type(function.__self__).__name__}_{own_name}"
    name = re.sub(r"\W", "", own_name, flags=re.ASCII) or "bot"
    try:
        with edited_modules_by_value():
            pickled = cloudpickle.dumps(function)
    except Exception as error:
        raise RefereeError(
            f"{name} cannot be sent to the bots' processes: {error}. "
            "Have it open files, locks and connections when it is first called."
        ) from error
    folders = [folder for folder in sys.path if folder and Path(folder) != Path.cwd()]
    contents = LOADER.format(folders=folders).encode() + base64.b64encode(pickled)
    file = SENT / hashlib.sha256(contents).hexdigest()[:16] / f"{name}.py"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(contents)
        os.replace(draft.name, file)
    return file.as_posix()
