"""How many instructions a kernel is heading for, judged by how fast it fills its outputs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from aicore_sim.program.instruction import Copy, Pipe
from aicore_sim.program.legacy import Stream

SAMPLE = 20_000
"""The first instructions of a launch, from which its pace is judged."""
_STEADY = 200
"""Fewer stores than this may be a header or a ragged edge, and say nothing of the rest."""


def projected_instructions(streams: Sequence[Stream], outputs: Mapping[int, int]) -> int:
    """`outputs` has the bytes that must be written, by space. 0 if the sample does not tell."""
    stores: Counter[int] = Counter()
    written: Counter[int] = Counter()
    for step in islice(chain.from_iterable(each.instructions for each in streams), SAMPLE):
        if isinstance(step, Copy) and step.pipe is Pipe.MTE3 and step.gm.nbytes:
            stores[step.gm.space] += 1
            written[step.gm.space] += step.gm.nbytes
    steady = (space for space in outputs if stores[space] >= _STEADY)
    return max((SAMPLE * outputs[space] // written[space] for space in steady), default=0)
