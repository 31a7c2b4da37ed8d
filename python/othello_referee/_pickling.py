"""Pickles a callable with the current variables of the user's own modules, for `_loader` to read.

A module is saved if its name occurs anywhere in the saved data, so that an import inside a function
also finds the module. The same callable gives the same bytes in every run of a script.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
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

# Code that uses one of these functions can import a module without naming the module, so all the
# user's modules are saved with such code.
IMPORTS_ANY = {"import_module", "__import__"}
# The objects of these libraries work only in the process that created them, even if parts of the
# objects can be pickled.
LIVE_LIBRARIES = {
    "asyncio",
    "concurrent",
    "multiprocessing",
    "queue",
    "subprocess",
    "threading",
    "tqdm",
}
# These libraries and classes have objects that cannot be pickled, but that hold no model: progress
# bars, and ONNX Runtime's descriptions and options.
HOLD_NO_MODEL = {"tqdm", "NodeArg", "SessionOptions"}
# These are the global random generators of `random` and `numpy.random`. The generators are pickled
# by reference, because the bot's process seeds its own global generators.
GENERATORS = (("random", "_inst"), ("numpy.random.mtrand", "_rand"))
CACHED_FUNCTION = type(functools.cache(print))
PROTOCOL = 5


class DeferredCall:
    """A deferred call, which is unpickled as the result of `function(*arguments)`."""

    def __init__(self, function: object, *arguments: object) -> None:
        self.call: tuple[Any, ...] = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


class CallablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler that saves the user's functions and classes by value instead of by name.

    After unpickling, each function uses the namespace of its own module for its global variables.
    """

    def __init__(self, file: io.BytesIO, modules: UserModules) -> None:
        super().__init__(file, PROTOCOL)
        self.modules = modules
        # This list has the path (see `UserModules.access_paths_by_object_id`) of each value that is
        # not pickled, and that the bot's process must get by importing a module.
        self.imported: list[tuple[object, ...]] = []
        self.texts: set[str] = set()
        # This set names the saved modules, and the modules that define saved functions and classes.
        self.homes: set[str] = set()
        self.notebooks_names: dict[str, object] = {}
        # This dictionary maps a set's `id` to the set and its sorted replacement. Holding the set
        # keeps it alive, so that no other value can reuse its `id`.
        self.sets: dict[int, tuple[object, DeferredCall]] = {}
        for name in ["__main__", *modules.by_name]:
            namespace = DeferredCall(vars, DeferredCall(importlib.import_module, name))
            self.globals_ref[id(vars(sys.modules[name]))] = namespace

    def persistent_id(self, value: Any) -> object:  # noqa: ANN401
        """Inspects each value as it is pickled, to collect strings and to sort sets.

        The strings are added to `self.texts`, which later shows which of the user's modules the
        callable mentions and so must be saved with it. Sets are saved sorted, because their order
        differs between runs, which would change the pickled bytes.
        """
        if type(value) is str:
            self.texts.add(value)
        elif type(value) in (set, frozenset):
            if id(value) not in self.sets:
                self.sets[id(value)] = value, DeferredCall(type(value), sorted(value, key=repr))
            return self.sets[id(value)][1]
        return None

    def reducer_override(self, value: Any) -> object:  # noqa: ANN401
        is_module = isinstance(value, ModuleType)
        if is_module or isinstance(value, (type, FunctionType)):
            self.homes.add(value.__name__ if is_module else str(value.__module__))
        if isinstance(value, (type, FunctionType, CACHED_FUNCTION)):
            return self.reduce_class_or_function(value)
        if isinstance(value, ModuleType) and self.modules.by_name.get(value.__name__) is value:
            return importlib.import_module, (value.__name__,)
        for module, name in GENERATORS:
            if getattr(sys.modules.get(module), name, None) is value:
                return getattr, (sys.modules[module], name)
        if isinstance(value, CodeType) and "ipykernel_" in value.co_filename:
            # A notebook cell's file name contains the kernel's process id, which differs between
            # runs.
            value = value.replace(co_filename="<cell>")
        torch = sys.modules.get("torch")
        if is_tied_to_its_process(value) and id(value) in self.modules.access_paths_by_object_id:
            return self.reduce_to_module_reference(value)
        try:
            if torch and isinstance(value, (torch.jit.ScriptModule, torch.jit.ScriptFunction)):
                return reduce_torchscript_model(value)
            reduce = self.dispatch_table.get(type(value))
            reduced = reduce(value) if reduce else value.__reduce_ex__(PROTOCOL)
        except Exception:
            if id(value) in self.modules.access_paths_by_object_id:
                return self.reduce_to_module_reference(value)
            raise
        if torch and type(value).__module__ == "torch.storage":
            # By default, PyTorch pickles a tensor's storage in a legacy format that includes the
            # storage's memory address, which differs between runs.
            torch.save(value, saved := io.BytesIO())
            load = functools.partial(torch.load, weights_only=False)
            return load, (DeferredCall(io.BytesIO, saved.getvalue()),)
        return strip_cloudpickle_tracking_id(reduced) if isinstance(value, TypeVar) else reduced

    def reduce_to_module_reference(self, value: object) -> object:
        """Tells pickle to save where `value` is found in the user's modules, instead of the value.

        This is for a value that cannot be pickled. The bot's process recreates the value by
        importing the modules, and then looks it up in the same place.
        """
        self.imported.append(self.modules.access_paths_by_object_id[id(value)])
        self.texts.add(str(self.imported[-1][0]))
        return _loader.get_unpicklable_replacement, (len(self.imported) - 1,)

    def reduce_class_or_function(self, value: Any) -> object:  # noqa: ANN401
        """Tells pickle how to save a class or a function."""
        home, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
        is_top_level = getattr(sys.modules.get(home), name, None) is value
        if is_top_level and home == "__main__":
            # A process pool pickles functions and classes by name, so the bot's process must have
            # the notebook's definitions in its `__main__` module.
            self.notebooks_names[name] = value
        if isinstance(value, CACHED_FUNCTION):
            if is_top_level and home != "__main__" and home not in self.modules.by_name:
                return NotImplemented
            return _loader.wrap_in_lru_cache, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not isinstance(value, type):
            return reduced
        # Pickling an instance adds `__slotnames__` to its class. The attribute is dropped so that
        # pickling the class again gives the same bytes.
        for state in reduced[2:3]:
            state[0].pop("__slotnames__", None)
        create, arguments, *rest = strip_cloudpickle_tracking_id(reduced)
        if is_top_level and home in self.modules.by_name:
            names = _loader.attribute_names(value)
            return _loader.reuse_or_create_class, ((home, name), names, create, arguments), *rest
        return create, arguments, *rest


