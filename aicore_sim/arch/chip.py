"""The description of a chip, and how it is read from TOML. `core.toml` explains every number."""

import os
import re
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from aicore_sim.arch.architecture import DEFAULT_ARCH, Architecture, load_architecture
from aicore_sim.base.bundled import CHIPS
from aicore_sim.base.errors import NotSimulatedError, UsageError, unknown
from aicore_sim.base.toml_file import Table, read_extended

DEFAULT_CHIP = "910B2"


def _number(least: float = 0, most: float = 10**6, default: Any = MISSING, **limits: int) -> Any:
    """A field with limits, which pydantic enforces on a user's file."""
    return field(default=default, metadata={"ge": least, "le": most, "strict": True, **limits})


def _rate() -> Any:
    """A number that the timing divides by, so it cannot be 0."""
    return _number(least=0.001)


class _Section:
    __pydantic_config__: Any = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012


@dataclass(frozen=True)
class LaunchTiming(_Section):
    base_us: float = _number()
    per_core_us: float = _number()


@dataclass(frozen=True)
class ScalarTiming(_Section):
    start_cycles: float = _number()
    fetch_ns: float = _number()
    dispatch_cycles: float = _number()
    queue_call_cycles: float = _number()
    bookkeeping_cycles: float = _number()
    init_buffer_cycles: float = _number()
    access_cycles: float = _number()
    miss_cycles: float = _number()
    ub_load_share: float = _number(default=1.9)
    store_share: float = _number(default=0.15)
    hit_share: float = _number(default=0.15)
    next_line_share: float = _number(default=0.26)
    operation_cycles: float = _number(default=1.0)
    float_cycles: float = _number(default=1.5)
    division_cycles: float = _number(default=16.0)
    # A chip file from before these has their cost in its other numbers, so they default to none.
    vector_call_cycles: float = _number(default=0)
    busy_load_cycles: float = _number(default=0)
    pipe_cycles: float = _number(default=0)
    cold_start_ns: float = _number(default=0)
    call_fetch_ns: float = _number(default=0)
    crowded_fetch_ns: float = _number(default=0)
    operation_fetch_ns: float = _number(default=0)


@dataclass(frozen=True)
class PipeTiming(_Section):
    vector_queue: int = _number(1, 4096)
    copy_queue: int = _number(1, 4096)
    flag_cycles: float = _number()
    barrier_cycles: float = _number()


@dataclass(frozen=True)
class OperationTiming(_Section):
    start: float = _number()
    repeat16: float = _number()
    repeat32: float = _number()


@dataclass(frozen=True, kw_only=True)
class VectorTiming(_Section):
    deque_cycles: float = _number()
    count_form_cycles: float = _number()
    conflict_weight: float = _number()
    read_write_cycles: float = _number()
    copy_conflict_cycles: float = _number()
    issue_cycles: float = _number(default=3)
    # One for each member of Cost, under its value.
    simple: OperationTiming
    add: OperationTiming
    multiply: OperationTiming
    multiply_add_dst: OperationTiming
    cast: OperationTiming
    reciprocal: OperationTiming
    transcendental: OperationTiming
    divide: OperationTiming = OperationTiming(start=24, repeat16=4, repeat32=4)
    block_reduce: OperationTiming
    whole_reduce: OperationTiming
    gather: OperationTiming
    gather_mask: OperationTiming
    transpose: OperationTiming
    sort: OperationTiming


@dataclass(frozen=True)
class CopyTiming(_Section):
    issue_cycles: float = _number()
    burst_cycles: float = _number()
    read_bytes_per_cycle: float = _rate()
    write_bytes_per_cycle: float = _rate()
    miss_gb_per_s: float = _rate()
    misaligned_cost: float = _number(most=100)
    partial_read_cycles: float = _number(default=11)
    partial_write_ns: float = _number(default=67)


@dataclass(frozen=True)
class MemoryTiming(_Section):
    l2_latency_ns: float = _number()
    hbm_latency_ns: float = _number()
    loaded_latency_ns: float = _number()
    write_latency_ns: float = _number()
    l2_efficiency: float = _number(0.001, 1)
    hbm_efficiency: float = _number(0.001, 1)
    l2_write_cost: float = _number(most=100)
    write_back_cost: float = _number(most=100)
    bypass_burst_bytes: float = _number()
    same_address_cost: float = _number(most=100)
    load_window_ns: float = _number(1, default=2000)
    same_line_ns: float = _number(default=46)
    dirty_share: float = _number(most=1, default=0.5)


@dataclass(frozen=True)
class CubeTiming(_Section):
    """Its defaults are core.toml's numbers, for chip files that have no such table."""

    mmad_issue_cycles: float = _number(default=9)
    mmad_latency_cycles: float = _number(default=53)
    image_to_column_cycles: float = _number(default=22)
    fill_bytes_per_cycle: float = _number(0.001, default=256)
    fill_latency_cycles: float = _number(default=28)
    burst_cycles: float = _number(default=5.5)
    nd2nz_bytes_per_cycle: float = _number(0.001, default=92)
    write_bytes_per_cycle: float = _number(0.001, default=80)
    miss_gb_per_s: float = _number(0.001, default=141)
    write_latency_ns: float = _number(default=22)
    cross_core_cycles: float = _number(default=600)
    matmul_tile_cycles: float = _number(default=300)
    matmul_step_cycles: float = _number(default=130)
    matmul_load_cycles: float = _number(default=150)
    matmul_message_cycles: float = _number(default=300)
    constant_tiling_share: float = _number(default=0.65)


