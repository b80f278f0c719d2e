"""The system's C++ compiler."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from aicore_sim.base.errors import UsageError

_HOW_TO_GET_ONE = (
    "C++ kernels need g++ 12 or newer, or clang 15 or newer. Install one (apt install g++, "
    "dnf install gcc-c++ or xcode-select --install), or set CXX. Python kernels work without it"
)

# No optimisation: the time goes to the facade anyway, and real kernels lean on undefined
# behaviour, such as a missing return, that an optimiser turns into a crash.
_FLAGS = ("-std=gnu++17", "-O0", "-fPIC", "-w", "-fwrapv", "-ffp-contract=off")
_QUICK_FLAGS = ("-pipe", "-fvisibility-inlines-hidden", "-fno-asynchronous-unwind-tables")
_GCC_FLAGS = (
    *("-fpermissive", "-Wno-narrowing", "-ftrack-macro-expansion=0", "-fmax-errors=200"),
    "-fno-gnu-unique",  # or the builds for two kinds of core would share their inline variables
)
_CLANG_FLAGS = ("-Wno-c++11-narrowing", "-fno-strict-return", "-fdelayed-template-parsing")

Completed = subprocess.CompletedProcess[bytes]


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    @property
    def flags(self) -> tuple[str, ...]:
        return _FLAGS + _QUICK_FLAGS + (_CLANG_FLAGS if self.is_clang else _GCC_FLAGS)

    def run(self, arguments: Sequence[str]) -> Completed:
        return self.run_all([(arguments, b"")])[0]

    def run_all(self, jobs: Sequence[tuple[Sequence[str], bytes]]) -> list[Completed]:
        """Run each job's arguments on its input, side by side. Ctrl-C ends them all."""
        english = os.environ | {"LC_ALL": "C"}  # its messages are parsed
        started: list[subprocess.Popen[bytes]] = []
        abandoned = False

        def run(job: tuple[Sequence[str], bytes]) -> Completed:
            command, pipe = [*self.command, *job[0]], subprocess.PIPE
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=english, process_group=0
            ) as process:
                started.append(process)
                if abandoned:
                    _terminate(process)
                output, complaints = process.communicate(job[1])
            return subprocess.CompletedProcess(command, process.returncode, output, complaints)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            try:
                return list(pool.map(run, jobs))
            finally:
                abandoned = True
                for process in started:
                    _terminate(process)


def _terminate(driver: "subprocess.Popen[bytes]") -> None:
    """Its whole group, since the driver leaves the work to programs of its own."""
    if driver.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(driver.pid, signal.SIGTERM)


def find_compiler() -> Compiler:
    if not hasattr(os, "fork"):
        raise UsageError("C++ kernels need Linux, macOS or WSL")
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
