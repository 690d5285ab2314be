"""Indexing by arrays of integers or bools, by NumPy's rules. The native half does all other indexing."""

from __future__ import annotations

import itertools
from typing import Any

from . import ops
from ._core import Array, DType
from ._creation import asarray, stored_as
from ._dtypes import astype, isdtype
from ._manipulation import broadcast_arrays, moveaxis
from ._types import ArrayLike


def _is_basic(part: object) -> bool:
    return part is None or part is Ellipsis or isinstance(part, slice)


def _parts(key: Any) -> list[Any]:
    """Each part is a slice, None, an ellipsis, an integer, or an array of integers or bools."""
    parts = []
    for part in key if isinstance(key, tuple) else (key,):
        if _is_basic(part):
            parts.append(part)
            continue
        try:
            index = asarray(part, dtype=DType.int64 if isinstance(part, list) and not part else None)
        except TypeError as error:
            raise IndexError(f"an index cannot be {type(part).__name__}") from error
        if not isdtype(index.dtype, ("bool", "integral")):
            raise IndexError(f"an index must have integers or bools, not {index.dtype}")
        parts.append(int(index) if index.ndim == 0 and index.dtype != DType.bool else index)
    return parts


def _is_mask(part: object) -> bool:
    return isinstance(part, Array) and part.dtype == DType.bool


def _under(x: Array, mask: Array) -> Array:
    """A mask's axis of extent 0 fits any axis."""
    return x[tuple(slice(None if extent else 0) for extent in mask.shape)]


def _selection(x: Array, parts: list[Any]) -> tuple[Array, Array, int]:
    """A view with the indexed axes first, their coordinates, and where the coordinates' axes belong in the result."""
    widths = [part.ndim if _is_mask(part) else int(part is not None and part is not Ellipsis) for part in parts]
    basic: list[Any] = []
    axes: list[int] = []
    indices: list[Array] = []
    axis = source = 0
    for part, given in zip(parts, widths, strict=True):
        width = x.ndim - sum(widths) if part is Ellipsis else given
        count = width if part is Ellipsis else max(width, 1)
        if _is_basic(part):
            basic.append(part)
        else:
            if _is_mask(part) and part.shape != x.shape[source : source + width]:
                raise IndexError(f"a mask of shape {part.shape} does not fit axis {source} of shape {x.shape}")
            basic += [slice(None)] * width or [None]
            axes += range(axis, axis + count)
            indices += ops.unstack(ops.nonzero(part if width else part[None])) if _is_mask(part) else [asarray(part)]
        axis += count
        source += width
    view = moveaxis(x[tuple(basic)], axes, range(len(axes)))
    coordinates = ops.stack(broadcast_arrays(*(astype(index, _wide(index), copy=False) for index in indices)), -1)
    runs = sum(not is_basic for is_basic, _ in itertools.groupby(parts, _is_basic))
    return view, coordinates, axes[0] if runs == 1 else 0


def _wide(index: Array) -> DType:
    if index.dtype == DType.uint64 and ops.any(index >= 1 << 63):
        raise IndexError("an index is out of range for int64")
    return DType.int64


def get(x: Array, key: Any) -> Array:
    parts = _parts(key)
    if not any(isinstance(part, Array) for part in parts):
        return x[tuple(parts)]
    try:
        if len(parts) == 1:
            return ops.boolean_mask(_under(x, parts[0]), parts[0]) if _is_mask(parts[0]) else ops.gather(x, parts[0])
        view, coordinates, place = _selection(x, parts)
        count = coordinates.ndim - 1
        return moveaxis(ops.gather_nd(view, coordinates), range(count), range(place, place + count))
    except ValueError as error:
        raise IndexError(str(error)) from None


def put(x: Array, key: Any, value: ArrayLike) -> None:
    parts = _parts(key)
    if not any(isinstance(part, Array) for part in parts):
        x[tuple(parts)] = value
        return
    values = stored_as(value, x.dtype)
    while values.ndim > 0 and values.shape[0] == 1:
        values = values[0]
    if len(parts) == 1:
        op, target = (ops.boolean_mask_assign, _under(x, parts[0])) if _is_mask(parts[0]) else (ops.scatter_upd, x)
        op(target, parts[0], values, out=target)
        return
    # The places in x's memory, from a broadcast view of each axis's coordinates.
    memory, offset, strides = x._memory()
    positions = get(ops.broadcast_to(ops.fill((), offset, DType.int64, device=x.device), x.shape), tuple(parts))
    for axis, (extent, stride) in enumerate(zip(x.shape, strides, strict=True)):
        if stride == 0 and extent > 1 and x.size > 0:
            raise ValueError(f"the array overlaps itself: it has shape {x.shape} and strides {strides}")
        along = ops.range(0, extent, device=x.device)[(..., *(None,) * (x.ndim - 1 - axis))]
        positions += get(ops.broadcast_to(along * stride, x.shape), tuple(parts))
    ops.scatter_upd(memory, positions, values, out=memory)
