"""The JSON report. Scripts depend on its names."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from aicore_sim.analysis.kinds import slowest_by_kind
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding, Mark
from aicore_sim.report.result import RunRecord
from aicore_sim.views.explanation import account_entries, explanation_entries
from aicore_sim.views.lineage import debugger_entries
from aicore_sim.views.usage import busiest, core_usage


def run_entry(result: RunRecord) -> dict[str, Any]:
    """One entry of "runs"."""
    timeline = result.timeline
    return {
        "kernel": result.kernel,
        "chip": result.chip,
        "cores": result.cores,
        "l2": result.l2,
        "params": plain(result.params),
        "tiling": plain(result.tiling),
        "matmul_tilings": [plain(each._asdict()) for each in result.matmul_tilings],
        "ok": result.ok,
        "cycles": int(result.cycles),
        "task_us": plain(result.task_us),
        "task_us_range": plain(result.task_us_range),
        "incomplete": result.incomplete,
        "estimated": result.estimated,
        "sample": result.sample
        and {key: plain(getattr(result.sample, key)) for key in ("share", "basis", "doubts")},
        "assumptions": result.assumptions,
        "ub_bytes": int(result.ub_bytes),
        "memories": {
            memory.name: {"bytes": int(memory.used), "capacity": memory.capacity}
            for memory in result.memories
        },
        "instructions": result.instructions,
        "bottleneck": busiest(core_usage(timeline, timeline.slowest)).name,
        "pipes": _pipe_entries(timeline, timeline.slowest),
        "core_kinds": {
            kind: {
                "cycles": int(timeline.cores[core].cycles),
                "pipes": _pipe_entries(timeline, core),
            }
            for kind, core in slowest_by_kind(timeline).items()
        },
        **explanation_entries(result),
        "comparisons": [plain(comparison._asdict()) for comparison in result.comparisons],
        "advice": [_advice_entry(advice) for advice in result.advice],
        "findings": [finding_entry(finding) for finding in result.findings],
        **plain(debugger_entries(result)),
    }


def _pipe_entries(timeline: Timeline, core: int) -> dict[str, Any]:
    return {
        pipe.name: {
            "stage": pipe.stage,
            "start": used.start,
            "end": used.end,
            "busy_cycles": used.busy_cycles,
            "busy_ratio": used.busy_ratio,
            "stall_cycles": {
                cause.name.lower(): cycles for cause, cycles in used.stall_cycles.items()
            },
            **account_entries(timeline, core, pipe.number),
        }
        for pipe, used in core_usage(timeline, core).items()
    }


def finding_entry(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "fix": finding.fix,
        "cores": plain(finding.cores),
        "locations": _locations(finding.locations),
        "echoes": [finding_entry(echo) for echo in finding.echoes],
    }


def _advice_entry(advice: Advice) -> dict[str, Any]:
    return {
        "kind": advice.kind,
        "message": advice.message,
        "fix": advice.fix,
        "locations": _locations(advice.locations),
        "gain": advice.gain,
        "gain_us": advice.gain_us,
        "estimate": advice.estimate,
    }


def _locations(marks: tuple[Mark, ...]) -> list[dict[str, Any]]:
    return [{"file": mark.file, "line": int(mark.line), "note": mark.note} for mark in marks]


def plain(value: Any) -> Any:
    """`value` in JSON's own types. What JSON lacks, inf and NaN included, becomes text."""
    match value:
        case np.floating():  # tolist() would hand a long double back unchanged
            return plain(float(value))
        case np.generic() | np.ndarray():
            return plain(value.tolist())
        case float():
            return value if math.isfinite(value) else str(value)
        case None | int() | str():
            return value
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case type():  # np.float16
            return value.__name__
        case _:
            return str(value)
