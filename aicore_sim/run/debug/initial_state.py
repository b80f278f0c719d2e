"""The state in which a launch began, so that it can be run again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import named_arguments
from aicore_sim.run.settings import Settings


class InitialState:
    """It is made before the first run, to keep the arrays that the run may overwrite.

    Without --why or --watch, it keeps only the inputs that a reference says will change.
    """

    def __init__(self, launch: Launch, settings: Settings) -> None:
        self._launch, self._registers = launch, dict(launch.registers or {})
        self._arrays: dict[str, NDArray[Any]] = {
            name: each
            for name, each in named_arguments(launch).items()
            if isinstance(each, np.ndarray)
        }
        wanted = self._arrays if settings.why or settings.watch else launch.expected
        self._before = {
            name: array.copy()
            for name, array in self._arrays.items()
            if name in wanted and name not in launch.outputs and settings.values
        }

    def lost(self, first: Device) -> dict[int, str]:
        """The arguments that the first run changed and that have no copy here, by their regions."""
        return {
            pointer.allocation.memory.space: name
            for name, pointer in first.gm.arguments.items()
            if isinstance(pointer, GlobalAddress)
            and pointer.allocation.memory.stored
            and name not in self._launch.outputs
            and name not in self._before
        }

    @contextmanager
    def rewound(self) -> Iterator[Launch]:
        """The launch as it was. Afterwards its arrays are as the first run left them."""
        # Any argument may change, since a run from other contents may take another path.
        arrays = {name: each for name, each in self._arrays.items() if each.flags.writeable}
        after = {name: array.copy() for name, array in arrays.items()}
        for name, array in arrays.items():
            if name in self._launch.outputs:
                array[...] = 0
        for name in arrays.keys() & self._before.keys():
            arrays[name][...] = self._before[name]
        try:
            yield replace(self._launch, registers=self._registers)
        finally:
            for name, array in arrays.items():
                array[...] = after[name]
