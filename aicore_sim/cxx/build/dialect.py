"""Turns preprocessed Ascend C into C++. Every line keeps its number."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from aicore_sim.cxx.build.kernel_types import kernel_type
from aicore_sim.cxx.build.syntax.tree import Function, Parameter, Tree
from aicore_sim.cxx.build.syntax.unit import Edit, Unit, closing_bracket, statement_start
from aicore_sim.program.kernel_type import KernelType

_IF = re.compile(r"if(?<!\wif)\s*\((?=[\s(!]*\d)")
_ONLY_NUMBERS = re.compile(r"(?:[\s()|&!=]|\b\d\w*+)*")
_REMAINDER = re.compile(r"%(?!=|\s*(?:\d|\.\.\.))")
_BLOCK_LOCAL = re.compile(r"__BLOCK_LOCAL__[^;=\[{]*\b(\w+)\s*(?:[=\[{][^;]*)?;")
_WORTH_PARSING = re.compile(r"__global__|main(?<!\wmain)\s*\(")

_LIBC = frozenset(
    """abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh div erf erfc exp exp2
    expm1 floor fma fmax fmin fmod gamma hypot index isinf isnan ldexp lgamma log log10 log1p log2
    pow remainder rint round select sin sinh sqrt tan tanh trunc""".split()  # noqa: SIM905
)
"""C functions that an `extern "C"` entry of the same name would clash with."""


class Entry(NamedTuple):
    """A `__global__` function."""

    name: str
    parameters: list[Parameter]
    symbol: str
    """The exported function that calls it with a tuple of arguments; empty for a template."""
    kernel_type: KernelType


class Translation(NamedTuple):
    unit: Unit
    entries: list[Entry]
    has_main: bool


def translate(unit: Unit, instance: str | None = None) -> Translation:
    """The C++ and the entries that it defines. `instance` names a template entry, as
    `add<half>`."""
    edits = [*_launches(unit), *_constant_conditions(unit.code), *_remainders(unit.code)]
    edits += _block_locals(unit.code)
    if not _WORTH_PARSING.search(unit.code):
        return Translation(unit.edited(edits), [], False)
    tree, entries = Tree(unit), []
    for function in tree.entries:
        name = function.name
        edits.append((function.offset, function.offset + len(name), safe_name(name)))
        if function.body is not None:
            if workspace := _workspace(unit.code, function):
                start = function.body[0] + 1
                edits.append((start, start, f" ::aicore_sim::split_workspace({workspace});"))
            callee = _callee(function, instance)
            symbol = f"aicore_sim_entry_{name}" if callee else ""
            declared = kernel_type(unit, function, tree.entries)
            entries.append(Entry(name, function.parameters, symbol, declared))
            if callee and [each.symbol for each in entries].count(symbol) == 1:
                edits.append((function.body[1], function.body[1], _export(symbol, callee)))
    return Translation(unit.edited(edits), entries, tree.has_main)


def _callee(function: Function, instance: str | None) -> str | None:
    """The qualified name that calls an entry. None for a template whose arguments are not given."""
    if function.template is None:
        return f"{function.scope}::{safe_name(function.name)}"
    name, _, arguments = (instance or "").partition("<")
    chosen = name.strip() == function.name
    return f"{function.scope}::{safe_name(function.name)}<{arguments}" if chosen else None


def _workspace(code: str, function: Function) -> str | None:
    """The parameter that `__kfc_workspace__` marks, or that HAVE_WORKSPACE stands for."""
    assert function.body
    start = statement_start(code, function.offset)
    head, parameters = code[start : function.body[0]], function.parameters
    if marked := re.search(r"__kfc_workspace__[^,)]*\b(\w+)\s*[,)]", head):
        parameters = [each for each in parameters if each.name == marked[1]]
    elif from_end := re.search(r"__have_workspace__\((\d)\)", head):
        parameters = parameters[::-1][int(from_end[1]) - 1 :]
    else:
        return None
    named = parameters and re.search(rf"\b{parameters[0].name}\b", head)
    return parameters[0].name if named and parameters[0].type.endswith("*") else None


def _export(symbol: str, callee: str) -> str:
    return (
        f' extern "C" __attribute__((weak)) void {symbol}(void *aicore_sim_arguments)'
        f" {{ ::aicore_sim::invoke(&{callee}, aicore_sim_arguments); }}"
    )


def _constant_conditions(code: str) -> Iterator[Edit]:
    """An `if` that compares numbers, as TILING_KEY_IS does, becomes `if constexpr`.

    So the kernels of the other tiling keys are not instantiated, which is most of the work.
    """
    for found in _IF.finditer(code):
        condition = code[found.end() : closing_bracket(code, found.end() - 1)]
        if "==" in condition and _ONLY_NUMBERS.fullmatch(condition):
            yield found.start(), found.start() + len("if"), "if constexpr"


def _remainders(code: str) -> Iterator[Edit]:
    """Pass each divisor after a `%` through modulus.h, which reports a remainder by zero."""
    for found in _REMAINDER.finditer(code) if "__aicore__" in code else ():
        if not _follows(code, found.start(), "operator", "..."):
            yield found.end(), found.end(), " ::aicore_sim::Modulus() ->* "


def _block_locals(code: str) -> Iterator[Edit]:
    """Follow each `__BLOCK_LOCAL__` variable with an object that keeps a copy for each core."""
    for found in _BLOCK_LOCAL.finditer(code):
        name = found[1]
        keeper = f" inline ::aicore_sim::BlockLocal aicore_sim_{name}(&{name}, sizeof {name});"
        yield found.end(), found.end(), keeper


def _launches(unit: Unit) -> Iterator[Edit]:
    """`<<<` is not C++, so launches are found in the text and not in the tree."""
    code = unit.code
    for launch in re.finditer("<<<", code):
        if not _follows(code, launch.start(), "operator"):
            site = zlib.crc32(ascii(unit.place(launch.start())).encode())
            yield from _launch(code, launch.start(), site)


def _launch(code: str, opening: int, site: int) -> list[Edit]:
    """`f<T><<<n, ...>>>(a)` becomes `launcher<site>("f", <a lambda of f<T>>, n, ...)(a)`.

    `site` is a hash of the line. It finds the same launch in the build for another kind of core.
    """
    closing = re.compile(r">>>\s*\(").search(code, opening)
    before = code[max(opening - 2000, 0) : opening]
    end = len(before.rstrip())
    if before[end - 1 : end] == ">":
        mirrored = before[:end][::-1].translate(str.maketrans("<>", "><"))
        end -= closing_bracket(mirrored, 0) + 1
    callee = re.search(r"(?:(?:\b\w+)?::\s*)*\b(\w+)\s*$", before[max(end - 200, 0) : end])
    if closing is None or callee is None:
        return []
    shift = opening - len(before) + max(end - 200, 0)
    start, name = shift + callee.start(), callee[1]
    head = f'::aicore_sim::launcher<{site}u>("{name}", [&](auto &&...aicore_sim_a) {{ '
    return [
        (start, start, head),
        (shift + callee.start(1), shift + callee.end(1), safe_name(name)),
        (opening, opening + 3, "(aicore_sim_a...); }, "),
        (closing.start(), closing.start() + 3, ")"),
    ]


def _follows(code: str, offset: int, *words: str) -> bool:
    """Whether one of the words comes just before `offset`."""
    return code[max(offset - 16, 0) : offset].rstrip().endswith(words)


def safe_name(name: str) -> str:
    """What an entry is called after rewriting."""
    return f"{name}_kernel" if name in _LIBC else name
