"""A kernel's argument: one annotated class gives its packed bytes and its CUDA fields."""

import struct
import typing
from collections.abc import Callable
from functools import cached_property
from operator import index
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self, TypeVar, get_args

import numpy as np

T = TypeVar("T", bound=np.generic)

#: A contiguous array on the card. `Annotated[..., "Name"]` gives any field another CUDA type.
Buffer = np.ndarray[Any, np.dtype[T]]
Offsets = Annotated[Buffer[np.int32 | np.int64], "Offset"]
Scalars = Annotated[Buffer[np.inexact], "Scalar"]
Unsigned = Annotated[int, "unsigned"]
Int64 = Annotated[int, "i64"]
Float32 = Annotated[float, "float"]

_POINTER = struct.Struct("Q")
_CODES = {"int": "i", "unsigned": "I", "i64": "q", "u64": "Q", "float": "f", "double": "d"}
_NAMES: dict[Any, str] = {int: "int", float: "double", np.float64: "double", np.bool_: "bool"}
_NAMES |= {np.int32: "int", np.uint32: "unsigned", np.int64: "i64", np.uint64: "u64"}
_NAMES |= {np.float32: "float", np.uint8: "unsigned char"}


class Scratch(Protocol):
    """Untyped memory on the card, which only kernels read."""

    ptr: int

    def __add__(self, offset: int) -> "Scratch": ...


class _Field(NamedTuple):
    declaration: str  # With {} for its name.
    layout: struct.Struct
    alignment: int
    packed: Callable[[Any], Any]
    null: int | bytes = 0


def address(array: Any) -> int:
    return array.data.ptr


def _checked_address(element: Any) -> Callable[[Any], int]:
    """CuPy checks nothing, and mypy cannot see the dtypes that CuPy's functions return."""

    def packed(array: Any) -> int:
        if not issubclass(array.dtype.type, element) or not array.flags.c_contiguous:
            raise TypeError(f"it takes contiguous {element}, and got {array.dtype}")
        return address(array)

    return packed


def _field(hint: Any, name: str = "", length: int = 0) -> _Field:
    origin, parts = typing.get_origin(hint), get_args(hint)
    if origin in (typing.Union, UnionType):
        return _field(*(part for part in parts if part is not NoneType))
    if origin is Annotated:
        return _field(*parts)
    if origin is list:
        one = _field(parts[0], name)

        def packed(items: list[Any]) -> bytes:
            return np.fromiter(map(one.packed, items), np.uint64).tobytes()

        return _Field(f"{one.declaration}[{length}]", struct.Struct(f"{8 * length}s"), 8, packed)
    if origin is np.ndarray:
        element = get_args(parts[1])[0]
        return _Field(f"{name or _NAMES[element]}* {{}}", _POINTER, 8, _checked_address(element))
    if hint is Scratch:
        return _Field(f"{name}* {{}}", _POINTER, 8, lambda scratch: scratch.ptr)
    if issubclass(hint, Struct):
        layout = struct.Struct(f"{hint.size}s")
        return _Field(
            f"{hint.__name__.removesuffix('Args')} {{}}", layout, hint.alignment, _frozen, b""
        )
    layout = struct.Struct(_CODES[name or _NAMES[hint]])
    return _Field(
        f"{name or _NAMES[hint]} {{}}", layout, layout.size, index if hint is int else hint
    )


def _frozen(part: "Struct") -> bytes:
    """The outer struct has a copy, so a later change to the part must fail, and not be lost."""
    packed = vars(part)["_packed"] = bytes(part._packed)
    return packed


def _setter(name: str, field: _Field, offset: int) -> Callable[["Struct", Any], None]:
    """A small search spends a good part of its time here, so all is looked up beforehand."""
    pack_into, packed, null, is_part = (
        field.layout.pack_into,
        field.packed,
        field.null,
        field.packed is _frozen,
    )

    def set_field(job: "Struct", value: Any) -> None:
        state = job.__dict__
        try:
            pack_into(state["_packed"], offset, null if value is None else packed(value))
        except TypeError as error:
            raise TypeError(f"{type(job).__name__}.{name}: {error}") from None
        state[name] = value
        if is_part and value and not value.macros <= job.macros:
            state["macros"] = job.macros | value.macros if job.macros else value.macros

    return set_field


@typing.dataclass_transform(kw_only_default=True)
class Struct:
    """`FIELDS(NameArgs)` in CUDA declares the fields of the subclass of that name.

    An instance keeps its arrays alive.
    """

    by_name: ClassVar[dict[str, type["Struct"]]] = {}
    size: ClassVar[int]
    alignment: ClassVar[int]
    _fields: ClassVar[dict[str, tuple[_Field, int]]]  # With their offsets.
    _setters: ClassVar[dict[str, Callable[["Struct", Any], None]]]
    _dtype: ClassVar[np.dtype]
    macros: frozenset[str] = frozenset()  # That the kernel is compiled with.
    _packed: bytearray

    def __init_subclass__(cls) -> None:
        if Struct.by_name.get(cls.__name__, cls).__module__ != cls.__module__:
            raise TypeError(f"there is already a struct {cls.__name__}; choose another name")
        cls._fields, end = {}, 0
        for name, hint in typing.get_type_hints(cls, include_extras=True).items():
            if name not in Struct.__annotations__:
                if getattr(cls, name, None):
                    raise TypeError(f"{cls.__name__}.{name} can only default to 0 or None")
                field = _field(hint)
                end += -end % field.alignment
                cls._fields[name], end = (field, end), end + field.layout.size
        cls.alignment = max(field.alignment for field, _ in cls._fields.values())
        cls.size, Struct.by_name[cls.__name__] = end + -end % cls.alignment, cls
        cls._setters = {name: _setter(name, *place) for name, place in cls._fields.items()}
        cls._dtype = np.dtype((np.void, cls.size))

    @classmethod
    def declarations(cls) -> str:
        return "; ".join(field.declaration.format(name) for name, (field, _) in cls._fields.items())

    @classmethod
    def unpack(cls, memory: Any) -> list[Any]:
        """The numbers that a kernel has written to host memory."""
        return [field.layout.unpack_from(memory, at)[0] for field, at in cls._fields.values()]

    def __init__(self, **values: Any) -> None:
        self.__dict__["_packed"], setters = bytearray(self.size), self._setters
        for name, value in values.items():
            setters[name](self, value)

    def _set(self, name: str, value: Any) -> None:
        if self.__dict__.get(name, self) is not value:
            self._setters[name](self, value)

    if not typing.TYPE_CHECKING:  # To mypy, this would make any name a field.
        __setattr__ = _set

    def define(self, **macros: object) -> Self:
        """Choose the kernel's variant. The macros of a part count for the whole."""
        vars(self)["macros"] = self.macros.union(f"{name}={macros[name]}" for name in macros)
        return self

    def copy(self) -> Self:
        other = object.__new__(type(self))
        (state := other.__dict__).update(self.__dict__)
        state["_packed"] = packed = bytearray(self._packed)
        state["argument"] = np.frombuffer(packed, self._dtype)
        return other

    @cached_property
    def argument(self) -> np.ndarray:
        """CuPy passes an array of one item by value."""
        return np.frombuffer(self._packed, self._dtype)
