"""Synchronisation between cores.

The forms with workspaces poll GM on a card. Here they are waits like the others: their workspaces
are checked, but the flags are not written into them.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import index
from typing import NamedTuple

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.declarations import NAMES, declare, public
from aicore_sim.asc.decode import vector_only
from aicore_sim.asc.enums import PipeID
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor
from aicore_sim.asc.sync.flags import pipe_of
from aicore_sim.machine.core import UB, Core, enter
from aicore_sim.machine.device import Device
from aicore_sim.machine.lineup import Lineup
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind, Location
from aicore_sim.program.stream import Stream
from aicore_sim.report.finding import Severity

_ACROSS_KINDS = 2
"""The mode of a flag between a Cube core and the vector cores of its block."""

_GROUP_SLOT = 512
_FLAGS_OF_SYNC_ALL = range(11, 15)
_WORKSPACES = "gm_workspace: Global<int32_t>, ub_workspace: Local<int32_t>"
_AIV_ONLY = "<_is_aiv_only=true>"
_BETWEEN_BLOCKS = f"{_AIV_ONLY}({_WORKSPACES}, block_idx: int32_t, event_id: int32_t)"


class _FlagChannel(NamedTuple):
    flag: int
    mode: int


@dataclass
class _History:
    synced_at: Location | None = None
    has_turns: bool = False
    has_waited_its_turn: bool = False
    set_at: dict[int, Location] = field(default_factory=dict)
    pending: defaultdict[int, deque[int]] = field(default_factory=lambda: defaultdict(deque))
    """By flag: the mode of each set that this core has made, and is itself to wait for."""


@declare("SyncAll", "<is_aiv_only=true>()", f"{_AIV_ONLY}({_WORKSPACES}, used_cores: int32_t = 0)")
def sync_all(
    gm_workspace: GlobalTensor | bool | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """Drain every pipe, then wait for all cores, or the first `used_cores`. No cache is flushed."""
    core = enter(NAMES[sync_all])
    lineup, cores = core.lineup, core.lineup.vectors
    channel: object = "SyncAll"
    if isinstance(gm_workspace, GlobalTensor):
        if core.index in lineup.cubes:
            core.leave_to_other_kind(core.call)
            return
        used = index(used_cores) or len(cores)
        if lineup.cube_cores:
            require(core, used <= len(cores), f"names {used} cores, but there are {len(cores)}")
        cores = cores[:used] if lineup.cube_cores else range(used)
        channel = _channel(core, gm_workspace, 0, BLOCK * len(cores), ub_workspace)
    else:
        # The vendor's own example has a SyncAll in a __vector__ kernel, against its reference.
        _check_flag_hardware(core, "warning")
        core.state(_History).synced_at = core.where
        if not is_aiv_only or gm_workspace is False:
            if lineup.vector_cores:
                _check_mixed(core, "SyncAll<false>", "deadlock", "call SyncAll<true>")
            cores = lineup.cores
        elif core.index in lineup.cubes:
            core.leave_to_other_kind("SyncAll<true>")
            return
    core.barrier(SCALAR)
    core.signals.send(SCALAR, channel, cores)
    core.signals.receive(channel, cores)


@declare("IBSet", _BETWEEN_BLOCKS)
@vector_only
def ib_set(
    gm_workspace: GlobalTensor,
    ub_workspace: LocalTensor,
    block_idx: int,
    event_id: int,
    is_aiv_only: bool = True,
) -> None:
    """Say that this core's work so far is complete, to an `ib_wait` with the same two numbers."""
    core = enter(NAMES[ib_set])
    channel = _ib_channel(core, gm_workspace, ub_workspace, block_idx, event_id)
    core.barrier(SCALAR)
    core.signals.post(SCALAR, channel)


