"""From the settings that an OpDef made, as C++ noted them, to its definition for one chip."""

from typing import Any, NamedTuple

from aicore_sim.targets.operators.opdef.attributes import AttributeDef
from aicore_sim.targets.operators.opdef.definition import IGNORE, REQUIRED, Definition, TensorDef

Notes = dict[str, Any]
"""The arguments that each method of an OpDef was given, by the method's name."""

_SAME_CORE = "ascend910b", "ascend910_93"
"""Atlas A2 and A3. If either has no configuration, the other's is used."""


class _Configuration(NamedTuple):
    inputs: dict[str, Notes]
    outputs: dict[str, Notes]
    extras: dict[str, str]


class _OpDef(NamedTuple):
    general: _Configuration
    attributes: dict[str, Notes]
    core: Notes


class Registry:
    """Collects OpDefs. C++ calls `operator` and `configuration`, starting with its last
    registration."""

    def __init__(self) -> None:
        self._operators: dict[str, _OpDef] = {}
        self._configurations: dict[str, dict[str, _Configuration]] = {}

    def operator(
        self, name: str, general: Any, attributes: dict[str, Notes], core: Notes, chips: Notes
    ) -> None:
        self._operators[name] = _OpDef(_Configuration(*general), attributes, core)
        added = {soc: _Configuration(*parts) for soc, parts in chips.items()}
        self._configurations[name] = added | self._configurations.get(name, {})

    def configuration(self, name: str, soc: str, parts: Any) -> None:
        self._configurations.setdefault(name, {})[soc] = _Configuration(*parts)

    def definitions(self, soc: str) -> list[Definition]:
        return [self._definition(name, soc) for name in reversed(self._operators)]

    def _definition(self, name: str, soc: str) -> Definition:
        general, attributes, core = self._operators[name]
        chips = self._configurations[name]
        special = next((chips[each] for each in (soc, *_SAME_CORE) if each in chips), general)
        return Definition(
            name,
            _tensors(general.inputs, special.inputs),
            _tensors(general.outputs, special.outputs),
            [_attribute(*each) for each in attributes.items()],
            chips=tuple(chips),
            config=special.extras,
            launches_empty=core.get("LaunchWithZeroEleOutputTensors", False),
        )


def _tensors(general: dict[str, Notes], special: dict[str, Notes]) -> list[TensorDef]:
    """Some OpDefs declare their tensors only in a chip's configuration."""
    return [
        _tensor(name, general.get(name, {}), special.get(name, {})) for name in general or special
    ]


def _tensor(name: str, general: Notes, special: Notes) -> TensorDef:
    """A chip's own settings replace the general ones, one by one."""
    notes = general | special
    typed = special if special.keys() & {"DataType", "DataTypeList"} else general
    formatted = special if special.keys() & {"Format", "FormatList"} else general
    initial = notes.get("InitValue", [])
    initial = initial if isinstance(initial, list) else [initial]
    return TensorDef(
        name,
        option=notes.get("ParamType", REQUIRED),
        types=tuple(typed.get("DataType") or typed.get("DataTypeList", ())),
        any_pairing="DataTypeList" in typed,
        follows=notes.get("FollowType") or notes.get("Follow", ""),
        initial=tuple(initial),
        formats=tuple(formatted.get("Format") or formatted.get("FormatList", ())),
        any_format="FormatList" in formatted,
        shape_follows=notes.get("FollowShape") or notes.get("Follow", ""),
        shape_from_kernel="OutputShapeDependOnCompute" in notes,
        value_dependent=notes.get("ValueDepend", IGNORE) != IGNORE,
        scalar="list" if "ScalarList" in notes else "scalar" if "Scalar" in notes else "",
        scalar_type=notes.get("To"),
        version=notes.get("Version", 0),
    )


def _attribute(name: str, notes: Notes) -> AttributeDef:
    default = notes.get("default")
    return AttributeDef(
        name,
        notes.get("kind", "int"),
        notes.get("AttrType", REQUIRED),
        tuple(default) if isinstance(default, list) else default,
        notes.get("Version", 0),
    )
