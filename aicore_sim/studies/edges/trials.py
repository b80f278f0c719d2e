"""A configuration run again on the shapes that break kernels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import Shape
from aicore_sim.base.errors import UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.studies.edges.axes import followed, shared_axes
from aicore_sim.studies.edges.shapes import edges_with_reasons
from aicore_sim.studies.sweep import Point
from aicore_sim.targets import Bindings, Outcome
from aicore_sim.targets.arguments.tensors import TensorSource, leading_input
from aicore_sim.targets.python.case_file import PythonCase
from aicore_sim.targets.target import RefusedError


class Trial(NamedTuple):
    """What one shape gave."""

    run: int
    """The index of the run that it varies. A sweep fills it in."""
    shape: Shape
    reason: str
    verdict: Literal["ok", "refused", "failed"]
    findings: list[Finding]
    inputs: dict[str, Shape]
    """The shape of each input that has changed with it."""


def try_edge_shapes(point: Point, first: Outcome) -> list[Trial]:
    """Try the edge shapes that suit `first`, which is what `point` itself gave."""
    if not first.layouts:  # it failed before it had tensors, and says so itself
        return []
    bindings = point.first_target.following_shape(point.bindings)
    leader = first.layouts[_leader(bindings, first)]
    old = leader.shape or (1,)
    fixed = _fixed_axes(point, bindings, first)
    others = (shared_axes(old, each.shape) for each in first.layouts.values() if each.shape != old)
    by_rows = len(old) > 1 and (
        any(map(any, others)) or any(each["axis"] for each in bindings.followers.values())
    )
    edges = edges_with_reasons(old, leader.dtype, first.results[0], fixed, by_rows)
    return [_try_shape(point, bindings, first, shape, reason) for shape, reason in edges.items()]


def _try_shape(
    point: Point, bindings: Bindings, first: Outcome, shape: Shape, reason: str
) -> Trial:
    resized = _resized(point, bindings, first, shape)
    changed = {
        name: source.shape
        for name, source in resized.inputs.items()
        if source.shape is not None
        and name in first.layouts
        and source.shape != first.layouts[name].shape
    }
    trial = Trial(0, shape, reason, "ok", [], changed)
    try:
        outcome = replace(point, bindings=resized).run()
    except RefusedError as refusal:
        return trial._replace(verdict="refused", findings=[refusal.finding])
    except UsageError as error:
        raise UsageError(f"with the edge shape {list(shape)}, {error}") from None
    findings = [each for result in outcome.results for each in result.findings]
    trial = trial._replace(findings=findings + outcome.findings)
    if outcome.ok:
        return trial
    return trial._replace(verdict="refused" if outcome.refused else "failed")


def smallest_failure(trials: Sequence[Trial]) -> Trial | None:
    failures = (trial for trial in trials if trial.verdict == "failed")
    return min(failures, key=lambda trial: math.prod(trial.shape), default=None)


def _leader(bindings: Bindings, first: Outcome) -> str:
    """The input whose shape is varied. Plain `zeros` has no shape of its own, so it comes last."""
    names = sorted(bindings.inputs, key=lambda name: bindings.inputs[name].takes_any_shape)
    return leading_input({name: first.layouts[name] for name in names if name in first.layouts})


def _fixed_axes(point: Point, bindings: Bindings, first: Outcome) -> set[int]:
    """The axes of the first input that no parameter follows. An operator's host sees them all."""
    from aicore_sim.targets.operators.folder import OperatorFolder

    if isinstance(point.first_target, OperatorFolder):
        return set()
    leader = _leader(bindings, first)
    old = first.layouts[leader].shape
    fixed = set(range(len(old)))
    for match in bindings.followers.values():
        if match["what"] != "dtype" and match["input"] in first.layouts:
            axes = shared_axes(old, first.layouts[match["input"]].shape)
            fixed.difference_update(
                *(axes if match["axis"] is None else [axes[int(match["axis"])]])
            )
    if old and len(fixed) == len(old):
        raise UsageError(
            f"--edge-shapes needs a parameter that follows the shape of {leader}, "
            f"as in -p length={leader}.size"
        )
    return fixed


def _resized(point: Point, bindings: Bindings, first: Outcome, shape: Shape) -> Bindings:
    """The bindings for another shape. Files fit only the first shape, so none is read or
    written."""
    from aicore_sim.targets.cxx.files import CxxFiles

    # A `case`, a host side or a reference works an output's shape out again. A bare entry cannot.
    stated = isinstance(point.first_target, CxxFiles) and not bindings.reference
    old = first.layouts[_leader(bindings, first)].shape
    named = {_leader(bindings, first), *(match["input"] for match in bindings.followers.values())}
    inputs = dict(bindings.inputs)
    outputs: dict[str, TensorSource] = {}
    for name in (*bindings.expected, *bindings.outputs, *bindings.inputs):
        layout = first.layouts.get(name)
        if layout is None:
            continue
        new = followed(old, shape, layout.shape)
        if name in inputs and name not in named and isinstance(point.first_target, PythonCase):
            # A `case` says itself how its other inputs follow, so nothing need be guessed.
            if new != layout.shape and not inputs[name].takes_any_shape:
                inputs[name] = TensorSource(None, layout.dtype, None, inputs[name].zeros)
        elif name not in inputs or inputs[name].takes_any_shape:
            known = stated or (
                layout.shape == old and not isinstance(point.first_target, PythonCase)
            )
            outputs[name] = TensorSource(None, layout.dtype, new if known else None)
        elif layout.shape == old or inputs[name].is_random or inputs[name].zeros:
            inputs[name] = TensorSource(None, layout.dtype, new, inputs[name].zeros)
        elif new != layout.shape:  # weights or indices, whose values may matter
            values = inputs[name].read(name, layout, point.settings.seed)
            inputs[name] = TensorSource.of(name, np.resize(values, new))
    return replace(bindings, inputs=inputs, outputs=outputs, expected={})
