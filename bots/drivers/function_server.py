"""The fork server, which imports a bot's libraries once, and forks a child each time a bot starts.

The referee first sends a bot's arguments, and the server answers whether it can fork the bot. The
referee then sends the pipes for a child. The server never imports the user's modules, so no state
passes from one child to another.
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
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from function_imports import LeadingImportScanner, replace_environment
from function_loading import is_in_installed_package, is_user_source_file

LONGEST_MESSAGE = 1 << 20
# These are Linux's numbers for three `prctl` options, and for `SECCOMP_SET_MODE_FILTER`.
SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38
SET_FILTER = 1

libc = ctypes.CDLL(None, use_errno=True)


class ForkServer:
    """The state of the fork server: which libraries it has imported, and whether forking is safe.

    The first bot that the referee asks about determines which libraries are imported.
    """

    def __init__(self, drivers_modules: set[str]) -> None:
        self.drivers_modules = drivers_modules
        self.imported: object = None
        self.is_forkable = True
        # These are the environment variables that the libraries set while they were imported.
        self.variables: dict[str, str] = {}

    def prepare_to_fork_bot(self, words: list[str], folder: str) -> str:
        """Prepares to fork the bot that has the arguments `words` and the working folder `folder`.

        The first call imports the bot's libraries. The result is the answer for the referee:
        `ready`, `other_imports` if the bot needs different imports and so a different server, or
        `cannot_fork` if the bot must start as a new process.
        """
        os.chdir(folder)
        sys.argv[1:] = words
        imports = LeadingImportScanner(Path(os.path.abspath(words[0])))
        # `--handout` and `--definitions-only` change which lines run before the imports, so nothing
        # is imported in advance under either option.
        is_plain = not any(it.startswith(("--handout=", "--definitions-only")) for it in words)
        statements = imports.statements if is_plain else []
        # Python resolves a relative folder in PYTHONPATH when it starts. If there is such a folder,
        # the server can only serve bots that have the same working folder.
        is_anchored = all(map(os.path.isabs, os.environ.get("PYTHONPATH", "/").split(os.pathsep)))
        wanted = (statements, is_anchored or folder)
        if self.imported is None:
            self.imported = wanted
            self.is_forkable = self.preload_libraries(statements)
        if self.imported != wanted:
            return "other_imports"
        return (
            "ready" if self.is_forkable and not self.shadows_user_module(imports) else "cannot_fork"
        )

    def preload_libraries(self, statements: list[tuple[str, dict[str, str]]]) -> bool:
        """Imports the libraries, and returns whether a forked child will act like a new process.

        The result is false if an import fails, leaves a thread running, opens a file in the bot's
        folder, or loads one of the user's modules.
        """
        usual = dict(os.environ)
        with record_opened_files() as opened:
            for statement, users in statements:
                replace_environment({**usual, **self.variables, **users})
                before = dict(os.environ)
                try:
                    exec(statement, {})
                except BaseException:
                    return False
                finally:
                    self.variables.update(os.environ.items() - before.items())
                    replace_environment(usual)
        # A forked child inherits only the calling thread, so the server must have no other threads.
        # OpenBLAS stops its threads at a fork, so a trial fork comes before the threads are
        # counted.
        if os.fork() == 0:
            os._exit(0)
        os.wait()
        is_alone = len(os.listdir("/proc/self/task")) == 1
        modules = (getattr(it, "__dict__", {}).get("__file__") for it in list(sys.modules.values()))
        # Without `gc.freeze`, the garbage collector would write to every object, and each child
        # would get its own copy of the shared memory pages.
        gc.freeze()
        return (
            is_alone
            and not any(map(is_in_bot_folder, opened))
            and not any(map(is_user_source_file, modules))
        )

    def shadows_user_module(self, imports: LeadingImportScanner) -> bool:
        """Returns whether the user has a module with the name of one that is already imported.

        A bot forked from this server would then get the imported module instead of the user's own.
        """
        names = {name for name in sys.modules.keys() - self.drivers_modules if "." not in name}
        specs = (PathFinder.find_spec(name, imports.own_folders) for name in names)
        return any(spec and spec.origin for spec in specs)


@contextlib.contextmanager
def record_opened_files() -> Iterator[list[object]]:
    """Yields a list that records each file that is passed to `open` inside the `with` block."""
    opened: list[object] = []
    usual_open, is_noting = io.open, True

    def open_and_record(file: Any, *arguments: Any, **keywords: Any) -> Any:  # noqa: ANN401
        opened.extend([file] * is_noting)
        return usual_open(file, *arguments, **keywords)

    vars(builtins)["open"] = vars(io)["open"] = open_and_record
    try:
        yield opened
    finally:
        # A library may have kept a reference to `open_and_record`. The wrapper then still opens
        # files, but no longer records them.
        vars(builtins)["open"] = vars(io)["open"] = usual_open
        is_noting = False


def is_in_bot_folder(file: object) -> bool:
    """Returns whether `file` is in the bot's working folder or its subfolders.

    Files of installed packages, and files under a top-level hidden folder such as `.venv`, do not
    count.
    """
    if not isinstance(file, (str, os.PathLike)):
        return False
    path = os.path.relpath(os.fsdecode(file))
    return not (path.startswith(".") and os.sep in path) and not is_in_installed_package(path)


def fork_as_child_of_referee() -> int:
    """Creates a bot's process by forking twice, so that the referee becomes its parent.

    Like `os.fork`, this function returns the new process's id in the server, and 0 in the new
    process.
    """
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


def set_up_forked_bot_process(order: dict[str, Any], descriptors: list[int]) -> None:
    """Sets up a forked child in the same way that the referee sets up a new bot process.

    The setup covers the standard streams, the CPU affinity, the `prctl` options, and the reporting
    of opened files. `descriptors` holds stdin, stdout and stderr, and then, if seccomp is used, a
    socket for sending the seccomp listener to the referee.
    """
    for standard, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.sched_setaffinity(0, order["cores"])
    call_libc_function(libc.prctl, SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    call_libc_function(libc.prctl, SET_CHILD_SUBREAPER, 1)
    importlib.invalidate_caches()
    if order["seccomp"]:
        with socket.socket(fileno=descriptors[3]) as referee:
            listener = install_seccomp_filter(**order["seccomp"])
            socket.send_fds(referee, [b"."], [listener])
            os.close(listener)
    elif "REFEREE_OPENS" in order["env"]:
        # Without seccomp, the referee's `sitecustomize` reports which files are opened.
        os.environ.update(order["env"])
        sys.path.insert(0, os.environ["PYTHONPATH"].split(os.pathsep)[0])
        sys.modules.pop("sitecustomize", None)
        importlib.import_module("sitecustomize")


def call_libc_function(function: Any, *arguments: int) -> int:  # noqa: ANN401
    return int(function(*map(ctypes.c_long, [*arguments, 0, 0, 0])))


def install_seccomp_filter(call: int, flags: list[int], code: str) -> int:
    """Installs a seccomp filter that lets the referee see which files this process opens.

    Returns the file descriptor of the seccomp listener. `call` is the number of the `seccomp`
    system call, `flags` holds the flag values to try in order, and `code` is the BPF program in
    hexadecimal.
    """
    instructions = ctypes.create_string_buffer(bytes.fromhex(code))
    header = struct.pack("HP", len(code) // 16, ctypes.addressof(instructions))
    program = ctypes.create_string_buffer(header)
    call_libc_function(libc.prctl, SET_NO_NEW_PRIVILEGES, 1)
    for flag in flags:
        listener = call_libc_function(
            libc.syscall, call, SET_FILTER, flag, ctypes.addressof(program)
        )
        if listener >= 0:
            return listener
    raise OSError(ctypes.get_errno(), "cannot install a seccomp filter")


def run_fork_server(drivers_modules: set[str]) -> None:
    """Runs the fork server, which answers the referee's messages until the socket is closed.

    This function returns only in a forked child, where `sys.argv` holds the bot's arguments.
    """
    server = ForkServer(drivers_modules)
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
                referee.send(
                    json.dumps(server.prepare_to_fork_bot(order["words"], order["dir"])).encode()
                )
            elif child := fork_as_child_of_referee():
                referee.send(json.dumps({"forked": child}).encode())
                for descriptor in descriptors:
                    os.close(descriptor)
            else:
                break
    set_up_forked_bot_process(order, descriptors)
    os.environ.update(server.variables)
