"""Lists the installed libraries that a function's file imports before it does anything else.

The fork server (`function_server`) imports these libraries in advance. The scan reads the file from
the top, and follows imports into the user's own modules. The scan skips function and class
definitions, and executes lines that only set a constant, an environment variable or `sys.path`. The
scan stops at the first line of any other kind, because such a line could change how a library
behaves.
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

from course_driver import import_search_path_for, package_root_and_module_name
from function_loading import is_in_installed_package, is_user_source_file
from function_source import parse_without_ipython_commands, read_file_or_notebook_cells

HARMLESS_CALL = re.compile(
    r"os\.(path\.\w+|getcwd|getenv|cpu_count|environ\.(get|setdefault|update))"
    r"|sys\.path\.(insert|append)|str|int|range|(pathlib\.)?Path|.*\.(resolve|absolute)"
)
PASSED_OVER = re.compile(
    r"if (__name__ == '__main__'|(typing\.)?TYPE_CHECKING):|warnings\.(filterwarnings|simplefilter)"
)
PYTHONS_FOLDER = os.path.dirname(os.__file__) + os.sep


class StopImportScan(Exception):
    """The exception that ends the scan of a bot's file for libraries to import in advance.

    It is raised at the first line that could change how a library behaves, because the libraries
    after that line cannot safely be imported early.
    """


class LeadingImportScanner:
    """A scanner that finds the installed libraries that a bot's file imports at its top.

    The fork server imports these libraries in advance, so that the bot starts quickly. The scan
    follows imports into the user's own modules.
    """

    def __init__(self, file: Path) -> None:
        # Each entry is an import statement, with the environment variables that the user's code has
        # set before the statement.
        self.statements: list[tuple[str, dict[str, str]]] = []
        self.read_files: set[Path] = set()
        self.usual_path, self.usual_variables = list(sys.path), dict(os.environ)
        importlib.invalidate_caches()
        # Any exception only ends the scan. If the file is broken, the bot's own process reports the
        # error when it imports the file.
        with contextlib.suppress(BaseException):
            package = package_root_and_module_name(file)
            sys.path[:] = import_search_path_for(file)
            if package:
                self.scan_user_module(package[1], sys.path)
            self.scan_file(file)
        self.own_folders = [it for it in sys.path if it not in self.usual_path]
        sys.path[:] = self.usual_path
        replace_environment(self.usual_variables)

    def scan_file(self, file: Path) -> None:
        if file not in self.read_files:
            self.read_files.add(file)
            names = {"os": os, "sys": sys, "pathlib": pathlib, "Path": Path, "__file__": str(file)}
            for label, text in read_file_or_notebook_cells(file):
                self.scan_statements(parse_without_ipython_commands(text, label).body, file, names)

    def scan_statements(
        self, statements: list[ast.stmt], file: Path, names: dict[str, Any]
    ) -> None:
        for statement in statements:
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    self.record_or_follow_import(f"import {alias.name}", alias.name, [], sys.path)
            elif isinstance(statement, ast.ImportFrom):
                level, parts = statement.level, [alias.name for alias in statement.names]
                folders = [str(file.parents[level - 1])] if level else sys.path
                self.record_or_follow_import(
                    ast.unparse(statement), statement.module or "", parts, folders
                )
            elif isinstance(statement, ast.Try):
                body = [*statement.body, *statement.orelse, *statement.finalbody]
                self.scan_statements(body, file, names)
            elif isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                continue
            elif only_sets_variables_or_sys_path(statement):
                exec(ast.unparse(statement), names)
            elif not PASSED_OVER.match(ast.unparse(statement)):
                raise StopImportScan

    def record_or_follow_import(
        self, statement: str, module: str, parts: list[str], folders: list[str]
    ) -> None:
        """Handles one import statement in the scan for libraries that can be imported in advance.

        An import of an installed library is recorded, an import of the user's own module is
        followed by scanning that module, and an import from the standard library is ignored.
        `module` is the imported module's name, `parts` holds the names after `from module import`,
        and `folders` is the search path.
        """
        top = module.partition(".")[0]
        spec = PathFinder.find_spec(top, folders) if top else None
        origin = str(spec and (spec.origin or next(iter(spec.submodule_search_locations or [""]))))
        if is_in_installed_package(origin):
            usual = PathFinder.find_spec(top, self.usual_path)
            if not (spec and usual and usual.origin == spec.origin):
                raise StopImportScan
            changes = dict(os.environ.items() - self.usual_variables.items())
            self.statements.append((statement, changes))
        elif not is_standard_library_module(top, origin):
            folders = self.scan_user_module(module, folders) if module else folders
            for part in parts:
                if PathFinder.find_spec(part, folders):
                    self.scan_user_module(part, folders)

    def scan_user_module(self, module: str, folders: list[str]) -> list[str]:
        """Scans the user's module `module`, after scanning each package that contains it.

        Returns the folders that hold the module's submodules. The list is empty unless the module
        is a package.
        """
        for part in module.split("."):
            spec: ModuleSpec | None = PathFinder.find_spec(part, folders)
            if spec is None or (spec.origin and not is_user_source_file(spec.origin)):
                raise StopImportScan
            folders = list(spec.submodule_search_locations or [])
            if spec.origin:
                self.scan_file(Path(spec.origin))
        return folders


def is_standard_library_module(module: str, origin: str) -> bool:
    """Returns whether a module is part of Python's standard library."""
    return module in sys.builtin_module_names or origin.startswith(PYTHONS_FOLDER)


def only_sets_variables_or_sys_path(statement: ast.stmt) -> bool:
    """Returns whether a statement sets only variables, environment variables or `sys.path`.

    Such a statement is safe to execute while a bot's file is scanned for the libraries it imports.
    """
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass)):
        return False
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and not HARMLESS_CALL.fullmatch(ast.unparse(node.func)):
            return False
        is_set = isinstance(node, (ast.Attribute, ast.Subscript)) and type(node.ctx) is ast.Store
        if is_set and not ast.unparse(node).startswith("os.environ["):
            return False
    return True


def replace_environment(variables: dict[str, str]) -> None:
    """Replaces all the environment variables of this process with `variables`."""
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - os.environ.items())
