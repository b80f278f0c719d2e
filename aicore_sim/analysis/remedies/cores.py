"""`core-imbalance` and `bandwidth-bound`: how the cores share the work, and the memory."""

import numpy as np

from aicore_sim.analysis.accounting import dispatched_spans
from aicore_sim.analysis.remedies.evidence import Evidence, bytes_moved, size_text
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.op import Location
from aicore_sim.program.timeline import CoreTimeline, Stall
from aicore_sim.report.advice import Advice

UNEVEN = 1.1
"""It is an imbalance if the heaviest core has this many times the mean work."""
SATURATED = 0.8
"""A path to memory is the limit if it is busy for this share of the time after the set-up."""


def core_imbalance(run: Evidence) -> Advice | None:
    blocks = run.timeline.cores
    if len(blocks) == 1:
        return None
    # Cycles would not do as the measure: cores that share bandwidth end apart with equal work.
    work = np.array([_work(run, block) for block in blocks])
    mean, heaviest = work.sum() / run.cores, int(work.argmax())
    last_wave = len(blocks) % run.cores
    if work[heaviest] > UNEVEN * mean:
        nbytes = [bytes_moved(block.spans) for block in blocks]
        summary = f"core {heaviest} has {work[heaviest] / mean:.1f} times the mean work"
        if max(nbytes) > min(nbytes):
            summary += f"; cores move from {size_text(min(nbytes))} to {size_text(max(nbytes))}"
        fix = f"give each of the {run.cores} cores an equal share"
        if nbytes[heaviest] > UNEVEN * np.mean(nbytes):
            share = size_text(sum(nbytes) / run.cores)
            fix += f", about {share} of copies, in smaller tiles if need be"
    elif last_wave and run.launch_wide(work.mean()) > UNEVEN * mean:
        summary = (
            f"{len(blocks)} blocks take turns on {run.cores} cores, "
            f"and the last turn leaves {run.cores - last_wave} of them idle"
        )
        fix = f"launch {run.cores} blocks"
    else:
        return None
    # Fewer blocks would also set up less often.
    spared = max(len(blocks) - run.cores, 0) * run.set_up
    even = (sum(map(_unhindered, blocks)) - spared) / run.cores
    marks = run.busiest_lines(dispatched_spans(blocks[heaviest]))
    saved = run.end - max(even, run.shared_floor)
    return run.advice("core-imbalance", summary, fix, marks or _first_line(run, heaviest), saved)


def _work(run: Evidence, block: CoreTimeline) -> float:
    spans = block.spans
    busy = np.bincount(spans["pipe"], spans["end"] - spans["start"], len(run.timeline.pipes))
    copying = bytes_moved(spans) / run.chip.copy.read_bytes_per_cycle
    return float(max(busy[SCALAR] - run.set_up, 0) + busy[run.local_pipes].sum() + copying)


def _unhindered(block: CoreTimeline) -> int:
    """A block's cycles without those that it loses to other cores."""
    stalls = block.stalls[block.stalls["cause"] == Stall.OTHER_CORES]
    waits = np.bincount(stalls["pipe"], stalls["end"] - stalls["start"], 1).max()
    contention = np.bincount(block.spans["pipe"], block.spans["contention"], 1).max()
    return max(block.cycles - int(waits) - int(contention), 0)


def bandwidth_bound(run: Evidence) -> Advice | None:
    memory = max(run.shared_cycles, key=run.shared_cycles.__getitem__)
    ports = {pipe: run.streaming(pipe, bytes_moved(run.spans[pipe])) for pipe in run.gm_pipes}
    pipe = max(ports, key=ports.__getitem__)
    shared = run.shared_cycles[memory] / max(run.end - run.lead_in, 1)
    own = ports[pipe] / max(run.core.cycles - run.lead_in, 1)
    fewer_bytes = "move fewer bytes, with a narrower type or by fusing this kernel with the next"
    saved = run.launch_wide(run.core.cycles - min(run.lead_in, run.set_up))
    if shared >= SATURATED:
        summary = f"the copies use {min(shared, 1):.0%} of the bandwidth that {memory} can give"
        fix = fewer_bytes
    elif own >= SATURATED:
        summary = (
            f"{run.pipes[pipe].name} uses {min(own, 1):.0%} of the bandwidth that one core can draw"
        )
        fix = fewer_bytes
        if run.cores < run.chip.cores:
            fix = f"share the work among more of the {run.chip.cores} cores; it has {run.cores}"
            saved = run.end - run.shared_floor
    else:
        return None
    return run.advice("bandwidth-bound", summary, fix, run.busiest_lines(run.spans[pipe]), saved)


def _first_line(run: Evidence, block: int) -> list[tuple[Location, str]]:
    """A mark for a block in which only Scalar works, and so has no busiest line."""
    return [(run.program.ops[number].where, "") for number in run.program.streams[block].ops[:1]]
