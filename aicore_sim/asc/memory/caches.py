"""Calls that manage the scalar data cache, or go round it."""

from typing import Any

from aicore_sim.arch.scalars import from_bytes, to_bytes
from aicore_sim.asc.declarations import NAMES, declare
from aicore_sim.asc.enums import CacheLine, DcciDst, MemDsbT
from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.machine.core import enter
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.program.op import Kind


@declare(
    "DataCacheCleanAndInvalid",
    "<T, entire_type, dcci_dst=DcciDst::CACHELINE_ALL, Kind: template <class> class>(dst: Kind<T>)",
)
def data_cache_clean_and_invalid(
    entire_type: CacheLine,
    dcci_dst: DcciDst | Tensor = DcciDst.CACHELINE_ALL,
    dst: Tensor | None = None,
) -> None:
    """Write back and drop the 64-byte line where `dst` starts, or the entire cache."""
    core = enter(NAMES[data_cache_clean_and_invalid])
    tensor = dcci_dst if isinstance(dcci_dst, Tensor) else dst
    core.emit(Kind.BOOKKEEPING)
    if dcci_dst is DcciDst.CACHELINE_UB:
        return
    if entire_type == CacheLine.ENTIRE_DATA_CACHE:
        core.scalar.cache.flush()
    elif isinstance(tensor, GlobalTensor):
        core.scalar.cache.flush(tensor.allocation.memory, tensor.address)


@declare("DataCachePreload", "<T>(src: Global<uint64_t>, cache_offset: T)")
def data_cache_preload(src: GlobalTensor, cache_offset: int) -> None:
    """A hint. It changes no value, and its gain is not timed."""
    core = enter(NAMES[data_cache_preload])
    core.emit(Kind.BOOKKEEPING)


@declare("DataSyncBarrier", "<arg0>()")
def data_sync_barrier(arg0: MemDsbT = MemDsbT.ALL) -> None:
    """Wait for Scalar's own accesses, which are in order here anyway. It flushes nothing."""
    core = enter(NAMES[data_sync_barrier])
    core.emit(Kind.BOOKKEEPING)


@declare("ReadGmByPassDCache", "<T>(addr) -> T")
def read_gm_by_pass_dcache(addr: GlobalAddress) -> Any:
    """Read one element straight from GM."""
    core = enter(NAMES[read_gm_by_pass_dcache])
    data = core.scalar.read(addr.allocation, addr.address, addr.dtype.size, bypass=True)
    return from_bytes(data, addr.dtype)


@declare("WriteGmByPassDCache")
def write_gm_by_pass_dcache(addr: GlobalAddress, value: Any) -> None:
    """Write one element straight to GM."""
    core = enter(NAMES[write_gm_by_pass_dcache])
    core.scalar.write(addr.allocation, addr.address, to_bytes(value, addr.dtype), bypass=True)
