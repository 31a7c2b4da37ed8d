"""Runs the program, shows its progress, and turns its failures into exceptions."""

from __future__ import annotations

import functools
import os
import signal
import subprocess
import sys
import tempfile
from importlib import metadata
from typing import IO

PROGRESS = "progress: "
# These are of use only while the run is on, or must not be missed.
URGENT = ("Watch at ", "warning: ")
# With these the run has results: done, H0 accepted, undecided, and too many forfeits.
STATUSES_WITH_RESULTS = (0, 3, 4, 5)


class RefereeError(Exception):
    """The referee refused or failed. The message is its own."""


@functools.cache
def program() -> str:
    """The copy that was installed with this package."""
    for file in metadata.files("othello-referee") or ():
        if file.name in ("referee", "referee.exe"):
            return os.path.abspath(str(file.locate()))
    raise RefereeError("the referee's program is missing. Install othello-referee again.")


def run(arguments: list[str]) -> tuple[str, str]:
    """What the program printed for programs, and for people."""
    # A callable's libraries are those of this Python.
    env = {**os.environ, "REFEREE_PYTHON": sys.executable, "REFEREE_PROGRESS": "1"}
    lines: list[str] = []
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
                follow(process.stderr, lines)
            except BaseException:
                interrupt(process)
                raise
        text = "".join(lines).strip()
        if process.returncode == 128 + signal.SIGINT:
            raise KeyboardInterrupt(text.rpartition("\n\n")[2])
        if process.returncode not in STATUSES_WITH_RESULTS:
            raise RefereeError(f"\n{text}".partition("\nerror: ")[2] or text)
        output.seek(0)
        return output.read(), text


def follow(stderr: IO[str], lines: list[str]) -> None:
    """Passes warnings on, and keeps one line of progress up to date where somebody is looking."""
    is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    width = 0
    try:
        for line in stderr:
            if not line.startswith(PROGRESS):
                lines.append(line)
                if line.startswith(URGENT):
                    print(f"\r{line.rstrip():{width}}" if width else line.rstrip(), file=sys.stderr)
            elif is_watched:
                shown = line[len(PROGRESS) :].strip()
                width = max(width, len(shown))
                print(f"\r{shown:{width}}", end="", file=sys.stderr, flush=True)
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def interrupt(process: subprocess.Popen[str]) -> None:
    """Waits until the referee has ended its bots, and passes on its advice on resuming."""
    if sys.platform == "win32":
        process.terminate()
    else:
        process.send_signal(signal.SIGINT)
    last_words = process.stderr.read() if process.stderr else ""
    process.wait()
    _, start, rest = last_words.rpartition("Interrupted")
    if start:
        print(start + rest, end="", file=sys.stderr)
