"""Jobs as bytes for another interpreter, with the functions that it could not import."""

import io
import marshal
import pickle
from collections.abc import Collection
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from aicore_sim.base.errors import UsageError
from aicore_sim.studies.sweep.needs import absolute


def pack(jobs: object, shipped: Collection[Path] = ()) -> bytes:
    """Pickle jobs. The paths in `shipped` become persistent IDs, which the receiver relocates."""

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: object) -> str | None:
            path = absolute(thing) if isinstance(thing, Path) else None
            return str(path) if path in shipped else None

        def reducer_override(self, thing: object) -> Any:
            if isinstance(thing, CodeType):  # cloudpickle drops its file name, which findings give
                return marshal.loads, (marshal.dumps(thing),)
            return super().reducer_override(thing)

    packed = io.BytesIO()
    try:
        Packer(packed).dump(jobs)
    except (pickle.PicklingError, TypeError) as error:
        raise UsageError(f"the case function cannot be sent to a worker: {error}") from None
    return packed.getvalue()
