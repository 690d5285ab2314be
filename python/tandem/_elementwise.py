"""The standard's elementwise functions, where they differ from the ops."""

from __future__ import annotations

import math

from . import ops
from ._core import Array
from ._types import ArrayLike


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """With an infinite operand it is the plain quotient, where `ops.floordiv` follows Python and NumPy."""
    return ops.floordiv_ieee(x1, x2)


def imag(x: Array, /) -> Array:
    return ops.zeros_as(x)


def clip(x: Array, /, min: float | Array | None = None, max: float | Array | None = None) -> Array:
    """x between the bounds, in its own dtype."""
    try:
        return ops.clip_keep_dtype(x, -math.inf if min is None else min, math.inf if max is None else max)
    except ValueError as error:
        if "is out of range" in str(error):
            raise OverflowError(str(error)) from None
        raise
