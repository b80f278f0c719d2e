"""A program's side of aclnn: the objects behind its handles, and the two phases of a call.

An operator's libraries are never loaded beside the program's. Each phase is put to the parent
process, with the device memory that the call's tensors cover, and the answer is applied here.
"""

import ctypes
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import Shape
from aicore_sim.cxx.runtime.arena import Arena
from aicore_sim.cxx.runtime.child import Ask
from aicore_sim.cxx.runtime.device import SUCCESS, DeviceState
from aicore_sim.machine.memory.storage import Bytes

NULL_PARAMETER, BAD_PARAMETER, TILING_FAILED = 161001, 161002, 561002
"""Values of aclnnStatus."""


@dataclass(eq=False)
class TensorView:
    """An aclTensor. Its strides and offset count elements."""

    shape: Shape
    code: int
    itemsize: int
    strides: Shape
    offset: int
    format: int
    storage: Shape
    address: int

    @property
    def start(self) -> int:
        """The address of its first element."""
        return self.address + self.offset * self.itemsize

    @property
    def bounds(self) -> tuple[int, int]:
        """The addresses from which and up to which its elements lie."""
        steps = [(n - 1) * s * self.itemsize for n, s in zip(self.shape, self.strides, strict=True)]
        back, forth = sum(s for s in steps if s < 0), sum(s for s in steps if s > 0)
        return self.start + back, self.start + forth + self.itemsize


@dataclass(frozen=True)
class Scalar:
    code: int
    data: bytes


@dataclass(frozen=True)
class Dangling:
    """A handle that was never created, or has been destroyed."""


class Call(NamedTuple):
    """One phase of an aclnn call, as the child puts it to the parent."""

    function: str
    """The name of its first phase, less `GetWorkspaceSize`."""
    arguments: list[Any]
    """An array is a tuple, a list of tensors or scalars is a list, and a null pointer is None."""
    memory: dict[int, Bytes]
    """The stretches of device memory that its tensors cover, by address."""
    plan: object = None
    """In the second phase, what the first one answered."""
    workspace: int = 0
    """In the second phase, how many bytes of device memory the program gives."""


class Answer(NamedTuple):
    status: int = SUCCESS
    reason: str = ""
    plan: object = None
    workspace: int = 0
    memory: Mapping[int, Bytes] = {}
    shapes: Mapping[int, Shape] = {}
    """The shapes of the outputs that the kernel sized itself, by the argument's position."""
    task_us: float = 0


@dataclass
class _Executor:
    function: str
    second_phase: str
    arguments: list[Any]
    plan: object
    repeatable: bool = False