def is_tied_to_its_process(value: object) -> bool:
    """Returns whether `value` works only in this process, even though pickling it may succeed."""
    return _loader.library_name(value) in LIVE_LIBRARIES or isinstance(value, ctypes.CDLL)


def reduce_torchscript_model(model: object) -> tuple[Any, ...]:
    """Tells pickle to save a TorchScript model in the model's own file format.

    Attributes that exist only in Python are pickled beside that file. This function raises an error
    if the model cannot be saved, or cannot be loaded again.
    """
    jit = sys.modules["torch"].jit
    jit.save(model, saved := io.BytesIO())
    loaded = jit.load(io.BytesIO(saved.getvalue()))
    # A traced model keeps its attributes in an inner object.
    attributes = getattr(getattr(model, "_actual_script_module", model), "__dict__", {})
    in_python = {name: it for name, it in attributes.items() if not hasattr(loaded, name)}
    file = DeferredCall(io.BytesIO, saved.getvalue())
    return jit.load, (file,), in_python, None, None, _loader.set_attributes


def strip_cloudpickle_tracking_id(reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """Returns the reduce tuple `reduced` with cloudpickle's random tracking id replaced by `None`.

    cloudpickle uses the id to recognise a class that it has seen before. The id would make the
    pickled bytes differ between runs.
    """
    create, arguments, *rest = reduced
    kept = (
        None if isinstance(it, str) and re.fullmatch("[0-9a-f]{32}", it) else it for it in arguments
    )
    return create, tuple(kept), *rest


class UserModules:
    """The loaded modules that belong to the user, and not to Python or an installed library."""

    def __init__(self) -> None:
        self.by_name = {
            name: module
            for name, module in sorted(sys.modules.copy().items())
            if is_user_module(name)
        }

    def modules_mentioned_in(self, texts: set[str]) -> list[str]:
        """Returns the names of the user's modules that must be saved with a pickled callable.

        `texts` holds the strings in the pickled data, and a module is needed if they name its
        top-level package. If they name `import_module` or `__import__`, which can import any
        module, all the user's modules are returned.
        """
        packages = {text.partition(".")[0] for text in texts}
        return [
            name
            for name in self.by_name
            if name.partition(".")[0] in packages or IMPORTS_ANY & texts
        ]

    @functools.cached_property
    def access_paths_by_object_id(self) -> dict[int, tuple[object, ...]]:
        """Maps the `id` of each value in the user's modules to the shortest path to the value.

        A path is a module's name followed by keys from `_loader.child_keys_and_values`. Numbers,
        strings and modules are left out.
        """
        paths: dict[int, tuple[object, ...]] = {}
        queue: collections.deque[tuple[object, tuple[object, ...]]] = collections.deque(
            (module, (name,)) for name, module in self.by_name.items()
        )
        while queue:
            holder, path = queue.popleft()
            for key, value in _loader.child_keys_and_values(holder):
                is_leaf = isinstance(value, (int, float, str, ModuleType)) or key == "__builtins__"
                if not is_leaf and id(value) not in paths:
                    paths[id(value)] = (*path, key)
                    queue.append((value, paths[id(value)]))
        return paths

    def read_path_and_source(self, name: str) -> tuple[str, str]:
        """Returns the path and the text of a module's file.

        The text is empty if the file cannot be read.
        """
        file, text = Path(str(self.by_name[name].__file__)), ""
        with contextlib.suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as stream:
            text = stream.read()
        with contextlib.suppress(ValueError):
            file = file.relative_to(Path.cwd())
        return str(file), text


def is_in_installed_package(file: object) -> bool:
    """Returns whether `file` lies in a folder of installed packages."""
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(str(file)).parts)


