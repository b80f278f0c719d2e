"""An operator's host side: its definition, and its functions, each called in a child process."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, TypeVar

from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.runtime.bridge import Host
from aicore_sim.cxx.runtime.child import Send, Status, in_child
from aicore_sim.cxx.runtime.structs import Structs
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.settings import Settings
from aicore_sim.targets.operators.definition import AttributeDef, Definition, TensorDef
from aicore_sim.targets.operators.node import Node

T = TypeVar("T")
_TILING_CAPACITY = 1 << 16  # of gert::TilingData
_FUNCTIONS = {"shape": "shape inference", "type": "type inference", "tiling": "tiling"}


class HostError(Exception):
    """One of the host's functions failed, crashed or hung."""

    def __init__(self, finding: Finding, refused: bool = False) -> None:
        super().__init__(finding, refused)
        self.finding = finding
        self.refused = refused
        """The function itself said that it does not take these inputs."""


@dataclass
class HostOutput:
    """What a host function set. C++ calls the methods."""

    failure: int = 0
    outputs: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    blocks: int = 0
    key: int = 0
    workspace: int = 0
    data: bytearray | None = None
    filled: int = 0
    """How far the tiling function wrote into its buffer, whatever size it then set."""
    template: tuple[int, ...] = ()

    def status(self, code: int) -> None:
        self.failure = self.failure or code

    def inferred(self, code: int, shape: tuple[int, ...]) -> None:
        self.outputs.append((code, shape))

    def tiled(self, blocks: int, key: int, workspace: int, address: int, nbytes: int) -> None:
        self.blocks, self.key, self.workspace = blocks, key, workspace
        buffer = ctypes.string_at(address, _TILING_CAPACITY)
        self.data, self.filled = bytearray(buffer[:nbytes]), len(buffer.rstrip(b"\0"))


class _Definitions(list[Definition]):
    """C++ calls the methods, in the order of the OpDef."""

    def operator(self, name: str) -> None:
        self.append(Definition(name))

    def input(self, *description: Any) -> None:
        self[-1].inputs.append(TensorDef(*description))

    def output(self, *description: Any) -> None:
        self[-1].outputs.append(TensorDef(*description))

    def attribute(self, *description: Any) -> None:
        self[-1].attributes.append(AttributeDef(*description))


def describe(library: Library, symbol: str, settings: Settings) -> tuple[list[Definition], Structs]:
    """The operators and tiling structs that a library tells of, as it loads and if asked."""

    def ask(host: Host) -> tuple[list[Definition], Structs]:
        definitions = _Definitions()
        if host.exports(symbol):
            host.call(symbol, definitions)
        return list(definitions), host.services.structs

    return _in_child(library, settings, "definition", ask)


def consult(library: Library, stage: str, node: Node, settings: Settings) -> HostOutput:
    """Call the "shape", "type" or "tiling" function. With none, the answer is empty."""
    definition = node.definition
    packed = [each.pack(node.attributes[each.name]) for each in definition.attributes]

    def ask(host: Host) -> HostOutput:
        answer = HostOutput()
        attributes = [ctypes.create_string_buffer(each, len(each)) for each in packed]
        groups = [node.inputs.get(each.name, []) for each in definition.inputs]
        inputs = [
            (node.types[each.name].code, array.shape, array.ctypes.data)
            for each, arrays in zip(definition.inputs, groups, strict=True)
            for array in arrays
        ]
        outputs = [
            (node.types[o.name].code, node.shapes.get(o.name, ()), 0) for o in definition.outputs
        ]
        firsts = [0, *accumulate(map(len, groups))]
        addresses = list(map(ctypes.addressof, attributes))
        host.call(
            "aicore_sim_consult_host",
            answer,
            stage,
            definition.name,
            inputs,
            firsts,
            outputs,
            addresses,
        )
        if answer.failure:
            raise HostError(_failure(definition.name, _FUNCTIONS[stage], host), refused=True)
        answer.template = host.services.structs.templates.get(answer.key, ())
        return answer

    return _in_child(library, settings, _FUNCTIONS[stage], ask)


def _failure(operator: str, function: str, host: Host) -> Finding:
    journal = Journal()
    reasons = "; ".join(text for _, text in host.services.logged[:3])
    journal.add(
        "invalid-argument",
        f"the {function} function of {operator} returns a failure" + (reasons and f": {reasons}"),
        *((where, "") for where, _ in host.services.logged[:3]),
    )
    return journal.findings[0]


def _in_child(library: Library, settings: Settings, what: str, ask: Callable[[Host], T]) -> T:
    def work(status: Status, send: Send) -> int:
        send(ask(Host(library, settings, status, send)))
        return 0

    *sent, end = in_child(work, settings.seconds_allowed)
    if sent:
        answer: T = sent[-1]
        return answer
    death = end.finding or Finding("crash", "error", f"it calls exit({end.status})")
    summary = f"in the host's {what} function, {death.summary}"
    raise HostError(Finding(death.rule, "error", summary, death.locations, death.fix))
