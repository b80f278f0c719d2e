"""Runs the launch again to answer --why and --watch, or else to explain the first bad element."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.tensor_names import is_workspace
from aicore_sim.checks.names import name_cores
from aicore_sim.checks.outputs import Output
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.machine.stream.recorder import Halt
from aicore_sim.program.op import Location
from aicore_sim.program.stream import Program
from aicore_sim.report.faults import Fault
from aicore_sim.report.finding import Journal
from aicore_sim.report.lineage import DebuggerAnswers, Step, Subject
from aicore_sim.run.debug.chain import Chain, Tracer
from aicore_sim.run.debug.history import History, StopReplay, TracedCore
from aicore_sim.run.debug.initial_state import InitialState
from aicore_sim.run.debug.parts import Part, Spot, is_same
from aicore_sim.run.debug.watch import Watcher
from aicore_sim.run.exits import exits_raised
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import Recording
from aicore_sim.run.settings import Settings, parse_element, parse_line


class _AskedElement(NamedTuple):
    name: str
    element: int
    argument: Allocation
    dtype: DataType
    fault: Fault | None

    @property
    def value(self) -> Any:
        start = self.argument.start + self.element * self.dtype.size
        data = self.argument.memory.data[start : start + self.dtype.size].tobytes()
        return Spot(Part(self.argument, (), self.dtype, data), 0, self.dtype).value


@np.errstate(all="ignore")
def answer(
    launch: Launch, settings: Settings, initial: InitialState, device: Device, program: Program
) -> DebuggerAnswers:
    """Besides answering, it adds to a mismatch the call that computed its first wrong element."""
    subject, until = None, {}
    try:
        target = _asked(settings.why, device) if settings.why else _first_bad(settings, device)
    except UsageError as error:
        target, subject = None, Subject(str(settings.why), notes=(str(error),), exists=False)
    if target is None and not settings.watch:
        return DebuggerAnswers(subject=subject)
    if target is not None:
        argument, size = target.argument, target.dtype.size
        output = Output(program, argument.memory.space, argument.start, size, 0)
        until = output.nearest_stores(target.element)

    def name_core(core: int) -> str:
        return name_cores(program, [core])

    progress.tell("following values")
    watcher = Watcher([parse_line(each) for each in settings.watch], program)
    history, trouble = History(until, watcher.see), ""
    if until or watcher.wants_more:
        trouble = _run_again(initial, settings, device, history)
    watches = watcher.watches(name_core, trouble)
    if target is None:
        return DebuggerAnswers((), subject, watches)
    chain = _traced(Tracer(history, device.gm.outputs, name_core), target)
    value = target.value
    if doubt := _doubt(chain, target, initial.lost(device), trouble if history.awaited else ""):
        chain = Chain(notes=[f"the chain cannot be followed: {doubt}"])
    elif not chain.is_written and not chain.notes:
        is_output = target.argument.memory.space in device.gm.outputs
        chain.notes.append("no call writes it" + ("" if is_output else ", so it is as given"))
        value = None if is_output else value
    if not device.source.shows_raw_accesses:
        chain.notes.append("accesses through raw pointers are not followed in this kernel")
    if target.fault and target.fault.rule == "mismatch" and chain.computed_by:
        _name_call(target.fault, chain.computed_by)
    label, expected = f"{target.name}[{target.element}]", _expected(launch, target)
    return DebuggerAnswers(
        chain.steps, Subject(label, value, expected, tuple(chain.notes)), watches
    )


def _traced(tracer: Tracer, target: _AskedElement) -> Chain:
    """A failure of the debugger becomes a note, so that the kernel's findings are still
    reported."""
    try:
        return tracer.trace(target.argument, target.element, target.dtype)
    except (Exception, Halt) as error:
        return Chain(notes=[f"the chain cannot be followed: the debugger failed ({error!r})"])


def _run_again(initial: InitialState, settings: Settings, first: Device, history: History) -> str:
    """Record the launch's history. The result says what cut that short, or is empty."""
    journal = Journal()
    with initial.rewound() as launch, first.source.silenced(), exits_raised():
        try:
            Recording(launch, settings, journal, partial(TracedCore, history)).run()
        except StopReplay:
            return ""
        except (Exception, SystemExit) as error:
            return f"the kernel failed when it was run again ({error!r})"
    if any(fault.rule == "timeout" for fault in journal.faults):
        return "the kernel ran out of time when it was run again; allow more with --timeout"
    return ""


def _arguments(device: Device) -> dict[str, GlobalAddress]:
    return {k: v for k, v in device.gm.arguments.items() if isinstance(v, GlobalAddress)}


def _asked(text: str, device: Device) -> _AskedElement:
    (name, index), arguments = parse_element(text), _arguments(device)
    if name not in arguments:
        raise UsageError(unknown("tensor", name, arguments))
    argument, dtype = arguments[name].allocation, arguments[name].dtype
    if index >= (size := (argument.end - argument.start) // dtype.size):
        raise UsageError(f"{name} has {size} elements")
    faults = (each for each in device.journal.faults if each.first_element == (name, index))
    return _AskedElement(name, index, argument, dtype, min(faults, key=_rank, default=None))


def _first_bad(settings: Settings, device: Device) -> _AskedElement | None:
    faults = [each for each in device.journal.faults if each.rule not in settings.ignore]
    errors = [each for each in faults if each.first_element and each.severity == "error"]
    if errors:
        name, index = min(errors, key=_rank).first_element or ("", 0)
        return _asked(f"{name}[{index}]", device)
    if not any(each.rule == "non-finite" for each in faults):
        return None
    for name, pointer in _arguments(device).items():
        argument, dtype = pointer.allocation, pointer.dtype
        if dtype.floating and argument.memory.stored and not is_workspace(name):
            values = argument.memory.data[argument.start : argument.end].view(dtype.numpy)
            if not (finite := np.isfinite(values)).all():
                return _AskedElement(name, int(finite.argmin()), argument, dtype, None)
    return None


def _rank(fault: Fault) -> bool:
    return fault.rule != "mismatch"


def _doubt(chain: Chain, target: _AskedElement, lost: dict[int, str], trouble: str) -> str:
    """Why the second run cannot be trusted to repeat the first. Empty if it can."""
    differs = chain.is_written and not is_same(chain.value, target.value)
    spaces = lost.keys() if differs or trouble else lost.keys() & chain.inputs
    if spaces:
        names = " and ".join(lost[space] for space in sorted(spaces))
        return (
            f"the kernel overwrites {names}; "
            f"ask --why '{target.name}[{target.element}]', which keeps a copy"
        )
    if differs and not trouble:
        return (
            f"the last call that was seen to write it gives {chain.value}; the kernel differs from "
            "run to run, or a scalar cache or a raw pointer has overwritten it"
        )
    return trouble


def _expected(launch: Launch, target: _AskedElement) -> Any:
    expected = launch.expected.get(target.name)
    if expected is None or target.element >= expected.size:
        return None
    return np.asarray(expected.flat[target.element]).item()


def _name_call(fault: Fault, step: Step) -> None:
    fault.summary += f"; the last call to compute it is {step.call}"
    if (where := Location(step.file, step.line)) not in fault.lines:
        fault.marks = (*fault.marks, (where, f"{step.call} computes it"))
