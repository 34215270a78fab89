"""Checking the arguments of the public functions against their annotations."""

import inspect
import os
import reprlib
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from numbers import Integral, Real
from types import NoneType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

import numpy as np

from splicezoo.api.settings import Running
from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.zoo.model import Model

type Paths = PathLike | Iterable[PathLike] | None
"""One file or several."""
_LEAST = {"epochs": 1, "first_folds": 1, "folds": 2, "seed": 0, "threads": 1, "tuning_epochs": 1}
_WORDS: dict[object, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    tuple: "a pair of numbers",
    os.PathLike: "a path",
    Mapping: "a mapping",
    Callable: "a function",
    NoneType: "None",
}


def checked[**Parameters, Result](function: Callable[Parameters, Result], **least: int) -> Callable[Parameters, Result]:
    """Raise `SpliceZooError` at once for an argument of the wrong type, before it causes some other error deep inside.

    `least` overrides the smallest values that arguments of these names may have.
    """
    # A result's type may come from pandas, which is not imported yet.
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    least = _LEAST | least
    hints = {"self": Any} | Running.__annotations__ | get_annotations(function, format=Format.FORWARDREF)

    @wraps(function)
    def checking(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        given = dict(signature.bind(*arguments, **keywords).arguments)
        given |= given.pop("keywords", {})
        for name, value in given.items():
            if name not in hints or name == "keywords":
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
            if not _fits(value, hints[name]):
                raise SpliceZooError(f"{name} must be {_described(hints[name])}, not {reprlib.repr(value)}")
            if name in least and value is not None and value < least[name]:
                raise SpliceZooError(f"{name} must be {least[name]} or more, not {value}")
        return function(**{name: _plain(value) for name, value in given.items()})  # type: ignore[call-arg]

    checking.__signature__ = signature  # type: ignore[attr-defined]
    return checking


def checked_with_least[**Parameters, Result](
    **least: int,
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    return lambda function: checked(function, **least)


def _plain(value: Any) -> Any:
    """NumPy's numbers cannot be stored as JSON, an array has no truth value, and an iterator can be read only once."""
    if isinstance(value, np.generic):
        return value.item()
    return list(value) if isinstance(value, Iterator) or getattr(value, "ndim", None) == 1 else value


def _parsed(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    if isinstance(hint, TypeAliasType):
        return _parsed(hint.__value__)
    return get_origin(hint) or hint, get_args(hint)


def _fits(value: Any, hint: Any) -> bool:
    kind, parts = _parsed(hint)
    if kind is Union:
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind is bool:
        return value is None or isinstance(value, Integral | np.bool_)
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if kind is tuple:
        in_order = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1)
        return in_order and len(value) == len(parts) and all(_fits(item, float) for item in value)
    if kind is Iterable:
        if isinstance(value, list | tuple | set):
            return all(_fits(item, parts[0]) for item in value)
        # A table would give its column names, and an iterator must not be used up here.
        return isinstance(value, Iterable) and not isinstance(value, bytes) and getattr(value, "ndim", 1) == 1
    return kind is Any or isinstance(value, kind)


def _described(hint: Any) -> str:
    kind, parts = _parsed(hint)
    if kind is Union:
        return " or ".join(dict.fromkeys(map(_described, parts)))
    if kind is Literal:
        return " or ".join(map(repr, parts))
    return "a list of these" if kind is Iterable else _WORDS.get(kind) or f"a {kind.__name__}"


def listed(given: Any) -> list[Any]:
    """Make a list of an argument that may be one name, path or model, several, or None."""
    return [given] if isinstance(given, str | os.PathLike | Model) else [] if given is None else list(given)


def path_list(paths: Paths) -> list[PathLike]:
    """A file that is named twice counts once."""
    return list({os.path.abspath(path): path for path in listed(paths)}.values())
