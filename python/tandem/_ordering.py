"""The standard's and NumPy's sorting, searching and sets."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from . import ops
from ._core import Array
from ._creation import asarray
from ._types import ArrayLike


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(
    x: ArrayLike, /, axis: int | None = -1, kind: str | None = None, *, descending: bool = False, stable: bool = True
) -> Array:
    """It is always stable, whatever `kind` says."""
    return ops.sort(ops.reshape(x, -1), 0, descending) if axis is None else ops.sort(x, axis, descending)


def argsort(
    x: ArrayLike, /, axis: int | None = -1, kind: str | None = None, *, descending: bool = False, stable: bool = True
) -> Array:
    """It is always stable, whatever `kind` says."""
    return ops.argsort(ops.reshape(x, -1), 0, descending) if axis is None else ops.argsort(x, axis, descending)


def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, side: Literal["left", "right"] = "left", sorter: ArrayLike | None = None
) -> Array:
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side must be 'left' or 'right', not {side!r}")
    return ops.searchsorted(x1 if sorter is None else ops.gather(x1, sorter), x2, side == "right")


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    if asarray(x).ndim == 0:
        raise ValueError("nonzero: x must have an axis")
    return ops.unstack(ops.nonzero(x))


def flatnonzero(x: ArrayLike, /) -> Array:
    return ops.nonzero(ops.reshape(x, -1))[0]


def argwhere(x: ArrayLike, /) -> Array:
    return ops.nonzero(x).T


def unique(
    x: ArrayLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct values in order, or a tuple of them and what else is asked for."""
    if not return_index and not return_inverse:
        return ops.unique_counts(x, equal_nan) if return_counts else ops.unique_values(x, equal_nan)
    wanted = (True, return_index, return_inverse, return_counts)
    return tuple(result for result, is_wanted in zip(ops.unique(x, equal_nan), wanted, strict=True) if is_wanted)


def unique_all(x: ArrayLike, /) -> UniqueAll:
    return UniqueAll(*ops.unique(x, equal_nan=False))


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    return UniqueCounts(*ops.unique_counts(x, False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: ArrayLike, /) -> Array:
    return ops.unique_values(x, False)
