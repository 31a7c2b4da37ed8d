"""Runs the code of a Python file or a notebook, without the lines that are not for a bot."""

from __future__ import annotations

import ast
import importlib.util
import json
import linecache
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_driver import Unusable

IPYTHON_LINE = re.compile(r"(\s*)(?:[\w, ]+=\s*)?[!%].*")
# Under another `%%` line, such as `%%bash`, the cell is no Python to run.
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
# Calls that the imports and functions of a file may rely on, and that start no game.
SETS_UP = re.compile(r"sys\.(path\.|setrecursionlimit)")


def run_file(file: Path, namespace: dict[str, Any], definitions_only: bool) -> None:
    """Runs a file, or each code cell of a notebook in order."""
    # As in Jupyter, a `from __future__` import holds for the later cells too.
    futures: list[ast.stmt] = []
    for label, text in pieces_of(file):
        tree = parsed(text, label)
        own = [it for it in tree.body if getattr(it, "module", "") == "__future__"]
        earlier, futures = futures, futures + own
        if not definitions_only:
            tree.body[:0] = [] if own else earlier
            exec(compile(tree, label, "exec", dont_inherit=True), namespace)
            continue
        for statement in definitions_in(tree.body):
            alone = ast.Module([*futures, statement], [])
            try:
                exec(compile(alone, label, "exec", dont_inherit=True), namespace)
            except (Exception, SystemExit, Unusable) as error:
                # A line such as `name = input()` belongs to the game that is left out.
                if isinstance(
                    statement, (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
                ):
                    raise
                print(f"Skipped line {statement.lineno} of {label}: {error!r}", file=sys.stderr)


def source_of(file: Path) -> str:
    """Returns a file's text. As for `import`, its comments may be in any encoding."""
    data = file.read_bytes()
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeDecodeError):
        ast.parse(data, str(file))
        return data.decode("utf-8-sig", "replace")


def pieces_of(file: Path) -> Iterator[tuple[str, str]]:
    """Yields the file's text, or that of each code cell, after its label for tracebacks."""
    if file.suffix.lower() != ".ipynb":
        yield str(file), source_of(file)
        return
    try:
        cells = json.loads(file.read_bytes())["cells"]
        texts = ["".join(it["source"]) for it in cells if it["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise Unusable(f"{file.name} is no notebook. Save it again from Jupyter or Colab") from None
    for number, text in enumerate(texts, 1):
        label = f"{file}, code cell {number}"
        linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)
        if not OTHER_LANGUAGE.match(text):
            yield label, text


def parsed(text: str, label: str) -> ast.Module:
    """Parses code, with `pass` in place of IPython's lines.

    A line counts as IPython's only if Python rejects it, so text and `%` in a formula stay.
    """
    lines = text.split("\n")
    while True:
        try:
            tree = ast.parse("\n".join(lines), label)
        except SyntaxError as error:
            place = min(error.lineno or 1, len(lines)) - 1
            command = IPYTHON_LINE.fullmatch(lines[place].rstrip())
            if not command:
                raise
            for continued in range(place + 1, len(lines)):
                if not lines[continued - 1].rstrip().endswith("\\"):
                    break
                lines[continued] = "#" + lines[continued]
            lines[place] = command[1] + "pass"
        else:
            return WithoutIPython().visit(tree) if "get_ipython()." in text else tree


class WithoutIPython(ast.NodeTransformer):
    """Drops the calls such as `get_ipython().system(...)` that Jupyter exports for those lines."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_ipythons = re.match(r"get_ipython\(\)\.(system|run_\w+_magic|magic)", ast.unparse(node))
        return ast.copy_location(ast.Pass(), node) if is_ipythons else node


def definitions_in(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Returns top-level statements with `pass` for calls and loops, also under `if` and `try`."""
    kept: list[ast.stmt] = []
    for statement in statements:
        is_call = isinstance(statement, ast.Expr) and not SETS_UP.match(ast.unparse(statement))
        if is_call or isinstance(statement, (ast.For, ast.While)):
            statement = ast.copy_location(ast.Pass(), statement)
        elif isinstance(statement, (ast.If, ast.Try, ast.With)):
            for part in [statement, *getattr(statement, "handlers", [])]:
                for block in {"body", "orelse", "finalbody"} & set(part._fields):
                    setattr(part, block, definitions_in(getattr(part, block)))
        kept.append(statement)
    return kept
