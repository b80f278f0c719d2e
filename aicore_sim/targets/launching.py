"""The steps from tensors to an Outcome that every kind of target shares."""

import math
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from aicore_sim.base.errors import UsageError
from aicore_sim.run.launch import Launch
from aicore_sim.run.reference import Answers, Tensors, fitted
from aicore_sim.run.settings import Settings
from aicore_sim.targets.arguments.tensors import Layout
from aicore_sim.targets.case import TensorSpec
from aicore_sim.targets.target import Bindings, Outcome
from aicore_sim.views.result import Result


def require_room(layouts: Mapping[str, Layout], settings: Settings) -> None:
    """Refuse tensors before they are made, rather than have the system kill the process."""
    nbytes = sum(
        Layout.of(name, TensorSpec(shape, dtype)).nbytes for name, (dtype, shape) in layouts.items()
    )
    # With values there are also the reference's answers, and a tag for each byte of an output.
    needed = nbytes * (2 if settings.values else 1)
    if needed > (room := _machine_bytes()) and not settings.estimate:
        raise UsageError(
            f"the tensors take {nbytes / 2**30:.1f} GiB and the run needs about "
            f"{needed / 2**30:.1f}, but this machine has {room / 2**30:.1f}; "
            "take its time from a sample with --estimate, or simulate a smaller size"
        )


def _machine_bytes() -> float:
    if not hasattr(os, "sysconf"):
        return math.inf  # Windows refuses an allocation that it cannot keep
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def prepare_launch(
    kernel: Callable[..., object],
    name: str,
    *,
    inputs: Tensors,
    layouts: Mapping[str, Layout],
    answers: Answers,
    others: Mapping[str, Any],
    params: dict[str, Any],
    bindings: Bindings,
    settings: Settings,
    resized: Collection[str] = (),
) -> Launch:
    """Make the outputs, which are the `layouts` that are not inputs, and what they must hold.

    `answers` come from a reference, and --expect overrides them. `others` has the remaining
    arguments, in the kernel's order if that matters. The kernel decides the shapes of the outputs
    in `resized`, so their layouts only say how much room they have.
    """
    require_room(layouts, settings)
    outputs = {
        each: np.zeros(layout.shape, layout.dtype.numpy)
        for each, layout in layouts.items()
        if each not in inputs
    }
    tensors = inputs | outputs
    files = {
        each: source.read(
            each,
            source.own_layout(each, layouts[each].dtype) if each in resized else layouts[each],
            settings.seed,
        )
        for each, source in bindings.expected.items()
    }
    return Launch(
        kernel,
        {**others, **tensors},
        name,
        outputs=frozenset(outputs),
        optional=frozenset(each for each, answer in answers.items() if answer is None),
        expected=fitted(answers, tensors, resized) | files,
        params=params,
        rtol=bindings.rtol,
        atol=bindings.atol,
    )


def outcome_of(
    result: Result, launch: Launch, layouts: Mapping[str, Layout], bindings: Bindings
) -> Outcome:
    saved = [name for name, sink in bindings.outputs.items() if sink.path]
    tensors = {name: launch.arguments[name] for name in saved}
    return Outcome([result], tensors=tensors, layouts=dict(layouts), launch=launch)
