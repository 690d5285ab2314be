"""The standard's linear algebra extension, without eig and eigvals."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from . import _statistics, ops
from ._core import Array, DType
from ._dtypes import astype, finfo, isdtype
from ._manipulation import tensordot
from ._types import Axes
from .ops import cholesky, cross, det, diagonal, eigvalsh, inv, matmul, matrix_transpose, solve, svdvals, vecdot


class Eigh(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class Qr(NamedTuple):
    Q: Array
    R: Array


class Slogdet(NamedTuple):
    sign: Array
    logabsdet: Array


class Svd(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def eigh(x: Array, /) -> Eigh:
    return Eigh(*ops.eigh(x))


def qr(x: Array, /, *, mode: Literal["reduced", "complete"] = "reduced") -> Qr:
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr: mode must be 'reduced' or 'complete', not {mode!r}")
    return Qr(*ops.qr(x, mode == "complete"))


def slogdet(x: Array, /) -> Slogdet:
    return Slogdet(*ops.slogdet(x))


def svd(x: Array, /, *, full_matrices: bool = True) -> Svd:
    return Svd(*ops.svd(x, full_matrices))


def outer(x1: Array, x2: Array, /) -> Array:
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"outer: it takes two vectors, not shapes {x1.shape} and {x2.shape}")
    return x1[:, None] * x2


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Array:
    return _statistics.sum(diagonal(x, offset), axis=-1, dtype=dtype)


def matrix_power(x: Array, n: int, /) -> Array:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"matrix_power: shape {x.shape} has no square matrices")
    if n == 0:
        return ops.assign(x, ops.eye(x.shape[-1], dtype=x.dtype, device=x.device))
    base = inv(x) if n < 0 else x
    result = astype(base, base.dtype)
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result


def _counting(x: Array, values: Array, rtol: float | Array | None) -> Array:
    """Which singular values are above rtol times the greatest."""
    if rtol is None:
        # The larger of two errors: that of an SVD in float64, and that of rounding the matrix itself.
        rounding = finfo(DType.float32).eps if x.dtype.itemsize < 8 and isdtype(x.dtype, "real floating") else 0
        rtol = max(max(x.shape[-2:]) * finfo(DType.float64).eps, min(x.shape[-2:]) * rounding)
    return values > values[..., :1] * (rtol[..., None] if isinstance(rtol, Array) else rtol)


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    wide = astype(x, DType.float64, copy=False)
    values = svdvals(wide)
    if ops.any(ops.isinf(values)):
        values = ops.select(ops.isinf(values[..., :1]), svdvals(wide * 2.0**-32), values)
    if ops.any(ops.isnan(values)):
        raise ValueError("matrix_rank: a matrix has a NaN or an infinity")
    return ops.count_nonzero(_counting(x, values, rtol), -1)


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    if not isinstance(rtol, Array):
        return ops.pinv(x, rtol)
    u, s, vh = ops.svd(astype(x, DType.float64, copy=False), False)
    inverse = vh.mT @ (ops.reciprocal(ops.select(_counting(x, s, rtol), s, math.inf))[..., None] * u.mT)
    return astype(inverse, x.dtype, copy=False) if isdtype(x.dtype, "real floating") else inverse


def _greatest(sizes: Array, axis: Axes | None, keepdims: bool = False) -> Array:
    """The greatest of no sizes is 0."""
    return (_statistics.max if sizes.size else _statistics.sum)(sizes, axis=axis, keepdims=keepdims)


def vector_norm(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2) -> Array:
    ord = float(ord)
    if ord in (1, 2):
        return _statistics._reduced(ops.reduce_norm1 if ord == 1 else ops.reduce_norm2, x, axis, keepdims)
    sizes = abs(x if isdtype(x.dtype, "real floating") else astype(x, DType.float64))
    if ord == 0:
        return astype(_statistics.count_nonzero(x, axis=axis, keepdims=keepdims), sizes.dtype)
    if ord == math.inf:
        return _greatest(sizes, axis, keepdims)
    if ord == -math.inf:
        return _statistics.min(sizes, axis=axis, keepdims=keepdims)
    # A small order spreads the terms and the root beyond float32's range.
    if sizes.dtype.itemsize < (wide := DType.float64 if abs(ord) < 1 else DType.float32).itemsize:
        return astype(vector_norm(astype(x, wide), axis=axis, keepdims=keepdims, ord=ord), x.dtype)
    # The largest term is scaled to 1, so that no power overflows.
    scale = (
        _greatest(sizes, axis, True) if ord > 0 or not sizes.size else _statistics.min(sizes, axis=axis, keepdims=True)
    )
    scale = ops.stop_gradient(ops.select(ops.isfinite(scale) & (scale > 0), scale, 1))
    norms = _statistics.sum((sizes / scale) ** ord, axis=axis, keepdims=keepdims) ** (1 / ord)
    return norms * ops.reshape(scale, norms.shape)


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro") -> Array:
    if ord == "fro":
        result = ops.reduce_norm2(x, (-2, -1))
    elif ord == "nuc":
        result = ops.reduce_sum(svdvals(x), -1)
    elif ord in (1, -1, 2, -2, math.inf, -math.inf):
        sizes = svdvals(x) if abs(ord) == 2 else ops.reduce_norm1(x, -2 if abs(ord) == 1 else -1)
        result = _greatest(sizes, -1) if ord > 0 else ops.reduce_min(sizes, -1)
    else:
        raise ValueError(f"matrix_norm: there is no norm of order {ord!r}")
    return result[..., None, None] if keepdims else result


__all__ = [
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eigh",
    "eigvalsh",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]
