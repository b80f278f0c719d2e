"""Write reference.md from the calls' signatures, docstrings and declared types."""

import inspect
from enum import Enum
from pathlib import Path

from aicore_sim import asc
from aicore_sim.asc.arguments import TYPES
from aicore_sim.asc.vector.casts import CASTS

PAGE = Path(__file__).with_name("reference.md")

SECTIONS = {
    "Kernels": ("kernel", "language", "system", "debug", "bits"),
    "Memory and queues": ("pipe", "queue", "tensor", "gm"),
    "Copies": ("copies", "slices", "atomic", "fill"),
    "Synchronisation and caches": ("sync", "cross_core", "caches"),
    "Elementwise": ("elementwise", "forms", "masks"),
    "Cast, compare and select": ("casts", "selection"),
    "Reductions": ("reductions", "totals"),
    "Rearrangement and sorting": ("moves", "gathers", "transposes", "sorting"),
}

INTRODUCTION = """\
# Reference of `aicore_sim.asc`

`python docs/make_reference.py` writes this page from the code. [Numerics](numerics.md) says how
results are rounded. A call that a card has and this page lacks ends the run with exit status 4.

Most vector calls have three forms, which their signatures below merge:

| Form | Example | Active elements |
|---|---|---|
| Count | `add(z, x, y, 1000)` | The first 1000 |
| Contiguous mask | `add(z, x, y, 40, repeats, params)` | The first 40 lanes of each repeat |
| Bit mask | `add(z, x, y, [low, high], repeats, params)` | A lane for each set bit |

A repeat is 8 blocks of 32 bytes. In `params`, strides count blocks from start to start. The mask is
core state: a mask form leaves its own behind, the count form leaves a full one, and with
`is_set_mask=False` a call uses what `set_vector_mask` set. Where no types are listed, a call takes
any that its operands can have.
"""


def arguments(call):
    def show(parameter):
        default = parameter.default
        if default is parameter.empty:
            return parameter.name
        return f"{parameter.name}={default.name if isinstance(default, Enum) else default}"

    return ", ".join(map(show, inspect.signature(call).parameters.values()))


def row(name, call):
    meaning = " ".join((call.__doc__ or "").split("\n\n")[0].split()).replace("|", "\\|")
    if inspect.isclass(call):
        meaning = "" if meaning.startswith(call.__name__ + "(") else meaning
        methods = [m for m, _ in inspect.getmembers(call, inspect.isfunction) if m[0] != "_"]
        meaning += f" Methods: {', '.join(f'`{m}`' for m in methods)}." if methods else ""
    types = ", ".join(map(str, TYPES.get(call, ())))
    return f"| **{name}**`({arguments(call)})` | {meaning.strip()} | {types} |"


def table(title, calls):
    rows = [row(name, call) for name, call in sorted(calls.items())]
    return "\n".join([f"## {title}", "", "| Call | Meaning | Types |", "|---|---|---|", *rows, ""])


def casts():
    targets = {}
    for (source, target), modes in CASTS.items():
        targets.setdefault((source, modes), []).append(str(target))
    rows = [
        f"| {source} | {', '.join(to)} | {', '.join(mode.name for mode in modes)} |"
        for (source, modes), to in targets.items()
    ]
    head = ["## What `cast` allows", "", "| From | To | `RoundMode` |", "|---|---|---|"]
    return "\n".join([*head, *rows, ""])


def page():
    public = {name: getattr(asc, name) for name in asc.__all__}
    enums = {n: v for n, v in public.items() if inspect.isclass(v) and issubclass(v, Enum)}
    types = [name for name, value in public.items() if isinstance(value, asc.DataType)]
    left = {n: v for n, v in public.items() if n not in enums and callable(v)}
    parts = [INTRODUCTION]
    for title, modules in SECTIONS.items():
        names = [n for n, v in left.items() if v.__module__.rpartition(".")[2] in modules]
        parts.append(table(title, {name: left.pop(name) for name in names}))
    library = {name: getattr(asc.adv, name) for name in asc.adv.__all__}
    parts.append(table("Library calls, in `asc.adv`", library))
    parts.append(casts())
    parts.append("## Types and enumerations\n")
    parts.append(f"Element types: {', '.join(f'`{name}`' for name in types)}.\n")
    parts.append(f"Also: {', '.join(f'`{name}`' for name in left)}.\n")
    parts += [f"- `{name}`: {', '.join(enum.__members__)}" for name, enum in enums.items()]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
