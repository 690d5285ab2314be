"""New arrays, and arrays from other libraries."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal, cast

from . import _core, ops
from ._core import Array, DType, zeros
from ._dtypes import as_dtype, astype, isdtype
from ._numbers import Number
from ._types import ArrayLike, Axes, DTypeLike, as_tuple

DLPACK_CPU, DLPACK_CUDA, DLPACK_MANAGED = 1, 2, 13


def call(
    name: str,
    /,
    *inputs: ArrayLike,
    t: Sequence[float] = (),
    i: Sequence[int] = (),
    b: Sequence[bool] = (),
    d: Sequence[DTypeLike] = (),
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


def _converted(x: Array, dtype: DTypeLike | None, device: str | None, copy: bool | None) -> Array:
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


def asarray(
    obj: Any, /, dtype: DTypeLike | None = None, *, device: str | None = None, copy: bool | None = None
) -> Array:
    """An array of a number or nested lists, or on the memory of an object with a buffer, DLPack or __array__."""
    if isinstance(obj, Array):
        return obj if dtype is None and device is None and not copy else _converted(obj, dtype, device, copy)
    if type(obj) is Number:
        dtype = dtype or (DType.float64 if isinstance(obj, float) else DType.int64)
        filled: Array = call("fill", obj, d=[dtype], device=device)
        return filled
    if (
        type(obj) not in (list, tuple, int, complex)
        and not isinstance(obj, float | str)
        and (shared := _on_memory_of(obj, copy)) is not None
    ):
        return _converted(shared, dtype, device, copy)
    if copy is False:
        raise ValueError(f"asarray: {type(obj).__name__} cannot become an array without a copy")
    if (result := _core.from_lists(obj, dtype, device)) is not None:
        return result
    if not isinstance(obj, Sequence) or isinstance(obj, str):
        raise TypeError(f"asarray: {type(obj).__name__} is no number, sequence or array")
    if not isinstance(obj, list | tuple):
        return asarray(list(obj), dtype=dtype, device=device)
    if not isinstance(obj[0], Array) and _core.has_buffer(obj[0]):
        stacked = _core.stack_buffers(list(obj), asarray(obj[0]))
        if stacked is not None:
            return stored_as(stacked, dtype, device)
    return ops.stack([stored_as(item, dtype) for item in obj], device=device)


def array(obj: Any, /, dtype: DTypeLike | None = None, *, device: str | None = None, copy: bool | None = True) -> Array:
    """As asarray, but by default a copy."""
    return asarray(obj, dtype, device=device, copy=copy)


def copy(x: ArrayLike, /) -> Array:
    return asarray(x, copy=True)


def as_index(part: Any) -> int | Array:
    """A part of a key that is no int, slice or Array, as one of those."""
    if not isinstance(part, bool) and not hasattr(part, "__len__") and hasattr(part, "__index__"):
        return int(operator.index(part))
    try:
        index = asarray(part)
    except (TypeError, OverflowError) as error:
        raise IndexError(f"an index cannot be this {type(part).__name__}") from error
    return astype(index, DType.int64) if index.size == 0 and isinstance(part, list | tuple | range) else index


def stored_as(value: Any, dtype: DTypeLike | None, device: str | None = None) -> Array:
    """As asarray, but an array or a NumPy scalar is not cast: a value that the dtype cannot hold is an error."""
    values = asarray(
        value, dtype=dtype if isinstance(value, int | float | complex | list | tuple) else None, device=device
    )
    if dtype is None or values.dtype is as_dtype(dtype):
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
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    if stop is None:
        start, stop = 0, start
    try:
        start, stop, step = map(operator.index, cast("tuple[int, ...]", (start, stop, step)))
    except TypeError:
        result: Array = call("tandem.range", t=(start, stop, step), d=(dtype or DType.float64,), device=device)
        return result
    if max(abs(start), abs(stop), abs(step)) < 1 << 63:
        return ops.range(start, stop, step, dtype, device=device)
    # Past int64, integers are computed modulo 2^64.
    positions = ops.range(0, len(range(start, stop, step)), dtype=DType.uint64, device=device)
    if dtype is not None and isdtype(as_dtype(dtype), "real floating"):
        return astype(positions * float(step) + float(start), dtype)
    if positions.size > 0:
        asarray([start, start + step * (positions.size - 1)], dtype=dtype or DType.int64)
    return astype(positions * (step % (1 << 64)) + start % (1 << 64), dtype or DType.int64)


def _require_numbers(*ends: object) -> None:
    if any(getattr(end, "ndim", 0) > 0 for end in ends):
        raise TypeError("start and stop must be numbers, and not arrays with axes")


def _is_complex(value: object) -> bool:
    return isinstance(value, complex) or getattr(getattr(value, "dtype", None), "kind", None) == "c"


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Array:
    _require_numbers(start, stop)
    if not (_is_complex(start) or _is_complex(stop) or (dtype is not None and as_dtype(dtype).kind == "c")):
        return ops.lin_space(
            cast(float, start), cast(float, stop), num, dtype or DType.float64, endpoint, device=device
        )
    ends, dtype = (complex(start), complex(stop)), dtype or DType.complex128
    result: Array = call("tandem.lin_space", *ends, num=num, dtype=dtype, endpoint=endpoint, device=device)
    return result


def logspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    _require_numbers(start, stop)
    if not endpoint:
        return logspace(start, stop, num + 1, True, base, dtype, device=device)[:-1]
    result: Array = call("tandem.logspace", t=(start, stop, base), i=(num,), d=(dtype or DType.float64,), device=device)
    return result


def full(shape: Axes, fill_value: complex, dtype: DTypeLike | None = None, *, device: str | None = None) -> Array:
    result: Array = call("tandem.fill", stored_as(fill_value, dtype, device), i=as_tuple(shape))
    return result


def full_like(
    x: ArrayLike, /, fill_value: complex, dtype: DTypeLike | None = None, *, device: str | None = None
) -> Array:
    x = asarray(x)
    return full(x.shape, fill_value, dtype=dtype or x.dtype, device=device or x.device)


def zeros_like(x: ArrayLike, /, dtype: DTypeLike | None = None, *, device: str | None = None) -> Array:
    return ops.zeros_as(x, dtype, device=device)


def ones_like(x: ArrayLike, /, dtype: DTypeLike | None = None, *, device: str | None = None) -> Array:
    return ops.ones_as(x, dtype, device=device)


# Python is never shown what memory held before.
empty = zeros
empty_like = zeros_like


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: DTypeLike | None = None, *, device: str | None = None
) -> Array:
    n_cols = n_rows if n_cols is None else n_cols
    return ops.eye(n_rows, n_cols, max(-n_rows, min(k, n_cols)), dtype or DType.float64, device=device)


def identity(n: int, dtype: DTypeLike | None = None, *, device: str | None = None) -> Array:
    return eye(n, dtype=dtype, device=device)


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}")
    return ops.meshgrid(arrays, indexing == "xy") if arrays else ()
