"""Compare, which makes one bit for each lane, and Select, which chooses by such bits."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from aicore_sim.arch.dtypes import BIT, int8, int32, uint8, uint16, uint32, uint64
from aicore_sim.arch.halves import widened
from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, count_and_mask, declare
from aicore_sim.asc.decode import decoded, vector_only, with_scalar
from aicore_sim.asc.enums import CMPMODE, SelMode, TPosition
from aicore_sim.asc.memory.tensor import LocalTensor, Tensor, whole
from aicore_sim.asc.vector.elementwise import FLOATS, Array
from aicore_sim.asc.vector.forms import (
    BinaryRepeatParams,
    Form,
    RepeatParams,
    UnaryRepeatParams,
    address,
)
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.lanewise import Function
from aicore_sim.asc.vector.operands import Operand, Tagged, issue, worst
from aicore_sim.asc.vector.overlaps import check_overlaps
from aicore_sim.asc.vector.reserved import overwrite_reserved
from aicore_sim.machine.core import UB, Core, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Bytes, ValuesNeeded
from aicore_sim.machine.raw import ub_offset
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost

_RELATIONS: dict[CMPMODE, Function] = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: lambda a, b: (a < b) | (a > b),  # unlike IEEE 754, false for NaN
}
_SAME_BITS, _WITH_SCALAR, _WITH_TENSOR = SelMode
_REGISTER_BYTES = 16
_COMPARABLE = *FLOATS, int32


@dataclass
class _CompareMask:
    contents: Tagged | None = None


@declare(
    "Compare",
    *count_and_mask("dst: Local<U>, src0, src1, cmp_mode", "T, U"),
    # This writes the compare-mask register. Without a dst, each argument comes a place sooner.
    "<T, repeat_times as isSetMask: bool = true>(dst as src0, src0 as src1, "
    "src1 as mode: CMPMODE, cmp_mode as mask: Mask, count as params: BinaryRepeatParams)",
    types=_COMPARABLE,
)
@decoded
def compare(*args: Any, **kwargs: Any) -> None:
    """Bit i of dst = src0[i] compared with src1[i], over whole repeats only.

    `compare(src0, src1, cmp_mode, mask, repeat_params)` puts one repeat's bits in the compare-mask
    register instead.
    """
    tensors = sum(isinstance(each, Tensor) for each in (*args, *kwargs.values()))
    (_compare_to_register if tensors == 2 else _compare_tensors)(*args, **kwargs)


def _compare_tensors(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    form = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
    _compare(enter(NAMES[compare]), dst, [src0, src1], cmp_mode, *form, BinaryRepeatParams)


@declare(
    "CompareScalar",
    *count_and_mask("dst: Local<U>, src0, src1_scalar, cmp_mode", "T, U"),
    also="Compares",
    types=_COMPARABLE,
)
@with_scalar("src1_scalar")
def compare_scalar(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_scalar: Any,
    cmp_mode: CMPMODE,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: UnaryRepeatParams | None = None,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    """Bit i of dst = src0[i] compared with a scalar, over whole repeats only."""
    core = enter(NAMES[compare_scalar])
    to_element(src1_scalar, src0.dtype)  # which refuses what is no number
    form = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
    _compare(core, dst, [src0], cmp_mode, *form, UnaryRepeatParams)


compares = compare_scalar


def _compare(
    core: Core,
    dst: LocalTensor,
    tensors: Sequence[LocalTensor],
    mode: CMPMODE,
    extent: Mask | None,
    repeat_times: int | None,
    params: RepeatParams | None,
    is_set_mask: bool,
    kind: type[RepeatParams],
) -> None:
    relation, width = _relation(core, mode, *tensors), tensors[0].dtype.size
    given = extent, repeat_times, params, is_set_mask
    held = core.mask, core.mask_is_count
    form = address(core, width, [tensors[0], *tensors], *given, kind)
    core.mask, core.mask_is_count = held  # the instruction has no use for a mask, so none is set
    asked, repeats = form.lanes, form.lanes.repeats
    if params is None and repeats and asked.last != asked.mask:
        repeats -= 1
        done = repeats * asked.per_repeat
        core.report(
            "truncated",
            f"{core.call} works in whole repeats of {REPEAT} bytes, "
            f"so it compares {done} of the {done + asked.last.bit_length()} elements",
            fix=f"round the count up to a multiple of {asked.per_repeat}",
        )
    elif repeat_times and params and not core.mask_is_count:
        repeats = repeat_times & 0xFF  # this chip ignores the mask, even one of 0
    lanes = Lanes(width, repeats, -1)
    sources = [
        lanes.operand(tensor, operand.walk.block_stride, operand.walk.repeat_stride)
        for tensor, operand in zip(tensors, form.sources, strict=True)
    ]
    target = _bytes(dst, repeats * lanes.per_repeat // 8)
    target.shown_as = BIT

    def compute(core: Core) -> None:
        values, tags = zip(*[source.load(core) for source in sources], strict=True)
        scalars = [to_element(core.immediate, sources[0].dtype)] if len(sources) == 1 else []
        target.store(core, *_pack(relation(*map(widened, (*values, *scalars))), worst(*tags)))

    issue(core, Cost.SIMPLE, width, repeats, target, sources, compute)


def _compare_to_register(
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    mask: Mask,
    repeat_params: BinaryRepeatParams,
    is_set_mask: bool = True,
) -> None:
    core = enter(NAMES[compare])
    relation, width = _relation(core, cmp_mode, src0, src1), src0.dtype.size
    require(core, not core.mask_is_count, "into the register needs normal mode", "set_mask_norm()")
    given = mask, 1, repeat_params, is_set_mask
    form = address(core, width, (src0, src0, src1), *given, BinaryRepeatParams)
    lanes, sources = form.lanes, form.sources
    active = np.flatnonzero(lanes.active())

    def compute(core: Core) -> None:
        bits, marks = np.zeros((2, 8 * _REGISTER_BYTES), np.uint8)
        if core.values and len(active):
            values, tags = zip(*[source.load(core) for source in sources], strict=True)
            junk = worst(*tags)
            bits[active], marks[active] = relation(*values), 0 if junk is None else junk
        core.state(_CompareMask).contents = _pack(bits, marks)

    issue(core, Cost.SIMPLE, width, lanes.repeats, None, sources)
    core.do(compute)


@declare("GetCmpMask")
@decoded
def get_cmp_mask(dst: LocalTensor) -> None:
    """dst = the 128 bits of the compare-mask register."""
    core = enter(NAMES[get_cmp_mask])
    target = _bytes(dst, _REGISTER_BYTES)
    core.do(_register)

    def compute(core: Core) -> None:
        target.store(core, *_register(core))

    issue(core, Cost.SIMPLE, 2, 1, target, (), compute, dst_alignment=_REGISTER_BYTES)


@declare("SetCmpMask")
@decoded
def set_cmp_mask(src: LocalTensor) -> None:
    """Load the compare-mask register with the first 128 bits of src."""
    core, source = enter(NAMES[set_cmp_mask]), _bytes(src, _REGISTER_BYTES)

    def compute(core: Core) -> None:
        data, tags = source.load(core) if core.values else (np.zeros(_REGISTER_BYTES, "u1"), None)
        core.state(_CompareMask).contents = data.copy(), tags

    issue(core, Cost.SIMPLE, 2, 1, None, [source])
    core.do(compute)


@declare(
    "Select",
    *count_and_mask("dst, sel_mask: Local<U>, src0, src1: Local<T>, sel_mode", "T, U"),
    *count_and_mask("dst, sel_mask: Local<U>, src0, src1: Scalar<T>, sel_mode", "T, U"),
    # These two take an operand from the compare-mask register, so the others come sooner.
    "<T, U>(dst, sel_mask: Local<U>, src0, src1 as repeatTimes: int64_t, "
    "sel_mode as params: BinaryRepeatParams)",
    "<T, count as mode: SELMODE>(dst, sel_mask as src0, src0 as src1, "
    "src1 as repeatTimes: int64_t, sel_mode as params: BinaryRepeatParams)",
    types=FLOATS,
)
@vector_only
def select(*args: Any, **kwargs: Any) -> None:
    """dst = src0 where the bit of sel_mask is 1, and src1 (a tensor or a scalar) where it is 0.

    Two forms use the core's mask and its compare-mask register. In
    `select(dst, sel_mask, src0, repeat_times, repeat_params)` the register holds the scalar. In
    `select(dst, src0, src1, repeat_times, repeat_params, sel_mode)` it holds the bits, or for
    VSEL_TENSOR_TENSOR_MODE their address.
    """
    if len(args) > 4:
        by_register = isinstance(args[4], BinaryRepeatParams)
    else:
        by_register = "repeat_params" in kwargs and "mask" not in kwargs
    if not by_register:
        src1 = args[3] if len(args) > 3 else kwargs.get("src1")
        (_select_tensor if isinstance(src1, Tensor) else _select_scalar)(*args, **kwargs)
    elif len(args) > 5 or "sel_mode" in kwargs:
        _select_by_register(*args, **kwargs)
    else:
        _select_register_scalar(*args, **kwargs)


def _select(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    src1: Any,
    sel_mode: SelMode,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    core, is_tensor = enter(NAMES[select]), isinstance(src1, Tensor)
    require(
        core,
        sel_mode in ((_SAME_BITS, _WITH_TENSOR) if is_tensor else (_WITH_SCALAR,)),
        f"cannot take a {'tensor' if is_tensor else 'scalar'} as src1 in this mode",
        "a scalar goes with VSEL_TENSOR_SCALAR_MODE, and a tensor with the other two",
    )
    # The vendor lists only unsigned masks, but its own operators pass the int8 that Compare gives.
    require_type(core, sel_mask.dtype, (uint8, int8, uint16, uint32, uint64))
    # In these forms the vendor reserves is_set_mask, and always sets the mask.
    given = count if mask is None else mask, repeat_times, repeat_params, True
    form = _address(core, [dst, src0, src1][: 2 + is_tensor], *given)
    if sel_mode != _SAME_BITS:
        _stage(core, dst)
    dtype = dst.dtype
    scalar = None if is_tensor else lambda core: (to_element(core.immediate, dtype), None)
    _choose(core, form, sel_mask, sel_mode, scalar)


_select_tensor, _select_scalar = decoded(_select), decoded(_select, "src1")


@decoded
def _select_register_scalar(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
) -> None:
    core, dtype = enter(NAMES[select]), dst.dtype
    form = _address(core, [dst, src0], 0, repeat_times, repeat_params, False)
    core.do(_register)

    def scalar(core: Core) -> Tagged:
        data, tags = _register(core)
        return data[: dtype.size].view(dtype.numpy), None if tags is None else tags[:1]

    _choose(core, form, sel_mask, _WITH_SCALAR, scalar)


def _select_by_register(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
    sel_mode: SelMode,
) -> None:
    core = enter(NAMES[select])
    require(core, sel_mode in (_SAME_BITS, _WITH_TENSOR), "cannot take two tensors in this mode")
    form = _address(core, [dst, src0, src1], 0, repeat_times, repeat_params, False)
    selector: LocalTensor | Tagged = _register(core)
    if sel_mode == _WITH_TENSOR:
        if not core.values:
            raise ValuesNeeded
        ub = whole(Allocation(core.ub, "UB", 0, core.ub.size), uint8, TPosition.VECCALC)
        selector = ub[ub_offset(core, int(_register(core)[0].view(np.uint32)[0]))]
    _choose(core, form, selector, sel_mode, None)


def _address(core: Core, tensors: list[LocalTensor], *given: Any) -> Form:
    require_same_type(core, *[tensor.dtype for tensor in tensors])
    require_type(core, tensors[0].dtype, select)
    return address(core, tensors[0].dtype.size, tensors, *given, kind=BinaryRepeatParams)  # type: ignore[misc]


def _stage(core: Core, dst: LocalTensor) -> None:
    """Select's scalar, or its bits' address, reaches the register by way of scratch space."""
    start = min(core.arch.memories[UB].scratch_start, core.ub.size - BLOCK)
    scratch = Allocation(core.ub, "Select's scratch", start, BLOCK)
    block = _bytes(whole(scratch, uint8, TPosition.VECCALC), BLOCK)

    overwrite_reserved(core, BLOCK if core.nested else None)
    core.find_tile([dst.allocation])
    issue(core, Cost.SIMPLE, 4, 1, block, ())
    core.barrier(core.pipe("V"))
    issue(core, Cost.SIMPLE, 4, 1, None, [block])
    core.barrier(core.pipe("V"))


def _choose(
    core: Core,
    form: Form,
    selector: LocalTensor | Tagged,
    mode: SelMode,
    scalar: Callable[[Core], Tagged] | None,
) -> None:
    lanes, (target, *sources) = form
    check_overlaps(core, lanes, target, sources)
    repeat, lane = lanes.active().nonzero()
    place = lane if mode == _SAME_BITS else repeat * lanes.per_repeat + lane
    in_turn = np.array_equal(place, np.arange(len(place)))
    chosen = slice(len(place)) if in_turn else place
    given = None if isinstance(selector, LocalTensor) else selector
    if isinstance(selector, LocalTensor):
        sources.append(_bytes(selector, int(place.max(initial=-1)) // 8 + 1))
        sources[-1].shown_as, sources[-1].feeds = BIT, place.__getitem__

    def compute(core: Core) -> None:
        bits, bit_tags = given or sources[-1].load(core)
        picks = np.unpackbits(bits, bitorder="little")[chosen].view(np.bool_)
        (a, a_tags), (b, b_tags) = sources[0].load(core), (scalar or sources[1].load)(core)
        tags = None
        if a_tags is not None or b_tags is not None:
            clean = np.uint8(0)
            tags = np.where(picks, *(clean if each is None else each for each in (a_tags, b_tags)))
        doubts = None if bit_tags is None else bit_tags[place // 8]
        target.store(core, np.where(picks, a, b), worst(tags, doubts))

    issue(core, Cost.SIMPLE, lanes.width, lanes.repeats, target, sources, compute)


def _relation(core: Core, mode: CMPMODE, *tensors: LocalTensor) -> Function:
    dtype = tensors[0].dtype
    require_same_type(core, dtype, tensors[-1].dtype)
    require_type(core, dtype, _COMPARABLE)
    require(core, mode in _RELATIONS, f"has no mode {mode!r}")
    require(core, dtype is not int32 or mode == CMPMODE.EQ, "has only EQ for int32", "Cast first")
    return _RELATIONS[mode]


def _pack(bits: Array, tags: Bytes | None) -> Tagged:
    """Kernels compare past their data's end, so a byte is junk only if all of its lanes are."""
    data = np.packbits(bits, bitorder="little")
    return data, None if tags is None else tags.reshape(-1, 8).min(axis=1)


def _bytes(tensor: LocalTensor, nbytes: int) -> Operand:
    accesses = (Access(UB, tensor.address, nbytes),) if nbytes else ()
    return Operand(tensor.reinterpret_cast(uint8), accesses, Walk(tensor.address, 1, 0, 1))


def _register(core: Core) -> Tagged:
    problem = "reads the compare-mask register, which nothing has set"
    contents = core.state(_CompareMask).contents
    require(core, contents is not None, problem, "call compare or set_cmp_mask first")
    assert contents is not None
    return contents


# `help` shows the usual form of each overloaded call.
vars(compare)["__signature__"] = inspect.signature(_compare_tensors)
vars(select)["__signature__"] = inspect.signature(_select)
