"""From preprocessed units to object files. Each is cached under a hash of its text."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from aicore_sim.base.cache import draft_of, is_intact, store
from aicore_sim.cxx.build.cache import cached_path
from aicore_sim.cxx.build.errors.diagnostics import Diagnostic, compiler_errors, explain
from aicore_sim.cxx.build.errors.repairs import repaired
from aicore_sim.cxx.build.syntax.unit import ADDRESS_SPACES, QUALIFIERS, Unit
from aicore_sim.cxx.build.toolchain import Compiler

_OPTIONS = ("-undef", "-nostdinc", *(f"-D{each}=" for each in (*QUALIFIERS, *ADDRESS_SPACES)))
_NESTING = re.compile(rb'(\n# \d+ ".*") [12]\b')
_END_OF_STANDARD_HEADERS = b"struct aicore_sim_standard_headers;\n"
_WORTH_PRECOMPILING = 4
"""Precompiling the standard headers takes about as long as parsing them this many times."""
_MOST_ROUNDS = 12


@dataclass
class _Job:
    target: Path
    unit: Unit
    retried: bool = False


def compile_units(compiler: Compiler, units: Sequence[Unit]) -> list[Path]:
    """A unit that fails is repaired and tried again, for as long as there is a repair to make."""
    targets = [cached_path(".o", compiler, unit.data) for unit in units]
    wanted = dict(zip(targets, units, strict=True))
    jobs = [_Job(target, unit) for target, unit in wanted.items() if not is_intact(target)]
    jobs.sort(key=lambda job: -len(job.unit.text))
    rounds = 0
    while jobs:
        rounds += 1
        failed = _attempt(compiler, jobs)
        for job, errors in failed:
            unit = repaired(job.unit, errors, job.retried) if rounds < _MOST_ROUNDS else None
            if unit is None:
                raise explain(job.unit, errors)
            job.unit, job.retried = unit, True
        jobs = [job for job, _ in failed]
    return targets


def _attempt(compiler: Compiler, jobs: list[_Job]) -> list[tuple[_Job, list[Diagnostic]]]:
    """Compile the jobs side by side, and return those that failed, with their errors."""
    with ExitStack() as stack:
        commands = []
        for job in jobs:
            text, options = job.unit.data, [*compiler.flags, *_OPTIONS]
            if job.retried:
                # Only C++20 lets g++ find `f<T>(x)` by its arguments, as clang always does.
                options += ["-std=gnu++20", "-fno-char8_t", "-fno-coroutines"]
            elif header := _precompiled(compiler, text, len(jobs) >= _WORTH_PRECOMPILING):
                options.append(f"-include{header}")
                text = _NESTING.sub(rb"\1", text.partition(_END_OF_STANDARD_HEADERS)[2])
            draft = stack.enter_context(draft_of(job.target))
            commands.append(([*options, "-c", "-o", str(draft), "-xc++", "-"], text))
        answers = compiler.run_all(commands)
    return [
        (job, compiler_errors(answer.stderr))
        for job, answer in zip(jobs, answers, strict=True)
        if answer.returncode
    ]


def _precompiled(compiler: Compiler, text: bytes, worth_making: bool) -> Path | None:
    """A precompiled header for the standard headers at the start of a host source, if any."""
    start, found, _ = text.partition(_END_OF_STANDARD_HEADERS)
    if not found or compiler.is_clang:
        return None
    start = _NESTING.sub(rb"\1", start[start.find(b'standard.h" 1\n') :].partition(b"\n")[2])
    header = cached_path(".h", compiler, start)
    compiled = header.with_suffix(".h.gch")
    if is_intact(header) and is_intact(compiled):
        return header
    if not worth_making:
        return None
    store(header, start)
    with draft_of(compiled) as draft:
        options = [*compiler.flags, *_OPTIONS, "-xc++-header", str(header), f"-o{draft}"]
        return None if compiler.run(options).returncode else header
