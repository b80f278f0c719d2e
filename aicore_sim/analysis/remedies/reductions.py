"""`slow-reduction`: a reduction takes several cycles a repeat, where Add or Max would take one."""

from collections.abc import Sequence

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import SPARE_FLAG_ID, handshake, substituted
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.language import REPEAT
from aicore_sim.base.phrases import listed
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost, Flag, Kind, Location, Op, VectorWork
from aicore_sim.report.advice import Advice

_FOLDS = {
    "ReduceSum": ("Add", Cost.ADD, "WholeReduceSum"),
    "ReduceMax": ("Max", Cost.SIMPLE, "WholeReduceMax"),
    "ReduceMin": ("Min", Cost.SIMPLE, "WholeReduceMin"),
    "WholeReduceSum": ("Add", Cost.ADD, "WholeReduceSum"),
}
"""For each reduction: the call that folds its repeats into one, that call's cost, and the call that
reduces the last repeat."""


def slow_reduction(run: Evidence) -> Advice | None:
    stores = {op.where: op for op, _ in run.executed if _is_store(op)}
    slow = {
        op: (work, count * _cycles_saved(run, op.call, work))
        for op, count in run.every(Kind.VECTOR)
        if op.call in _FOLDS and isinstance(work := op.work, VectorWork)
        if _cycles_saved(run, op.call, work) > 0 and _gives_one_value(run, op, work, stores)
    }
    if not run.worth(run.launch_wide(sum(saved for _, saved in slow.values())), "prediction"):
        return None
    lines = {op.where for op in slow}
    results = [op.writes[0] for op in run.program.ops if op.where in lines and _is_store(op)]
    to_scalar = Flag(next(iter(slow)).pipe, SCALAR, SPARE_FLAG_ID)
    own_id = run.chip.arch.kinds[run.core.kind].compiler_event_id

    def swap(op: Op) -> Sequence[Op]:
        if op.where in lines and op.call in _FOLDS and isinstance(op.work, VectorWork):
            return _folded(run, op, op.work) if _cycles_saved(run, op.call, op.work) > 0 else [op]
        if op.kind is Kind.SCALAR_ACCESS and _reads_any(op, results):
            return [*handshake(to_scalar, op.where), op]
        # The call's own last step goes: Scalar's store of the result, and the flags round it.
        is_own_flag = op.flag and op.flag.id == own_id and not op.automatic
        return [] if op.where in lines and (is_own_flag or _is_store(op)) else [op]

    heaviest = sorted(slow, key=lambda op: -slow[op][1])
    work = slow[heaviest[0]][0]
    notes: dict[Location, str] = {}
    for op in heaviest:
        notes.setdefault(op.where, f"{slow[op][0].repeats} repeats")
    folds, _, lasts = zip(*(_FOLDS[op.call] for op in heaviest), strict=True)
    fix = (
        f"fold the data into {REPEAT // work.width} elements with {listed(folds)}, whose "
        f"destination has a repeat stride of 0, and give those to {listed(lasts)}"
    )
    if "Add" in folds:
        fix += "; the sum may round differently"
    reducing, folding = _rates(run, heaviest[0].call, work)
    return run.advice(
        "slow-reduction",
        f"{heaviest[0].call} takes {reducing:g} cycles for each repeat, "
        f"where {folds[0]} takes {folding:g}",
        fix,
        notes.items(),
        saved_by(
            run,
            lambda program, chip: (substituted(program, run.core.kind, swap), chip),
            lambda each: each.times(slow.__contains__),
        ),
        "prediction",
    )


def _rates(run: Evidence, call: str, work: VectorWork) -> tuple[float, float]:
    """The cycles that a repeat takes in the reduction, and in the call that would fold it."""
    slow, quick = (run.cycles_per_repeat(cost, work.width) for cost in (work.cost, _FOLDS[call][1]))
    return slow, quick


def _cycles_saved(run: Evidence, call: str, work: VectorWork) -> float:
    """Roughly what folding saves on one instruction, after its two extra start-ups."""
    if work.cost is not Cost.WHOLE_REDUCE:
        return 0.0
    slow, quick = _rates(run, call, work)
    return work.repeats * (slow - quick) - 2 * run.chip.vector.add.start


def _gives_one_value(run: Evidence, op: Op, work: VectorWork, stores: dict[Location, Op]) -> bool:
    """False if the kernel wants each repeat's result, or the index of an extreme."""
    if store := stores.get(op.where):
        return store.writes[0].nbytes == work.width
    sums = [(each.base, each.nbytes) for each in op.writes]
    return op.call == "WholeReduceSum" and any(
        other.call == op.call
        and other.writes[0].nbytes == work.width
        and [(each.base, each.nbytes) for each in other.reads] == sums
        for other, _ in run.every(Kind.VECTOR)
        if other.writes
    )


def _is_store(op: Op) -> bool:
    return op.kind is Kind.SCALAR_ACCESS and op.call in _FOLDS


def _reads_any(op: Op, results: list[Access]) -> bool:
    return any(
        read.space == each.space and read.base <= each.base < read.end
        for read in op.reads
        for each in results
    )


def _folded(run: Evidence, op: Op, work: VectorWork) -> list[Op]:
    """The Ops that replace a reduction: fill one repeat, and fold the others into it."""
    name, cost, last = _FOLDS[op.call]
    address = run.stream.bytes_used(op.reads[0].space)
    once, again = Walk(address), Walk(address, repeat_stride=0)
    barrier = Op(Kind.BARRIER, op.pipe, "PipeBarrier", op.where, automatic=True)
    fill = VectorWork(Cost.SIMPLE, work.width, 1, (), once, counted=True)
    fold = VectorWork(cost, work.width, work.repeats, (*work.sources, again), again)
    ops = [op._replace(call="Duplicate", work=fill), barrier, op._replace(call=name, work=fold)]
    if not op.writes:
        rest = VectorWork(work.cost, work.width, 1, (once,), None)
        ops += [barrier, op._replace(call=last, work=rest)]
    return ops
