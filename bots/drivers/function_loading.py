"""Imports the file of a function, after the course's handout if there is one."""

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

from course_driver import load_module
from function_source import run_file, source_of

DRIVER_FOLDER = os.path.dirname(os.path.abspath(__file__))


def is_own_file(file: object) -> bool:
    """Whether a module's file is the user's, and no part of Python, a library or the driver."""
    if not isinstance(file, str) or "-packages" in file or os.path.dirname(file) == DRIVER_FOLDER:
        return False
    is_pythons = file.startswith(os.path.dirname(os.__file__) + os.sep)
    return file.lower().endswith((".py", ".ipynb")) and not is_pythons


class OwnFileLoader(SourceFileLoader):
    """Runs a module's code through an `Importer`, and is Python's own loader in all else."""

    def __init__(self, name: str, file: str, importer: Importer) -> None:
        super().__init__(name, file)
        self.importer = importer

    def exec_module(self, module: ModuleType) -> None:
        importer, code = self.importer, None
        if self.path.endswith(".py") and not importer.definitions_only and not importer.handout:
            # A plain file need not be compiled again.
            with contextlib.suppress(SyntaxError):
                code = self.get_code(self.name)
        if code and "get_ipython" not in code.co_names:
            exec(code, vars(module))
        else:
            importer.run(module)


class Importer:
    """Imports the files in the bot's folders, so that each is read as the named file is."""

    def __init__(self, words: list[str]) -> None:
        """Takes `--definitions-only` and `--handout=FILE` from the driver's arguments."""
        self.definitions_only = "--definitions-only" in words
        handouts = (it.partition("=")[2] for it in words if it.startswith("--handout="))
        self.handout = next(map(Path, handouts), None)
        options = ("--definitions-only", "--handout=")
        self.other_words = [word for word in words if not word.startswith(options)]
        self.folders = [Path(os.path.abspath(sys.argv[1])).parent, Path.cwd()]
        # Names that a notebook has without defining them.
        self.given_names: dict[str, object] = {"display": print}

    def load(self) -> ModuleType:
        """Imports the file that the driver's first argument names."""
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        return load_module(self.run, self.prepare)

    def prepare(self, name: str) -> None:
        """Loads the handout. `name` is that of the module which is about to be imported."""
        # A model that was pickled by `python agent.py` looks for its classes in `__main__`.
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main)["__getattr__"] = functools.partial(defined_in, name)
        if self.handout:
            handout = ModuleType(self.handout.stem)
            handout.__file__ = str(self.handout)
            vars(handout)["__builtins__"] = {**vars(builtins), **self.given_names}
            # A student's own copy of the handout is the one that they import.
            if handout.__name__ != name and not PathFinder.find_spec(handout.__name__):
                sys.modules.setdefault(handout.__name__, handout)
            run_file(self.handout, vars(handout), definitions_only=False)
            self.given_names.update(it for it in vars(handout).items() if it[0][:2] != "__")

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            stem = name.rpartition(".")[2]
            for notebook in (Path(it, f"{stem}.ipynb") for it in path or sys.path):
                if notebook.is_file():
                    loader = OwnFileLoader(name, str(notebook), self)
                    return importlib.util.spec_from_file_location(name, notebook, loader=loader)
        elif is_own_file(spec.origin) and set(self.folders) & set(Path(str(spec.origin)).parents):
            spec.loader = OwnFileLoader(name, str(spec.origin), self)
        return spec

    def run(self, module: ModuleType) -> None:
        # As built-ins, the handout's names are defined, but none is taken for the student's bot.
        if self.handout or str(module.__file__).lower().endswith(".ipynb"):
            vars(module)["__builtins__"] = {**vars(builtins), **self.given_names}
        run_file(Path(str(module.__file__)), vars(module), self.definitions_only)

    def is_from_handout(self, value: object, module: ModuleType) -> bool:
        """Whether `module` imported this function or class from the handout or a copy of it."""
        if not self.handout or not (inspect.isclass(value) or inspect.isfunction(value)):
            return False
        home = sys.modules.get(value.__module__)
        if home is module or value.__module__ != self.handout.stem:
            return False
        copy = Path(getattr(home, "__file__", None) or self.handout)
        return source_of(copy).split() == source_of(self.handout).split()


def defined_in(module: str, name: str) -> object:
    if name.startswith("__") or module not in sys.modules:
        raise AttributeError(f"module '__main__' has no attribute '{name}'")
    return getattr(sys.modules[module], name)
