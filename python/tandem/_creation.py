"""New arrays, and arrays from other libraries."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal, cast

from . import _core, ops
from ._core import Array, DType
from ._dtypes import astype, isdtype
from ._types import ArrayLike, Axes, as_tuple

DLPACK_CPU, DLPACK_CUDA, DLPACK_MANAGED = 1, 2, 13


def call(
    name: str,
    /,
    *inputs: ArrayLike,
    t: Sequence[float] = (),
    i: Sequence[int] = (),
    b: Sequence[bool] = (),
    d: Sequence[DType] = (),
    s: Sequence[str] = (),
    out: Array | Sequence[Array] | None = None,
    device: str | None = None,
    **arguments: Any,
) -> Any:
    """Runs any op, a plug-in's too, and returns its result, or a tuple of several.

    Give its arguments by name, as in `call("top_k", x, k=3)`, or as lists by kind: `t` holds its tArgs, `i` its
    iArgs, and so on.
    """
    return _core.call(name, inputs, (t, i, b, d, s), arguments, out, device)


def _converted(x: Array, dtype: DType | None, device: str | None, copy: bool | None) -> Array:
    result = astype(x, dtype or x.dtype, copy=bool(copy), device=device)
    if copy is False and result is not x:
        raise ValueError(f"{x.dtype} on {x.device} cannot become {result.dtype} on {result.device} without a copy")
    return result


def _on_memory_of(obj: Any, copy: bool | None) -> Array | None:
    """It copies only what cannot be shared. None for an object that is no library's array."""
    dtype = getattr(obj, "dtype", None)
    # NumPy's scalar dates show their bytes as a vector.
    if getattr(dtype, "kind", None) in ("m", "M"):
        raise TypeError("asarray: dates and times are not supported")
    # The buffer protocol has no bfloat16, and nor has NumPy's DLPack.
    is_bfloat16 = getattr(dtype, "kind", None) == "V" and str(dtype) == "bfloat16"
    if is_bfloat16 and hasattr(obj, "__array_interface__"):
        return _core.from_buffer(obj.view("uint16"), copy is not False)._reinterpreted(DType.bfloat16)
    has_dlpack = hasattr(obj, "__dlpack__")
    if _core.has_buffer(obj) and not (has_dlpack and (is_bfloat16 or obj.__dlpack_device__()[0] != DLPACK_CPU)):
        return _core.from_buffer(obj, copy is not False)
    if has_dlpack:
        return from_dlpack(obj, copy=None if copy else copy)
    if hasattr(obj, "__array__"):
        return _on_memory_of(obj.__array__(copy=False) if copy is False else obj.__array__(), copy)
    return None


def asarray(obj: Any, /, *, dtype: DType | None = None, device: str | None = None, copy: bool | None = None) -> Array:
    """An array of a number or nested lists, or on the memory of an object with a buffer, DLPack or __array__."""
    if isinstance(obj, Array):
        return _converted(obj, dtype, device, copy)
    if not isinstance(obj, float | str) and (shared := _on_memory_of(obj, copy)) is not None:
        return _converted(shared, dtype, device, copy)
    if copy is False:
        raise ValueError(f"asarray: {type(obj).__name__} cannot become an array without a copy")
    if (result := _core.from_lists(obj, dtype, device)) is not None:
        return result
    if not isinstance(obj, Sequence) or isinstance(obj, str):
        raise TypeError(f"asarray: {type(obj).__name__} is no real number, sequence or array")
    if not isinstance(obj, list | tuple):
        return asarray(list(obj), dtype=dtype, device=device)
    return ops.stack([stored_as(item, dtype) for item in obj], device=device)


def stored_as(value: Any, dtype: DType | None, device: str | None = None) -> Array:
    """As asarray, but an array or a NumPy scalar is not cast: a value that the dtype cannot hold is an error."""
    values = asarray(value, dtype=dtype if isinstance(value, int | float | list | tuple) else None, device=device)
    if dtype is None or values.dtype == dtype:
        return values
    return ops.assign(ops.broadcast_to(ops.fill((), 0, dtype, device=values.device), values.shape), values)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """An array on the memory of another library's."""
    if not isinstance(x, Array):
        kind, index = x.__dlpack_device__()
        stream = {"stream": _core.stream_of(index)} if kind in (DLPACK_CUDA, DLPACK_MANAGED) and device != "cpu" else {}
        where = {"dl_device": (DLPACK_CPU, 0)} if device == "cpu" else stream
        try:
            capsule = x.__dlpack__(max_version=(1, 1), copy=None if copy else copy, **where)
        except TypeError:
            capsule = x.__dlpack__(**stream)
        try:
            x = _core.from_capsule(capsule, copy is not False)
        except (TypeError, ValueError, RuntimeError) as error:
            raise BufferError(str(error)) from None
    return _converted(x, None, device, copy)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: str | None = None,
) -> Array:
    if stop is None:
        start, stop = 0, start
    try:
        start, stop, step = (operator.index(cast(int, value)) for value in (start, stop, step))
    except TypeError:
        result: Array = call("tandem.range", t=(start, stop, step), d=(dtype or DType.float64,), device=device)
        return result
    if max(abs(start), abs(stop), abs(step)) < 1 << 63:
        return ops.range(start, stop, step, dtype, device=device)
    # Past int64, integers are computed modulo 2^64.
    positions = ops.range(0, len(range(start, stop, step)), dtype=DType.uint64, device=device)
    if dtype is not None and isdtype(dtype, "real floating"):
        return astype(positions * float(step) + float(start), dtype)
    if positions.size > 0:
        asarray([start, start + step * (positions.size - 1)], dtype=dtype or DType.int64)
    return astype(positions * (step % (1 << 64)) + start % (1 << 64), dtype or DType.int64)


def linspace(
    start: float,
    stop: float,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: str | None = None,
    endpoint: bool = True,
) -> Array:
    return ops.lin_space(start, stop, num, dtype or DType.float64, endpoint, device=device)


def full(shape: Axes, fill_value: float, *, dtype: DType | None = None, device: str | None = None) -> Array:
    result: Array = call("tandem.fill", stored_as(fill_value, dtype, device), i=as_tuple(shape))
    return result


def zeros(shape: Axes, *, dtype: DType | None = None, device: str | None = None) -> Array:
    return ops.fill(shape, 0, dtype or DType.float64, device=device)


def ones(shape: Axes, *, dtype: DType | None = None, device: str | None = None) -> Array:
    return ops.fill(shape, 1, dtype or DType.float64, device=device)


def full_like(x: Array, /, fill_value: float, *, dtype: DType | None = None, device: str | None = None) -> Array:
    return full(x.shape, fill_value, dtype=dtype or x.dtype, device=device or x.device)


def zeros_like(x: Array, /, *, dtype: DType | None = None, device: str | None = None) -> Array:
    return ops.zeros_as(x, dtype, device=device)


def ones_like(x: Array, /, *, dtype: DType | None = None, device: str | None = None) -> Array:
    return ops.ones_as(x, dtype, device=device)


# Python is never shown what memory held before.
empty = zeros
empty_like = zeros_like


def eye(
    n_rows: int, n_cols: int | None = None, /, *, k: int = 0, dtype: DType | None = None, device: str | None = None
) -> Array:
    n_cols = n_rows if n_cols is None else n_cols
    return ops.eye(n_rows, n_cols, max(-n_rows, min(k, n_cols)), dtype or DType.float64, device=device)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}")
    return ops.meshgrid(arrays, indexing == "xy") if arrays else ()
