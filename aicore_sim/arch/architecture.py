"""The structure of an AI Core, as a file in `configs/archs` describes it.

Everything else refers to a pipe by its number, and to a memory by its space. A core's own memories
have the spaces -1, -2 and so on, in the file's order. The regions of GM have those from 0 up.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from aicore_sim.base.bundled import ARCHS
from aicore_sim.base.errors import UsageError
from aicore_sim.base.toml_file import Table, read_extended

DEFAULT_ARCH = "2201"

SCALAR = 0
"""The pipe that runs the kernel's own code, and dispatches to all the others."""

GM = 0
"""In a route, any region of GM."""


class Pipe(NamedTuple):
    number: int
    name: str
    unit: Literal["scalar", "copy", "vector", "matrix"]
    """Which sort of process times it."""
    title: str
    """Its name in a sentence of the report."""
    stage: str
    """The part of a kernel's loop that it carries out."""
    activity: str
    queue: int | str = 0
    reads_gm: bool = False
    """Whether it carries out a route from GM. This and `writes_gm` follow from the routes."""
    writes_gm: bool = False

    @property
    def reaches_gm(self) -> bool:
        return self.reads_gm or self.writes_gm


class Banks(NamedTuple):
    groups: int
    tier_bytes: int
    load_blocks: int


class LocalMemory(NamedTuple):
    space: int
    name: str
    bytes: int | str
    alignment: int
    withheld_bytes: int = 0
    message_bytes: int = 0
    scratch_start: int = 0
    scratch_bytes: int = 0
    banks: Banks | None = None


class GmLayout(NamedTuple):
    alignment: int
    sector_bytes: int
    row_bytes: int
    system_workspace_bytes: int
    full_copy_bytes: int


class Position(NamedTuple):
    """A TPosition, such as VECIN."""

    space: int
    queue: tuple[str, str]
    """The source and target positions of a TQue that is declared at this position."""


class Route(NamedTuple):
    """A way between two memories: the pipe that copies, and the two that a queue on it orders."""

    pipe: int
    producer: int
    consumer: int
    bytes_per_cycle: float = 0
    latency_cycles: float = 0


class Cache(NamedTuple):
    bytes: int
    line_bytes: int


@dataclass(frozen=True)
class CoreKind:
    name: str
    macros: dict[str, int]
    pipes: tuple[int, ...]
    memories: tuple[int, ...]
    routes: dict[tuple[int, int], Route]
    auto_sync: bool
    event_ids: int
    compiler_event_id: int
    cross_core_flags: int
    cross_core_count: int
    buffers: int
    pool_buffers: int
    scalar_cache: Cache
    vector_cores: int = 1
    """How many of a chip's vector cores there are for each core of this kind."""
    queues: dict[str, int] = field(default_factory=dict)
    """The depths of the instruction queues that differ from the pipes' own, by the pipe's name."""

    def route(self, source: int, target: int) -> Route | None:
        """The way from one space to another, if this kind of core has one."""
        return self.routes.get((min(source, GM), min(target, GM)))


@dataclass(frozen=True)
class Architecture:
    name: str
    macros: dict[str, int]
    gm: GmLayout
    pipes: tuple[Pipe, ...]
    memories: dict[int, LocalMemory]
    """A core's own memories, by their spaces."""
    positions: dict[str, Position]
    kinds: dict[str, CoreKind]
    """A launch runs on the first, unless its kernel says otherwise."""
    platform: dict[str, dict[str, int | str]] = field(default_factory=dict)
    """Entries of the toolkit's platform file, by section and key."""

    def __hash__(self) -> int:
        return hash(self.name)

    def pipe_named(self, name: str) -> int | None:
        return self._pipe_numbers.get(name)

    @cached_property
    def _pipe_numbers(self) -> dict[str, int]:
        return {pipe.name: pipe.number for pipe in self.pipes}

    def memory_name(self, space: int) -> str:
        return "GM" if space >= GM else self.memories[space].name

    def event(self, source: int, target: int) -> str:
        """The name of the flags between two pipes, such as "MTE2_V"."""
        return f"{self.pipes[source].name}_{self.pipes[target].name}"


def load_architecture(spec: str = DEFAULT_ARCH, folder: Path = Path()) -> Architecture:
    """A bundled architecture by its name, or a file by its path from `folder`."""
    path = _locate(spec, folder)
    return _bundled(path) if path.parent == ARCHS else _read(path)


def _locate(spec: str, folder: Path) -> Path:
    return folder / spec if spec.endswith(".toml") else ARCHS / f"{spec}.toml"


def _read(path: Path) -> Architecture:
    table = read_extended(path, "architecture", _locate)
    try:
        return _build(table)
    except KeyError as error:
        raise UsageError(f"{path}: {error} is used but not defined") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"{path} does not describe an architecture: {error}") from None


_bundled = cache(_read)


def _build(table: Table) -> Architecture:
    """Turn the file's names of pipes and memories into their numbers."""
    pipes = {name: number for number, name in enumerate(table["pipes"])}
    spaces = {"GM": GM} | {name: ~number for number, name in enumerate(table["memories"])}

    def memory(name: str, banks: Table | None = None, **fields: Any) -> LocalMemory:
        return LocalMemory(spaces[name], name, banks=Banks(**banks) if banks else None, **fields)

    def route(ends: str, fields: Table) -> tuple[tuple[int, int], Route]:
        source, target = (spaces[name.strip()] for name in ends.split("->"))
        numbers = {role: pipes[fields[role]] for role in ("pipe", "producer", "consumer")}
        return (source, target), Route(**fields | numbers)

    def kind(name: str, fields: Table) -> CoreKind:
        parts: Table = {
            "pipes": tuple(pipes[each] for each in fields["pipes"]),
            "memories": tuple(spaces[each] for each in fields["memories"]),
            "routes": dict(route(*each) for each in fields["routes"].items()),
            "scalar_cache": Cache(**fields["scalar_cache"]),
        }
        return CoreKind(name, **fields | parts)

    kinds = {name: kind(name, fields) for name, fields in table["kinds"].items()}
    routes = [each for kind in kinds.values() for each in kind.routes.items()]
    readers = {route.pipe for (source, _), route in routes if source == GM}
    writers = {route.pipe for (_, target), route in routes if target == GM}

    def pipe(name: str, fields: Table) -> Pipe:
        number = pipes[name]
        return Pipe(number, name, **fields, reads_gm=number in readers, writes_gm=number in writers)

    parts: Table = {
        "gm": GmLayout(**table["gm"]),
        "pipes": tuple(pipe(name, row) for name, row in table["pipes"].items()),
        "memories": {spaces[name]: memory(name, **row) for name, row in table["memories"].items()},
        "positions": {
            name: Position(spaces[row["memory"]], tuple(row["queue"]))
            for name, row in table["positions"].items()
        },
        "kinds": kinds,
    }
    return Architecture(**table | parts)
