"""The driver that runs a submission for SUSTech's course CS303 as a bot.

A submission defines a class `AI`, whose method `go` appends moves to the list `candidate_list`. The
last move in the list is played.
"""

from __future__ import annotations

import _thread
import importlib
import signal
import sys
import threading
from typing import Any

from course_driver import (
    RESERVE,
    RefereeConnection,
    UnusableSubmissionError,
    format_square_name,
    import_submission_class,
    print_error_and_exit,
    seed_randomness,
)

# The course's numbers for an empty square, Black and White.
DISCS = (0, -1, 1)

# The number of seconds between attempts to interrupt a search. Several attempts may be needed,
# because a submission can catch the exception.
INSISTENCE = 0.002


class SearchTimeout(BaseException):
    """The exception that stops a search when its time is up.

    The class derives from `BaseException`, so a submission's `except Exception` does not catch it.
    """


class TimedMoveSearch:
    """One call of the submission's `go` method, with a time limit.

    If the time runs out, the last candidate move so far is played, and the call is interrupted.
    """

    def __init__(self, referee: RefereeConnection, player: object, request: dict[str, Any]) -> None:
        self.referee = referee
        self.player: Any = player
        self.request = request
        self.is_running = self.is_answered = False
        self.has_ended = threading.Event()

    def run(self, board: object) -> None:
        signal.signal(signal.SIGINT, self.raise_timeout_if_running)
        timer = threading.Thread(target=self.enforce_time_limit, daemon=True)
        self.player.candidate_list = []
        timer.start()
        try:
            self.is_running = True
            self.player.go(board)
            self.is_running = False
        except SearchTimeout:
            self.is_running = False
        self.has_ended.set()
        timer.join()
        self.send_last_candidate_move()

    def raise_timeout_if_running(self, _signal: int, _frame: object) -> None:
        if self.is_running:
            raise SearchTimeout

    def enforce_time_limit(self) -> None:
        seconds = self.request["time_ms"] / 1000
        if self.has_ended.wait(max(seconds - RESERVE, seconds / 2)):
            return
        # Wait for the first candidate move. If none comes in time, the referee records a timeout.
        while len(self.player.candidate_list) == 0:
            if self.has_ended.wait(INSISTENCE):
                return
        self.send_last_candidate_move()
        while not self.has_ended.wait(INSISTENCE):
            if sys.platform == "win32":
                _thread.interrupt_main()
            else:
                # Unlike `interrupt_main`, a real signal also interrupts `time.sleep`.
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def send_last_candidate_move(self) -> None:
        if self.is_answered:
            return
        self.is_answered = True
        last = list(self.player.candidate_list)[-1:]
        if last:
            row, column = last[0]
            self.referee.send_json(
                move=format_square_name(int(row), int(column), self.request["size"])
            )
        else:
            self.referee.send_json(move="pass")


def main() -> None:
    referee = RefereeConnection()
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        raise UnusableSubmissionError(
            "No module named 'numpy'. The sustech: driver needs NumPy, so run: pip install numpy"
        ) from None
    create = import_submission_class("AI")
    player = None
    game = None
    for request in referee:
        seed_randomness(request["seed"])
        if game != (request["game"], request["player"]):
            game = (request["game"], request["player"])
            player = create(request["size"], DISCS[request["player"]], request["time_ms"] / 1000)
        board = numpy.array([[DISCS[disc] for disc in row] for row in request["board"]])
        TimedMoveSearch(referee, player, request).run(board)


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:
        print_error_and_exit(error)
