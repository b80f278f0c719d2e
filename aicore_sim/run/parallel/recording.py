"""Decides whether to fork workers, what each one records, and whether their shares can be used."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import count, pairwise
from typing import TYPE_CHECKING

import numpy as np

from aicore_sim.asc.sync.cross_core import report_unanswered_flags
from aicore_sim.machine.memory.storage import Memory
from aicore_sim.run.parallel.footprint import Blocks
from aicore_sim.run.parallel.share import Fork, Share, mark_clean, written_bytes, written_tags
from aicore_sim.run.parallel.side_effects import Surroundings
from aicore_sim.run.recording import Recording, named_arguments

if TYPE_CHECKING:
    from aicore_sim.run.parallel.worker import Worker

SECONDS_TO_FORK = 0.06
SECONDS_A_BYTE = 4e-9
"""What must be left to record, for a worker and for each byte that it will have to send back."""
_MOST_INTERVALS = 1 << 20
"""Output in more pieces than this takes too long to compare and to send."""
_PATIENCE = 20
"""A worker that takes this many times as long as foreseen may be in a loop that never ends."""
_TOKENS_A_BLOCK = 1 << 40


class ParallelRecording(Recording):
    def _turns(self, blocks: range) -> Generator[int, None, None]:
        """The first block also decodes the calls, so it is the second that shows the pace."""
        yield from super()._turns(blocks[:1])
        noted, began = self._journal.noted, time.perf_counter()
        yield from super()._turns(blocks[1:2])
        pace, rest = time.perf_counter() - began, blocks[2:]
        if self._journal.noted == noted and (shares := self._divide(rest, pace)):
            rest = yield from self._turns_beside_workers(shares, pace)
        yield from super()._turns(rest)

    def _divide(self, rest: range, pace: float) -> list[range]:
        """A share for each processor, if the first two blocks suggest that it would pay."""
        if pace * len(rest) < SECONDS_TO_FORK or not self.device.source.shows_raw_accesses:
            return []
        from aicore_sim.run.parallel.worker import usable_processors  # slow to import

        processors = min(usable_processors(), len(rest))
        if processors < 2 or not self.has_finished(range(2)):
            return []
        first, second = (self._blocks([block], len(self.device.gm.regions)) for block in range(2))
        pieces = [ends - starts for starts, ends in second.written.values()]
        nbytes = sum(map(np.sum, pieces)) if self.device.values else 0
        if (
            pace < SECONDS_TO_FORK / len(rest) + SECONDS_A_BYTE * nbytes
            or sum(map(len, pieces)) * len(rest) > _MOST_INTERVALS
            or self.issued * self.device.blocks > 2 * self._limit
            or second.depend_on([first])
        ):
            return []
        edges = (len(rest) * share // processors for share in range(processors + 1))
        return [rest[start:end] for start, end in pairwise(edges)]

    def _turns_beside_workers(
        self, shares: list[range], pace: float
    ) -> Generator[int, None, range]:
        """Record the first share here. The result is the blocks that are still to be recorded."""
        from aicore_sim.run.parallel.worker import Worker

        own, *others = shares
        fork = Fork.of(self.device)
        with ExitStack() as stack:
            workers = []
            for blocks in others:
                seconds = 2 + _PATIENCE * pace * len(blocks)
                try:
                    worker = Worker(partial(self._record_share, blocks, fork), seconds)
                except OSError:  # the machine has no room for another process
                    return range(own.start, self.device.blocks)
                workers.append(stack.enter_context(closing(worker)))
            yield from super()._turns(own)
            is_sound = self.has_finished(range(own.stop)) and not fork.is_outdated(self.device)
            if is_sound and self._adopt(workers, own, fork):
                return range(0)
        return range(own.stop, self.device.blocks)

    def _record_share(self, blocks: range, fork: Fork) -> tuple[Share, Iterator[memoryview]] | None:
        """In a worker. None if the blocks have done anything that a Share cannot carry."""
        device, noted = self.device, self._journal.noted
        surroundings = Surroundings(self._own_objects())
        device.exchange.start_apart(count(blocks.start * _TOKENS_A_BLOCK))
        self._left.clear()
        with device.source.in_worker():
            device.scheduler.advance(self._run_core, super()._turns(blocks))
        streams = self.finished_streams(blocks)
        if not self.has_finished(blocks) or not device.exchange.stays_among(streams):
            return None
        report_unanswered_flags(device, list(streams.values()))
        written = self._blocks(blocks, fork.regions).written
        if (
            self._journal.noted != noted
            or fork.is_outdated(device)
            or not surroundings.is_whole
            or surroundings.have_changed()
            or any(map(_may_be_shared, device.gm.memories[fork.regions :]))
            or any(map(np.count_nonzero, written_tags(device, written)))
        ):
            return None
        device.exchange.insert_signals(streams, device.table)
        return Share.of(device, fork, streams, self._left), written_bytes(device, written)

    def _adopt(self, workers: list["Worker[Share]"], own: range, fork: Fork) -> bool:
        """All the shares or none, since a block recorded here could not wait for one of theirs."""
        device, issued = self.device, self.issued
        shares, earlier = [], [self._blocks(own, fork.regions)]
        for worker in workers:
            if (share := worker.result()) is None:
                return False
            ops = device.table.ops[: fork.ops] + share.ops
            blocks = Blocks(device, ops, share.streams.values(), fork.regions)
            issued += sum(map(len, share.streams.values()))
            if issued > self._limit or blocks.depend_on(earlier):
                return False
            shares.append(share)
            earlier.append(blocks)
        for worker, share, blocks in zip(workers, shares, earlier[1:], strict=True):
            worker.read_into(written_bytes(device, blocks.written))
            mark_clean(device, blocks.written)
            self._cores |= share.join(device)
            self._left |= share.registers
        return True

    def _own_objects(self) -> Iterable[object]:
        """A Python kernel, and those of its arguments that are not GM."""
        if self._launch.source:
            return ()
        arguments = named_arguments(self._launch).values()
        return self._launch.kernel, *(a for a in arguments if not isinstance(a, np.ndarray))

    def _blocks(self, blocks: Iterable[int], regions: int) -> Blocks:
        streams = self.finished_streams(blocks).values()
        return Blocks(self.device, self.device.table.ops, streams, regions)


def _may_be_shared(memory: Memory) -> bool:
    """Of a region that a worker has added. One that is only read may be a table for all cores."""
    return memory.size > 0 and not (memory.stored or memory.skipped)
