"""What Scalar did. It notes one time for each instruction, and the rest follows from those."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.instruction import Pipe
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.decode import ACCESS, END, NO_SITE, Decoder, op_columns
from aicore_sim.timing.log import BUSY, PIPES, Log, Rows, joined, rows
from aicore_sim.timing.sync import NOBODY


class ScalarHistory:
    """For several blocks. Each has a step for every instruction, and then one for its END."""

    def __init__(self, logs: Sequence[Log], decoder: Decoder) -> None:
        ops = [*decoder.ops, END]
        kinds, cycles, pipes, causes, sites = op_columns(
            ops, "kind", "cycles", "pipe", "cause", "site"
        )
        steps = np.concatenate([part for log in logs for part in (log.ops, [len(ops) - 1])])
        self.block = np.repeat(np.arange(len(logs)), [len(log.sent) for log in logs])
        """For each step, an index into `logs`."""
        self._firsts = np.searchsorted(self.block, np.arange(len(logs)))
        self._ready = [log.ready for log in logs]

        sent = joined(log.sent for log in logs)
        before = np.roll(sent, 1)
        before[self._firsts] = self._ready
        self._worked = np.where((kinds == ACCESS)[steps], sent, before + cycles[steps])

        # A step that took longer than its work ended in a wait: for room in the queue of its
        # pipe or, if that is Scalar itself, for a sender that the log names.
        waits = np.flatnonzero(sent > self._worked)
        held, block = steps[waits], self.block[waits]
        own = pipes[held] == Pipe.S.value
        for number in np.flatnonzero(np.bincount(held[~own])):
            causes[number] = Stall.QUEUE_FULL.value
            sites[number] = decoder.site_of_full_queue(ops[number])
        self._lane = block * PIPES + Pipe.S.value
        self._since, self._until = self._worked[waits], sent[waits]
        self._cause, self._site = causes[held], sites[held]
        cores = np.array([log.block for log in logs])
        self._sender = np.stack([cores[block], pipes[held], self._until])
        self._sender[:, own] = rows([log.senders for log in logs], 3)[1]

    def calls(self) -> NDArray[np.float64]:
        """When each block's start-up was over, and then the work on each of its instructions."""
        ends = np.roll(self._worked, 1)
        ends[self._firsts] = self._ready
        return ends

    def periods(self) -> Rows:
        """Up to each block's last wait: one of work and one of waiting, in turn."""
        pairs = np.empty((3, len(self._lane), 2))
        pairs[0, :, 0], pairs[1, :, 0], pairs[2, :, 0] = self._since, BUSY, NO_SITE
        pairs[:, :, 1] = self._until, self._cause, self._site
        return self._lane.repeat(2), pairs.reshape(3, -1)

    def links(self) -> Rows:
        known = self._sender[0] != NOBODY
        links = np.vstack([self._until, self._cause, self._site, self._sender])
        return self._lane[known], links[:, known]
