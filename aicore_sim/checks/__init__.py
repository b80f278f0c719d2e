"""Faults that show in a Program's order alone, whatever its timing."""

from aicore_sim.checks.flags import check_flags
from aicore_sim.isa.finding import Journal
from aicore_sim.isa.program import Program

__all__ = ["check_program"]


def check_program(program: Program, journal: Journal) -> None:
    for core, stream in enumerate(program.streams):
        check_flags(core, stream, journal)
