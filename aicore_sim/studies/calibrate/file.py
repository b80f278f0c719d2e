"""The file of measurements: a list of kernels, with their times on a card."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.toml_file import read_table
from aicore_sim.program.timeline import L2State
from aicore_sim.views.wording import assignments

Words = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Positive = Annotated[float, Field(ge=1e-6, le=1e9)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class MeasuredKernel(_Table):
    """One kernel in one configuration, and its times on the card."""

    target: Words = Field(min_length=1)
    name: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    inputs: dict[str, str] = Field(default_factory=dict)
    args: Words = Field(default_factory=list)
    cores: int | None = None
    l2: Annotated[L2State | None, Lower] = None
    run: int | None = Field(None, ge=0)
    profile: Words = Field(default_factory=list)
    op: str | None = None
    task_us: Positive | None = None
    pipe_us: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = Field(default_factory=dict)
    scale: Positive = 1.0
    weight: Positive = 1.0

    @property
    def label(self) -> str:
        return self.name or f"{Path(self.target[0]).name} {assignments(self.params)}".strip()


class MeasurementsFile(_Table):
    format: Literal[1]
    chip: str | None = None
    fit: Words = Field(default_factory=list)
    measurement: list[MeasuredKernel] = Field(min_length=1)


def load_measurements(path: Path) -> MeasurementsFile:
    table = read_table(path, "calibration")
    try:
        if not isinstance(table.get("measurement", []), list):
            raise UsageError("each kernel starts with [[measurement]], in double brackets")
        return validated(MeasurementsFile, table)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


Model = TypeVar("Model", bound=_Table)


def validated(model: type[Model], table: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
    place, where, keys = fault["loc"], "", model.model_fields
    if place[0] == "measurement" and len(place) > 2:
        where = f"measurement {int(place[1]) + 1}: "
        place, keys = place[2:], MeasuredKernel.model_fields
    key = ".".join(map(str, place))
    if fault["type"] == "missing":
        raise UsageError(f"{where}{key} is missing")
    if fault["type"] != "extra_forbidden":
        wanted = fault["msg"].partition(" ")[2]
        raise UsageError(f"{where}{key} {wanted}, not {fault['input']!r}")
    if where and key in MeasurementsFile.model_fields:
        raise UsageError(f"{key} belongs above the first [[measurement]]")
    raise UsageError(where + unknown("key", key, keys))
