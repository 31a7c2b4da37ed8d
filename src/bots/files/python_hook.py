"""Tells the referee which files this program opens, where the system cannot.

Python loads it as `sitecustomize`. The program waits for an answer to each report, so the referee
sees a file before it is read or written.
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


def use_of(flags: int) -> str:
    if not flags & (os.O_WRONLY | os.O_RDWR):
        return "read"
    if flags & os.O_TRUNC:
        return "overwrite"
    return "update" if flags & os.O_RDWR else "append"


def hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        report(arguments[0], use_of(arguments[2]))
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
    """Has a function that tests for a path report it. Python has no audit event for that."""
    test = getattr(module, name)

    @functools.wraps(test)
    def reporting(*arguments: object, **keywords: object) -> object:
        report(arguments[0] if arguments else None, "test")
        return test(*arguments, **keywords)

    # Unlike a plain function, this does not become a method if a class stores it, as pathlib does.
    stand_in = functools.wraps(test)(functools.partial(reporting))
    setattr(module, name, stand_in)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if test in supported:
            supported.add(stand_in)


def load_the_hidden_module() -> None:
    """Runs the `sitecustomize` that this one stands in front of, if there is one."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


load_the_hidden_module()
sys.addaudithook(hear)
if COPY:
    report_calls_of(os, "stat")
    for function in ("exists", "isfile", "isdir"):
        report_calls_of(os.path, function)
