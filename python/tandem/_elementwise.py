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
    is_integral = isdtype(x.dtype, "integral")
    for bound, beyond, inwards in ((min, ops.less, ops.ceil), (max, ops.greater, ops.floor)):
        if bound is None:
            continue
        # A comparison is exact for any integers, which the promotion in maximum and minimum is not.
        wanted = inwards(bound, device=x.device) if is_integral else bound
        limit = ops.cast(wanted, x.dtype, device=x.device)
        clipped = ops.logical_or(beyond(result, bound), ops.isnan(wanted, device=x.device))
        if is_integral and ops.any(clipped & (limit != wanted)):
            raise OverflowError(f"clip: the bound {bound} is out of range for {x.dtype}")
        result = ops.select(clipped, limit, result)
    if is_integral and min is not None and max is not None and ops.any((result < min) & ops.less_equal(min, max)):
        raise ValueError(f"clip: no integer is from {min} to {max}")
    return ops.cast(x, x.dtype) if result is x else result
