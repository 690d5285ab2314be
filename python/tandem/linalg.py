"""The standard's linear algebra extension, NumPy's norm and lstsq, and PyTorch's matrix_exp."""

from __future__ import annotations

from typing import Literal, NamedTuple, cast

from . import _statistics, ops
from ._core import Array
from ._creation import asarray, call
from ._dtypes import finfo
from ._manipulation import moveaxis, tensordot
from ._types import ArrayLike, Axes, DTypeLike, normal_axes
from .ops import (
    cholesky,
    cross,
    det,
    diagonal,
    eigvals,
    eigvalsh,
    inv,
    matmul,
    matrix_exp,
    matrix_transpose,
    solve,
    svdvals,
    vecdot,
)


class Eig(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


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


def eig(x: ArrayLike, /) -> Eig:
    """Both results are complex, whatever x is."""
    return Eig(*ops.eig(x))


def eigh(x: ArrayLike, /) -> Eigh:
    return Eigh(*ops.eigh(x))


def qr(x: ArrayLike, /, mode: Literal["reduced", "complete"] = "reduced") -> Qr:
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr: mode must be 'reduced' or 'complete', not {mode!r}")
    return Qr(*ops.qr(x, mode == "complete"))


def slogdet(x: ArrayLike, /) -> Slogdet:
    return Slogdet(*ops.slogdet(x))


def svd(x: ArrayLike, /, full_matrices: bool = True) -> Svd:
    return Svd(*ops.svd(x, full_matrices))


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    return ops.outer(x1, x2)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    return _statistics.sum(diagonal(x, offset), axis=-1, dtype=dtype)


def matrix_power(x: ArrayLike, n: int, /) -> Array:
    return ops.matrix_power(x, n)


def matrix_rank(x: ArrayLike, /, *, rtol: float | Array | None = None) -> Array:
    return cast(Array, call("tandem.matrix_rank", x, rtol)) if isinstance(rtol, Array) else ops.matrix_rank(x, rtol)


def pinv(x: ArrayLike, /, *, rtol: float | Array | None = None) -> Array:
    return cast(Array, call("tandem.pinv", x, rtol)) if isinstance(rtol, Array) else ops.pinv(x, rtol)


def vector_norm(x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2) -> Array:
    # The op takes no axes as all of them, so a norm over none is one over a new axis.
    if axis == ():
        return ops.vector_norm(asarray(x)[..., None], ord, -1)
    return ops.vector_norm(x, ord, () if axis is None else axis, keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro") -> Array:
    return ops.matrix_norm(x, ord, keepdims)


def norm(
    x: ArrayLike, /, ord: float | Literal["fro", "nuc"] | None = None, axis: Axes | None = None, keepdims: bool = False
) -> Array:
    """A vector norm over one axis, or a matrix norm over two. With no order it is the root of the sum of squares."""
    if ord is None and axis is None:
        return ops.vector_norm(x, 2, (), keepdims)
    x = asarray(x)
    axes = normal_axes(axis, x.ndim)
    if ord is None and len(axes) in (1, 2):
        return ops.vector_norm(x, 2, axes, keepdims)
    if len(axes) == 1 and ord is not None and not isinstance(ord, str):
        return ops.vector_norm(x, ord, axes, keepdims)
    if len(axes) != 2 or ord is None:
        raise ValueError(f"norm: there is no norm of order {ord!r} over {len(axes)} axes")
    norms = ops.matrix_norm(moveaxis(x, axes, (-2, -1)), ord)
    return ops.expand_dims(norms, axes) if keepdims else norms


class Lstsq(NamedTuple):
    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> Lstsq:
    """NumPy's least squares. For the solution alone, `ops.lstsq` is faster."""
    a, b = asarray(a), asarray(b)
    if a.ndim != 2 or b.ndim not in (1, 2):
        raise ValueError(f"lstsq: a must be a matrix and b a vector or a matrix, not {a.shape} and {b.shape}")
    # NumPy solves in float64 whatever the dtype.
    epsilon = finfo(float).eps
    rtol = epsilon * max(a.shape) if rcond is None else epsilon if rcond < 0 else rcond
    solution = ops.lstsq(a, b, rtol=rtol)
    rank = ops.matrix_rank(a, rtol)
    squares = ops.reshape(ops.reduce_sum(ops.square(abs(b - a @ solution)), 0), -1)
    is_overdetermined = a.shape[0] > a.shape[1] == int(rank)
    return Lstsq(solution, squares if is_overdetermined else squares[:0], rank, ops.svdvals(a))


__all__ = [
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_exp",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "norm",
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
