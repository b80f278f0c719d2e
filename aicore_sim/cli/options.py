"""The options that several commands share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Argument, Context, Option

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.cli.parsing import named_tensors, named_values, split_list, whole_number
from aicore_sim.cli.streams import print_note
from aicore_sim.run.reference import require_tolerances
from aicore_sim.run.settings import DEFAULT_TIMEOUT, Settings
from aicore_sim.targets import Bindings, find_operator
from aicore_sim.targets.arguments.reference import Reference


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
        sinks = named_tensors("--output", outputs)
        for name, sink in sinks.items():
            if skips and sink.path:
                print_note(f"{sink.path} is not written, because {skips} computes no values")
                sinks[name] = replace(sink, path=None)
        require_tolerances(**{"--rtol": self.rtol, "--atol": self.atol})
        return Bindings(
            named_values("-p", self.params),
            named_tensors("--input", self.inputs),
            sinks,
            named_tensors("--expect", self.expected),
            self.rtol,
            self.atol,
            self.context.obj,
            self.entry,
            tuple(folder.absolute() for folder in self.includes or ()),
            named_values(
                "-D", (each if "=" in each else f"{each}=1" for each in self.defines or ())
            ),
            named_values("--attr", self.attributes),
            None if self.reference is None else Reference.parse(self.reference),
            tuple(dict.fromkeys(map(find_operator, self.operators or ()))),
        )


Command = Callable[..., int]


def with_common(command: Command, omitted: Collection[str] = ()) -> Command:
    """Make the fields of `Common` options of a command, which gets them as its first argument."""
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