@dataclass(frozen=True, kw_only=True)
class Chip(_Section):
    """One part: its sizes, its peak bandwidths, and the timing of its cores."""

    name: str
    arch: Architecture
    soc: str = "ascend910b"
    """The name of its series, as an OpDef's AddConfig has it."""
    clock_mhz: float = _number(1)
    cores: int = _number(1, 65535)
    """Vector cores."""
    ub_bytes: int = _number(512, 2**24, multiple_of=32)
    l2_bytes: int = _number(0, 2**50)
    memory_bytes: int = _number(1, 2**50)
    l2_gb_per_s: float = _rate()
    hbm_gb_per_s: float = _rate()
    calibration_error: float | None = _number(most=10**15, default=None)
    """The relative error that `calibrate` was left with. No range of times is narrower."""
    launch: LaunchTiming
    scalar: ScalarTiming
    pipes: PipeTiming
    vector: VectorTiming
    copy: CopyTiming
    memory: MemoryTiming
    cube: CubeTiming = CubeTiming()

    def capacity(self, space: int) -> int:
        """The bytes of one of a core's memories."""
        size = self.arch.memories[space].bytes
        return size if isinstance(size, int) else int(getattr(self, size))

    def queue_depth(self, pipe: int, kind: str = "AIV") -> int:
        """How many instructions can wait for a pipe of a kind of core."""
        own = self.arch.pipes[pipe]
        depth = self.arch.kinds[kind].queues.get(own.name, own.queue)
        return depth if isinstance(depth, int) else int(getattr(self.pipes, depth))


def bundled_chips() -> list[str]:
    """The names of the parts that ship with the package."""
    return sorted(path.stem for path in CHIPS.glob("9*.toml"))


def load_chip(spec: str | os.PathLike[str] | Chip) -> Chip:
    """The chip that `spec` stands for: a bundled part's name, or a TOML file."""
    if isinstance(spec, Chip):
        return spec
    path = _locate(os.fspath(spec), Path())
    return _bundled(path) if path.parent == CHIPS else _validate(_read(path), path)


@cache
def _bundled(path: Path) -> Chip:
    """Bundled files are validated by the tests, which spares every run the import of pydantic."""
    chip: Chip = _build(Chip, _read(path))
    return chip


def _build(section: Any, table: Table) -> Any:
    types = {item.name: item.type for item in fields(section)}
    return section(
        **{
            key: _build(types[key], value) if isinstance(value, dict) else value
            for key, value in table.items()
        }
    )


def _locate(spec: str, folder: Path) -> Path:
    name = re.sub(r"^ASCEND[ _-]?", "", spec.strip().upper())
    if name in bundled_chips():
        return CHIPS / f"{name}.toml"
    if name.endswith(".TOML") or (folder / spec).is_file():
        return folder / spec
    if name.startswith(("310", "950", "910A")):
        raise NotSimulatedError(
            f"the {name} is not simulated; the choices are: {', '.join(bundled_chips())}"
        )
    raise UsageError(unknown("chip", spec, bundled_chips()))


def _read(path: Path) -> Table:
    table = read_extended(path, "chip", _locate)
    return table | {"arch": load_architecture(str(table.get("arch", DEFAULT_ARCH)))}


def _validate(table: Table, path: Path) -> Chip:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Chip).validate_python(table)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
    key = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "unexpected_keyword_argument":
            message = _unknown_key(key)
        case "missing":
            message = f'{key} is missing; set it, or start from a part with extends = "910B2"'
        case "dataclass_type":
            message = f"{key} should be a table, not {fault['input']!r}"
        case _:
            message = f"{key} {fault['msg'].removeprefix('Input ')}, not {fault['input']!r}"
    raise UsageError(f"{path}: {message}")


def _unknown_key(key: str) -> str:
    known = ["format", "extends", *_keys(Chip)]
    section, _, name = key.rpartition(".")
    homes = [choice for choice in known if choice.rpartition(".")[2] == name]
    if len(homes) == 1:  # in TOML, a key added at the end of a file lands in the last table
        home = homes[0].rpartition(".")[0]
        return f"{name} belongs " + (f"under [{home}]" if home else "above the first [table]")
    return unknown("key", key, [choice for choice in known if choice.rpartition(".")[0] == section])


def _keys(section: Any) -> list[str]:
    """Every dotted key of a section."""
    keys = []
    for item in fields(section):
        keys.append(item.name)
        if isinstance(item.type, type) and issubclass(item.type, _Section):
            keys += [f"{item.name}.{key}" for key in _keys(item.type)]
    return keys
