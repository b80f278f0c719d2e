"""From the arguments of an aclnn call to an operator's tensors and attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.cxx.runtime.aclnn import (
    BAD_PARAMETER,
    NULL_PARAMETER,
    Call,
    Dangling,
    Scalar,
    TensorView,
)
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.targets.cxx.aclnn.functions import Function
from aicore_sim.targets.operators.opdef.attributes import AttributeDef
from aicore_sim.targets.operators.opdef.definition import (
    BY_CODE,
    BY_NAME,
    OPTIONAL,
    Definition,
    TensorDef,
)
from aicore_sim.targets.operators.outputs import numpy_type


class ArgumentError(Exception):
    """The call returns this aclnnStatus, and does nothing."""

    def __init__(self, reason: str, status: int = BAD_PARAMETER) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Arguments:
    """By the OpDef's names. Each tensor is a view of the memory of the call."""

    tensors: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    formats: dict[str, int] = field(default_factory=dict)
    misplaced: list[str] = field(default_factory=list)
    """The tensors that do not lie within device memory. Zeros stand in for them."""


def bind(definition: Definition, function: Function, call: Call) -> Arguments:
    arguments, on_host = Arguments(), []
    for (_, member), value in zip(function.parameters, call.arguments, strict=True):
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(each, Dangling) for each in parts):
            raise ArgumentError(f"{member.name} was never created, or has been destroyed")
        if not parts or any(each is None for each in parts):
            if member.option != OPTIONAL or (value is not None and parts):
                raise ArgumentError(f"{member.name} is null or empty", NULL_PARAMETER)
        elif isinstance(member, AttributeDef):
            arguments.attributes[member.name] = _attribute(member, value)
        elif isinstance(parts[0], TensorView):
            arrays = [_array(member.name, each, call.memory, arguments) for each in parts]
            arguments.tensors[member.name] = arrays if member.is_list else arrays[0]
            arguments.formats[member.name] = parts[0].format
        else:
            on_host.append((member, value))
    for member, value in on_host:  # last, since one may take the type of a tensor
        arguments.tensors[member.name] = _from_host(member, value, arguments.tensors)
    if function.in_place:
        arguments.tensors[definition.outputs[0].name] = arguments.tensors[definition.inputs[0].name]
    return arguments


def _array(
    name: str, view: TensorView, memory: Mapping[int, Bytes], arguments: Arguments
) -> NDArray[Any]:
    dtype, (low, high) = _dtype(view.code), view.bounds
    if 0 not in view.shape:
        for address, data in memory.items():
            if address <= low and high <= address + len(data):
                strides = [each * view.itemsize for each in view.strides]
                return np.ndarray(view.shape, dtype, data, view.start - address, strides)
        arguments.misplaced.append(name)
    return np.zeros(view.shape, dtype)


def _from_host(member: TensorDef, value: Any, tensors: Mapping[str, Any]) -> NDArray[Any]:
    """A scalar, a list of them, or an array, as the tensor that the runtime makes of it."""
    if isinstance(value, tuple):
        values = np.array(value, None if value else np.int64)
    else:
        values = np.array(
            [_number(each) for each in (value if isinstance(value, list) else [value])]
        )
    if isinstance(member.scalar_type, int):
        return values.astype(_dtype(member.scalar_type))
    groups = [each if isinstance(each, list) else [each] for each in tensors.values()]
    types = dict(zip(tensors, (each[0].dtype for each in groups), strict=True))
    if member.scalar_type in types:
        return values.astype(types[member.scalar_type])
    # Otherwise it keeps its own type, if the OpDef lists that.
    listed = [BY_CODE[code].name for code in member.types if code in BY_CODE]
    choices = [values.dtype.name, *(each.name for each in types.values()), *listed]
    chosen = next((each for each in choices if each in listed), values.dtype.name)
    return values.astype(_dtype(BY_NAME[chosen].code))


def _attribute(member: AttributeDef, value: Any) -> Any:
    if member.kind == "list of list of int":
        raise NotSimulatedError(f"the attribute {member.name}, a list of lists, has no aclnn type")
    value = _number(value).item() if isinstance(value, Scalar) else value
    return {"int": int, "float": float, "bool": bool}.get(member.kind, lambda same: same)(value)


def _number(scalar: Scalar) -> Any:
    return np.frombuffer(scalar.data, _dtype(scalar.code))[0]


def _dtype(code: int) -> np.dtype[Any]:
    if code not in BY_CODE:
        raise NotSimulatedError(f"a tensor of aclDataType {code} is not simulated")
    return numpy_type(BY_CODE[code].name)
