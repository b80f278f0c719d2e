"""Sets and waits that do not pair up."""

from collections import Counter

from aicore_sim.isa.finding import Journal
from aicore_sim.isa.instruction import Flag, SetFlag, WaitFlag
from aicore_sim.isa.program import Stream


def check_flags(core: int, stream: Stream, journal: Journal) -> None:
    raised: Counter[Flag] = Counter()
    for instruction in stream.instructions:
        if type(instruction) is SetFlag:
            raised[instruction.flag] += 1
        elif type(instruction) is WaitFlag:
            flag = instruction.flag
            if not raised[flag]:
                journal.add(
                    "deadlock",
                    f"{flag.target.name} waits for {flag.event} flag {flag.id}, which is not set",
                    (instruction.where, "waits here for ever"),
                    fix="give every wait a set before it",
                    core=core,
                )
                return
            raised[flag] -= 1
