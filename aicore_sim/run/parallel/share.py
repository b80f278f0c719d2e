"""What a worker has recorded, and how that joins the parent's recording."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from aicore_sim.machine.device import Device
from aicore_sim.machine.lasting import LastingRegisters
from aicore_sim.machine.memory.storage import CLEAN, Bytes
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind, Location, Op
from aicore_sim.program.stream import Region, Stream
from aicore_sim.report.result import MatmulTiling
from aicore_sim.run.parallel.footprint import Footprint


@dataclass(frozen=True)
class Fork:
    """How many of each the device had when the workers began. Up to there, all numbers agree."""

    ops: int
    regions: int
    groups: int
    skipped: list[bool]
    """By region, whether a run without values had left out a store to it."""

    @classmethod
    def of(cls, device: Device) -> "Fork":
        skipped = [memory.skipped for memory in device.gm.memories]
        return cls(len(device.table.ops), len(skipped), len(device.exchange.groups), skipped)

    def is_outdated(self, device: Device) -> bool:
        """A further region has lost its values, which changes what later blocks read from it."""
        return Fork.of(device).skipped[: self.regions] != self.skipped


@dataclass
class Share:
    """Some blocks' streams, and all that recording them has added to the device."""

    fork: Fork
    streams: dict[int, Stream]
    registers: dict[int, LastingRegisters]
    ops: list[Op]
    regions: list[Region]
    groups: list[tuple[int, ...]]
    stored: list[bool]
    """By region from before the fork, whether anything has been stored in it."""
    library_calls: set[str]
    matmul_tilings: dict[tuple[int, ...], MatmulTiling]
    omissions: set[str]
    stand_ins: dict[Location, None]
    steers_scalar: bool

    @classmethod
    def of(
        cls,
        device: Device,
        fork: Fork,
        streams: dict[int, Stream],
        registers: dict[int, LastingRegisters],
    ) -> "Share":
        return cls(
            fork,
            streams,
            registers,
            device.table.ops[fork.ops :],
            device.gm.regions[fork.regions :],
            device.exchange.groups[fork.groups :],
            [each.stored for each in device.gm.memories[: fork.regions]],
            device.library_calls,
            device.matmul_tilings,
            device.journal.omissions,
            device.journal.stand_ins,
            device.gm.steers_scalar,
        )

    def join(self, device: Device) -> dict[int, Stream]:
        """Add it to the parent's device. The result is its streams, in that device's numbers."""
        fork, gm, journal = self.fork, device.gm, device.journal
        now = Fork.of(device)
        ops = (_moved(op, fork.regions, now.regions - fork.regions) for op in self.ops)
        numbers = np.array([*range(fork.ops), *map(device.table.number, ops)], np.int32)
        awaits = np.array([op.kind is Kind.AWAIT for op in device.table.ops])[numbers]
        for name, _, nbytes, itemsize in self.regions:
            gm.allocate(name, np.zeros(nbytes, np.uint8), itemsize, fresh=False)
        for memory, stored in zip(gm.memories, self.stored, strict=False):
            memory.stored |= stored
        device.exchange.groups += self.groups
        device.library_calls |= self.library_calls
        device.matmul_tilings |= self.matmul_tilings
        journal.omissions |= self.omissions
        journal.stand_ins |= self.stand_ins
        gm.steers_scalar |= self.steers_scalar
        return {
            core: replace(
                stream,
                ops=numbers[stream.ops],
                operands=stream.operands + awaits[stream.ops] * (now.groups - fork.groups),
            )
            for core, stream in self.streams.items()
        }


def _moved(op: Op, first: int, by: int) -> Op:
    """With the regions from `first` on renumbered."""

    def moved(accesses: tuple[Access, ...]) -> tuple[Access, ...]:
        return tuple(a._replace(space=a.space + by) if a.space >= first else a for a in accesses)

    return op._replace(reads=moved(op.reads), writes=moved(op.writes)) if by else op


def written_bytes(device: Device, written: Footprint) -> Iterator[memoryview]:
    for space, intervals in sorted(written.items()) if device.values else ():
        yield from map(device.gm.memories[space].raw.__getitem__, intervals.slices())


def written_tags(device: Device, written: Footprint) -> Iterator[Bytes]:
    for space, intervals in written.items():
        if (tags := device.gm.memories[space].tags) is not None:
            yield from map(tags.__getitem__, intervals.slices())


def mark_clean(device: Device, written: Footprint) -> None:
    for tags in written_tags(device, written):
        tags.fill(CLEAN)
