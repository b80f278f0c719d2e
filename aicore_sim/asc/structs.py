"""pyasc's structs, in which a host gives its kernel a tiling."""

import copy
import ctypes
from typing import Any, ClassVar, Self

import numpy as np

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.scalars import from_bytes, to_bytes
from aicore_sim.asc.declarations import public


@public
class Field:
    """A number in a Struct. One with no default has to be given."""

    def __init__(
        self, dtype: DataType, default: Any = None, name: str | None = None, enum: str | None = None
    ) -> None:
        self.dtype, self.default = data_type(dtype), default
        self.c_type: Any = np.ctypeslib.as_ctypes_type(f"u{self.dtype.size}")

    def held(self, value: Any) -> Any:
        """What the field makes of a value."""
        return from_bytes(to_bytes(value, self.dtype), self.dtype)

    def packed(self, value: Any) -> Any:
        return self.c_type.from_buffer_copy(to_bytes(value, self.dtype))


@public
class StructField(Field):
    """A Struct inside another."""

    def __init__(
        self, struct_cls: type["Struct"], default: Any = None, name: str | None = None
    ) -> None:
        self.struct, self.default, self.c_type = struct_cls, default, struct_cls.c_type

    def held(self, value: Any) -> Any:
        if not isinstance(value, self.struct):
            raise TypeError(f"the field holds a {self.struct.__name__}, not {value!r}")
        return value.create_local()

    def packed(self, value: Any) -> Any:
        return self.c_type.from_buffer_copy(value.pack())


@public
class Struct:
    """A base for structs, whose class attributes are Fields and StructFields."""

    struct_fields: ClassVar[dict[str, Field]] = {}
    c_type: ClassVar[type[ctypes.Structure]]

    def __init_subclass__(cls, pack: int = 8) -> None:
        own = {name: each for name, each in vars(cls).items() if isinstance(each, Field)}
        cls.struct_fields = cls.struct_fields | own
        layout = [(name, each.c_type) for name, each in cls.struct_fields.items()]
        members = {"_pack_": pack, "_layout_": "ms", "_fields_": layout}
        cls.c_type = type(cls.__name__, (ctypes.Structure,), members)

    def __init__(self, **fields: Any) -> None:
        if unknown := fields.keys() - self.struct_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        for name, field in self.struct_fields.items():
            value = fields.get(name, field.default)
            if value is None and isinstance(field, StructField):
                value = field.struct()
            if value is None:
                raise TypeError(f"{type(self).__name__} needs a value for {name!r}")
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self.struct_fields.get(name)
        super().__setattr__(name, field.held(value) if field else value)

    def create_local(self) -> Self:
        """A copy."""
        return copy.deepcopy(self)

    def pack(self) -> bytes:
        """Its bytes, as C lays them out."""
        values = (field.packed(getattr(self, name)) for name, field in self.struct_fields.items())
        return bytes(self.c_type(*values))
