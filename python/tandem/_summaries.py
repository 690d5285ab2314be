"""NumPy's summaries of data: reductions that skip NaNs, quantiles, histograms and covariances."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import ops
from ._core import Array
from ._creation import asarray
from ._manipulation import atleast_2d
from ._types import ArrayLike, Axes


def _over(op: Callable[..., Array], x: ArrayLike, axis: Axes | None, keepdims: bool, **others: Any) -> Array:
    # The ops take no axes as all of them, so a reduction over none is one over a new axis.
    if axis == ():
        return op(asarray(x)[..., None], axes=-1, **others)
    return op(x, axes=() if axis is None else axis, keep_dims=keepdims, **others)


def nansum(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nansum, x, axis, keepdims)


def nanprod(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanprod, x, axis, keepdims)


def nanmean(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanmean, x, axis, keepdims)


def nanmax(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanmax, x, axis, keepdims)


def nanmin(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanmin, x, axis, keepdims)


def nanargmax(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanargmax, x, axis, keepdims)


def nanargmin(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanargmin, x, axis, keepdims)


def median(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.median, x, axis, keepdims)


def nanmedian(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanmedian, x, axis, keepdims)


def nanvar(x: ArrayLike, /, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    return _over(ops.nanvar, x, axis, keepdims, correction=ddof)


def nanstd(x: ArrayLike, /, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    return _over(ops.nanstd, x, axis, keepdims, correction=ddof)


def quantile(x: ArrayLike, /, q: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.quantile, x, axis, keepdims, q=q)


def percentile(x: ArrayLike, /, q: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.percentile, x, axis, keepdims, q=q)


def nanquantile(x: ArrayLike, /, q: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanquantile, x, axis, keepdims, q=q)


def nanpercentile(x: ArrayLike, /, q: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _over(ops.nanpercentile, x, axis, keepdims, q=q)


def histogram_bin_edges(x: ArrayLike, /, bins: ArrayLike = 10, range: tuple[float, float] | None = None) -> Array:
    """`bins` is the number of equal bins over the range, or their edges."""
    if isinstance(bins, str):
        raise NotImplementedError(f"bins must be a number or the edges, not the rule {bins!r}")
    given = asarray(bins)
    return given if given.ndim > 0 else ops.histogram_bin_edges(x, given.__index__(), *(() if range is None else range))


def histogram(
    x: ArrayLike,
    /,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The counts, and the edges of their bins."""
    edges = histogram_bin_edges(x, bins, range)
    return ops.histogram(x, edges, weights, bool(density)), edges


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    return ops.bincount(x, minlength, weights)


def _variables(x: ArrayLike, y: ArrayLike | None, rowvar: bool) -> Array:
    """A row for each variable."""
    parts = [asarray(one) for one in (x, y) if one is not None]
    rows = [atleast_2d(part) if rowvar or part.ndim < 2 else part.T for part in parts]
    return rows[0] if y is None else ops.concat(rows)


def cov(
    x: ArrayLike, /, y: ArrayLike | None = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Array:
    return ops.cov(_variables(x, y, rowvar), True, int(not bias) if ddof is None else ddof)


def corrcoef(x: ArrayLike, /, y: ArrayLike | None = None, rowvar: bool = True) -> Array:
    return ops.corrcoef(_variables(x, y, rowvar))
