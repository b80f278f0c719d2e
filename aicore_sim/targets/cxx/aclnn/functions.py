"""The aclnn functions that the vendor's build generates from an OpDef, and their C++ text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aicore_sim.targets.operators.opdef.attributes import AttributeDef
from aicore_sim.targets.operators.opdef.definition import BY_NAME, Definition, TensorDef

TENSOR, TENSOR_LIST, SCALAR = "aclTensor *", "aclTensorList *", "aclScalar *"
INT_ARRAY, STRING = "aclIntArray *", "char *"

_ATTRIBUTE_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "string": STRING,
    "list of int": INT_ARRAY,
    "list of float": "aclFloatArray *",
    "list of bool": "aclBoolArray *",
    "list of list of int": INT_ARRAY,
}
_ARRAY_TYPES = {BY_NAME["float32"].code: "aclFloatArray *", BY_NAME["bool"].code: "aclBoolArray *"}
_SECOND_PHASE = "void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream"


class Parameter(NamedTuple):
    type: str
    """In C++, without `const`."""
    of: TensorDef | AttributeDef


class Function(NamedTuple):
    """The first phase of an aclnn function. Its last two parameters, for the workspace and the
    executor, are left out."""

    name: str
    """Without `GetWorkspaceSize`."""
    second_phase: str
    parameters: list[Parameter]
    in_place: bool = False
    """Its first tensor is also the operator's output, though the OpDef has the two apart."""


def header_name(operator: str) -> str:
    """The name of an operator's header. By the vendor's rule, Conv2DCustom becomes
    conv2_d_custom."""
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", operator)
    return f"aclnn_{words.lower()}.h"


def generated(definition: Definition) -> Iterator[Function]:
    """A function for each version of the OpDef. Where one takes inputs as arrays, a second takes
    them as tensors."""
    inputs = {each.name for each in definition.inputs}
    members: list[TensorDef | AttributeDef] = [*definition.inputs, *definition.attributes]
    members += [each for each in definition.outputs if each.name not in inputs]
    for version in sorted({0, *(each.version for each in members)}):
        name = f"aclnn{definition.name}" + (f"V{version}" if version else "")
        present = [each for each in members if each.version <= version]
        arrays, tensors = (
            [Parameter(_type(each, as_array), each) for each in present]
            for as_array in (True, False)
        )
        yield Function(name, name, arrays)
        if tensors != arrays:
            yield Function(f"{name}Tensor", name, tensors)


def declarations(functions: Sequence[Function]) -> str:
    lines = ["#pragma once", '#include "aclnn/acl_meta.h"']
    lines += [f"{_first_phase(each)};" for each in functions]
    lines += [f"{_second_phase(name)};" for name in _second_phases(functions)]
    return "\n".join([*lines, ""])


def definitions(functions: Sequence[Function]) -> str:
    lines = ['#include "aclnn/acl_meta.h"', "using aicore_sim::call, aicore_sim::Object;"]
    for each in functions:
        values = "".join(
            f", {_value(parameter.type, f'p{index}')}"
            for index, parameter in enumerate(each.parameters)
        )
        names = f'"{each.name}", "{each.second_phase}"'
        call = f'"services.aclnn.prepare", {names}, workspaceSize, executor{values}'
        lines.append(f"{_first_phase(each)} {{ return call<aclnnStatus>({{}}, {call}); }}")
    for name in _second_phases(functions):
        call = f'"services.aclnn.launch", "{name}", workspace, workspaceSize, executor'
        lines.append(f"{_second_phase(name)} {{ return call<aclnnStatus>({{}}, {call}); }}")
    return "\n".join([*lines, ""])


def _type(member: TensorDef | AttributeDef, as_array: bool) -> str:
    if isinstance(member, AttributeDef):
        return _ATTRIBUTE_TYPES[member.kind]
    if member.scalar:
        return "aclScalarList *" if member.scalar == "list" else SCALAR
    if member.value_dependent and as_array:
        return _ARRAY_TYPES.get(member.types[0], INT_ARRAY) if member.types else INT_ARRAY
    return TENSOR_LIST if member.is_list else TENSOR


def _first_phase(function: Function) -> str:
    parameters = "".join(
        f"{'const ' * each.type.endswith('*')}{each.type} p{index}, "
        for index, each in enumerate(function.parameters)
    )
    results = "uint64_t *workspaceSize, aclOpExecutor **executor"
    return f'extern "C" aclnnStatus {function.name}GetWorkspaceSize({parameters}{results})'


def _second_phase(name: str) -> str:
    return f'extern "C" aclnnStatus {name}({_SECOND_PHASE})'


def _second_phases(functions: Iterable[Function]) -> Iterable[str]:
    return dict.fromkeys(each.second_phase for each in functions)


def _value(cxx_type: str, name: str) -> str:
    if not cxx_type.endswith("*"):
        return name
    reader = "string" if cxx_type == STRING else "resolve"
    return f'call<Object>({{}}, "services.aclnn.{reader}", static_cast<const void *>({name}))'
