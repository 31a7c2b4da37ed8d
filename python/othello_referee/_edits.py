"""Has a callable play as it is in this Python, although its modules' files have been edited."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from types import ModuleType

IMPORTED_AT = time.time()


@contextlib.contextmanager
def edited_modules_by_value() -> Iterator[None]:
    """A pickle only names a module, which the bots' processes would then read from its file.

    Once one of the user's files has changed, all their modules go by value, since any may use it.
    """
    import cloudpickle

    own = [it for name, it in list(sys.modules.items()) if is_users_own(name, it)]
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [it for it in own if it.__name__ not in registered] if any(map(is_edited, own)) else []
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def is_users_own(name: str, module: object) -> bool:
    about = vars(module) if isinstance(module, ModuleType) else {}
    file = str(about.get("__file__"))
    is_installed = "-packages" in file or file.startswith(os.path.dirname(os.__file__))
    is_source = file.endswith(".py") and not is_installed and os.path.isfile(file)
    return is_source and name == about.get("__name__") != "__main__"


def is_edited(module: ModuleType) -> bool:
    return os.path.getmtime(str(module.__file__)) >= IMPORTED_AT
