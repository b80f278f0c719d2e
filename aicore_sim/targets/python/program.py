"""A Python file without a `case` function: a program that launches its own kernels."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from aicore_sim.base.errors import SimError, UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.run.launch import Launch
from aicore_sim.run.reference import judged
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import watch
from aicore_sim.run.stopwatch import Stopwatch
from aicore_sim.run.watchdog import Runaway, watchdog
from aicore_sim.targets.arguments.pins import pinning, require_pins_used, split_pins
from aicore_sim.targets.python.pyasc import aliased
from aicore_sim.targets.target import Bindings, Outcome
from aicore_sim.targets.user_code import loaded, report_crash, users_lines
from aicore_sim.views.result import KernelError, Result


@dataclass(frozen=True)
class PythonProgram:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        bindings.refuse_attributes(self.name)
        bindings.refuse_operators(self.name)
        others, pins = split_pins(bindings.params)
        own = Bindings(params=bindings.params, argv=bindings.argv, reference=bindings.reference)
        if bindings.reference:
            own = replace(own, rtol=bindings.rtol, atol=bindings.atol)
        if others or bindings != own:
            raise UsageError(
                f"{self.path.name} has no `case` function, so it runs as a program and takes no "
                "parameters, tensors or tolerances; its own arguments follow --"
            )
        outcome, stopwatch = Outcome(), Stopwatch(settings)

        def note(result: Result) -> None:
            stopwatch.end_launch()
            if bindings.reference and result.ok and not result.comparisons:
                raise UsageError(f"the reference could not be applied to {result.kernel}")
            result.params = result.params | pins
            outcome.results.append(result)

        def expect(launch: Launch) -> Launch:
            if bindings.reference is None:
                return launch
            return judged(launch, bindings.reference.answers, bindings.rtol, bindings.atol)

        try:
            with (
                pinning(pins),
                aliased(settings) as state,
                watch(lambda: state.settings, note, expect, stopwatch.begin_launch),
                stopwatch,
                watchdog(math.inf, stopwatch.has_run_out),
                loaded(self.path, "__main__", bindings.argv),
            ):
                pass
        except KernelError:
            pass  # its launch is among the results already
        except Runaway as runaway:
            outcome.findings.append(stopwatch.stop(outcome.results, *users_lines(runaway)[:1]))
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
        require_pins_used(pins, outcome.results)
        return outcome

    def is_program(self, bindings: Bindings) -> bool:
        return True

    def following_shape(self, bindings: Bindings) -> Bindings:
        raise UsageError(
            f"--edge-shapes cannot change a program's tensors; give {self.path.name} a `case` "
            "function, or loop over aicore_sim.edge_shapes() in it"
        )
