"""Runs the code of a Python file or a notebook, skipping IPython's `!` and `%` commands.

Under `--definitions-only`, top-level calls and loops are skipped too.
"""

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

from course_driver import UnusableSubmissionError, read_source_code

IPYTHON_LINE = re.compile(r"(\s*)(?:[\w, ]+=\s*)?[!%].*")
# Matches a cell that starts with a cell magic such as `%%bash`, and so is skipped. Cells under
# `%%time`, `%%capture` and `%%prun` hold ordinary Python, and do not match.
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
# Matches the top-level calls that `--definitions-only` keeps. These calls start no game, and the
# file's imports and functions may depend on them.
SETS_UP = re.compile(r"sys\.(path\.|setrecursionlimit)")


def execute_file_or_notebook(file: Path, namespace: dict[str, Any], definitions_only: bool) -> None:
    """Runs a file, or each code cell of a notebook in order."""
    # As in Jupyter, a `from __future__` import also applies to the later cells.
    futures: list[ast.stmt] = []
    for label, text in read_file_or_notebook_cells(file):
        tree = parse_without_ipython_commands(text, label)
        own = [it for it in tree.body if getattr(it, "module", "") == "__future__"]
        earlier, futures = futures, futures + own
        if not definitions_only:
            tree.body[:0] = [] if own else earlier
            exec(compile(tree, label, "exec", dont_inherit=True), namespace)
            continue
        for statement in strip_loops_and_bare_calls(tree.body):
            alone = ast.Module([*futures, statement], [])
            try:
                exec(compile(alone, label, "exec", dont_inherit=True), namespace)
            except (Exception, SystemExit, UnusableSubmissionError) as error:
                # A failing line such as `name = input()` is assumed to be part of the skipped game.
                # A failing import or definition is a real error.
                if isinstance(
                    statement, (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
                ):
                    raise
                print(f"Skipped line {statement.lineno} of {label}: {error!r}", file=sys.stderr)


def read_source_text(file: Path) -> str:
    """Returns the text of a source file.

    Bytes that are invalid in the file's encoding are replaced, provided that Python's parser
    accepts the file. As with `import`, comments may therefore be in any encoding.
    """
    data = read_source_code(file)
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeDecodeError):
        ast.parse(data, str(file))
        return data.decode("utf-8-sig", "replace")


def read_file_or_notebook_cells(file: Path) -> Iterator[tuple[str, str]]:
    """Yields `(label, text)` for a Python file, or for each Python code cell of a notebook.

    The label serves as the file name in tracebacks.
    """
    if file.suffix.lower() != ".ipynb":
        yield str(file), read_source_text(file)
        return
    try:
        cells = json.loads(file.read_bytes())["cells"]
        texts = ["".join(it["source"]) for it in cells if it["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise UnusableSubmissionError(
            f"{file.name} is not a notebook. Save the file again from Jupyter or Colab"
        ) from None
    for number, text in enumerate(texts, 1):
        label = f"{file}, code cell {number}"
        linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)
        if not OTHER_LANGUAGE.match(text):
            yield label, text


def parse_without_ipython_commands(text: str, label: str) -> ast.Module:
    """Parses Python code, replacing each IPython command (a `!` or `%` line) with `pass`.

    A line is replaced only if Python reports a syntax error on it. Lines inside a string, and lines
    that continue an expression with the `%` operator, are therefore kept.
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
            return IPythonCallRemover().visit(tree) if "get_ipython()." in text else tree


class IPythonCallRemover(ast.NodeTransformer):
    """An AST transformer that replaces calls such as `get_ipython().system(...)` with `pass`.

    Jupyter writes these calls in place of `!` and `%` lines when it exports a notebook as a script.
    """

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_ipythons = re.match(r"get_ipython\(\)\.(system|run_\w+_magic|magic)", ast.unparse(node))
        return ast.copy_location(ast.Pass(), node) if is_ipythons else node


def strip_loops_and_bare_calls(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Returns `statements` with each loop and bare expression, such as a call, replaced by `pass`.

    This implements `--definitions-only`, which loads a file's functions without starting a game
    that the file would play when run. The blocks of `if`, `try` and `with` statements are treated
    in the same way. Calls that change `sys.path` or the recursion limit (see `SETS_UP`) are kept.
    """
    kept: list[ast.stmt] = []
    for statement in statements:
        is_call = isinstance(statement, ast.Expr) and not SETS_UP.match(ast.unparse(statement))
        if is_call or isinstance(statement, (ast.For, ast.While)):
            statement = ast.copy_location(ast.Pass(), statement)
        elif isinstance(statement, (ast.If, ast.Try, ast.With)):
            for part in [statement, *getattr(statement, "handlers", [])]:
                for block in {"body", "orelse", "finalbody"} & set(part._fields):
                    setattr(part, block, strip_loops_and_bare_calls(getattr(part, block)))
        kept.append(statement)
    return kept
