"""`misaligned-gm`: copies start inside a sector of GM, and so move more than they need."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.analysis.remedies.evidence import Evidence, duration
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import ceil_div, round_up
from aicore_sim.base.phrases import listed
from aicore_sim.program.stream import Program, Stream
from aicore_sim.report.advice import Advice


def misaligned_gm(run: Evidence) -> Advice | None:
    traffic, rows = run.traffic, _misaligned(run)
    if not len(rows) or not run.worth(_most_saved(run, rows), "prediction"):
        return None
    # Each pair of a source line and a region is shown by its first misaligned copy.
    lines = traffic.numbered([(copy.op.where, copy.gm.space) for copy in traffic.copies])
    firsts = rows[np.unique(lines[rows], return_index=True)[1]].tolist()
    firsts.sort(key=lambda row: (-traffic.copy_at(row).gm.nbytes, row))
    examples = [traffic.copy_at(row) for row in firsts]
    strided = [row for row in firsts if _has_misaligned_stride(run, traffic.copy_at(row))]
    names = listed(run.program.regions[copy.gm.space].name for copy in examples)
    return run.advice(
        "misaligned-gm",
        f"{len(rows):,} of {len(traffic):,} copies, of {names}, "
        f"start off a {run.chip.arch.gm.sector_bytes}-byte boundary of GM",
        "; ".join(dict.fromkeys(_fix(run, row, lines) for row in firsts[:1] + strided)),
        ((copy.op.where, _note(run, copy)) for copy in examples),
        saved_by(run, _without_the_cost, _misaligned_bytes_of_a_core),
        "prediction",
    )


def _without_the_cost(program: Program, chip: Chip) -> tuple[Program, Chip]:
    return _with_padded_rows(program), replace(chip, copy=replace(chip.copy, misaligned_cost=0))


def _with_padded_rows(program: Program) -> Program:
    """Move ND2NZ's rows onto sector boundaries. No number of the chip sets its cost to zero."""
    sector = program.arch.gm.sector_bytes
    ops, regions = list(program.ops), list(program.regions)
    bases, pitches = np.zeros((2, len(ops)), np.int64)
    for number, op in enumerate(program.ops):
        if (copy := gm_copy(op)) and copy.is_nd2nz:
            gm, region = copy.gm, program.regions[copy.gm.space]
            pitch = gm.stride if gm.count > 1 and gm.stride > 0 else sector
            bases[number], pitches[number] = gm.base, pitch
            padded = round_up(pitch, sector)
            ops[number] = op._replace(reads=(gm._replace(base=0, stride=padded),))
            nbytes = max(ceil_div(region.nbytes, pitch) * padded, regions[gm.space].nbytes)
            regions[gm.space] = region._replace(nbytes=nbytes)

    def moved(stream: Stream) -> Stream:
        rows, operands = np.flatnonzero(pitches[stream.ops]), stream.operands.copy()
        pitch = pitches[stream.ops[rows]]
        row, column = np.divmod(operands[rows] + bases[stream.ops[rows]], pitch)
        operands[rows] = (row * -(-pitch // sector) + column // sector) * sector
        return replace(stream, operands=operands)

    return replace(program, ops=ops, streams=list(map(moved, program.streams)), regions=regions)


def _misaligned_bytes_of_a_core(run: Evidence) -> float:
    return int(run.traffic.sizes[_misaligned(run)].sum()) / run.cores


def _misaligned(run: Evidence) -> NDArray[np.intp]:
    """The rows of the traffic in which some burst starts inside a sector."""
    traffic = run.traffic
    strided = traffic.column([_has_misaligned_stride(run, copy) for copy in traffic.copies])
    return np.flatnonzero(traffic.starts % run.chip.arch.gm.sector_bytes | strided)


def _has_misaligned_stride(run: Evidence, copy: GmCopy) -> bool:
    return copy.gm.count > 1 and copy.gm.stride % run.chip.arch.gm.sector_bytes != 0


def _most_saved(run: Evidence, rows: NDArray[np.intp]) -> float:
    """A cheap limit on the gain, which spares most runs the second timing."""
    traffic, sector = run.traffic, run.chip.arch.gm.sector_bytes
    cost = run.chip.copy.misaligned_cost
    sizes = [round_up(copy.gm.length, sector) * copy.gm.count for copy in traffic.copies]
    extra = cost * int(traffic.column(sizes)[rows].sum())
    total = traffic.loaded + traffic.stored
    if cube_pipe(run.timeline):  # where a misaligned row can make twice the traffic
        return run.end * int(traffic.column(sizes)[rows].sum()) / (total or 1)
    share = min(extra / (total or 1) * len(run.gm_pipes), cost / (1 + cost))
    copying = sum(run.floor(pipe) - run.lead_in for pipe in run.gm_pipes)
    if run.cores > 1:  # less traffic also shortens the queues in shared memory
        copying = sum(duration(run.spans[pipe]) for pipe in run.gm_pipes)
    floors = map(run.floor, (SCALAR, *run.local_pipes))
    return min(run.launch_wide(copying * share), run.room(*floors))


def _fix(run: Evidence, row: int, lines: NDArray[np.int64]) -> str:
    """The change for the first misaligned copy of a line, which shows where the offset is from."""
    traffic, layout = run.traffic, run.chip.arch.gm
    copy, block = traffic.copy_at(row), traffic.blocks[row]
    gm, region = copy.gm, run.program.regions[copy.gm.space]
    multiple = (
        f"a multiple of {layout.row_bytes // region.itemsize} elements ({layout.row_bytes} bytes)"
    )
    if _has_misaligned_stride(run, copy):
        if gm.stride == gm.length and not copy.op.work:  # ND2NZ and Fixpipe need their rows
            return f"copy the rows of {region.name}, which lie back to back, as one block"
        pitch = gm.stride // region.itemsize
        padded = round_up(gm.stride, layout.sector_bytes) // region.itemsize
        return f"pad the rows of {region.name} from {pitch} to {padded} elements"
    earlier = traffic.starts[:row][(lines[:row] == lines[row]) & (traffic.blocks[:row] == block)]
    if len(earlier):
        step = abs(gm.base - earlier[-1]) // region.itemsize
        return f"make the tile or row of {region.name}, now {step} elements, {multiple}"
    if block:
        return f"make each core's share of {region.name} {multiple}"
    return f"start at {multiple} of {region.name}, not at element {gm.base // region.itemsize}"


def _note(run: Evidence, copy: GmCopy) -> str:
    name = run.program.regions[copy.gm.space].name
    if _has_misaligned_stride(run, copy):
        return f"rows of {name} lie {copy.gm.stride:,} bytes apart"
    return f"starts at byte {copy.gm.base:,} of {name}"
