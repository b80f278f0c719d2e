"""pyasc's automatic tensors, for which its compiler finds the memory and inserts the flags."""

import inspect
import traceback
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, cast

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.pipe import set_aside
from aicore_sim.asc.memory.tensor import LocalTensor, ShapeInfo
from aicore_sim.machine.core import UB, Core, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.stream.autosync import AutoSync, Work


@dataclass
class _Buffers:
    by_site: dict[object, Allocation] = field(default_factory=dict)


@public
class LocalTensorAuto(LocalTensor):
    """A tensor that needs no queue. Each place in the kernel that makes one has one buffer.

    From the first of them on, a flag precedes every instruction that depends on another pipe's
    use of UB.
    """

    __slots__ = ()

    def __init__(self, dtype: DataType, shape: int | Sequence[int]) -> None:
        core, dims = enter("LocalTensorAuto"), shape if isinstance(shape, Sequence) else (shape,)
        require(core, min(dims, default=1) >= 0, f"is given a negative length, in {list(dims)}")
        self.dtype, self.position = data_type(dtype), TPosition.VECCALC
        self.nbytes, self.shape_info = prod(dims) * self.dtype.bits // 8, ShapeInfo(dims)
        buffers = core.state(_Buffers).by_site
        if not buffers:
            core.sync = cast(AutoSync, _FlagsBetweenPipes(core))
        stack = traceback.walk_stack(inspect.currentframe())
        site = tuple((frame.f_code, frame.f_lasti) for frame, _ in stack)
        if site not in buffers or buffers[site].end - buffers[site].start < self.nbytes:
            buffers[site] = set_aside(core, self.nbytes)
        self.allocation, self.address = buffers[site], buffers[site].start


class _FlagsBetweenPipes:
    """Stands before the core's AutoSync, which orders only Scalar and V's own instructions."""

    def __init__(self, core: Core) -> None:
        self._sync, self._ub = core.sync, core.device.footprints.of(UB, 0, core.ub.size)
        self._pipes = [core.pipe(name) for name in ("MTE2", "V", "MTE3")]
        self._unordered: defaultdict[tuple[int, int], tuple[int, int]] = defaultdict(lambda: (0, 0))
        """For two pipes: what the first has touched and written that the second has not awaited."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sync, name)

    def emit_copy(self, work: Work, *rest: Any) -> None:
        self._order(work)
        self._sync.emit_copy(work, *rest)

    def emit_vector(self, work: Work, *rest: Any) -> None:
        self._order(work)
        self._sync.emit_vector(work, *rest)

    def _order(self, work: Work) -> None:
        touches, writes = work.touches & self._ub, work.writes & self._ub
        for other in self._pipes:
            if other == work.pipe:
                continue
            touched, written = self._unordered[other, work.pipe]
            if touches & written or writes & touched:
                self._sync.handshake(other, work.pipe)
                del self._unordered[other, work.pipe]
            touched, written = self._unordered[work.pipe, other]
            self._unordered[work.pipe, other] = touched | touches, written | writes
