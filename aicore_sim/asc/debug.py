"""Printing from a kernel."""

import re
from typing import Any

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import (
    NAMES,
    declare,
    public,
)
from aicore_sim.asc.memory.tensor import GlobalTensor, ShapeInfo, Tensor
from aicore_sim.machine.core import enter
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind

_CONVERSION = re.compile(r"%%|(%[-+ #0]*\d*(?:\.\d+)?)[hlzjt]*([a-zA-Z])")

_ANY_TENSOR = "<Kind: template <class> class, T>(tensor: Kind<T>"


@public
def printf(desc: str, *params: Any) -> None:
    """Print to standard output with a C format string."""
    core = enter("printf")
    core.emit(Kind.BOOKKEEPING)
    left = list(params)

    def convert(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        require(core, bool(left), f"has no argument for {match[0]}")
        flags, kind, value = match[1], match[2], left.pop(0)
        try:
            return f"{value:#x}" if kind == "p" else (flags + kind) % value
        except (TypeError, ValueError, OverflowError):
            return str(value)

    print(_CONVERSION.sub(convert, desc), end="")


@declare("DumpTensor", f"{_ANY_TENSOR}, desc: uint32_t, dump_size: uint32_t, shape_info?)")
def dump_tensor(
    tensor: Tensor, desc: int, dump_size: int, shape_info: ShapeInfo | None = None
) -> None:
    """Print the first `dump_size` elements under the label `desc`. Every pipe drains first."""
    core = enter(NAMES[dump_tensor])
    if not core.values:
        raise ValuesNeeded
    core.barrier(SCALAR)
    memory = tensor.allocation.memory
    nbytes = max(min(dump_size * tensor.dtype.size, memory.size - tensor.address), 0)
    data, _ = memory.load(Access(memory.space, tensor.address, nbytes - nbytes % tensor.dtype.size))
    values = data.view(tensor.dtype.numpy)
    if shape_info is not None and np.prod(shape_info.dims) == values.size:
        values = values.reshape(shape_info.dims)
    place = "GM" if isinstance(tensor, GlobalTensor) else "UB"
    print(f"DumpTensor: desc={desc}, core={core.index}, {tensor.dtype} in {place}")
    print(np.array2string(values, separator=", ", threshold=values.size))


@declare(
    "DumpAccChkPoint", f"{_ANY_TENSOR}, index: uint32_t, count_off: uint32_t, dump_size: uint32_t)"
)
def dump_acc_chk_point(tensor: Tensor, index: int, count_off: int, dump_size: int) -> None:
    """`dump_tensor`, from element `count_off` on."""
    dump_tensor(tensor[count_off:], index, dump_size)
