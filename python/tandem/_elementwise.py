"""The standard's and NumPy's elementwise functions, where they differ from the ops."""

from __future__ import annotations

import math
from typing import overload

from . import ops
from ._core import Array, DType
from ._creation import asarray
from ._dtypes import result_type
from ._ordering import nonzero
from ._types import ArrayLike

_BOOL = DType.bool


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """With an infinite operand it is the plain quotient, where `ops.floordiv` follows Python and NumPy."""
    return ops.floordiv_ieee(x1, x2)


def angle(z: ArrayLike, /, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians from -pi to pi, or in degrees."""
    return ops.angle(z) * (180 / math.pi) if deg else ops.angle(z)


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """x between the bounds, in its own dtype."""
    try:
        return ops.clip_keep_dtype(x, -math.inf if min is None else min, math.inf if max is None else max)
    except ValueError as error:
        if "is out of range" in str(error):
            raise OverflowError(str(error)) from None
        raise


def clip_promoting(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """x between the bounds, in the dtype that all three promote to, as in NumPy."""
    x = asarray(x)
    bounds = [bound if isinstance(bound, int | float) else asarray(bound) for bound in (min, max) if bound is not None]
    # An integer counts only by its kind, and may be out of range.
    return clip(asarray(x, result_type(x, *(0 if type(bound) is int else bound for bound in bounds))), min, max)


def round(x: ArrayLike, /, decimals: int = 0, *, out: Array | None = None, device: str | None = None) -> Array:
    """x at the nearest value of so many decimals, with ties to even."""
    return ops.around(x, decimals, out=out, device=device) if decimals else ops.rint(x, out=out, device=device)


@overload
def where(condition: ArrayLike) -> tuple[Array, ...]: ...
@overload
def where(
    condition: ArrayLike, x: ArrayLike, y: ArrayLike, *, out: Array | None = None, device: str | None = None
) -> Array: ...
def where(
    condition: ArrayLike,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array | tuple[Array, ...]:
    """x where the condition holds, and y elsewhere. Without them it is nonzero."""
    if x is None or y is None:
        if x is not y:
            raise ValueError("where: it takes both of x and y, or neither")
        return nonzero(condition)
    is_mask = isinstance(condition, Array) and condition.dtype is _BOOL
    return ops.select(condition if is_mask else asarray(condition, _BOOL), x, y, out=out, device=device)


def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    return bool(ops.allclose(a, b, rtol, atol, equal_nan))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    return bool(ops.array_equal(a1, a2, equal_nan))


def nan_to_num(x: ArrayLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Array:
    return ops.nan_to_num(x, nan, posinf, neginf)
