"""Ascend C sources: a program with a `main`, or one entry with its arguments bound by name."""

from dataclasses import dataclass
from pathlib import Path

from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.cxx.build.library import build_kernels
from aicore_sim.cxx.build.preprocessor import Sources, preprocess
from aicore_sim.cxx.build.syntax.tree import Tree
from aicore_sim.cxx.kernel import choose_entry, is_pointer
from aicore_sim.run.settings import Settings
from aicore_sim.targets.arguments.pins import pinning, require_pins_used, split_pins
from aicore_sim.targets.cxx.aclnn.provider import Provider
from aicore_sim.targets.cxx.entry import run_entry_point
from aicore_sim.targets.cxx.program import run_main
from aicore_sim.targets.target import Bindings, Outcome


@dataclass(frozen=True)
class CxxFiles:
    files: tuple[Path, ...]

    @property
    def name(self) -> str:
        return self.files[0].stem

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        bindings.refuse_attributes(self.name)
        bindings = bindings.resolved()
        instance = bindings.entry if bindings.entry and "<" in bindings.entry else None
        sources = Sources(
            self.files, bindings.includes, bindings.defines, bindings.params, instance
        )
        if bindings.operators and _names_a_launch(bindings):
            raise UsageError("--operator is for a program's main, which makes its own tensors")
        operators = Provider(bindings.operators, sources, settings)
        with operators.explaining():
            library = build_kernels(operators.sources, settings.chip.arch)
            if library.has_main and not _names_a_launch(bindings):
                own, pins = split_pins(bindings.params, library.constants)
                library.require_known(own)
                with pinning(pins):
                    outcome = run_main(self.name, library, operators, bindings, settings)
                require_pins_used(pins, outcome.results)
                return outcome
        bindings.refuse_operators(self.name)
        if bindings.argv:
            raise UsageError("arguments after -- are for main, which does not run here")
        entry = choose_entry(library, bindings.entry)
        scalars = [each.name for each in entry.parameters if not is_pointer(each)]
        own, pins = split_pins(bindings.params, library.constants.union(scalars))
        library.require_known(own, scalars)
        with pinning(pins):
            outcome = run_entry_point(library, entry, bindings, settings)
        require_pins_used(pins, outcome.results)
        return outcome

    def is_program(self, bindings: Bindings) -> bool:
        """It only preprocesses, so that a sweep need not wait for a build to know."""
        if _names_a_launch(bindings):
            return False
        try:
            units = preprocess(Sources(self.files, bindings.includes, bindings.defines), ())
        except (CompileError, NotSimulatedError):
            return True  # it may include an operator's header, which only a run generates
        return any(Tree(unit).has_main for unit in units)

    def following_shape(self, bindings: Bindings) -> Bindings:
        if not bindings.followers:
            name = next(iter(bindings.inputs), "x")
            raise UsageError(
                "--edge-shapes needs the parameter or constant that holds the number of elements, "
                f"as in --input {name}=float16[2048] -p length={name}.size"
            )
        return bindings


def _names_a_launch(bindings: Bindings) -> bool:
    tensors = bindings.inputs or bindings.outputs or bindings.expected
    return bool(tensors or bindings.entry or bindings.reference)
