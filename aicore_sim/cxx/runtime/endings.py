"""How a child ended, and whether the kernel or the machine is to blame."""

import signal
from typing import NamedTuple

from aicore_sim.base.errors import UsageError
from aicore_sim.base.phrases import counted
from aicore_sim.cxx.runtime.arena import address_limit
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.exits import EXIT_FIX
from aicore_sim.run.settings import TIMEOUT_FIX

_CAUSES = {
    "SIGSEGV": "an access through a bad pointer, or a stack overflow",
    "SIGBUS": "an access through a bad pointer",
    "SIGFPE": "an integer division by zero",
    "SIGILL": "a trap, or a function that ends without a return",
    "SIGABRT": "an abort, a failed assert or an uncaught exception",
}
_FROM_THE_MACHINE = {
    "SIGKILL": "a kill from outside, perhaps for lack of memory",
    "SIGTERM": "a kill from outside",
    "SIGXCPU": "the limit on processor time (ulimit -t)",
}


class Exit(NamedTuple):
    """How a child ended: its exit status, and a finding if it crashed or hung."""

    status: int
    finding: Finding | None = None


def exit_of(code: int | None, seconds: float, status: Status) -> Exit:
    """`code` is the exit status, or a signal's number negated. None means that time ran out."""
    if code is None or code == -signal.SIGPROF:
        what = f"still running after {counted(seconds, 'second')}"
        return Exit(1, _finding("timeout", what, status, TIMEOUT_FIX))
    if code >= 0:
        return Exit(code)
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    if name in _FROM_THE_MACHINE:
        raise UsageError(f"the run was ended by {name}: {_FROM_THE_MACHINE[name]}")
    if status.new_failed and (limit := address_limit()):
        raise UsageError(f"the C++ code needs more than the {limit >> 20:,} MiB of ulimit -v")
    return Exit(1, _finding("crash", f"ended by {name}: {_CAUSES.get(name, 'a signal')}", status))


def _finding(rule: str, what: str, status: Status, fix: str = "") -> Finding:
    journal = Journal()
    marks = [(status.location(), "the last call before that")] if status.site else []
    journal.add(rule, f"the C++ code is {what}", *marks, fix=fix)
    return journal.findings[0]


def exit_finding(end: Exit) -> Finding:
    """The finding for a kernel whose child ended in the middle of its launch."""
    summary = f"the kernel calls exit({end.status})"
    return end.finding or Finding("crash", "error", summary, fix=EXIT_FIX)
