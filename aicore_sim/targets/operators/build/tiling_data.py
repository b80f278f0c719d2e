"""The tiling data's layout, and whether host and kernel agree on it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from aicore_sim.arch.dtypes import data_type
from aicore_sim.arch.language import round_up
from aicore_sim.asc.matmul.context import PINNABLE
from aicore_sim.asc.matmul.tiling import CXX_NAMES
from aicore_sim.cxx.build.outline import Outline
from aicore_sim.cxx.build.syntax.tree import Function
from aicore_sim.cxx.runtime.structs import Field, Structs
from aicore_sim.report.finding import Finding
from aicore_sim.targets.operators.build.template_keys import TemplateKeys
from aicore_sim.targets.operators.host import HostError, HostOutput
from aicore_sim.targets.operators.opdef.definition import TYPES

TILING_KEY = "tiling_key"
"""The name under which the key is set and reported, beside the fields."""
_NUMBERS = {each.cxx: each.name for each in TYPES if not each.name.startswith(("complex", "int4"))}


class StructLayout(NamedTuple):
    struct: str
    nbytes: int
    fields: dict[str, Field]

    @classmethod
    def of(cls, structs: Structs, struct: str | None) -> Self | None:
        if struct is None or struct not in structs.fields:
            return None
        fields = {each.name: each for each in structs.leaves(struct)}
        return cls(struct, structs.nbytes(struct), fields)

    @classmethod
    def in_source(cls, outline: Outline, struct: str) -> Self | None:
        """The layout of a plain struct that the source defines."""
        if not (members := outline.struct(struct)):
            return None
        nbytes = round_up(max(each.offset + each.size for each in members), 8)
        return cls(struct, nbytes, {each.name: each for each in _leaves(outline, struct)})


def _leaves(outline: Outline, struct: str, prefix: str = "", base: int = 0) -> Iterator[Field]:
    """The numeric fields, with those of nested structs under dotted names."""
    for name, spelling, offset, nbytes in outline.struct(struct) or ():
        if kind := _NUMBERS.get(spelling):
            size = data_type(kind).numpy.itemsize
            length = nbytes // size if nbytes > size else 0
            yield Field(prefix + name, kind, spelling, size, size, length, base + offset)
        else:
            yield from _leaves(outline, spelling, f"{prefix}{name}.", base + offset)


def of_matmuls(fields: Mapping[str, Field], name: str) -> list[Field]:
    """The field of that name, in either spelling, in each TCubeTiling among the fields."""
    structs = [
        each.removesuffix("shareL0CSize") for each in fields if each.endswith(".shareL0CSize")
    ]
    return [fields[struct + CXX_NAMES[PINNABLE[name]]] for struct in structs]


def declarations(structs: Structs, kernel: Outline) -> list[str]:
    """The plain structs that the kernel gets from the host's macros, unless it has its own."""
    own = kernel.defined
    return [structs.declaration(name) for name in structs.of_project() if name not in own]


def template_arguments(entry: Function, keys: TemplateKeys, tiling: HostOutput) -> tuple[int, ...]:
    """What the tiling key stands for, if the kernel is a template."""
    if not entry.template:
        return ()
    if not keys.parameters:  # a lone mode is its own key
        return tiling.template or (tiling.key,) * (len(entry.template) == 1)
    arguments = tiling.template or keys.decode(tiling.key)
    if arguments is None or (keys.selections and not keys.selection(arguments)):
        given = ", ".join(f"{name}={value}" for name, value in keys.named(arguments or ()).items())
        raise _fault(
            f"{entry.name} is not built for the tiling key {tiling.key}" + (given and f": {given}"),
            "list these arguments in ASCENDC_TPL_SEL, and make the key with GET_TPL_TILING_KEY",
        )
    return arguments


def generated_struct(structs: Structs, operator: str, key: int) -> str | None:
    """Which of the structs that the host's macros define goes with this tiling key."""
    registered, defined = structs.registered, structs.of_project()
    fallback = next(iter(registered.values()), None) or next(reversed(defined), None)
    return registered.get(f"{operator}_{key}") or registered.get(operator) or fallback


def require_same_layout(host: StructLayout, kernel: StructLayout) -> None:
    for name, field in kernel.fields.items():
        other = host.fields.get(name)
        if other and (other.offset, other.kind) != (field.offset, field.kind):
            raise _fault(
                f"host and kernel lay the tiling data out differently: {name} is {other.kind} "
                f"at byte {other.offset} of {host.nbytes} in the host's {host.struct}, but "
                f"{field.kind} at byte {field.offset} of {kernel.nbytes} in the kernel's "
                f"{kernel.struct}",
                "define the struct once, for both",
            )


def require_size_set(tiling: HostOutput, layout: StructLayout | None) -> None:
    """Only the bytes that SetDataSize counts reach the card, however the kernel reads them."""
    given = len(tiling.data or b"")
    if tiling.filled > round_up(given, 8):
        filled = max(round_up(tiling.filled, 8), layout.nbytes if layout else 0)
        raise _fault(
            f"the host gives {given} bytes of tiling data, but its tiling function "
            f"fills in {filled}",
            "call SetDataSize with the size of the whole struct",
        )


def require_whole(data: bytearray, kernel: StructLayout) -> None:
    """Check the data's size for a kernel that casts the pointer. GET_TILING_DATA checks its own."""
    if round_up(len(data), 8) < kernel.nbytes:
        raise _fault(
            f"the host gives {len(data)} bytes of tiling data, "
            f"but the kernel's {kernel.struct} has {kernel.nbytes}",
            "give host and kernel the same struct" if data else "call SetDataSize",
        )


def _fault(summary: str, fix: str) -> HostError:
    return HostError(Finding("invalid-argument", "error", summary, fix=fix))
