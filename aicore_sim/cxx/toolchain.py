"""The system's C++ compiler."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from aicore_sim.errors import UsageError

_HOW_TO_GET_ONE = (
    "C++ kernels need g++ 12 or newer, or clang 15 or newer. Install one (apt install g++, "
    "dnf install gcc-c++ or xcode-select --install), or set CXX. Python kernels work without it"
)


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def run(
        self, arguments: Sequence[str], source: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        english = os.environ | {"LC_ALL": "C"}  # its messages are parsed
        return subprocess.run(
            [*self.command, *arguments], input=source, capture_output=True, env=english, check=False
        )


def find_compiler() -> Compiler:
    chosen = os.environ.get("CXX", "").strip()
    for candidate in [chosen] if chosen else ["g++", "clang++", "c++"]:
        program, *flags = [candidate] if shutil.which(candidate) else shlex.split(candidate)
        if (path := shutil.which(program)) and (compiler := _if_recent((path, *flags))):
            return compiler
    problem = (
        f"CXX is {chosen!r}, which is not a usable compiler" if chosen else "no compiler found"
    )
    raise UsageError(f"{problem}. {_HOW_TO_GET_ONE}")


@cache
def _if_recent(command: tuple[str, ...]) -> Compiler | None:
    """Older ones lack _Float16, which is `half`."""
    answer = Compiler(command, "").run(["--version"]).stdout.decode(errors="replace")
    compiler = Compiler(command, answer.partition("\n")[0])
    major = re.search(r"\b(\d+)\.\d+\.\d+", re.sub(r"\(.*?\)", "", compiler.version))
    return compiler if major and int(major[1]) >= (15 if compiler.is_clang else 12) else None
