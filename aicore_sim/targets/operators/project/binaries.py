"""The types for which a repository builds an operator's kernel, which a stale OpDef may omit."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aicore_sim.targets.operators.opdef.definition import BY_NAME, Definition
from aicore_sim.targets.operators.opdef.formats import FRACTAL_NZ, ND
from aicore_sim.targets.operators.project.cmake import BINARIES

_FORMATS = {"ND": ND, "FRACTAL_NZ": FRACTAL_NZ}


def as_built(definition: Definition, folder: Path) -> Definition | None:
    """The definition with a column for each row of the operator's *_binary.json. None if it has
    none."""
    tensors = (*definition.inputs, *definition.outputs)
    if not (rows := [row for row in _rows(folder) if len(row) == len(tensors)]):
        return None
    listed = []
    for tensor, cells in zip(tensors, zip(*rows, strict=True), strict=True):
        types, formats = zip(*cells, strict=True)
        listed.append(
            tensor._replace(types=types, formats=formats, any_pairing=False, any_format=False)
        )
    count = len(definition.inputs)
    return replace(definition, inputs=listed[:count], outputs=listed[count:])


def _rows(folder: Path) -> Iterator[list[tuple[int, int]]]:
    """Each tensor's type and format. A row that has any other kind of tensor is left out."""
    for path in sorted(folder.glob(BINARIES)):
        with suppress(ValueError, LookupError, TypeError):
            for row in json.loads(path.read_bytes())["op_list"]:
                with suppress(LookupError, TypeError):
                    tensors = (*row["inputs"], *row["outputs"])
                    yield [(BY_NAME[t["dtype"]].code, _FORMATS[t["format"]]) for t in tensors]
