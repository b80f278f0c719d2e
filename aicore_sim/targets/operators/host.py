"""An operator's host side: its definition, and its functions, each called in a child process."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any, TypeVar

from numpy.typing import NDArray

from aicore_sim.arch.dtypes import Shape
from aicore_sim.asc.matmul.context import context
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.runtime.bridge import Host
from aicore_sim.cxx.runtime.child import Send, in_child
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.cxx.runtime.structs import Structs
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.settings import Settings
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.opdef.attributes import pack_default
from aicore_sim.targets.operators.opdef.definition import Definition
from aicore_sim.targets.operators.opdef.formats import FRACTAL_NZ, ND, PLAIN_FORMATS, matrix_shape
from aicore_sim.targets.operators.opdef.registry import Registry

T = TypeVar("T")
_Tensor = tuple[int, int, Shape, int, Shape, int]
"""A tensor for C++: its type, original format and shape, stored format and shape, and address."""
_FUNCTIONS = {
    "shape": "shape inference",
    "type": "type inference",
    "parse": "TilingParse",
    "tiling": "tiling",
}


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

    failed: str = ""
    """The function that returned a failure, if one did."""
    outputs: list[tuple[int, Shape | None]] = field(default_factory=list)
    """Each tensor's type, and its shape unless the function left that alone."""
    blocks: int = 0
    key: int = 0
    workspace: int = 0
    data: bytearray | None = None
    filled: int = 0
    """How far the tiling function wrote into its buffer, whatever size it then set."""
    template: tuple[int, ...] = ()
    matmul_tilings: tuple[TCubeTiling, ...] = ()
    """The tilings that the simulator's tilers made for the tiling function."""
    replaced_search: bool = False

    def status(self, function: str, code: int) -> bool:
        self.failed = _FUNCTIONS[function] if code else ""
        return not code

    def inferred(self, code: int, shape: Shape, is_set: bool) -> None:
        self.outputs.append((code, shape if is_set else None))

    def tiled(
        self, blocks: int, key: int, workspace: int, address: int, nbytes: int, capacity: int
    ) -> None:
        self.blocks, self.key, self.workspace = blocks, key, workspace
        buffer = ctypes.string_at(address, capacity)
        self.data, self.filled = bytearray(buffer[:nbytes]), len(buffer.rstrip(b"\0"))


def describe(library: Library, symbol: str, settings: Settings) -> tuple[list[Definition], Structs]:
    """The operators and tiling structs that a library registers, as it loads or in `symbol`."""

    def ask(host: Host) -> tuple[list[Definition], Structs]:
        registry = Registry()
        if host.exports(symbol):
            host.call(symbol, registry)
        return registry.definitions(settings.chip.soc), host.services.structs

    return _in_child(library, settings, "definition", ask)


def infer_types(library: Library, node: Node, settings: Settings) -> dict[str, int]:
    """Each output's ge::DataType. With no type inference, the answer is empty."""
    groups = _by_output(node, call_host(library, "type", node, settings))
    return {name: tensors[0][0] for name, tensors in groups.items() if tensors}


def infer_shapes(library: Library | None, node: Node, settings: Settings) -> dict[str, list[Shape]]:
    """The shapes of each output's tensors.

    If shape inference leaves one alone, it has the shape of the input that it follows, or else of
    the first input.
    """
    inferred = _by_output(node, call_host(library, "shape", node, settings)) if library else {}
    inputs = (node.inputs[each.name] for each in node.definition.inputs if each.name in node.inputs)
    first, shapes = next(inputs, []), {}
    for each in node.definition.outputs:
        like = [array.shape for array in node.inputs.get(each.shape_follows, first)] or [()]
        shapes[each.name] = list(islice(cycle(like), len(node.output_shapes(each))))
        for index, (_, shape) in enumerate(inferred.get(each.name, [])):
            if shape is not None:
                shapes[each.name][index] = shape
    return shapes


def call_host(library: Library, stage: str, node: Node, settings: Settings) -> HostOutput:
    """Call the host's "shape", "type" or "tiling" function. If it has none, the answer is empty."""
    definition = node.definition
    packed = [each.pack(node.attributes[each.name]) for each in definition.attributes]
    tensors = _tensors(node)

    def ask(host: Host) -> HostOutput:
        answer, structs = HostOutput(), host.services.structs
        host.call("aicore_sim_describe_operators", Registry())  # an OpDef registers functions too
        private = map(pack_default, structs.private_attributes.get(definition.name, {}).values())
        attributes = [ctypes.create_string_buffer(each, len(each)) for each in (*packed, *private)]
        addresses = list(map(ctypes.addressof, attributes))
        host.call("aicore_sim_consult_host", answer, stage, definition.name, *tensors, addresses)
        if answer.failed:
            raise HostError(_failure(definition.name, answer.failed, host), refused=True)
        if stage == "shape" and all(shape is None for _, shape in answer.outputs):
            answer.outputs.clear()  # an empty function is as good as none
        answer.template = host.services.structs.templates.get(answer.key, ())
        answer.matmul_tilings = tuple(context().made)
        answer.replaced_search = host.services.tiling.replaced_search
        return answer

    return _in_child(library, settings, _FUNCTIONS[stage], ask)


def _tensors(node: Node) -> tuple[list[list[_Tensor]], list[list[_Tensor]]]:
    """The tensors of each input of the OpDef, and of each output."""
    formats = node.chosen_formats

    def tensor(name: str, shape: Shape, address: int = 0) -> _Tensor:
        if formats[name] not in PLAIN_FORMATS:
            raise NotSimulatedError(
                f"{node.definition.name} takes {name} only in a blocked format, "
                f"ge::Format {formats[name]}, which exists on a card, but is not simulated"
            )
        return node.types[name].code, formats[name], shape, formats[name], shape, address

    def given(name: str, array: NDArray[Any]) -> _Tensor:
        if formats[name] != FRACTAL_NZ:
            return tensor(name, array.shape, array.ctypes.data)
        stored = node.stored(name, array).shape
        return node.types[name].code, ND, matrix_shape(array), FRACTAL_NZ, stored, 0

    inputs = [
        [given(each.name, array) for array in node.inputs.get(each.name, [])]
        for each in node.definition.inputs
    ]
    outputs = [
        [tensor(each.name, shape) for shape in node.output_shapes(each)]
        for each in node.definition.outputs
    ]
    return inputs, outputs


def _by_output(node: Node, answer: HostOutput) -> dict[str, list[tuple[int, Shape | None]]]:
    tensors = iter(answer.outputs)
    return {
        each.name: list(islice(tensors, len(node.output_shapes(each))))
        for each in node.definition.outputs
    }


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
