"""The JSON report. Scripts depend on its names."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aicore_sim.analysis.accounting import LineCost, account, core_lines
from aicore_sim.analysis.kinds import slowest_by_kind
from aicore_sim.analysis.limit import find_limit
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding, Mark
from aicore_sim.report.result import RunRecord
from aicore_sim.views.usage import busiest, core_usage
from aicore_sim.views.verdict import verdict

FORMAT = 1


def report_entry(
    ok: bool, results: Sequence[RunRecord] = (), findings: Sequence[Finding] = (), **more: Any
) -> dict[str, Any]:
    """The whole report. `findings` are those outside any launch, and `more` has further keys."""
    return {
        "format": FORMAT,
        "ok": ok,
        "findings": [finding_entry(finding) for finding in findings],
        "runs": [run_entry(result) for result in results],
    } | more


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
        **_explanation_entries(result),
        "comparisons": [plain(comparison._asdict()) for comparison in result.comparisons],
        "advice": [_advice_entry(advice) for advice in result.advice],
        "findings": [finding_entry(finding) for finding in result.findings],
        **plain(_debugger_entries(result)),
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
            **_account_entries(timeline, core, pipe.number),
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
    """`value` in JSON's own types. Whatever JSON lacks, such as inf and NaN, becomes text."""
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


def _explanation_entries(result: RunRecord) -> dict[str, Any]:
    """The keys of a run that say what limits it."""
    timeline = result.timeline
    limit = find_limit(timeline, result.advice)
    sentences = verdict(result, limit)
    return {
        "verdict": " ".join(sentences),
        "limit": limit.resource if sentences else None,
        "overlap_bound_cycles": limit.bound,
        "critical_path": {
            "cycles": limit.cycles,
            "shares": limit.shares,
            "lines": [_line_entry(line) for line in limit.lines],
        },
        "lines": [_line_entry(line) for line in core_lines(timeline, timeline.slowest)],
    }


def _account_entries(timeline: Timeline, block: int, pipe: int) -> dict[str, Any]:
    """The keys of a pipe that account for its cycles."""
    busy, waits = account(timeline, block, pipe)
    return {
        "busy_parts": busy,
        "waits": [wait._asdict() | {"cause": wait.cause.name.lower()} for wait in waits],
    }


def _line_entry(line: LineCost) -> dict[str, Any]:
    _, call, pipe, *_ = line
    parts = dict(zip(LineCost._fields[3:], line[3:], strict=True))
    return {**line.where._asdict(), "call": call, "pipe": pipe.name, "cycles": line.cycles, **parts}


def _debugger_entries(result: RunRecord) -> dict[str, Any]:
    subject = result.lineage_of
    return {
        "lineage": _records(result.lineage),
        "lineage_of": _records(subject) if subject and subject.exists else None,
        "watches": _records(result.watches),
    }


def _records(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _records(item) for name, item in value._asdict().items() if name != "exists"}
    return list(map(_records, value)) if isinstance(value, list | tuple) else value
