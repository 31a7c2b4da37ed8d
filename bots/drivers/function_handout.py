"""Recognises a course's sample player in a student's file, so that it earns no marks.

A function or class is the handout's if its code is the same as in the handout, and so is everything
that the code refers to. It makes no difference whether the student imported it or pasted it.
"""

from __future__ import annotations

import ast
import inspect
from types import CodeType, FunctionType

# Python adds these attributes to a class, and they do not affect how the class behaves.
CLASS_NOTES = {"__dict__", "__doc__", "__firstlineno__", "__module__", "__weakref__"}


def is_unchanged_copy(copy: object, original: object, compared: set[int]) -> bool:
    """Returns whether `copy` is an unchanged copy of the function, class or value `original`.

    This tells helper code that a student pasted from the course's handout apart from the student's
    own code. `compared` has the ids of the functions and classes that were already compared, which
    prevents endless recursion when functions call each other.
    """
    if copy is original or id(copy) in compared:
        return True
    pairs: list[tuple[object, object]]
    if isinstance(copy, FunctionType) and isinstance(original, FunctionType):
        if not has_same_source(copy, original):
            return False
        pairs = [(copy.__defaults__, original.__defaults__)]
        pairs += [(copy.__kwdefaults__, original.__kwdefaults__)]
        cells = zip(copy.__closure__ or (), original.__closure__ or ())
        pairs += [(one.cell_contents, other.cell_contents) for one, other in cells]
        # A name that the student has not defined is supplied by the handout.
        names = names_referenced_by_code(copy.__code__) & set(copy.__globals__)
        pairs += [(copy.__globals__[it], original.__globals__.get(it)) for it in names]
    elif inspect.isclass(copy) and inspect.isclass(original):
        names = (set(vars(copy)) | set(vars(original))) - CLASS_NOTES
        pairs = [(vars(copy).get(it), vars(original).get(it)) for it in names]
        pairs += [(len(copy.__bases__), len(original.__bases__))]
        pairs += zip(copy.__bases__, original.__bases__)
    else:
        return equals_ignoring_errors(copy, original)
    compared.add(id(copy))
    return all(is_unchanged_copy(one, other, compared) for one, other in pairs)


def equals_ignoring_errors(one: object, other: object) -> bool:
    """Returns whether `one == other`, or `False` if that raises an error, as for NumPy arrays."""
    try:
        return bool(one == other)
    except Exception:
        return False


def has_same_source(one: FunctionType, other: FunctionType) -> bool:
    """Returns whether two functions have the same source code, apart from comments and layout."""
    try:
        sources = [inspect.getsource(it.__code__) for it in (one, other)]
        # A method's source is indented, so it can be parsed only as the body of a statement.
        trees = [ast.parse(f"if True:\n{it}" if it[0].isspace() else it) for it in sources]
    except (OSError, SyntaxError):
        return False
    return ast.dump(trees[0]) == ast.dump(trees[1])


def names_referenced_by_code(code: CodeType) -> set[str]:
    """Returns the names of the global variables and attributes that `code` refers to."""
    return set(code.co_names).union(
        *(names_referenced_by_code(it) for it in code.co_consts if inspect.iscode(it))
    )
