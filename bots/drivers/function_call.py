"""Finds a bot's function by its name, and decides which value each parameter receives.

A "role" is a value that the driver can supply, such as `board` or `player`. `function_roles` lists
the roles.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from course_driver import UnusableSubmissionError
from function_batch import PLURALS, make_batch_argument_builder, split_batch_result
from function_form import BoardAndMoveFormat
from function_loading import UserCodeImporter
from function_roles import ROLES, is_search_setting_name, match_parameters_to_game_data

# These roles describe the current position, so their values change from move to move.
POSITION = {"board", "legal_moves", "history", "action_mask", "actions"}
LIST = r"(?:typing\.|collections\.abc\.)?(?:list|List|Sequence)"
LIST_OF_NAMES = re.compile(rf"""['"]*({LIST}\[str\]|{LIST}\[{LIST}\[str\]\])['"]*""")


class AmbiguousMethodError(UnusableSubmissionError):
    """The error raised when a method is named without its class, and several classes have it."""

    def __init__(self, methods: list[str]) -> None:
        super().__init__(f"the name matches several methods: {' and '.join(methods)}")
        self.methods = methods


class GameDataPlaceholder(str):
    """A keyword argument's value that stands for data from the game, as in `human=opponent`.

    The text is one of `ROLES`, such as `board` or `opponent`. The parameter receives that data from
    each request, instead of this text.
    """


def parse_keyword_arguments(words: list[str]) -> dict[str, object]:
    """Parses command-line words of the form `NAME=VALUE` into keyword arguments.

    Each value is read as a Python literal if possible. Any other value becomes a
    `GameDataPlaceholder` if it names data that the driver supplies, such as `board` or `opponent`,
    and otherwise stays a string.
    """
    keywords: dict[str, object] = {}
    for word in words:
        name, sign, text = word.partition("=")
        if not sign or not name.isidentifier():
            raise UnusableSubmissionError(
                f"`{word}` is not a keyword argument. Write it as NAME=VALUE"
            )
        try:
            # Python has no literal for infinity, so `inf` is replaced by 1e999, which overflows to
            # infinity.
            keywords[name] = ast.literal_eval(re.sub(r"^([+-]?)(math\.)?inf$", r"\g<1>1e999", text))
        except (ValueError, SyntaxError):
            keywords[name] = GameDataPlaceholder(text) if text in ROLES else text
    return keywords


def list_functions_and_methods(module: ModuleType, importer: UserCodeImporter) -> Iterator[str]:
    """Yields the names of the functions and public methods that `module` itself defines.

    Unchanged copies of functions and classes from the course's helper code (`--handout`) are left
    out.
    """
    for name, value in list(vars(module).items()):
        if getattr(value, "__module__", None) != module.__name__ or importer.is_course_helper_code(
            value
        ):
            continue
        if inspect.isclass(value):
            # A second name for a class, as in `engine = MyEngine`, adds no method.
            is_alias = name != value.__name__ and vars(module).get(value.__name__) is value
            methods = [] if is_alias else inspect.getmembers(value, inspect.isfunction)
            yield from (f"{name}.{method}" for method, _ in methods if method[0] != "_")
        elif inspect.isfunction(value):
            yield name


def resolve_qualified_name(module: ModuleType, name: str, importer: UserCodeImporter) -> str:
    """Returns the dotted name under which `module` holds the function or method `name`.

    A method may be named without its class, if only one class has the method. A function or class
    of the course's handout is ignored, so that a sample player is never mistaken for the student's
    bot.
    """
    with contextlib.suppress(AttributeError):
        functools.reduce(getattr, name.split("."), module)
        if not importer.is_course_helper_code(getattr(module, name.partition(".")[0])):
            return name
    names = list(list_functions_and_methods(module, importer))
    methods = [method for method in names if method.endswith(f".{name}")]
    if len(methods) > 1:
        raise AmbiguousMethodError(methods)
    if not methods:
        has_sample = any(map(importer.is_course_helper_code, list(vars(module).values())))
        apart = ", apart from unchanged code from the handout" if has_sample else ""
        raise UnusableSubmissionError(
            f"the file has no function `{name}`{apart}. "
            f"The file's functions are: {', '.join(names[:20]) or 'none'}"
        )
    return methods[0]


