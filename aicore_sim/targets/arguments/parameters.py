"""From `-p NAME=VALUE` to the arguments of a `case` function."""

import ast
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.signatures import named_parameters

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WORDS = {int: "a whole number", float: "a number", bool: "true or false", NoneType: "none"}


def bind_parameters(function: Callable[..., object], given: Mapping[str, str]) -> dict[str, Any]:
    """Every parameter's value: the given text in the parameter's type, or else its default."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # an annotation that exists only for type checkers
        signature = inspect.signature(function)
    parameters = named_parameters(signature)
    for name in given:
        if name not in parameters:
            raise UsageError(unknown("parameter", name, parameters))
    values = {}
    for name, parameter in parameters.items():
        if name in given:
            values[name] = _convert(given[name], parameter)
        elif parameter.default is not parameter.empty:
            values[name] = parameter.default
        else:
            raise UsageError(f"the parameter {name} has no default; give it with -p {name}=VALUE")
    return values


def reported_value(value: Any) -> Any:
    """A parameter's value as reports hold it, which is something that JSON can express."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, np.generic):
        return reported_value(value.item())
    if isinstance(value, tuple | list):
        return [reported_value(item) for item in value]
    if isinstance(value, float):
        return value if np.isfinite(value) else str(value)
    if value is None or isinstance(value, int | str):
        return value
    return getattr(value, "__name__", str(value))


def cxx_literal(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def guess_value(text: str) -> Any:
    """For a parameter of no known type: a number or a truth value if it can be, or else the
    text."""
    for kind in (int, float, bool):
        with suppress(ValueError, KeyError):
            return _parse(text, kind)
    return text


def guess_values(texts: Mapping[str, str]) -> dict[str, Any]:
    return {name: guess_value(text) for name, text in texts.items()}


def _convert(text: str, parameter: inspect.Parameter) -> Any:
    kind = parameter.annotation
    if kind in (parameter.empty, Any) or isinstance(kind, str):
        default = parameter.default
        if isinstance(default, type) and issubclass(default, np.generic):
            default = np.dtype(default)
        kind = Any if default is None or default is parameter.empty else type(default)
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    # Any text is a str, so it goes last.
    for option in sorted(kinds, key=lambda option: option is str):
        with suppress(ValueError, KeyError):
            return _parse(text, option)
    wanted = " or ".join(map(_describe, kinds))
    hint = "; only compare takes lists" if "," in text else ""
    raise UsageError(f"{parameter.name} must be {wanted}, not {text!r}{hint}")


def _parse(text: str, kind: Any) -> Any:
    if choices := _choices(kind):
        return {name.lower(): value for name, value in choices.items()}[text.lower()]
    base = get_origin(kind) or kind
    if base is bool:
        return _TRUTH[text.lower()]
    if base is NoneType:
        return {"none": None}[text.lower()]
    if base is int:
        return int(text, 16 if text.lower().startswith("0x") else 10)
    if base in (float, str):
        return base(text)
    if base is DataType:
        return data_type(text)
    if isinstance(base, type) and issubclass(base, np.dtype):
        return data_type(text).numpy
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        value = text
    if base in (tuple, list):
        if isinstance(value, str):
            raise ValueError(text)
        return base(value if isinstance(value, tuple | list) else [value])
    return value


def _choices(kind: Any) -> dict[str, Any]:
    if get_origin(kind) is Literal:
        return {str(choice): choice for choice in get_args(kind)}
    if isinstance(kind, type) and issubclass(kind, Enum):
        return dict(kind.__members__)
    return {}


def _describe(kind: Any) -> str:
    return " or ".join(_choices(kind)) or _WORDS.get(kind) or f"a {kind.__name__}"
