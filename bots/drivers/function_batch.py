"""Converts the arguments and results of a function that plays many games in each call.

Such a function has a parameter called `boards`. A batch is the list of requests for one call.
"""

from __future__ import annotations

import importlib
import reprlib
from collections.abc import Callable
from typing import Any

from course_driver import UnusableSubmissionError
from function_form import BoardAndMoveFormat

Requests = list[dict[str, Any]]

# Maps plural parameter names to their roles (see `function_roles`). The plurals are recognised only
# in a function that has a `boards` parameter.
PLURALS = {
    **{f"{role}s": role for role in ("board", "player", "opponent", "seed", "action_mask")},
    "histories": "history",
}


def make_batch_argument_builder(
    form: BoardAndMoveFormat, role: str, from_movers_side: bool
) -> Callable[[Requests], object]:
    """Returns a function that builds one argument of the bot's function from a list of requests.

    `role` says which value the argument holds, such as `board` or `player`. The argument has an
    entry for each request, except that `size` is a single number.
    """
    if role == "size":
        return lambda requests: requests[0]["size"]
    if role == "board" and form.can_convert_whole_batch:
        return make_board_array_builder(form, from_movers_side)
    read = form.make_argument_builder(role, from_movers_side)
    if role == "action_mask" or (role == "board" and form.is_numpy):
        return lambda requests: importlib.import_module("numpy").array([*map(read, requests)])
    return lambda requests: [*map(read, requests)]


def make_board_array_builder(
    form: BoardAndMoveFormat, from_movers_side: bool
) -> Callable[[Requests], object]:
    """Returns a function that converts all the boards of a batch into a NumPy array in one step."""
    numpy = importlib.import_module("numpy")
    empty, black, white = form.cells
    as_white = [empty, white, black] if from_movers_side else form.cells
    # `values[player][cell]` is the value that the bot sees for a cell of the request's board. The
    # players are numbered 1 and 2, so row 0 is unused.
    values = numpy.array([form.cells, form.cells, as_white])

    def build_board_array(requests: Requests) -> object:
        size = requests[0]["size"]
        cells = b"".join([bytes(row) for request in requests for row in request["board"]])
        boards = numpy.frombuffer(cells, numpy.uint8).reshape(-1, size, size)
        players = numpy.array([request["player"] for request in requests])
        boards = values[players[:, None, None], boards]
        if form.border:
            return numpy.pad(boards, [(0, 0), (1, 1), (1, 1)], constant_values=form.border[0])
        return boards

    return build_board_array


def is_policy_and_value_pair(batch: object, count: int) -> bool:
    """Returns whether `batch` is two arrays that each have an entry for all `count` boards.

    A neural network returns its `(policy, value)` in this shape.
    """
    if not isinstance(batch, tuple) or len(batch) != 2:
        return False
    shapes = [tuple(getattr(part, "shape", ())) for part in batch]
    # At least one array must have several dimensions, because two flat arrays could be the two
    # answers to a batch of two boards.
    return all(shape[:1] == (count,) for shape in shapes) and max(map(len, shapes)) > 1


def split_batch_result(batch: Any, count: int) -> list[object]:  # noqa: ANN401
    """Splits the result of a batch function into an answer for each of `count` boards."""
    if is_policy_and_value_pair(batch, count):
        return list(zip(batch[0].tolist(), batch[1].tolist()))
    answers = batch.tolist() if hasattr(batch, "tolist") else batch
    if not isinstance(answers, (list, tuple)) or len(answers) != count:
        raise UnusableSubmissionError(
            f"The function was given a batch of {count} in `boards`, and returned "
            f"{reprlib.repr(batch)}. Return a list or an array with one answer for each board."
        )
    return list(answers)
