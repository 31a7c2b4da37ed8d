"""The main program of the driver that runs a Python function as a bot.

The command-line arguments are the function's file, its name, its form (see `function_form`), and
then any options and keyword arguments. If the form is empty, the driver answers the referee's test
requests instead of playing (see `function_trial`). With the single argument `--fork-server`, the
driver starts as a fork server (see `function_server`).
"""

from __future__ import annotations

import json
import reprlib
import sys
from typing import Any

from course_driver import (
    RefereeConnection,
    format_square_name,
    print_error_and_exit,
    seed_randomness,
)
from function_answer import extract_search_stats, square_from_return_value
from function_call import BotFunction
from function_form import BoardAndMoveFormat

NAMES = [format_square_name(row, column, 8) for row in range(8) for column in range(8)]
REPLIES = {name: f'{{"move":"{name}"}}'.encode() for name in NAMES}


def encode_reply(request: dict[str, Any], answer: object, form: BoardAndMoveFormat) -> bytes:
    move = square_from_return_value(answer, form.spelling, request) or reprlib.repr(answer)
    if move in REPLIES and not isinstance(answer, dict):
        return REPLIES[move]
    return json.dumps({"move": move, **extract_search_stats(answer)}).encode()


def serve_single_requests(
    referee: RefereeConnection, call: BotFunction, form: BoardAndMoveFormat
) -> None:
    ask = call.make_move_request_handler(form)
    write = referee.replies.write
    game = function = None
    for request in referee:
        seed_randomness(request["seed"])
        if call.is_made_for_each_move or game != (request["game"], request["player"]):
            game = (request["game"], request["player"])
            function = call.get_function_for_game(form, request)
        write(encode_reply(request, ask(function, request), form) + b"\n")


def serve_batched_requests(
    referee: RefereeConnection, call: BotFunction, form: BoardAndMoveFormat
) -> None:
    """Answers the referee's requests with a function that has a `boards` parameter.

    Each input line holds either a list of requests or a single request, and is answered with a list
    of replies or a single reply to match.
    """
    ask_each = call.make_batch_request_handler(form)
    function = None
    for line in referee:
        requests = line if isinstance(line, list) else [line]
        seed_randomness(requests[0]["seed"])
        if function is None:
            function = call.get_function_for_game(form, requests[0])
        answers = zip(requests, ask_each(function, requests))
        replies = b",".join([encode_reply(request, answer, form) for request, answer in answers])
        referee.write_all(b"[%b]\n" % replies if requests is line else replies + b"\n")


def main() -> None:
    quick_exit = None
    if sys.argv[1:] == ["--fork-server"]:
        drivers_modules = set(sys.modules)
        import function_exit
        import function_server

        quick_exit = function_exit.QuickExitHandler()
        function_server.run_fork_server(drivers_modules)
    referee = RefereeConnection()
    name, form, *words = sys.argv[2:]
    if not form:
        from function_trial import serve_format_detection_requests

        serve_format_detection_requests(referee, name, words)
    try:
        call = BotFunction(name, words)
        (serve_batched_requests if call.parameters.takes_batches else serve_single_requests)(
            referee, call, BoardAndMoveFormat(form)
        )
    except BaseException as error:
        print_error_and_exit(error)
    if quick_exit:
        quick_exit.has_ended_well = True


if __name__ == "__main__":
    main()
