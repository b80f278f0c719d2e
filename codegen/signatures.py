"""Reads the notation of `asc/declarations.py`, and fills in what the Python signature says."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from types import UnionType
from typing import Any, Union, get_args, get_origin

from aicore_sim.asc.declarations import DECLARATIONS, camel_case

_SIGNATURE = re.compile(r"(?:<(.*?)>)?([({])(.*)[)}](?: -> (.+))?")
_PARAMETER = re.compile(
    r"(?P<name>\w+)(?P<optional>\?)?(?: as (?P<spellings>[\w|]+))?"
    r"(?:: (?P<out>out )?(?P<type>[^=\[]+?)(?:\[(?P<length>\w+)\])?)?(?: ?= ?(?P<default>.+))?"
)
_TYPES = {
    "LocalTensor": "Local<T>",
    "GlobalTensor": "Global<T>",
    "GlobalAddress": "T *",
    "DataType": "class",
    "bool": "bool",
    "float": "Scalar<T>",
    "Any": "Scalar<T>",
}


class DeclarationError(Exception):
    """A declaration is malformed, or does not fit its Python function."""


@dataclass(frozen=True)
class Parameter:
    name: str
    """Its name in Python."""
    spellings: tuple[str, ...]
    """Its names in C++. Only a struct's field may have several."""
    type: str
    default: str = ""
    length: str = ""
    """Empty unless it is an array."""
    optional: bool = False
    out: bool = False

    @property
    def spelling(self) -> str:
        return self.spellings[0]

    @property
    def reaches_python(self) -> bool:
        return self.name[0].islower() and not self.out


@dataclass(frozen=True)
class Signature:
    template: tuple[Parameter, ...]
    parameters: tuple[Parameter, ...]
    result: str
    aggregate: bool

    def variants(self) -> Iterator["Signature"]:
        """Itself and, if it has optional parameters, itself without them."""
        yield self
        required = tuple(each for each in self.parameters if not each.optional)
        if required != self.parameters:
            yield replace(self, parameters=required)


def cxx_name(declared: type) -> str:
    """The C++ name of a struct or an enumeration."""
    declaration = DECLARATIONS.get(declared)
    if declaration is None:
        return declared.__name__
    names = *declaration.names, *(each.name for each in declaration.overloads)
    return names[0] if names and names[0] else declared.__name__


def alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def implied(function: Callable[..., Any]) -> str:
    """The overload of a call that lists none."""
    parameters = parse("(...)", function).parameters
    template = ["T"] * any(re.search(r"\bT\b", each.type) for each in parameters)
    template += [each.name for each in parameters if each.type == "class"]
    template += ["is_set_mask=true" for each in parameters if each.name == "is_set_mask"]
    return f"<{', '.join(template)}>(...)"


def parse(text: str, function: Callable[..., Any]) -> Signature:
    match = _SIGNATURE.fullmatch(text)
    if not match:
        raise DeclarationError(f"{text!r} is not of the form <template>(parameters) -> result")
    template, listed = _split(match[1] or ""), _split(match[3])
    if "..." in listed:
        at = listed.index("...")
        listed[at : at + 1] = _following(function, listed[:at], template + listed)
    return Signature(
        tuple(_parameter(each, function) for each in template),
        tuple(_parameter(each, function) for each in listed),
        match[4] or "",
        aggregate=match[2] == "{",
    )


def type_of(annotation: Any, integer: str = "int64_t") -> str:
    """The C++ type for an annotation, or for the first alternative of a union."""
    first = alternatives(annotation)[0]
    if first is int:
        return integer
    if first in DECLARATIONS and first.__name__ not in _TYPES:
        return cxx_name(first)
    if getattr(first, "__name__", "") not in _TYPES:
        raise DeclarationError(f"{annotation} implies no C++ type; write one")
    return _TYPES[first.__name__]


def literal(value: Any) -> str:
    if isinstance(value, Enum):
        return f"{cxx_name(type(value))}::{value.name}"
    return str(value).lower()


def _split(text: str) -> list[str]:
    """Split at the commas that are outside any brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<({") - (character in ">)}")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _following(function: Callable[..., Any], before: list[str], named: list[str]) -> list[str]:
    """What `...` stands for: the positional parameters after those before it, if not named."""
    python = inspect.signature(function).parameters.values()
    names = [each.name for each in python if each.kind is each.POSITIONAL_OR_KEYWORD]
    earlier = {place_of(re.split(r"\W", each)[0], function) for each in before}
    taken = {re.split(r"\W", each)[0].lstrip("_") for each in named}
    start = max((index + 1 for index, name in enumerate(names) if name in earlier), default=0)
    return [name for name in names[start:] if name not in taken]


def place_of(name: str, function: Callable[..., Any]) -> str:
    """The Python parameter that receives a C++ one. A count and a mask share one position."""
    python = inspect.signature(function).parameters
    other = {"count": "mask", "mask": "count"}.get(name, "")
    shared = name in python and other in python
    return other if shared and python[name].kind is inspect.Parameter.KEYWORD_ONLY else name


def _parameter(text: str, function: Callable[..., Any]) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise DeclarationError(f"{text!r} is not of the form name: type = default")
    name = match["name"]
    spellings = match["spellings"] or camel_case(name)
    return Parameter(
        name,
        tuple(spellings.split("|")),
        match["type"] or _implied_type(name, function),
        match["default"] or "",
        match["length"] or "",
        optional=bool(match["optional"]),
        out=bool(match["out"]),
    )


def _implied_type(name: str, function: Callable[..., Any]) -> str:
    if name[0].isupper():
        return "class"
    if name == "temp_buffer":
        return "Local<uint8_t>"
    python = inspect.signature(function).parameters.get(name.lstrip("_"))
    if python is None:
        raise DeclarationError(f"Python has no parameter {name}")
    if name == "mask" and Sequence[int] in alternatives(python.annotation):
        return "Mask"
    return type_of(python.annotation, DECLARATIONS[function].integer)
