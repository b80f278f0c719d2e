"""The source that the vendor's build would wrap round an operator's kernel."""

from pathlib import Path

from aicore_sim.base.errors import CompileError
from aicore_sim.cxx.build.dialect import safe_name
from aicore_sim.cxx.build.generated import stored_source
from aicore_sim.cxx.build.syntax.tree import Function
from aicore_sim.program.kernel_type import KERNEL_TYPES
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.opdef.definition import BY_CODE

ENTRY = "aicore_sim_operator"


def tensor_names(node: Node) -> list[str]:
    """One for each of the kernel's parameters before the workspace."""
    reports_shapes = any(each.shape_from_kernel for each in node.definition.outputs)
    return _defined_names(node) + ["shape_out"] * reports_shapes


def _defined_names(node: Node) -> list[str]:
    """The tensors' names. One that is both input and output appears again, with `_ref`."""
    inputs = [each.name for each in node.definition.inputs]
    outputs = (each.name for each in node.definition.outputs)
    return [*inputs, *(f"{name}_ref" if name in inputs else name for name in outputs)]


def wrapped(kernel: Path, before: list[str], after: list[str]) -> Path:
    """A source that includes the kernel between these lines."""
    header = '#include "aicore_sim/runtime/operator_kernel.h"'
    return stored_source("\n".join([header, *before, f'#include "{kernel.name}"', *after, ""]))


def macros(node: Node | None, key: int) -> list[str]:
    """The #defines that tell the kernel its tiling key, and its tensors' types if they are
    known."""
    lines = [f"#define TILING_KEY_VAR {key}ULL"]
    if node is None:
        return lines
    formats = node.chosen_formats
    for name in _defined_names(node):
        tensor = name if name in node.types else name.removesuffix("_ref")
        element = node.types[tensor]
        lines += [
            f"#define DTYPE_{name.upper()} {element.cxx}",
            f"#define ORIG_DTYPE_{name.upper()} {element.code}",
            f"#define FORMAT_{name.upper()} {formats[tensor]}",
        ]
    return lines


def caller(function: Function, node: Node, arguments: tuple[int, ...]) -> list[str]:
    """The entry that is really launched. It sets the system's part of the workspace aside."""
    names = [*tensor_names(node), "workspace", "tiling"]
    if len(function.parameters) != len(names):
        raise CompileError(
            f"{function.name} has {len(function.parameters)} parameters, but its OpDef makes "
            f"{len(names)}: {', '.join(names)}"
        )
    *tensors, workspace, data = parameters = [f"aicore_sim_{name}" for name in names]
    passed = (*tensors, f"AscendC::GetUserWorkspace({workspace})", data)
    return [
        f"__global__ void {ENTRY}({', '.join(f'GM_ADDR {each}' for each in parameters)}) {{",
        f"AscendC::SetSysWorkspace({workspace});",
        f"{function.scope}::{safe_name(function.name)}{_template_arguments(function, arguments)}"
        f"({', '.join(f'aicore_sim::AnyPointer{{{each}}}' for each in passed)}); }}",
    ]


def declared_type(selected: str | None) -> list[str]:
    """Declares for this tiling key what ASCENDC_TPL_KERNEL_TYPE_SEL chose."""
    name = (selected or "").replace("ASCENDC_TPL_", "KERNEL_TYPE_")
    return [f"KERNEL_TASK_TYPE(TILING_KEY_VAR, {name})"] if name in KERNEL_TYPES else []


def _template_arguments(function: Function, values: tuple[int, ...]) -> str:
    if function.template is None:
        return ""
    arguments = [
        BY_CODE[value].cxx
        if parameter.type == "typename" and value in BY_CODE
        else f"({parameter.type}){value}"
        for parameter, value in zip(function.template, values, strict=False)
    ]
    return f"<{', '.join(arguments)}>"
