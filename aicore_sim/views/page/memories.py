"""The memories as the page draws them: the traffic between them, and the buffers inside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from aicore_sim.program.stream import Buffer
from aicore_sim.report.result import UB_SPACE, MemoryUse, RunRecord
from aicore_sim.views.wording import kibibytes

TIMES = "\N{MULTIPLICATION SIGN}"
BUFFER_COLOURS = ("#77AADD", "#EE8866", "#EEDD88", "#FFAABB", "#99DDFF", "#44BB99", "#BBCC33")


class Flow(NamedTuple):
    target: str
    nbytes: int
    gb_per_s: float
    """The mean from the launch's first cycle to its last."""
    weight: float
    """Its bytes as a share of the launch's largest flow."""


@dataclass
class Box:
    """A memory, drawn to the right of the one through which it is reached."""

    name: str
    inward: Flow | None = None
    outward: Flow | None = None
    children: list["Box"] = field(default_factory=list)
    others: list[Flow] = field(default_factory=list)
    """The flows from here to memories that are not its neighbours in the drawing."""
    note: str = ""


class BufferMap(NamedTuple):
    memory: MemoryUse
    rows: list[list[Buffer]]
    """Buffers that share bytes are in different rows."""
    colours: dict[str, str]
    sizes: dict[str, str]
    """This and `colours` go by the buffer's name, which a queue's buffers share."""


def byte_size(nbytes: int) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20)):
        if nbytes >= size:
            return f"{nbytes / size:,.1f}".removesuffix(".0") + f" {unit}"
    return kibibytes(nbytes)


def launch_ns(result: RunRecord) -> float:
    """The time until the last block ends, without the launch's overhead."""
    return max(core.end for core in result.timeline.cores) / result.timeline.clock_mhz * 1000


def memory_tree(result: RunRecord) -> Box | None:
    if not (result.cycles and (counters := result.counters)):
        return None
    ns, most = launch_ns(result), max(1, *(each.nbytes for each in counters.traffic))
    flows = {
        (source, target): Flow(target, nbytes, nbytes / ns, nbytes / most)
        for source, target, nbytes in counters.traffic
    }
    unplaced = list(dict.fromkeys(name for ends in flows for name in ends))
    boxes = [Box(unplaced.pop(0))]
    for box in boxes:  # which grows, nearest first
        near = [name for name in unplaced if (box.name, name) in flows or (name, box.name) in flows]
        if not near and box is boxes[-1]:  # what GM never reaches still gets a place
            box, near = boxes[1], unplaced[:1]
        for name in near:
            unplaced.remove(name)
            child = Box(name, flows.pop((box.name, name), None), flows.pop((name, box.name), None))
            box.children.append(child)
            boxes.append(child)
    for box in boxes:
        box.others = [flow for (source, _), flow in flows.items() if source == box.name]

    hbm, l2, *_ = boxes
    to_cores = counters.nbytes("L2") - counters.nbytes("HBM")
    for box, nbytes, peak in (
        (hbm, counters.nbytes("HBM"), counters.hbm_gb_per_s),
        (l2, to_cores, counters.l2_gb_per_s),
    ):
        box.note = f"{nbytes / ns / peak:.1%} of {peak:,.0f} GB/s"
    return hbm


def buffer_maps(result: RunRecord) -> list[BufferMap]:
    # A run that an older release saved has only the buffers of one core.
    ub = [buffer for buffer in result.buffers if buffer.space == UB_SPACE]
    layout = dict(result.layouts) or {result.memories[0].name: ub}
    maps = []
    for memory in result.memories:
        buffers = sorted(layout.get(memory.name, ()), key=lambda each: (each.address, -each.nbytes))
        rows: list[list[Buffer]] = []
        for buffer in buffers:
            free = (row for row in rows if row[-1].address + row[-1].nbytes <= buffer.address)
            if row := next(free, None):
                row.append(buffer)
            else:
                rows.append([buffer])
        names = enumerate(dict.fromkeys(buffer.name for buffer in buffers))
        colours = {name: BUFFER_COLOURS[number % len(BUFFER_COLOURS)] for number, name in names}
        sizes = {name: _sizes(each for each in buffers if each.name == name) for name in colours}
        if rows:
            maps.append(BufferMap(memory, rows, colours, sizes))
    return maps


def _sizes(buffers: Iterable[Buffer]) -> str:
    """Each size once, with how many have it."""
    counts = Counter(byte_size(buffer.nbytes) for buffer in buffers)
    return ", ".join(
        f"{count} {TIMES} {size}" if count > 1 else size for size, count in counts.items()
    )
