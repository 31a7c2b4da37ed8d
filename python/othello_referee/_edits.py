"""Finds modules whose file is no longer the code that this Python runs."""

from __future__ import annotations

import inspect
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType

# Older files are not compared, since tools such as pytest rewrite code as they import it.
IMPORTED_AT = time.time()


def edited_modules(pickled: bytes) -> Iterator[str]:
    """Among the modules that a pickle names, and those that they use."""
    own = {name: it for name, it in list(sys.modules.items()) if is_own(name, it)}
    needed = [name for name in own if name.encode() in pickled]
    for name in needed:
        for value in list(vars(own[name]).values()):
            home = inspect.getmodule(value) if callable(value) else value
            if isinstance(home, ModuleType) and home.__name__ in own.keys() - needed:
                needed.append(home.__name__)
        if is_edited(own[name]):
            yield name


def is_own(name: str, module: object) -> bool:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    is_source = isinstance(file, str) and file.endswith(".py") and "-packages" not in file
    is_pythons = str(file).startswith(os.path.dirname(os.__file__))
    return name != "__main__" and is_source and not is_pythons


def is_edited(module: ModuleType) -> bool:
    file = Path(str(module.__file__))
    if not file.is_file() or file.stat().st_mtime < IMPORTED_AT:
        return False
    saved = list(code_in(compile(file.read_bytes(), file, "exec", dont_inherit=True)))
    names = {code.co_name for code in saved}
    values = list(vars(module).values())
    methods = [it for value in values if inspect.isclass(value) for it in vars(value).values()]
    running = [it.__code__ for it in values + methods if inspect.isfunction(it)]
    own = [code for code in running if Path(code.co_filename) == file and code.co_name in names]
    return any(code not in saved for code in own)


def code_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_in(constant)
