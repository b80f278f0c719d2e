"""What to change next, and what each change would gain."""

from typing import Literal

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.analysis.remedies.alignment import misaligned_gm
from aicore_sim.analysis.remedies.banks import bank_conflict
from aicore_sim.analysis.remedies.buffering import double_buffer
from aicore_sim.analysis.remedies.cores import bandwidth_bound, core_imbalance
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.overheads import scalar_bound, small_transfers
from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice

_REMEDIES = (
    double_buffer,
    bank_conflict,
    small_transfers,
    misaligned_gm,
    scalar_bound,
    core_imbalance,
    bandwidth_bound,
)


def advise(
    program: Program, timeline: Timeline, chip: Chip, l2: Literal["cold", "warm"]
) -> list[Advice]:
    """At most one piece of advice of each kind, the largest gain first.

    The remedies reason about vector cores that work alone, so a launch with Cube cores gets none.
    """
    if cube_pipe(timeline) or not all(stream.finished for stream in program.streams):
        return []
    run = Evidence(program, timeline, chip, l2)
    found = (advice for remedy in _REMEDIES if (advice := remedy(run)))
    return sorted(found, key=lambda advice: -advice.gain)
