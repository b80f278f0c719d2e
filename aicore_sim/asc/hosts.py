"""How a library call declares its side on the host: scratch sizes, functions and tiling structs.

`python -m codegen` writes the C++. A function's parameters are listed by their C++ names, and the
name gives the type unless one is written before it:

    shape, maskShape     const ge::Shape &
    isReuseSource        bool
    dataType             ge::DataType
    platform             const PlatformAscendC &
    sizes                uint32_t &maxValue, uint32_t &minValue
    tiling               the struct to fill, in the host's form or the kernel's
    any other            uint32_t
"""

from collections.abc import Callable, Sequence
from dataclasses import fields
from math import prod
from typing import NamedTuple, TypeVar

from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.declarations import NAMES, Declared, camel_case, public

Struct = TypeVar("Struct", bound=type)
Sizes = Callable[[Sequence[int], int], tuple[int, int]]
"""The most and the least bytes of scratch space, for a shape and the bytes of an element."""

SOURCE = "shape, typeSize"
USUAL = f"{SOURCE}, isReuseSource"
_DIMS = "shape.GetDims()"


class HostFunction(NamedTuple):
    """`body` is C++ statements, with `$name` for the call's C++ name."""

    result: str
    name: str
    parameters: str
    body: str
    tiling: str = ""


class Tiling(NamedTuple):
    names: tuple[str, ...]
    """In C++."""
    unread: tuple[str, ...]
    """The fields that follow Python's, and that only C++ has."""
    integer: str
    """The C++ type of an int, and of a field with no type."""


SIZES: dict[str, Sizes] = {}
HOST_FUNCTIONS: list[HostFunction] = []
TILINGS: dict[type, Tiling] = {}


def on_host(sizes: Sizes, *functions: HostFunction) -> Callable[[Declared], Declared]:
    """Give a declared call its host functions. In their names too, `$name` is the call's."""

    def register(call: Declared) -> Declared:
        name = NAMES[call]
        SIZES[name] = sizes
        for each in functions:
            HOST_FUNCTIONS.append(HostFunction(*(part.replace("$name", name) for part in each)))
        return call

    return register


def tiling(
    *names: str, unread: Sequence[str] = (), integer: str = "uint32_t"
) -> Callable[[Struct], Struct]:
    """Declare a dataclass as a tiling struct. Its fields are named in C++ by `cxx_names`."""

    def register(struct: Struct) -> Struct:
        TILINGS[struct] = Tiling(names or (struct.__name__,), tuple(unread), integer)
        return public(struct)

    return register


def cxx_names(struct: type) -> dict[str, str]:
    """Each field's name in C++: the "cxx" of its metadata, or else its own in camel case."""
    return {each.name: each.metadata.get("cxx", camel_case(each.name)) for each in fields(struct)}


def by_row(need: Callable[[int, int, int], int]) -> Sizes:
    """For a call that needs `need(columns, itemsize, rows)` bytes for a batch of rows."""

    def sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
        columns = round_up(shape[-1], BLOCK // itemsize)
        return need(columns, itemsize, prod(shape[:-1])), need(columns, itemsize, 1)

    return sizes


def max_min(
    parameters: str = f"{USUAL}, sizes",
    *,
    name: str = "Get$nameMaxMinTmpSize",
    dims: str = _DIMS,
    size: str = "typeSize",
    call: str = '"$name"',
) -> HostFunction:
    """The function that gives both sizes. `dims`, `size` and `call` are C++ expressions."""
    body = f"return scratch({call}, {dims}, {size}).into(maxValue, minValue);"
    return HostFunction("bool", name, parameters, body)


def max_and_min(
    parameters: str = USUAL, stem: str = "$name", size: str = "typeSize", call: str = '"$name"'
) -> list[HostFunction]:
    """The two functions that each return one size."""
    both = f"scratch({call}, {_DIMS}, {size})"
    return [
        HostFunction("uint32_t", f"Get{stem}{end}TmpSize", parameters, f"return {both}.{field};")
        for end, field in (("Max", "most"), ("Min", "least"))
    ]


def size_factor(
    parameters: str = "typeSize", stem: str = "$name", size: str = "typeSize"
) -> HostFunction:
    """The function that gives the most scratch space in multiples of the source."""
    return HostFunction(
        "void",
        f"Get{stem}TmpBufferFactorSize",
        ", ".join(filter(None, [parameters, "uint32_t &nodes, uint32_t &extraBuf"])),
        f'scratch_factor("$name", {size}, nodes, extraBuf);',
    )


def fills(name: str, parameters: str, struct: str, value: str, dims: str = "") -> HostFunction:
    """The function that sets a tiling. With `dims` it says whether `scratchSize` is enough."""
    body = f"tiling.set({value});"
    if dims:
        body += f'\nreturn scratchSize >= scratch("$name", {dims}, typeSize).least;'
    return HostFunction("bool" if dims else "void", name, parameters, body, struct)