class ParameterBindings:
    """The parameters of a function or a constructor, and what is passed for each.

    A parameter gets either a fixed value or a "role": data from each request, such as the board.
    """

    def __init__(
        self,
        function: Callable[..., object],
        keywords: dict[str, object],
        positional_roles: list[str],
        exact_names: bool,
    ) -> None:
        """Assigns a role, or a value from `keywords`, to each parameter that can be filled.

        `positional_roles` lists, in order, the roles that are given by position to parameters
        whose names are not recognised.

        If `exact_names` is true, a parameter is recognised only by the exact name of a role.
        Synonyms such as `color`, the batch parameter `boards` and settings such as `depth` then
        have no special meaning. Runs that were made by release 1.2.0 use this mode.
        """
        everything = inspect.signature(function).parameters.values()
        self.takes_any_keyword = any(it.kind is it.VAR_KEYWORD for it in everything)
        self.all = {
            it.name: it for it in everything if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        }
        given = {name: value for name, value in keywords.items() if name in self.all}
        self.fixed = {
            name: it for name, it in given.items() if not isinstance(it, GameDataPlaceholder)
        }
        self.roles = {name: name for name in self.all if name in ROLES and name not in given}
        self.roles.update(
            {name: str(it) for name, it in given.items() if isinstance(it, GameDataPlaceholder)}
        )
        self.takes_batches = "boards" in self.all and "boards" not in given and not exact_names
        if self.takes_batches:
            plurals = self.all.keys() & PLURALS.keys() - given.keys()
            self.roles.update({name: PLURALS[name] for name in plurals})
        if not exact_names:
            others = (it for it in self.all.values() if it.name not in (*given, *self.roles))
            needed = {it.name: it.default is it.empty for it in others}
            self.roles.update(match_parameters_to_game_data(needed, set(self.roles.values())))
        self.unfilled: list[str] = []
        positional_roles = [
            role for role in positional_roles if role not in (*self.all, *self.roles.values())
        ]
        is_blind = not POSITION.intersection(self.roles.values())
        for name, parameter in self.all.items():
            if name in self.roles or name in self.fixed:
                continue
            # A parameter with a default, such as `cutoff=3`, is not filled by position. The
            # exception is that it gets the board if no parameter describes the position.
            is_needed = parameter.default is parameter.empty
            if (
                positional_roles
                and (exact_names or not is_search_setting_name(name))
                and (is_needed or (is_blind and positional_roles[0] == "board"))
            ):
                self.roles[name] = positional_roles.pop(0)
            elif is_needed:
                self.unfilled.append(name)
        # A wrapper that takes only `*arguments` has no parameter names, so it gets just the board.
        if (
            any(it.kind is it.VAR_POSITIONAL for it in everything)
            and not self.all
            and positional_roles
        ):
            self.roles = {"": "board"}

    def make_bot_function_caller(
        self, form: BoardAndMoveFormat, from_movers_side: bool
    ) -> Callable[[Any, Any], Any]:
        """Returns a callable `(function, request)` that calls `function` with these parameters.

        If the function takes batches, the callable takes a list of requests instead of a request.
        """
        reader: Any = (
            functools.partial(make_batch_argument_builder, form)
            if self.takes_batches
            else form.make_argument_builder
        )
        readers = {name: reader(role, from_movers_side) for name, role in self.roles.items()}
        in_order = []
        for name in self.all or list(readers):
            if name not in readers or (name and self.all[name].kind.name == "KEYWORD_ONLY"):
                break
            in_order.append(readers.pop(name))
        fixed = self.fixed
        if not readers and not fixed:
            return lambda function, request: function(*[read(request) for read in in_order])
        return lambda function, request: function(
            *[read(request) for read in in_order],
            **{name: read(request) for name, read in readers.items()},
            **fixed,
        )

    def __str__(self) -> str:
        roles = [(name, self.roles[name]) for name in ["", *self.all] if name in self.roles]
        return ", ".join(role if name in (role, "") else f"{name}={role}" for name, role in roles)


def find_method_to_call(kind: type, name: str) -> str:
    """Returns the name of the method to call when the user has named only the class `kind`.

    The method is `__call__` if the class defines it, and otherwise the only public method.
    """
    methods = [it for it, _ in inspect.getmembers(kind, inspect.isfunction)]
    public = [it for it in methods if it[0] != "_"]
    if "__call__" in methods or len(public) == 1:
        return "__call__" if "__call__" in methods else public[0]
    choices = ", ".join(f"{name}.{method}" for method in public[:20]) or "none"
    raise UnusableSubmissionError(
        f"{name} is a class. Name the method that chooses a move. "
        f"The class's methods are: {choices}"
    )


