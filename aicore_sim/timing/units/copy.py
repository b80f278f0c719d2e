"""A copy holds its pipe while the data moves, and is complete one latency later."""

from typing import NamedTuple

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.op import Op
from aicore_sim.timing.core import Core, floats, integers
from aicore_sim.timing.decode import Step
from aicore_sim.timing.memory.banks import tiers
from aicore_sim.timing.memory.gm import Request, Transfer
from aicore_sim.timing.units.unit import Execution, Unit


class CopyCost(NamedTuple):
    way: Request | Transfer
    """What it asks of GM or, between two of the core's own memories, its whole time."""
    nbytes: int
    tiers: int
    """The banks that it writes."""


class CopyUnit(Unit):
    def __init__(self, core: Core, pipe: int) -> None:
        super().__init__(core, pipe)
        times = core.trace.times
        self._clock, self._gm, self._stream = core.device.clock, core.device.gm, core.trace.index
        self._offsets = integers(core.trace.stream.operands)
        self._latency, self._contention = floats(times.latency), floats(times.contention)

    @staticmethod
    def cost_of(op: Op, chip: Chip, kind: CoreKind) -> CopyCost:
        (source,), (target,) = op.reads, op.writes
        banks = tiers(op.writes, chip.arch)
        if gm := op.gm:
            return CopyCost(Request(gm, target.in_gm, op.bypass_l2), gm.length * gm.count, banks)
        route = kind.route(source.space, target.space)
        if route is None or route.bytes_per_cycle <= 0:
            ends = " -> ".join(chip.arch.memory_name(each.space) for each in (source, target))
            raise UsageError(f'the architecture gives the route "{ends}" no bytes_per_cycle')
        cycles = max(source.nbytes / route.bytes_per_cycle, chip.copy.issue_cycles)
        return CopyCost(Transfer(cycles, 0.0, route.latency_cycles), source.nbytes, banks)

    def execute(self, position: int, step: Step, now: float, done: float) -> Execution:
        way, nbytes, banks = step.cost
        port = self.core.load_ports[self.pipe] if step.loads else None
        if port:
            port.idle_until = now
        yield self._clock.turn(now, self._stream, position)

        if type(way) is Request:
            blocked = port.blocked if port else 0.0
            way = self._gm.transfer(way, self._offsets[position], self._stream, now, blocked)
        cycles, contention, latency = way
        released = now + (cycles + contention)
        # Data comes back in order, so a quick copy cannot overtake a slow one.
        done += cycles
        if (lost := released + latency - done) > 0:
            done += lost
            self._contention[position] = contention = contention if contention < lost else lost
            self._latency[position] = lost - contention
        if port:
            port.begin(banks, nbytes / (released - now or 1), released, done)
        return released, done
