"""A recorded launch: what every core executed, without values or times."""

from dataclasses import dataclass
from typing import NamedTuple

from aicore_sim.isa.instruction import Instruction, Location


class Region(NamedTuple):
    """One allocation in GM, named after the argument that points to it."""

    name: str
    address: int
    """Where it lies in the chip's one GM address space; a multiple of 512."""
    nbytes: int
    itemsize: int


class Buffer(NamedTuple):
    """A stretch of UB that the kernel set aside. The buffers of a queue share its name."""

    name: str
    address: int
    nbytes: int
    where: Location


@dataclass
class Stream:
    """What one block executed."""

    instructions: list[Instruction]
    buffers: list[Buffer]
    finished: bool = True
    """False when a hang, crash or timeout cut it short."""

    @property
    def ub_bytes(self) -> int:
        return max((buffer.address + buffer.nbytes for buffer in self.buffers), default=0)


@dataclass
class Program:
    streams: list[Stream]
    regions: list[Region]
