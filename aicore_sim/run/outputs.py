"""What a finished launch left in its arguments: junk, gaps, and values against the reference."""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK
from aicore_sim.base.tensor_names import is_workspace
from aicore_sim.checks.outputs import Output
from aicore_sim.checks.values import compare
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.machine.memory.storage import FRESH, Bytes
from aicore_sim.program.stream import Program
from aicore_sim.report.faults import Fault
from aicore_sim.report.finding import Journal, describe_elements
from aicore_sim.report.result import Comparison
from aicore_sim.run.launch import Launch


def judge_outputs(launch: Launch, device: Device, program: Program) -> list[Comparison]:
    comparisons = []
    sizes = launch.sizes(launch.arguments) if launch.sizes else {}
    for name, pointer in device.gm.arguments.items():
        if not isinstance(pointer, GlobalAddress):
            continue
        allocation, itemsize = pointer.allocation, pointer.dtype.size
        memory, size = allocation.memory, (allocation.end - allocation.start) // itemsize
        if name in sizes:
            if not _has_right_size(name, sizes[name], size, launch, device.journal):
                continue
            size = sizes[name]
        output = Output(program, memory.space, allocation.start, itemsize, size)
        spoilt = {}
        if memory.tags is not None and not is_workspace(name):
            tags = memory.tags[allocation.start :][: size * itemsize]
            if name not in launch.expected and tags.size and tags[0] == tags.min() == FRESH:
                if name not in launch.optional:
                    _report_untouched(name, size, output, device)
            elif np.count_nonzero(tags):
                declared = name in launch.outputs or name in launch.expected
                padded = not declared and _only_ends_blocks(tags)
                worst = tags.reshape(-1, itemsize).max(axis=1)
                spoilt = _report_tags(name, worst, output, device, padded)
        if name in launch.expected:
            actual, tolerances = launch.arguments[name], (launch.rtol, launch.atol)
            arrays = actual.reshape(-1)[:size] if name in sizes else actual, launch.expected[name]
            comparisons.append(compare(name, *arrays, tolerances, output, device.journal, spoilt))
    return comparisons


def _has_right_size(name: str, size: int, room: int, launch: Launch, journal: Journal) -> bool:
    stated = f"the kernel gives {name} a shape of {size} elements"
    if size > room:
        fix = "write its rank and extents to the shape output, or give it more room with --output"
        journal.add("out-of-bounds", f"{stated}, but it has room for {room}", fix=fix)
    elif name in launch.expected and size != launch.expected[name].size:
        journal.add("mismatch", f"{stated}, but its reference has {launch.expected[name].size}")
    else:
        return True
    return False


def _only_ends_blocks(tags: Bytes) -> bool:
    """Whether junk only follows sound bytes to the end of their block, as DataCopy must move it."""
    blocks = np.pad(tags != 0, (0, -len(tags) % BLOCK), "edge").reshape(-1, BLOCK)
    return not blocks[:, 0].any() and bool((blocks[:, :-1] <= blocks[:, 1:]).all())


def _report_tags(
    name: str, tags: Bytes, output: Output, device: Device, padded: bool
) -> dict[Fault, NDArray[np.intp]]:
    """Returns each fault with the elements that it spoils."""
    spoilt = {}
    for tag in np.unique(tags[tags != 0]).tolist():
        elements = np.flatnonzero(tags == tag)
        if tag == FRESH:
            fault = _report_unwritten(name, elements, output, device.journal)
        else:
            reached = describe_elements(elements[0], elements[-1])
            consequence = f"the junk reaches {reached} of {name}"
            origin, writer = device.origins[tag], output.writer(int(elements[0]))
            untouched = origin.rule == "uninitialized" and origin.where in dict(writer)
            if origin.rule == "uninitialized" and f" of {name} " in origin.summary:
                consequence += f" (if its caller clears it first, say --input {name}=zeros)"
            if padded and untouched:
                consequence += ", as the rest of a 32-byte block"
                fault = device.origins.report(tag, consequence, severity="warning")
            else:
                fault = device.origins.report(tag, consequence, *writer)
        fault.first_element = fault.first_element or (name, int(elements[0]))
        spoilt[fault] = elements
    return spoilt


def _report_untouched(name: str, size: int, output: Output, device: Device) -> None:
    """With no reference, it is likely to be unused in this mode, if another output is written."""
    fault = _report_unwritten(name, np.arange(size), output, device.journal)
    tags = (device.gm.memories[space].tags for space in device.gm.outputs)
    if any(each is not None and (each != FRESH).any() for each in tags):
        fault.severity = "warning"


def _report_unwritten(
    name: str, elements: NDArray[np.intp], output: Output, journal: Journal
) -> Fault:
    pattern = output.pattern(elements)
    fault = journal.add(
        "unwritten-output",
        f"the kernel never writes {len(elements)} of the elements of {name}: {pattern}",
        *output.last_store(),
        fix="check the last tile's length, and the split between cores; "
        f"if its caller fills it first, or this mode has no use for it, say --input {name}=zeros",
        cause=name,
    )
    fault.subject, fault.first_element = name, (name, int(elements[0]))
    return fault
