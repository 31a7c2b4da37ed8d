"""Loads a saved callable in a bot's process.

A saved callable is a single Python file. The file has the text of this module, the imports of the
callable's libraries, a call of `load_saved_callable`, and a final comment with pickles in base64.
The pickles hold the source of the user's modules, then the callable, and then each module's global
variables.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import hashlib
import importlib
import importlib.abc
import importlib.util
import io
import linecache
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

# This list holds the replacements for values that could not be pickled. `load_saved_callable` takes
# each replacement from the user's modules after importing them.
IMPORTED: list[object] = []


class SavedModuleImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """An import hook that loads the user's modules from saved source text instead of from disk."""

    def __init__(self, sources: dict[str, tuple[str, str]]) -> None:
        """Stores `sources`, which maps each module's name to its file's path and source text."""
        self.sources = sources

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        file = os.path.abspath(self.sources[name][0])
        folders = [os.path.dirname(file)] if os.path.basename(file) == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        file, text = str(module.__file__), self.sources[module.__name__][1]
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        # Errors are ignored, because the file may have been edited after the notebook imported it.
        # `load_saved_callable` restores the module's variables from the pickles afterwards.
        with contextlib.suppress(BaseException):
            exec(compile(text, file, "exec", dont_inherit=True), vars(module))  # noqa: S102


class UnpicklablePlaceholder:
    """A stand-in for a value of the user's that could not be passed to the bot's process.

    It is used when the value can neither be pickled nor be recreated by importing its module. The
    bot still works if it never uses the value. Otherwise, calling it or looking up an attribute
    raises an error that explains the problem.
    """

    def __init__(self, path: tuple[object, ...]) -> None:
        self.description = ".".join(map(str, path))

    def __getattr__(self, name: str) -> object:
        raise AttributeError(
            f"{self.description} cannot be pickled, and importing its module may not create the "
            "value that it has now. Create the value in a function that the bot calls, with "
            "@functools.cache above that function. Or write the bot as 'FILE.py:FUNCTION', to "
            "play with the values that importing the file creates"
        )

    def __call__(self, *_: object, **__: object) -> object:
        return self.__getattr__("__call__")


def child_keys_and_values(value: object) -> Iterator[tuple[object, object]]:
    """Yields `(key, part)` for each item, attribute or captured variable that `value` holds.

    A key is a name or an index, so it identifies the same part in another process.
    """
    if isinstance(value, dict):
        yield from (item for item in list(value.items()) if isinstance(item[0], (str, int)))
    elif isinstance(value, (list, tuple)):
        yield from enumerate(value)
    elif isinstance(value, MethodType):
        yield "__self__", value.__self__
    elif isinstance(value, functools.partial):
        yield from [("func", value.func), ("args", value.args), ("keywords", value.keywords)]
    elif isinstance(value, FunctionType):
        yield "__defaults__", value.__defaults__
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or ()):
            with contextlib.suppress(ValueError):
                yield name, cell.cell_contents
    with contextlib.suppress(Exception):
        yield from list(vars(value).items())


def look_up_value_by_key_path(path: tuple[Any, ...]) -> object:
    """Returns the value at `path`, or an `UnpicklablePlaceholder` if there is no such value.

    A path is a module's name followed by keys from `child_keys_and_values`.
    """
    try:
        start: object = sys.modules[path[0]]
        return functools.reduce(
            lambda value, key: dict(child_keys_and_values(value))[key], path[1:], start
        )
    except KeyError:
        return UnpicklablePlaceholder(path)


def library_name(value: object) -> str:
    """Returns the name of the top-level module or package that defines the class of `value`."""
    return str(type(value).__module__).partition(".")[0]


