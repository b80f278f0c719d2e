"""What a run without values may conclude, and what it must say that it assumed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from aicore_sim.base.errors import TooLargeError
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.gm import Blank
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.program.op import Kind
from aicore_sim.program.stream import Program
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch


@contextmanager
def doubting_stand_ins(journal: Journal) -> Iterator[None]:
    """A stand-in may have led the kernel astray, so only a run with values can call it wrong."""
    try:
        yield
    except TooLargeError:
        raise
    except (Exception, SystemExit):
        if not journal.stand_ins:
            raise
        raise ValuesNeeded from None
    if journal.stand_ins and any(each.severity == "error" for each in journal.findings):
        raise ValuesNeeded


def excuse_double_stores(journal: Journal) -> None:
    """Where a host makes the launch, cores that store the same values only earn a warning."""
    for fault in journal.faults:
        if fault.rule == "cross-core-race" and " both write " in fault.summary:
            fault.severity = "warning"
            fault.summary += "; only a run with values can tell whether they write the same"


def assumptions(launch: Launch, device: Device, program: Program, journal: Journal) -> list[str]:
    found = []
    if journal.stand_ins:
        lines = ", ".join(f"{PurePath(file).name}:{line}" for file, line in journal.stand_ins)
        found.append(
            f"the floats that Scalar reads at {lines} were not computed, "
            "and are taken to steer no branch or address"
        )
    blanks = [name for name, each in launch.arguments.items() if isinstance(each, Blank)]
    reads = (op.kind is Kind.SCALAR_ACCESS and op.reads for op in program.ops)
    if blanks and (device.values or any(reads)):
        found.append(f"zeros stand in for the data of {', '.join(blanks)}")
    return found
