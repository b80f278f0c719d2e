"""What Scalar reads in a run without values.

What was copied in from an untouched input, or stored by Scalar in UB, is its true value. Any other
float is a stand-in, since floats nearly always just feed arithmetic. Any other integer is likely to
be a count or an address, on which the time depends, so only a run with values will do.
"""

from functools import cache

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.machine.memory.allocation import Allocation, MemoryUser
from aicore_sim.machine.memory.gm import GlobalMemory
from aicore_sim.machine.memory.storage import CLEAN, FRESH, UB, Memory, ValuesNeeded, offsets
from aicore_sim.machine.stream.recorder import COLUMNS
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind, Op

STAND_IN = 1
"""It is safe to divide by, and to take the root or the logarithm of."""

_OWN, _INPUT, _ASSUMED = range(3)
"""Where a byte of UB has its value from. Tiling data counts as the kernel's own."""
_SET_UP = 100
"""The instructions within which a kernel has read its settings."""
_RECENT = 12 * COLUMNS


@cache
def _stand_in(dtype: DataType) -> bytes:
    return np.array([STAND_IN], dtype.numpy).tobytes()


class StandIns:
    """One core's. UB is brought up to date only when Scalar uses it. FRESH tags what is unknown."""

    def __init__(self, core: MemoryUser, gm: GlobalMemory) -> None:
        self._core, self._gm = core, gm
        self._seen = 0
        """The position in the stream up to which UB is up to date."""
        self._sources = bytearray()
        self._streak = 0
        """The stand-ins given since the latest instruction that wrote UB."""

    def provide(
        self, allocation: Allocation, address: int, size: int, dtype: DataType | None
    ) -> None:
        """Make an element fit to be read."""
        memory, is_float = allocation.memory, dtype is not None and dtype.is_float()
        if memory.space >= 0:
            is_known, source = not memory.skipped, self._source(memory.space)
        else:
            if not 0 <= address <= memory.size - size:
                raise ValuesNeeded
            if dtype is not None and is_float and self._was_just_computed(address):
                self._core.journal.stand_ins[self._core.where] = None
                memory.store_element(address, _stand_in(dtype), CLEAN)
                return
            self._catch_up(memory)
            source = self._sources[address]
            is_known = source != _ASSUMED and not memory.load_element(address, size)[1]
        if is_known:
            if source == _INPUT and not is_float and not self._is_a_setting(memory, address):
                self._gm.steers_scalar = True
            return
        if dtype is None or not is_float:
            raise ValuesNeeded
        self._core.journal.stand_ins[self._core.where] = None
        if memory.space < 0 and memory.load_element(address, size)[1]:
            self._assume(memory, address, min(allocation.end, memory.size), dtype)

    def before_store(self, memory: Memory, address: int, size: int) -> None:
        if memory.space >= 0:
            memory.skipped = True
            return
        self._catch_up(memory)
        if 0 <= address <= memory.size - size:
            self._sources[address : address + size] = bytes([_OWN]) * size

    def _is_a_setting(self, memory: Memory, address: int) -> bool:
        """Tiling data under another name: all cores begin by reading the same of it from GM."""
        core, place = self._core, (memory.space, address)
        if memory.space < 0 or len(core) > _SET_UP:
            return False
        settings = self._gm.read_by_first_block
        if core.block == core.sub_block == 0:
            settings.add(place)
        return place in settings

    def _was_just_computed(self, address: int) -> bool:
        """A short cut for the commonest read, such as of a row's sum, outside a scalar loop."""
        core = self._core
        if core.runs_end == len(core.rows):
            return False
        for number in reversed(core.op_numbers(max(len(core.rows) - _RECENT, self._seen))):
            op = core.table.ops[number]
            for target in op.writes:
                if target.space == UB and target.base <= address < target.end:
                    is_surely = address == target.base and not target.runs
                    return is_surely and op.kind is not Kind.COPY and op.call != "SetValue"
        return False

    def _assume(self, ub: Memory, address: int, end: int, dtype: DataType) -> None:
        """A loop over a buffer gets the rest of it at once, so that it can have a window."""
        self._streak += 1
        size, one = dtype.size, _stand_in(dtype)
        if self._streak < 8 or end - address < size:
            ub.store_element(address, one, CLEAN)
            self._sources[address : address + size] = bytes([_ASSUMED]) * size
            return
        assert ub.tags is not None
        rest = slice(address, end - (end - address) % size)
        unknown = ub.tags[rest].reshape(-1, size).any(axis=1)
        ub.data[rest].view(dtype.numpy)[unknown] = STAND_IN
        ub.tags[rest] = CLEAN
        np.frombuffer(self._sources, np.uint8)[rest][unknown.repeat(size)] = _ASSUMED

    def _catch_up(self, ub: Memory) -> None:
        """Go through the latest execution of each op since the last time, in their order."""
        core = self._core
        if ub.tags is None or not self._sources:
            ub.start_tags(FRESH)
            self._sources = bytearray(ub.size)
        latest = core.latest_operands(self._seen)
        self._seen = len(core.rows)
        for number, operand in latest:
            op = core.table.ops[number]
            for target in op.writes:
                if target.space == UB and op.call != "SetValue":
                    self._streak = 0
                    self._replay(ub, op, target, operand)

    def _replay(self, ub: Memory, op: Op, target: Access, operand: int) -> None:
        assert ub.tags is not None
        start, end = max(target.base, 0), min(target.end, ub.size)
        if target.runs or (target.count > 1 and target.stride > target.length):
            places = offsets(target)
            ub.tags[places[(places >= 0) & (places < ub.size)]] = FRESH
        elif start < end:
            ub.tags[start:end] = FRESH
        source = op.gm
        if op.kind is not Kind.COPY or op.work or not source or op in self._gm.padded_on_the_left:
            return
        if source.count == target.count == 1 and not target.runs:
            target = target._replace(length=source.nbytes)  # less what pads it
        memory = self._gm.memories[source.space]
        if source.nbytes == target.nbytes and not memory.skipped and start < end:
            ub.store(target, memory.load(source.at(operand))[0], None)
            self._sources[start:end] = bytes([self._source(source.space)]) * (end - start)

    def _source(self, space: int) -> int:
        return _OWN if "tiling" in self._gm.regions[space].name.lower() else _INPUT
