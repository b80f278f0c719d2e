"""Which of a project's files are which."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aicore_sim.cxx.dialect import Entry, translate, without_comments_and_strings
from aicore_sim.errors import UsageError, unknown

_SOURCES = (".cpp", ".cc", ".asc")
_HEADERS = (".h", ".hpp")
_VALUES = ("true", "false", "nullptr", "default", "delete", "const")
_TILING_CAST = re.compile(
    r"[(<]\s*(?:(?:const|__gm__)\s+)+([\w:]+)\s*\*\s*[)>]\s*\(?\s*\w*tiling\w*\s*[);]", re.I
)
_NOT_OURS = {"op_api", "arch35"}
"""Folders for the layer that calls an operator, and for the 950."""
_CALLING_LAYER = re.compile(r'#\s*include\s*["<](opdev|aclnn)')
"""The aclnn functions that call an operator from a host program. The simulator does that itself."""


def code_of(path: Path) -> str:
    return without_comments_and_strings(path.read_bytes().decode("latin-1"))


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
        return [
            path
            for path in (listed if any("OP_ADD" in code_of(each) for each in listed) else found)
            if not path.name.startswith("aclnn_")
            and not _CALLING_LAYER.search(path.read_bytes().decode("latin-1"))
        ]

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
        return not re.search(r"GetBlockIdx|block_idx", self.kernel_code)

    def registered_struct(self) -> str | None:
        """The kernel's own tiling struct, if it does not take one generated from the host's."""
        found = re.search(r"\bREGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)", self.kernel_code)
        return found[1] if found else None

    @cached_property
    def cast_struct(self) -> str | None:
        """The one struct to which the kernel casts the tiling pointer, if it is clear which."""
        code = self.kernel_code
        if re.search(r"\bnamespace\s+\w+\s*\{", code):
            # Only a name that the entry spells is sure to mean the same outside the file.
            entries = re.findall(r"__global__.*?^\}", code, re.S | re.M)
            code = "".join(each for each in entries if "using" not in each)
        structs = {name for name in _TILING_CAST.findall(code) if self.members(name)}
        return structs.pop() if len(structs) == 1 else None

    def host_copy(self, struct: str) -> Path | None:
        """A host header that defines the kernel's struct again, in other words."""
        ours = _body(struct, self.kernel_code).split()
        for path in self.files("op_host", _HEADERS):
            if ours and _body(struct, code_of(path)).split() not in ([], ours):
                return path
        return None

    def tiling_fields(self) -> list[str]:
        """The fields' names as the text gives them, for use before anything is built."""
        if own := self.registered_struct() or self.cast_struct:
            return self.members(own)
        code = "\n".join(map(code_of, self.tiling_headers))
        return re.findall(
            r"\bTILING_DATA_FIELD_DEF(?:_ARR)?\s*\([^;]*?(\w+)\s*\)\s*;?\s*(?=TILING|END_)", code
        )

    def members(self, struct: str) -> list[str]:
        """The names that a plain struct's definition seems to declare."""
        code = "\n".join([self.kernel_code, *map(code_of, self.files("op_host", _HEADERS))])
        words = dict.fromkeys(re.findall(r"(?<![\w.])(\w+)\s*(?=[\[=;,{])", _body(struct, code)))
        return [word for word in words if word.isidentifier() and word not in _VALUES]

    def entry(self, wanted: str | None, operator: str | None = None) -> tuple[Path, Entry, str]:
        """The kernel's file, its entry, and the entry's template parameters."""
        entries = {}
        for path in self.files("op_kernel", _SOURCES):
            code = code_of(path)
            for entry in translate(code.replace("__global__", "aicore_sim_global"))[1]:
                template = re.search(
                    rf"template\s*<([^;{{}}]*)>[^;{{}}<>]*\b{entry.name}\s*\(", code
                )
                entries[entry.name] = path, entry, template[1] if template else ""
        if wanted is not None and wanted not in entries:
            raise UsageError(unknown("entry", wanted, entries))
        named = [name for name in entries if operator and same_name(name, operator)]
        choices = [wanted] if wanted else named or list(entries)
        if not choices:
            raise UsageError(f"{self.folder / 'op_kernel'} has no __global__ function")
        if len(choices) > 1:
            raise UsageError(f"choose an entry with --entry; the project has {', '.join(choices)}")
        return entries[choices[0]]


def _body(struct: str, code: str) -> str:
    name = struct.rpartition(":")[2]
    found = re.search(rf"\b(?:struct|class)\s+{name}\s*\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", code)
    return found[1] if found else ""


def same_name(first: str, second: str) -> bool:
    """AddCustom is add_custom."""
    return first.replace("_", "").lower() == second.replace("_", "").lower()
