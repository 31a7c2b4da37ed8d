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

from course_driver import Referee, crash, seed_randomness, square
from function_answer import reports_in, square_meant
from function_call import Call
from function_form import Form

NAMES = [square(row, column, 8) for row in range(8) for column in range(8)]
REPLIES = {name: f'{{"move":"{name}"}}'.encode() for name in NAMES}


def reply_to(request: dict[str, Any], answer: object, form: Form) -> bytes:
    move = square_meant(answer, form.spelling, request) or reprlib.repr(answer)
    if move in REPLIES and not isinstance(answer, dict):
        return REPLIES[move]
    return json.dumps({"move": move, **reports_in(answer)}).encode()


def play(referee: Referee, call: Call, form: Form) -> None:
    ask = call.bound(form)
    write = referee.replies.write
    game = function = None
    for request in referee:
        seed_randomness(request["seed"])
        if call.is_made_for_each_move or game != (request["game"], request["player"]):
            game = (request["game"], request["player"])
            function = call.begin_game(form, request)
        write(reply_to(request, ask(function, request), form) + b"\n")


def play_batches(referee: Referee, call: Call, form: Form) -> None:
    """Answers the referee's requests with a function that has a `boards` parameter.

    Each input line holds either a list of requests or a single request, and is answered with a list
    of replies or a single reply to match.
    """
    ask_each = call.bound_to_batches(form)
    function = None
    for line in referee:
        requests = line if isinstance(line, list) else [line]
        seed_randomness(requests[0]["seed"])
        if function is None:
            function = call.begin_game(form, requests[0])
        answers = zip(requests, ask_each(function, requests))
        replies = b",".join([reply_to(request, answer, form) for request, answer in answers])
        referee.write(b"[%b]\n" % replies if requests is line else replies + b"\n")


def main() -> None:
    quick_exit = None
    if sys.argv[1:] == ["--fork-server"]:
        drivers_modules = set(sys.modules)
        import function_exit
        import function_server

        quick_exit = function_exit.QuickExit()
        function_server.serve(drivers_modules)
    referee = Referee()
    name, form, *words = sys.argv[2:]
    if not form:
        from function_trial import serve

        serve(referee, name, words)
    try:
        call = Call(name, words)
        (play_batches if call.parameters.takes_batches else play)(referee, call, Form(form))
    except BaseException as error:
        crash(error)
    if quick_exit:
        quick_exit.has_ended_well = True


if __name__ == "__main__":
    main()
