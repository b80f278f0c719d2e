"""Changes to where a kernel's data lies, and the search for those that end its bank conflicts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.arch.architecture import Banks
from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT
from aicore_sim.base.phrases import listed
from aicore_sim.program.access import Walk
from aicore_sim.program.op import Location, VectorWork
from aicore_sim.program.stream import Buffer
from aicore_sim.timing.memory.banks import vector_cycles

_MOST_MOVES = 3
_MOST_OPERANDS = 8
_SAMPLE = 4
"""This many repeats are enough to show a pattern's conflicts."""


class Pattern(NamedTuple):
    """The work of a vector instruction on one source line, and how often it runs."""

    where: Location
    work: VectorWork
    runs: int


class Move(NamedTuple):
    """One change to the layout, with the words that suggest it."""

    text: str
    where: Location
    gaps: tuple[tuple[int, int], ...] = ()
    """(address, nbytes): all that lies at the address or above moves up by nbytes."""
    stride: int | None = None
    """If set, operands with this block stride get a stride that is one larger."""
    new_buffer: bool = False
    """It takes another InitBuffer."""


def walks(work: VectorWork) -> tuple[Walk, ...]:
    return (*work.sources, work.destination) if work.destination else work.sources


def rearranged(work: VectorWork, moves: Sequence[Move]) -> VectorWork:
    gaps = [gap for move in moves for gap in move.gaps]
    widened = [move.stride for move in moves]

    def moved(walk: Walk) -> Walk:
        shift = sum(nbytes for start, nbytes in gaps if walk.address >= start)
        stride = walk.block_stride + (walk.block_stride in widened)
        return Walk(walk.address + shift, stride, walk.repeat_stride, walk.blocks)

    return _with_walks(work, moved, work.repeats)


def _with_walks(work: VectorWork, change: Callable[[Walk], Walk], repeats: int) -> VectorWork:
    sources = tuple(map(change, work.sources))
    target = work.destination and change(work.destination)
    return work._replace(repeats=repeats, sources=sources, destination=target)


