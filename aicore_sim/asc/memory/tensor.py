"""GlobalTensor and LocalTensor: typed views of GM and of a core's memories."""

from collections.abc import Iterable, Sequence
from math import prod
from operator import index
from typing import Any, Self

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import CacheMode, CacheRwMode, DataFormat, TPosition
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core, current, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.machine.memory.storage import Memory
from aicore_sim.machine.raw import ub_offset
from aicore_sim.program.stream import Buffer

_blank = object.__new__


def space_of(core: Core, position: TPosition) -> int:
    """The memory that a position lies in. It may be that of the other kind of core."""
    require(core, position not in (TPosition.GM, TPosition.MAX), "needs a position inside a core")
    name = TPosition(position).name
    place = core.arch.positions.get(name)
    if place is None:
        raise NotSimulatedError(f"TPosition.{name} is not simulated")
    return place.space


@public
class ShapeInfo:
    """A shape that a tensor carries for the library's sake. No basic call reads it."""

    def __init__(
        self,
        shape: Sequence[int] = (),
        original_shape: Sequence[int] | None = None,
        data_format: DataFormat = DataFormat.ND,
    ) -> None:
        self.dims = tuple(map(int, shape))
        self.original_dims = self.dims if original_shape is None else tuple(original_shape)
        self.data_format = data_format

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ShapeInfo) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.dims)

    def shape(self, dim: int) -> int:
        return self.dims[dim]

    def original_shape(self, dim: int) -> int:
        return self.original_dims[dim]


@public
def get_shape_size(shape_info: ShapeInfo) -> int:
    """The number of elements in a shape."""
    return prod(shape_info.dims)


class Tensor:
    """What both kinds share. A tensor is unbound until it is given memory; see `misuse`."""

    __slots__ = ("address", "allocation", "dtype", "nbytes", "shape_info")

    allocation: Allocation
    address: int
    nbytes: int
    dtype: DataType
    shape_info: ShapeInfo | None

    def __getitem__(self, start: int | slice) -> Self:
        """`tensor[n:]` and `tensor[n]` both give the view that begins n elements further on."""
        if type(start) is slice:
            if start.stop is not None or start.step is not None:
                raise TypeError("a tensor can be sliced only as tensor[start:]")
            start = start.start or 0
        skipped = index(start) * self.dtype.bits // 8
        left = self.nbytes - skipped
        return self.view(self.address + skipped, left if left > 0 else 0, self.dtype)

    def reinterpret_cast(self, dtype: DataType) -> Self:
        return self.view(self.address, self.nbytes, data_type(dtype))

    def get_size(self) -> int:
        """Its length in elements."""
        return self.nbytes * 8 // self.dtype.bits

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        self.shape_info = shape_info

    def get_shape_info(self) -> ShapeInfo:
        return self.shape_info or ShapeInfo()

    def __call__(self, index: int) -> Any:
        return enter("GetValue").scalar.get(self.allocation, self.address, index, self.dtype)

    def view(self, address: int, nbytes: int, dtype: DataType) -> Self:
        raise NotImplementedError

    __iter__ = None  # indexing never ends, so iteration would not either


@public
class GlobalTensor(Tensor):
    """A view of GM."""

    __slots__ = ("bypass_l2", "has_size")

    def __init__(self) -> None:
        self.bypass_l2, self.shape_info, self.has_size = 0, None, False

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """Point at GM. The size is in elements; as on the card, nothing is checked against it."""
        if not isinstance(buffer, GlobalAddress):
            raise TypeError(
                f"set_global_buffer takes one of the kernel's array arguments, "
                f"plus an offset if need be, not {type(buffer).__name__}"
            )
        self.allocation, self.address = buffer.allocation, buffer.address
        self.dtype, self.has_size = buffer.dtype, buffer_size is not None
        self.nbytes = index(buffer_size or 0) * self.dtype.bits // 8

    def get_size(self) -> int:
        """The length in elements that `set_global_buffer` was given."""
        size = super().get_size()
        if not self.has_size:
            enter("GetSize").report(
                "uninitialized",
                f"GetSize asks for the size of a tensor in {self.allocation.name} that was given "
                "none; it is 0 here, and may be junk on a card",
                fix="pass the size to SetGlobalBuffer",
                severity="warning",
            )
        return size

    def get_value(self, offset: int) -> Any:
        """Read one element, through the core's scalar cache."""
        return enter("GetValue").scalar.get(self.allocation, self.address, offset, self.dtype)

    def set_value(self, offset: int, value: Any) -> None:
        """Write one element into the scalar cache. GM has it after a flush, or the kernel's end."""
        enter("SetValue").scalar.set(self.allocation, self.address, offset, self.dtype, value)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        return GlobalAddress(self.allocation, self.address, self.dtype) + offset

    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        self.bypass_l2 &= ~rw_mode
        if mode == CacheMode.CACHE_MODE_DISABLE:
            self.bypass_l2 |= rw_mode

    def view(self, address: int, nbytes: int, dtype: DataType) -> Self:
        view = _blank(type(self))
        view.allocation, view.address, view.nbytes = self.allocation, address, nbytes
        view.dtype, view.bypass_l2, view.shape_info = dtype, self.bypass_l2, None
        view.has_size = self.has_size
        return view


