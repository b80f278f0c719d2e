"""The Matmul class: the calls that a kernel makes, and how far its Iterate has come."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial, wraps
from operator import index
from typing import Any, Concatenate, ParamSpec, TypeVar

from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.matmul import jobs, ports
from aicore_sim.asc.matmul.batches import Batch, matrix_elements, members
from aicore_sim.asc.matmul.config import (
    Callbacks,
    Design,
    MatmulConfig,
    MatmulPolicy,
    MatmulType,
    ScheduleType,
)
from aicore_sim.asc.matmul.engine import Engine
from aicore_sim.asc.matmul.output import ATOMICS, Target, padded_columns
from aicore_sim.asc.matmul.ports import Port
from aicore_sim.asc.matmul.product import Product
from aicore_sim.asc.matmul.product_settings import ProductSettings, Source
from aicore_sim.asc.matmul.review import pinned
from aicore_sim.asc.matmul.staging import Staging, bring_in
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import UB, Core, current, enter
from aicore_sim.machine.memory.gm import GlobalAddress

P = ParamSpec("P")
R = TypeVar("R")
Method = Callable[Concatenate["Matmul", P], R]


def _call(name: str) -> Callable[[Method[P, R]], Method[P, R]]:
    """All that the method does, on either core, has this name and its caller's line."""

    def decorate(body: Method[P, R]) -> Method[P, R]:
        @wraps(body)
        def method(self: "Matmul", /, *args: P.args, **kwargs: P.kwargs) -> R:
            core = enter(name)
            outer, core.nested = core.nested, True
            try:
                return body(self, *args, **kwargs)
            finally:
                core.nested = outer

        return method

    return decorate


class Iteration:
    """What `iterate` gives. It is true if there was a tile, and a `for` goes on to the others."""

    def __init__(self, has_tile: bool, again: Callable[[], "Iteration"]) -> None:
        self._has_tile, self._again = has_tile, again

    def __bool__(self) -> bool:
        return self._has_tile

    def __iter__(self) -> Iterator[int]:
        count, has_tile = 0, self._has_tile
        while has_tile:
            yield count
            count, has_tile = count + 1, bool(self._again())


