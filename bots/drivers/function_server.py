"""Imports a function's installed libraries once, and forks a new child for each bot's process.

The referee first describes a bot, and is told whether this server can fork it. It then sends the
child's pipes. The server never imports the user's modules, so no child's state reaches another.
"""

from __future__ import annotations

import builtins
import contextlib
import ctypes
import gc
import importlib
import io
import json
import os
import re
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from function_imports import FirstImports, set_variables
from function_loading import is_own_file

LONGEST_MESSAGE = 1 << 20
# The numbers of Linux's `prctl` options, and of `seccomp`'s operation.
SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38
SET_FILTER = 1

libc = ctypes.CDLL(None, use_errno=True)


class Server:
    """The libraries that this process has imported, which the first bot decides."""

    def __init__(self, drivers_modules: set[str]) -> None:
        self.drivers_modules = drivers_modules
        self.imported: object = None
        self.is_forkable = True
        # The variables that the libraries have set as they were imported.
        self.variables: dict[str, str] = {}

    def prepare(self, words: list[str], folder: str) -> str:
        """Gets ready for a bot with these arguments, and returns the answer for the referee."""
        os.chdir(folder)
        sys.argv[1:] = words
        imports = FirstImports(Path(os.path.abspath(words[0])))
        # These two options change which lines run before the imports.
        is_plain = not any(it.startswith(("--handout=", "--definitions-only")) for it in words)
        statements = imports.statements if is_plain else []
        # Python has already taken a relative folder in PYTHONPATH from its first working folder.
        is_anchored = all(map(os.path.isabs, os.environ.get("PYTHONPATH", "/").split(os.pathsep)))
        wanted = (statements, is_anchored or folder)
        if self.imported is None:
            self.imported = wanted
            self.is_forkable = self.load(statements)
        if self.imported != wanted:
            return "other_imports"
        return "ready" if self.is_forkable and not self.hides(imports) else "cannot_fork"

    def load(self, statements: list[tuple[str, dict[str, str]]]) -> bool:
        """Imports the libraries. Returns whether a forked child will be like a new process."""
        usual = dict(os.environ)
        with noting_opens() as opened:
            for statement, users in statements:
                set_variables({**usual, **self.variables, **users})
                before = dict(os.environ)
                try:
                    exec(statement, {})
                except BaseException:
                    return False
                finally:
                    self.variables.update(os.environ.items() - before.items())
                    set_variables(usual)
        # A child has only the thread that forked it. OpenBLAS ends its own threads at a fork.
        if os.fork() == 0:
            os._exit(0)
        os.wait()
        is_alone = len(os.listdir("/proc/self/task")) == 1
        modules = (getattr(it, "__dict__", {}).get("__file__") for it in list(sys.modules.values()))
        # The collector would otherwise touch every object, and so copy its page into each child.
        gc.freeze()
        return (
            is_alone and not any(map(is_users_data, opened)) and not any(map(is_own_file, modules))
        )

    def hides(self, imports: FirstImports) -> bool:
        """Whether a module that is loaded here has the name of one of the user's own."""
        names = {name for name in sys.modules.keys() - self.drivers_modules if "." not in name}
        specs = (PathFinder.find_spec(name, imports.own_folders) for name in names)
        return any(spec and spec.origin for spec in specs)


@contextlib.contextmanager
def noting_opens() -> Iterator[list[object]]:
    """Lists what is given to `open` meanwhile."""
    opened: list[object] = []
    usual_open, is_noting = io.open, True

    def noting_open(file: Any, *arguments: Any, **keywords: Any) -> Any:  # noqa: ANN401
        opened.extend([file] * is_noting)
        return usual_open(file, *arguments, **keywords)

    vars(builtins)["open"] = vars(io)["open"] = noting_open
    try:
        yield opened
    finally:
        # A library that has kept `noting_open` under a name of its own can go on using it.
        vars(builtins)["open"] = vars(io)["open"] = usual_open
        is_noting = False


def is_users_data(file: object) -> bool:
    """Whether a file lies in the bot's working folder, outside virtualenvs and hidden folders."""
    if not isinstance(file, (str, os.PathLike)):
        return False
    path = os.path.relpath(os.fsdecode(file))
    return not path.startswith(".." + os.sep) and not re.search(r"^\..*/|-packages", path)


def fork_for_the_referee() -> int:
    """Forks twice, so that the referee adopts the child. Returns the child's id, and 0 in it."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        parent, child = os.getpid(), os.fork()
        if child:
            os.setpgid(child, child)
            os.write(writer, str(child).encode())
            os._exit(0)
        while os.getppid() == parent:
            os.sched_yield()
        os.close(reader)
        os.close(writer)
        return 0
    os.close(writer)
    os.wait()
    with open(reader) as pipe:
        return int(pipe.read())


def become_the_bot(order: dict[str, Any], descriptors: list[int]) -> None:
    """Gives a child all that the referee gives a new process."""
    for standard, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.sched_setaffinity(0, order["cores"])
    system_call(libc.prctl, SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    system_call(libc.prctl, SET_CHILD_SUBREAPER, 1)
    importlib.invalidate_caches()
    if order["seccomp"]:
        with socket.socket(fileno=descriptors[3]) as referee:
            listener = install_filter(**order["seccomp"])
            socket.send_fds(referee, [b"."], [listener])
            os.close(listener)
    elif "REFEREE_OPENS" in order["env"]:
        # Without seccomp, the referee's `sitecustomize` reports which files are opened.
        os.environ.update(order["env"])
        sys.path.insert(0, os.environ["PYTHONPATH"].split(os.pathsep)[0])
        sys.modules.pop("sitecustomize", None)
        importlib.import_module("sitecustomize")


def system_call(function: Any, *arguments: int) -> int:  # noqa: ANN401
    return int(function(*map(ctypes.c_long, [*arguments, 0, 0, 0])))


def install_filter(call: int, flags: list[int], code: str) -> int:
    """Lets the referee see which files this process opens. Returns the descriptor to listen on."""
    instructions = ctypes.create_string_buffer(bytes.fromhex(code))
    header = struct.pack("HP", len(code) // 16, ctypes.addressof(instructions))
    program = ctypes.create_string_buffer(header)
    system_call(libc.prctl, SET_NO_NEW_PRIVILEGES, 1)
    for flag in flags:
        listener = system_call(libc.syscall, call, SET_FILTER, flag, ctypes.addressof(program))
        if listener >= 0:
            return listener
    raise OSError(ctypes.get_errno(), "cannot install a seccomp filter")


def serve(drivers_modules: set[str]) -> None:
    """Answers the referee. It returns only in a forked child, which has the bot's arguments."""
    server = Server(drivers_modules)
    with socket.socket(fileno=os.dup(0)) as referee:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(nowhere, standard)
        os.close(nowhere)
        while True:
            message, descriptors, _, _ = socket.recv_fds(referee, LONGEST_MESSAGE, 4)
            if not message:
                os._exit(0)
            order = json.loads(message)
            if not descriptors:
                referee.send(json.dumps(server.prepare(order["words"], order["dir"])).encode())
            elif child := fork_for_the_referee():
                referee.send(json.dumps({"forked": child}).encode())
                for descriptor in descriptors:
                    os.close(descriptor)
            else:
                break
    become_the_bot(order, descriptors)
    os.environ.update(server.variables)
