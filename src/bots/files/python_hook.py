"""Tells the referee which files this program opens, where the system cannot.

Python loads it as `sitecustomize`. The program waits for an answer to each report, so the referee
sees a file before it is read or written.
"""

from __future__ import annotations

import importlib
import json
import os
import socket
import sys
from typing import Any

PORT, TOKEN = os.environ["REFEREE_OPENS"].split()
LIBRARY = os.path.dirname(os.__file__)
REPLACES = os.O_WRONLY | os.O_TRUNC
reported: set[tuple[str, bool, bool, bool]] = set()


def report(name: object, flags: int) -> None:
    if not isinstance(name, (str, bytes, os.PathLike)):
        return
    path = os.path.abspath(os.fsdecode(name))
    mode = flags & (os.O_WRONLY | os.O_RDWR)
    use = (path, mode != os.O_WRONLY, mode != os.O_RDONLY, bool(flags & os.O_TRUNC))
    if use in reported or path.startswith(LIBRARY) or "site-packages" in path:
        return
    reported.add(use)
    with socket.socket() as referee:
        referee.connect(("127.0.0.1", int(PORT)))
        referee.sendall(json.dumps([TOKEN, *use]).encode() + b"\n")
        referee.recv(1)


def hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        report(arguments[0], arguments[2])
    elif event == "os.rename":
        report(arguments[1], REPLACES)
    elif event == "os.remove":
        report(arguments[0], REPLACES)
    elif event in ("ctypes.dlopen", "sqlite3.connect"):
        report(arguments[0], os.O_RDONLY if event == "ctypes.dlopen" else os.O_RDWR)
    elif event == "import":
        report(arguments[1], os.O_RDONLY)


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
