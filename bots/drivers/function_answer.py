"""Reads the square that a function's answer names."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from course_driver import square
from function_form import indexes_of

# What a reply may say beside its move.
REPORTS = ("eval", "depth", "nodes", "solved")


def square_meant(answer: object, spelling: str, request: dict[str, Any]) -> str | None:
    """Returns `None` if the answer is not of that spelling. A square off the board is described."""
    if isinstance(answer, dict):
        answer = answer.get("move")
    if not spelling.startswith("score,"):
        found = square_of(answer, spelling, request)
        if found is not None:
            return found
    for move in without_score(answer, spelling):
        found = square_of(move, spelling.removeprefix("score,"), request)
        if found is not None:
            return found
    return None


def without_score(answer: object, spelling: str) -> list[object]:
    """Returns the parts of an answer that may be a move which comes with a score.

    Where move and score are all plain numbers, only the spelling can say that the score is first.
    """
    if not isinstance(answer, (tuple, list)) or len(answer) < 2:
        return []
    first, *rest = answer
    if spelling.startswith("score,"):
        return [rest[0] if spelling == "score,index" and len(rest) == 1 else rest]
    if "index" in spelling:
        return [first] if len(rest) == 1 and are_scores(rest) else []
    splits = [(first, rest), (rest[0], [first, *rest[1:]]), (answer[:2], rest[1:])]
    return [move for move, others in splits if are_scores(others)]


def are_scores(values: Sequence[object]) -> bool:
    return all(value is None or len(numbers_in(value)) == 1 for value in values)


def numbers_in(value: Any) -> list[float]:  # noqa: ANN401
    """Flattens nested lists, an array or a tensor. It returns none if anything is no number."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (int, float)):
        return [value]
    if not isinstance(value, (list, tuple)):
        return []
    if all(isinstance(item, (int, float)) for item in value):
        return list(value)
    parts = [numbers_in(item) for item in value]
    is_grid = len({len(part) for part in parts}) == 1
    return [number for part in parts for number in part] if is_grid else []


def square_of(move: Any, spelling: str, request: dict[str, Any]) -> str | None:  # noqa: ANN401
    size = request["size"]
    if spelling == "name":
        return move if isinstance(move, str) else None
    if spelling == "scores":
        return best_square(numbers_in(move), request)
    start = int(spelling.endswith("-from-1"))
    try:
        if spelling == "bordered-index":
            row, column = divmod(operator.index(move), size + 2)
            return square(row - 1, column - 1, size)
        if spelling.startswith("index"):
            return square_at(operator.index(move) - start, size)
        row, column = map(operator.index, move)
    except (TypeError, ValueError):
        return None
    if spelling.startswith("column"):
        row, column = column, row
    return square(row - start, column - start, size)


def square_at(index: int, size: int) -> str:
    return square(index // size, index % size, size)


def best_square(scores: list[float], request: dict[str, Any]) -> str | None:
    """Returns the legal square with the highest score. A last score, for the pass, is ignored."""
    size = request["size"]
    legal = indexes_of(request["legal_moves"], size)
    if len(scores) - size * size not in (0, 1) or any(math.isnan(scores[it]) for it in legal):
        return None
    return square_at(max(legal, key=scores.__getitem__), size)


def reports_in(answer: object) -> dict[str, object]:
    """Returns the numbers that an answer in the protocol's own shape gives beside its move."""
    if not isinstance(answer, dict):
        return {}
    numbers = {key: numbers_in(answer.get(key)) for key in REPORTS}
    return {key: found[0] for key, found in numbers.items() if len(found) == 1}
