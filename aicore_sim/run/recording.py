"""The first step of a launch: run its kernel on every core."""

import inspect
from contextlib import nullcontext

from aicore_sim.asc.memory.misuse import explain
from aicore_sim.asc.memory.pipe import end_kernel
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.gm import GlobalMemory
from aicore_sim.machine.raw import raw_writes_noted
from aicore_sim.program.legacy import as_new
from aicore_sim.program.stream import Program
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import MAX_INSTRUCTIONS, Settings


def record(
    launch: Launch, settings: Settings, journal: Journal, limit: int = MAX_INSTRUCTIONS
) -> tuple[Device, Program]:
    gm = GlobalMemory(launch.arguments, launch.outputs, values=settings.values)
    call = inspect.BoundArguments(inspect.signature(launch.kernel), gm.arguments)

    def kernel() -> None:
        try:
            launch.kernel(*call.args, **call.kwargs)
        except AttributeError as error:
            explain(error)
            raise
        end_kernel()

    device = Device(gm, settings.cores or launch.cores, settings, journal, launch.source)
    with raw_writes_noted(device) if launch.source else nullcontext():
        program = device.record(kernel, limit)
    gm.write_back()
    return device, as_new(program)
