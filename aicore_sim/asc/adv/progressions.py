"""Arithmetic progressions."""

from aicore_sim.arch.dtypes import int16, int32
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc import basic
from aicore_sim.asc.adv.library import FLOATS, barrier, library_call
from aicore_sim.asc.declarations import Call, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import max_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor

_NO_SCRATCH = on_host(lambda shape, itemsize: (0, 0), max_min("sizes", dims="{}", size="4"))


def _progression(call: Call, dst: LocalTensor, first: float, step: float, count: int) -> None:
    with library_call(call, dst) as core:
        if dst.address % BLOCK and count * dst.dtype.size <= BLOCK:
            # A card takes one block or less at any address, which only the Scalar unit can write.
            core.handshake("V_S")
            for at in range(count):
                dst.set_value(at, first + at * step)
            core.handshake("S_V")
            return
        basic.create_vec_index(dst, 0, count)
        barrier(core)
        basic.muls(dst, dst, step, count)
        barrier(core)
        basic.adds(dst, dst, first, count)
        barrier(core)


@_NO_SCRATCH
@declare("Arange", types=(*FLOATS, int16, int32))
@decoded
def arange(dst: LocalTensor, first_value: float, diff_value: float, count: int) -> None:
    """dst[i] = first_value + i * diff_value."""
    _progression(arange, dst, first_value, diff_value, count)


@_NO_SCRATCH
@declare("ArithProgression", types=(*FLOATS, int16, int32))
@decoded
def arith_progression(dst: LocalTensor, first_value: float, diff_value: float, count: int) -> None:
    """dst[i] = first_value + i * diff_value: the older name of arange."""
    _progression(arith_progression, dst, first_value, diff_value, count)
