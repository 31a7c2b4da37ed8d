"""Ends a forked bot without freeing the libraries that it shares with the fork server.

Python frees every object as it exits, and in a forked process that copies all of the shared memory.
With PyTorch it takes a quarter of a second and 100 MB for each bot.
"""

from __future__ import annotations

import atexit
import ctypes
import gc
import os
import sys
from pathlib import Path
from types import FunctionType


class QuickExit:
    """Skips the freeing of objects at exit, if the bot ended well and would lose nothing by it.

    Create it before the libraries are imported, so that their exit handlers run before its own.
    """

    def __init__(self) -> None:
        self.has_ended_well = False
        atexit.register(self.exit_now)

    def exit_now(self) -> None:
        if self.has_ended_well and not has_open_file() and not has_destructor():
            sys.stdout.flush()
            sys.stderr.flush()
            ctypes.CDLL(None).fflush(None)
            os._exit(0)


def has_open_file() -> bool:
    """Whether a file is open, which may have to be flushed or closed."""
    return any(descriptor.is_file() for descriptor in Path("/proc/self/fd").iterdir())


def has_destructor() -> bool:
    """Whether code of the bot's may be waiting to run when one of its objects is freed."""
    # The collector lists only the objects that were made since the fork.
    classes = set(map(type, gc.get_objects()))
    if any(isinstance(getattr(it, "__del__", None), FunctionType) for it in classes):
        return True
    # A compiled library in the bot's folder may have destructors that cannot be seen from here.
    folder = os.fsencode(os.path.join(os.getcwd(), ""))
    mappings = Path("/proc/self/maps").read_bytes().splitlines()
    return any(folder in line and b"/site-packages/" not in line for line in mappings)
