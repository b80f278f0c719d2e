"""What a kernel can ask about its launch and its core."""

from dataclasses import dataclass

from aicore_sim.arch.dtypes import uint8
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.declarations import NAMES, Overload, declare, public
from aicore_sim.machine.core import current, enter
from aicore_sim.machine.lineup import CUBE
from aicore_sim.machine.memory.gm import GlobalAddress


@dataclass
class _Runtime:
    workspace: GlobalAddress | None = None
    ticks: int = 0


@declare("GetBlockIdx")
def get_block_idx() -> int:
    """This core's index among those of its kind. With two vector cores a block, it runs to twice
    the number of blocks."""
    core = current()
    return core.lineup.block_idx(core.index)


@declare("GetBlockNum")
def get_block_num() -> int:
    """How many blocks were launched."""
    return current().device.blocks


@declare("GetSubBlockIdx")
def get_sub_block_idx() -> int:
    """Which of its block's vector cores this is. It is 0 on a Cube core."""
    return current().sub_block


@declare("GetSubBlockNum")
def get_sub_block_num() -> int:
    """How many cores of this kind a block has."""
    return 1 if ascend_is_aic() else current().lineup.vector_cores


@declare("GetTaskRatio", also="GetTaskRation")
def get_task_ratio() -> int:
    """How many cores of this kind a block has."""
    return get_sub_block_num()


@public
def ascend_is_aiv() -> bool:
    """Whether this is a vector core."""
    return not ascend_is_aic()


@public
def ascend_is_aic() -> bool:
    """Whether this is a Cube core."""
    return current().kind.name == CUBE


@public
def get_data_block_size_in_bytes() -> int:
    """32."""
    return BLOCK


@declare("GetSystemCycle")
def get_system_cycle() -> int:
    """A rising placeholder, with a warning: times are known only after the kernel has run."""
    core = enter(NAMES[get_system_cycle])
    core.report(
        "not-simulated",
        "GetSystemCycle gives a placeholder here, not a time",
        fix="read the times from the report or the trace",
        cause="GetSystemCycle",
    )
    core.state(_Runtime).ticks += 1
    return core.state(_Runtime).ticks


@declare("GetArchVersion", "(core_version: out uint32_t)")
def get_arch_version(core_version: int = 0) -> int:
    """The core's version, to be read in hexadecimal: 0x220 for Atlas A2."""
    return int(str(current().arch.macros["__CCE_AICORE__"]), 16)


@declare("InitSocState")
def init_soc_state() -> None:
    """Turn atomics off and set a full mask, as making a TPipe does."""
    enter(NAMES[init_soc_state]).reset_registers()


@declare("SetSysWorkspace", "(workspace: uint8_t *)", also="SetSysWorkSpace")
def set_sys_workspace(workspace: GlobalAddress) -> None:
    """Name the launch's workspace."""
    enter(NAMES[set_sys_workspace]).state(_Runtime).workspace = workspace


@public
def get_sys_workspace() -> GlobalAddress | None:
    """What `set_sys_workspace` was given."""
    return current().state(_Runtime).workspace


@declare(
    "GetUserWorkspace",
    Overload(
        "(workspace: uint8_t *) -> uint8_t *",
        body='return call<uint8_t *>(here, "services.user_workspace", workspace);',
    ),
)
def get_user_workspace(workspace: GlobalAddress) -> GlobalAddress:
    """The workspace after the system's 16 MiB, whether or not it has room for those."""
    allocation, system = workspace.allocation, current().arch.gm.system_workspace_bytes
    return GlobalAddress(allocation, allocation.start + system, uint8)


@declare("Trap")
def trap() -> None:
    """Stop the kernel with a `crash` finding."""
    raise enter(NAMES[trap]).halt("crash", "the kernel calls Trap")
