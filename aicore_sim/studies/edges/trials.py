"""A configuration run again on the shapes that break kernels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from aicore_sim.base.errors import UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.studies.edges.shapes import Shape, edges_with_reasons
from aicore_sim.studies.sweep import Point
from aicore_sim.targets import Bindings, Outcome
from aicore_sim.targets.target import RefusedError
from aicore_sim.targets.tensors import TensorSource


class Trial(NamedTuple):
    """What one shape gave."""

    run: int
    """The index of the run that it varies. A sweep fills it in."""
    shape: Shape
    reason: str
    verdict: Literal["ok", "refused", "failed"]
    findings: list[Finding]


def try_edge_shapes(point: Point, first: Outcome) -> list[Trial]:
    """Try the edge shapes that suit `first`, which is what `point` itself gave."""
    if not first.layouts:  # it failed before it had tensors, and says so itself
        return []
    bindings = point.target.following_shape(point.bindings)
    leader = first.layouts[_leader(bindings)]
    edges = edges_with_reasons(leader.shape, leader.dtype, first.results[0])
    trials = []
    for shape, reason in edges.items():
        try:
            outcome = point.target.run(_resized(point, bindings, first, shape), point.settings)
        except RefusedError as refusal:
            trials.append(Trial(0, shape, reason, "refused", [refusal.finding]))
            continue
        except UsageError as error:
            raise UsageError(f"with the edge shape {list(shape)}, {error}") from None
        findings = [each for result in outcome.results for each in result.findings]
        trial = Trial(0, shape, reason, "ok", findings + outcome.findings)
        if not outcome.ok:
            trial = trial._replace(verdict="refused" if outcome.refused else "failed")
        trials.append(trial)
    return trials


def smallest_failure(trials: Sequence[Trial]) -> Trial | None:
    failures = (trial for trial in trials if trial.verdict == "failed")
    return min(failures, key=lambda trial: math.prod(trial.shape), default=None)


def _leader(bindings: Bindings) -> str:
    """The input whose shape is varied: the first that has one."""
    return min(bindings.inputs, key=lambda name: bindings.inputs[name].takes_any_shape)


def _resized(point: Point, bindings: Bindings, first: Outcome, shape: Shape) -> Bindings:
    """Files fit only the first shape, so inputs become random and nothing is read or written."""
    from aicore_sim.targets.cxx import CxxFiles

    # A `case`, a host side or a reference works an output's shape out again. A bare entry cannot.
    kept = isinstance(point.target, CxxFiles) and not bindings.reference
    old = first.layouts[_leader(bindings)].shape
    inputs = dict(bindings.inputs)
    outputs: dict[str, TensorSource] = {}
    for name in (*bindings.expected, *bindings.outputs, *bindings.inputs):
        layout = first.layouts.get(name)
        if layout is None:
            continue
        is_input = name in inputs and not inputs[name].takes_any_shape
        if layout.shape == old:
            zeros = is_input and inputs[name].zeros
            (inputs if is_input else outputs)[name] = TensorSource(None, layout.dtype, shape, zeros)
        elif not is_input:
            outputs[name] = TensorSource(None, layout.dtype, layout.shape if kept else None)
    return replace(bindings, inputs=inputs, outputs=outputs, expected={})
