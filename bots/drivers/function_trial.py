"""Answers the test requests with which the referee detects a function's form.

A form is the format of a function's board and moves (see `function_form`). The first line of output
describes the function. Each line of input holds a candidate form and a request, and is answered
with what the function returned or raised. The referee judges the answers, and enforces the time
limits.
"""

from __future__ import annotations

import os
import reprlib
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from course_driver import (
    GUARD,
    InputOrExitDuringImportError,
    RefereeConnection,
    UnusableSubmissionError,
    describe_current_top_level_line,
    format_submission_traceback,
    seed_randomness,
)
from function_answer import flatten_to_numbers, square_from_return_value
from function_call import AmbiguousMethodError, BotFunction, list_functions_and_methods
from function_constants import CellEncodingHints
from function_form import BoardAndMoveFormat, Reader
from function_loading import UserCodeImporter

LONGEST_TEXT = 3000
# Once a call has run for `REAL_TIME_SECONDS` seconds, Python's clocks gain `SPEED_UP` extra
# seconds for each real second.
REAL_TIME_SECONDS = 0.03
SPEED_UP = 30
# If the bot's constructor takes more than this many seconds, the object is reused for later test
# positions.
SLOW_CONSTRUCTOR_SECONDS = 0.05

real_clock = time.monotonic