class BotFunction:
    """A bot's function or method, together with the way to fill its parameters.

    For an instance method, a new object of the class is created for each game. If only the
    constructor receives the position, an object is created for each move. A method that takes
    batches uses the same object for all games.
    """

    def __init__(self, name: str, words: list[str]) -> None:
        """Imports the bot's file, and finds the function `name` in it.

        `words` holds the options for `UserCodeImporter`, the option `--exact-names` if it applies,
        and the `NAME=VALUE` keyword arguments.
        """
        importer = UserCodeImporter(words)
        module = importer.import_bot_file()
        exact_names = "--exact-names" in words
        keywords = parse_keyword_arguments(
            [it for it in importer.other_words if it != "--exact-names"]
        )
        self.name = resolve_qualified_name(module, name, importer)
        *path, self.attribute = self.name.split(".")
        self.owner: Any = functools.reduce(getattr, path, module)
        function = getattr(self.owner, self.attribute)
        if inspect.isclass(function):
            function = (function, find_method_to_call(function, function.__name__))
        # A pair of a class and a method name comes either from the line above, or from the
        # `othello_referee` package, which saves `Class.method` as a pair.
        if isinstance(function, tuple) and len(function) == 2 and inspect.isclass(function[0]):
            self.owner, self.attribute = function
            self.name = f"{self.owner.__name__}.{self.attribute}"
            function = getattr(self.owner, self.attribute, None)
        if not callable(function):
            raise UnusableSubmissionError(f"{self.name} is not a function")
        self.function = function
        self.constructor = None
        positional_roles = ["board", "player"]
        unbound = inspect.getattr_static(self.owner, self.attribute, None)
        if inspect.isclass(self.owner) and not isinstance(unbound, (staticmethod, classmethod)):
            self.constructor = ParameterBindings(self.owner, keywords, [], exact_names)
            positional_roles = [
                it
                for it in positional_roles
                if it == "board" or it not in self.constructor.roles.values()
            ]
            if self.attribute == "__call__":
                function = getattr(self.owner, "forward", function)
            function = functools.partial(function, None)
        # The parameter names of a PyTorch module are in the signature of its `forward` method.
        function = getattr(function, "forward", function)
        self.parameters = ParameterBindings(function, keywords, positional_roles, exact_names)
        parts = [self.parameters, *filter(None, [self.constructor])]
        self.roles = {role for part in parts for role in part.roles.values()}
        of_one_game = set(self.constructor.roles.values()) - {"size"} if self.constructor else ()
        if self.parameters.takes_batches and of_one_game:
            raise UnusableSubmissionError(
                f"{self.name} takes `boards`, so one object plays many games at once. Its "
                f"`__init__` therefore cannot take the {min(of_one_game)} of a single game. Move "
                "that parameter from `__init__` to the method that chooses the moves"
            )
        # If only the constructor receives the position, as in `AI(board, color).best_move()`, each
        # move needs a new object.
        self.is_made_for_each_move = bool(POSITION & self.roles) and POSITION.isdisjoint(
            self.parameters.roles.values()
        )
        for key in set(keywords).difference(*(part.all for part in parts)):
            taker = next((part for part in parts if part.takes_any_keyword), None)
            if taker is None:
                raise UnusableSubmissionError(f"{self.name} has no parameter `{key}`")
            taker.fixed[key] = keywords[key]

    def unfilled_parameter_names(self) -> list[str]:
        """Returns the names of the required parameters for which the driver has no value.

        These get neither data from the request, such as the board, nor a keyword argument.
        """
        return [*(self.constructor.unfilled if self.constructor else ()), *self.parameters.unfilled]

    def expects_legal_moves_as_strings(self) -> bool:
        parameter = self.parameters.all.get("legal_moves")
        return parameter is not None and bool(LIST_OF_NAMES.fullmatch(str(parameter.annotation)))

    def get_function_for_game(self, form: BoardAndMoveFormat, request: dict[str, Any]) -> object:
        """Returns the function to call for the game that `request` belongs to.

        For an instance method, a new object is created, and its bound method is returned.
        """
        if self.constructor is None:
            return getattr(self.owner, self.attribute)
        create = self.constructor.make_bot_function_caller(form, "player" not in self.roles)
        return getattr(create(self.owner, request), self.attribute)

    def make_move_request_handler(
        self, form: BoardAndMoveFormat
    ) -> Callable[[Any, dict[str, Any]], Any]:
        """Returns a callable `(function, request)` that gets the bot's answer to one request."""
        if not self.parameters.takes_batches:
            return self.parameters.make_bot_function_caller(form, "player" not in self.roles)
        ask_each = self.make_batch_request_handler(form)
        return lambda function, request: ask_each(function, [request])[0]

    def make_batch_request_handler(
        self, form: BoardAndMoveFormat
    ) -> Callable[[Any, list[Any]], list[object]]:
        """Returns a callable `(function, requests)` that gets the bot's answer to each request."""
        ask = self.parameters.make_bot_function_caller(form, "player" not in self.roles)
        return lambda function, requests: split_batch_result(ask(function, requests), len(requests))
