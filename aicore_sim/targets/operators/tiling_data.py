"""The tiling data's layout, and whether host and kernel agree on it."""

from typing import NamedTuple, Self

from aicore_sim.arch.language import round_up
from aicore_sim.cxx.runtime.structs import Field, Structs
from aicore_sim.report.finding import Finding
from aicore_sim.targets.operators.host import HostError, HostOutput

TILING_KEY = "tiling_key"
"""The name under which the key is set and reported, beside the fields."""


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
    """For a kernel that casts the tiling pointer. GET_TILING_DATA makes its own check."""
    if round_up(len(data), 8) < kernel.nbytes:
        raise _fault(
            f"the host gives {len(data)} bytes of tiling data, "
            f"but the kernel's {kernel.struct} has {kernel.nbytes}",
            "give host and kernel the same struct" if data else "call SetDataSize",
        )


def _fault(summary: str, fix: str) -> HostError:
    return HostError(Finding("invalid-argument", "error", summary, fix=fix))
