"""Dtypes, and what the namespace says of itself."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

from . import _core, ops
from ._core import Array, DType

_SIGNED = (DType.int8, DType.int16, DType.int32, DType.int64)
_UNSIGNED = (DType.uint8, DType.uint16, DType.uint32, DType.uint64)
# The bits of the fraction, and the greatest exponent.
_FLOATS = {DType.float16: (10, 15), DType.bfloat16: (7, 127), DType.float32: (23, 127), DType.float64: (52, 1023)}
_KINDS: dict[str, tuple[DType, ...]] = {
    "bool": (DType.bool,),
    "signed integer": _SIGNED,
    "unsigned integer": _UNSIGNED,
    "integral": _SIGNED + _UNSIGNED,
    "real floating": (*_FLOATS,),
    "complex floating": (),
    "numeric": (*_SIGNED, *_UNSIGNED, *_FLOATS),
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


def _dtype_of(x: DType | Array) -> DType:
    return x.dtype if isinstance(x, Array) else x


def finfo(type: DType | Array, /) -> FloatInfo:
    dtype = _dtype_of(type)
    if dtype not in _FLOATS:
        raise TypeError(f"finfo: {dtype} is not a float dtype")
    fraction, exponent = _FLOATS[dtype]
    greatest = (2 - 2.0**-fraction) * 2.0**exponent
    return FloatInfo(8 * dtype.itemsize, 2.0**-fraction, greatest, -greatest, 2.0 ** (1 - exponent), dtype)


def iinfo(type: DType | Array, /) -> IntegerInfo:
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


def result_type(*arrays_and_dtypes: Array | DType | bool | int | float) -> DType:
    strong = [_dtype_of(x) for x in arrays_and_dtypes if isinstance(x, Array | DType)]
    if not strong:
        raise ValueError("result_type: it needs an array or a dtype")
    dtype = functools.reduce(_core.promote_types, strong)
    for x in arrays_and_dtypes:
        if not isinstance(x, Array | DType):
            dtype = ops.add(ops.fill(0, 0, dtype, device="cpu"), x).dtype
    return dtype


def can_cast(from_: DType | Array, to: DType, /) -> bool:
    return _core.promote_types(_dtype_of(from_), to) == to


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: str | None = None) -> Array:
    if not copy and x.dtype == dtype and (device is None or _core.device_name(device) == x.device):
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
        return {"real floating": DType.float64, "integral": DType.int64, "indexing": DType.int64}

    def dtypes(self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None) -> dict[str, DType]:
        """Those of the standard, which has no 16-bit floats."""
        standard = (dtype for dtype in DType if dtype not in (DType.float16, DType.bfloat16))
        return {dtype.name: dtype for dtype in standard if kind is None or isdtype(dtype, kind)}
