"""Where a launch runs."""

from typing import Protocol, runtime_checkable

from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.views.result import Result


@runtime_checkable
class Runner(Protocol):
    """A kernel that runs its own launches, where any other is called in this process.

    A C++ entry runs them in a child process. An operator first asks its host side what to launch.
    """

    def run_launch(self, launch: Launch, settings: Settings) -> Result:
        """Simulate it. Once its arguments are all there, go on with `launch.with_expected()`."""
