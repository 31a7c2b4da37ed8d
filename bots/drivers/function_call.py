"""Finds the function that was named, and what each of its parameters is to be given."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from course_driver import Unusable
from function_batch import PLURALS, answers_in, batch_reader
from function_form import Form
from function_loading import Importer
from function_roles import ROLES, is_setting, roles_by_name

# The roles whose values change from one move to the next, and that tell a function the position.
POSITION = {"board", "legal_moves", "history", "action_mask", "actions"}
LIST = r"(?:typing\.|collections\.abc\.)?(?:list|List|Sequence)"
LIST_OF_NAMES = re.compile(rf"""['"]*({LIST}\[str\]|{LIST}\[{LIST}\[str\]\])['"]*""")


class Ambiguous(Unusable):
    """Several classes have the method that was named."""

    def __init__(self, methods: list[str]) -> None:
        super().__init__(f"{' and '.join(methods)} could each be meant")
        self.methods = methods


class Role(str):
    """The value of a keyword argument such as `human=opponent`, which names what it is to get."""


def keywords_of(words: list[str]) -> dict[str, object]:
    """A value is read as Python would read it, or else as the name of a role, or else as text."""
    keywords: dict[str, object] = {}
    for word in words:
        name, sign, text = word.partition("=")
        if not sign or not name.isidentifier():
            raise Unusable(f"`{word}` is no keyword argument. Write it as NAME=VALUE")
        try:
            # Python reads 1e999 as infinity, for which it has no other literal.
            keywords[name] = ast.literal_eval(re.sub(r"^([+-]?)(math\.)?inf$", r"\g<1>1e999", text))
        except (ValueError, SyntaxError):
            keywords[name] = Role(text) if text in ROLES else text
    return keywords


def functions_in(module: ModuleType) -> Iterator[str]:
    """The names of the functions and methods that the module itself defines."""
    for name, value in list(vars(module).items()):
        if getattr(value, "__module__", None) != module.__name__:
            continue
        if inspect.isclass(value):
            # A second name for a class, as in `engine = MyEngine`, adds no method.
            is_alias = name != value.__name__ and vars(module).get(value.__name__) is value
            methods = [] if is_alias else inspect.getmembers(value, inspect.isfunction)
            yield from (f"{name}.{method}" for method, _ in methods if method[0] != "_")
        elif inspect.isfunction(value):
            yield name


def full_name(module: ModuleType, name: str, importer: Importer) -> str:
    """A method may be named without its class, where only one class has it.

    A sample player that the file imports from the handout is never taken for the file's own.
    """
    with contextlib.suppress(AttributeError):
        functools.reduce(getattr, name.split("."), module)
        if not importer.is_from_handout(getattr(module, name.partition(".")[0]), module):
            return name
    names = list(functions_in(module))
    methods = [method for method in names if method.endswith(f".{name}")]
    if len(methods) > 1:
        raise Ambiguous(methods)
    if not methods:
        raise Unusable(f"it has no `{name}`. Its functions are: {', '.join(names[:20]) or 'none'}")
    return methods[0]


class Parameters:
    """Those of one function, each with a role or a fixed value."""

    def __init__(
        self,
        function: Callable[..., object],
        keywords: dict[str, object],
        spare: list[str],
        exact_names: bool,
    ) -> None:
        """`spare` has the roles that go by position.

        Under `exact_names`, which runs of release 1.2.0 keep, no other name means anything.
        """
        everything = inspect.signature(function).parameters.values()
        self.takes_any_keyword = any(it.kind is it.VAR_KEYWORD for it in everything)
        self.all = {
            it.name: it for it in everything if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        }
        given = {name: value for name, value in keywords.items() if name in self.all}
        self.fixed = {name: it for name, it in given.items() if not isinstance(it, Role)}
        self.roles = {name: name for name in self.all if name in ROLES and name not in given}
        self.roles.update({name: str(it) for name, it in given.items() if isinstance(it, Role)})
        self.takes_batches = "boards" in self.all and "boards" not in given and not exact_names
        if self.takes_batches:
            plurals = self.all.keys() & PLURALS.keys() - given.keys()
            self.roles.update({name: PLURALS[name] for name in plurals})
        if not exact_names:
            others = (it for it in self.all.values() if it.name not in (*given, *self.roles))
            needed = {it.name: it.default is it.empty for it in others}
            self.roles.update(roles_by_name(needed, set(self.roles.values())))
        self.unfilled: list[str] = []
        spare = [role for role in spare if role not in (*self.all, *self.roles.values())]
        is_blind = not POSITION.intersection(self.roles.values())
        for name, parameter in self.all.items():
            if name in self.roles or name in self.fixed:
                continue
            # The `cutoff=3` after a board is no player, and after `legal_moves` it is no board.
            is_needed = parameter.default is parameter.empty
            if (
                spare
                and (exact_names or not is_setting(name))
                and (is_needed or (is_blind and spare[0] == "board"))
            ):
                self.roles[name] = spare.pop(0)
            elif is_needed:
                self.unfilled.append(name)
        # A wrapper that takes only `*arguments` has no names to go by.
        if any(it.kind is it.VAR_POSITIONAL for it in everything) and not self.all and spare:
            self.roles = {"": "board"}

    def bound(self, form: Form, from_movers_side: bool) -> Callable[[Any, Any], Any]:
        """Returns what calls the function for a request, or for a batch if it takes batches."""
        reader: Any = functools.partial(batch_reader, form) if self.takes_batches else form.reader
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


