"""Turns the protocol's board and squares into those of a function, and its answer back."""

from __future__ import annotations

import importlib
import operator
from collections.abc import Callable
from typing import Any

from course_driver import square

WORDS = {"space": " ", "None": None}


def cell_named(word: str) -> object:
    return int(word) if word.lstrip("-").isdigit() else WORDS.get(word, word)


def container_named(name: str) -> Callable[[list[list[Any]]], object]:
    if name == "numpy":
        array: Callable[[object], object] = importlib.import_module("numpy").array
        return array
    containers: dict[str, Callable[[list[list[Any]]], object]] = {
        "lists": lambda rows: rows,
        "tuples": lambda rows: tuple(map(tuple, rows)),
        "flat": lambda rows: [cell for row in rows for cell in row],
        "text": lambda rows: "".join(str(cell) for row in rows for cell in row),
    }
    return containers[name]


def square_meant(answer: Any, spelling: str, size: int) -> str | None:  # noqa: ANN401
    """`None` if the answer is not of that kind. A square off the board is described."""
    try:
        if spelling == "name":
            return answer if isinstance(answer, str) else None
        if spelling == "index":
            return square(*divmod(operator.index(answer), size), size)
        first, second = map(operator.index, answer)
    except (TypeError, ValueError):
        return None
    return square(first, second, size) if spelling == "row,column" else square(second, first, size)


class Form:
    """Made from three words, such as `lists 0,1,2 row,column`."""

    def __init__(self, words: str) -> None:
        container, cells, self.spelling = words.split()
        self.contain = container_named(container)
        # For an empty square, Black and White.
        self.cells = [cell_named(word) for word in cells.split(",")]

    def board_reader(self, from_movers_side: bool) -> Callable[[dict[str, Any]], object]:
        contain = self.contain
        empty, black, white = self.cells
        by_player = {1: self.cells, 2: [empty, white, black] if from_movers_side else self.cells}

        def read(request: dict[str, Any]) -> object:
            cells = by_player[request["player"]]
            if cells == [0, 1, 2]:
                return contain(request["board"])
            return contain([[cells[cell] for cell in row] for row in request["board"]])

        return read

    def legal_moves(self, request: dict[str, Any]) -> list[object]:
        pairs = [(int(digit) - 1, ord(letter) - 97) for letter, digit in request["legal_moves"]]
        if self.spelling == "index":
            return [row * request["size"] + column for row, column in pairs]
        return [pair if self.spelling == "row,column" else pair[::-1] for pair in pairs]

    def reader(self, role: str, from_movers_side: bool) -> Callable[[dict[str, Any]], object]:
        """What gives the argument for `role`, from a request."""
        if role == "board":
            return self.board_reader(from_movers_side)
        if role == "player":
            return lambda request: self.cells[request["player"]]
        if role == "opponent":
            return lambda request: self.cells[2 if from_movers_side else 3 - request["player"]]
        if role == "legal_moves" and self.spelling != "name":
            return self.legal_moves
        return operator.itemgetter(role)
