"""Infers from a bot's code which values it uses for empty squares, Black and White.

The evidence is named constants such as `BLACK = -1`, and expressions such as `3 - color`. The
referee tries these values first when it detects the function's form (see `function_form`).
"""

from __future__ import annotations

import dis
import enum
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from function_form import format_cell_value
from function_loading import is_user_source_file
from function_roles import is_colour_variable_name, normalize_identifier

CONSTANT_NAME = re.compile(
    "(colou?r|cell|piece|dis[ck]|stone|tile|player)?"
    "(?:(?P<black>black|dark)|(?P<white>white|light)|(?P<empty>empty|blank|none|vacant)"
    "|(?P<border>outer|border|wall|edge|sentinel))"
    "(colou?r|cell|piece|dis[ck]|stone|tile|player|square|space)?"
)
# These are the usual pairs of values for Black and White. If a bot's code uses both values of a
# pair as colours, the pair counts as declared.
PAIRS: list[tuple[object, object]] = [
    *[(1, 2), (1, -1), (-1, 1), (0, 1)],
    *[("X", "O"), ("x", "o"), ("B", "W"), ("b", "w"), ("@", "o"), ("●", "○")],
    *[("black", "white"), ("Black", "White"), ("BLACK", "WHITE")],
]
# Maps each expression that computes the opponent's colour to the two colour values that it implies.
# The expressions are in postfix order, like Python's bytecode: `3 colour -` is `3 - colour`.
OTHER_COLOUR = {
    "3 colour -": {1, 2},
    "colour 3 ^": {1, 2},
    "colour 2 % 1 +": {1, 2},
    "colour negative": {1, -1},
    "colour -1 *": {1, -1},
    "-1 colour *": {1, -1},
    "1 colour -": {0, 1},
    "colour 1 ^": {0, 1},
}
# Before Python 3.11, each operator has an instruction of its own.
OPERATORS = {
    "NEGATIVE": "negative",
    "ADD": "+",
    "SUBTRACT": "-",
    "MULTIPLY": "*",
    "XOR": "^",
    "MODULO": "%",
}


class CellEncodingHints:
    """Clues in the user's code to the values that it uses for black, white and empty squares.

    A constant such as `BLACK = 1` is one such clue.
    """

    def __init__(self, function: object) -> None:
        self.named: dict[str, list[object]] = {"black": [], "white": [], "empty": [], "border": []}
        # This set holds the values that the user's code may be using as colours.
        self.colours: set[object] = set()
        # This flag is true if the code compares a colour with a number, as in `player == 1`.
        self.tests_colour = False
        for name, value in user_functions_and_constants(function):
            if inspect.isfunction(value):
                for words in tokens_by_source_line(value.__code__):
                    self.colours |= possible_colour_values(words)
                    self.tests_colour |= bool(
                        re.search(r"colour -?\d compare", tokens_to_text(words))
                    )
            meaning = CONSTANT_NAME.fullmatch(normalize_identifier(name))
            if meaning and format_cell_value(value):
                kind = next(kind for kind, word in meaning.groupdict().items() if word)
                self.named[kind] += [] if value in self.named[kind] else [value]

    def disc_value_candidates(self) -> list[tuple[object, object]]:
        """Returns the `(black, white)` pairs of values that the bot's code may use for discs.

        Pairs from named constants, such as `BLACK = 1` and `WHITE = 2`, come first. A common pair
        from `PAIRS` whose values appear in the code comes after them, unless a named constant gives
        either of its values to the opposite colour.
        """
        blacks, whites = self.named["black"], self.named["white"]
        named = [(b, w) for b in blacks for w in whites if type(b) is type(w) and b != w]
        used = [pair for pair in PAIRS if set(pair) <= self.colours]
        fitting = [(b, w) for b, w in used if w not in blacks and b not in whites]
        return named + [pair for pair in fitting if pair not in named]

    def cell_value_candidates(self) -> list[str]:
        """Returns up to 24 guesses at the bot's values for `empty,black,white`, such as `0,1,2`.

        If the bot's code shows only the values of the colours, or only that of an empty square,
        common values are used for the rest.
        """
        empties, pairs = self.named["empty"], self.disc_value_candidates()
        if not pairs:
            kinds = {type(empty) for empty in empties}
            pairs = [pair for pair in PAIRS if type(pair[0]) in kinds]
        found = []
        for pair in pairs:
            usual = [".", " ", "-", None, "", 0] if isinstance(pair[0], str) else [0, -1, None, 2]
            usable = [empty for empty in empties if empty not in pair]
            is_zero_free = isinstance(pair[0], int) and 0 not in pair
            for empty in usable or ([0, None] if is_zero_free else usual):
                if empty not in pair:
                    found.append(",".join(str(format_cell_value(it)) for it in (empty, *pair)))
        return found[:24]

    def border_value_candidates(self) -> list[str]:
        return [str(format_cell_value(value)) for value in self.named["border"][:2]]


