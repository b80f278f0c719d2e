"""Which of a project's files are which."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.cxx.build.dialect import Entry
from aicore_sim.targets.operators import scanning
from aicore_sim.targets.operators.scanning import code_of

_SOURCES = (".cpp", ".cc", ".asc")
_HEADERS = (".h", ".hpp")
_NOT_OURS = {"op_api", "arch35"}
"""Folders for the layer that calls an operator, and for the 950."""


class KernelEntry(NamedTuple):
    path: Path
    function: Entry
    template: str
    """Its template parameters, as they are written; empty if it has none."""


@dataclass(frozen=True)
class Project:
    folder: Path

    def files(self, part: str, suffixes: tuple[str, ...]) -> list[Path]:
        found = (
            path for path in (self.folder / part).rglob("*") if path.suffix.lower() in suffixes
        )
        return sorted(
            path for path in found if _NOT_OURS.isdisjoint(path.relative_to(self.folder).parts)
        )

    @property
    def includes(self) -> tuple[Path, ...]:
        return self.folder / "op_host", self.folder / "op_kernel", self.folder

    @property
    def common_folders(self) -> tuple[Path, ...]:
        """Where a repository keeps the headers that its operators share."""
        above = self.folder.resolve().parents[:3]
        folders = (parent / "common" / name for parent in above for name in ("inc", "include"))
        return tuple(folder for folder in folders if folder.is_dir())

    @property
    def host_sources(self) -> list[Path]:
        """Where the project's CMakeLists.txt lists them, it leaves out stale ones."""
        found, script = self.files("op_host", _SOURCES), self.folder / "CMakeLists.txt"
        text = script.read_bytes() if script.is_file() else b""
        listed = [path for path in found if bytes(path.relative_to(self.folder)) in text]
        if any("OP_ADD" in code_of(path) for path in listed):
            found = listed
        return [path for path in found if not scanning.is_calling_layer(path)]

    @property
    def tiling_headers(self) -> list[Path]:
        headers = self.files("op_host", _HEADERS)
        return [path for path in headers if "BEGIN_TILING_DATA_DEF" in code_of(path)]

    @cached_property
    def kernel_code(self) -> str:
        return "\n".join(map(code_of, self.files("op_kernel", _SOURCES + _HEADERS)))

    @property
    def blocks_are_alike(self) -> bool:
        """No block asks which it is, so all do the whole job. That is wasteful, but right."""
        return not scanning.asks_for_block(self.kernel_code)

    @cached_property
    def registered_struct(self) -> str | None:
        """The struct that the kernel names in REGISTER_TILING_DEFAULT."""
        return scanning.registered_struct(self.kernel_code)

    @cached_property
    def cast_struct(self) -> str | None:
        """The one struct to which the kernel casts the tiling pointer, if it is clear which."""
        structs = {name for name in scanning.cast_structs(self.kernel_code) if self.members(name)}
        return structs.pop() if len(structs) == 1 else None

    @property
    def own_struct(self) -> str | None:
        """The kernel's own tiling struct, if it does not take one generated from the host's."""
        return self.registered_struct or self.cast_struct

    def host_copy(self, struct: str) -> Path | None:
        """A host header that defines the kernel's struct again, in other words."""
        ours = scanning.struct_body(struct, self.kernel_code).split()
        for path in self.files("op_host", _HEADERS):
            if ours and scanning.struct_body(struct, code_of(path)).split() not in ([], ours):
                return path
        return None

    def tiling_fields(self) -> list[str]:
        """The fields' names as the text gives them, for use before anything is built."""
        if self.own_struct:
            return self.members(self.own_struct)
        return scanning.macro_fields("\n".join(map(code_of, self.tiling_headers)))

    def members(self, struct: str) -> list[str]:
        code = "\n".join([self.kernel_code, *map(code_of, self.files("op_host", _HEADERS))])
        return scanning.members(struct, code)

    def entry(self, wanted: str | None, operator: str | None = None) -> KernelEntry:
        """The entry that is asked for, or else the one named like the operator, or the only one."""
        entries = {}
        for path in self.files("op_kernel", _SOURCES):
            code = code_of(path)
            for function in scanning.entries(code):
                template = scanning.template_parameters(function.name, code)
                entries[function.name] = KernelEntry(path, function, template)
        if wanted is not None and wanted not in entries:
            raise UsageError(unknown("entry", wanted, entries))
        named = [name for name in entries if operator and same_name(name, operator)]
        choices = [wanted] if wanted else named or list(entries)
        if not choices:
            raise UsageError(f"{self.folder / 'op_kernel'} has no __global__ function")
        if len(choices) > 1:
            raise UsageError(f"choose an entry with --entry; the project has {', '.join(choices)}")
        return entries[choices[0]]


def same_name(first: str, second: str) -> bool:
    """AddCustom is add_custom."""
    return first.replace("_", "").lower() == second.replace("_", "").lower()
