"""Code that all the built-in drivers share: talking to the referee, and importing a submission."""

from __future__ import annotations

import importlib
import itertools
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

# The number of seconds of each move's time that are reserved for stopping the search and answering.
RESERVE = 0.03
GUARD = 'If that line starts a game, put the line under `if __name__ == "__main__":`'
# In a callable that the Python package has saved, this line ends the code. The rest of the file is
# a comment with the callable's data, which may be hundreds of megabytes.
END_OF_CODE = b"# The pickles of the saved callable follow.\n"
# Matches the files of the drivers and of Python's import system. Their frames are left out of a
# submission's traceback.
PLUMBING = re.compile(
    r"<frozen|(_driver|function_(batch|call|loading|source|trial)|importlib.__init__"
    r"|python[\d.]+.ast)\.py$"
)


class UnusableSubmissionError(BaseException):
    """The error raised when a submission cannot be called. The message gives the reason.

    The class derives from `BaseException`, so a submission's `except Exception` does not catch it.
    """


class InputOrExitDuringImportError(UnusableSubmissionError):
    """The error raised when a file asks for input or exits while it is being imported."""


class RefereeConnection:
    """The driver's connection to the referee, which yields requests and sends replies.

    The connection takes over the original stdin and stdout. The submission then reads from an empty
    input and prints to stderr, so its `input` and `print` calls cannot disturb the protocol.
    """

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), encoding="utf-8")
        self.replies = os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def __iter__(self) -> Iterator[Any]:
        decode = json.JSONDecoder().raw_decode
        return (decode(line)[0] for line in self.requests)

    def send_json(self, **keys: object) -> None:
        self.write_all(json.dumps(keys).encode() + b"\n")

    def write_all(self, line: bytes) -> None:
        """Writes the whole of `line` to the referee, however long the line is.

        A single write may be incomplete if the process is paused while the pipe is full.
        """
        while line:
            line = line[self.replies.write(line) :]


def format_square_name(row: int, column: int, size: int) -> str:
    if 0 <= row < size and 0 <= column < size:
        return f"{'abcdefgh'[column]}{row + 1}"
    return f"row {row}, column {column}"


def seed_randomness(seed: int) -> None:
    """Seeds the random generators of Python, NumPy and PyTorch, so that games are reproducible."""
    # A submission named random.py hides Python's `random` module, and may have no `seed` function.
    if hasattr(sys.modules.get("random"), "seed"):
        sys.modules["random"].seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if hasattr(sys.modules.get("torch"), "default_generator"):
        sys.modules["torch"].default_generator.manual_seed(seed)


def format_submission_traceback(error: BaseException) -> str:
    """Returns the traceback without the driver's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not PLUMBING.search(frame.filename)]
    text = "".join(report.format())
    return text.replace(os.getcwd() + os.sep, "")


def print_error_and_exit(error: BaseException) -> NoReturn:
    """Prints `error` to stderr and exits, even if the submission's threads are still running."""
    text = (
        f"{error}\n"
        if isinstance(error, UnusableSubmissionError)
        else format_submission_traceback(error)
    )
    print(text, end="", file=sys.stderr, flush=True)
    os._exit(1)


def describe_current_top_level_line(stack: traceback.StackSummary) -> str:
    """Describes the top-level line that an import is running, for use in an error message."""
    own = [it for it in stack if it.name == "<module>" and not it.filename.endswith("_driver.py")]
    line = ([it for it in own if "site-packages" not in it.filename] or stack)[-1]
    return f"line {line.lineno} of {os.path.basename(line.filename)}, `{line.line}`,"


class StdinThatRefusesReads:
    """A replacement for stdin during an import, which raises an error when it is read."""

    def readline(self, *_: object) -> NoReturn:
        line = describe_current_top_level_line(traceback.extract_stack())
        raise InputOrExitDuringImportError(
            f"{line} asks for input while the file is being imported. {GUARD}"
        )

    read = readlines = __iter__ = readline

    def __getattr__(self, name: str) -> object:
        return getattr(sys.__stdin__, name)


def read_source_code(file: Path) -> bytes:
    """Returns the contents of a source file, without the data that ends a saved callable."""
    with file.open("rb") as lines:
        return b"".join(itertools.takewhile(lambda line: line != END_OF_CODE, lines))


def package_root_and_module_name(file: Path) -> tuple[Path, str] | None:
    """Returns the folder from which to import `file`, and the file's dotted module name.

    The result is `None` if the file is not part of a package.
    """
    here = Path.cwd()
    root = file.parent
    while root not in (here, root.parent) and (root / "__init__.py").is_file():
        root = root.parent
    if root == file.parent and re.search(rb"\n\s*from\s+\.", b"\n" + read_source_code(file)):
        root = here if here in file.parents else root
    parts = file.with_suffix("").relative_to(root).parts
    return (root, ".".join(parts)) if len(parts) > 1 else None


def import_search_path_for(file: Path) -> list[str]:
    """Returns `sys.path` extended so that the bot's `file` can import the modules beside it.

    The added folders are the file's own folder, the working folder and, if the file is part of a
    package, the folder that contains the package.
    """
    package = package_root_and_module_name(file)
    folders = [package[0], Path.cwd(), file.parent] if package else [file.parent, Path.cwd()]
    # A package's own folder comes last, so that a module such as `time.py` in the package does not
    # hide the standard library's module of the same name.
    return [*map(str, folders[:2]), *sys.path, *map(str, folders[2:])]


def execute_module_source(module: ModuleType) -> None:
    file = Path(str(module.__file__))
    exec(compile(read_source_code(file), file, "exec", dont_inherit=True), vars(module))


def import_submission(
    run: Callable[[ModuleType], None] = execute_module_source,
    prepare: Callable[[str], None] = lambda _: None,
) -> ModuleType:
    """Imports the file that the driver's first command-line argument names.

    `prepare` is called with the module's name before the import. `run` executes the module's code.
    If the file is part of a package, Python's import system executes the code instead of `run`.
    """
    file = Path(os.path.abspath(sys.argv[1]))
    package = package_root_and_module_name(file)
    sys.path[:] = import_search_path_for(file)
    if b"random" in read_source_code(file):
        importlib.import_module("random")
    seed_randomness(0)
    arguments, sys.argv = sys.argv, [str(file)]
    sys.stdin = StdinThatRefusesReads()
    try:
        is_free = file.stem.isidentifier() and file.stem not in sys.modules
        name = package[1] if package else file.stem if is_free else "submission"
        prepare(name)
        if package:
            return importlib.import_module(name)
        module = ModuleType(name)
        module.__file__ = str(file)
        sys.modules[module.__name__] = module
        run(module)
        return module
    except SystemExit as error:
        line = describe_current_top_level_line(traceback.extract_tb(error.__traceback__))
        raise InputOrExitDuringImportError(
            f"{line} ends the program while the file is being imported. {GUARD}"
        ) from None
    finally:
        sys.argv, sys.stdin = arguments, sys.__stdin__


def import_submission_class(name: str) -> type[Any]:
    """Imports the submission, and returns its class `name`, which the course requires."""
    found: type[Any] | None = getattr(import_submission(), name, None)
    if found is None:
        raise UnusableSubmissionError(
            f"{sys.argv[1]} has no class {name}, which the course's interface requires"
        )
    return found
