"""What findings call the cores of a recorded launch."""

from collections import Counter
from collections.abc import Iterable

from aicore_sim.program.stream import Program
from aicore_sim.report.finding import describe_cores


def name_cores(program: Program, cores: Iterable[int]) -> str:
    """Such as "cores 0-3". With Cube cores it is "AIC 1 and AIV 2-3", as GetBlockIdx counts."""
    if _has_only_vector_cores(program):
        return describe_cores(cores)
    wanted, seen = set(cores), Counter[str]()
    by_kind: dict[str, list[int]] = {}
    for core, stream in enumerate(program.streams):
        if core in wanted:
            by_kind.setdefault(stream.kind, []).append(seen[stream.kind])
        seen[stream.kind] += 1
    return " and ".join(describe_cores(each, kind) for kind, each in by_kind.items())


def name_pair(program: Program, first: int, second: int) -> str:
    if _has_only_vector_cores(program):
        return f"cores {first} and {second}"
    return f"{name_cores(program, [first])} and {name_cores(program, [second])}"


def _has_only_vector_cores(program: Program) -> bool:
    return program.streams[0].kind == next(iter(program.arch.kinds))
