"""Changes to where a kernel's data lies in UB, and the search for those that end its conflicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from aicore_sim.analysis.remedies.evidence import Evidence, listed
from aicore_sim.arch.language import BLOCK
from aicore_sim.program.access import Walk
from aicore_sim.program.instruction import Vector
from aicore_sim.program.op import Location
from aicore_sim.program.stream import Buffer
from aicore_sim.timing.banks import GROUPS, TIER, vector_cycles

ROUND = GROUPS * BLOCK
"""The bytes in one round of the groups."""

_MOST_MOVES = 3
_SAMPLE = 4
"""Repeats enough to show a pattern's conflicts."""


class Move(NamedTuple):
    text: str
    where: Location
    gaps: tuple[tuple[int, int], ...] = ()
    """(address, nbytes): all that lies at the address or above moves up by nbytes."""
    stride: int | None = None
    """A block stride that grows by one."""
    new_buffer: bool = False
    """It takes another InitBuffer."""


def rearranged(instruction: Vector, moves: Sequence[Move]) -> Vector:
    def moved(walk: Walk) -> Walk:
        shift = sum(gap for move in moves for start, gap in move.gaps if walk.address >= start)
        wider = any(move.stride == walk.block_stride for move in moves)
        return Walk(walk.address + shift, walk.block_stride + wider, *walk[2:])

    target = instruction.destination and moved(instruction.destination)
    return replace(instruction, sources=tuple(map(moved, instruction.sources)), destination=target)


def walks(instruction: Vector) -> tuple[Walk, ...]:
    return (*instruction.sources, *filter(None, [instruction.destination]))


def folded(instruction: Vector) -> Vector:
    """A short instruction that meets the same banks. Tiles and rows fold onto a few of these."""
    addresses = sorted({walk.address for walk in walks(instruction)})

    def fold(walk: Walk) -> Walk:
        tier, offset = divmod(walk.address, TIER)
        apart = 8192 * addresses.index(walk.address)
        return Walk(tier * TIER + apart + (offset - addresses[0]) % ROUND, *walk[1:])

    return replace(
        instruction,
        repeats=min(instruction.repeats, _SAMPLE),
        sources=tuple(map(fold, instruction.sources)),
        destination=instruction.destination and fold(instruction.destination),
    )


def search(run: Evidence, patterns: Sequence[tuple[Vector, int]]) -> list[Move]:
    """A few moves that fit UB and save V the most. Each pattern comes with its count."""

    def lost(moves: list[Move]) -> float:
        cycles = sum(move.new_buffer for move in moves) * run.chip.scalar.init_buffer_cycles
        for instruction, count in patterns:
            short = folded(rearranged(instruction, moves))
            conflict = vector_cycles(short, run.chip.vector)[1]
            cycles += conflict * count * instruction.repeats / short.repeats
        return cycles

    def fits(moves: list[Move]) -> bool:
        extra = sum(gap for move in moves for _, gap in move.gaps)
        return run.stream.ub_bytes + extra <= run.chip.ub_bytes

    guilty = [each for each, _ in patterns if vector_cycles(each, run.chip.vector)[1]]
    candidates = list(dict.fromkeys(_candidates(run, guilty)))
    chosen: list[Move] = []
    left = at_first = lost(chosen)
    while left and len(chosen) < _MOST_MOVES:
        trials = [[*chosen, move] for move in candidates if move not in chosen]
        best = min(filter(fits, trials), key=lost, default=chosen)
        if left - lost(best) <= 0.05 * at_first:
            break
        chosen, left = best, lost(best)
    return chosen


def _candidates(run: Evidence, guilty: Sequence[Vector]) -> Iterator[Move]:
    """The moves worth trying, the simplest first."""
    owners: dict[str, list[Buffer]] = defaultdict(list)
    for part in sorted(run.stream.buffers, key=lambda part: part.address):
        owners[part.name].append(part)
    operands = [(walk, each) for each in guilty for walk in walks(each)]
    involved = {buffer.name for walk, _ in operands if (buffer := run.buffer_at(walk.address))}
    owners = {name: buffers for name, buffers in owners.items() if name in involved}
    by_pipe = {each.where for each in run.allocations}
    packed = {name: buffers for name, buffers in owners.items() if buffers[0].where in by_pipe}

    for walk, each in operands:
        if walk.block_stride and walk.block_stride % 4 == 0:
            buffer, stride = run.buffer_at(walk.address), walk.block_stride
            text = (
                f"pad the rows of {buffer.name if buffer else 'the tensor'} by {BLOCK} bytes, "
                f"so that the block stride is {stride + 1}, not {stride}"
            )
            yield Move(text, each.where, stride=stride)
    for name, buffers in packed.items():
        for nbytes in dict.fromkeys(
            [ROUND // 2, _to_round(buffers[0]), _to_round(buffers[0], 256)]
        ):
            if nbytes:
                yield _padding({name: buffers}, nbytes)
    if len(packed) > 1:  # padding each of a queue's two buffers puts the next queue twice as far
        yield _padding(packed, ROUND // 4)
    for name, (first, *_) in owners.items():
        distances = ROUND // 2, -first.address % ROUND, (ROUND // 2 - first.address) % ROUND
        for nbytes in (*distances, -first.address % TIER) if first.address else ():
            text = f"move {name}, and the tensors above it, up by {nbytes} bytes"
            if name in packed:
                text = f"put an unused TBuf of {nbytes} bytes before {name}"
            if nbytes:
                yield Move(text, first.where, ((first.address, nbytes),), None, name in packed)
    for each in guilty[:4]:  # operands that are slices of one buffer
        addresses = sorted({walk.address for walk in walks(each)})
        for below, address in pairwise(addresses):
            if (buffer := run.buffer_at(address)) and buffer.address <= below:
                yield _split(owners[buffer.name], address - buffer.address, each.where)


def _to_round(buffer: Buffer, phase: int = 0) -> int:
    """The padding after which the next buffer starts `phase` bytes further round the groups."""
    return (phase - buffer.nbytes) % ROUND


def _padding(owners: Mapping[str, list[Buffer]], nbytes: int) -> Move:
    buffers = [buffer for each in owners.values() for buffer in each]
    each = "each buffer of " if len(buffers) > len(owners) else ""
    gaps = tuple((buffer.address + buffer.nbytes, nbytes) for buffer in buffers)
    return Move(f"pad {each}{listed(owners)} by {nbytes} bytes", buffers[0].where, gaps)


def _split(buffers: list[Buffer], offset: int, where: Location) -> Move:
    text = f"leave a gap of {ROUND // 2} bytes at byte {offset} of {buffers[0].name}"
    return Move(text, where, tuple((buffer.address + offset, ROUND // 2) for buffer in buffers))
