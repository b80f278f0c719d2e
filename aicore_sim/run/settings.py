"""How to run a launch, apart from the kernel and its arguments."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import get_args

from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.program.op import Location
from aicore_sim.program.timeline import L2State
from aicore_sim.report.finding import RULES

MAX_BLOCKS = 65535
MAX_INSTRUCTIONS = 10_000_000
DEFAULT_TIMEOUT = 60.0
CLOCK_FACTOR = 10
"""A kernel that sleeps takes no processor time, so it gets this many times as long by the clock."""
TIMEOUT_FIX = (
    "look for a loop that never ends; if the run is only long, allow it more seconds "
    "with --timeout (in Python, timeout=), or use --estimate"
)


@dataclass(frozen=True)
class Settings:
    chip: Chip
    cores: int | None = None
    """Blocks to launch; None leaves it to the target."""
    l2: L2State = "cold"
    values: bool = True
    seed: int = 0
    """Seeds random inputs, and the junk in fresh UB."""
    timeout: float | None = None
    """Seconds of processor time that the kernel may take; None is the default."""
    auto_sync: bool = True
    """Model the barriers and flags that the compiler inserts by default."""
    hosted: bool = False
    """A C++ `main` makes the launches. It checks its own results, and the vendor's examples often
    have every block store the same values, so there that is only a warning. So it is for an
    operator, whose cores often overlap at the ends of their shares."""
    ignore: frozenset[str] = frozenset()
    """Rules whose findings are left out."""
    chip_given: bool = False
    """The user named the chip, so a script cannot choose another."""
    keep_program: bool = False
    """Leave the Program in the Result, to be timed again."""
    estimate: bool = False
    """Take the time from a sample of the launch."""
    why: str | None = None
    """An element to explain, such as "z[17]"."""
    watch: tuple[str, ...] = ()
    """Lines whose calls' operands are to be shown, each as FILE:LINE."""

    def __post_init__(self) -> None:
        if self.why is not None:
            parse_element(self.why)
        for line in self.watch:
            parse_line(line)
        if (self.why or self.watch) and (self.estimate or not self.values):
            raise UsageError(
                "--why and --watch need values, which a timing-only run or an estimate skips"
            )
        if self.cores is not None and not isinstance(self.cores, Integral):
            raise UsageError(f"cores must be a whole number, not {self.cores!r}")
        if self.cores is not None and not 1 <= self.cores <= MAX_BLOCKS:
            raise UsageError(f"cores must be between 1 and {MAX_BLOCKS}, not {self.cores}")
        if self.l2 not in get_args(L2State):
            raise UsageError(unknown("L2 state", self.l2, get_args(L2State)))
        for rule in sorted(self.ignore - RULES.keys()):
            raise UsageError(unknown("rule", rule, RULES))
        if self.seed < 0:
            raise UsageError(f"the seed must not be negative, but is {self.seed}")
        if self.timeout is not None and not self.timeout > 0:
            raise UsageError(f"the timeout must be more than 0 seconds, not {self.timeout}")

    @property
    def seconds_allowed(self) -> float:
        return self.timeout or DEFAULT_TIMEOUT


def parse_element(text: str) -> tuple[str, int]:
    match = isinstance(text, str) and re.fullmatch(r"\s*(.+?)\s*\[\s*(\d{1,18})\s*\]\s*", text)
    if not match:
        raise UsageError(f"--why takes a tensor and a flat index, such as 'z[17]', not {text!r}")
    return match[1], int(match[2])


def parse_line(text: str) -> Location:
    match = isinstance(text, str) and re.fullmatch(r"(.+):(\d{1,9})", text.strip())
    if not match:
        raise UsageError(f"--watch takes FILE:LINE, such as add.py:40, not {text!r}")
    return Location(match[1], int(match[2]))