def method_of(kind: type, name: str) -> str:
    """Returns the method that plays, where only a class was named."""
    methods = [it for it, _ in inspect.getmembers(kind, inspect.isfunction)]
    public = [it for it in methods if it[0] != "_"]
    if "__call__" in methods or len(public) == 1:
        return "__call__" if "__call__" in methods else public[0]
    choices = ", ".join(f"{name}.{method}" for method in public[:20]) or "none"
    raise Unusable(f"{name} is a class. Name the method that plays. Its methods are: {choices}")


class Call:
    """A function, or a method of a class that is made for each game."""

    def __init__(self, name: str, words: list[str]) -> None:
        """Imports the bot's file. `words` are the `Importer`'s options, and keyword arguments."""
        importer = Importer(words)
        module = importer.load()
        exact_names = "--exact-names" in words
        keywords = keywords_of([it for it in importer.other_words if it != "--exact-names"])
        self.name = full_name(module, name, importer)
        *path, self.attribute = self.name.split(".")
        self.owner: Any = functools.reduce(getattr, path, module)
        function = getattr(self.owner, self.attribute)
        if inspect.isclass(function):
            function = (function, method_of(function, function.__name__))
        # The Python package too saves `Class.method` as such a pair.
        if isinstance(function, tuple) and len(function) == 2 and inspect.isclass(function[0]):
            self.owner, self.attribute = function
            self.name = f"{self.owner.__name__}.{self.attribute}"
            function = getattr(self.owner, self.attribute, None)
        if not callable(function):
            raise Unusable(f"{self.name} is not a function")
        self.function = function
        self.constructor = None
        spare = ["board", "player"]
        unbound = inspect.getattr_static(self.owner, self.attribute, None)
        if inspect.isclass(self.owner) and not isinstance(unbound, (staticmethod, classmethod)):
            self.constructor = Parameters(self.owner, keywords, [], exact_names)
            spare = [
                it for it in spare if it == "board" or it not in self.constructor.roles.values()
            ]
            if self.attribute == "__call__":
                function = getattr(self.owner, "forward", function)
            function = functools.partial(function, None)
        # A PyTorch module keeps its parameters' names there.
        function = getattr(function, "forward", function)
        self.parameters = Parameters(function, keywords, spare, exact_names)
        parts = [self.parameters, *filter(None, [self.constructor])]
        self.roles = {role for part in parts for role in part.roles.values()}
        of_one_game = set(self.constructor.roles.values()) - {"size"} if self.constructor else ()
        if self.parameters.takes_batches and of_one_game:
            raise Unusable(
                f"{self.name} takes `boards`, so one object plays all games, and its class cannot "
                f"take the {min(of_one_game)} of one game. Move that parameter to the method"
            )
        # As in `AI(board, color).best_move()`, where only a new object knows the new position.
        self.is_made_for_each_move = bool(POSITION & self.roles) and POSITION.isdisjoint(
            self.parameters.roles.values()
        )
        for key in set(keywords).difference(*(part.all for part in parts)):
            taker = next((part for part in parts if part.takes_any_keyword), None)
            if taker is None:
                raise Unusable(f"{self.name} has no parameter `{key}`")
            taker.fixed[key] = keywords[key]

    def unfilled(self) -> list[str]:
        """Returns the parameters that have neither a default, a role nor a given value."""
        return [*(self.constructor.unfilled if self.constructor else ()), *self.parameters.unfilled]

    def declares_protocol(self) -> bool:
        parameter = self.parameters.all.get("legal_moves")
        return parameter is not None and bool(LIST_OF_NAMES.fullmatch(str(parameter.annotation)))

    def begin_game(self, form: Form, request: dict[str, Any]) -> object:
        """The function to call throughout the request's game."""
        if self.constructor is None:
            return getattr(self.owner, self.attribute)
        create = self.constructor.bound(form, "player" not in self.roles)
        return getattr(create(self.owner, request), self.attribute)

    def bound(self, form: Form) -> Callable[[Any, dict[str, Any]], Any]:
        """Returns what gives the function's answer to one request."""
        if not self.parameters.takes_batches:
            return self.parameters.bound(form, "player" not in self.roles)
        ask_each = self.bound_to_batches(form)
        return lambda function, request: ask_each(function, [request])[0]

    def bound_to_batches(self, form: Form) -> Callable[[Any, list[Any]], list[object]]:
        """Returns what gives the function's answers to a list of requests."""
        ask = self.parameters.bound(form, "player" not in self.roles)
        return lambda function, requests: answers_in(ask(function, requests), len(requests))