@public
class LocalTensor(Tensor):
    """A view of a core's memory. Given a position, it is a static tensor at that byte address."""

    __slots__ = ("position",)

    position: TPosition

    def __init__(
        self,
        dtype: DataType | None = None,
        pos: TPosition | None = None,
        addr: int = 0,
        tile_size: int = 0,
    ) -> None:
        self.shape_info = None
        if dtype is not None:
            self.dtype = data_type(dtype)
        if pos is None:
            return
        core = enter("LocalTensor")
        space = space_of(core, pos)
        addr, nbytes = index(addr), index(tile_size) * self.dtype.bits // 8
        require(
            core, addr >= 0 and nbytes >= 0, "needs an address and a size that are not negative"
        )
        name = core.source.assigned_name(core.where) or f"the tensor at {addr:#06x}"
        reserve(core, Buffer(name, addr, nbytes, core.where, space))
        self.allocation, self.position = Allocation(core.memory(space), name, addr, nbytes), pos
        self.address, self.nbytes = addr, nbytes

    def get_value(self, index: int) -> Any:
        return enter("GetValue").scalar.get(self.allocation, self.address, index, self.dtype)

    def set_value(self, index: int, value: Any) -> None:
        enter("SetValue").scalar.set(self.allocation, self.address, index, self.dtype, value)

    def get_length(self) -> int:
        """Its length in bytes."""
        return self.nbytes

    def get_phy_addr(self, offset: int = 0) -> int:
        return self.address + index(offset) * self.dtype.bits // 8

    def get_position(self) -> TPosition:
        return self.position

    def set_user_tag(self, tag: int = 0) -> None:
        """The tag belongs to the buffer, so it passes through a queue."""
        self.allocation.user_tag = tag

    def get_user_tag(self) -> int:
        return self.allocation.user_tag

    def set_size(self, size: int = 0) -> None:
        self.nbytes = index(size) * self.dtype.bits // 8

    def set_buffer_len(self, data_len: int) -> None:
        self.nbytes = index(data_len)

    def set_addr_with_offset(self, src: "LocalTensor", offset: int) -> None:
        self.allocation, self.position = src.allocation, src.position
        self.address, self.nbytes = src.get_phy_addr(offset), src[offset].nbytes

    def view(self, address: int, nbytes: int, dtype: DataType) -> Self:
        view = _blank(type(self))
        view.allocation, view.address, view.nbytes = self.allocation, address, nbytes
        view.dtype, view.position, view.shape_info = dtype, self.position, None
        return view


def whole(allocation: Allocation, dtype: DataType, position: TPosition) -> LocalTensor:
    """The tensor that spans a buffer."""
    tensor = _blank(LocalTensor)
    tensor.allocation, tensor.dtype, tensor.position = allocation, dtype, position
    tensor.address, tensor.shape_info = allocation.start, None
    tensor.nbytes = allocation.end - allocation.start
    return tensor


def is_for_this_core(core: Core, call: str, arguments: Iterable[object]) -> bool:
    """False for a call on the other kind of core's memories, which does nothing here."""
    spaces = {each.allocation.memory.space for each in arguments if isinstance(each, LocalTensor)}
    if spaces <= core.memories.keys():
        return True
    if not spaces.isdisjoint(core.memories):
        names = " and ".join(map(core.arch.memory_name, sorted(spaces, reverse=True)))
        raise NotSimulatedError(f"{call} between {names}, which lie in different cores")
    core.leave_to_other_kind(call)
    return False


def lies_in_core(address: int) -> bool:
    core = current()
    return _memory_around(core, address) is not None or address < core.ub.size


def _memory_around(core: Core, address: int) -> Memory | None:
    memories = core.memories.values()
    return next((m for m in memories if 0 <= address - m.data.ctypes.data < m.size), None)


def cube_tensor_at(address: int, dtype: DataType) -> LocalTensor:
    """The tensor that GetPhyAddr's pointer into one of a Cube core's memories stands for."""
    core = current()
    if (memory := _memory_around(core, address)) is None:
        raise NotSimulatedError("a pointer into a Cube core's memory that is not from GetPhyAddr")
    name = next(name for name, at in core.arch.positions.items() if at.space == memory.space)
    everything = Allocation(memory, core.arch.memory_name(memory.space), 0, memory.size)
    start = address - memory.data.ctypes.data
    return whole(everything, dtype, TPosition[name]).view(start, memory.size - start, dtype)


def tensor_at(address: int, dtype: DataType) -> LocalTensor:
    """The tensor that a pointer into UB stands for. Only UB itself bounds it."""
    core = current()
    start = ub_offset(core, index(address))
    ub = whole(Allocation(core.ub, "UB", 0, core.ub.size), dtype, TPosition.VECCALC)
    return ub.view(start, max(core.ub.size - start, 0), dtype)


def reserve(core: Core, buffer: Buffer) -> None:
    """Add a buffer to the core's layout. One that does not fit ends the core, with the layout."""
    if buffer.space not in core.memories:
        return
    core.reserve(buffer)
    needed, capacity = buffer.address + buffer.nbytes, core.memories[buffer.space].size
    if needed <= capacity:
        return
    layout = "".join(
        f"\n    {each.address:#07x}  {each.nbytes:>7} bytes  {each.name}"
        for each in core.live_buffers
        if each.space == buffer.space
    )
    raise core.halt(
        "ub-overflow",
        f"{buffer.name} does not fit {core.arch.memory_name(buffer.space)}: "
        f"the buffers so far need {needed} bytes of {capacity}{layout}",
        (core.where, "this one crosses the limit"),
        fix="use smaller tiles or fewer buffers",
    )
