"""Which of an event's inputs make one element of its result."""

import linecache
import re
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import BIT, DataType
from aicore_sim.run.debug.history import Event, is_shuffle
from aicore_sim.run.debug.parts import Ints, Part, Spot, is_finite, is_same

_MOST_SCALAR_LINES = 3
_NUMBER = re.compile(r"(?<![\w.])\d+\.?\d*(?:[eE][-+]?\d+)?")


class Source(NamedTuple):
    part: Part
    places: Ints
    dtype: DataType
    is_used: bool = True
    """False for the operand that a Select does not choose."""


def sources_of(event: Event, result: Spot) -> tuple[list[Source], str]:
    """The sources, and what is uncertain about them."""
    if event.write is None:
        return [Source(result.part, np.array([result.place]), result.dtype)], ""
    index, within = divmod(result.place, event.write.dtype.bits)
    if is_shuffle(event.op) and not all(part.feeds for part in event.reads):
        return _by_value(event.reads, result)
    sources, doubt = [], ""
    for part in event.reads:
        if part.feeds is not None:
            indices = np.atleast_1d(np.asarray(part.feeds(index), np.int64))
        elif part.size == event.write.size:
            indices = np.array([index])
        else:
            indices = np.arange(part.size)
            doubt = f"which elements of {part.buffer.name} it uses is not recorded"
        places = indices * part.dtype.bits
        if event.copies and len(indices):
            sources.append(Source(part, places + within, result.dtype))
        elif len(indices):
            sources.append(Source(part, places, part.dtype))
    if event.reads and not sources:
        doubt = "it is padding"
    elif not event.reads and event.scalar is None and event.call == "GetCmpMask":
        doubt = "the compare-mask register is not followed"
    elif event.call == "Select" and not event.nested and sources and sources[0].dtype is not BIT:
        doubt = "its bits are in the compare-mask register, which is not followed"
    return _selected(sources), doubt


def _selected(sources: list[Source]) -> list[Source]:
    """Mark the operand that a Select did not choose. It reads its bits, and then the two
    choices."""
    if len(sources) < 2 or sources[0].dtype is not BIT:
        return sources
    bits, *choices = sources
    chosen = 1 - int(bits.part.values(bits.places, BIT)[0])
    return [bits, *(each._replace(is_used=at == chosen) for at, each in enumerate(choices))]


def _by_value(parts: tuple[Part, ...], result: Spot) -> tuple[list[Source], str]:
    """Find the source by its value, for calls that reorder their elements, as a sort does."""
    found = []
    for part in parts:
        places = np.arange(0, 8 * len(part.data), result.dtype.bits)
        values, wanted = part.values(places, result.dtype), result.value
        equal = places[(values == wanted) | ((values != values) & (wanted != wanted))]
        found += [Source(part, equal[at : at + 1], result.dtype) for at in range(len(equal[:2]))]
    if not found:
        return [], "where it took the element from is not recorded"
    return found[:1], "several elements have this value, and this is the first" if found[1:] else ""


def taken_value(read: Event, user: DataType) -> Spot:
    """What Scalar has read. A raw word is shown in its user's type, unless it is a small count."""
    [part] = read.reads
    word = Spot(part, 0, part.dtype)
    is_alike = read.copies and user.bits == part.dtype.bits
    is_count = is_alike and user.floating and word.value < 1 << user.bits - 9
    return word._replace(dtype=user) if is_alike and not is_count else word


def scalar_sources(event: Event, value: Any, dtype: DataType) -> tuple[list[Event], str]:
    """The reads that a scalar may come from, and a note if that is a guess. Scalar's arithmetic is
    the kernel's own code, which is not recorded."""
    if not event.taken:
        return [], ""
    code = linecache.getline(*event.where)
    is_literal = any(float(text) == abs(value) for text in _NUMBER.findall(code))
    if is_literal and event.taken[0].where != event.where and not event.nested:
        return [], ""
    values = [taken_value(read, dtype).value for read in event.taken]
    for read, taken in zip(event.taken, values, strict=True):
        if is_same(taken, value):
            return [read], ""
    by_line: dict[object, Event] = {}
    ranked = sorted(zip(event.taken, values, strict=True), key=lambda pair: is_finite(pair[1]))
    for read, _ in ranked:
        by_line.setdefault((read.where, read.reads[0].buffer.name), read)
    reads = list(by_line.values())[:_MOST_SCALAR_LINES]
    lines = ", ".join(map(str, sorted({read.where.line for read in reads})))
    return reads, f"Scalar's arithmetic is not recorded; before this it read at line {lines}"
