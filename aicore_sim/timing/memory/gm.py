"""GM as the copy pipes see it: a port on each core, and bandwidth that all cores share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from math import gcd
from typing import NamedTuple

import numpy as np

from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import BLOCK
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind
from aicore_sim.program.stream import Program, Region
from aicore_sim.timing.memory.hbm import Channel, Hbm
from aicore_sim.timing.memory.l2 import L2, Found

VECTOR_PORT, CUBE_PORT, ND2NZ_PORT = range(3)
"""The ways from a core to GM. The last is the Cube core's port, with ND2NZ behind it."""


class Request(NamedTuple):
    """What a copy asks of GM, counting from its instruction's offset."""

    access: Access
    write: bool
    bypass_l2: bool
    port: int = VECTOR_PORT
    least_cycles: float = 0.0
    """What its end inside the core needs, however quick GM is."""


class Demand(NamedTuple):
    """What a copy needs with the chip to itself."""

    cycles: float
    latency: float
    l2_bytes: float
    hbm_bytes: float
    missed: float
    """The share of it that L2 lacks."""
    merges: bool
    """Whether it writes part of a block, which memory has to merge with the rest."""


class Transfer(NamedTuple):
    cycles: float
    """For which a copy holds its pipe on an idle chip."""
    contention: float
    """The further cycles for which other traffic makes it hold the pipe."""
    latency: float
    """From then until it is complete."""


