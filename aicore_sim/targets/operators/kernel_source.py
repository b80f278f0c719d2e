"""The source that the vendor's build would wrap round an operator's kernel."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from aicore_sim.base.errors import CompileError
from aicore_sim.cxx.build.dialect import safe_name
from aicore_sim.cxx.build.library import cache_folder
from aicore_sim.cxx.runtime.structs import Structs
from aicore_sim.targets.operators.definition import BY_CODE
from aicore_sim.targets.operators.host import HostOutput
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.project import KernelEntry, Project
from aicore_sim.targets.operators.scanning import defines_struct

ENTRY = "aicore_sim_operator"
DESCRIBE = "aicore_sim_describe_tiling"


def tensor_names(node: Node) -> list[str]:
    """One for each of the kernel's parameters. An in-place tensor is an input and an output."""
    inputs = [each.name for each in node.definition.inputs]
    outputs = (each.name for each in node.definition.outputs)
    return [*inputs, *(f"{name}_ref" if name in inputs else name for name in outputs)]


def wrap_kernel(
    project: Project,
    entry: KernelEntry,
    node: Node,
    tiling: HostOutput,
    structs: Structs,
    host_struct: str | None,
) -> Path:
    """A source that defines what the kernel expects of the build, includes it, and calls it."""
    own, named = project.own_struct, project.registered_struct or host_struct
    lines = [
        '#include "aicore_sim/runtime/operator_kernel.h"',
        f"#define TILING_KEY_VAR {tiling.key}ULL",
    ]
    lines += _type_macros(node)
    if named:
        lines.append(f"#define AICORE_SIM_TILING {named}")
    lines += [
        structs.declaration(name)
        for name in structs.of_project()
        if not (own and defines_struct(name, project.kernel_code))
    ]
    lines.append(f'#include "{entry.path.name}"')
    lines += _caller(entry, node, tiling)
    if own:
        lines += _description(own, project.members(own))
    return stored("\n".join(lines) + "\n")


def describing(header: Path, struct: str, members: Iterable[str]) -> Path:
    """A source that tells of the host's own copy of a plain struct."""
    lines = [
        '#include "register/tilingdata_base.h"',
        f'#include "{header}"',
        "namespace optiling {} using namespace optiling;",
        *_description(struct, members),
    ]
    return stored("\n".join(lines) + "\n")


def stored(text: str) -> Path:
    """A generated source, under a name that depends only on its text."""
    path = cache_folder() / f"operator-{hashlib.sha256(text.encode()).hexdigest()[:16]}.cpp"
    if not path.exists() or path.read_bytes() != text.encode():
        path.write_bytes(text.encode())
    return path


def _type_macros(node: Node) -> list[str]:
    lines = []
    for name in tensor_names(node):
        element = node.types.get(name) or node.types[name.removesuffix("_ref")]
        lines += [
            f"#define DTYPE_{name.upper()} {element.cxx}",
            f"#define ORIG_DTYPE_{name.upper()} {element.code}",
            f"#define FORMAT_{name.upper()} FORMAT_ND",
        ]
    return lines


def _caller(entry: KernelEntry, node: Node, tiling: HostOutput) -> list[str]:
    """The entry that is really launched. It sets the system's part of the workspace aside."""
    function, names = entry.function, [*tensor_names(node), "workspace", "tiling"]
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
        f"{safe_name(function.name)}{_template_arguments(entry.template, tiling)}"
        f"({', '.join(f'aicore_sim::AnyPointer{{{each}}}' for each in passed)}); }}",
    ]


def _template_arguments(parameters: str, tiling: HostOutput) -> str:
    if not parameters:
        return ""
    values = tiling.template
    if not values and re.fullmatch(r"\s*(u?int\w*|bool)\s+\w+\s*", parameters):
        values = (tiling.key,)  # a lone mode is its own key, so hosts often set it directly
    arguments = [
        BY_CODE[value].cxx
        if re.match(r"\s*(typename|class)\b", parameter) and value in BY_CODE
        else str(value)
        for parameter, value in zip(parameters.split(","), values, strict=False)
    ]
    return f"<{', '.join(arguments)}>"


def _description(struct: str, members: Iterable[str]) -> list[str]:
    """Code that tells Python a plain struct's fields. A name that is no field is passed over."""
    lines, calls = [], []
    for index, name in enumerate(members):
        lines += [
            f"template <class T> auto aicore_sim_field{index}(int)"
            f" -> decltype(void(sizeof(T::{name})))"
            f' {{ aicore_sim::describe_field<decltype(T::{name})>("{struct}", "{name}", "", 0,'
            f" __builtin_offsetof(T, {name})); }}",
            f"template <class T> void aicore_sim_field{index}(...) {{}}",
        ]
        calls.append(f"aicore_sim_field{index}<{struct}>(0);")
    return [*lines, f'extern "C" void {DESCRIBE}(void *) {{ {" ".join(calls)} }}']
