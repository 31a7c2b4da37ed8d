"""Tells the referee which files a Python bot opens, on systems where it cannot see that itself.

Python loads this module as `sitecustomize`. The bot waits for an answer to each report, so the
referee sees each file before the bot reads or writes it.
"""

from __future__ import annotations

import functools
import importlib
import json
import os
import socket
import sys
from typing import Any

PORT, TOKEN, COPY = os.environ["REFEREE_OPENS"].split(" ", 2)
LIBRARY = os.path.dirname(os.__file__)
reported: set[tuple[str, str]] = set()


def report(name: object, use: str) -> None:
    if not isinstance(name, (str, bytes, os.PathLike)):
        return
    path = os.path.abspath(os.fsdecode(name))
    if (path, use) in reported or path.startswith(LIBRARY) or "site-packages" in path:
        return
    if use == "test" and not path.startswith(COPY):
        return
    if use in ("read", "test"):
        reported.add((path, use))
    with socket.socket() as referee:
        referee.connect(("127.0.0.1", int(PORT)))
        referee.sendall(json.dumps([TOKEN, path, use]).encode() + b"\n")
        referee.recv(1)


def use_from_open_flags(flags: int) -> str:
    if not flags & (os.O_WRONLY | os.O_RDWR):
        return "read"
    if flags & os.O_TRUNC:
        return "overwrite"
    if flags & os.O_RDWR:
        return "update"
    return "append" if flags & os.O_APPEND else "overwrite"


def on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        report(arguments[0], use_from_open_flags(arguments[2]))
    elif event == "os.rename":
        report(arguments[0], "read")
        report(arguments[0], "remove")
        report(arguments[1], "remove")
    elif event == "os.remove":
        report(arguments[0], "remove")
    elif event == "os.mkdir":
        report(arguments[0], "overwrite")
    elif event == "sqlite3.connect":
        report(arguments[0], "update")
    elif event in ("ctypes.dlopen", "os.listdir", "os.scandir"):
        report(arguments[0] or ".", "read")
    elif event == "import":
        report(arguments[1], "read")


def report_calls_of(module: object, name: str) -> None:
    """Wraps a function such as `os.stat` so that it reports each path that it checks.

    The wrapper is needed because Python has no audit event for checking whether a path exists.
    """
    test = getattr(module, name)

    @functools.wraps(test)
    def reporting(*arguments: object, **keywords: object) -> object:
        report(arguments[0] if arguments else None, "test")
        return test(*arguments, **keywords)

    # A `partial` is used because, unlike a plain function, it does not become a method when a
    # class stores it, as pathlib does.
    wrapper = functools.wraps(test)(functools.partial(reporting))
    setattr(module, name, wrapper)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if test in supported:
            supported.add(wrapper)


def load_original_sitecustomize() -> None:
    """Runs the installation's own `sitecustomize`, if any, which this module would hide."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


load_original_sitecustomize()
sys.addaudithook(on_audit_event)
if COPY:
    report_calls_of(os, "stat")
    for function in ("exists", "isfile", "isdir"):
        report_calls_of(os.path, function)