class BankLayout:
    """One core's buffers in the memory that holds the vector unit's operands."""

    def __init__(self, run: Evidence, space: int, banks: Banks) -> None:
        self._run, self._space, self._banks = run, space, banks
        self._round = banks.groups * BLOCK
        """The bytes in one round of the bank groups."""

    def buffer_at(self, address: int) -> Buffer | None:
        return self._run.buffer_at(self._space, address)

    def conflict(self, work: VectorWork) -> float:
        """The cycles that one instruction loses."""
        return vector_cycles(work, self._run.chip.vector, self._banks)[1]

    def folded(self, work: VectorWork) -> VectorWork:
        """A short instruction with the same conflicts. Many tiles and rows map to the same one."""
        addresses = sorted({walk.address for walk in walks(work)})
        tier_bytes = self._banks.tier_bytes

        def fold(walk: Walk) -> Walk:
            tier, offset = divmod(walk.address, tier_bytes)
            apart = tier_bytes // _MOST_OPERANDS * addresses.index(walk.address)
            phase = (offset - addresses[0]) % self._round
            return Walk(tier * tier_bytes + apart + phase, *walk[1:])

        return _with_walks(work, fold, min(work.repeats, _SAMPLE))

    def search(self, patterns: Sequence[Pattern]) -> list[Move]:
        """A few moves that fit the memory and save the most cycles, chosen greedily."""
        spare = self._run.spare_bytes(self._space)
        init_buffer_cycles = self._run.chip.scalar.init_buffer_cycles

        @cache
        def conflict(work: VectorWork) -> float:
            short = self.folded(work)
            return self.conflict(short) * work.repeats / short.repeats

        def lost(moves: list[Move]) -> float:
            cycles = sum(move.new_buffer for move in moves) * init_buffer_cycles
            return cycles + sum(conflict(rearranged(p.work, moves)) * p.runs for p in patterns)

        def fits(moves: list[Move]) -> bool:
            return sum(gap for move in moves for _, gap in move.gaps) <= spare

        conflicting = [pattern for pattern in patterns if self.conflict(pattern.work)]
        candidates = list(dict.fromkeys(self._candidates(conflicting)))
        chosen: list[Move] = []
        left = at_first = lost(chosen)
        while left and len(chosen) < _MOST_MOVES:
            trials = [[*chosen, move] for move in candidates if move not in chosen]
            best = min(filter(fits, trials), key=lost, default=chosen)
            if left - lost(best) <= 0.05 * at_first:
                break
            chosen, left = best, lost(best)
        return chosen

    def _candidates(self, conflicting: Sequence[Pattern]) -> Iterator[Move]:
        """The moves worth trying, the simplest first."""
        operands = (
            self.buffer_at(walk.address) for each in conflicting for walk in walks(each.work)
        )
        involved = {buffer.name for buffer in operands if buffer}
        owners: dict[str, list[Buffer]] = defaultdict(list)
        for buffer in sorted(self._run.stream.buffers, key=lambda buffer: buffer.address):
            if buffer.space == self._space and buffer.name in involved:
                owners[buffer.name].append(buffer)
        # A TPipe packs its buffers, so only a size or a further buffer can move one of them.
        by_pipe = {op.where for op, _ in self._run.allocations}
        packed = {name: buffers for name, buffers in owners.items() if buffers[0].where in by_pipe}

        yield from self._wider_rows(conflicting)
        yield from self._paddings(packed)
        for name, (first, *_) in owners.items():
            yield from self._shifts(first, name in packed)
        yield from self._splits(conflicting[:4], owners)

    def _wider_rows(self, conflicting: Sequence[Pattern]) -> Iterator[Move]:
        """Pad the rows, wherever a block stride reaches fewer groups than a repeat has blocks."""
        groups = self._banks.groups
        for where, work, _ in conflicting:
            for address, stride, *_ in walks(work):
                if stride and groups // gcd(groups, stride) < BLOCKS_PER_REPEAT:
                    buffer = self.buffer_at(address)
                    text = (
                        f"pad the rows of {buffer.name if buffer else 'the tensor'} by {BLOCK} "
                        f"bytes, so that the block stride is {stride + 1}, not {stride}"
                    )
                    yield Move(text, where, stride=stride)

    def _paddings(self, packed: Mapping[str, list[Buffer]]) -> Iterator[Move]:
        """Add half a round to a buffer, or make its size a whole or a half number of rounds."""
        half = self._round // 2
        for name, buffers in packed.items():
            size = buffers[0].nbytes
            for nbytes in (half, -size % self._round, (half - size) % self._round):
                if nbytes:
                    yield _padding({name: buffers}, nbytes)
        if len(packed) > 1:  # padding each of a queue's two buffers moves the next queue twice
            yield _padding(packed, half // 2)

    def _shifts(self, first: Buffer, is_packed: bool) -> Iterator[Move]:
        """Move a buffer up by half a round, or to the next round, half round or tier."""
        name, address, half = first.name, first.address, self._round // 2
        distances = half, -address % self._round, (half - address) % self._round
        for nbytes in (*distances, -address % self._banks.tier_bytes) if address else ():
            text = f"move {name}, and the tensors above it, up by {nbytes} bytes"
            if is_packed:
                text = f"put an unused TBuf of {nbytes} bytes before {name}"
            if nbytes:
                yield Move(text, first.where, ((address, nbytes),), new_buffer=is_packed)

    def _splits(
        self, conflicting: Sequence[Pattern], owners: Mapping[str, list[Buffer]]
    ) -> Iterator[Move]:
        """Leave half a round between operands that are slices of one buffer."""
        half = self._round // 2
        for where, work, _ in conflicting:
            for below, address in pairwise(sorted({walk.address for walk in walks(work)})):
                if (buffer := self.buffer_at(address)) and buffer.address <= below:
                    offset = address - buffer.address
                    text = f"leave a gap of {half} bytes at byte {offset} of {buffer.name}"
                    gaps = tuple((each.address + offset, half) for each in owners[buffer.name])
                    yield Move(text, where, gaps)


def _padding(owners: Mapping[str, list[Buffer]], nbytes: int) -> Move:
    buffers = [buffer for each in owners.values() for buffer in each]
    each = "each buffer of " if len(buffers) > len(owners) else ""
    gaps = tuple((buffer.address + buffer.nbytes, nbytes) for buffer in buffers)
    return Move(f"pad {each}{listed(owners)} by {nbytes} bytes", buffers[0].where, gaps)
