"""The options that commands share, and what their text means."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Argument, Context, Option

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.cli.report import print_note
from aicore_sim.run.reference import require_tolerances
from aicore_sim.run.settings import DEFAULT_TIMEOUT, Settings
from aicore_sim.targets import Bindings, find_operator
from aicore_sim.targets.reference import Reference
from aicore_sim.targets.tensor_files import SUFFIXES
from aicore_sim.targets.tensors import TensorSource


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Targets = Annotated[
    list[str],
    Argument(
        metavar="TARGET",
        help="A bundled kernel's name, a .py file, C++ sources, or an operator's folder.",
    ),
]
Json = Annotated[bool, _option("--json", help="Print the report as JSON, and nothing else.")]
Explain = Annotated[
    bool, _option("--explain", help="Account for every cycle, and list the critical path.")
]
Why = Annotated[
    str | None,
    _option("--why", metavar="NAME[INDEX]", help="Show the calls that made this element."),
]
Watch = Annotated[
    list[str] | None,
    _option("--watch", metavar="FILE:LINE", help="Show that line's operands; repeatable."),
]
Strict = Annotated[bool, _option("--strict", help="Fail on any warning that is not ignored.")]
EdgeShapes = Annotated[
    bool, _option("--edge-shapes", help="Also try the shapes that break kernels.")
]
Against = Annotated[
    list[str] | None,
    _option(
        "--against",
        metavar="TARGET",
        help="Another version of the kernel, or a quoted pattern of them; repeatable.",
    ),
]
Panel = Annotated[
    Literal["timelines", "heatmap", "pareto"] | None,
    _option("--panel", help="Draw this panel alone, not all that apply."),
]
Outputs = Annotated[
    list[str] | None,
    _option(
        "--output",
        metavar="NAME=FILE",
        help="Write a tensor to a file such as z.npy, or only state it, as float16[8,2048].",
    ),
]


@dataclass
class Common:
    """The options of every command that simulates."""

    context: Context
    chip: Annotated[
        str | None,
        _option("--chip", metavar="NAME|FILE", help=f"A bundled chip ({DEFAULT_CHIP}) or a file."),
    ] = None
    cores: Annotated[str | None, _option("--cores", metavar="N", help="Blocks to launch.")] = None
    params: Annotated[
        list[str] | None, _option("-p", "--param", metavar="NAME=VALUE", help="A kernel parameter.")
    ] = None
    inputs: Annotated[
        list[str] | None,
        _option(
            "--input",
            metavar="NAME=FILE",
            help="An input, or what an output starts as: x.npy, x.npz, x.safetensors#KEY, x.pt, "
            "x.bin, x.bin:float16[8,2048], float16[8,2048] (random), or zeros.",
        ),
    ] = None
    expected: Annotated[
        list[str] | None,
        _option("--expect", metavar="NAME=FILE", help="What a tensor must hold afterwards."),
    ] = None
    reference: Annotated[
        str | None,
        _option(
            "--reference",
            metavar="FILE.py:FUNCTION",
            help="A NumPy or torch function of the inputs that gives the outputs.",
        ),
    ] = None
    rtol: Annotated[float | None, _option("--rtol", metavar="X", help="Relative tolerance.")] = None
    atol: Annotated[float | None, _option("--atol", metavar="X", help="Absolute tolerance.")] = None
    as_json: Json = False
    trace: Annotated[
        Path | None, _option("--trace", metavar="FILE", help="Write a Chrome trace.")
    ] = None
    save: Annotated[
        Path | None, _option("--save", metavar="FILE", help="Save the run to plot later.")
    ] = None
    html: Annotated[
        Path | None, _option("--html", metavar="FILE", help="Write the report as one web page.")
    ] = None
    msprof: Annotated[
        Path | None, _option("--msprof", metavar="DIR", help="Write the profiler's CSV files.")
    ] = None
    timing_only: Annotated[bool, _option("--timing-only", help="Skip the values.")] = False
    estimate: Annotated[
        bool, _option("--estimate", help="Take the time from a sample of the work, without values.")
    ] = False
    l2: Annotated[
        str | None,
        _option("--l2", metavar="STATE", help="L2 at the start: cold (default), warm or dirty."),
    ] = None
    seed: Annotated[int, _option("--seed", metavar="N", help="Seeds the random inputs (0).")] = 0
    timeout: Annotated[
        float | None,
        _option(
            "--timeout",
            metavar="SECONDS",
            help=f"Stop a launch after this much processor time ({DEFAULT_TIMEOUT:g}).",
        ),
    ] = None
    no_auto_sync: Annotated[
        bool, _option("--no-auto-sync", help="Leave out the compiler's barriers and flags.")
    ] = False
    ignore: Annotated[
        list[str] | None, _option("--ignore", metavar="RULE", help="Silence a rule; repeatable.")
    ] = None

    entry: Annotated[
        str | None, _option("--entry", metavar="NAME", help="C++: the __global__ function to run.")
    ] = None
    includes: Annotated[
        list[Path] | None, _option("-I", metavar="FOLDER", help="C++: a folder of headers.")
    ] = None
    defines: Annotated[
        list[str] | None, _option("-D", metavar="NAME[=VALUE]", help="C++: a macro.")
    ] = None

    attributes: Annotated[
        list[str] | None, _option("--attr", metavar="NAME=VALUE", help="An operator's attribute.")
    ] = None
    operators: Annotated[
        list[str] | None,
        _option(
            "--operator",
            metavar="FOLDER",
            help="C++: an operator whose aclnn functions the program calls; repeatable.",
        ),
    ] = None

    def settings(self) -> Settings:
        rules = (rule for text in self.ignore or () for rule in split_list("--ignore", text))
        return Settings(
            load_chip(DEFAULT_CHIP if self.chip is None else self.chip),
            chip_given=self.chip is not None,
            cores=None if self.cores is None else whole_number("--cores", self.cores),
            l2=cast(Any, ("cold" if self.l2 is None else self.l2).lower()),
            values=not (self.timing_only or self.estimate),
            estimate=self.estimate,
            seed=self.seed,
            timeout=self.timeout,
            auto_sync=not self.no_auto_sync,
            ignore=frozenset(rule.lower() for rule in rules),
        )

    def bindings(self, outputs: list[str] | None = None) -> Bindings:
        skips = "--estimate" if self.estimate else "--timing-only" if self.timing_only else None
        for option, given in (("--expect", self.expected), ("--reference", self.reference)):
            if skips and given:
                raise UsageError(f"{skips} computes no values, so {option} cannot work")
        sinks = _tensors("--output", outputs)
        for name, sink in sinks.items():
            if skips and sink.path:
                print_note(f"{sink.path} is not written, because {skips} computes no values")
                sinks[name] = replace(sink, path=None)
        require_tolerances(**{"--rtol": self.rtol, "--atol": self.atol})
        return Bindings(
            assignments("-p", self.params),
            _tensors("--input", self.inputs),
            sinks,
            _tensors("--expect", self.expected),
            self.rtol,
            self.atol,
            self.context.obj,
            self.entry,
            tuple(folder.absolute() for folder in self.includes or ()),
            assignments(
                "-D", (each if "=" in each else f"{each}=1" for each in self.defines or ())
            ),
            assignments("--attr", self.attributes),
            None if self.reference is None else Reference.parse(self.reference),
            tuple(dict.fromkeys(map(find_operator, self.operators or ()))),
        )


Command = Callable[..., int]


def with_common(command: Command, omitted: Collection[str] = ()) -> Command:
    """Show typer the fields of `Common` in place of a command's first parameter."""
    own = list(signature(command).parameters.values())[1:]
    shared = {k: v for k, v in signature(Common).parameters.items() if k not in omitted}

    @wraps(command)
    def flattened(**given: Any) -> int:
        return command(Common(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    flattened.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    flattened.__annotations__ = {each.name: each.annotation for each in parameters}
    return flattened


def with_common_except(*omitted: str) -> Callable[[Command], Command]:
    return partial(with_common, omitted=omitted)


def assignments(option: str, items: Iterable[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for item in items or ():
        name, sign, value = (part.strip() for part in item.partition("="))
        if not name or not (value or (sign and option == "--attr")):  # a string may be empty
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


def lists(option: str, items: Iterable[str] | None) -> dict[str, list[str]]:
    """Each name's values. A comma in the name of an existing file separates nothing."""
    return {
        name: [text]
        if text.lower().endswith(SUFFIXES) and Path(text).is_file()
        else split_list(f"{option} {name}", text)
        for name, text in assignments(option, items).items()
    }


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
    texts = assignments(option, items)
    for name, text in texts.items():
        if re.search(r"\]\s*,", text):
            raise UsageError(
                f"{option} {name} takes one tensor; only compare takes lists of inputs"
            )
    sources = {name: TensorSource.parse(text) for name, text in texts.items()}
    for name, source in sources.items():
        if source.zeros and option == "--output":
            raise UsageError(f"--output cannot fill {name}; say --input {name}=zeros")
        if source.path is None and option == "--expect":
            raise UsageError(f"{option} {name} needs a file, such as {name}.npy")
    return sources
