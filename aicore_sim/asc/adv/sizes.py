"""How much scratch space a library call can use, and how little it accepts."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from aicore_sim.arch.dtypes import float32, int32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.adv import axes, filters, matrices, quantization, softmaxes
from aicore_sim.asc.adv.approximations import integer_power
from aicore_sim.asc.adv.formula import plan
from aicore_sim.asc.adv.functions import FUNCTIONS
from aicore_sim.base.errors import NotSimulatedError

_BY_ROW: dict[str, Callable[[int, int, int], int]] = {
    "Broadcast": matrices.broadcast_bytes,
    "AscendAntiQuant": quantization.channel_bytes,
    "AscendDequant": quantization.channel_bytes,
    "AscendQuant": quantization.channel_bytes,
    "CumSum": axes.cumsum_bytes,
    "LayerNorm": matrices.layernorm_bytes,
    "Mean": matrices.sum_bytes,
    "RmsNorm": matrices.rmsnorm_bytes,
    "Sum": matrices.sum_bytes,
    **{
        name: partial(softmaxes.family_bytes, name)
        for name in ("LogSoftMax", "SoftMax", "SoftmaxFlashV2", "SoftmaxGrad")
    },
}


def scratch_bytes(call_name: str, shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The most and the least for any form of a call, by C++ name.

    Broadcast takes dst's shape. The reductions by pattern are "Reduce.RA", or "Sum" for AR.
    """
    if call_name in ("Arange", "ArithProgression", "UnPad"):
        return 0, 0
    if call_name in ("DropOut", "Select"):
        return filters.mask_bytes(prod(shape)), filters.mask_bytes(1)
    if call_name == "Sort":
        return (8 * round_up(prod(shape), 32),) * 2
    if call_name == "Pad":
        return (filters.pad_bytes(shape[-1], itemsize),) * 2
    if call_name == "Reduce.RA":
        return (axes.fold_bytes(shape[0], shape[-1], itemsize),) * 2
    if call_name in _BY_ROW:
        need, rows, columns = _BY_ROW[call_name], prod(shape[:-1]), shape[-1]
        floor = 0
        if call_name == "Broadcast":
            floor = matrices.single_bytes(rows * columns, itemsize)
            if rows == 1:
                return floor, floor
        else:
            columns = round_up(columns, BLOCK // itemsize)
        return max(need(columns, itemsize, rows), floor), max(need(columns, itemsize, 1), floor)
    if call_name not in FUNCTIONS:
        raise NotSimulatedError(f"{call_name} is not simulated")
    function = FUNCTIONS[call_name]
    dtype = float32 if itemsize == 4 else function.types[0]
    forms = [(dtype,) * function.tensors + function.scalars]
    if call_name == "Power":
        forms += [(dtype, 2), (2, dtype)]
    plans = [
        plan(function.formula, form, dtype, function.work(dtype), in_place)
        for form in forms
        for in_place in (False, True)
    ]
    if call_name == "Power" and itemsize == 4:
        plans.append(plan(integer_power, (int32, int32), int32, int32, True))
    most, least = (max(p.scratch_bytes(n) for p in plans) for n in (max(prod(shape), 1), 1))
    return most, least
