"""Arithmetic and logic, lane by lane. Each operation is one row of the table below.

Every call has a count form, `add(dst, src0, src1, count)`, and a mask form,
`add(dst, src0, src1, mask, repeat_times, repeat_params)`.
"""

from collections.abc import Callable, Sequence
from keyword import iskeyword
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import (
    DataType,
    bfloat16,
    float16,
    float32,
    int16,
    int32,
    uint16,
    uint32,
)
from aicore_sim.arch.halves import narrowed, tabulated, through_floats, widened
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, Types, count_and_mask, declare
from aicore_sim.asc.decode import decoded, with_scalar
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.estimates import reciprocal_estimate, rsqrt_estimate
from aicore_sim.asc.vector.forms import BinaryRepeatParams, UnaryRepeatParams, address
from aicore_sim.asc.vector.lanes import Mask
from aicore_sim.asc.vector.lanewise import Function
from aicore_sim.asc.vector.operands import issue
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import greater, lesser
from aicore_sim.machine.core import Core, current, enter
from aicore_sim.program.op import Cost

Array = NDArray[Any]
VectorCall = Callable[..., None]

FLOATS = float16, float32
NUMBERS = float16, float32, int16, int32
WORDS = int16, uint16
INTEGERS = int16, uint16, int32, uint32

MIXED = count_and_mask("dst, src0: Local<U>, src1: Local<U>", "T, U")
_WITH_SCALAR = (
    "<T, is_set_mask=true>(dst, src, scalar: Scalar<T>, count)",
    "<T, is_set_mask=true>(dst, src, scalar: Scalar<T>, mask, ...)",
    "<T, U, is_set_mask=true>(dst, src, scalar: Scalar<U>, count)",
    "<T, U, is_set_mask=true>(dst, src, scalar: Scalar<U>, mask, ...)",
)
_ONTO_DST = count_and_mask("dst, src: Local<U>, scalar: Scalar<U>", "T, U")
_ROUNDING = "<T, is_set_mask=true>(dst, src, scalar: Scalar<T>, mask, ..., round_en)"


def publish(
    call: VectorCall,
    name: str,
    overloads: Sequence[str],
    types: Types,
    formula: str,
    scalar: str = "",
    also: str = "",
) -> VectorCall:
    """Declare a row's function, with the name and the docstring that users see."""
    words = "".join(f"_{c.lower()}" if c.isupper() else c for c in name)[1:]
    call.__name__ = call.__qualname__ = f"bitwise_{words}" if iskeyword(words) else words
    call.__doc__ = f"{formula}.\n\nTo work under a mask, give it in the place of `count`."
    return declare(name, *overloads, types=types, also=also)(decoded(call, scalar))


def _check(core: Core, types: Types, widens: bool, dst: LocalTensor, *sources: LocalTensor) -> None:
    if not (widens and dst.dtype is float32 and all(s.dtype is float16 for s in sources)):
        require_same_type(core, dst.dtype, *[source.dtype for source in sources])
        require_type(core, dst.dtype, types)


def _for(dtype: DataType, function: Function, rounds_twice: bool) -> Function:
    return through_floats(function) if dtype is float16 and not rounds_twice else function


def _unary(name: str, types: Types, function: Function, cost: Cost, formula: str) -> VectorCall:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: UnaryRepeatParams | None = None,
        is_set_mask: bool = True,
        *,
        mask: Mask | None = None,
    ) -> None:
        core, tensors = enter(name), (dst, src)
        _check(core, types, False, dst, src)
        given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
        form = address(core, dst.dtype.size, tensors, *given, UnaryRepeatParams)
        slow = dst.dtype is float16 and function is not np.abs
        form.apply(core, cost, tabulated(function) if slow else function)

    return publish(call, name, count_and_mask("dst, src"), types, formula)


def _binary(
    name: str,
    types: Types,
    function: Function,
    cost: Cost,
    formula: str,
    *,
    reads_dst: bool = False,
    widens: bool = False,
    on_words: bool = False,
    also: str = "",
) -> VectorCall:
    def call(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: BinaryRepeatParams | None = None,
        is_set_mask: bool = True,
        *,
        mask: Mask | None = None,
    ) -> None:
        core, tensors, dtype = enter(name), [dst, src0, src1], dst.dtype
        _check(core, types, widens, *tensors)
        if on_words and dtype.size > int16.size:
            problem = f"takes {dtype} only in the count form"
            require(core, repeat_params is None, problem, "reinterpret the tensors as int16")
            tensors, dtype = [tensor.reinterpret_cast(int16) for tensor in tensors], int16
        given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
        form = address(core, dtype.size, tensors, *given, BinaryRepeatParams)
        selects = function in (greater, lesser)
        form.apply(core, cost, _for(dtype, function, reads_dst), None, reads_dst, selects)

    overloads = MIXED if widens else count_and_mask("dst, src0, src1")
    return publish(call, name, overloads, types, formula, also=also)


