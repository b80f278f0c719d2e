"""A copy holds its pipe while the data moves, and is complete one latency later."""

from typing import NamedTuple

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.op import CopyWork, Op, Transform
from aicore_sim.timing.core import Core, floats, integers
from aicore_sim.timing.decode import Step
from aicore_sim.timing.memory.banks import tiers
from aicore_sim.timing.memory.gm import CUBE_PORT, ND2NZ_PORT, VECTOR_PORT, Request, Transfer
from aicore_sim.timing.units.unit import Execution, Unit


class CopyCost(NamedTuple):
    way: Request | Transfer
    """What it asks of GM or, between two of the core's own memories, its whole time."""
    cycles: float
    """The least for which it holds the pipe."""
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
        target, work = op.writes[0], op.work if isinstance(op.work, CopyWork) else None
        banks = tiers(op.writes, chip.arch)
        if not op.reads:
            nbytes = work.nbytes if work else target.nbytes
            cycles = nbytes / chip.cube.fill_bytes_per_cycle
            fill = Transfer(cycles, 0.0, chip.cube.fill_latency_cycles)
            return CopyCost(fill, cycles, nbytes, banks)

        source = op.reads[0]
        route, nbytes = kind.route(source.space, target.space), (work or source).nbytes
        cycles = nbytes / route.bytes_per_cycle if route and route.bytes_per_cycle > 0 else 0.0
        if gm := op.gm:
            request = Request(gm, target.in_gm, op.bypass_l2, _port(work, chip, kind), cycles)
            return CopyCost(request, cycles, gm.nbytes, banks)
        if route is None or route.bytes_per_cycle <= 0:
            ends = " -> ".join(chip.arch.memory_name(each.space) for each in (source, target))
            raise UsageError(f'the architecture gives the route "{ends}" no bytes_per_cycle')
        latency = route.latency_cycles
        if work is None:
            cycles = max(cycles, chip.copy.issue_cycles)
        elif work.transform is Transform.IMAGE_TO_COLUMN:
            latency += chip.cube.image_to_column_cycles
        return CopyCost(Transfer(cycles, 0.0, latency), cycles, nbytes, banks)

    def execute(self, position: int, step: Step, now: float, done: float) -> Execution:
        way, _, nbytes, banks = step.cost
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


def _port(work: CopyWork | None, chip: Chip, kind: CoreKind) -> int:
    if work and work.transform is Transform.ND2NZ:
        return ND2NZ_PORT
    has_cube = any(chip.arch.pipes[pipe].unit == "matrix" for pipe in kind.pipes)
    return CUBE_PORT if has_cube else VECTOR_PORT
