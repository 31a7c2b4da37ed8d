"""The driver that runs a submission for TJHSST's Othello tournament as a bot.

A submission defines a class `Strategy`, whose method `best_strategy` stores its move in
`best_move.value`.
"""

from __future__ import annotations

import inspect
import multiprocessing
import os
import sys
import time
from typing import Any

from course_driver import (
    RESERVE,
    RefereeConnection,
    format_square_name,
    import_submission_class,
    print_error_and_exit,
    seed_randomness,
)

# The number of seconds between asking a search to stop and killing its process.
GRACE = 0.05
# The number of seconds between checks for whether a late search has stored its first move.
POLL = 0.002

# As in the course, each move is searched in a new process, so no state is kept between moves.
PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "fork")


def format_board_string(strategy: object, rows: list[list[int]]) -> str:
    lines = ["".join(".xo"[disc] for disc in row) for row in rows]
    if getattr(strategy, "uses_10x10_board", False):
        edge = "?" * (len(rows) + 2)
        lines = [edge, *(f"?{line}?" for line in lines), edge]
    return "".join(lines)


def call_best_strategy(strategy: object, request: dict[str, Any], shared: list[object]) -> None:
    """Calls the submission's `best_strategy` in the process that was started for this move.

    On Windows, `strategy` is `None`, and the new process has to import the submission again.
    """
    player: Any = strategy or import_submission_class("Strategy")()
    if not getattr(player, "logging", False):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    seed_randomness(request["seed"])
    arguments = [format_board_string(player, request["board"]), ".xo"[request["player"]], *shared]
    if len(inspect.signature(player.best_strategy).parameters) > len(arguments):
        arguments.append(max(1, request["time_ms"] // 1000))
    try:
        player.best_strategy(*arguments)
    except Exception as error:
        print_error_and_exit(error)


def search_move_in_subprocess(strategy: object, request: dict[str, Any]) -> str | None:
    """Runs the submission's search in a new process, and returns the last move that it proposed.

    The search is killed when its time is up. If it proposed no move, the result is `None` when the
    time has run out. If it ended early without a move, the result is the text "none", which is
    deliberately invalid so that the referee rejects the answer.
    """
    seconds = request["time_ms"] / 1000
    deadline = time.monotonic() + max(seconds - RESERVE, seconds / 2)
    shared = [PROCESSES.Value("i", -1), PROCESSES.Value("i", 1)]
    # The driver uses the shared values without their locks, because a search may be killed while it
    # holds a lock.
    best_move, still_running = (value.get_obj() for value in shared)
    inherited = None if os.name == "nt" else strategy
    child = PROCESSES.Process(target=call_best_strategy, args=(inherited, request, shared))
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
        # Game 0 is the warm-up request. A crash there is ignored, because a real fault will also
        # show in the games.
        if has_crashed and request["game"] != 0:
            os._exit(1)
        print("best_strategy stored no move in best_move.value in time", file=sys.stderr)
        return None if is_late else "none"
    if getattr(strategy, "uses_10x10_moves", False):
        row, column = divmod(best_move.value, size + 2)
        return format_square_name(row - 1, column - 1, size)
    row, column = divmod(best_move.value, size)
    return format_square_name(row, column, size)


def main() -> None:
    referee = RefereeConnection()
    strategy = import_submission_class("Strategy")()
    for request in referee:
        move = search_move_in_subprocess(strategy, request)
        if move is not None:
            referee.send_json(move=move)


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:
        print_error_and_exit(error)
