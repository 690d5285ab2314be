"""Dtypes, and what the namespace says of itself."""

from __future__ import annotations

import functools
import sys
from dataclasses import dataclass
from typing import Any

from . import _core, ops
from ._core import Array, DType
from ._types import ArrayLike, DTypeLike

_SIGNED = (DType.int8, DType.int16, DType.int32, DType.int64)
_UNSIGNED = (DType.uint8, DType.uint16, DType.uint32, DType.uint64)
# The bits of the fraction, and the greatest exponent.
_FLOATS = {DType.float16: (10, 15), DType.bfloat16: (7, 127), DType.float32: (23, 127), DType.float64: (52, 1023)}
_PARTS = {DType.complex64: DType.float32, DType.complex128: DType.float64}
_KINDS: dict[str, tuple[DType, ...]] = {
    "bool": (DType.bool,),
    "signed integer": _SIGNED,
    "unsigned integer": _UNSIGNED,
    "integral": _SIGNED + _UNSIGNED,
    "real floating": (*_FLOATS,),
    "complex floating": (*_PARTS,),
    "numeric": (*_SIGNED, *_UNSIGNED, *_FLOATS, *_PARTS),
}


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


# Python's types, and NumPy's names and codes.
_SPELLINGS: dict[object, DType] = {
    **{bool: DType.bool, int: DType.int64, float: DType.float64, complex: DType.complex128},
    **{"complex": DType.complex128, "cdouble": DType.complex128, "D": DType.complex128},
    **{"csingle": DType.complex64, "F": DType.complex64},
    **{one.name: one for one in DType},
    **{"float": DType.float64, "double": DType.float64, "single": DType.float32, "half": DType.float16},
    **{"int": DType.int64, "?": DType.bool, "b1": DType.bool, "f": DType.float32, "d": DType.float64},
    **{f"{one.name[0]}{one.itemsize}": one for one in _KINDS["numeric"] if one is not DType.bfloat16},
}


def dtype(spelling: DTypeLike, /) -> DType:
    """The DType of `float`, `int` or `bool`, of a name such as "float32" or "f4", or of NumPy's dtype or type."""
    if isinstance(spelling, DType):
        return spelling
    key: object = spelling
    if (numpy := sys.modules.get("numpy")) is not None:
        is_scalar_type = isinstance(spelling, type) and numpy.generic in spelling.__mro__[1:]
        key = numpy.dtype(spelling).name if is_scalar_type or isinstance(spelling, numpy.dtype) else spelling
    if isinstance(key, str | type) and key in _SPELLINGS:
        return _SPELLINGS[key]
    raise TypeError(f"{spelling!r} is no dtype of Tandem's, which are {', '.join(DType.__members__)}")


as_dtype = dtype


def _dtype_of(x: Any) -> DType:
    if isinstance(x, Array):
        return x.dtype
    # NumPy's arrays and scalars count by their dtypes.
    return as_dtype(x if isinstance(x, type | DType) else getattr(x, "dtype", x))


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """For a complex dtype it describes the parts."""
    given = _dtype_of(type)
    dtype = _PARTS.get(given, given)
    if dtype not in _FLOATS:
        raise TypeError(f"finfo: {dtype} is not a float dtype")
    fraction, exponent = _FLOATS[dtype]
    greatest = (2 - 2.0**-fraction) * 2.0**exponent
    return FloatInfo(8 * dtype.itemsize, 2.0**-fraction, greatest, -greatest, 2.0 ** (1 - exponent), dtype)


def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    dtype = _dtype_of(type)
    if dtype not in _KINDS["integral"]:
        raise TypeError(f"iinfo: {dtype} is not an integer dtype")
    bits = 8 * dtype.itemsize
    least = -(1 << (bits - 1)) if dtype in _SIGNED else 0
    return IntegerInfo(bits, least + (1 << bits) - 1, least, dtype)


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if isinstance(kind, DType):
        return dtype == kind
    if kind not in _KINDS:
        raise ValueError(f"isdtype: the kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    return dtype in _KINDS[kind]


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> DType:
    strong = [
        _dtype_of(x) for x in arrays_and_dtypes if not isinstance(x, int | float | complex) or hasattr(x, "dtype")
    ]
    if not strong:
        raise ValueError("result_type: it needs an array or a dtype")
    dtype = functools.reduce(_core.promote_types, strong)
    for x in arrays_and_dtypes:
        if isinstance(x, int | float | complex):
            dtype = ops.add(ops.fill(0, 0, dtype, device="cpu"), x).dtype
    return dtype


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> bool:
    return _core.promote_types(_dtype_of(from_), as_dtype(to)) is as_dtype(to)


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None) -> Array:
    if not copy and isinstance(x, Array):
        is_there = device is None or _core.device_name(device) == x.device
        if is_there and x.dtype is as_dtype(dtype):
            return x
    return ops.cast(x, dtype, device=device)


class __array_namespace_info__:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        return _core.device_name(None)

    def devices(self) -> tuple[str, ...]:
        return ("cpu", *(f"cuda:{index}" for index in range(_core.device_count())))

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        return {
            "real floating": DType.float64,
            "complex floating": DType.complex128,
            "integral": DType.int64,
            "indexing": DType.int64,
        }

    def dtypes(self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None) -> dict[str, DType]:
        """Those of the standard, which has no 16-bit floats."""
        standard = (dtype for dtype in DType if dtype not in (DType.float16, DType.bfloat16))
        return {dtype.name: dtype for dtype in standard if kind is None or isdtype(dtype, kind)}


def _equals(self: DType, other: Any) -> Any:
    try:
        return self is as_dtype(other)
    except TypeError:
        return NotImplemented


def _in_numpy(self: DType) -> Any:
    return sys.modules["numpy"].dtype(self.name)


for _name, _method in {
    "kind": property(lambda self: "f" if self in _FLOATS else self.name[0]),
    "__call__": lambda self, value, /: sys.modules["tandem"].asarray(value, dtype=self),
    "__eq__": _equals,
    "__numpy_dtype__": property(_in_numpy),
    "__repr__": lambda self: f"tandem.{self.name}",
    "__str__": lambda self: self.name,
}.items():
    setattr(DType, _name, _method)
