"""The options that commands share, and what their text means."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from aicore_sim.chip import load_chip
from aicore_sim.errors import UsageError
from aicore_sim.settings import Settings
from aicore_sim.simulation import DEFAULT_CHIP
from aicore_sim.targets import Bindings
from aicore_sim.targets.tensors import TensorSource


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Targets = Annotated[
    list[str], Argument(metavar="TARGET", help="A bundled kernel's name, or a .py file.")
]
Chip = Annotated[
    str | None,
    _option("--chip", metavar="NAME|FILE", help=f"A bundled chip ({DEFAULT_CHIP}) or a TOML file."),
]
Cores = Annotated[str | None, _option("--cores", metavar="N", help="Blocks to launch.")]
Params = Annotated[
    list[str] | None, _option("-p", "--param", metavar="NAME=VALUE", help="A kernel parameter.")
]
Inputs = Annotated[
    list[str] | None,
    _option(
        "--input",
        metavar="NAME=FILE",
        help="An input: x.npy, x.bin, x.bin:float16[8,2048], or float16[8,2048] for random data.",
    ),
]
Outputs = Annotated[
    list[str] | None,
    _option("--output", metavar="NAME=FILE", help="Write a tensor as .npy or raw .bin."),
]
Expected = Annotated[
    list[str] | None,
    _option("--expect", metavar="NAME=FILE", help="What a tensor must hold afterwards."),
]
Rtol = Annotated[float | None, _option("--rtol", metavar="X", help="Relative tolerance.")]
Atol = Annotated[float | None, _option("--atol", metavar="X", help="Absolute tolerance.")]
Json = Annotated[bool, _option("--json", help="Print the report as JSON, and nothing else.")]
Trace = Annotated[Path | None, _option("--trace", metavar="FILE", help="Write a Chrome trace.")]
Save = Annotated[Path | None, _option("--save", metavar="FILE", help="Save the run to plot later.")]
TimingOnly = Annotated[bool, _option("--timing-only", help="Skip the values.")]
L2 = Annotated[
    str, _option("--l2", metavar="cold|warm", help="Whether the tensors start in L2 (cold).")
]
Seed = Annotated[int, _option("--seed", metavar="N", help="Seeds the random inputs (0).")]
Timeout = Annotated[
    float | None, _option("--timeout", metavar="SECONDS", help="Stop a launch after this long.")
]


def read_settings(
    chip: str | None, cores: str | None, l2: str, timing_only: bool, seed: int, limit: float | None
) -> Settings:
    return Settings(
        load_chip(DEFAULT_CHIP if chip is None else chip),
        chip_given=chip is not None,
        cores=None if cores is None else whole_number("--cores", cores),
        l2=cast(Any, l2.lower()),
        values=not timing_only,
        seed=seed,
        timeout=limit,
    )


def read_bindings(
    settings: Settings,
    argv: tuple[str, ...],
    params: list[str] | None,
    inputs: list[str] | None,
    outputs: list[str] | None,
    expected: list[str] | None,
    rtol: float | None,
    atol: float | None,
) -> Bindings:
    if not settings.values and (outputs or expected):
        raise UsageError("--timing-only computes no values, so --output and --expect cannot work")
    for option, tolerance in (("--rtol", rtol), ("--atol", atol)):
        if tolerance is not None and not tolerance >= 0:
            raise UsageError(f"{option} must be 0 or more, not {tolerance}")
    return Bindings(
        assignments("-p", params),
        _tensors("--input", inputs),
        _tensors("--output", outputs),
        _tensors("--expect", expected),
        rtol,
        atol,
        argv,
    )


def assignments(option: str, items: Iterable[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for item in items or ():
        name, _, value = (part.strip() for part in item.partition("="))
        if not name or not value:
            raise UsageError(f"{option} takes NAME=VALUE, not {item!r}")
        if name in values:
            raise UsageError(f"{option} gives {name} twice")
        values[name] = value
    return values


def split_list(option: str, text: str | None) -> list[str]:
    """Split at the commas that are not inside brackets."""
    if text is None:
        return []
    items = [item.strip() for item in re.split(r",(?![^\[(]*[\])])", text) if item.strip()]
    if not items:
        raise UsageError(f"{option} has no values")
    return items


def whole_number(option: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        hint = "; only compare takes lists" if "," in text else ""
        raise UsageError(f"{option} must be a whole number, not {text!r}{hint}") from None


def core_ranges(text: str) -> list[range]:
    """`0,4-7` as ranges."""
    ranges = []
    for item in split_list("--show-cores", text):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", item)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise UsageError(f"--show-cores takes cores and ranges such as 0,4-7, not {item!r}")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def cycle_window(text: str) -> tuple[int | None, int | None]:
    """`START:END`, of which either may be left out."""
    match = re.fullmatch(r"(\d*):(\d*)", text.strip())
    if not match:
        raise UsageError(f"--window takes START:END in cycles, such as 0:5000, not {text!r}")
    start, end = (int(bound) if bound else None for bound in match.groups())
    if end is not None and end <= (start or 0):
        raise UsageError(f"--window {text} must end after it starts")
    return start, end


def _tensors(option: str, items: list[str] | None) -> dict[str, TensorSource]:
    sources = {name: TensorSource.parse(text) for name, text in assignments(option, items).items()}
    for name, source in sources.items():
        if source.path is None and option != "--input":
            raise UsageError(f"{option} {name} needs a .npy or .bin file")
    return sources
