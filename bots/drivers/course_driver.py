"""What the built-in drivers share: the line to the referee, and loading a submission."""

from __future__ import annotations

import importlib.util
import json
import os
import random
import sys
import threading
from collections.abc import Iterator
from typing import Any

# Seconds of a move's time that are kept for stopping the search and answering.
RESERVE = 0.03


class Referee:
    """Takes stdin and stdout for itself, so that a submission's `print` and `input` do no harm."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), encoding="utf-8")
        self.replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
        self.is_answered = True
        self.lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for line in self.requests:
            self.is_answered = False
            yield json.loads(line)

    def answer(self, move: str) -> None:
        """Only the first answer to a request is sent."""
        with self.lock:
            if not self.is_answered:
                self.is_answered = True
                print(json.dumps({"move": move}), file=self.replies, flush=True)


def square(row: int, column: int, size: int) -> str:
    if 0 <= row < size and 0 <= column < size:
        return f"{'abcdefgh'[column]}{row + 1}"
    return f"row {row}, column {column}"


def seed_randomness(seed: int) -> None:
    """Makes a submission that draws from the usual generators reproducible."""
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)


def load_class(name: str) -> type[Any]:
    """The class that the course asks for, from the file that the first argument names."""
    path = os.path.abspath(sys.argv[1])
    specification = importlib.util.spec_from_file_location("submission", path)
    if specification is None or specification.loader is None:
        sys.exit(f"{sys.argv[1]} is not a Python file")
    module = importlib.util.module_from_spec(specification)
    sys.modules["submission"] = module
    sys.path.append(os.path.dirname(path))
    seed_randomness(0)
    specification.loader.exec_module(module)
    if not hasattr(module, name):
        sys.exit(f"{sys.argv[1]} has no class {name}")
    found: type[Any] = getattr(module, name)
    return found
