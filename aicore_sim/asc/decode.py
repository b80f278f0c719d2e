"""Each distinct call is decoded once, and its steps are executed for every loop and core after.

The body of a `decoded` call checks its arguments, works out the bytes that it touches, and hands
each effect to `core.do` as a step. When the same line makes the call again with the same operands
and mask, only the steps run. They still look for all that can change from one time to the next:
unwritten bytes, the compiler's flags, the bounds of GM and other cores' writes.

A call is decoded afresh each time if its body reports a finding, or reads or records anything
outside a step, as one does that branches on data. So is one that is given a freed buffer, and a
library call with such a call among its steps.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple, ParamSpec

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, ShapeInfo
from aicore_sim.machine.core import Core, Step, current, running
from aicore_sim.program.stream import NO_TILE

P = ParamSpec("P")

MOST_KEPT = 1 << 15
"""When a launch has decoded so many calls, it starts again with none."""

_PLAIN = {int, bool, type(None), str, DataType}
_WHOLE, _REAL = (Enum, np.integer, np.bool_), (float, np.generic)


class Decoded(NamedTuple):
    steps: tuple[Step, ...]
    call: str
    mask: int
    mask_is_count: bool
    """The mask and its mode, as the call leaves them."""
    has_tile: bool
    tile_argument: int | None
    """The place of the argument whose buffer gives the tile. Otherwise the line's round does."""


def decoded(body: Callable[P, None], scalar: str = "") -> Callable[P, None]:
    """`scalar` names a parameter whose value only the steps use, as `core.immediate`."""
    scalar_place = list(inspect.signature(body).parameters).index(scalar) if scalar else -1

    @functools.wraps(body)
    def call(*args: Any, **kwargs: Any) -> None:
        core = running.get(None)
        if core is None:
            core = current()
        if nested := core.nested:
            key = [body, core.where, core.call, core.mask, core.mask_is_count, core.stack_start]
        else:
            core.where = where = core.locate(2)
            key = [body, where, None, core.mask, core.mask_is_count, core.stack_start]

        given = args
        if kwargs:
            key += kwargs
            given += tuple(value for name, value in kwargs.items() if name != scalar)
        if scalar:
            if len(args) > scalar_place:
                core.immediate = args[scalar_place]
                given = given[:scalar_place] + given[scalar_place + 1 :]
            else:
                core.immediate = kwargs.get(scalar)
        for argument in given:
            kind = type(argument)
            if kind is LocalTensor and not (argument.allocation.freed_at or argument.shape_info):
                key += argument.allocation.extent, argument.address, argument.nbytes, argument.dtype
            elif kind is int:
                key.append(argument)
            elif kind is GlobalTensor:
                core.immediate = argument
                key += argument.allocation, argument.dtype, argument.bypass_l2
            else:
                key.append(_frozen(argument))

        if nested and core.on_step is not None:
            _within_a_decode(core, bool(scalar))
        found: Decoded | None = core.device.decoded.get(whole_key := tuple(key))
        if found is None:
            _decode(core, whole_key, given, lambda: body(*args, **kwargs))
            return
        steps, core.call, core.mask, core.mask_is_count, has_tile, place = found
        if nested:
            for step in steps:
                core.do(step)
            return
        if has_tile:
            core.tile = core.next_round() if place is None else given[place].allocation.tile
        for step in steps:
            step(core)

    return call


def with_scalar(name: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    return lambda body: decoded(body, name)


class _Unique:
    """In a key, an argument that nothing later can be taken to equal."""


def _frozen(argument: Any) -> object:
    """Equal only for arguments that mean the same to every call. 0.0 and -0.0 do not."""
    kind = type(argument)
    if hasattr(kind, "__dataclass_fields__") or kind is ShapeInfo:
        fields = vars(argument).values()
        return kind, *(fields if _PLAIN.issuperset(map(type, fields)) else map(_frozen, fields))
    if kind in _PLAIN or isinstance(argument, _WHOLE):
        return kind, argument
    if isinstance(argument, _REAL):
        return kind, float(argument).hex()
    if kind is list or kind is tuple:
        return kind, *map(_frozen, argument)
    if kind is LocalTensor and not argument.allocation.freed_at:
        place = argument.allocation.extent, argument.address, argument.nbytes, argument.dtype
        return place, _frozen(argument.shape_info)
    return _Unique()


def _is_unique(key: object) -> bool:
    return any(map(_is_unique, key)) if type(key) is tuple else type(key) is _Unique


def _within_a_decode(core: Core, has_scalar: bool) -> None:
    """To a library call, the scalar of one of its steps is a constant."""
    if has_scalar:
        immediate = core.immediate
        core.do(lambda core: setattr(core, "immediate", immediate))


def _decode(
    core: Core, key: tuple[object, ...], given: Sequence[Any], run_body: Callable[[], None]
) -> None:
    """Run a call's body, executing its steps as they come, and keep them if they are all of it."""

    def effects() -> tuple[int, int, int]:
        return len(core.rows), core.scalar_reads, core.journal.noted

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
    known = core.device.decoded
    if len(known) >= MOST_KEPT:
        known.clear()
    known[key] = Decoded(tuple(steps), core.call, core.mask, core.mask_is_count, has_tile, place)