def hash_model_files(path: tuple[Any, ...]) -> list[str]:
    """Returns hashes of the model data behind the unpicklable value that `path` leads to.

    Such a value is recreated in the bot's process by importing its module, and the hashes check
    that the same model was loaded there. They cover the files and bytes in the attributes of the
    objects along `path` that come from the value's own library, such as an ONNX Runtime session.
    """
    objects = [look_up_value_by_key_path(path[:length]) for length in range(2, len(path) + 1)]
    library, hashes = library_name(objects[-1]), []
    if library == "ctypes":
        # A function from a compiled library keeps that library among its `_objects`.
        objects += (getattr(objects[-1], "_objects", None) or {}).values()
    for holder in objects:
        if library_name(holder) == library != "builtins":
            for _, part in child_keys_and_values(holder):
                if isinstance(part, (str, Path)) and os.path.isfile(part):
                    part = Path(part).read_bytes()
                if type(part) is bytes:
                    hashes.append(hashlib.sha256(part).hexdigest())
    return hashes


def get_unpicklable_replacement(number: int) -> object:
    return IMPORTED[number]


def set_attributes(target: object, attributes: dict[str, object]) -> None:
    for name, value in attributes.items():
        object.__setattr__(target, name, value)


def attribute_names(kind: type) -> list[str]:
    """Returns the sorted names of the attributes that the class `kind` itself defines.

    `__slotnames__` is left out, because pickling an instance adds this attribute to its class.
    """
    return sorted(set(vars(kind)) - {"__slotnames__"})


def reuse_or_create_class(
    path: tuple[str, ...], names: list[str], create: Callable[..., type], arguments: tuple[Any, ...]
) -> type:
    """Returns the class object to use when one of the user's classes is unpickled.

    Importing the user's modules may already have created the class, at `path`. That class is reused
    if it has exactly the attributes in `names`, because libraries may hold references to it.
    Otherwise `create(*arguments)` builds a new class. Unpickling then sets the saved attributes.
    """
    found = look_up_value_by_key_path(path)
    if isinstance(found, type) and attribute_names(found) == names:
        return found
    return create(*arguments)


def wrap_in_lru_cache(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


class CallableUnpickler(pickle.Unpickler):
    """An unpickler for the data that `_pickling.CallablePickler` writes."""

    def find_class(self, module: str, name: str) -> object:
        if module == "othello_referee._loader":
            return globals()[name]
        return super().find_class(module, name)

    def persistent_load(self, saved: object) -> object:
        return saved


def load_saved_callable() -> object:
    """Unpickles and returns the user's callable, which is stored at the end of this file.

    The user's modules, and the global variables of the notebook or script that defined the
    callable, are restored too, because the callable may use them.
    """
    with open(__file__, "rb") as file:
        pickles = io.BytesIO(base64.b64decode(file.read().rpartition(b"#")[2]))
    folders, sources, unpicklable = pickle.load(pickles)
    # This file is named after the callable, so it may have the name of one of the user's modules.
    # The file is removed from `sys.modules` and `sys.path` so that it cannot shadow such a module.
    sys.modules.pop(__name__)
    with contextlib.suppress(ValueError):
        sys.path.remove(os.path.dirname(__file__))
    sys.path += [folder for folder in folders if folder not in sys.path]
    notebook = sys.modules["__main__"] = ModuleType("__main__")
    # A process that `multiprocessing` spawns runs this file, in order to get the notebook's names.
    notebook.__file__ = __file__
    if __name__ != "__mp_main__":
        # Results that a spawned process sends back refer to the notebook's classes as members of
        # `__mp_main__`.
        sys.modules["__mp_main__"] = notebook

    sys.meta_path.insert(0, SavedModuleImporter(sources))
    for name in sources:
        importlib.import_module(name)
    for path, hashes, holds_no_model in unpicklable:
        # The notebook may have loaded another model since it imported the module. So the files of
        # an object that could be a model must prove that the import has created the same one.
        is_same = hash_model_files(path) == hashes and (hashes or holds_no_model)
        IMPORTED.append(
            look_up_value_by_key_path(path) if is_same else UnpicklablePlaceholder(path)
        )
    unpickler = CallableUnpickler(pickles)
    function = unpickler.load()
    while pickles.tell() < len(pickles.getbuffer()):
        name, values = unpickler.load()
        vars(sys.modules[name]).update(values)
    for name, (path, _) in sources.items():
        sys.modules[name].__file__ = os.path.abspath(path)
    if __name__ == "__mp_main__":
        globals().update(vars(notebook), __name__="__mp_main__")
    return function
