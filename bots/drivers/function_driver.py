"""Plays a Python function. The arguments are its file, its name, its form and its keywords."""

from __future__ import annotations

import reprlib
import sys

from course_driver import Referee, crash, seed_randomness, square
from function_answer import reports_in, square_meant
from function_call import Call
from function_form import Form

NAMES = [square(row, column, 8) for row in range(8) for column in range(8)]
REPLIES = {name: f'{{"move":"{name}"}}\n'.encode() for name in NAMES}


def play(referee: Referee, call: Call, form: Form) -> None:
    ask = call.bound(form)
    write = referee.replies.write
    game = function = None
    for request in referee:
        seed_randomness(request["seed"])
        if call.is_made_for_each_move or game != (request["game"], request["player"]):
            game = (request["game"], request["player"])
            function = call.begin_game(form, request)
        answer = ask(function, request)
        move = square_meant(answer, form.spelling, request) or reprlib.repr(answer)
        if move in REPLIES and not isinstance(answer, dict):
            write(REPLIES[move])
        else:
            referee.send(move=move, **reports_in(answer))


def main() -> None:
    referee = Referee()
    name, form, *words = sys.argv[2:]
    if not form:
        from function_trial import serve

        serve(referee, name, words)
    try:
        play(referee, Call(name, words), Form(form))
    except BaseException as error:
        crash(error)


if __name__ == "__main__":
    main()
