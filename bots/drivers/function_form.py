"""Converts a request into arguments for a bot's function, in the format that the function expects.

The format is called the function's "form". The section "Forms" of docs/python.md describes forms.

Where `from_movers_side` is true, the board is shown as if the player to move were Black. The driver
uses this view for a function that is not told its colour.
"""

from __future__ import annotations

import importlib
import operator
import re
from collections.abc import Callable
from typing import Any

Reader = Callable[[dict[str, Any]], object]

WORDS = {"space": " ", "None": None, "True": True, "False": False}
STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def parse_cell_value(word: str) -> object:
    """Parses a board cell's value as `--form` writes it, such as `-1`, `X`, `space` or `None`.

    `--form` is the option that gives a function's format for boards and moves. A word in single
    quotes, such as `'1'` or `''`, is always a string.
    """
    if re.fullmatch("'.*'", word):
        return word[1:-1]
    return int(word) if re.fullmatch("-?[0-9]+", word) else WORDS.get(word, word)


def format_cell_value(cell: object) -> str | None:
    """Returns the word for the board value `cell` in a board format such as `lists 0,1,2 index`.

    This function is the inverse of `parse_cell_value`. The result is `None` if no word can express
    the value.
    """
    if type(cell) not in (int, str, bool, type(None)):
        return None
    words = ["space", str(cell), f"'{cell}'"]
    fitting = (it for it in words if re.fullmatch(r"[^\s,]{1,12}", it))
    return next((it for it in fitting if repr(parse_cell_value(it)) == repr(cell)), None)


def board_converter_for(name: str) -> Callable[[list[list[Any]]], object]:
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


def square_names_to_coordinates(names: list[str]) -> list[tuple[int, int]]:
    """Returns the row and the column of each named square, counted from 0."""
    return [(int(name[1]) - 1, ord(name[0]) - ord("a")) for name in names]


def square_names_to_indexes(names: list[str], size: int) -> list[int]:
    return [row * size + column for row, column in square_names_to_coordinates(names)]


def build_legal_move_mask(request: dict[str, Any]) -> object:
    """Returns an array with a flag for each square, which is true where a move is legal."""
    mask = importlib.import_module("numpy").zeros(request["size"] ** 2, bool)
    mask[square_names_to_indexes(request["legal_moves"], request["size"])] = True
    return mask


def build_move_index_history(request: dict[str, Any]) -> object:
    """Returns an array of the moves so far as indexes, with `size * size` for each pass.

    The request's history omits passes, so the game is replayed to find them. If a move would flip
    no discs for the player whose turn it is, then that player must have passed.
    """
    size, middle = request["size"], request["size"] // 2
    discs = {(middle - 1, middle): 1, (middle, middle - 1): 1}
    discs.update({(middle - 1, middle - 1): 2, (middle, middle): 2})
    played, mover = [], 1
    for row, column in square_names_to_coordinates(re.findall("..", request["history"])):
        flipped = discs_flipped_by_move(discs, row, column, mover)
        if not flipped:
            played.append(size * size)
            mover = 3 - mover
            flipped = discs_flipped_by_move(discs, row, column, mover)
        discs.update(dict.fromkeys([(row, column), *flipped], mover))
        played.append(row * size + column)
        mover = 3 - mover
    if mover != request["player"]:
        played.append(size * size)
    return importlib.import_module("numpy").array(played, int)


def discs_flipped_by_move(
    discs: dict[tuple[int, int], int], row: int, column: int, mover: int
) -> list[tuple[int, int]]:
    flipped = []
    for down, right in STEPS:
        line = [(row + down, column + right)]
        while discs.get(line[-1]) == 3 - mover:
            line.append((line[-1][0] + down, line[-1][1] + right))
        if line[-1] in discs:
            flipped += line[:-1]
    return flipped


class BoardAndMoveFormat:
    """The format in which a function takes its board and writes its moves.

    A form is parsed from three words, such as `lists 0,1,2 row,column`. The words give the board's
    container, the values of the cells, and the spelling of a square.
    """

    def __init__(self, words: str) -> None:
        container, cells, self.spelling = words.split()
        self.contain = board_converter_for(container)
        self.is_numpy = container == "numpy"
        # This flag is true if all the boards of a batch can be converted to an array in one step.
        self.can_convert_whole_batch = self.is_numpy
        values = [parse_cell_value(word) for word in cells.split(",")]
        # These are the values of an empty square, a black disc and a white disc, in that order.
        self.cells = values[:3]
        # This list holds the value of the border cells, or is empty if the board has no border.
        self.border = values[3:]

    def make_board_builder(self, from_movers_side: bool) -> Reader:
        contain, border = self.contain, self.border
        empty, black, white = self.cells
        by_player = {1: self.cells, 2: [empty, white, black] if from_movers_side else self.cells}
        is_as_sent = {player: repr(cells) == "[0, 1, 2]" for player, cells in by_player.items()}

        def build_board(request: dict[str, Any]) -> object:
            rows = request["board"]
            if not is_as_sent[request["player"]]:
                cells = by_player[request["player"]]
                rows = [[cells[cell] for cell in row] for row in rows]
            if border:
                edge = border * len(rows)
                rows = [border + row + border for row in [edge, *rows, edge]]
            return contain(rows)

        return build_board

    def build_legal_moves_argument(self, request: dict[str, Any]) -> list[object]:
        spelling, size = self.spelling.removeprefix("score,"), request["size"]
        pairs, start = (
            square_names_to_coordinates(request["legal_moves"]),
            int(spelling.endswith("-from-1")),
        )
        if spelling.startswith("row"):
            return [(row + start, column + start) for row, column in pairs]
        if spelling.startswith("column"):
            return [(column + start, row + start) for row, column in pairs]
        if spelling == "bordered-index":
            return [(row + 1) * (size + 2) + column + 1 for row, column in pairs]
        return [row * size + column + start for row, column in pairs]

    def make_argument_builder(self, role: str, from_movers_side: bool) -> Reader:
        """Returns a function that builds one argument of the bot's function from a request.

        `role` says which value the argument holds, such as `board`, `player` or `legal_moves`.
        """
        if role == "board":
            return self.make_board_builder(from_movers_side)
        if role == "player":
            return lambda request: self.cells[request["player"]]
        if role == "opponent":
            return lambda request: self.cells[2 if from_movers_side else 3 - request["player"]]
        if role == "legal_moves" and self.spelling != "name":
            return self.build_legal_moves_argument
        return {"action_mask": build_legal_move_mask, "actions": build_move_index_history}.get(
            role, operator.itemgetter(role)
        )