class Port:
    """What a copy costs with the chip to itself."""

    def __init__(self, chip: Chip, way: int = VECTOR_PORT) -> None:
        copy, timing, cube = chip.copy, chip.memory, chip.cube
        self._bypass_burst_cycles = copy.burst_cycles
        if way != VECTOR_PORT:
            timing = replace(timing, write_latency_ns=cube.write_latency_ns)
            copy = replace(
                copy,
                burst_cycles=cube.burst_cycles,
                write_bytes_per_cycle=cube.write_bytes_per_cycle,
                miss_gb_per_s=cube.miss_gb_per_s,
            )
        if way == ND2NZ_PORT:  # it asks for a row in pieces, and each then straddles two sectors
            copy = replace(copy, misaligned_cost=1, read_bytes_per_cycle=cube.nd2nz_bytes_per_cycle)
        self._copy, self._timing = copy, timing
        self._sector = chip.arch.gm.sector_bytes
        per_ns = chip.clock_mhz / 1000  # and a GB/s is a byte per nanosecond
        self._l2_latency = timing.l2_latency_ns * per_ns
        self._hbm_latency = timing.hbm_latency_ns * per_ns
        self._write_latency = timing.write_latency_ns * per_ns
        self._hit_haste = min(timing.l2_latency_ns / (timing.hbm_latency_ns or 1), 1)
        self._hit_cycles = 1 / copy.read_bytes_per_cycle
        self._miss_cycles = max(per_ns / copy.miss_gb_per_s, self._hit_cycles)
        self._write_cycles = 1 / copy.write_bytes_per_cycle
        self._pads = way == VECTOR_PORT
        self._partial_cycles = copy.partial_read_cycles, copy.partial_write_ns * per_ns

    def demand(
        self,
        write: bool,
        offset: int,
        length: int,
        stride: int,
        bursts: int,
        found: Found | None,
        blocked: float,
    ) -> Demand:
        """For a copy that starts `offset` bytes into a sector. `found` is L2's answer, if asked."""
        port, timing, sector = self._copy, self._timing, self._sector
        inflation = 1 + min(blocked / (bursts * length), 1)
        if offset or stride % sector:
            inflation += port.misaligned_cost * _misaligned(offset, stride % sector, bursts, sector)
        traffic = bursts * -(-length // sector) * sector * inflation

        if found is None:
            missed = 1.0
            hbm_bytes = traffic + bursts * timing.bypass_burst_bytes
        else:
            sectors, absent, written_back = found
            hbm_bytes = written_back * sector * timing.write_back_cost
            missed = 0.0
            if absent and not write:  # a write takes its sectors without fetching them
                missed = absent / sectors
                hbm_bytes += absent * sector * inflation

        if write:
            cycles = traffic * self._write_cycles
            traffic *= timing.l2_write_cost
            latency = self._hbm_latency if missed else self._write_latency
        else:
            cycles = traffic * (missed * self._miss_cycles + (1 - missed) * self._hit_cycles)
            latency = self._hbm_latency if missed else self._l2_latency
        # A core has only so many requests under way, so quicker answers let it ask more often.
        burst_cycles = self._bypass_burst_cycles if found is None else port.burst_cycles
        burst_cycles *= missed + (1 - missed) * self._hit_haste
        cycles = max(cycles, port.issue_cycles, bursts * burst_cycles)
        partial = 0.0
        if self._pads:  # a burst that starts or ends inside a block is handled by itself
            partial = 1.0 if length % BLOCK else _misaligned(offset, stride % BLOCK, bursts, BLOCK)
            cycles = max(cycles, bursts * partial * self._partial_cycles[write])
        return Demand(cycles, latency, traffic, hbm_bytes, missed, write and partial > 0)


class GlobalMemory:
    def __init__(self, chip: Chip, regions: Sequence[Region], *, dirty: bool = False) -> None:
        self._sector, self._row = chip.arch.gm.sector_bytes, chip.arch.gm.row_bytes
        self._issue_cycles = chip.copy.issue_cycles
        self._same_row_cost = 1 + chip.memory.same_address_cost
        ports = (Port(chip, way) for way in (VECTOR_PORT, CUBE_PORT, ND2NZ_PORT))
        # A loop's copies are alike.
        self._demands = [lru_cache(maxsize=4096)(port.demand) for port in ports]
        self._bus = Channel(chip.clock_mhz / 1000 / (chip.l2_gb_per_s * chip.memory.l2_efficiency))
        self._hbm = Hbm(chip)
        dirty_share = chip.memory.dirty_share if dirty else 0.0
        self._l2 = L2(chip.l2_bytes, self._sector, regions, dirty_share)
        self._merge_cycles = chip.memory.same_line_ns * chip.clock_mhz / 1000
        self._merged: dict[tuple[int, int], float] = {}
        """By row: when the last write of part of a block there is merged."""
        self._in_flight: dict[tuple[int, int], tuple[int, float]] = {}
        """By a copy's first row: the stream that last asked for it, and when that copy ends."""
        self._in_flight_limit = 16 * chip.cores
        self.hbm_bytes = [0, 0]
        """Read and written so far."""

    def warm(self, program: Program) -> None:
        """Leave L2 as an earlier launch of the same program would."""
        requests = {
            number: Request(gm, op.writes[0].in_gm, op.bypass_l2)
            for number, op in enumerate(program.ops)
            if op.kind is Kind.COPY and not op.bypass_l2 and (gm := op.gm)
        }
        cached = np.isin(np.arange(len(program.ops)), list(requests))
        streams = (stream.select(cached[stream.ops]) for stream in program.streams)
        copies = (zip(each.ops.tolist(), each.operands.tolist(), strict=True) for each in streams)
        for number, offset in filter(None, chain.from_iterable(zip_longest(*copies))):
            access, write, *_ = requests[number]
            self._touch(access, offset, write)

    def transfer(
        self, request: Request, offset: int, stream: int, now: float, blocked: float
    ) -> Transfer:
        """Start a copy that makes up for `blocked` bytes. Calls must come in the order of `now`."""
        access, write, bypass_l2, port, least_cycles = request
        space, base, length, stride, bursts, runs = access
        if length <= 0 or bursts <= 0:
            return Transfer(self._issue_cycles, 0.0, 0.0)
        base += offset
        if bypass_l2:
            found = None
            self.hbm_bytes[write] += access.nbytes
        else:
            _, absent, written_back = found = self._touch(access, offset, write)
            self.hbm_bytes[0] += 0 if write else absent * self._sector
            self.hbm_bytes[1] += round(written_back * self._sector)
        if runs:  # each is a burst
            length, bursts = runs[0][1], bursts * len(runs)
        cycles, latency, l2_bytes, hbm_bytes, missed, merges = self._demands[port](
            write, base % self._sector, length, stride, bursts, found, blocked
        )
        if least_cycles > cycles:
            cycles = least_cycles

        row = space, base // self._row
        rival = self._in_flight.get(row)
        if rival and rival[0] != stream and rival[1] > now:
            # Requests for one row are served in turn, which wastes everybody's bandwidth.
            l2_bytes *= self._same_row_cost
            hbm_bytes *= self._same_row_cost

        hbm, alone = self._hbm, now + cycles
        end = self._bus.reserve(now, l2_bytes, alone)
        if merges:  # one at a time for each row, whichever core they come from
            self._merged[row] = max(self._merged.get(row, 0.0), now) + self._merge_cycles
            end = max(end, self._merged[row])
        if hbm_bytes:
            end = hbm.reserve(now, hbm_bytes, end)
            extra = hbm.extra_latency(hbm_bytes)
            if missed:
                latency += extra
        if not write and hbm.free > end:  # a hit queues behind other cores' misses
            end = hbm.free
        self._in_flight[row] = stream, end + latency
        if len(self._in_flight) > self._in_flight_limit:
            self._forget_complete(now)
        return Transfer(cycles, end - alone, latency)

    def _touch(self, access: Access, offset: int, write: bool) -> Found:
        """L2's answer for the whole access."""
        space, base, length, stride, count, runs = access
        if not runs:
            return self._l2.touch((space, base + offset, length, stride, count), write)
        parts = ((space, base + offset + start, size, stride, count) for start, size in runs)
        answers = [self._l2.touch(part, write) for part in parts]
        sectors, absent, written_back = map(sum, zip(*answers, strict=True))
        return int(sectors), int(absent), written_back

    def _forget_complete(self, now: float) -> None:
        self._in_flight = {row: last for row, last in self._in_flight.items() if last[1] > now}
        self._merged = {row: end for row, end in self._merged.items() if end > now}
        self._in_flight_limit = max(self._in_flight_limit, 4 * len(self._in_flight))


@lru_cache(maxsize=4096)
def _misaligned(offset: int, step: int, bursts: int, sector: int) -> float:
    """The share of the bursts that start inside a sector."""
    period = sector // gcd(step, sector)
    aligned = (burst for burst in range(period) if (offset + burst * step) % sector == 0)
    return 1 - len(range(next(aligned, bursts), bursts, period)) / bursts
