"""How many instructions a kernel is heading for, judged by how fast it fills its outputs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice

from aicore_sim.program.op import Kind, Op

SAMPLE = 20_000
"""The first instructions of a launch, from which its pace is judged."""
_STEADY = 200
"""Fewer stores than this may be a header or a ragged edge, and say nothing of the rest."""


def projected_instructions(executed: Iterable[Op], outputs: Mapping[int, int]) -> int:
    """`outputs` has the bytes that must be written, by space. 0 if the sample does not tell."""
    stores: Counter[int] = Counter()
    written: Counter[int] = Counter()
    for op in islice(executed, SAMPLE):
        if op.kind is Kind.COPY and (target := op.writes[0]).nbytes:
            stores[target.space] += 1
            written[target.space] += target.nbytes
    steady = (space for space in outputs if stores[space] >= _STEADY)
    return max((SAMPLE * outputs[space] // written[space] for space in steady), default=0)