class AcceleratedClocks:
    """A patch to the `time` module that speeds up the clocks and shortens `sleep`.

    With the patch, a bot that searches for a fixed number of seconds answers test requests quickly.
    """

    def __init__(self) -> None:
        self.gained = 0.0
        self.began = float("inf")
        sleep = time.sleep
        for name in ("time", "monotonic", "perf_counter", "process_time"):
            clock = self.make_accelerated_clock(getattr(time, name))
            setattr(time, name, clock)
            setattr(time, f"{name}_ns", lambda clock=clock: int(clock() * 1e9))
        vars(time)["sleep"] = lambda seconds: sleep(
            min(seconds, REAL_TIME_SECONDS + seconds / SPEED_UP)
        )

    def total_seconds_added(self) -> float:
        return self.gained + SPEED_UP * max(0.0, real_clock() - self.began - REAL_TIME_SECONDS)

    def make_accelerated_clock(self, clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + self.total_seconds_added()

    def start_timing_bot_call(self) -> None:
        self.gained, self.began = self.total_seconds_added(), real_clock()


class BoardReadDetector:
    """A stand-in for a board cell, which detects whether the function reads the board.

    Testing the cell for equality or truth, or hashing it, sets `was_read`. Other uses, such as
    arithmetic, raise an error.
    """

    was_read = False

    def __eq__(self, _other: object) -> bool:
        return bool(self)

    def __hash__(self) -> int:
        return bool(self)

    def __bool__(self) -> bool:
        BoardReadDetector.was_read = True
        return False


class MutationTrackingBoardFormat(BoardAndMoveFormat):
    """A board and move format (`BoardAndMoveFormat`) that is used while testing a bot's function.

    It keeps the board that it gives to the function, to detect changes to the board.
    """

    def __init__(self, words: str, shown: str) -> None:
        """Parses the form `words`, and sets which version of the board the function is shown.

        `shown` is `real`, `exchanged` (the colours are swapped) or `unreadable` (each cell is a
        `BoardReadDetector`). See `BoardVariant` in src/intake/form/driver_link.rs.
        """
        super().__init__(words)
        self.shown = shown
        # With this flag off, the boards of a batch also go through `make_board_builder`, one at a
        # time.
        self.can_convert_whole_batch = False

    def make_board_builder(self, from_movers_side: bool) -> Reader:
        cells = empty, black, white = self.cells
        altered_cells: dict[str, list[object]] = {
            "exchanged": [empty, white, black],
            "unreadable": [BoardReadDetector()] * 3,
        }
        self.cells = altered_cells.get(self.shown, cells)
        read = super().make_board_builder(from_movers_side)
        self.cells = cells

        def build_and_remember_board(request: dict[str, Any]) -> object:
            self.board = read(request)
            self.before = board_contents_as_text(self.board)
            return self.board

        return build_and_remember_board

    def was_board_modified(self) -> bool:
        return hasattr(self, "board") and board_contents_as_text(self.board) != self.before

    def looks_like_board(self, answer: object) -> bool:
        """Returns whether `answer` contains only cell values, and so looks like a board.

        This check keeps a returned board from being mistaken for a score for each square.
        """
        numbers = flatten_to_numbers(answer)
        return bool(numbers) and all(type(it) is int and it in self.cells for it in numbers)


def board_contents_as_text(board: object) -> str:
    return repr(getattr(board, "tolist", lambda: board)())


def report_stuck_import(referee: RefereeConnection, is_loaded: threading.Event) -> None:
    """Reports the line at which the bot's import is stuck, if the referee stops waiting.

    This function runs in a background thread. The referee closes the driver's input when its time
    limit expires. If the import is still running then, this function sends the report and ends the
    process.
    """
    if not referee.requests.buffer.peek(1) and not is_loaded.is_set():  # type: ignore[attr-defined]
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        line = describe_current_top_level_line(traceback.extract_stack(frame))
        referee.send_json(
            runs_on_import=f"{line} did not finish while the file was being imported. "
            f"If that line loads a model, raise --startup-time. {GUARD}"
        )
        os._exit(0)


def advice_for_import_error(error: Exception, importer: UserCodeImporter) -> str:
    """Returns advice for the user about an error that a file raised while it was imported."""
    advice = []
    if isinstance(error, ModuleNotFoundError):
        advice.append(
            f"If the missing module is a library, install it: {sys.executable} -m pip install NAME"
        )
    if isinstance(error, (ModuleNotFoundError, NameError)) and not importer.handout:
        advice.append(
            "If the missing name is in a course's helper code, the referee needs --handout FILE."
        )
    if not isinstance(error, (SyntaxError, ImportError)) and not importer.definitions_only:
        advice.append("If the failing line starts a game, the referee needs --definitions-only.")
    return "\n".join(advice)


def import_bot_and_send_signature(
    referee: RefereeConnection, name: str, words: list[str]
) -> BotFunction | None:
    """Imports the bot, and sends the referee the function's signature or the reason it failed.

    Returns the `BotFunction`, or `None` if the function cannot be called. If `name` is empty, the
    message lists the file's functions instead, and the result is `None`.
    """
    try:
        if not name:
            importer = UserCodeImporter(words)
            referee.send_json(
                functions=list(list_functions_and_methods(importer.import_bot_file(), importer))[
                    :500
                ]
            )
            return None
        call = BotFunction(name, words)
        if call.unfilled_parameter_names():
            referee.send_json(
                unfilled={"function": call.name, "parameters": call.unfilled_parameter_names()[:20]}
            )
            return None
    except AmbiguousMethodError as doubt:
        referee.send_json(ambiguous=doubt.methods[:20])
    except InputOrExitDuringImportError as reason:
        referee.send_json(runs_on_import=str(reason)[:LONGEST_TEXT])
    except UnusableSubmissionError as reason:
        referee.send_json(unusable=str(reason)[:LONGEST_TEXT])
    except Exception as error:
        text = format_submission_traceback(error)[-LONGEST_TEXT:]
        # The `othello_referee` package saves each callable under the name `function`. Advice about
        # command-line options does not apply to such a callable, and is left out.
        account = f"the file cannot be imported: {text.splitlines()[-1]}\n{text}"
        advice = (
            "" if name == "function" else advice_for_import_error(error, UserCodeImporter(words))
        )
        referee.send_json(unusable=account + advice)
    else:
        constants = CellEncodingHints(call.function)
        signature = {
            "call": f"{call.name}({call.parameters})",
            "roles": sorted(call.roles),
            "declares_protocol": call.expects_legal_moves_as_strings(),
            "takes_batches": call.parameters.takes_batches,
            "uses_numpy": "numpy" in sys.modules,
            "own_cells": constants.cell_value_candidates(),
            "tests_colour": constants.tests_colour,
            "own_borders": constants.border_value_candidates(),
        }
        referee.send_json(signature=signature)
        return call
    return None


def serve_format_detection_requests(
    referee: RefereeConnection, name: str, words: list[str]
) -> None:
    clocks = AcceleratedClocks()
    is_loaded = threading.Event()
    watcher = threading.Thread(target=report_stuck_import, args=(referee, is_loaded), daemon=True)
    watcher.start()
    call = import_bot_and_send_signature(referee, name, words)
    is_loaded.set()
    watcher.join()
    kept: dict[object, object] = {}
    for question in referee if call else ():
        assert call
        request = question["request"]
        key = (question["form"], request["player"], request["size"])
        try:
            form = MutationTrackingBoardFormat(question["form"], question["shown"])
            BoardReadDetector.was_read = False
            seed_randomness(request["seed"])
            clocks.start_timing_bot_call()
            function = kept.get(key) or call.get_function_for_game(form, request)
            if (
                real_clock() - clocks.began > SLOW_CONSTRUCTOR_SECONDS
                and not call.is_made_for_each_move
            ):
                kept[key] = function
            clocks.start_timing_bot_call()
            answer = call.make_move_request_handler(form)(function, request)
        except BaseException as error:
            trace = format_submission_traceback(error)[-LONGEST_TEXT:]
            account = f"The function raised an error:\n{trace}"
            referee.send_json(account=account, has_crashed=True)
        else:
            spellings = set(question["spellings"]) - (
                {"scores"} if form.looks_like_board(answer) else set()
            )
            squares = {
                it: (square_from_return_value(answer, it, request) or "")[:9] for it in spellings
            }
            account = f"The function returned {reprlib.repr(answer)}"
            if answer is None:
                account += ", so a `return` statement may be missing"
            referee.send_json(
                account=account,
                squares=squares,
                changed_board=form.was_board_modified(),
                read_cells=BoardReadDetector.was_read,
            )
    os._exit(0)
