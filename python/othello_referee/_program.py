"""Runs the program, shows its progress, and turns its failures into exceptions."""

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

# Messages of these kinds are of use only while the run is on, or must not be missed.
URGENT = ("address", "warning")
# With these the run has results: done, H0 accepted, undecided, and too many forfeits.
STATUSES_WITH_RESULTS = (0, 3, 4, 5)


class RefereeError(Exception):
    """The referee refused or failed. The message is its own."""


class Message(NamedTuple):
    """One line of the program's stderr: what the message is for, and its text."""

    kind: str
    text: str

    @classmethod
    def parse(cls, line: str) -> Message:
        """Reads a line of JSON. Any other line, such as a crash report, is kept as a note."""
        try:
            fields = json.loads(line)
            return cls(fields["kind"], fields["text"])
        except (ValueError, TypeError, KeyError):
            return cls("note", line.rstrip("\n"))

    def __str__(self) -> str:
        return f"warning: {self.text}" if self.kind == "warning" else self.text


@functools.cache
def folder_of_callables() -> Path:
    """Returns the folder that holds saved callables until Python exits. A run keeps a copy."""
    folder, owner = tempfile.mkdtemp(prefix="referee-callables-"), os.getpid()

    @atexit.register
    def remove_folder() -> None:
        # A forked child that exits must leave the folder to its parent.
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return Path(folder)


def program() -> str:
    """The copy that was installed with this package."""
    for file in metadata.files("othello-referee") or ():
        if file.name in ("referee", "referee.exe"):
            return os.path.abspath(str(file.locate()))
    raise RefereeError("the referee's program is missing. Install othello-referee again.")


def run(arguments: list[str]) -> tuple[str, str]:
    """What the program printed for programs, and for people."""
    # A callable's libraries are those of this Python.
    env = {**os.environ, "REFEREE_PYTHON": sys.executable, "REFEREE_MESSAGES": "json"}
    env["REFEREE_CALLABLES"] = str(folder_of_callables())
    messages: list[Message] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=env,
            encoding="utf-8",
        ) as process:
            assert process.stderr
            try:
                follow(process.stderr, messages)
            except BaseException:
                interrupt(process)
                raise
        if process.returncode == 128 + signal.SIGINT:
            raise KeyboardInterrupt(text_from("interrupted", messages))
        text = "\n".join(map(str, messages)).strip()
        if process.returncode not in STATUSES_WITH_RESULTS:
            raise RefereeError(text_from("error", messages) or text)
        output.seek(0)
        return output.read(), text


def text_from(kind: str, messages: list[Message]) -> str:
    """Joins the first message of this kind with the advice that follows it."""
    return "\n".join(map(str, itertools.dropwhile(lambda it: it.kind != kind, messages))).strip()


def follow(stderr: IO[str], messages: list[Message]) -> None:
    """Passes warnings on, and keeps one line of progress up to date where somebody is looking."""
    is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    width = 0
    try:
        for message in map(Message.parse, stderr):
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


def interrupt(process: subprocess.Popen[str]) -> None:
    """Waits until the referee has ended its bots, and passes on its advice on resuming."""
    if sys.platform == "win32":
        process.terminate()
    else:
        process.send_signal(signal.SIGINT)
    advice = text_from("interrupted", [Message.parse(line) for line in process.stderr or ()])
    process.wait()
    if advice:
        print(advice, file=sys.stderr)
