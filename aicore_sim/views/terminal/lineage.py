"""The debugger's answers, as lines of text."""

from collections.abc import Iterator
from typing import Any

from aicore_sim.base.phrases import file_and_line
from aicore_sim.report.lineage import MANY, Element, Step, Subject, Values, Watch
from aicore_sim.report.result import RunRecord

Line = list[tuple[str, str]]
"""Pieces of text, each with its style."""

_MOST_STEPS = 40
_MOST_VALUES = 8


def debugger_lines(result: RunRecord) -> Iterator[Line]:
    for watch in result.watches:
        yield []
        yield from _watch_lines(watch)
    if result.lineage_of and result.lineage_of.exists:
        yield []
        yield from _lineage_lines(result.lineage_of, result.lineage)


def _lineage_lines(subject: Subject, steps: list[Step]) -> Iterator[Line]:
    value = "unwritten" if subject.value is None else _number(subject.value)
    expected = "" if subject.expected is None else f" (reference: {_number(subject.expected)})"
    yield [("why", "bold magenta"), (f" {subject.element} is {value}", "bold"), (expected, "")]
    width = max((len(_place(step)) for step in steps), default=0)
    several_cores = len({step.core for step in steps}) > 1
    if len(steps) > _MOST_STEPS:
        yield [(f"  {len(steps) - _MOST_STEPS} earlier steps are left out; --json has all", "dim")]
    margin = " " * (width + 6)
    for step in steps[-_MOST_STEPS:]:
        core = f"   on {step.core}" if several_cores else ""
        yield [(f"  {_place(step):<{width}}", "cyan"), (f"  {step.code}", ""), (core, "dim")]
        if step.value is not None:
            operands = ", ".join(map(_element, step.operands))
            times = f"   (1 of {step.times})" if step.times > 1 else ""
            made = f"{step.call}({operands}) -> "
            yield [(margin + made, "dim"), (_element(step.result), "bold"), (times, "dim")]
        if step.note:
            call = f"{step.call}: " if step.value is None else ""
            yield [(f"{margin}{call}{step.note}", "yellow")]
    for note in subject.notes:
        yield [(f"  {note}", "yellow")]


def _watch_lines(watch: Watch) -> Iterator[Line]:
    yield [("watch", "bold magenta"), (f" {_place(watch)}", "cyan"), (f"  {watch.code}", "")]
    for call in watch.hits:
        yield [(f"  {call.call}", "bold"), (f" on {call.core}", "")]
        for role, operands in ("in ", call.operands), ("out", call.results):
            for operand in operands:
                yield [(f"    {role} ", "dim"), (_values(operand), "")]
    if watch.note:
        yield [(f"  {watch.note}", "yellow")]


def _place(at: Step | Watch) -> str:
    return file_and_line(at.file, at.line)


def _element(element: Element) -> str:
    tensor, index, value, among = element
    if index is None:
        return f"{tensor} {_number(value)}"
    one = f"[{index}] = {_number(value)}"
    if among == MANY:
        return f"{tensor}{one} among others"
    return f"{tensor}[{among}] with {one}" if among and among != str(index) else tensor + one


def _values(operand: Values) -> str:
    name = f"{operand.tensor}[{operand.elements}] {operand.dtype}" if operand.dtype else "scalar"
    text = f"{name}: " + " ".join(map(_number, operand.values[:_MOST_VALUES]))
    if operand.size <= _MOST_VALUES:
        return text
    facts = []
    if operand.least is not None:
        facts.append(f"from {_number(operand.least)} to {_number(operand.greatest)}")
    if operand.non_finite:
        facts.append(f"{operand.non_finite} not finite")
    return f"{text} ... ({', '.join(facts)})"


def _number(value: Any) -> str:
    """A value as text. In a saved run, inf and NaN are text already."""
    return f"{value:.7g}" if isinstance(value, float) else str(value)
