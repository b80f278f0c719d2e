"""Matmul's tilings, in words."""

from collections.abc import Iterator, Sequence

from aicore_sim.report.result import MatmulTiling

_MOST_SHOWN = 4
_LINES = (
    "M x N x K {M} x {N} x {Ka}, single core {singleCoreM} x {singleCoreN} x {singleCoreK}, "
    "base {baseM} x {baseN} x {baseK}",
    "  usedCoreNum={usedCoreNum} stepM={stepM} stepKa={stepKa} depthA1={depthA1} "
    "stepN={stepN} stepKb={stepKb} depthB1={depthB1}",
    "  dbL0A={dbL0A} dbL0B={dbL0B} dbL0C={dbL0C} iterateOrder={iterateOrder} isBias={isBias}",
)
_SOURCES = {
    "simulator": "the simulator's tiler chose this, and a card's may choose otherwise",
    "constant": "any step or depth that GetMatmulApiTiling chose is the simulator's own",
}


def tiling_lines(tilings: Sequence[MatmulTiling]) -> Iterator[str]:
    for tiling in tilings[:_MOST_SHOWN]:
        yield from (line.format_map(tiling.fields) for line in _LINES)
        if tiling.source in _SOURCES:
            yield f"  {_SOURCES[tiling.source]}"
        if tiling.changed:
            yield f"  changed after GetTiling: {', '.join(tiling.changed)}"
    if len(tilings) > _MOST_SHOWN:
        yield f"and {len(tilings) - _MOST_SHOWN} more tilings, which --json lists"
