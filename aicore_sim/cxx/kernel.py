"""A C++ entry that is launched from Python."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from keyword import iskeyword
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import Architecture
from aicore_sim.asc.kernel import Kernel
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.tensor_names import flattened
from aicore_sim.cxx.build.device.remarks import as_findings
from aicore_sim.cxx.build.dialect import Entry
from aicore_sim.cxx.build.library import Library, build_kernels, core_macros
from aicore_sim.cxx.build.syntax.tree import Parameter
from aicore_sim.cxx.runtime.bridge import Host
from aicore_sim.cxx.runtime.child import Send, in_child
from aicore_sim.cxx.runtime.endings import exit_finding
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.machine.memory.gm import Blank, element_type, same_bytes, view_key, write_into
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.untimed import untimed_result
from aicore_sim.views.result import Result

_FLOATS = {"half": "float16", "bfloat16_t": "bfloat16", "float": "float32"}


def choose_entry(library: Library, wanted: str | None) -> Entry:
    entries = {entry.name: entry for entry in library.entries}
    if not entries:
        raise UsageError("the sources define no __global__ function")
    if wanted is None and len(entries) > 1:
        raise UsageError(f"choose an entry with --entry; the sources have {', '.join(entries)}")
    name = (wanted or next(iter(entries))).partition("<")[0].strip()
    if name not in entries:
        raise UsageError(unknown("entry", name, entries))
    if not entries[name].symbol:
        raise UsageError(f"{name} is a template; give its arguments, as in --entry '{name}<half>'")
    return entries[name]


def is_pointer(parameter: Parameter) -> bool:
    return "*" in parameter.type


class CxxKernel(Kernel):
    """A Runner for one entry. Pointers take an array, a list of them, or None.

    A list is laid out for ListTensorDesc. A struct takes its bytes, or an array that holds them.
    """

    def __init__(self, library: Library, entry: Entry) -> None:
        self._library, self._entry = library, entry
        self.__name__, self.auto_sync = entry.name, True
        self._builds = {library.macros: (library, entry)}
        self.__signature__ = inspect.Signature(
            [
                inspect.Parameter(python_name(name), inspect.Parameter.POSITIONAL_OR_KEYWORD)
                for name, _ in entry.parameters
            ]
        )

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise UsageError(f"launch {self.__name__} with simulate(kernel, ...) or kernel[cores](...)")

    def run_launch(self, launch: Launch, settings: Settings) -> Result:
        """Run the launch in a child process. Arrays are copied back only if it completes."""
        library, entry = self._built_for(settings.chip.arch)
        result = self._run(library, entry, launch.with_expected(), settings)
        result.findings += as_findings(library.remarks, settings.ignore)
        return result

    def _run(self, library: Library, entry: Entry, launch: Launch, settings: Settings) -> Result:
        def work(status: Status, send: Send) -> int:
            send(_Placed(Host(library, settings, status, send), entry, launch).run())
            return 0

        *sent, end = in_child(work, settings.seconds_allowed)
        if not sent or not isinstance(sent[-1], _Completed):
            settings = replace(settings, cores=settings.cores or launch.cores)
            return untimed_result(launch.name, launch.params, [exit_finding(end)], settings)
        given = _with_members(launch.arguments)
        for name in sent[-1].changed:
            _require_apart(name, given)
        for name, data in sent[-1].changed.items():
            write_into(name, given[name], data)
        return sent[-1].result

    def _built_for(self, arch: Architecture) -> tuple[Library, Entry]:
        macros = core_macros(arch)
        if macros not in self._builds or not self._builds[macros][0].is_intact:
            library = build_kernels(self._library.sources, arch)
            entry = choose_entry(library, self._entry.name)
            if len(entry.parameters) != len(self._entry.parameters):
                raise UsageError(f"{entry.name} has other parameters on architecture {arch.name}")
            self._builds[macros] = library, entry
        return self._builds[macros]


class _Completed(NamedTuple):
    result: Result
    changed: dict[str, NDArray[np.uint8]]


class _Placed:
    """A launch whose arrays have been copied into the child's GM."""

    def __init__(self, host: Host, entry: Entry, launch: Launch) -> None:
        self._host, self._entry, self._launch = host, entry, launch
        self._addresses: dict[int, str] = {}
        self._arrays: dict[str, NDArray[Any]] = {}
        self._placed: dict[tuple[object, ...], int] = {}
        self._tables: dict[str, NDArray[np.uint64]] = {}
        """Kept alive, since `_placed` knows an array by its address."""
        self._values = [
            self._value(parameter, name, value)
            for parameter, (name, value) in zip(
                entry.parameters, launch.arguments.items(), strict=True
            )
        ]

    def run(self) -> _Completed:
        host, symbol = self._host, self._entry.symbol
        launch = replace(self._launch, arguments=self._arrays, kernel_type=self._entry.kernel_type)
        result = host.run(
            launch, self._addresses, lambda b: host.call(symbol, *self._values, block=b)
        )
        given = _with_members(self._launch.arguments)
        changed = {
            name: host.arena.blocks[address]
            for address, name in self._addresses.items()
            if isinstance(given[name], np.ndarray)
            and not host.settings.estimate
            and not same_bytes(self._arrays[name], given[name])
        }
        return _Completed(result, changed)

    def _value(self, parameter: Parameter, name: str, value: Any) -> Any:
        """What C++ receives for an argument: a number, a struct's bytes or an address."""
        if not is_pointer(parameter):
            is_struct = isinstance(value, np.ndarray)
            return value.tobytes() if is_struct else _number(name, parameter, value)
        if value is None:
            return 0
        if isinstance(value, list):
            addresses = [self._value(parameter, *each) for each in _members(name, value).items()]
            value = self._tables[name] = _list_table(value, addresses)
        if not isinstance(value, np.ndarray):
            raise UsageError(f"{name} is a pointer, so it takes an array, not {value!r}")
        _require_type(name, parameter, value)
        return self._place(name, value)

    def _place(self, name: str, value: NDArray[Any]) -> int:
        """Copy an array into GM, and give its address. One that is passed twice is copied once."""
        key = view_key(value)
        if key not in self._placed:
            address = self._placed[key] = self._host.arena.allocate(value.nbytes)
            if not address:
                raise UsageError(f"there is not enough memory for {name}")
            self._addresses[address] = name
        elif value.flags.writeable and not self._is_writable(self._placed[key]):
            self._addresses[self._placed[key]] = name
        block = self._host.arena.blocks[self._placed[key]]
        self._arrays[name] = block.view(value.dtype.newbyteorder("=")).reshape(value.shape)
        if isinstance(value, Blank):
            self._arrays[name] = self._arrays[name].view(Blank)
        elif not (self._host.settings.estimate and name in self._launch.outputs):
            self._arrays[name][...] = value
        return self._placed[key]

    def _is_writable(self, address: int) -> bool:
        array = _with_members(self._launch.arguments)[self._addresses[address]]
        return bool(array.flags.writeable)


