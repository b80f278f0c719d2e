"""Filling GM with one value, by way of the free UB."""

from dataclasses import dataclass

from aicore_sim.arch.dtypes import uint8, uint32
from aicore_sim.arch.scalars import to_bytes
from aicore_sim.asc.arguments import require
from aicore_sim.asc.copies.data_copy import DataCopyExtParams, data_copy_pad
from aicore_sim.asc.declarations import NAMES, declare
from aicore_sim.asc.decode import vector_only
from aicore_sim.asc.enums import PipeID
from aicore_sim.asc.memory.pipe import free_ub
from aicore_sim.asc.memory.tensor import GlobalTensor
from aicore_sim.asc.sync.flags import pipe_barrier
from aicore_sim.asc.vector.elementwise import duplicate
from aicore_sim.machine.core import Core, enter

_LARGEST_CHUNK = 64 * 1024


@dataclass
class _LastFill:
    pattern: bytes = b""


@declare("InitGlobalMemory", "<T>(gm_workspace_addr, size: uint64_t, value)", also="Fill")
@vector_only
def init_global_memory(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """Set `size` elements of GM to `value`. Other cores need a `sync_all` to rely on it.

    MTE3 may still be reading the free UB when it returns, so the next use of that needs a flag.
    """
    _fill(enter(NAMES[init_global_memory]), gm_workspace_addr, size, value)


@declare("InitOutput", "<T>(gm_workspace_addr, size: uint64_t, value=0)")
@vector_only
def init_output(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """As `init_global_memory`, between barriers. No source says which flags it needs."""
    core = enter(NAMES[init_output])
    core.handshake("MTE3_V")
    _fill(core, gm_workspace_addr, size, value)
    pipe_barrier(PipeID.PIPE_ALL)


def _fill(core: Core, tensor: GlobalTensor, size: int, value: float) -> None:
    itemsize, last = tensor.dtype.size, core.state(_LastFill)
    pattern = to_bytes(value, tensor.dtype) * (8 // itemsize)
    require(core, pattern[:4] == pattern[4:], "fills 64-bit elements only with two equal halves")
    scratch = free_ub(core, uint32)
    total, chunk = size * itemsize, min(scratch.get_length(), _LARGEST_CHUNK)
    require(core, chunk > 0, "needs free UB", "call it before InitBuffer")
    if pattern == last.pattern:
        core.handshake("MTE3_V")  # the same bytes again do no harm, so they must not be a race
    last.pattern = pattern
    target, source = tensor.reinterpret_cast(uint8), scratch.reinterpret_cast(uint8)
    outer, core.nested = core.nested, True
    try:
        duplicate(scratch, int.from_bytes(pattern[:4], "little"), -(-min(total, chunk) // 4))
        core.handshake("V_MTE3")
        for start in range(0, total, chunk):
            data_copy_pad(target[start:], source, DataCopyExtParams(1, min(chunk, total - start)))
    finally:
        core.nested = outer
