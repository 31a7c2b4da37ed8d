"""Runs the `referee` program, shows its progress, and turns its failures into exceptions."""

from __future__ import annotations

import atexit
import functools
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import IO, NamedTuple

# Messages of these kinds are printed at once. The address of the `--watch` page is useful only
# during the run, and a warning must not be missed.
URGENT = ("address", "warning")
# These exit statuses mean that the run has results: finished (0), the SPRT accepted H0 (3), the
# SPRT is undecided (4), and a bot forfeited too many games (5).
STATUSES_WITH_RESULTS = (0, 3, 4, 5)


class RefereeError(Exception):
    """The error raised when the `referee` program refuses a command or fails.

    The error then carries the program's own message. This package also raises the error itself, for
    example when a callable cannot be saved.
    """


class StderrMessage(NamedTuple):
    """A message from the `referee` program's stderr, with its kind (such as `warning`) and text."""

    kind: str
    text: str

    @classmethod
    def parse(cls, line: str) -> StderrMessage:
        """Parses a line of JSON into a message.

        Any other line, such as part of a crash report, becomes a message of the kind `note`.
        """
        try:
            fields = json.loads(line)
            return cls(fields["kind"], fields["text"])
        except (ValueError, TypeError, KeyError):
            return cls("note", line.rstrip("\n"))

    def __str__(self) -> str:
        return f"warning: {self.text}" if self.kind == "warning" else self.text


@functools.cache
def saved_callables_folder() -> Path:
    """Returns the temporary folder in which Python callables are saved as files to run as bots.

    The folder is deleted when Python exits. That does no harm to a run, which keeps its own copies
    of the files.
    """
    folder, owner = tempfile.mkdtemp(prefix="referee-callables-"), os.getpid()

    @atexit.register
    def remove_folder() -> None:
        # A forked child inherits this handler, but must not delete the folder that its parent uses.
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return Path(folder)


def find_referee_executable() -> str:
    """Returns the path of the `referee` executable that was installed with this package."""
    for file in metadata.files("othello-referee") or ():
        if file.name in ("referee", "referee.exe"):
            return os.path.abspath(str(file.locate()))
    raise RefereeError("the `referee` program is missing. Reinstall the othello-referee package.")


def run_referee(arguments: list[str]) -> tuple[str, str]:
    """Runs `referee` with `arguments`, and returns its stdout and the text of its messages.

    Progress messages are left out of the text. Raises `KeyboardInterrupt` if the program was
    interrupted, and `RefereeError` if the program ended without results for another reason.
    """
    # The bots must run in this Python interpreter, which has the libraries that the callables use.
    env = {**os.environ, "REFEREE_PYTHON": sys.executable, "REFEREE_MESSAGES": "json"}
    env["REFEREE_CALLABLES"] = str(saved_callables_folder())
    messages: list[StderrMessage] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(
            [find_referee_executable(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=env,
            encoding="utf-8",
        ) as process:
            assert process.stderr
            try:
                collect_messages_and_show_progress(process.stderr, messages)
            except BaseException:
                interrupt_referee(process)
                raise
        if process.returncode == 128 + signal.SIGINT:
            raise KeyboardInterrupt(join_messages_from_first_match("interrupted", messages))
        text = "\n".join(map(str, messages)).strip()
        if process.returncode not in STATUSES_WITH_RESULTS:
            raise RefereeError(join_messages_from_first_match("error", messages) or text)
        output.seek(0)
        return output.read(), text


def join_messages_from_first_match(kind: str, messages: list[StderrMessage]) -> str:
    """Returns the text of the first message of the given kind, and of all the messages after it."""
    return "\n".join(map(str, itertools.dropwhile(lambda it: it.kind != kind, messages))).strip()


def collect_messages_and_show_progress(stderr: IO[str], messages: list[StderrMessage]) -> None:
    """Reads the program's stderr to its end, and adds all but progress messages to `messages`.

    Urgent messages are also printed at once. In a terminal or a notebook, progress is shown on a
    single line that is updated in place.
    """
    is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    width = 0
    try:
        for message in map(StderrMessage.parse, stderr):
            if message.kind != "progress":
                messages.append(message)
                if message.kind in URGENT:
                    print(f"\r{message!s:{width}}" if width else message, file=sys.stderr)
            elif is_watched:
                width = max(width, len(message.text))
                print(f"\r{message.text:{width}}", end="", file=sys.stderr, flush=True)
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def interrupt_referee(process: subprocess.Popen[str]) -> None:
    """Interrupts the referee, waits for it to exit, and prints any advice on resuming the run."""
    if sys.platform == "win32":
        process.terminate()
    else:
        process.send_signal(signal.SIGINT)
    advice = join_messages_from_first_match(
        "interrupted", [StderrMessage.parse(line) for line in process.stderr or ()]
    )
    process.wait()
    if advice:
        print(advice, file=sys.stderr)
