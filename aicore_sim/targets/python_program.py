"""A Python file without a `case` function: a program that launches its own kernels."""

from dataclasses import dataclass
from pathlib import Path

from aicore_sim.errors import SimError, UsageError
from aicore_sim.isa.finding import Finding
from aicore_sim.result import KernelError
from aicore_sim.settings import Settings
from aicore_sim.simulation import watch
from aicore_sim.targets.pyasc import aliased
from aicore_sim.targets.python_source import loaded, report_crash
from aicore_sim.targets.target import Bindings, Outcome


@dataclass(frozen=True)
class PythonProgram:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        if bindings != Bindings(argv=bindings.argv):
            raise UsageError(
                f"{self.path.name} has no `case` function, so it runs as a program and takes no "
                "parameters, tensors or tolerances; its own arguments follow --"
            )
        outcome = Outcome()
        try:
            with (
                aliased(settings) as host,
                watch(lambda: host.settings, outcome.results.append),
                loaded(self.path, "__main__", bindings.argv),
            ):
                pass
        except KernelError:
            pass  # its launch is among the results already
        except SimError:
            raise
        except SystemExit as stop:
            if stop.code not in (None, 0):
                how = f" with status {stop.code}" if isinstance(stop.code, int) else f": {stop}"
                outcome.findings.append(Finding("crash", "error", f"{self.path.name} exited{how}"))
        except Exception as error:
            outcome.findings.append(report_crash(error))
        if not outcome.results and not outcome.findings:
            raise UsageError(f"{self.path.name} has no `case` function and launched no kernel")
        return outcome