def _scalar(
    name: str,
    types: Types,
    function: Function,
    cost: Cost,
    formula: str,
    *,
    accumulates: bool = False,
) -> VectorCall:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        scalar: Any,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: UnaryRepeatParams | None = None,
        is_set_mask: bool = True,
        *,
        mask: Mask | None = None,
    ) -> None:
        core, tensors = enter(name), (dst, src)
        _check(core, types, accumulates, dst, src)
        given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
        form = address(core, dst.dtype.size, tensors, *given, UnaryRepeatParams)
        to_element(scalar, src.dtype)  # which refuses what is no number
        form.apply(core, cost, _for(dst.dtype, function, accumulates), src.dtype, accumulates)

    overloads = _ONTO_DST if accumulates else _WITH_SCALAR
    return publish(call, name, overloads, types, formula, "scalar")


def _shift(
    name: str, function: Function, formula: str, rounded: Function | None = None
) -> VectorCall:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        scalar: int,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: UnaryRepeatParams | None = None,
        is_set_mask: bool = True,
        *,
        mask: Mask | None = None,
        round_en: bool = False,
    ) -> None:
        core, tensors, bits = enter(name), (dst, src), dst.dtype.bits
        _check(core, INTEGERS, False, dst, src)
        require(core, 0 <= index(scalar) <= bits, f"shifts {dst.dtype} by 0-{bits}, not {scalar}")
        given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
        form = address(core, dst.dtype.size, tensors, *given, UnaryRepeatParams)
        shift = rounded if rounded and round_en and dst.dtype.is_signed() else function
        by = to_element(scalar, src.dtype)
        form.apply(core, Cost.SIMPLE, lambda x: shift(x, by))

    overloads = (*_WITH_SCALAR, _ROUNDING) if rounded else _WITH_SCALAR
    return publish(call, name, overloads, INTEGERS, formula)


def _rounded_once(function: Function) -> Function:
    """Work in doubles, so that the result does not depend on the host's short-float library."""

    def compute(x: Array) -> Array:
        return function(x.astype(np.float64)).astype(x.dtype)

    return compute


def rectify(x: Array) -> Array:
    return np.where(x <= 0, x.dtype.type(0), x)


def _leak(x: Array, slope: Array) -> Array:
    return np.where(np.signbit(x), x * slope, x)


def _onto_dst(a: Array, b: Array, dst: Array) -> Array:
    """The published edge values show the product overflowing by itself, so it is rounded first."""
    product = narrowed(widened(a) * widened(b), dst.dtype)
    if dst.itemsize == float16.size and current().saturates_halves:
        product = saturate(product, float16)
    return narrowed(widened(product) + widened(dst), dst.dtype)


def _times_dst(a: Array, b: Array, dst: Array) -> Array:
    return _onto_dst(a, dst, b)


def _shift_rounded(x: Array, by: Array) -> Array:
    return ((x.astype(np.int64) + (1 << int(by) >> 1)) >> by).astype(x.dtype)


_exp, _ln = _rounded_once(np.exp), _rounded_once(np.log)

# fmt: off
add = _binary("Add", NUMBERS, np.add, Cost.ADD, "dst = src0 + src1")
sub = _binary("Sub", NUMBERS, np.subtract, Cost.ADD, "dst = src0 - src1")
mul = _binary("Mul", NUMBERS, np.multiply, Cost.MULTIPLY, "dst = src0 * src1")
div = _binary("Div", FLOATS, np.divide, Cost.DIVIDE, "dst = src0 / src1")
max = _binary("Max", NUMBERS, greater, Cost.SIMPLE, "dst = max(src0, src1)")
min = _binary("Min", NUMBERS, lesser, Cost.SIMPLE, "dst = min(src0, src1)")
bitwise_and = _binary("And", INTEGERS, np.bitwise_and, Cost.SIMPLE,
                      "dst = src0 & src1; the count is of 16-bit words", on_words=True)
bitwise_or = _binary("Or", INTEGERS, np.bitwise_or, Cost.SIMPLE,
                     "dst = the bitwise or of the sources; the count is of 16-bit words",
                     on_words=True)
