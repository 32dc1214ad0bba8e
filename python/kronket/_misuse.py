"""Says in one sentence why a function of the extension module has refused its arguments."""

import collections.abc
import importlib
import inspect
import operator
import os
import re
import reprlib
import sys
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Any

_NOUNS = {bool: "a bool", int: "an integer", float: "a real number", complex: "a number", str: "a string"}


def functions_of(module: types.ModuleType) -> Iterator[tuple[Any, str, Any]]:
    """The public functions and the constructors, each with its scope and its name."""
    for scope in [module, *(each for each in vars(module).values() if isinstance(each, type))]:
        for name, member in list(vars(scope).items()):
            if type(member).__name__ in ("nb_func", "nb_method") and (name == "__init__" or name[0] != "_"):
                yield scope, name, member


def overloads_of(function: Any) -> Iterator[tuple[str, str]]:
    """The signature of each, with its default values written out, and its documentation."""
    for signature, documentation, defaults in function.__nb_signature__:
        parts = re.split(r"\\(=?)(\d+)", signature)
        for place in range(1, len(parts), 3):
            default = defaults[int(parts[place + 1])]
            parts[place : place + 2] = default if parts[place] else repr(default), ""
        yield "".join(parts), documentation or ""


def explain(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    """Takes the overloads that get furthest through the arguments."""
    faults = [_first_fault(_parse(text), arguments, keywords) for text, _ in overloads_of(function)]
    _, fault = max(faults, key=operator.itemgetter(0))
    return f"{function.__qualname__.removesuffix('.__init__')}(): {fault}"


def _parse(text: str) -> inspect.Signature:
    import numpy.typing

    importlib.import_module("kronket._foreign")
    names: dict[str, Any] = {"collections": collections, "numpy": numpy, "os": os, "typing": typing}
    names["kronket"] = sys.modules["kronket"]
    exec(f"def function({text.partition('(')[2].rpartition(' -> ')[0]}: ...", names)  # noqa: S102
    return inspect.signature(names["function"])


def _first_fault(signature: inspect.Signature, arguments: Any, keywords: dict[str, Any]) -> tuple[int, str]:
    """How many arguments are right, and what is wrong with the next."""
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        most = sum(each.kind != each.KEYWORD_ONLY for each in signature.parameters.values() if each.name != "self")
        return -1, f"{error}; it takes {most}" if "too many" in str(error) else str(error)
    for place, (name, value) in enumerate(given.items()):
        kind = signature.parameters[name].annotation
        if kind is not signature.empty and not _fits(value, kind):
            return place, f"'{name}' must be {_describe(kind)}, not {_show(value)}"
    # The types are right, so an integer is too wide for C++, or negative where it cannot be.
    for is_suspect in (lambda n: not -(2**63) <= n < 2**64, lambda n: n < 0, lambda n: n >= 2**31):
        for name, value in given.items():
            if any(map(is_suspect, _integers_in(value))):
                return len(given), f"'{name}' is out of range: {_show(value)}"
    return len(given), f"one of {', '.join(repr(name) for name in given if name != 'self')} has an unusable value"


def _options_of(kind: Any) -> tuple[Any, ...]:
    return typing.get_args(kind) if typing.get_origin(kind) in (typing.Union, types.UnionType) else (kind,)


def _is_sequence(value: Any) -> bool:
    is_sized = hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
    return is_sized and hasattr(value, "__getitem__") and not isinstance(value, str | bytes | Mapping)


def _integers_in(value: Any) -> list[int]:
    if _is_sequence(value):
        return [number for item in value for number in _integers_in(item)]
    return [operator.index(value)] if _fits(value, int) else []


def _fits(value: Any, kind: Any) -> bool:
    if len(options := _options_of(kind)) > 1:
        return any(_fits(value, option) for option in options)
    origin, parts = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin is collections.abc.Sequence:
        return _is_sequence(value) and all(_fits(item, parts[0]) for item in value)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(_fits(k, parts[0]) and _fits(v, parts[1]) for k, v in value.items())
    if origin in (int, typing.SupportsIndex, float):
        try:
            if origin is not float:
                operator.index(value)
            elif complex(value).imag:
                return False
        except (TypeError, ValueError, OverflowError):
            return False
        return not isinstance(value, str | bytes)
    try:
        return isinstance(value, origin)
    except TypeError:  # It is a kind of array, and NumPy has its own messages for those.
        return True


def _describe(kind: Any) -> str:
    nouns = list(dict.fromkeys(map(_noun, _options_of(kind))))
    return " or ".join(filter(None, [", ".join(nouns[:-1]), nouns[-1]]))


def _noun(kind: Any, *, is_plural: bool = False) -> str:
    origin, parts = typing.get_origin(kind) or kind, typing.get_args(kind)
    start, end = ("", "s") if is_plural else ("a ", "")
    if origin is collections.abc.Sequence:
        nouns = dict.fromkeys(_noun(option, is_plural=True) for option in _options_of(parts[0]))
        return f"{start}list{end} of {' or '.join(nouns)}"
    if origin is Mapping:
        return f"{start}dict{end} of {_noun(parts[1], is_plural=True)} by name"
    if origin is types.NoneType:
        return "None"
    special = {typing.SupportsIndex: "an integer", os.PathLike: "a path", collections.abc.Callable: "a function"}
    name = origin.__name__
    noun = _NOUNS.get(origin) or special.get(origin) or f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"
    return noun.partition(" ")[2] + "s" if is_plural else noun


def _show(value: Any) -> str:
    text = reprlib.repr(value)
    return f"this {type(value).__name__}" if "\n" in text or text.startswith("<") else text
