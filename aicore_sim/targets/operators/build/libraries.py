"""An operator's libraries: one for its host side, and one for each variant of its kernel."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError, unknown
from aicore_sim.cxx.build.errors.not_simulated import IN_REPOSITORY
from aicore_sim.cxx.build.generated import stored_source
from aicore_sim.cxx.build.library import Library, build, build_kernels, core_macros
from aicore_sim.cxx.build.outline import Outline
from aicore_sim.cxx.build.preprocessor import Sources, preprocess
from aicore_sim.cxx.build.syntax.tree import Function
from aicore_sim.cxx.runtime.structs import Field, Structs
from aicore_sim.run.settings import Settings
from aicore_sim.targets.operators.build import kernel_source, tiling_data
from aicore_sim.targets.operators.build.kernel_view import KernelView
from aicore_sim.targets.operators.build.linking import link
from aicore_sim.targets.operators.build.tiling_data import TILING_KEY, StructLayout
from aicore_sim.targets.operators.host import HostOutput, describe
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.opdef.definition import REQUIRED, Definition, TensorDef
from aicore_sim.targets.operators.project.callers import passed_attributes
from aicore_sim.targets.operators.project.cmake import Recipe
from aicore_sim.targets.operators.project.sources import (
    Project,
    code_of,
    is_register_based,
    same_name,
)

_UNBUILT = (CompileError, NotSimulatedError, UsageError)


class Variant(NamedTuple):
    """The kernel as built for one choice of types and tiling key."""

    library: Library
    layout: StructLayout | None
    casts_tiling: bool
    """It reads that struct through the tiling pointer, without GET_TILING_DATA."""
    auto_sync: bool

    @property
    def fields(self) -> dict[str, Field]:
        return self.layout.fields if self.layout else {}


class Libraries:
    """The host side is built at once, and each variant of the kernel when it is first needed."""

    def __init__(
        self, project: Project, sources: Sources, entry: str | None, settings: Settings
    ) -> None:
        self._project, self._macros = project, core_macros(settings.chip.arch)
        self._arch = settings.chip.arch
        self._sources, self._entry = replace(sources, overrides={}), entry
        self._variants: dict[str, Variant] = {}
        self.host: Library | None = None
        self.host_is_optional = False
        """The overrides set every tiling field, so the kernel can run without its host side."""
        self._structs = Structs()
        self.tiling_fields: list[str] = []
        """The names of the tiling data's fields. They are looked for only if there are
        overrides."""
        self.definitions = self._load_host(sources.overrides, settings)
        self.definition = self._choose(self.definitions)
        if (chips := self.definition.chips) and all(map(is_register_based, chips)):
            raise NotSimulatedError(
                f"{self.definition.name} is only for {', '.join(chips)}, which is not simulated"
            )

    def variant(self, node: Node, tiling: HostOutput) -> Variant:
        macros = kernel_source.macros(node, tiling.key)
        choice = repr((macros, tiling.template))
        if choice not in self._variants:
            self._variants[choice] = self._build_variant(node, tiling, macros)
        return self._variants[choice]

    def _build_variant(self, node: Node, tiling: HostOutput, macros: list[str]) -> Variant:
        recipe = self._project.kernel_recipe(self.definition.name)
        view, function = self._find_entry(self.definition, macros)
        arguments = tiling_data.template_arguments(function, view.template_keys, tiling)
        own = view.own_struct(tiling.key, arguments)
        generated = tiling_data.generated_struct(self._structs, self.definition.name, tiling.key)
        before = [*macros, *tiling_data.declarations(self._structs, view.outline)]
        if default := view.default_struct or generated:
            before.append(f"#define AICORE_SIM_TILING {default}")
        caller = kernel_source.caller(function, node, arguments)
        if selection := view.template_keys.selection(arguments):
            caller += kernel_source.declared_type(selection.kernel_type)
        library = build_kernels(self._kernel_sources(view.path, recipe, before, caller), self._arch)
        layout = StructLayout.of(self._structs, generated)
        if own and (in_kernel := StructLayout.in_source(view.outline, own)):
            if on_host := layout or self._host_copy(own, view):
                tiling_data.require_same_layout(on_host, in_kernel)
            layout = in_kernel
        casts = layout is not None and layout.struct == view.cast_struct
        return Variant(library, layout, casts, recipe.auto_sync)

    def _find_entry(
        self, definition: Definition | None, macros: list[str]
    ) -> tuple[KernelView, Function]:
        """The entry that is asked for, or else the one that the OpDef names, or the only one."""
        operator = definition.name if definition else self._project.name
        config = definition.config if definition else {}
        name = config.get("opInterface.value", operator)
        recipe = self._project.kernel_recipe(operator)
        found: dict[str, tuple[KernelView, Function]] = {}
        for path in self._project.kernel_sources(operator, config.get("opFile.value")):
            (unit,) = preprocess(self._kernel_sources(path, recipe, macros, []), self._macros)
            view = KernelView(path, unit)
            for each, function in view.entries.items():
                if each == self._entry or (self._entry is None and same_name(each, name)):
                    return view, function
                found.setdefault(each, (view, function))
        if self._entry is not None:
            raise UsageError(unknown("entry", self._entry, found))
        if not found:
            folder = self._project.folder / "op_kernel"
            raise UsageError(f"{folder} has no __global__ function for this chip")
        if len(found) > 1:
            raise UsageError(f"choose an entry with --entry; the project has {', '.join(found)}")
        return found.popitem()[1]

    def _find_untyped_entry(self) -> tuple[KernelView, Function]:
        return self._find_entry(None, kernel_source.macros(None, 0))

    def _kernel_sources(
        self, path: Path, recipe: Recipe, before: list[str], after: list[str]
    ) -> Sources:
        given, project = self._sources, self._project
        before = [IN_REPOSITORY, *before] if project.repository.above else before
        return replace(
            given,
            files=(kernel_source.wrapped(path, before, after),),
            includes=(path.parent, *given.includes, *project.includes("op_kernel", [path])),
            defines={**recipe.defines, **given.defines},
        )

    def _host_sources(self, *files: Path) -> Sources:
        includes = (*self._sources.includes, *self._project.includes("op_host", files))
        defines = dict(self._sources.defines)
        if self._project.uses_cube:
            defines["AICORE_SIM_CUBE_OPERATOR"] = "1"  # the platform then counts Cube cores
        return replace(self._sources, files=files, includes=includes, defines=defines, host=True)

    def _build_host(self, *files: Path) -> Library:
        return build(self._host_sources(*files), ())

    def _load_host(self, overrides: Mapping[str, str], settings: Settings) -> list[Definition]:
        if overrides or not self._project.host_sources:
            fields = self.tiling_fields = self._tiling_fields(settings)
            self.host_is_optional = bool(fields) and overrides.keys() >= set(fields)
            # A tiling field is set in the tiling data, even if a local constant has its name.
            constants = {k: v for k, v in overrides.items() if k not in (*fields, TILING_KEY)}
            self._sources = replace(self._sources, overrides=constants)
            if not self._project.host_sources and not self.host_is_optional:
                raise UsageError(
                    f"{self._project.folder} has no sources in op_host; "
                    f"give -p for each of {', '.join(fields) or 'its tiling struct'}"
                )
        try:
            return self._describe_host(settings) if self._project.host_sources else []
        except _UNBUILT:
            if not self.host_is_optional:
                raise
            return []

    def _describe_host(self, settings: Settings) -> list[Definition]:
        project = self._project
        if project.communicates:
            raise NotSimulatedError(
                f"{project.name} communicates between cards through HCCL, which is not simulated"
            )
        host = link(self._build_host, project.host_sources, project.spare_sources)
        definitions, structs = describe(host, "aicore_sim_describe_operators", settings)
        if not definitions:
            raise CompileError(f"{project.folder / 'op_host'} registers no operator with OP_ADD")
        for each in definitions:
            if not each.attributes and same_name(each.name, project.name):
                each.attributes = passed_attributes(project.repository.operator)
        self.host, self._structs = host, structs
        return definitions

    def _tiling_fields(self, settings: Settings) -> list[str]:
        """Find the fields' names without the host's sources, which may be missing or broken."""
        headers = [p for p in self._project.host_headers if "BEGIN_TILING_DATA_DEF" in code_of(p)]
        if headers:
            with suppress(*_UNBUILT):
                only_structs = self._build_host(_including(headers))
                self._structs = describe(only_structs, "", settings)[1]
        with suppress(*_UNBUILT):
            view = self._find_untyped_entry()[0]
            if (own := view.own_struct()) and (layout := StructLayout.in_source(view.outline, own)):
                return list(layout.fields)
        structs = self._structs
        return [each.name for name in structs.of_project() for each in structs.leaves(name)]

    def _choose(self, definitions: list[Definition]) -> Definition:
        name = self._entry or self._project.name
        named = [each for each in definitions if same_name(each.name, name)] or definitions
        if len(named) == 1:
            return named[0]
        function = self._find_untyped_entry()[1]
        named = [each for each in definitions if same_name(each.name, function.name)] or definitions
        return named[0] if named else _guess_definition(function)

    def _host_copy(self, struct: str, kernel: KernelView) -> StructLayout | None:
        """The layout of a plain struct of that name in a header that only the host reads."""
        name = struct.rpartition(":")[2]
        shared = {path.resolve() for path in kernel.unit.files()}
        for header in self._project.host_headers:
            if header.resolve() not in shared and f"struct {name}" in code_of(header):
                with suppress(*_UNBUILT):  # a header need not stand alone
                    (unit,) = preprocess(self._host_sources(_including([header])), ())
                    if layout := StructLayout.in_source(Outline(unit), name):
                        return layout
        return None


def _including(headers: list[Path]) -> Path:
    paths = ("register/tilingdata_base.h", *map(Path.absolute, headers))
    return stored_source("".join(f'#include "{path}"\n' for path in paths))


def _guess_definition(entry: Function) -> Definition:
    """With no host side, the kernel's last tensor is taken to be its output."""
    names = [each.name for each in entry.parameters[:-2]]  # less the workspace and the tiling
    tensors = [TensorDef(name, REQUIRED, (), False, "") for name in names]
    outputs = [last._replace(follows=names[0]) for last in tensors[-1:]]
    return Definition(entry.name, tensors[:-1], outputs)
