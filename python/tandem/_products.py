"""NumPy's products and diagonals, where their arguments differ from the ops' and the standard's."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._creation import asarray
from ._manipulation import moveaxis
from ._statistics import sum
from ._types import ArrayLike, DTypeLike


def outer(a: ArrayLike, b: ArrayLike) -> Array:
    """The products of each element of a with each of b, whatever their shapes."""
    return ops.outer(ops.reshape(a, -1), ops.reshape(b, -1))


def dot(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """The sums of products over a's last axis and b's last but one. As in NumPy, a number promotes as an array does."""
    return ops.dot(asarray(a), asarray(b), out=out)


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sums of products over the last axes."""
    return ops.tensordot(a, b, (-1, -1)) if asarray(a).ndim and asarray(b).ndim else dot(a, b)


def einsum(subscripts: str, /, *operands: ArrayLike, optimize: object = False) -> Array:
    """Sums of products in Einstein's notation. `optimize` changes nothing."""
    if not isinstance(subscripts, str):
        raise NotImplementedError("einsum: the subscripts must be one string, before the operands")
    return ops.einsum(subscripts, [asarray(one) for one in operands])


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of the diagonals over the first two axes. `linalg.diagonal` takes the last two."""
    return ops.diagonal(moveaxis(x, (axis1, axis2), (-2, -1)), offset)


def trace(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Array:
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype)
