"""The manual's reference page, from the calls' signatures, docstrings and declarations."""

import inspect
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.declarations import ALL, DECLARATIONS, Declaration
from aicore_sim.asc.vector.casts import CASTS
from codegen.exports import Export

_SECTIONS = {
    "Kernels": ("system",),
    "Memory and queues": ("memory",),
    "Copies": ("copies",),
    "Synchronisation and caches": ("sync", "caches"),
    "Elementwise": ("elementwise", "forms", "masks"),
    "Cast, compare and select": ("casts", "selection"),
    "Reductions": ("reductions", "totals"),
    "Rearrangement and sorting": ("vector",),
    "Library calls, in `asc.adv`": ("adv", "matmul"),
}
"""The modules and packages of each section. Any other package gets a section of its own."""

_INTRODUCTION = """\
# Reference of `aicore_sim.asc`

`python -m codegen` writes this page from the declarations. [Numerics](numerics.md) says how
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


def page(exports: list[Export]) -> str:
    sections: dict[str, list[str]] = {title: [] for title in _SECTIONS}
    types, enums = [], []
    for export in sorted(exports, key=lambda each: each.name):
        name, value = export.name, export.value
        if isinstance(value, DataType):
            types.append(f"`{name}`")
        elif isinstance(value, type) and issubclass(value, Enum):
            enums.append(f"- `{name}`: {', '.join(value.__members__)}")
        elif value in DECLARATIONS:
            sections.setdefault(_section(export), []).append(_row(name, value))
    others = [e.name for e in exports if callable(e.value) and e.value not in DECLARATIONS]
    parts = [
        _INTRODUCTION,
        *(
            _table(title, "Call | In C++ | Meaning | Types", rows)
            for title, rows in sections.items()
        ),
        _table("What `cast` allows", "From | To | `RoundMode`", _casts()),
        "## Types and enumerations\n",
        f"Element types: {', '.join(types)}.\n",
        f"Also: {', '.join(f'`{name}`' for name in sorted(others))}.\n",
        *enums,
    ]
    return "\n".join(parts) + "\n"


def _section(export: Export) -> str:
    titles = {place: title for title, places in _SECTIONS.items() for place in places}
    of_package = titles.get(export.package, export.package.capitalize())
    module = export.module.rpartition(".")[2]
    return of_package if export.in_library else titles.get(module, of_package)


def _table(title: str, heading: str, rows: list[str]) -> str:
    rule = "|---" * len(heading.split("|")) + "|"
    return "\n".join([f"## {title}", "", f"| {heading} |", rule, *rows, ""])


def _row(name: str, call: Callable[..., Any]) -> str:
    meaning = " ".join((call.__doc__ or "").split("\n\n")[0].split()).replace("|", "\\|")
    if inspect.isclass(call):
        meaning = "" if meaning.startswith(call.__name__ + "(") else meaning
        methods = [m for m, _ in inspect.getmembers(call, inspect.isfunction) if m[0] != "_"]
        meaning += f" Methods: {', '.join(f'`{m}`' for m in methods)}." if methods else ""
    declaration = DECLARATIONS[call]
    names = dict.fromkeys([*declaration.names, *(each.name for each in declaration.overloads)])
    parameters = ", ".join(map(_parameter, inspect.signature(call).parameters.values()))
    cells = ", ".join(filter(None, names)), meaning.strip(), _types(declaration)
    return f"| **{name}**`({parameters})` | {' | '.join(cells)} |"


def _parameter(parameter: inspect.Parameter) -> str:
    default = parameter.default
    if default is parameter.empty:
        return parameter.name
    return f"{parameter.name}={default.name if isinstance(default, Enum) else default}"


def _types(declaration: Declaration) -> str:
    types = declaration.types
    return "; ".join(
        ("" if architecture == ALL else f"on {architecture}: ") + ", ".join(map(str, legal))
        for architecture, legal in (types if isinstance(types, Mapping) else {ALL: types}).items()
    )


def _casts() -> list[str]:
    targets: dict[tuple[DataType, str], list[str]] = {}
    for (source, target), modes in CASTS.items():
        targets.setdefault((source, ", ".join(mode.name for mode in modes)), []).append(str(target))
    return [f"| {source} | {', '.join(to)} | {modes} |" for (source, modes), to in targets.items()]
