"""The C++ for the library's tiling structs and host functions."""

import dataclasses
import re
from collections.abc import Iterator

from aicore_sim.asc.hosts import HOST_FUNCTIONS, TILINGS, HostFunction, cxx_names
from codegen.headers import file_of, wrapped_list

_TYPES = {
    r"shape|\w+Shape": "const ge::Shape &",
    r"is[A-Z]\w*": "bool ",
    r"\w+Type": "ge::DataType ",
    "platform": "const platform_ascendc::PlatformAscendC &",
    "tiling": "aicore_sim::Filled<optiling::{0}, tiling::{0}> ",
    r"\w+": "uint32_t ",
}
"""A parameter's C++ type, by the pattern that its name matches."""


def host_headers() -> dict[str, str]:
    functions = sorted(HOST_FUNCTIONS, key=lambda each: each.name)
    structs = [(name, struct) for struct, each in TILINGS.items() for name in each.names]
    structs.sort(key=lambda pair: pair[0])
    usings = "\n".join(f"using AscendC::tiling::{name};" for name, _ in structs)
    kernels = ["namespace tiling {", *(_for_kernel(*each) for each in structs), "}", usings]
    hosts = ["namespace optiling {", *(_for_host(*each) for each in structs), "}"]
    return {
        "tilings.h": file_of(["runtime/bridge.h"], kernels),
        "global_tilings.h": file_of(["generated/tilings.h"], [], [usings]),
        "host.h": file_of(["host/library.h"], list(map(_function, functions)), hosts),
    }


def _fields(struct: type) -> Iterator[tuple[str, str]]:
    """The type and the name of each field of a tiling struct."""
    integer, names = TILINGS[struct].integer, cxx_names(struct)
    for field in dataclasses.fields(struct):
        yield "float" if field.type is float else integer, names[field.name]
    for field_text in TILINGS[struct].unread:
        kind, _, name = field_text.rpartition(" ")
        yield kind or integer, name


def _for_kernel(name: str, struct: type) -> str:
    read = cxx_names(struct).values()
    fields = [f"    {kind} {field} = 0;" for kind, field in _fields(struct)]
    conversion = wrapped_list("    AICORE_SIM_STRUCT(", [f'"adv.{struct.__name__}"', *read], ")")
    return "\n".join([f"struct {name} {{", *fields, "", conversion, "};"])


def _for_host(name: str, struct: type) -> str:
    fields = [f"TILING_DATA_FIELD_DEF({kind}, {field})" for kind, field in _fields(struct)]
    ending = f"END_TILING_DATA_DEF\nAICORE_SIM_LIBRARY_TILING({name})"
    return "\n".join([f"BEGIN_TILING_DATA_DEF({name})", *fields, ending])


def _function(function: HostFunction) -> str:
    named = function.parameters.replace("sizes", "uint32_t &maxValue, uint32_t &minValue")
    parameters = [_parameter(each, function.tiling) for each in named.split(", ")]
    head = wrapped_list(f"inline {function.result} {function.name}(", parameters, ")")
    body = ["using namespace aicore_sim;", *function.body.splitlines()]
    return "\n".join([head, "{", *(f"    {line}" for line in body), "}"])


def _parameter(text: str, tiling: str) -> str:
    name = text.partition(" = ")[0]
    kinds = (kind for pattern, kind in _TYPES.items() if re.fullmatch(pattern, name))
    return next(kinds, "").format(tiling) + text
