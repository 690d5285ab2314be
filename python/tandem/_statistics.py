"""The standard's reductions and scans."""

from __future__ import annotations

from collections.abc import Callable

from . import ops
from ._core import Array, DType
from ._dtypes import astype
from ._types import Axes, normal_axes


def _reduced(op: Callable[..., Array], x: Array, axis: Axes | None, keepdims: bool, **others: float) -> Array:
    return op(x, () if axis is None else axis, keepdims, no_axes_means_none=axis is not None, **others)


def _in_dtype(x: Array, dtype: DType | None) -> Array:
    return x if dtype is None else astype(x, dtype, copy=False)


def sum(x: Array, /, *, axis: Axes | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    return _in_dtype(_reduced(ops.reduce_sum, _in_dtype(x, dtype), axis, keepdims), dtype)


def prod(x: Array, /, *, axis: Axes | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    return _in_dtype(_reduced(ops.reduce_prod, _in_dtype(x, dtype), axis, keepdims), dtype)


def mean(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_mean, x, axis, keepdims)


def max(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_max, x, axis, keepdims)


def min(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_min, x, axis, keepdims)


def var(x: Array, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_variance, x, axis, keepdims, correction=correction)


def std(x: Array, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_stdev, x, axis, keepdims, correction=correction)


def all(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.all, x, axis, keepdims)


def any(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.any, x, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.count_nonzero, x, axis, keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.argmax, x, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    return _reduced(ops.argmin, x, axis, keepdims)


def _scanned(op: Callable[..., Array], x: Array, axis: int | None, dtype: DType | None, initial: int | None) -> Array:
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of rank {x.ndim} needs an axis")
    x = ops.reshape(x, -1) if x.ndim == 0 else x
    (along,) = normal_axes(axis or 0, x.ndim)
    result = _in_dtype(op(_in_dtype(x, dtype), axis=along), dtype)
    widths = [int(place == 2 * along) for place in range(2 * x.ndim)]
    return result if initial is None else ops.pad(result, widths, value=initial)


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DType | None = None, include_initial: bool = False
) -> Array:
    return _scanned(ops.cumsum, x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DType | None = None, include_initial: bool = False
) -> Array:
    return _scanned(ops.cumprod, x, axis, dtype, 1 if include_initial else None)


def diff(
    x: Array, /, *, axis: int = -1, n: int = 1, prepend: Array | None = None, append: Array | None = None
) -> Array:
    if prepend is None and append is not None:
        prepend = x[(slice(None),) * normal_axes(axis, x.ndim)[0] + (slice(0),)]
    return ops.diff(x, n, axis, prepend, append)