def is_known_not_to_be_model(path: tuple[object, ...]) -> bool:
    """Returns whether the value that `path` leads to cannot be a model.

    That holds for objects from Python's standard library, and for those in `HOLD_NO_MODEL`.
    """
    value = _loader.look_up_value_by_key_path(path)
    name = _loader.library_name(value)
    if name in sys.builtin_module_names or {name, type(value).__name__} & HOLD_NO_MODEL:
        return True
    library = sys.modules.get(name)
    file = os.path.realpath(getattr(library, "__file__", None) or os.getcwd())
    is_in_python = file.startswith(os.path.join(os.path.realpath(sys.base_prefix), ""))
    return is_in_python and not is_in_installed_package(file)


def is_user_module(name: str) -> bool:
    """Returns whether the loaded module `name` is one of the user's own files."""
    module = sys.modules.get(name)
    about = vars(module) if isinstance(module, ModuleType) else {}
    file = str(about.get("__file__"))
    libraries = tuple(os.path.dirname(it) + os.sep for it in (os.__file__, __file__))
    is_library = is_in_installed_package(file) or file.startswith(libraries)
    return file.endswith(".py") and not is_library and name == about.get("__name__") != "__main__"


@contextlib.contextmanager
def pickle_modules_by_value(modules: UserModules) -> Iterator[None]:
    """Makes cloudpickle save the functions and classes of `modules` by value instead of by name.

    The setting lasts until the `with` block ends.
    """
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for name, module in modules.by_name.items() if name not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def installed_library_names(modules: set[str]) -> list[str]:
    """Returns the top-level names of the installed libraries that `modules` belong to."""
    tops = sorted({name.partition(".")[0] for name in modules} - {"othello_referee", "cloudpickle"})
    return [
        it for it in tops if is_in_installed_package(getattr(sys.modules.get(it), "__file__", ""))
    ]


def pickle_callable_and_modules(function: object) -> tuple[list[str], bytes]:
    """Pickles `function`, and returns a list of library names together with the pickled bytes.

    The list names the installed libraries that the bot's process can safely import before it loads
    the pickles.
    """
    modules = UserModules()
    sources: dict[str, tuple[str, str]] = {}
    stream = io.BytesIO()
    pickler = CallablePickler(stream, modules)
    with pickle_modules_by_value(modules):
        pickler.dump(function)
        while waiting := [
            name for name in modules.modules_mentioned_in(pickler.texts) if name not in sources
        ]:
            name = waiting[0]
            sources[name] = modules.read_path_and_source(name)
            for line in re.findall(r"(?m)^\s*(?:from|import) .*", sources[name][1]):
                pickler.texts.update(re.findall(r"\w+", line))
            values = vars(modules.by_name[name]).items()
            pickler.dump((name, {key: it for key, it in values if not re.match(r"__.*__$", key)}))
        pickler.dump(("__main__", dict(pickler.notebooks_names)))
    folders = [folder for folder in sys.path if folder and Path(folder) != Path.cwd()]
    unpicklable = [
        (path, _loader.hash_model_files(path), is_known_not_to_be_model(path))
        for path in pickler.imported
    ]
    pickles = pickle.dumps((folders, sources, unpicklable), PROTOCOL) + stream.getvalue()
    # A user's module may set an environment variable that a library reads when it is imported. In
    # such a case, no library may be imported before the user's modules.
    sets_variables = any("environ" in text for _, text in sources.values())
    return [] if sets_variables else installed_library_names(pickler.homes), pickles
