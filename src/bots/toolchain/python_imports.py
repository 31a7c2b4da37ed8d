"""Prints each file that a Python program imports from its own folders, one JSON string per line.

The arguments are a JSON list of the files to begin with, then lists of folders to search.
Nothing is imported or run.
"""

from __future__ import annotations

import ast
import json
import os
import sys
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from pathlib import Path


def module_files(folder: Path, dotted: str) -> Iterator[Path]:
    """Yields the files in `folder` that importing `dotted` runs, with each `__init__.py`."""
    for part in dotted.split("."):
        names = [folder / (part + suffix) for suffix in all_suffixes() if part]
        yield from (file for file in [*names, folder / part / "__init__.py"] if file.is_file())
        folder = folder / part


def imports(file: Path) -> Iterator[tuple[int, str]]:
    """Yields each module that `file` may import, as its number of leading dots and its name."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Call) and node.args:
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            name = getattr(node.args[0], "value", None)
            if called in ("import_module", "__import__") and isinstance(name, str):
                yield 0, name


def main() -> None:
    search = [Path(folder) for folders in sys.argv[2:] for folder in folders.split(os.pathsep)]
    found = [Path(file) for file in json.loads(sys.argv[1])]
    for file in found:
        print(json.dumps(str(file)))
        for dots, name in imports(file) if file.suffix.lower() == ".py" else ():
            for folder in list(file.parents)[dots - 1 : dots] if dots else search:
                for module in module_files(folder, name):
                    if module not in found:
                        found.append(module)


if __name__ == "__main__":
    main()
