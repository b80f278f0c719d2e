"""`misaligned-gm`: copies start inside a sector of GM, and so move more than they need."""

from dataclasses import replace

from aicore_sim.analysis.remedies.evidence import COPY_PIPES, Evidence, duration, listed
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import round_up
from aicore_sim.program.instruction import Copy, Pipe
from aicore_sim.program.legacy import Program
from aicore_sim.program.op import Location
from aicore_sim.report.advice import Advice
from aicore_sim.timing.l2 import SECTOR
from aicore_sim.timing.memory import LINE


def misaligned_gm(run: Evidence) -> Advice | None:
    crooked = _crooked(run)
    if not crooked or not run.worth(_most_saved(run, crooked), "prediction"):
        return None
    lines: dict[tuple[Location, int], Copy] = {}
    for copy in crooked:
        lines.setdefault((copy.where, copy.gm.space), copy)
    examples = sorted(lines.values(), key=lambda copy: -copy.gm.nbytes)
    names = listed(run.program.regions[copy.gm.space].name for copy in examples)
    return run.advice(
        "misaligned-gm",
        f"{len(crooked):,} of {len(run.copies):,} copies, of {names}, "
        f"start off a {SECTOR}-byte boundary of GM",
        _fix(run, examples[0]),
        ((copy.where, _note(run, copy)) for copy in examples),
        saved_by(run, _without_the_cost, _crooked_bytes_of_a_core),
        "prediction",
    )


def _without_the_cost(program: Program, chip: Chip) -> tuple[Program, Chip]:
    return program, replace(chip, copy=replace(chip.copy, misaligned_cost=0))


def _crooked_bytes_of_a_core(run: Evidence) -> float:
    return sum(copy.gm.length * copy.gm.count for copy in _crooked(run)) / run.cores


def _crooked(run: Evidence) -> list[Copy]:
    return [c for c in run.copies if c.gm.base % SECTOR or (c.gm.stride and _crooked_rows(c))]


def _crooked_rows(copy: Copy) -> bool:
    return copy.gm.count > 1 and copy.gm.stride % SECTOR != 0


def _most_saved(run: Evidence, crooked: list[Copy]) -> float:
    """A cheap limit on the gain, which spares most runs the second timing."""
    cost = run.chip.copy.misaligned_cost
    extra = cost * sum(round_up(copy.gm.length, SECTOR) * copy.gm.count for copy in crooked)
    share = min(extra / (sum(run.traffic.values()) or 1) * len(COPY_PIPES), cost / (1 + cost))
    copying = sum(run.floor(pipe) - run.lead_in for pipe in COPY_PIPES)
    if run.cores > 1:  # less traffic also shortens the queues in shared memory
        copying = sum(duration(run.spans[pipe]) for pipe in COPY_PIPES)
    return min(run.launch_wide(copying * share), run.room(run.floor(Pipe.S), run.floor(Pipe.V)))


def _fix(run: Evidence, copy: Copy) -> str:
    """The change for the first misaligned copy of a line, which shows where the offset is from."""
    gm, region = copy.gm, run.program.regions[copy.gm.space]
    multiple = f"a multiple of {LINE // region.itemsize} elements ({LINE} bytes)"
    if _crooked_rows(copy):
        pitch, padded = (n // region.itemsize for n in (gm.stride, round_up(gm.stride, SECTOR)))
        if gm.stride == gm.length:
            return f"copy the rows of {region.name}, which lie back to back, as one block"
        return f"pad the rows of {region.name} from {pitch} to {padded} elements"
    for block, stream in enumerate(run.program.streams):
        line = [
            each
            for each in stream.instructions
            if type(each) is Copy and (each.where, each.gm.space) == (copy.where, gm.space)
        ]
        if copy not in line:
            continue
        if earlier := line[: line.index(copy)]:
            step = abs(gm.base - earlier[-1].gm.base) // region.itemsize
            return f"make the tile or row of {region.name}, now {step} elements, {multiple}"
        if block:
            return f"make each core's share of {region.name} {multiple}"
    return f"start at {multiple} of {region.name}, not at element {gm.base // region.itemsize}"


def _note(run: Evidence, copy: Copy) -> str:
    name = run.program.regions[copy.gm.space].name
    if _crooked_rows(copy):
        return f"rows of {name} lie {copy.gm.stride:,} bytes apart"
    return f"starts at byte {copy.gm.base:,} of {name}"
