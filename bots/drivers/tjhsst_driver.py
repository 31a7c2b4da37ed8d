"""Plays a submission to TJHSST's tournament: a class `Strategy` with a method `best_strategy`."""

from __future__ import annotations

import inspect
import multiprocessing
import os
import sys
import time
from typing import Any

from course_driver import RESERVE, Referee, crash, load_class, seed_randomness, square

# Seconds from telling a search to stop until it is ended.
GRACE = 0.05
# Seconds between looks for the first move of a search that is overdue.
POLL = 0.002

# As in the course, each move has a new process, so nothing is kept from one to the next.
PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "fork")


def board_text(strategy: object, rows: list[list[int]]) -> str:
    lines = ["".join(".xo"[disc] for disc in row) for row in rows]
    if getattr(strategy, "uses_10x10_board", False):
        edge = "?" * (len(rows) + 2)
        lines = [edge, *(f"?{line}?" for line in lines), edge]
    return "".join(lines)


def search(strategy: object, request: dict[str, Any], shared: list[object]) -> None:
    """Runs in the move's own process, which on Windows has to load the submission again."""
    player: Any = strategy or load_class("Strategy")()
    if not getattr(player, "logging", False):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    seed_randomness(request["seed"])
    arguments = [board_text(player, request["board"]), ".xo"[request["player"]], *shared]
    if len(inspect.signature(player.best_strategy).parameters) > len(arguments):
        arguments.append(max(1, request["time_ms"] // 1000))
    try:
        player.best_strategy(*arguments)
    except Exception as error:
        crash(error)


def choose(strategy: object, request: dict[str, Any]) -> str | None:
    """The last move that the search stored, whether or not it returned. None if it is too late."""
    seconds = request["time_ms"] / 1000
    deadline = time.monotonic() + max(seconds - RESERVE, seconds / 2)
    shared = [PROCESSES.Value("i", -1), PROCESSES.Value("i", 1)]
    # This side takes no lock, since a search may be ended while it holds one.
    best_move, still_running = (value.get_obj() for value in shared)
    inherited = None if os.name == "nt" else strategy
    child = PROCESSES.Process(target=search, args=(inherited, request, shared))
    child.start()
    child.join(max(0, deadline - min(GRACE, seconds / 4) - time.monotonic()))
    is_late = child.is_alive() and request["game"] != 0
    still_running.value = 0
    child.join(max(0, deadline - time.monotonic()))
    while is_late and child.is_alive() and best_move.value == -1:
        child.join(POLL)
    has_crashed = bool(child.exitcode)
    child.kill()
    child.join()
    size = request["size"]
    if best_move.value == -1:
        # What the search does with the start position shows in the games.
        if has_crashed and request["game"] != 0:
            os._exit(1)
        print("best_strategy stored no move in best_move.value in time", file=sys.stderr)
        return None if is_late else "none"
    if getattr(strategy, "uses_10x10_moves", False):
        row, column = divmod(best_move.value, size + 2)
        return square(row - 1, column - 1, size)
    row, column = divmod(best_move.value, size)
    return square(row, column, size)


def main() -> None:
    referee = Referee()
    strategy = load_class("Strategy")()
    for request in referee:
        move = choose(strategy, request)
        if move is not None:
            referee.send(move=move)


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:
        crash(error)
