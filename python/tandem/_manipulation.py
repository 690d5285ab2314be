"""The standard's functions that rearrange elements, where their arguments differ from the ops'."""

from __future__ import annotations

from collections.abc import Sequence

from . import ops
from ._core import Array
from ._types import Axes, as_tuple, normal_axes


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    rank = max(map(len, shapes), default=0)
    columns = [set(extents) - {1} for extents in zip(*((1,) * (rank - len(s)) + tuple(s) for s in shapes), strict=True)]
    if any(len(extents) > 1 for extents in columns):
        raise ValueError(f"the shapes {', '.join(map(str, shapes))} do not broadcast")
    return tuple(max(extents, default=1) for extents in columns)


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    shape = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(ops.broadcast_to(x, shape) for x in arrays)


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    return ops.concat([ops.reshape(x, -1) for x in arrays]) if axis is None else ops.concat(arrays, axis)


def expand_dims(x: Array, /, axis: Axes = 0) -> Array:
    axes = as_tuple(axis)
    try:
        return ops.expand_dims(x, axes) if axes else x[...]
    except ValueError as error:
        raise IndexError(str(error)) from None


def flip(x: Array, /, *, axis: Axes | None = None) -> Array:
    return x[...] if axis == () else ops.reverse(x, () if axis is None else axis)


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Array:
    sources = normal_axes(source, x.ndim)
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(normal_axes(destination, x.ndim), sources, strict=True)):
        order.insert(place, axis)
    return ops.permute(x, order)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    return ops.repeat(x, repeats, axis)


def reshape(x: Array, /, shape: Axes, *, copy: bool | None = None) -> Array:
    if min(as_tuple(shape), default=0) < -1:
        raise ValueError(f"reshape: {shape} has an extent below -1")
    result = ops.reshape(x, shape)
    if copy is False and not result._shares_buffer(x) and x.size > 0:
        raise ValueError(f"reshape: the array's strides allow no view of shape {result.shape}")
    return ops.cast(result, x.dtype) if copy and result._shares_buffer(x) else result


def roll(x: Array, /, shift: Axes, *, axis: Axes | None = None) -> Array:
    if axis is None:
        return ops.roll(x, sum(as_tuple(shift)))
    axes = as_tuple(axis)
    shifts = shift if isinstance(shift, Sequence) else (shift,) * len(axes)
    return ops.roll(x, [value for pair in zip(shifts, axes, strict=True) for value in pair] or 0)


def squeeze(x: Array, /, axis: Axes) -> Array:
    return ops.squeeze(x, axis) if as_tuple(axis) else x[...]


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    return ops.gather(ops.reshape(x, -1), indices) if axis is None else ops.gather(x, indices, axis)


def tensordot(x1: Array, x2: Array, /, *, axes: int | tuple[Axes, Axes] = 2) -> Array:
    if not isinstance(axes, Sequence):
        return ops.tensordot(x1, x2, axes)
    left, right = map(as_tuple, axes)
    if len(left) != len(right):
        raise ValueError(f"tensordot: the axes {left} and {right} do not pair up")
    return ops.tensordot(x1, x2, left + right or 0)