@public
class Matmul:
    """C = A x B + bias, for one core's share of the matrices. `register_matmul` starts it."""

    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
        matmul_policy: MatmulPolicy = MatmulPolicy.MATMUL_POLICY,
        *,
        has_constant_tiling: bool = False,
        callbacks: Callbacks | None = None,
    ) -> None:
        config = matmul_config or MatmulConfig()
        self.design = Design(a, b, c, bias or c, config, matmul_policy, has_constant_tiling)
        self.callbacks = callbacks or Callbacks()
        self.port: Port | None = None
        self.number = 0
        self._settings = ProductSettings(self.design)
        self._scale: int | Tensor | None = None
        self._workspace: GlobalTensor | None = None
        self._batch = Batch(1, 1)
        self._product: Product | None = None
        """The one that Iterate is part of the way through."""
        self._iterated = self._fetched = 0
        self._is_ahead = False
        """An asynchronous Iterate has asked for all the tiles."""
        self._is_in_l0c = False

    @_call("Init")
    def init(self, tiling: TCubeTiling | None, pipe: object = None) -> None:
        """Take a tiling, whose shapes replace any that were set."""
        core = current()
        if self.port is None:
            self.port = ports.Direct() if core.index in core.lineup.cubes else Port()
            if not self.port.is_live:
                core.leave_to_other_kind("Matmul")
        if tiling is None or not self.port.is_live:
            return
        tiling, self._product = pinned(tiling), None
        self._settings.take_tiling(tiling)
        self._batch = Batch(tiling.a_layout_info_b, tiling.b_layout_info_b)
        if not self.port.is_remote:
            core.state(Engine).claim_l1()
        _report_unsimulated(core, self.design)

    def set_org_shape(
        self, org_m: int, org_n: int, org_ka: int, org_kb: int | None = None, org_kc: int | None = 0
    ) -> None:
        """The whole matrices' sizes, which give the strides. `org_kc` is C's width, if not N."""
        sizes = org_m, org_n, org_ka, org_ka if org_kb is None else org_kb, org_kc or 0
        self._settings.org, self._product = tuple(map(index, sizes)), None

    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """This core's share, where it is not the tiling's. A size of -1 stays as it is."""
        self._settings.set_share(tail_m, tail_n, tail_k)
        self._product = None

    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        self.set_tail(single_m, single_n, single_k)

    @_call("SetTensorA")
    def set_tensor_a(self, tensor: Source, transpose: bool = False) -> None:
        """A tensor in GM, UB or L1, or a number for a row that has it everywhere."""
        self._set_operand("a", tensor, transpose)

    @_call("SetTensorB")
    def set_tensor_b(self, tensor: Source, transpose: bool = False) -> None:
        self._set_operand("b", tensor, transpose)

    @_call("SetBias")
    def set_bias(self, tensor: Tensor) -> None:
        """A value for each column of C."""
        self._settings.bias, self._product = self._reachable("bias", tensor), None

    def disable_bias(self) -> None:
        self._settings.bias, self._product = None, None

    def set_quant_scalar(self, quant_scalar: int) -> None:
        """The scale by which C becomes int8, or sums of integers become half."""
        self._scale = index(quant_scalar)

    @_call("SetQuantVector")
    def set_quant_vector(self, quant_vector: Tensor) -> None:
        """Such a scale for each column."""
        self._scale = self._reachable("scales", quant_vector)

    @_call("SetHF32")
    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        (self.port or ports.Direct()).send(jobs.set_hf32(bool(enable_hf32), bool(trans_mode)))

    def set_workspace(self, addr: GlobalTensor | GlobalAddress, size: int | None = None) -> None:
        """Where an asynchronous `iterate`, or `iterate_n_batch`, leaves its results."""
        self._workspace = GlobalTensor()
        start = addr if isinstance(addr, GlobalAddress) else addr.get_phy_addr()
        self._workspace.set_global_buffer(start, size or 0)
        self._workspace = self._workspace.reinterpret_cast(self.design.c.dtype)

    def set_batch_num(self, batch_a: int, batch_b: int) -> None:
        self._batch = Batch(index(batch_a), index(batch_b))

    def set_user_def_info(self, tiling_ptr: int) -> None:
        self._settings.user_info = tiling_ptr

    def set_self_define_data(self, data_ptr: int) -> None:
        self._settings.user_data = data_ptr

    @_call("Iterate")
    def iterate(
        self,
        en_partial_sum: bool = False,
        sync: bool = True,
        local_c_matrix: LocalTensor | None = None,
    ) -> Iteration:
        """Compute the next base block of C, in L0C. With `en_partial_sum`, add it to the last.

        From a vector core with `sync` false, the first call asks for all the blocks.
        """
        again = partial(self.iterate, en_partial_sum, sync, local_c_matrix)
        if not (port := self._port()).is_live:
            return Iteration(False, again)
        if self._product is None:
            self._product, self._iterated, self._fetched = self._new_product(), 0, 0
            self._is_ahead = port.is_remote and not sync and self.design.c.position != TPosition.GM
            if self._is_ahead:
                self._ask_for_all(self._product)
        product, number = self._product, self._iterated
        if number >= len(product.tiles):
            self._product = None
            return Iteration(False, again)
        self._iterated += 1
        self._latest = product
        if not self._is_ahead:
            self._is_in_l0c, adds = True, bool(en_partial_sum)
            port.send(jobs.multiply_tile(self.number, product, number, adds, local_c_matrix, sync))
            if sync:
                port.wait()
        return Iteration(True, again)

    @_call("GetTensorC")
    def get_tensor_c(
        self,
        tensor: Tensor | None = None,
        en_atomic: int = 0,
        en_sequential_write: bool = False,
        sync: bool = True,
        optional_tensor: LocalTensor | None = None,
    ) -> GlobalTensor | None:
        """Copy a base block to its place in C, or with `en_sequential_write` to the tensor's start.

        After an asynchronous `iterate` and with no tensor, give the block in the workspace.
        """
        core, port = current(), self._port()
        if not port.is_live:
            return None if tensor else GlobalTensor()
        require(core, self._iterated > 0, "has no result to fetch", "call Iterate first")
        product = self._latest
        if not self._is_ahead and not self._is_in_l0c and not sync and port.is_remote:
            self.iterate(sync=False)  # one asynchronous Iterate stands for all of them
        number = self._fetched if self._is_ahead else self._iterated - 1
        problem = f"is called more often than C has base blocks, which is {len(product.tiles)}"
        require(core, number < len(product.tiles), problem)
        tile = product.tiles[number]
        count = product.rows_of(tile).length * padded_columns(
            self.design, product.columns_of(tile).length
        )
        self._fetched, self._is_in_l0c = self._fetched + 1, False
        if self._is_ahead:
            port.wait()
            result = self._cached_tile(product, number)
            problem = "writes to GM after an asynchronous Iterate, though C's position is in UB"
            require(core, not isinstance(tensor, GlobalTensor), problem, "give C the position GM")
        else:
            if not isinstance(tensor, GlobalTensor) and not en_sequential_write:
                count = matrix_elements(product)
            target = self._target(product, tensor, count, en_atomic, en_sequential_write)
            result = target.tensor
            port.send(jobs.store_tile(target))
            port.wait()
        if local := optional_tensor or tensor:
            bring_in(local, result, count, sync)
        return None if tensor else result

    @_call("WaitGetTensorC")
    def wait_get_tensor_c(self) -> None:
        """Make Vector wait for an asynchronous `get_tensor_c` into UB."""
        if self._port().is_remote:
            current().handshake("MTE2_V")

    def async_get_tensor_c(self, c: LocalTensor) -> None:
        self.get_tensor_c(c, sync=False)

    @_call("IterateAll")
    def iterate_all(
        self,
        tensor: Tensor,
        en_atomic: int = 0,
        sync: bool = True,
        en_sequential_write: bool | None = False,
        wait_iterate_all: bool | None = False,
        fake_msg: bool | None = False,
    ) -> None:
        """Compute all of this core's C. An `en_atomic` of 1, 2 or 3 adds, or keeps a max or a min.

        With `sync` false a vector core goes on, and `wait_iterate_all` lets it wait later.
        """
        if not self._port().is_live:
            return
        work = []
        if not fake_msg:
            product = self._new_product()
            count = matrix_elements(product)
            target = self._target(product, tensor, count, en_atomic, bool(en_sequential_write))
            work.append((product, target))
        self._run(work, sync or isinstance(tensor, LocalTensor), bool(wait_iterate_all))
        if work:
            bring_in(tensor, target.tensor, count)

    @_call("WaitIterateAll")
    def wait_iterate_all(self) -> None:
        self._port().wait()

    @_call("IterateBatch")
    def iterate_batch(
        self,
        tensor: Tensor,
        batch_a: int | None = None,
        batch_b: int | None = None,
        en_sequential_write: bool = False,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        en_partial_sum: bool = False,
        en_atomic: int = 0,
        sync: bool = True,
        wait_iterate_batch: bool | None = False,
    ) -> None:
        """Compute a product for each pair of matrices. The counts default to `set_batch_num`'s."""
        if not self._port().is_live:
            return
        if en_partial_sum:
            raise NotSimulatedError("IterateBatch with enPartialSum is not simulated")
        product = self._new_product()
        counts = self._batch[:2] if batch_a is None or batch_b is None else (batch_a, batch_b)
        batch = _batch(*counts, matrix_stride_a, matrix_stride_b)
        count = batch.size * matrix_elements(product)
        target = self._target(product, tensor, count, en_atomic, False)
        self._run(list(members(product, batch, target)), sync, bool(wait_iterate_batch))
        bring_in(tensor, target.tensor, count)

    @_call("IterateNBatch")
    def iterate_n_batch(
        self,
        batch_loop: int,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool = False,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        sync: bool = True,
        wait_iterate_batch: bool = False,
    ) -> None:
        """Compute several batches into the workspace. With neither way of waiting,
        `get_batch_tensor_c` gives them one by one."""
        if not self._port().is_live:
            return
        self._latest = product = self._new_product()
        batch = _batch(batch_a, batch_b, matrix_stride_a, matrix_stride_b)
        target, self._fetched = Target(self._given_workspace(), None), 0
        turns = [list(members(product, batch, target, turn)) for turn in range(batch_loop)]
        if sync or wait_iterate_batch:
            self._run([each for turn in turns for each in turn], sync, True)
            return
        for turn in turns:
            self._run(turn, False, True)

    @_call("GetBatchTensorC")
    def get_batch_tensor_c(
        self, *arguments: Any, en_sequential_write: bool = False, sync: bool = True
    ) -> GlobalTensor:
        """`(batch_a, batch_b)` gives the next batch. A tensor before the two gets a copy."""
        if not self._port().is_live:
            return GlobalTensor()
        into, arguments = (
            (arguments[0], arguments[1:]) if isinstance(arguments[0], Tensor) else (None, arguments)
        )
        self._port().wait()
        count = max(arguments[:2]) * matrix_elements(self._latest)
        result = self._given_workspace()[self._fetched * count :]
        self._fetched += 1
        if into:
            bring_in(into, result, count)
        return result

    @_call("WaitIterateBatch")
    def wait_iterate_batch(self) -> None:
        self._port().wait()

    @_call("End")
    def end(self) -> None:
        """Give up the buffers, for another Matmul or the kernel's own Cube code."""
        if self.port and (not self.port.is_remote or self._is_in_l0c):
            self.port.send(lambda engine, reply: engine.end())
        self._product, self._is_in_l0c = None, False

    def _port(self) -> Port:
        core = current()
        if self.port is None and core.index not in core.lineup.cubes and core.lineup.is_mixed:
            self.port = Port() if isinstance(self, MatmulImpl) else None
        fix = "call REGIST_MATMUL_OBJ, or in Python register_matmul, first"
        require(core, self.port is not None, "is called on a Matmul that is not registered", fix)
        assert self.port is not None
        return self.port

    def _set_operand(self, name: str, source: Source, transpose: bool) -> None:
        if isinstance(source, Tensor):
            source = self._reachable(name, source)
        self._settings.operands[name], self._product = (source, bool(transpose)), None

    def _reachable(self, purpose: str, tensor: Tensor) -> Tensor:
        """The tensor, or for one in UB its copy in GM."""
        if not hasattr(tensor, "allocation"):
            return tensor  # it has no memory, which matters only if it is used
        if isinstance(tensor, LocalTensor) and tensor.allocation.memory.space == UB:
            if self._port().is_remote:
                return current().state(Staging).hand_over((self.number, purpose), tensor)
            require(current(), not self._port().is_live, "takes a tensor in UB only in server mode")
        return copy(tensor)

    def _new_product(self) -> Product:
        """The product that the settings so far describe. Any unfinished Iterate is given up."""
        self._product = None
        return self._settings.product(self.callbacks, self._port().is_remote)

    def _target(
        self, product: Product, tensor: Tensor | None, count: int, atomic: int, packed: bool
    ) -> Target:
        """Where the Cube core writes. For a tensor in UB, that is `count` elements on the way."""
        core = current()
        require(core, atomic in (0, *ATOMICS), f"takes an enAtomic of 0 to 3, not {atomic}")
        if isinstance(tensor, GlobalTensor):
            org_m, org_n, _, _, org_kc = self._settings.org
            shape = None if packed else (org_m, org_kc or org_n)
            return Target(copy(tensor), shape, int(atomic), self._scale)
        if tensor is not None and tensor.allocation.memory.space != UB:
            raise NotSimulatedError(f"{core.call} into L1 is not simulated")
        require(core, self._port().is_remote, "writes to UB only in server mode", "write to GM")
        core.handshake("MTE2_MTE3")  # the result before has left the same place
        area = core.state(Staging).area((self.number, "c"), self.design.c.dtype, count)
        return Target(area, None if packed else (product.m, product.n), int(atomic), self._scale)

    def _ask_for_all(self, product: Product) -> None:
        """Have every tile computed into the workspace, ahead of GetTensorC."""
        places = (self._cached_tile(product, number) for number in range(len(product.tiles)))
        targets = [Target(place, None, 0, self._scale) for place in places]
        self._port().send(jobs.multiply_each_tile(self.number, product, targets))

    def _cached_tile(self, product: Product, number: int) -> GlobalTensor:
        return self._given_workspace()[number * product.tiling.base_m * product.tiling.base_n :]

    def _given_workspace(self) -> GlobalTensor:
        problem, fix = "has no workspace for its results", "call SetWorkspace first"
        require(current(), self._workspace is not None, problem, fix)
        assert self._workspace is not None
        return self._workspace

    def _run(self, work: list[tuple[Product, Target]], sync: bool, replies: bool) -> None:
        """Compute and copy out every tile of some products."""
        port, shared = self._port(), self.design.a.ib_share and self.design.b.ib_share
        port.send(jobs.multiply_all(self.number, work, sync or replies), shared=shared)
        if sync:
            port.wait()


@public
class MatmulImpl(Matmul):
    """A Matmul that runs on the Cube core alone, and that `init` starts."""


def _batch(a: int, b: int, stride_a: int, stride_b: int) -> Batch:
    problem = f"needs batches of which one is a multiple of the other, not {a} and {b}"
    require(current(), min(a, b) > 0 and max(a, b) % min(a, b) == 0, problem)
    return Batch(index(a), index(b), stride_a, stride_b)


def _report_unsimulated(core: Core, design: Design) -> None:
    if design.config.intra_block_part_sum:
        raise NotSimulatedError("a Matmul with intraBlockPartSum is not simulated")
    schedules = {
        "OUTER_PRODUCT": design.config.schedule_type == ScheduleType.OUTER_PRODUCT,
        "NBuffer33": design.policy == MatmulPolicy.N_BUFFER_33_MATMUL_POLICY,
    }
    for name in (name for name, is_asked in schedules.items() if is_asked):
        core.report(
            "not-simulated",
            f"Matmul's {name} schedule gives its values here, but has the time of the usual one",
            cause=name,
        )
        core.device.journal.omissions.add(f"Matmul's {name} schedule is timed as the usual one")
