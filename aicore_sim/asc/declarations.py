"""How a call, a struct or an enumeration says that it is public, and what it is in C++.

`python -m codegen` writes the headers, the exports and the reference from these declarations.

An overload is written with the Python function's own parameter names:

    <T, U, is_set_mask=true>(dst, src: Local<U>, round_mode, mask, ...)

Each parameter is passed to the Python parameter of its name, whose annotation gives its C++ type:
a tensor holds T, a float is a T, and an int is an int64_t. A call that lists no overloads has the
one that its Python signature spells out.

    T                        a type, as is any template parameter with a capital
    <dtype>                  a type that Python receives as a DataType
    ...                      the Python parameters that follow
    src: Local<U>            another type: Local<U>, Global<U>, Scalar<U> or any of C++
    shape: uint32_t[2]       an array, which Python receives as a tuple
    count: out uint64_t      a reference that receives the result, or its part of it
    temp_buffer?             two overloads, with the parameter and without
    _is_basic_block: bool    a parameter that Python does not receive
    (...) -> uint32_t        another type for the result
    dst as src0              another name in C++, where Python tells overloads apart by type
    $name                    the call's C++ name

A struct lists its fields likewise: in parentheses if it has a constructor, and in braces if it is
an aggregate. Their names in C++ are in camel case, and `a as b|c` gives a field two. A later list
for the same struct is one more constructor.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from aicore_sim.arch.dtypes import DataType
from aicore_sim.machine.core import Core

Call = Callable[..., Any]
Declared = TypeVar("Declared", bound=Call)
Types = tuple[DataType, ...] | Mapping[str, tuple[DataType, ...]]
"""Element types: the same on every architecture, or by its name with `ALL` for the rest."""

ALL = "*"


class Overload:
    """An overload that needs more than its signature.

    `name` is its C++ name, if that is not the call's. `refuses` maps conditions on its template
    parameters to the features that they ask for and that are not simulated. `body` is its C++
    statements, with `$call` for the call into Python. Any other keyword gives a Python parameter a
    C++ expression.
    """

    def __init__(
        self,
        signature: str,
        /,
        *,
        name: str = "",
        refuses: Mapping[str, str] | None = None,
        body: str = "",
        **arguments: str,
    ) -> None:
        self.signature, self.name, self.body = signature, name, body
        self.refuses, self.arguments = refuses or {}, arguments


@dataclass(frozen=True)
class Declaration:
    names: tuple[str, ...] = ()
    """In C++. There are none for what only Python has, or what the headers have by hand."""
    overloads: tuple[Overload, ...] = ()
    types: Types = ()
    """The element types that it takes. If there are none, it takes any."""
    integer: str = "int64_t"
    """The C++ type of an int."""
    reserved: tuple[str, ...] = ()
    unsimulated: tuple[str, ...] = ()
    """The enumerators that only C++ has."""
    on_host: bool = False
    """The host's headers have this enumeration too."""


DECLARATIONS: dict[Call, Declaration] = {}
NAMES: dict[Call, str] = {}
"""What C++ and the report call each: a body begins with `core = enter(NAMES[itself])`."""


def declare(
    name: str,
    *overloads: str | Overload,
    types: Types = (),
    also: str = "",
) -> Callable[[Declared], Declared]:
    """Declare a call. `also` is a second C++ name for it."""
    names = (name, also) if also else (name,)
    return _register(Declaration(names, _overloads(overloads), types))


def struct(
    *layouts: str | Overload, integer: str = "int64_t", reserved: str = ""
) -> Callable[[Declared], Declared]:
    """Declare a dataclass as a struct of parameters, or as one for each layout.

    Fields are by default wider than on the card, so that a call can narrow them and warn.
    `reserved` lists those that C++ may set, though they have no effect.
    """
    overloads = _overloads(layouts or ("(...)",))
    return _register(Declaration((), overloads, integer=integer, reserved=tuple(reserved.split())))


def enumeration(
    name: str = "", unsimulated: str = "", on_host: bool = False
) -> Callable[[Declared], Declared]:
    """Declare an enumeration. C++ numbers its members in the order of their definition."""
    names, extra = (name,) if name else (), tuple(unsimulated.split())
    return _register(Declaration(names, unsimulated=extra, on_host=on_host))


def public(value: Declared) -> Declared:
    """Export a function or a class for which no C++ is generated."""
    return _register(Declaration())(value)


def count_and_mask(operands: str, types: str = "T") -> tuple[str, str]:
    """The two overloads of most vector calls."""
    return f"<{types}>({operands}, count)", f"<{types}, is_set_mask=true>({operands}, mask, ...)"


def camel_case(name: str) -> str:
    first, *others = name.lstrip("_").split("_")
    return first + "".join(map(str.capitalize, others))


def legal_types(core: Core, declared: Call | Types) -> tuple[DataType, ...]:
    """The element types of a declared call, or of a table of them, on the core's architecture."""
    types = DECLARATIONS[declared].types if callable(declared) else declared
    return types if isinstance(types, tuple) else types.get(core.arch.name, types[ALL])


def _overloads(given: tuple[str | Overload, ...]) -> tuple[Overload, ...]:
    return tuple(Overload(each) if isinstance(each, str) else each for each in given)


def _register(declaration: Declaration) -> Callable[[Declared], Declared]:
    def register(value: Declared) -> Declared:
        DECLARATIONS[value] = declaration
        if declaration.names:
            NAMES[value] = declaration.names[0]
        return value

    return register