add_relu = _binary("AddRelu", (*FLOATS, int16), lambda a, b: rectify(a + b), Cost.ADD,
                   "dst = max(src0 + src1, 0)")
sub_relu = _binary("SubRelu", (*FLOATS, int16), lambda a, b: rectify(a - b), Cost.ADD,
                   "dst = max(src0 - src1, 0)")
mul_add_dst = _binary("MulAddDst", FLOATS, _onto_dst, Cost.MULTIPLY_ADD_DST,
                      "dst += src0 * src1; half sources may have a float dst",
                      reads_dst=True, widens=True)
fused_mul_add = _binary("FusedMulAdd", FLOATS, _times_dst, Cost.MULTIPLY,
                        "dst = src0 * dst + src1", reads_dst=True)
fused_mul_add_relu = _binary("FusedMulAddRelu", FLOATS, lambda *x: rectify(_times_dst(*x)),
                             Cost.MULTIPLY, "dst = max(src0 * dst + src1, 0)", reads_dst=True,
                             also="MulAddRelu")

adds = _scalar("Adds", NUMBERS, np.add, Cost.ADD, "dst = src + scalar")
muls = _scalar("Muls", NUMBERS, np.multiply, Cost.MULTIPLY, "dst = src * scalar")
maxs = _scalar("Maxs", NUMBERS, greater, Cost.SIMPLE, "dst = max(src, scalar)")
mins = _scalar("Mins", NUMBERS, lesser, Cost.SIMPLE, "dst = min(src, scalar)")
leaky_relu = _scalar("LeakyRelu", FLOATS, _leak, Cost.MULTIPLY,
                     "dst = src, times scalar where src is negative")
axpy = _scalar("Axpy", FLOATS, _onto_dst, Cost.MULTIPLY,
               "dst += src * scalar; a half src may have a float dst", accumulates=True)
shift_left = _shift("ShiftLeft", np.left_shift, "dst = src << scalar")
shift_right = _shift("ShiftRight", np.right_shift, "dst = src >> scalar, keeping the sign",
                     _shift_rounded)

abs = _unary("Abs", FLOATS, np.abs, Cost.SIMPLE, "dst = the magnitude of src")
relu = _unary("Relu", (*FLOATS, int32), rectify, Cost.SIMPLE, "dst = max(src, 0)")
bitwise_not = _unary("Not", WORDS, np.invert, Cost.SIMPLE, "dst = ~src")
exp = _unary("Exp", FLOATS, _exp, Cost.TRANSCENDENTAL, "dst = e to the power of src")
ln = _unary("Ln", FLOATS, _ln, Cost.TRANSCENDENTAL, "dst = the natural logarithm of src")
sqrt = _unary("Sqrt", FLOATS, np.sqrt, Cost.TRANSCENDENTAL, "dst = the square root of src")
rsqrt = _unary("Rsqrt", FLOATS, rsqrt_estimate, Cost.RECIPROCAL,
               "dst = 1 / sqrt(src), to about 8 bits")
reciprocal = _unary("Reciprocal", FLOATS, reciprocal_estimate, Cost.RECIPROCAL,
                    "dst = 1 / src, to about 8 bits")
# fmt: on


@declare("Duplicate", *count_and_mask("dst, scalar"), types=(*FLOATS, bfloat16, *INTEGERS))
@with_scalar("scalar")
def duplicate(
    dst: LocalTensor,
    scalar: Any,
    count: Mask | None = None,
    repeat_times: int | None = None,
    dst_block_stride: int = 1,
    dst_repeat_stride: int = 8,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    """dst = scalar.

    To work under a mask, give it in the place of `count`.
    """
    core, dtype = enter(NAMES[duplicate]), dst.dtype
    require_type(core, dtype, duplicate)
    params = UnaryRepeatParams(dst_block_stride, 1, dst_repeat_stride)
    masked = repeat_times is not None and type(repeat_times) is not bool
    given = count if mask is None else mask, repeat_times, params if masked else None, is_set_mask
    form = address(core, dtype.size, [dst], *given, UnaryRepeatParams)
    (target,) = form.operands
    elements = sum(access.nbytes for access in target.accesses) // dtype.size

    def compute(core: Core) -> None:
        target.store(core, np.full(elements, to_element(core.immediate, dtype)))

    issue(core, Cost.SIMPLE, dtype.size, form.lanes.repeats, target, (), compute)
