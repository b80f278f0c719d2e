"""The Result of a launch that could not be timed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from aicore_sim.program.timeline import HANDOFF, LEASE, SPAN, STALL, CoreTimeline, Timeline
from aicore_sim.report.finding import Finding
from aicore_sim.report.sources import read_sources
from aicore_sim.run.settings import Settings
from aicore_sim.views.result import Result


def untimed_result(
    kernel: str, params: dict[str, Any], findings: Iterable[Finding], settings: Settings
) -> Result:
    """Stand in for a launch that `findings` kept from being timed."""
    spans, stalls, handoffs, leases = (np.empty(0, row) for row in (SPAN, STALL, HANDOFF, LEASE))
    chip = settings.chip
    kind = next(iter(chip.arch.kinds.values()))
    idle = CoreTimeline(0, 0, spans, stalls, handoffs, leases, kind=kind.name)
    cores, kinds = [idle] * (settings.cores or 1), {kind.name: kind.pipes}
    timeline = Timeline(cores, [], [], chip.clock_mhz, 0.0, chip.arch.pipes, kinds)
    report = kernel, chip.name, params, list(findings), timeline
    result = Result(*report, [], chip.ub_bytes, settings.values, instructions=0)
    result.sources = read_sources(result)
    return result