def user_functions_and_constants(function: Any) -> Iterator[tuple[str, object]]:  # noqa: ANN401
    """Yields the name and value of each function and constant in the user's modules and classes.

    The first item is `function` itself, with an empty name.
    """
    yield "", getattr(function, "__func__", function)
    modules = [it for it in list(sys.modules.values()) if inspect.ismodule(it)]
    namespaces = [vars(it) for it in modules if is_user_source_file(vars(it).get("__file__"))]
    homes = {namespace.get("__name__") for namespace in namespaces}
    for namespace in namespaces:
        for name, value in list(namespace.items()):
            # The checks use `type(value)` instead of `isinstance`, because a proxy object may raise
            # an error when any of its attributes is read.
            is_own_class = issubclass(type(value), type) and value.__module__ in homes
            for key, member in vars(value).items() if is_own_class else [(name, value)]:
                inner = member.__func__ if type(member) in (staticmethod, classmethod) else member
                if issubclass(type(inner), enum.Enum):
                    yield key, inner.value
                elif format_cell_value(inner) or (
                    type(inner) is FunctionType and inner.__module__ in homes
                ):
                    yield key, inner


class BytecodeToken(str):
    """A token that stands for a variable or an operator in a line of code.

    Constants are kept as plain values, so this class tells a token apart from a string constant.
    """


def tokens_by_source_line(code: CodeType) -> Iterator[list[object]]:
    """Yields a list of the constants, variables and operators on each source line of `code`.

    Each list is in bytecode order. The lines of nested functions are included.
    """
    starts = dict(dis.findlinestarts(code))
    lines: dict[int, list[object]] = {}
    number = 0
    for instruction in dis.get_instructions(code):
        number = starts.get(instruction.offset) or number
        lines.setdefault(number, []).extend(tokens_of_instruction(instruction))
    yield from lines.values()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from tokens_by_source_line(inner)


def tokens_of_instruction(instruction: dis.Instruction) -> Iterable[object]:
    kind, value = instruction.opname, instruction.argval
    if "CONST" in kind or "SMALL_INT" in kind:
        return [value] if isinstance(value, (int, str)) else []
    if re.search("FAST|NAME|GLOBAL|DEREF|ATTR|METHOD", kind) and isinstance(value, (str, tuple)):
        names = [value] if isinstance(value, str) else value
        return [
            BytecodeToken("colour" if is_colour_variable_name(it) else "variable")
            for it in names
            if it != "self"
        ]
    if kind == "COMPARE_OP":
        return [BytecodeToken("compare")]
    operator = instruction.argrepr if kind == "BINARY_OP" else OPERATORS.get(kind.split("_")[-1])
    return [BytecodeToken(operator.rstrip("="))] if operator else []


def tokens_to_text(words: list[object]) -> str:
    return " ".join(str(it) if isinstance(it, (BytecodeToken, int)) else "text" for it in words)


def possible_colour_values(words: list[object]) -> set[object]:
    """Returns the values that a line of code may be using as colours.

    The result has the line's string constants, and the values that its arithmetic implies, such as
    1 and 2 for `3 - color`. If the line only assigns or compares colours, as
    `opponent = 2 if player == 1 else 1` does, the result also has all the line's numbers.
    """
    constants = {it for it in words if not isinstance(it, BytecodeToken)}
    kinds = {it for it in words if isinstance(it, BytecodeToken)}
    line = tokens_to_text(words)
    implied = [values for pattern, values in OTHER_COLOUR.items() if f" {pattern} " in f" {line} "]
    texts = {it for it in constants if isinstance(it, str)}
    return set().union(constants if kinds - {"compare"} == {"colour"} else texts, *implied)
