"""Printing from a kernel, and the calls that serve the vendor's debuggers and profilers."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import NAMES, Call, Overload, declare, public, struct
from aicore_sim.asc.memory.tensor import ShapeInfo, Tensor, is_for_this_core
from aicore_sim.machine.core import enter
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind

_CONVERSION = re.compile(r"%%|(%[-+ #0]*\d*(?:\.\d+)?)[hlzjt]*([a-zA-Z])")

_IF_STAMPING = "#ifdef ASCENDC_TIME_STAMP_ON\n$call;\n#endif"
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
    if not is_for_this_core(core, core.call, [tensor]):
        return
    if not core.values:
        raise ValuesNeeded
    core.barrier(SCALAR)
    memory = tensor.allocation.memory
    nbytes = max(min(dump_size * tensor.dtype.size, memory.size - tensor.address), 0)
    data, _ = memory.load(Access(memory.space, tensor.address, nbytes - nbytes % tensor.dtype.size))
    values = data.view(tensor.dtype.numpy)
    if shape_info is not None and np.prod(shape_info.dims) == values.size:
        values = values.reshape(shape_info.dims)
    place = core.arch.memory_name(memory.space)
    name = core.lineup.describe([core.index]) if core.lineup.cube_cores else core.index
    print(f"DumpTensor: desc={desc}, core={name}, {tensor.dtype} in {place}")
    print(np.array2string(values, separator=", ", threshold=values.size))


@declare(
    "DumpAccChkPoint", f"{_ANY_TENSOR}, index: uint32_t, count_off: uint32_t, dump_size: uint32_t)"
)
def dump_acc_chk_point(tensor: Tensor, index: int, count_off: int, dump_size: int) -> None:
    """`dump_tensor`, from element `count_off` on."""
    dump_tensor(tensor[count_off:], index, dump_size)


@declare("PrintTimeStamp", Overload("(desc_id: uint32_t)", body=_IF_STAMPING))
def print_time_stamp(desc_id: int) -> None:
    """Gives a warning in place of a time. C++ ignores it without `-D ASCENDC_TIME_STAMP_ON`."""
    _ignore(print_time_stamp, "prints nothing here", "read the times from the trace")


@declare("MetricsProfStart")
def metrics_prof_start() -> None:
    """Gives a warning: the report always covers the whole kernel."""
    _ignore(metrics_prof_start, "does not narrow the report, which covers the whole kernel")


@declare("MetricsProfStop")
def metrics_prof_stop() -> None:
    """Has no effect: the report always covers the whole kernel."""


@struct("(enable_bit, start_addr, end_addr, ...)")
@dataclass
class CheckLocalMemoryIAParam:
    """The blocks of UB to watch, and for which accesses."""

    enable_bit: int = 0
    start_addr: int = 0
    end_addr: int = 0
    is_scalar_read: bool = False
    is_scalar_write: bool = False
    is_vector_read: bool = False
    is_vector_write: bool = False
    is_mte_read: bool = False
    is_mte_write: bool = False
    is_enable: bool = False


@declare("CheckLocalMemoryIA")
def check_local_memory_ia(check_params: CheckLocalMemoryIAParam) -> None:
    """Watches nothing, and gives a warning if it is asked to. Every buffer's bounds are checked."""
    if check_params.is_enable:
        _ignore(check_local_memory_ia, "watches nothing here, so no access raises its exception")


@declare("GetProgramCounter")
def get_program_counter() -> int:
    """0, with a warning: no code is built for the card."""
    _ignore(get_program_counter, "gives 0 here, not an address")
    return 0


def trace_start() -> None:
    """The macro TRACE_START, in a build with `-D ASCENDC_TRACE_ON`."""
    core = enter("TRACE_START")
    core.report("not-simulated", "TRACE_START leaves no mark in the trace", cause=core.call)


def _ignore(call: Call, effect: str, fix: str = "") -> None:
    core = enter(NAMES[call])
    core.report("not-simulated", f"{core.call} {effect}", fix=fix, cause=core.call)