def _members(name: str, arrays: list[Any]) -> dict[str, NDArray[Any]]:
    if not all(isinstance(each, np.ndarray) for each in arrays):
        raise UsageError(f"{name} is a pointer, so it takes an array or a list of arrays")
    return flattened({name: arrays})


def _with_members(arguments: Mapping[str, Any]) -> dict[str, Any]:
    flat = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, list):
            flat |= _members(name, value)
    return flat


def _list_table(arrays: list[NDArray[Any]], addresses: list[int]) -> NDArray[np.uint64]:
    """The layout is described in tensor_lists.h."""
    shapes: list[int] = []
    for index, array in enumerate(map(np.atleast_1d, arrays)):
        shapes += [index << 32 | array.ndim, *array.shape]
    return np.array([8 * (1 + len(shapes)), *shapes, *addresses], np.uint64)


def _require_type(name: str, parameter: Parameter, array: NDArray[Any]) -> None:
    """Refuse floats of another type than the pointer's. Bytes and integers may stand for
    anything."""
    given = element_type(name, array)
    declared = _FLOATS.get(parameter.type.removesuffix(" *"), given.name)
    if given.is_float() and given.name != declared:
        raise UsageError(f"{name} points to {declared}, but its tensor holds {given.name}")


def _require_apart(name: str, given: Mapping[str, Any]) -> None:
    """Refuse arrays that overlap, since the child gets a separate copy of each."""
    dense = {k: v for k, v in given.items() if isinstance(v, np.ndarray) and v.flags.c_contiguous}
    for other, array in dense.items() if name in dense else ():
        if view_key(array) != view_key(dense[name]) and np.may_share_memory(array, dense[name]):
            raise UsageError(
                f"the kernel writes {name}, which overlaps {other}; a C++ kernel takes the same "
                "array twice, or arrays that are apart"
            )


def _number(name: str, parameter: Parameter, value: Any) -> Any:
    whole = "int" in parameter.type or parameter.type in ("size_t", "long", "unsigned")
    if whole and not isinstance(value, int | np.integer):
        raise UsageError(f"{name} is {parameter.type}, so it takes a whole number, not {value!r}")
    return value


def python_name(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name