@declare("IBWait", _BETWEEN_BLOCKS)
@vector_only
def ib_wait(
    gm_workspace: GlobalTensor,
    ub_workspace: LocalTensor,
    block_idx: int,
    event_id: int,
    is_aiv_only: bool = True,
) -> None:
    """Wait for the `ib_set` with the same two numbers."""
    core = enter(NAMES[ib_wait])
    channel = _ib_channel(core, gm_workspace, ub_workspace, block_idx, event_id)
    core.barrier(SCALAR)
    core.signals.take(channel, core.lineup.vectors[index(block_idx)])


@declare("InitDetermineComputeWorkspace", f"({_WORKSPACES})")
@vector_only
def init_determine_compute_workspace(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Prepare for `wait_pre_block` and `notify_next_block`, which run the cores in index order."""
    core = enter(NAMES[init_determine_compute_workspace])
    core.barrier(SCALAR)
    core.state(_History).has_turns = True
    nbytes = BLOCK * core.device.blocks
    for tensor, needed in ((gm_workspace, nbytes), (ub_workspace, nbytes + BLOCK)):
        access = Access(tensor.allocation.memory.space, tensor.address, needed)
        tensor.allocation.check(core, access, write=True)


@declare("WaitPreBlock", f"({_WORKSPACES})")
@vector_only
def wait_pre_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Wait until the core before this one has called `notify_next_block`."""
    core = enter(NAMES[wait_pre_block])
    core.barrier(SCALAR)
    history = core.state(_History)
    _check_turns(core)
    if (own := core.lineup.block_idx(core.index)) or history.has_waited_its_turn:
        core.signals.receive("turn", _only(core.lineup.vectors[own - 1]))
    history.has_waited_its_turn = True


@declare("NotifyNextBlock", f"({_WORKSPACES})")
@vector_only
def notify_next_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Let the next core pass its `wait_pre_block`."""
    core = enter(NAMES[notify_next_block])
    _check_turns(core)
    core.barrier(SCALAR)
    core.signals.send(SCALAR, "turn", _only(core.index))


@declare("CrossCoreSetFlag", "<mode_id: uint8_t, pipe>(flag_id: uint16_t)")
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """Count this core in, once `pipe` has done its earlier work."""
    core = enter(NAMES[cross_core_set_flag])
    flag, history, most = index(flag_id), core.state(_History), core.kind.cross_core_count
    senders, receivers = _parties(core, flag, mode_id)
    number = None if pipe == PipeID.PIPE_S else pipe_of(core, pipe)
    if number is None:
        *names, last = (core.arch.pipes[each].name for each in sorted(core.kind.pipes)[1:])
        problem = f"takes PIPE_{', '.join(names)} or {last} on an {core.kind.name}"
        raise core.halt("invalid-argument", f"{core.call} {problem}")
    core.emit(Kind.BOOKKEEPING)
    channel = _FlagChannel(flag, mode_id)
    core.signals.send(number, channel, senders)
    history.set_at[flag] = core.where
    if mode_id != _ACROSS_KINDS:
        history.pending[flag].append(mode_id)
    _check_flag_hardware(core, "error")
    if mode_id == 1:
        _check_mixed(core, f"{core.call} in mode 1", "flag-misuse", "use mode 0")
    if core.signals.may_overflow(channel, senders, receivers, most):
        core.report(
            "flag-misuse",
            f"cross-core flag {flag} can have more than {most} sets pending, "
            "which overflows its counter and stops a card",
            fix=f"wait for the flag after at most {most} sets, or spread them over more flags",
        )


@declare("CrossCoreWaitFlag", "<mode_id: uint8_t = 0, pipe=PIPE_S>(flag_id: uint16_t)")
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    """Hold Scalar until the flag is set by all cores of this kind (mode 0), by both vector cores
    of the block (mode 1), or by the block's cores of the other kind (mode 2).

    On this chip the mode is the one that the flag was set with.
    """
    core, flag = enter(NAMES[cross_core_wait_flag]), index(flag_id)
    if own_sets := core.state(_History).pending[flag]:
        mode_id = own_sets.popleft()
    elif core.lineup.is_mixed:
        mode_id = _ACROSS_KINDS
    elif mode_id == _ACROSS_KINDS:
        mode_id = 0  # with no other kind of core, no set can come
    _, senders = _parties(core, flag, mode_id)
    core.signals.receive(_FlagChannel(flag, mode_id), senders)


def report_unanswered_flags(device: Device, streams: list[Stream]) -> None:
    """At a launch's end: the sets in mode 2 that the other kind of core never waited for."""
    if not device.lineup.is_mixed or not all(stream.finished for stream in streams):
        return
    for channel, meeting in device.exchange.meetings():
        if isinstance(channel, _FlagChannel) and channel.mode == _ACROSS_KINDS:
            for core, message in meeting.messages.items():
                if absent := set(_other_kind(device.lineup, core)).difference(meeting.left):
                    device.journal.add(
                        "leak",
                        f"cross-core flag {channel.flag} is set more often than it is waited for "
                        f"on {device.lineup.describe(absent)}",
                        (message.signal.where, "set here"),
                        fix="give every CrossCoreSetFlag its CrossCoreWaitFlag",
                        core=core,
                    )


def check_flags_at_exit(core: Core) -> None:
    history = core.state(_History)
    for flag, where in history.set_at.items():
        if history.synced_at and flag in _FLAGS_OF_SYNC_ALL:
            core.report(
                "flag-misuse",
                f"cross-core flag {flag} is one of those that SyncAll may use",
                (where, "set here"),
                (history.synced_at, ""),
                fix=f"keep to flags 0-{_FLAGS_OF_SYNC_ALL.start - 1}",
                severity="warning",
            )
    for flag in (flag for flag, modes in history.pending.items() if modes):
        core.report(
            "leak",
            f"cross-core flag {flag} is set more often than this core waits for it",
            (history.set_at[flag], "last set here"),
            fix="give every CrossCoreSetFlag its CrossCoreWaitFlag",
        )


@public
class GroupBarrier:
    """Holds `wait_size` cores until `arrive_size` others have arrived. It may be used in a loop."""

    def __init__(self, group_workspace: GlobalAddress, arrive_size: int, wait_size: int) -> None:
        core = enter("GroupBarrier")
        require(core, arrive_size > 0 and wait_size > 0, "needs at least one core in each group")
        self._arrivers, self._waiters = range(arrive_size), range(wait_size)
        allocation = group_workspace.allocation
        access = Access(allocation.memory.space, group_workspace.address, self.get_workspace_len())
        allocation.check(core, access, write=True)
        self._channel = "GroupBarrier", access.space, access.base

    def get_workspace_len(self) -> int:
        """The bytes of GM that it takes."""
        return _GROUP_SLOT * max(len(self._arrivers), len(self._waiters))

    def arrive(self, arrive_index: int) -> None:
        """Count this core in, once MTE3 has done its earlier work."""
        core = enter("Arrive")
        _require_member(core, arrive_index, self._arrivers)
        for waiter in self._waiters:
            core.signals.post(core.pipe("MTE3"), (self._channel, index(arrive_index), waiter))

    def wait(self, wait_index: int) -> None:
        """Hold Scalar until all have arrived."""
        core = enter("Wait")
        _require_member(core, wait_index, self._waiters)
        for arriver in self._arrivers:
            core.signals.take((self._channel, arriver, index(wait_index)), arriver)


def _check_flag_hardware(core: Core, severity: Severity) -> None:
    declared = core.device.kernel_type
    if declared and declared.where and not declared.has_cross_core_flags:
        cube, vector = declared.cube_cores, declared.vector_cores
        instead = f"__mix__({cube}, {vector}), or KERNEL_TYPE_MIX_{core.kind.name}_1_0"
        core.report(
            "flag-misuse",
            f"{core.call} needs the flags between cores, which are off in a "
            f"{declared.spelling} kernel",
            (core.where, ""),
            (declared.where, "declared here"),
            fix=f"declare the kernel {instead}",
            severity=severity,
            cause=declared.where,
        )


def _check_mixed(core: Core, what: str, rule: str, instead: str) -> None:
    """It is a warning if the type is left to the compiler, which may find code for the Cube."""
    declared = core.device.kernel_type
    if declared and not core.lineup.is_mixed:
        core.report(
            rule,
            f"{what} needs a kernel with both Cube and vector cores, but this one "
            + (f"is {declared.spelling}" if declared.spelling else "declares no type"),
            fix=f"{instead}, or declare the kernel __mix__(1, 2)",
            severity="error" if declared.spelling else "warning",
        )


def _check_turns(core: Core) -> None:
    if not core.state(_History).has_turns:
        core.state(_History).has_turns = True  # so that one omission is one finding
        fix = "call InitDetermineComputeWorkspace first, on every core"
        forbid(core, "uses a workspace that has not been initialised, and can hang", fix)


def _require_member(core: Core, member: int, group: range) -> None:
    require(core, member in group, f"names member {member} of a group of {len(group)}")


def _parties(core: Core, flag: int, mode: int) -> tuple[Sequence[int], Sequence[int]]:
    """The cores that set a flag together with this one, and those that they release."""
    flags, lineup = core.kind.cross_core_flags, core.lineup
    require(core, 0 <= flag < flags, f"takes flags 0-{flags - 1}, not {flag}")
    require(core, mode in (0, 1, 2), f"takes modes 0, 1 and 2, not {mode}")
    is_cube, senders = core.index in lineup.cubes, lineup.peers(core.index)
    if mode == _ACROSS_KINDS:
        fix = "declare a kernel type with both, such as MIX_AIC_1_2"
        require(core, lineup.is_mixed, "in mode 2 needs both Cube and vector cores", fix)
        senders = _only(core.index) if is_cube else lineup.vectors_of(core.block)
        return senders, _other_kind(lineup, core.index)
    if mode == 1:
        require(core, not is_cube, "in mode 1 joins two vector cores, and this is a Cube core")
        first = core.index - core.index % 2
        senders = lineup.vectors_of(core.block) if lineup.is_mixed else senders[first : first + 2]
    return senders, senders


def _other_kind(lineup: Lineup, core: int) -> range:
    _, block, _ = lineup.place(core)
    return lineup.vectors_of(block) if core in lineup.cubes else _only(lineup.cubes[block])


def _ib_channel(
    core: Core, gm: GlobalTensor, ub: LocalTensor, block_idx: int, event_id: int
) -> object:
    blocks = len(core.lineup.vectors)
    require(core, 0 <= block_idx < blocks, f"names core {block_idx}, but there are {blocks}")
    return _channel(core, gm, BLOCK * index(blocks * event_id + block_idx), BLOCK, ub)


def _channel(
    core: Core, gm: GlobalTensor, offset: int, nbytes: int, ub: LocalTensor | None
) -> object:
    """The flags' place in GM, which must be in bounds and start zeroed."""
    require(core, ub is not None, "needs a workspace in UB as well")
    assert ub is not None
    memory = gm.allocation.memory
    access = Access(memory.space, gm.address + offset, nbytes)
    gm.allocation.check(core, access, write=True)
    ub.allocation.check(core, Access(UB, ub.address, nbytes), write=True)
    own = access.base + (BLOCK * core.lineup.block_idx(core.index) if nbytes > BLOCK else 0)
    if not memory.skipped and 0 <= own < access.end and memory.data[own : own + 4].any():
        core.report(
            "invalid-argument",
            f"{core.call} needs its workspace in {gm.allocation.name} to start as zeros",
            fix="clear it on the host, before the launch",
        )
    return access.space, access.base


def _only(block: int) -> range:
    return range(block, block + 1)
