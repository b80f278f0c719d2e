"""SoftMax and its relatives. A row's sum or maximum is stored as a block full of that value."""

from itertools import product
from math import log

from aicore_sim.arch.dtypes import float16, float32, uint16, uint32
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import check_rows, step
from aicore_sim.asc.adv.library import BASIC_BLOCK, FLOATS, REUSE, barrier, library_call
from aicore_sim.asc.adv.rows import Matrix, combine
from aicore_sim.asc.adv.shapes import SoftMaxShapeInfo, SoftmaxTiling
from aicore_sim.asc.adv.softmax_batches import (
    CONFIG,
    FRACTAL,
    NZ,
    OPTIONS,
    SHAPE,
    STATISTICS,
    TILED,
    Layout,
    family_sizes,
    in_batches,
    layout_of,
    tiling_function,
)
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import Call, Overload, declare
from aicore_sim.asc.decode import decoded, vector_only
from aicore_sim.asc.hosts import SOURCE, HostFunction, max_and_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor

_WITH_STATISTICS = Overload(
    f"<T, {OPTIONS}, U>(dst, {STATISTICS}, src, {TILED})",
    refuses={"config.mode != SoftmaxMode::SOFTMAX_NORMAL": "$name without Brcb, which is reserved"},
    shape_info=SHAPE,
)


@on_host(
    family_sizes("SoftMax"),
    *max_and_min(),
    tiling_function("SoftMax", "scratchSize, tiling"),
    HostFunction(
        "bool",
        "IsBasicBlockInSoftMax",
        "tiling, typeSize = 2",
        "auto fields = tiling.get();\n"
        "return fields.srcM % 8 == 0 && fields.srcK % 64 == 0 && fields.srcK < 2048;",
        "SoftMaxTiling",
    ),
)
@declare(
    "SoftMax",
    _WITH_STATISTICS,
    Overload(f"<T, {REUSE}, {BASIC_BLOCK}, {CONFIG}>(dst, src, {TILED})", shape_info=SHAPE),
    types=FLOATS,
)
@decoded
def softmax(
    dst: LocalTensor,
    sum: LocalTensor | None,
    max: LocalTensor | None,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """exp(src - max) / sum along each row. sum and max get a block a row, unless they are None.

    The shape is that of `shape_info`, or else src's own, or else the tiling's. The NZ format
    has the first 16 columns of every row, then the next 16, and so on.
    """
    layout = layout_of(src, tiling, shape_info, data_format_nz)
    with in_batches(softmax, dst, src, (sum, max), layout, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.publish(max, part.total(part.x, "max")))
            part.divide(part.publish(sum, part.total(part.y)))


@on_host(
    family_sizes("LogSoftMax"),
    *max_and_min(),
    tiling_function("LogSoftMax", "scratchSize, tiling", "LogSoftMaxTiling"),
)
@declare(
    "LogSoftMax",
    f"<T, {REUSE}, {NZ}>"
    "(dst, sum, max, src, temp_buffer, tiling: LogSoftMaxTiling, shape_info={})",
    types=FLOATS,
)
@decoded
def log_softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
    data_format_nz: bool = False,
) -> None:
    """The logarithm of softmax, to base 10 as on a card."""
    layout = layout_of(src, tiling, shape_info, data_format_nz)
    with in_batches(log_softmax, dst, src, (sum, max), layout, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.publish(max, part.total(part.x, "max")))
            part.divide(part.publish(sum, part.total(part.y)))
            y = part.y.tensor
            step(part.core, basic.ln, y, y, part.size)
            step(part.core, basic.muls, y, y, 1 / log(10), part.size)


@declare("SimpleSoftMax", _WITH_STATISTICS, types=FLOATS)
@decoded
def simple_softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
    data_format_nz: bool = False,
) -> None:
    """exp(src - max) / sum along each row, for a sum and a max that are given."""
    layout = layout_of(src, tiling, shape_info, data_format_nz)
    with in_batches(simple_softmax, dst, src, (sum, max), layout, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.fetch(part.blocks, max))
            part.divide(part.fetch(part.blocks, sum))


