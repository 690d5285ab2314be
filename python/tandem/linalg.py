"""The standard's linear algebra extension, without eig and eigvals."""

from __future__ import annotations

from typing import Literal, NamedTuple, cast

from . import _statistics, ops
from ._core import Array, DType
from ._creation import call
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
    return ops.outer(x1, x2)


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Array:
    return _statistics.sum(diagonal(x, offset), axis=-1, dtype=dtype)


def matrix_power(x: Array, n: int, /) -> Array:
    return ops.matrix_power(x, n)


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    return cast(Array, call("tandem.matrix_rank", x, rtol)) if isinstance(rtol, Array) else ops.matrix_rank(x, rtol)


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    return cast(Array, call("tandem.pinv", x, rtol)) if isinstance(rtol, Array) else ops.pinv(x, rtol)


def vector_norm(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2) -> Array:
    # The op takes no axes as all of them, so a norm over none is one over a new axis.
    if axis == ():
        return ops.vector_norm(x[..., None], ord, -1)
    return ops.vector_norm(x, ord, () if axis is None else axis, keepdims)


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro") -> Array:
    return ops.matrix_norm(x, ord, keepdims)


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
