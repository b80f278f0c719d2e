"""Each distinct call is decoded once, and its steps are executed for every loop and core after.

The body of a `decoded` call checks its arguments, works out the bytes that it touches, and hands
each effect to `core.do` as a step. When the same line makes the call again with the same operands
and mask, only the steps run. They still look for all that can change from one time to the next:
unwritten bytes, the compiler's flags, the bounds of GM and other cores' writes.

A call is decoded afresh each time if its body reports a finding, or reads or records anything
outside a step, as one does that branches on data. So is a library call
with such a call among its steps.
"""

import inspect
import operator
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from enum import Enum
from functools import partial, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.declarations import NAMES
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, is_for_this_core
from aicore_sim.machine.core import Core, Step, current, enter, running
from aicore_sim.program.stream import NO_TILE

P = ParamSpec("P")
R = TypeVar("R")

MOST_KEPT = 1 << 15
"""When a launch has decoded so many calls, it starts again with none."""

_NOWHERE = 99
_PLAIN: frozenset[type] = frozenset({int, bool, type(None), str, DataType})


class Decoded(NamedTuple):
    steps: tuple[Step, ...]
    call: str
    mask: int
    mask_is_count: bool
    """The mask and its mode, as the call leaves them."""
    global_argument: int | None
    """The place of the argument that is a GlobalTensor. Its address is not part of the decode."""
    has_tile: bool
    tile_argument: int | None
    """The place of the argument whose buffer gives the tile. Otherwise the line's round does."""


def decoded(body: Callable[P, None], scalar: str = "") -> Callable[P, None]:
    """`scalar` names a parameter whose value only the steps use, as `core.immediate`."""
    scalar_place = list(inspect.signature(body).parameters).index(scalar) if scalar else _NOWHERE

    @wraps(body)
    def call(*args: Any, **kwargs: Any) -> None:
        core = running.get(None)
        if core is None:
            core = current()
        if not (nested := core.nested):
            core.where = core.locate(2)
        given, names = args, None
        if kwargs:
            given, names = _by_name(core, args, kwargs, scalar)
        if len(args) > scalar_place:
            core.immediate = args[scalar_place]
            given = given[:scalar_place] + given[scalar_place + 1 :]
        parts: list[object] = [body, names, core.where, nested and core.call]
        parts += core.mask, core.mask_is_count, core.stack_start
        for each in given:  # the commonest arguments are frozen here, since a call costs more
            if (kind := type(each)) is LocalTensor:
                buffer = each.allocation
                parts += buffer.extent, buffer.freed_at, each.address, each.nbytes
                parts += each.dtype, each.shape_info
            else:
                parts.append(each if kind is int else _freezers[kind](each))
        key = tuple(parts)
        if nested and scalar and core.on_step:
            core.do(partial(_set_immediate, core.immediate))  # a constant, to the library call
        found: Decoded | None = core.decoded.get(key)
        if found is None:
            if core.relay and core.relay(call, args, kwargs):
                return
            if is_for_this_core(core, NAMES.get(call, body.__name__), given):
                _decode(core, key, given, partial(body, *args, **kwargs))
            return
        steps, core.call, core.mask, core.mask_is_count, in_gm, has_tile, place = found
        if in_gm is not None:
            core.immediate = given[in_gm]
        if nested and core.on_step:
            for step in steps:
                core.do(step)
            return
        if has_tile and not nested:
            core.tile = core.next_round() if place is None else given[place].allocation.tile
        for step in steps:
            step(core)

    return call


def vector_only(body: Callable[P, R]) -> Callable[P, R]:
    """For a vector call that is not `decoded`. On a Cube core it does nothing, and gives 0."""

    @wraps(body)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if current().ub.size:
            return body(*args, **kwargs)
        core = enter(NAMES.get(call, body.__name__))
        core.leave_to_other_kind(core.call)
        return cast(R, 0)

    return call


def with_scalar(name: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    return lambda body: decoded(body, name)


def _by_name(
    core: Core, args: tuple[Any, ...], kwargs: dict[str, Any], scalar: str
) -> tuple[tuple[Any, ...], tuple[str, ...]]:
    """All the arguments but a scalar that is given by name, and the names."""
    if scalar in kwargs:
        core.immediate = kwargs[scalar]
    return args + tuple(value for name, value in kwargs.items() if name != scalar), tuple(kwargs)


def _set_immediate(value: object, core: Core) -> None:
    core.immediate = value


class _Unique:
    """In a key, an argument that nothing later can be taken to equal."""


def _frozen(argument: Any) -> object:
    """Equal only for arguments that mean the same to every call. 0.0 and -0.0 do not."""
    return _freezers[type(argument)](argument)


def _frozen_fields(struct: Any) -> object:
    fields = struct.__dict__.values()
    if _PLAIN.issuperset(map(type, fields)):
        return type(struct), *fields
    return type(struct), *[each if type(each) in _PLAIN else _frozen(each) for each in fields]


class _Freezers(dict[type, Callable[[Any], object]]):
    """How to freeze each type of argument."""

    def __missing__(self, kind: type) -> Callable[[Any], object]:
        choices: list[tuple[bool, Callable[[Any], object]]] = [
            (is_dataclass(kind), _frozen_fields),
            (issubclass(kind, (*_PLAIN, Enum, np.integer, np.bool_)), lambda whole: (kind, whole)),
            (issubclass(kind, float | np.generic), lambda real: (kind, float(real).hex())),
            (kind in (list, tuple), lambda items: (kind, *map(_frozen, items))),
            (True, lambda other: _Unique()),
        ]
        return self.setdefault(kind, next(freezer for suits, freezer in choices if suits))


_freezers = _Freezers(
    {
        int: operator.index,
        LocalTensor: operator.attrgetter(
            "allocation.extent", "allocation.freed_at", "address", "nbytes", "dtype", "shape_info"
        ),
        GlobalTensor: lambda tensor: (tensor.allocation, tensor.dtype, tensor.bypass_l2),
    }
)


def _is_unique(key: object) -> bool:
    return any(map(_is_unique, key)) if type(key) is tuple else type(key) is _Unique


def _decode(
    core: Core, key: tuple[object, ...], given: Sequence[Any], run_body: Callable[[], None]
) -> None:
    """Run a call's body, executing its steps as they come, and keep them if they are all of it."""

    def effects() -> tuple[int, int, int]:
        return len(core.rows), core.scalar_reads, core.journal.noted

    in_gm = next((at for at, each in enumerate(given) if type(each) is GlobalTensor), None)
    if in_gm is not None:
        core.immediate = given[in_gm]
    outer, steps, expected, whole = core.on_step, [], effects(), True

    def on_step(step: Step) -> None:
        nonlocal expected, whole
        whole &= effects() == expected
        steps.append(step)
        core.on_step = outer
        core.do(step)
        core.on_step, expected = on_step, effects()

    nested_calls, core.on_step, core.counted = core.nested_calls, on_step, False
    try:
        run_body()
    finally:
        core.on_step = outer
    whole &= effects() == expected and core.nested_calls == nested_calls + core.nested
    if not whole or _is_unique(key):
        return
    core.nested_calls = nested_calls

    has_tile, place = not core.nested and core.tile != NO_TILE, None
    if has_tile and core.tile_buffer is not None:
        buffers = [getattr(argument, "allocation", None) for argument in given]
        if core.tile_buffer not in buffers:
            return
        place = buffers.index(core.tile_buffer)
    known = core.decoded
    if len(known) >= MOST_KEPT:
        known.clear()
    known[key] = Decoded(
        tuple(steps), core.call, core.mask, core.mask_is_count, in_gm, has_tile, place
    )
