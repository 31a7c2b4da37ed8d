"""Lists the installed libraries that a function's file imports before it does anything else.

It reads the file from the top, and follows imports into the user's own modules. It passes over
definitions, and carries out lines that only set a constant, a variable of the environment or
`sys.path`. It stops at the first other line, since that could change how a library behaves.
"""

from __future__ import annotations

import ast
import contextlib
import importlib
import os
import pathlib
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from course_driver import name_in_package, search_path_for
from function_loading import is_own_file
from function_source import parsed, pieces_of

HARMLESS_CALL = re.compile(
    r"os\.(path\.\w+|getcwd|getenv|cpu_count|environ\.(get|setdefault|update))"
    r"|sys\.path\.(insert|append)|str|int|range|(pathlib\.)?Path|.*\.(resolve|absolute)"
)
PASSED_OVER = re.compile(
    r"if (__name__ == '__main__'|(typing\.)?TYPE_CHECKING):|warnings\.(filterwarnings|simplefilter)"
)
PYTHONS_FOLDER = os.path.dirname(os.__file__) + os.sep


class OtherCode(Exception):
    """The reading has come to a line that does something else."""


class FirstImports:
    """The imports of installed libraries at the top of one file."""

    def __init__(self, file: Path) -> None:
        # Each import statement, with the variables that the user's code has set before it.
        self.statements: list[tuple[str, dict[str, str]]] = []
        self.read_files: set[Path] = set()
        self.usual_path, self.usual_variables = list(sys.path), dict(os.environ)
        importlib.invalidate_caches()
        # A file that cannot be read fails in the child, where its error is shown.
        with contextlib.suppress(BaseException):
            package = name_in_package(file)
            sys.path[:] = search_path_for(file)
            if package:
                self.follow(package[1], sys.path)
            self.read(file)
        self.own_folders = [it for it in sys.path if it not in self.usual_path]
        sys.path[:] = self.usual_path
        set_variables(self.usual_variables)

    def read(self, file: Path) -> None:
        if file not in self.read_files:
            self.read_files.add(file)
            names = {"os": os, "sys": sys, "pathlib": pathlib, "Path": Path, "__file__": str(file)}
            for label, text in pieces_of(file):
                self.read_statements(parsed(text, label).body, file, names)

    def read_statements(
        self, statements: list[ast.stmt], file: Path, names: dict[str, Any]
    ) -> None:
        for statement in statements:
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    self.note(f"import {alias.name}", alias.name, [], sys.path)
            elif isinstance(statement, ast.ImportFrom):
                level, parts = statement.level, [alias.name for alias in statement.names]
                folders = [str(file.parents[level - 1])] if level else sys.path
                self.note(ast.unparse(statement), statement.module or "", parts, folders)
            elif isinstance(statement, ast.Try):
                body = [*statement.body, *statement.orelse, *statement.finalbody]
                self.read_statements(body, file, names)
            elif isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                continue
            elif is_harmless(statement):
                exec(ast.unparse(statement), names)
            elif not PASSED_OVER.match(ast.unparse(statement)):
                raise OtherCode

    def note(self, statement: str, module: str, parts: list[str], folders: list[str]) -> None:
        """Notes the import of `module`, from which the statement takes `parts`."""
        top = module.partition(".")[0]
        spec = PathFinder.find_spec(top, folders) if top else None
        origin = str(spec and (spec.origin or next(iter(spec.submodule_search_locations or [""]))))
        if "-packages" in origin:
            usual = PathFinder.find_spec(top, self.usual_path)
            if not (spec and usual and usual.origin == spec.origin):
                raise OtherCode
            changes = dict(os.environ.items() - self.usual_variables.items())
            self.statements.append((statement, changes))
        elif not is_pythons(top, origin):
            folders = self.follow(module, folders) if module else folders
            for part in parts:
                if PathFinder.find_spec(part, folders):
                    self.follow(part, folders)

    def follow(self, module: str, folders: list[str]) -> list[str]:
        """Reads one of the user's modules after its packages. Returns the folders of its parts."""
        for part in module.split("."):
            spec: ModuleSpec | None = PathFinder.find_spec(part, folders)
            if spec is None or (spec.origin and not is_own_file(spec.origin)):
                raise OtherCode
            folders = list(spec.submodule_search_locations or [])
            if spec.origin:
                self.read(Path(spec.origin))
        return folders


def is_pythons(module: str, origin: str) -> bool:
    """Whether a module comes with Python."""
    return module in sys.builtin_module_names or origin.startswith(PYTHONS_FOLDER)


def is_harmless(statement: ast.stmt) -> bool:
    """Whether a statement sets nothing but its own names, the environment and `sys.path`."""
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass)):
        return False
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and not HARMLESS_CALL.fullmatch(ast.unparse(node.func)):
            return False
        is_set = isinstance(node, (ast.Attribute, ast.Subscript)) and type(node.ctx) is ast.Store
        if is_set and not ast.unparse(node).startswith("os.environ["):
            return False
    return True


def set_variables(variables: dict[str, str]) -> None:
    """Makes `variables` the whole environment."""
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - os.environ.items())