def _gradient(
    call: Call,
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    is_front: bool,
    layout: Layout,
    temp: LocalTensor | None,
) -> None:
    with in_batches(call, None if is_front else dst, src, (dst, grad), layout, temp) as parts:
        for part in parts:
            core, pitch, count = part.core, part.x.pitch, part.size
            require_same_type(core, dst.dtype, grad.dtype, src.dtype)
            work, given = Matrix(part.spare, pitch), grad[part.first * pitch :]
            if grad.dtype is float16 or layout.is_nz:
                given = part.spare[count:]
                part.transfer(Matrix(given, pitch), grad, inwards=True)
            step(core, basic.mul, work.tensor, given, part.x.tensor, count)
            sums = part.total(work)
            if is_front:
                part.publish(dst, sums)
            else:
                combine(core, basic.sub, work, Matrix(given, pitch), sums, part.rows, pitch)
                step(core, basic.mul, part.y.tensor, work.tensor, part.x.tensor, count)


@on_host(
    family_sizes("SoftmaxGrad"),
    *max_and_min(f"{SOURCE}, isFront, isReuseSource", "SoftMaxGrad"),
    tiling_function("SoftMaxGrad", "scratchSize, tiling, isFront = false"),
)
@declare(
    "SoftmaxGrad",
    f"<T, {REUSE}, {NZ}>"
    "(dst, grad, src, temp_buffer?, tiling: SoftMaxTiling, is_front=false, shape_info={})",
    types=FLOATS,
)
@decoded
def softmax_grad(
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    is_front: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
    data_format_nz: bool = False,
) -> None:
    """(grad - sum(grad * src)) * src along each row; with `is_front`, only that sum."""
    layout = layout_of(src, tiling, shape_info, data_format_nz)
    _gradient(softmax_grad, dst, grad, src, is_front, layout, temp_buffer)


@declare(
    "SoftmaxGradFront",
    f"<T, {BASIC_BLOCK}, {NZ}>(dst, grad, src, {TILED})",
    types=FLOATS,
)
@decoded
def softmax_grad_front(
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
    data_format_nz: bool = False,
) -> None:
    """sum(grad * src) along each row, as a block a row."""
    layout = layout_of(src, tiling, shape_info, data_format_nz)
    _gradient(softmax_grad_front, dst, grad, src, True, layout, temp_buffer)


@declare(
    "AdjustSoftMaxRes",
    f"<T, U, {NZ}, step_size_mode: uint8_t = 0>"
    "(result, max: Local<U>, from_bits: uint32_t, to, shape_info)",
    types=FLOATS,
)
@vector_only
def adjust_softmax_res(
    result: LocalTensor,
    max: LocalTensor,
    from_bits: int,
    to: float,
    shape_info: SoftMaxShapeInfo,
    step_size_mode: int = 0,
    *,
    data_format_nz: bool = False,
) -> bool:
    """Fill with `to` each row whose max has the bits `from_bits`, and say whether there was one."""
    with library_call(adjust_softmax_res, result, max) as core:
        rows, pitch = shape_info.src_m, shape_info.src_k
        check_rows(core, result, rows, pitch, pitch)
        bits = max.reinterpret_cast(uint32 if max.dtype is float32 else uint16)
        stride = step_size_mode or BLOCK // max.dtype.size
        wanted = from_bits % (1 << max.dtype.bits)
        core.handshake("V_S")
        found = [row for row in range(rows) if bits.get_value(row * stride) == wanted]
        core.handshake("S_V")
        width = FRACTAL if data_format_nz else pitch
        require(core, pitch % width == 0, f"needs a multiple of {FRACTAL} columns in NZ")
        for row, column in product(found, range(0, pitch, width)):
            basic.duplicate(result[column * rows + row * width :], to, width)
        barrier(core)
    return bool(found)
