"""The system's C++ compiler."""

import errno
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from aicore_sim.base.errors import SHORTAGES, UsageError
from aicore_sim.base.leftovers import group_ended_if_killed, signal_group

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

_SHORTAGE = "|".join(map(os.strerror, (*SHORTAGES, errno.EAGAIN)))
_OUT_OF_ROOM = re.compile(
    rf"^(?!.*(#error|static.assert))\S.*: '?({_SHORTAGE})'?$"
    r"|^[^\s:]+: (out of memory|error while loading shared libraries|.*memory exhausted).*"
    r"|^[^\s:]+: .*((Killed|exceeded) signal terminated|terminated with signal (9|2[45])).*"
    r"|^[^\s:]+: .*(cannot execute|unable to execute command: (Killed|File size|CPU time)).*",
    re.MULTILINE,
)
"""How the compiler's programs say that the machine stopped them."""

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
            try:
                process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=pipe, env=english, process_group=0
                )
            except OSError as error:
                raise UsageError(f"cannot run {command[0]}: {error.strerror}") from None
            with process, group_ended_if_killed(process.pid, "TERM"):
                started.append(process)
                if abandoned:
                    _terminate(process)
                output, errors = process.communicate(job[1])
            done = subprocess.CompletedProcess(command, process.returncode, output, errors)
            _require_room(done)
            return done

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            try:
                return list(pool.map(run, jobs))
            finally:
                abandoned = True
                for process in started:
                    _terminate(process)


def _terminate(driver: "subprocess.Popen[bytes]") -> None:
    """End the compiler's whole process group, since the driver starts programs of its own."""
    if driver.returncode is None:
        signal_group(driver.pid, signal.SIGTERM)


def _require_room(done: Completed) -> None:
    """Raise if the machine cut the build short, since that says nothing about the source."""
    if done.returncode < 0:
        raise UsageError(f"the compiler was stopped: {signal.strsignal(-done.returncode)}")
    if done.returncode and (cause := _OUT_OF_ROOM.search(os.fsdecode(done.stderr))):
        raise UsageError(f"this machine cannot finish the build: {cause[0]}")


def find_compiler() -> Compiler:
    if not hasattr(os, "fork"):
        raise UsageError("C++ kernels need Linux, macOS or WSL")
    chosen = os.environ.get("CXX", "").strip()
    for candidate in [chosen] if chosen else ["g++", "clang++", "c++"]:
        program, *flags = [candidate] if shutil.which(candidate) else _words(candidate)
        if (path := shutil.which(program)) and (compiler := _if_recent((path, *flags))):
            return compiler
    problem = (
        f"CXX is {chosen!r}, which is not a usable compiler" if chosen else "no compiler found"
    )
    raise UsageError(f"{problem}. {_HOW_TO_GET_ONE}")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError(f"CXX is {command!r}, which is not a command: {error}") from None


@cache
def _if_recent(command: tuple[str, ...]) -> Compiler | None:
    """None for a compiler too old to have _Float16, which is `half`. None for a C compiler too,
    which would not link C++'s library."""
    answer = Compiler(command, "").run(["--version"]).stdout.decode(errors="replace")
    compiler = Compiler(command, answer.partition("\n")[0])
    major = re.search(r"\b(\d+)\.\d+\.\d+", re.sub(r"\(.*?\)", "", compiler.version))
    if not major or int(major[1]) < (15 if compiler.is_clang else 12):
        return None
    if command[1:] and (trial := compiler.run(["-fsyntax-only", "-xc++", "-"])).returncode:
        complaint = os.fsdecode(trial.stderr).strip()
        raise UsageError(f"the compiler does not take the options in CXX\n{complaint}")
    return None if re.match(r"(\S+-)?g?cc(-[\d.]+)? ", compiler.version) else compiler
