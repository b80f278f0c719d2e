"""Tries one kind of core's half of a kernel, to tell whether it has any work."""

from aicore_sim.asc.matmul.ports import Served
from aicore_sim.machine.core import Core, running
from aicore_sim.machine.device import Device
from aicore_sim.machine.lineup import CUBE
from aicore_sim.machine.stream.table import OpTable
from aicore_sim.program.kernel_type import MIXED
from aicore_sim.program.op import Kind, Op
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import place_arguments
from aicore_sim.run.settings import Settings


class _Work(BaseException):
    """Ends the trial."""


class _UntilWork(OpTable):
    def number(self, op: Op) -> int:
        if op.kind in (Kind.COPY, Kind.VECTOR, Kind.MATRIX):
            raise _Work
        return super().number(op)


def has_work(launch: Launch, settings: Settings, kind: str) -> bool:
    """Whether, in a mixed launch, some core of that kind would copy, compute or wait for the other
    kind. The trial may change the arguments, and the kernel's faults are raised."""
    assert launch.source is not None
    gm, kernel = place_arguments(launch, settings)
    blocks = settings.cores or launch.cores
    device = Device(
        settings.chip, gm, blocks, Journal(), launch.source, kernel_type=MIXED, table=_UntilWork()
    )

    def run_core(index: int) -> None:
        if device.lineup.place(index)[0].name == kind:
            running.set(core := Core(device, index))
            kernel()
            if core.state(Served).callbacks:  # it is Matmul's server, though no client ran
                raise _Work
            core.close_windows()
            core.release()

    try:
        stuck = device.scheduler.run(run_core, device.lineup.cores)
    except _Work:
        return True
    return bool(stuck) or (kind != CUBE and device.exchange.has_messages())
