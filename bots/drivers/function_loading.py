"""Imports the Python file or notebook that holds a bot's function.

A "handout" is a course's helper code, given with `--handout`. The handout is loaded before the
bot's file, and the bot can use the handout's names without importing them.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib.util
import inspect
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from course_driver import import_submission
from function_handout import is_unchanged_copy
from function_source import execute_file_or_notebook

DRIVER_FOLDER = os.path.dirname(os.path.abspath(__file__))


def is_in_installed_package(path: str) -> bool:
    """Returns whether `path` lies in a folder of installed packages."""
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)


def is_user_source_file(file: object) -> bool:
    """Returns whether `file` is the path of a Python file or notebook that belongs to the user.

    The files of the standard library, of installed libraries and of this driver are not the user's.
    """
    if (
        not isinstance(file, str)
        or is_in_installed_package(file)
        or os.path.dirname(file) == DRIVER_FOLDER
    ):
        return False
    is_pythons = file.startswith(os.path.dirname(os.__file__) + os.sep)
    return file.lower().endswith((".py", ".ipynb")) and not is_pythons


class UserModuleLoader(SourceFileLoader):
    """A loader for the user's modules, which also supports notebooks and IPython's commands.

    An ordinary Python file is loaded as usual. A `UserCodeImporter` runs the code instead if it is
    a notebook, if it uses IPython's commands, or if `--definitions-only` or `--handout` was given.
    """

    def __init__(self, name: str, file: str, importer: UserCodeImporter) -> None:
        super().__init__(name, file)
        self.importer = importer

    def exec_module(self, module: ModuleType) -> None:
        importer, code = self.importer, None
        if self.path.endswith(".py") and not importer.definitions_only and not importer.handout:
            # An ordinary Python file needs no rewriting, so its cached bytecode can be used.
            with contextlib.suppress(SyntaxError):
                code = self.get_code(self.name)
        if code and "get_ipython" not in code.co_names:
            exec(code, vars(module))
        else:
            importer.execute_user_module(module)


class UserCodeImporter:
    """An import hook that loads the bot's file, and the user's modules that the file imports.

    All these files are treated alike: notebooks can be imported, IPython's commands are skipped,
    and the options `--definitions-only` and `--handout` apply.
    """

    def __init__(self, words: list[str]) -> None:
        """Takes `--definitions-only` and `--handout=FILE` from the driver's arguments."""
        self.definitions_only = "--definitions-only" in words
        handouts = (it.partition("=")[2] for it in words if it.startswith("--handout="))
        self.handout = next(map(Path, handouts), None)
        options = ("--definitions-only", "--handout=")
        self.other_words = [word for word in words if not word.startswith(options)]
        self.folders = [Path(os.path.abspath(sys.argv[1])).parent, Path.cwd()]
        # A notebook can use these names without defining them. `prepare_for_bot_import`
        # adds the handout's names.
        self.given_names: dict[str, object] = {"display": print}

    def import_bot_file(self) -> ModuleType:
        """Imports the file that the driver's first argument names."""
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        return import_submission(self.execute_user_module, self.prepare_for_bot_import)

    def prepare_for_bot_import(self, name: str) -> None:
        """Prepares to import the bot's module, which is called `name`.

        `__main__` is replaced by a module that forwards to the bot's module, because a pickled
        model may look for its classes in `__main__`. Any helper code of the course (`--handout`) is
        then loaded.
        """
        # A model that was pickled by `python agent.py` looks for its classes in `__main__`.
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main)["__getattr__"] = functools.partial(get_bot_module_attribute, name)
        if self.handout:
            handout = ModuleType(self.handout.stem)
            handout.__file__ = str(self.handout)
            vars(handout)["__builtins__"] = {**vars(builtins), **self.given_names}
            # If the student has a module with the handout's name, `import` must find the student's
            # module. Otherwise the handout is registered under its name.
            if handout.__name__ != name and not PathFinder.find_spec(handout.__name__):
                sys.modules.setdefault(handout.__name__, handout)
            execute_file_or_notebook(self.handout, vars(handout), definitions_only=False)
            self.given_names.update(it for it in vars(handout).items() if it[0][:2] != "__")

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            stem = name.rpartition(".")[2]
            for notebook in (Path(it, f"{stem}.ipynb") for it in path or sys.path):
                if notebook.is_file():
                    loader = UserModuleLoader(name, str(notebook), self)
                    return importlib.util.spec_from_file_location(name, notebook, loader=loader)
        elif is_user_source_file(spec.origin) and set(self.folders) & set(
            Path(str(spec.origin)).parents
        ):
            spec.loader = UserModuleLoader(name, str(spec.origin), self)
        return spec

    def execute_user_module(self, module: ModuleType) -> None:
        # The handout's names are added as built-ins instead of globals. The module can then use
        # them, but a function from the handout is never mistaken for the student's bot.
        if self.handout or str(module.__file__).lower().endswith(".ipynb"):
            vars(module)["__builtins__"] = {**vars(builtins), **self.given_names}
        execute_file_or_notebook(Path(str(module.__file__)), vars(module), self.definitions_only)

    def is_course_helper_code(self, value: object) -> bool:
        """Returns whether `value` comes from the course's helper code (`--handout`).

        Only functions and classes count, and an unchanged copy counts too.
        """
        if not self.handout or not (inspect.isclass(value) or inspect.isfunction(value)):
            return False
        return is_unchanged_copy(value, self.given_names.get(value.__name__), set())


def get_bot_module_attribute(module: str, name: str) -> object:
    if name.startswith("__") or module not in sys.modules:
        raise AttributeError(f"module '__main__' has no attribute '{name}'")
    return getattr(sys.modules[module], name)
