"""Filling GM with one value, by way of the free UB."""

from aicore_sim.arch.dtypes import uint8, uint32
from aicore_sim.arch.scalars import to_bytes
from aicore_sim.asc.arguments import require
from aicore_sim.asc.copies.data_copy import DataCopyExtParams, data_copy_pad
from aicore_sim.asc.declarations import NAMES, Overload, declare
from aicore_sim.asc.enums import PipeID
from aicore_sim.asc.memory.pipe import pop_stack_buffer
from aicore_sim.asc.memory.tensor import GlobalTensor
from aicore_sim.asc.sync.flags import pipe_barrier
from aicore_sim.asc.vector.elementwise import duplicate
from aicore_sim.machine.core import enter

_LARGEST_CHUNK = 64 * 1024


@declare(
    "InitGlobalMemory",
    "<T>(gm_workspace_addr, size: uint64_t, value)",
    Overload("<T>(gm_workspace_addr, size: uint64_t, value=0)", name="InitOutput"),
    also="Fill",
)
def init_global_memory(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """Set `size` elements of GM to `value`. Other cores need a `sync_all` to rely on it."""
    core, itemsize = enter(NAMES[init_global_memory]), gm_workspace_addr.dtype.size
    pattern = to_bytes(value, gm_workspace_addr.dtype) * (8 // itemsize)
    require(core, pattern[:4] == pattern[4:], "fills 64-bit elements only with two equal halves")
    scratch = pop_stack_buffer(uint32)
    total, chunk = size * itemsize, min(scratch.get_length(), _LARGEST_CHUNK)
    require(core, chunk > 0, "needs free UB", "call it before InitBuffer")
    core.handshake("MTE3_V")
    duplicate(scratch, int.from_bytes(pattern[:4], "little"), -(-min(total, chunk) // 4))
    core.handshake("V_MTE3")
    target, source = gm_workspace_addr.reinterpret_cast(uint8), scratch.reinterpret_cast(uint8)
    for start in range(0, total, chunk):
        data_copy_pad(target[start:], source, DataCopyExtParams(1, min(chunk, total - start)))
    pipe_barrier(PipeID.PIPE_ALL)


init_output = init_global_memory
