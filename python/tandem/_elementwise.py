"""The standard's elementwise functions, where they differ from the ops."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._dtypes import isdtype
from ._types import ArrayLike


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """With an infinite operand it is the plain quotient, where the op follows Python and NumPy."""
    result = ops.floordiv(x1, x2)
    if not isdtype(result.dtype, "real floating"):
        return result
    return ops.select(ops.logical_or(ops.isinf(x1), ops.isinf(x2)), ops.floor(ops.divide(x1, x2)), result)


def imag(x: Array, /) -> Array:
    return ops.zeros_as(x)


def clip(x: Array, /, min: float | Array | None = None, max: float | Array | None = None) -> Array:
    """x between the bounds, in its own dtype."""
    result = x
    for bound, beyond in ((min, ops.less), (max, ops.greater)):
        if bound is None:
            continue
        # A comparison is exact for any integers, which the promotion in maximum and minimum is not.
        limit = ops.cast(bound, x.dtype, device=x.device)
        clipped = ops.logical_or(beyond(result, bound), ops.isnan(limit))
        if isinstance(bound, int) and isdtype(x.dtype, "integral") and limit != bound and ops.any(clipped):
            raise OverflowError(f"clip: {bound} is out of range for {x.dtype}")
        result = ops.select(clipped, limit, result)
    return ops.cast(x, x.dtype) if result is x else result
