"""Launches one `__global__` function, with its arguments bound by name."""

import contextlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.tensor_names import is_workspace
from aicore_sim.cxx.build.dialect import Entry
from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.build.syntax.tree import Parameter
from aicore_sim.cxx.kernel import CxxKernel, is_pointer
from aicore_sim.run.reference import Answers
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch
from aicore_sim.targets.arguments.parameters import guess_value, guess_values
from aicore_sim.targets.arguments.tensors import Layout, TensorSource
from aicore_sim.targets.launching import outcome_of, prepare_launch, require_room
from aicore_sim.targets.target import Bindings, Outcome

_USER_WORKSPACE = 16 << 20
"""Bytes of a `workspace` that no option gives, after the library's own."""


def run_entry_point(
    library: Library, entry: Entry, bindings: Bindings, settings: Settings
) -> Outcome:
    parameters = {parameter.name: parameter for parameter in entry.parameters}
    for name in (*bindings.inputs, *bindings.outputs, *bindings.expected):
        if name not in parameters:
            raise UsageError(unknown(f"argument of {entry.name}", name, parameters))
    layouts: dict[str, Layout] = {}
    zeroed = [name for name, source in bindings.inputs.items() if source.takes_any_shape]
    given = {name: source for name, source in bindings.inputs.items() if name not in zeroed}
    for sources in (given, bindings.expected):
        for name, source in sources.items():
            layouts[name] = layouts.get(name) or source.own_layout(name, _pointee(parameters[name]))
    require_room(layouts, settings)
    inputs = {
        name: bindings.inputs[name].input_for(name, layouts[name], settings)
        for name in parameters
        if name in given
    }
    params = guess_values(bindings.params)
    answers: Answers = {}
    if bindings.reference:
        tensors = (name for name, each in parameters.items() if is_pointer(each))
        outputs = [name for name in tensors if name not in inputs and not is_workspace(name)]
        answers = bindings.reference.answers(inputs, params, outputs or None)
    known = list(layouts.values())
    for name in (*bindings.outputs, *answers, *zeroed):
        if name not in layouts:
            sink = bindings.stated(name)
            layouts[name] = _output_layout(parameters[name], sink, answers.get(name), known)
            known = known or [layouts[name]]
    require_room(layouts, settings)
    inputs |= {name: bindings.inputs[name].read(name, layouts[name], 0) for name in zeroed}

    launch = prepare_launch(
        CxxKernel(library, entry),
        entry.name,
        inputs=inputs,
        layouts=layouts,
        answers=answers,
        others={
            name: None if name in layouts else _argument(each, bindings, settings)
            for name, each in parameters.items()
        },
        params=params,
        bindings=bindings,
        settings=settings,
    )
    return outcome_of(run_launch(launch, settings), launch, layouts, bindings)


def _output_layout(
    parameter: Parameter, sink: TensorSource, answer: NDArray[Any] | None, known: list[Layout]
) -> Layout:
    """What neither the option nor the pointer says is taken from the reference, or the first
    tensor."""
    name, dtype, shape = parameter.name, sink.dtype or _pointee(parameter), sink.shape
    if answer is not None:
        dtype, shape = dtype or _stored_type(answer, known), shape or answer.shape or (1,)
    elif known:
        dtype, shape = dtype or known[0].dtype, shape or known[0].shape
    if dtype is None or shape is None:
        raise UsageError(f"give {name}'s type and shape, as in {name}=z.npy:float16[8,2048]")
    return Layout(dtype, shape)


def _stored_type(answer: NDArray[Any], inputs: list[Layout]) -> DataType:
    """The type for an output. References often compute in wider types, so the inputs' is the
    limit."""
    own = data_type(
        {"float64": "float32", "complex128": "complex64"}.get(answer.dtype.name, answer.dtype)
    )
    alike = [each.dtype for each in inputs if each.dtype.is_float() == own.is_float()]
    widest = max(alike, key=lambda dtype: dtype.size, default=own)
    # NumPy widens integers unasked only to 64 bits.
    widened = own.size > widest.size and (own.is_float() or "int64" in own.name)
    return widest if widened else own


def _argument(parameter: Parameter, bindings: Bindings, settings: Settings) -> Any:
    """An argument that no option gives a tensor for."""
    name = parameter.name
    if is_pointer(parameter):
        if is_workspace(name):
            system = settings.chip.arch.gm.system_workspace_bytes
            return np.zeros(system + _USER_WORKSPACE, np.uint8)
        raise UsageError(
            f"nothing gives the tensor {name}; use --input {name}=float16[8,2048], "
            f"--output {name}=FILE, --expect {name}=FILE or --reference"
        )
    if name not in bindings.params:
        if name in bindings.scalars:
            return bindings.scalars[name]
        raise UsageError(f"nothing gives the {parameter.type} {name}; use -p {name}=VALUE")
    value = guess_value(bindings.params[name])
    if isinstance(value, str):
        raise UsageError(f"{name} is {parameter.type}, so it takes a number, not {value!r}")
    return value


def _pointee(parameter: Parameter) -> DataType | None:
    """The element type that a pointer declares. None for GM_ADDR, which only points to bytes."""
    name = parameter.type.removesuffix(" *")
    with contextlib.suppress(UsageError):
        return None if name == "uint8_t" else data_type(name)
    return None