@dataclass
class Aclnn:
    """The handles of one program. acl_meta.h and the generated functions call the methods."""

    _arena: Arena
    _device: DeviceState
    _ask: Ask
    _objects: dict[int, Any] = field(default_factory=dict)
    _members: dict[int, Sequence[int]] = field(default_factory=dict)
    """The handles in each list, which are destroyed with it."""
    _handles: Iterator[int] = field(default_factory=lambda: count(16, 16))

    def create_tensor(
        self, shape: Shape, code: int, itemsize: int, strides: Shape, *rest: Any
    ) -> int:
        if min(shape, default=0) < 0:
            return self._device.note_error(f"aclCreateTensor: the shape is {list(shape)}", 0)
        return self._add(TensorView(shape, code, itemsize, strides or _dense(shape), *rest))

    def create_scalar(self, address: int, code: int, nbytes: int) -> int:
        return self._add(Scalar(code, ctypes.string_at(address, nbytes))) if address else 0

    def create_array(self, values: tuple[float, ...]) -> int:
        return self._add(values)

    def create_list(self, members: Sequence[int]) -> int:
        handle = self._add(list(map(self.resolve, members)))
        self._members[handle] = members
        return handle

    def destroy(self, handle: int) -> int:
        for each in (handle, *self._members.pop(handle, ())):
            self._objects.pop(each, None)
        return SUCCESS

    def resolve(self, handle: int) -> Any:
        return self._objects.get(handle, Dangling()) if handle else None

    def string(self, address: int) -> str | None:
        return ctypes.string_at(address).decode(errors="replace") if address else None

    def is_tensor(self, handle: int) -> bool:
        return isinstance(self.resolve(handle), TensorView)

    def tensor_field(self, tensor: int, name: str) -> Any:
        return getattr(self._objects[tensor], name)

    def member(self, tensors: int, index: int) -> int:
        members = self._members.get(tensors, ())
        return members[index] if index < len(members) else 0

    def length(self, sequence: int, size: int) -> int:
        if not isinstance(values := self.resolve(sequence), tuple | list):
            return NULL_PARAMETER
        ctypes.c_uint64.from_address(size).value = len(values)
        return SUCCESS

    def move_tensor(self, target: int, source: int) -> int:
        if not (self.is_tensor(target) and self.is_tensor(source)):
            return NULL_PARAMETER
        vars(self._objects[target]).update(vars(self._objects.pop(source)))
        return SUCCESS

    def set_address(self, tensor: int, address: int) -> int:
        if not self.is_tensor(tensor):
            return NULL_PARAMETER
        self._objects[tensor].address = address
        return SUCCESS

    def keep(self, handle: int) -> int:
        if not isinstance(executor := self.resolve(handle), _Executor):
            return NULL_PARAMETER
        self._objects[handle] = replace(executor, repeatable=True)
        return SUCCESS

    def prepare(
        self, function: str, second_phase: str, workspace: int, executor: int, *arguments: Any
    ) -> int:
        """The first phase. `workspace` and `executor` are where its two results go."""
        if not workspace or not executor:
            reason = f"{function}GetWorkspaceSize: workspaceSize or executor is null"
            return self._device.note_error(reason, NULL_PARAMETER)
        answer: Answer = self._ask(Call(function, list(arguments), self._memory(arguments)))
        if answer.status:
            return self._device.note_error(answer.reason, answer.status)
        handle = self._add(_Executor(function, second_phase, list(arguments), answer.plan))
        ctypes.c_uint64.from_address(workspace).value = answer.workspace
        ctypes.c_void_p.from_address(executor).value = handle
        return SUCCESS

    def launch(self, function: str, workspace: int, nbytes: int, handle: int) -> int:
        """The second phase."""
        executor = self.resolve(handle)
        if not isinstance(executor, _Executor) or executor.second_phase != function:
            executor = _Executor(function, function, [], Dangling())
        elif not executor.repeatable:
            self.destroy(handle)
        arguments, room = executor.arguments, len(self._stretch(workspace, workspace + nbytes))
        call = Call(executor.function, arguments, self._memory(arguments), executor.plan, room)
        answer: Answer = self._ask(call)
        if answer.status:
            return self._device.note_error(answer.reason, answer.status)
        for address, data in answer.memory.items():
            ctypes.memmove(address, data.ctypes.data, len(data))
        for position, shape in answer.shapes.items():
            tensor = arguments[position]
            tensor.shape, tensor.storage, tensor.strides = shape, shape, _dense(shape)
        self._device.clock_us += answer.task_us
        return SUCCESS

    def _add(self, value: Any) -> int:
        handle = next(self._handles)
        self._objects[handle] = value
        return handle

    def _memory(self, arguments: Sequence[Any]) -> dict[int, Bytes]:
        """For each allocation, the one stretch that covers all the tensors in it."""
        spans: dict[int, tuple[int, int]] = {}
        for each in arguments:
            for tensor in each if isinstance(each, list) else [each]:
                if isinstance(tensor, TensorView) and (base := self._arena.origin(tensor.address)):
                    low, high = spans.get(base, tensor.bounds)
                    spans[base] = max(min(low, tensor.bounds[0]), base), max(high, tensor.bounds[1])
        return {low: self._stretch(low, high) for low, high in spans.values()}

    def _stretch(self, low: int, high: int) -> Bytes:
        """The bytes between two addresses, as far as they are device memory."""
        base = self._arena.origin(low)
        if base is None or low < base:
            return np.empty(0, np.uint8)
        return self._arena.blocks[base][low - base : high - base]


def _dense(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
