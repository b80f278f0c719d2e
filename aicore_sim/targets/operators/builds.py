"""An operator's libraries: its host side, and its kernel for each choice of types and key."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.cxx.build.dialect import Entry
from aicore_sim.cxx.build.library import Library, Sources, build, core_macros
from aicore_sim.cxx.runtime.structs import Field, Structs
from aicore_sim.run.settings import Settings
from aicore_sim.targets.operators import kernel_source, tiling_data
from aicore_sim.targets.operators.definition import REQUIRED, Definition, TensorDef
from aicore_sim.targets.operators.host import HostOutput, describe
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.project import Project, same_name
from aicore_sim.targets.operators.scanning import unqualified
from aicore_sim.targets.operators.tiling_data import TILING_KEY, StructLayout


class Variant(NamedTuple):
    """The kernel as built for one choice of types and tiling key."""

    library: Library
    layout: StructLayout | None

    @property
    def fields(self) -> dict[str, Field]:
        return self.layout.fields if self.layout else {}


class Builds:
    """The host side is built at once, and each variant of the kernel when it is first needed."""

    def __init__(
        self, project: Project, sources: Sources, entry: str | None, settings: Settings
    ) -> None:
        self._project, self._macros = project, core_macros(settings.chip.arch)
        fields = set(project.tiling_fields())
        self.host_is_optional = bool(fields) and sources.overrides.keys() >= fields
        """The overrides set every tiling field, so the kernel can run without its host side."""
        # A tiling field is set in the tiling data, even if a local constant has its name.
        constants = {
            name: text
            for name, text in sources.overrides.items()
            if name not in fields and name != TILING_KEY
        }
        self._sources = replace(
            sources,
            includes=(*sources.includes, *project.includes),
            fallbacks=project.common_folders,
            overrides=constants,
        )
        self.host: Library | None = None
        self._structs = Structs()
        self._variants: dict[Path, Variant] = {}
        definitions = self._load_host(settings)
        candidates = _named(definitions, entry)
        self._entry = project.entry(entry, candidates[0].name if len(candidates) == 1 else None)
        function = self._entry.function
        matching = _named(definitions, function.name)
        self.definition = matching[0] if matching else _guess_definition(function)

    def variant(self, node: Node, tiling: HostOutput, settings: Settings) -> Variant:
        project = self._project
        generated = tiling_data.generated_struct(self._structs, self.definition.name, tiling.key)
        wrapper = kernel_source.wrap_kernel(
            project, self._entry, node, tiling, self._structs, generated
        )
        if wrapper not in self._variants:
            library = self._build(wrapper, beside=(self._entry.path.parent,))
            layout = StructLayout.of(self._structs, generated)
            if own := project.own_struct:
                on_host = layout or self._host_copy(own, settings)
                layout = _described(library, own, settings) or layout
                if on_host and layout:
                    tiling_data.require_same_layout(on_host, layout)
            self._variants[wrapper] = Variant(library, layout)
        return self._variants[wrapper]

    def _build(self, *files: Path, beside: tuple[Path, ...] = ()) -> Library:
        """The folders `beside` are searched for headers before all others."""
        includes = (*beside, *self._sources.includes)
        return build(replace(self._sources, files=files, includes=includes), self._macros)

    def _load_host(self, settings: Settings) -> list[Definition]:
        project = self._project
        try:
            if not project.host_sources:
                fields = ", ".join(project.tiling_fields()) or "its tiling struct"
                raise UsageError(
                    f"{project.folder} has no sources in op_host; give -p for each of {fields}"
                )
            self.host = self._build(*project.host_sources)
            definitions, self._structs = describe(
                self.host, "aicore_sim_describe_operators", settings
            )
            if not definitions:
                raise CompileError(
                    f"{project.folder / 'op_host'} registers no operator with OP_ADD"
                )
        except (CompileError, NotSimulatedError, UsageError):
            if not self.host_is_optional:
                raise
            self.host = None
            headers = "".join(f'#include "{path.name}"\n' for path in project.tiling_headers)
            only_structs = self._build(kernel_source.stored(headers))
            definitions, self._structs = describe(only_structs, "", settings)
        return definitions

    def _host_copy(self, struct: str, settings: Settings) -> StructLayout | None:
        if header := self._project.host_copy(struct):
            name = unqualified(struct)
            source = kernel_source.describing(header, name, self._project.members(struct))
            with suppress(CompileError, NotSimulatedError):  # a header need not stand alone
                return _described(self._build(source), name, settings)
        return None


def _named(definitions: list[Definition], name: str | None) -> list[Definition]:
    """Those of that name, or all if none has it."""
    return [each for each in definitions if name and same_name(each.name, name)] or definitions


def _described(library: Library, struct: str, settings: Settings) -> StructLayout | None:
    return StructLayout.of(describe(library, kernel_source.DESCRIBE, settings)[1], struct)


def _guess_definition(entry: Entry) -> Definition:
    """With no host side, the kernel's last tensor is taken to be its output."""
    names = [each.name for each in entry.parameters[:-2]]  # less the workspace and the tiling
    tensors = [TensorDef(name, REQUIRED, (), False, "", False) for name in names]
    outputs = [last._replace(follows=names[0]) for last in tensors[-1:]]
    return Definition(entry.name, tensors[:-1], outputs)
