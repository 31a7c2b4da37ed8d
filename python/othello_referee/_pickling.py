"""Pickles a callable with the present values of the user's own modules, for `_loader` to read.

A module is saved if its name occurs anywhere in what is saved, so that a late import finds it too.
The same callable gives the same bytes in every run of a script.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import importlib
import io
import os
import pickle
import re
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle

from . import _loader

# Code that has one of these words can import any module, whether or not it names it.
IMPORTS_ANY = {"import_module", "__import__"}
# The objects of these libraries belong to their process, even where parts of them can be pickled.
LIVE_LIBRARIES = {"asyncio", "concurrent", "multiprocessing", "queue", "subprocess", "threading"}
# The generators behind `random.choice` and `numpy.random.choice`, which the bot's process seeds.
GENERATORS = (("random", "_inst"), ("numpy.random.mtrand", "_rand"))
CACHED_FUNCTION = type(functools.cache(print))
PROTOCOL = 5


class Remade:
    """Is pickled as the result of a call, which the bot's process makes."""

    def __init__(self, function: object, *arguments: object) -> None:
        self.call: tuple[Any, ...] = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Saves the user's functions and classes by value, each with its own module's namespace."""

    def __init__(self, file: io.BytesIO, modules: OwnModules) -> None:
        super().__init__(file, PROTOCOL)
        self.modules = modules
        # Where the modules hold each value that has to come from an import.
        self.imported: list[tuple[object, ...]] = []
        self.texts: set[str] = set()
        # The modules that the saved functions, classes and modules belong to.
        self.homes: set[str] = set()
        self.notebooks_names: dict[str, object] = {}
        # Each set is kept too, so that no other value gets its `id`.
        self.sets: dict[int, tuple[object, Remade]] = {}
        for name in ["__main__", *modules.by_name]:
            namespace = Remade(vars, Remade(importlib.import_module, name))
            self.globals_ref[id(vars(sys.modules[name]))] = namespace

    def persistent_id(self, value: Any) -> object:  # noqa: ANN401
        """Sees every value. It notes texts, and sorts sets, whose order differs between runs."""
        if type(value) is str:
            self.texts.add(value)
        elif type(value) in (set, frozenset):
            if id(value) not in self.sets:
                self.sets[id(value)] = value, Remade(type(value), sorted(value, key=repr))
            return self.sets[id(value)][1]
        return None

    def reducer_override(self, value: Any) -> object:  # noqa: ANN401
        is_module = isinstance(value, ModuleType)
        if is_module or isinstance(value, (type, FunctionType)):
            self.homes.add(value.__name__ if is_module else str(value.__module__))
        if isinstance(value, (type, FunctionType, CACHED_FUNCTION)):
            return self.reduce_definition(value)
        if isinstance(value, ModuleType) and self.modules.by_name.get(value.__name__) is value:
            return importlib.import_module, (value.__name__,)
        for module, name in GENERATORS:
            if getattr(sys.modules.get(module), name, None) is value:
                return getattr, (sys.modules[module], name)
        if isinstance(value, CodeType) and "ipykernel_" in value.co_filename:
            # A cell's file is named after the kernel's process.
            value = value.replace(co_filename="<cell>")
        library = str(type(value).__module__).partition(".")[0]
        if library in LIVE_LIBRARIES and id(value) in self.modules.paths:
            return self.reduce_to_import(value)
        try:
            reduce = self.dispatch_table.get(type(value))
            reduced = reduce(value) if reduce else value.__reduce_ex__(PROTOCOL)
        except Exception:
            if id(value) in self.modules.paths:
                return self.reduce_to_import(value)
            raise
        if type(value).__module__ == "torch.storage":
            # PyTorch would pickle it in an old format, which holds its address in memory.
            torch = sys.modules["torch"]
            torch.save(value, saved := io.BytesIO())
            load = functools.partial(torch.load, weights_only=False)
            return load, (Remade(io.BytesIO, saved.getvalue()),)
        return without_random_id(reduced) if isinstance(value, TypeVar) else reduced

    def reduce_to_import(self, value: object) -> object:
        """Tells pickle to take a value from the module that holds it, once that is imported."""
        self.imported.append(self.modules.paths[id(value)])
        self.texts.add(str(self.imported[-1][0]))
        return _loader.from_import, (len(self.imported) - 1,)

    def reduce_definition(self, value: Any) -> object:  # noqa: ANN401
        """Tells pickle how to save a class or a function."""
        home, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
        is_top_level = getattr(sys.modules.get(home), name, None) is value
        if is_top_level and home == "__main__":
            # A process pool finds a function or a class by its name.
            self.notebooks_names[name] = value
        if isinstance(value, CACHED_FUNCTION):
            if is_top_level and home != "__main__" and home not in self.modules.by_name:
                return NotImplemented
            return _loader.cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not isinstance(value, type):
            return reduced
        # Pickling an instance adds this to its class, which must not change the next pickle.
        for state in reduced[2:3]:
            state[0].pop("__slotnames__", None)
        create, arguments, *rest = without_random_id(reduced)
        if is_top_level and home in self.modules.by_name:
            names = _loader.attribute_names(value)
            return _loader.imported_class, ((home, name), names, create, arguments), *rest
        return create, arguments, *rest


def without_random_id(reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """Drops the random text by which cloudpickle would know a class that comes back."""
    create, arguments, *rest = reduced
    kept = (
        None if isinstance(it, str) and re.fullmatch("[0-9a-f]{32}", it) else it for it in arguments
    )
    return create, tuple(kept), *rest


class OwnModules:
    """The loaded modules that are the user's own, and no installed library's."""

    def __init__(self) -> None:
        self.by_name = {
            name: module for name, module in sorted(sys.modules.copy().items()) if is_own(name)
        }

    def named_in(self, texts: set[str]) -> list[str]:
        """Returns the modules that `texts` name, each with the loaded rest of its package."""
        packages = {text.partition(".")[0] for text in texts}
        return [
            name
            for name in self.by_name
            if name.partition(".")[0] in packages or IMPORTS_ANY & texts
        ]

    @functools.cached_property
    def paths(self) -> dict[int, tuple[object, ...]]:
        """Has the shortest way from a module to each value that it holds, by the value's `id`."""
        paths: dict[int, tuple[object, ...]] = {}
        queue: collections.deque[tuple[object, tuple[object, ...]]] = collections.deque(
            (module, (name,)) for name, module in self.by_name.items()
        )
        while queue:
            holder, path = queue.popleft()
            for key, value in _loader.parts_of(holder):
                is_leaf = isinstance(value, (int, float, str, ModuleType)) or key == "__builtins__"
                if not is_leaf and id(value) not in paths:
                    paths[id(value)] = (*path, key)
                    queue.append((value, paths[id(value)]))
        return paths

    def source(self, name: str) -> tuple[str, str]:
        """Returns the path of a module's file, and its text, which is empty if it is gone."""
        file, text = Path(str(self.by_name[name].__file__)), ""
        with contextlib.suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as stream:
            text = stream.read()
        with contextlib.suppress(ValueError):
            file = file.relative_to(Path.cwd())
        return str(file), text


