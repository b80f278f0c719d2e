"""The steps from tensors to an Outcome that every kind of target shares."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from aicore_sim.base.errors import UsageError
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.targets.case import TensorSpec
from aicore_sim.targets.reference import Tensors
from aicore_sim.targets.target import Bindings, Outcome
from aicore_sim.targets.tensors import Layout
from aicore_sim.views.result import Result


def require_room(layouts: Mapping[str, Layout], settings: Settings) -> None:
    """Refuse tensors before they are made, rather than have the system kill the process."""
    nbytes = sum(
        Layout.of(name, TensorSpec(shape, dtype)).nbytes for name, (dtype, shape) in layouts.items()
    )
    # With values there are also the reference's answers, and a tag for each byte of an output.
    needed = nbytes * (2 if settings.values else 1)
    if needed > (room := _machine_bytes()):
        raise UsageError(
            f"the tensors take {nbytes / 2**30:.1f} GiB and the run needs about "
            f"{needed / 2**30:.1f}, but this machine has {room / 2**30:.1f}; "
            "simulate a smaller size"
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
    answers: Tensors,
    others: Mapping[str, Any],
    params: dict[str, Any],
    bindings: Bindings,
    settings: Settings,
) -> Launch:
    """Make the outputs, which are the `layouts` that are not inputs, and what they must hold.

    `answers` are a reference's, which --expect overrides. `others` has the remaining arguments,
    and the kernel's order if that matters.
    """
    require_room(layouts, settings)
    outputs = {
        each: np.zeros(layout.shape, layout.dtype.numpy)
        for each, layout in layouts.items()
        if each not in inputs
    }
    tensors = inputs | outputs
    files = {
        each: source.read(each, layouts[each], settings.seed)
        for each, source in bindings.expected.items()
    }
    return Launch(
        kernel,
        {**others, **tensors},
        name,
        outputs=frozenset(outputs),
        expected=fitted(answers, tensors) | files,
        params=params,
        rtol=bindings.rtol,
        atol=bindings.atol,
    )


class ShapeError(UsageError):
    """A reference's answer does not fit the tensor `name`."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def fitted(answers: Tensors, tensors: Tensors) -> Tensors:
    """A reference's answers, each in the shape of its tensor."""
    for name, answer in answers.items():
        tensor = tensors[name]
        if answer.size != tensor.size:
            raise ShapeError(
                f"{name} is {tensor.dtype}[{','.join(map(str, tensor.shape))}], "
                f"but its reference is {answer.shape}",
                name,
            )
    return {name: answer.reshape(tensors[name].shape) for name, answer in answers.items()}


def outcome_of(
    result: Result, launch: Launch, layouts: Mapping[str, Layout], bindings: Bindings
) -> Outcome:
    tensors = {name: launch.arguments[name] for name in bindings.outputs}
    return Outcome([result], tensors=tensors, layouts=dict(layouts))
