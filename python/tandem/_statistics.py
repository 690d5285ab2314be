"""The standard's reductions and scans, with NumPy's positional axes and spellings."""

from __future__ import annotations

from collections.abc import Callable

from . import ops
from ._core import Array
from ._creation import asarray
from ._types import ArrayLike, Axes, DTypeLike, normal_axes


def sum(x: ArrayLike, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    return ops.reduce_sum(x, () if axis is None else axis, keepdims, axis is not None, dtype)


def mean(x: ArrayLike, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    return ops.reduce_mean(x, () if axis is None else axis, keepdims, axis is not None, dtype)


def prod(x: ArrayLike, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    return asarray(ops.reduce_prod(asarray(x, dtype), () if axis is None else axis, keepdims, axis is not None), dtype)


def var(
    x: ArrayLike, /, axis: Axes | None = None, *, correction: float = 0.0, ddof: float = 0.0, keepdims: bool = False
) -> Array:
    """The divisor is the count less `correction`, which NumPy also calls `ddof`."""
    return ops.reduce_variance(
        x, () if axis is None else axis, keepdims, False, axis is not None, _either(correction, ddof)
    )


def std(
    x: ArrayLike, /, axis: Axes | None = None, *, correction: float = 0.0, ddof: float = 0.0, keepdims: bool = False
) -> Array:
    """The divisor is the count less `correction`, which NumPy also calls `ddof`."""
    return ops.reduce_stdev(
        x, () if axis is None else axis, keepdims, False, axis is not None, _either(correction, ddof)
    )


def _either(correction: float, ddof: float) -> float:
    if correction and ddof:
        raise ValueError("give correction or ddof, and not both")
    return correction or ddof


def max(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.reduce_max(x, () if axis is None else axis, keepdims, axis is not None)


def min(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.reduce_min(x, () if axis is None else axis, keepdims, axis is not None)


def all(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.all(x, () if axis is None else axis, keepdims, axis is not None)


def any(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.any(x, () if axis is None else axis, keepdims, axis is not None)


def count_nonzero(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.count_nonzero(x, () if axis is None else axis, keepdims, axis is not None)


def argmax(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.argmax(x, () if axis is None else axis, keepdims, axis is not None)


def argmin(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.argmin(x, () if axis is None else axis, keepdims, axis is not None)


def _scanned(
    op: Callable[..., Array], x: ArrayLike, axis: int | None, dtype: DTypeLike | None, initial: int | None
) -> Array:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of rank {x.ndim} needs an axis")
    x = ops.reshape(x, -1) if x.ndim == 0 else x
    (along,) = normal_axes(axis or 0, x.ndim)
    result = asarray(op(asarray(x, dtype), axis=along), dtype)
    widths = [int(place == 2 * along) for place in range(2 * x.ndim)]
    return result if initial is None else ops.pad(result, widths, value=initial)


def cumulative_sum(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    return _scanned(ops.cumsum, x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    return _scanned(ops.cumprod, x, axis, dtype, 1 if include_initial else None)


def cumsum(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Without an axis it runs through all the elements, and gives a vector."""
    result = asarray(ops.cumsum(asarray(x, dtype), axis), dtype)
    return ops.reshape(result, -1) if axis is None else result


def cumprod(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Without an axis it runs through all the elements, and gives a vector."""
    result = asarray(ops.cumprod(asarray(x, dtype), axis), dtype)
    return ops.reshape(result, -1) if axis is None else result


def cummax(x: ArrayLike, /, axis: int | None = None) -> Array:
    """NumPy's maximum.accumulate. Without an axis it runs through all the elements, and gives a vector."""
    return ops.reshape(ops.cummax(x), -1) if axis is None else ops.cummax(x, axis)


def cummin(x: ArrayLike, /, axis: int | None = None) -> Array:
    """NumPy's minimum.accumulate. Without an axis it runs through all the elements, and gives a vector."""
    return ops.reshape(ops.cummin(x), -1) if axis is None else ops.cummin(x, axis)


def diff(
    x: ArrayLike, /, n: int = 1, axis: int = -1, prepend: ArrayLike | None = None, append: ArrayLike | None = None
) -> Array:
    if prepend is None and append is not None:
        x = asarray(x)
        prepend = x[(slice(None),) * normal_axes(axis, x.ndim)[0] + (slice(0),)]
    before, after = (None if one is None else asarray(one) for one in (prepend, append))
    return ops.diff(x, n, axis, before, after)