def is_own(name: str) -> bool:
    module = sys.modules.get(name)
    about = vars(module) if isinstance(module, ModuleType) else {}
    file = str(about.get("__file__"))
    libraries = tuple(os.path.dirname(it) + os.sep for it in (os.__file__, __file__))
    is_installed = "-packages" in file or file.startswith(libraries)
    return file.endswith(".py") and not is_installed and name == about.get("__name__") != "__main__"


@contextlib.contextmanager
def by_value(modules: OwnModules) -> Iterator[None]:
    """Has cloudpickle save these modules' functions and classes whole, rather than their names."""
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for name, module in modules.by_name.items() if name not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def libraries_among(modules: set[str]) -> list[str]:
    """Returns the installed libraries that `modules` are parts of."""
    tops = sorted({name.partition(".")[0] for name in modules} - {"othello_referee", "cloudpickle"})
    return [it for it in tops if "-packages" in str(getattr(sys.modules.get(it), "__file__", ""))]


def pickles_of(function: object) -> tuple[list[str], bytes]:
    """Returns the libraries that can be imported first, and the pickles of a saved callable."""
    modules = OwnModules()
    sources: dict[str, tuple[str, str]] = {}
    stream = io.BytesIO()
    pickler = Pickler(stream, modules)
    with by_value(modules):
        pickler.dump(function)
        while waiting := [name for name in modules.named_in(pickler.texts) if name not in sources]:
            name = waiting[0]
            sources[name] = modules.source(name)
            for line in re.findall(r"(?m)^\s*(?:from|import) .*", sources[name][1]):
                pickler.texts.update(re.findall(r"\w+", line))
            values = vars(modules.by_name[name]).items()
            pickler.dump((name, {key: it for key, it in values if not re.match(r"__.*__$", key)}))
        pickler.dump(("__main__", dict(pickler.notebooks_names)))
    folders = [folder for folder in sys.path if folder and Path(folder) != Path.cwd()]
    pickles = pickle.dumps((folders, sources, pickler.imported), PROTOCOL) + stream.getvalue()
    # A module of the user's may set a variable that a library reads as it is imported.
    sets_variables = any("environ" in text for _, text in sources.values())
    return [] if sets_variables else libraries_among(pickler.homes), pickles
