"""Converts the value that a bot's function returns into the name of a square, such as `d3`.

A "spelling" is the way in which a function writes a square, such as `name`, `row,column` or
`index`. The section "Forms" of docs/python.md lists the spellings.
"""

from __future__ import annotations

import math
import operator
from typing import Any

from course_driver import format_square_name
from function_form import square_names_to_indexes

# The keys of the search statistics that a reply may contain in addition to its move.
REPORTS = ("eval", "depth", "nodes", "solved")
NUMBERS = frozenset({int, float, bool})


def square_from_return_value(answer: object, spelling: str, request: dict[str, Any]) -> str | None:
    """Returns the name of the square, such as `d3`, that a bot function's `answer` means.

    `spelling` says how the function writes a square, such as `row,column` or `index`. The answer
    may be a move, a move together with another value such as a score, or a dictionary with the key
    `move`. The result is `None` if the answer does not fit the spelling. Coordinates that are off
    the board give a description, such as `row 8, column 0`.
    """
    if isinstance(answer, dict):
        answer = answer.get("move")
    is_score_first = spelling.startswith("score,")
    found = None if is_score_first else square_from_move_value(answer, spelling, request)
    if found is not None or not isinstance(answer, (tuple, list)) or len(answer) < 2:
        return found
    # The answer holds a move and another value, such as a score. If both are plain numbers, only
    # the spelling can say which of them comes first.
    if is_score_first:
        move = answer[1] if spelling == "score,index" and len(answer) == 2 else answer[1:]
        return square_from_move_value(move, spelling.removeprefix("score,"), request)
    if "index" in spelling:
        return square_from_move_value(answer[0], spelling, request) if len(answer) == 2 else None
    readings = [
        square_from_move_value(part, spelling, request) for part in (*answer[:2], answer[:2])
    ]
    squares = [it for it in readings if it is not None]
    # An answer with two squares is a list of moves, so the function has not chosen a move.
    return squares[0] if len(squares) == 1 else None


def flatten_to_numbers(value: Any) -> list[float]:  # noqa: ANN401
    """Flattens a number, nested lists, an array or a tensor into a list of numbers.

    The result is empty if `value` contains anything other than numbers, or if its rows differ in
    length.
    """
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (int, float)):
        return [value]
    if not isinstance(value, (list, tuple)):
        return []
    if NUMBERS.issuperset(map(type, value)):
        return list(value)
    parts = [flatten_to_numbers(item) for item in value]
    is_grid = len({len(part) for part in parts}) == 1
    return [number for part in parts for number in part] if is_grid else []


def square_from_move_value(move: Any, spelling: str, request: dict[str, Any]) -> str | None:  # noqa: ANN401
    size = request["size"]
    if spelling == "name":
        return move if isinstance(move, str) else None
    if spelling == "scores":
        return highest_scoring_legal_square(flatten_to_numbers(move), request)
    if not isinstance(move, (tuple, list, int)):
        move = coordinates_from_attributes(move) or move
    start = int(spelling.endswith("-from-1"))
    try:
        if spelling == "bordered-index":
            row, column = divmod(operator.index(move), size + 2)
            return format_square_name(row - 1, column - 1, size)
        if spelling.startswith("index"):
            return square_name_from_index(operator.index(move) - start, size)
        row, column = map(operator.index, move)
    except (TypeError, ValueError):
        return None
    if spelling.startswith("column"):
        row, column = column, row
    return format_square_name(row - start, column - start, size)


def coordinates_from_attributes(move: object) -> tuple[object, object] | None:
    """Returns the coordinates of an object such as `Move(row=2, col=3)`, or else `None`."""
    for first, second in (("row", "col"), ("row", "column"), ("x", "y")):
        if hasattr(move, first) and hasattr(move, second):
            return getattr(move, first), getattr(move, second)
    return None


def square_name_from_index(index: int, size: int) -> str:
    return format_square_name(index // size, index % size, size)


def highest_scoring_legal_square(scores: list[float], request: dict[str, Any]) -> str | None:
    """Returns the legal square with the highest score.

    `scores` has a score for each square, row by row. An extra score at the end is for passing, and
    is ignored. The result is `None` if the list has any other length, or if a legal square's score
    is NaN.
    """
    size = request["size"]
    legal = square_names_to_indexes(request["legal_moves"], size)
    if len(scores) - size * size not in (0, 1) or any(math.isnan(scores[it]) for it in legal):
        return None
    return square_name_from_index(max(legal, key=scores.__getitem__), size)


def extract_search_stats(answer: object) -> dict[str, object]:
    """Returns the search statistics, such as `eval` and `depth`, from a dictionary answer.

    A statistic is left out unless its value is a single finite number.
    """
    if not isinstance(answer, dict):
        return {}
    numbers = {key: flatten_to_numbers(answer.get(key)) for key in REPORTS}
    known = ((key, found[0]) for key, found in numbers.items() if len(found) == 1)
    # JSON has no way to write infinity or NaN.
    return {key: number for key, number in known if abs(number) < math.inf}
