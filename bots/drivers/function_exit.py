"""Ends a forked bot without freeing the libraries that it shares with the fork server.

Python frees every object as it exits. In a forked process, freeing writes to the shared memory
pages, so the kernel has to copy them. With PyTorch, a normal exit takes a quarter of a second and
100 MB for each bot.
"""

from __future__ import annotations

import atexit
import ctypes
import gc
import os
import sys
from pathlib import Path
from types import FunctionType


class QuickExitHandler:
    """An `atexit` handler that makes a forked bot exit quickly, by skipping Python's cleanup.

    Freeing the objects of a large library such as PyTorch is slow. The cleanup is skipped only if
    nothing can be lost: the bot finished without an error, and has no open file and no destructor.
    Create this handler before importing the libraries, so that their own `atexit` handlers still
    run (`atexit` runs the newest handler first).
    """

    def __init__(self) -> None:
        self.has_ended_well = False
        atexit.register(self.exit_without_cleanup_if_safe)

    def exit_without_cleanup_if_safe(self) -> None:
        if self.has_ended_well and not has_open_file() and not may_have_destructors():
            sys.stdout.flush()
            sys.stderr.flush()
            ctypes.CDLL(None).fflush(None)
            os._exit(0)


def has_open_file() -> bool:
    """Returns whether the process has a regular file open, which may need flushing or closing."""
    return any(descriptor.is_file() for descriptor in Path("/proc/self/fd").iterdir())


def may_have_destructors() -> bool:
    """Returns whether the bot may have code that runs when one of its objects is freed."""
    # The fork server has called `gc.freeze`, so the garbage collector does not list the objects
    # that the server's imports created.
    classes = set(map(type, gc.get_objects()))
    if any(isinstance(getattr(it, "__del__", None), FunctionType) for it in classes):
        return True
    # A compiled library in the bot's folder may have destructors that Python cannot detect.
    folder = os.fsencode(os.path.join(os.getcwd(), ""))
    mappings = Path("/proc/self/maps").read_bytes().splitlines()
    return any(folder in line and b"/site-packages/" not in line for line in mappings)
