"""The standard's and NumPy's functions that rearrange elements, where their arguments differ from the ops'."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from . import ops
from ._core import Array
from ._creation import asarray, call
from ._trees import mapped
from ._types import ArrayLike, Axes, as_tuple, normal_axes


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    rank = max(map(len, shapes), default=0)
    columns = [set(extents) - {1} for extents in zip(*((1,) * (rank - len(s)) + tuple(s) for s in shapes), strict=True)]
    if any(len(extents) > 1 for extents in columns):
        raise ValueError(f"the shapes {', '.join(map(str, shapes))} do not broadcast")
    return tuple(max(extents, default=1) for extents in columns)


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    shape = broadcast_shapes(*(asarray(x).shape for x in arrays))
    return tuple(ops.broadcast_to(x, shape) for x in arrays)


def concat(arrays: Iterable[ArrayLike], /, axis: int | None = 0) -> Array:
    return ops.concat([ops.reshape(x, -1) for x in arrays]) if axis is None else ops.concat(tuple(arrays), axis)


def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Array:
    axes = as_tuple(axis)
    try:
        return ops.expand_dims(x, axes) if axes else asarray(x)[...]
    except ValueError as error:
        raise IndexError(str(error)) from None


def flip(x: ArrayLike, /, axis: Axes | None = None) -> Array:
    return asarray(x)[...] if axis == () else ops.reverse(x, () if axis is None else axis)


def moveaxis(x: ArrayLike, source: Axes, destination: Axes) -> Array:
    x = asarray(x)
    sources = normal_axes(source, x.ndim)
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(normal_axes(destination, x.ndim), sources, strict=True)):
        order.insert(place, axis)
    return ops.permute(x, order)


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Array:
    return ops.repeat(x, repeats, axis)


def reshape(x: ArrayLike, /, shape: Axes, *, copy: bool | None = None) -> Array:
    x = asarray(x)
    result = x._reshaped(as_tuple(shape))
    if copy is False and not result._shares_buffer(x) and x.size > 0:
        raise ValueError(f"reshape: the array's strides allow no view of shape {result.shape}")
    return ops.cast(result, x.dtype) if copy and result._shares_buffer(x) else result


def roll(x: ArrayLike, /, shift: Axes, axis: Axes | None = None) -> Array:
    if axis is None:
        return ops.roll(x, sum(as_tuple(shift)))
    shifts, axes = as_tuple(shift), as_tuple(axis)
    (count,) = broadcast_shapes((len(shifts),), (len(axes),))
    return ops.roll(x, [values[at % len(values)] for at in range(count) for values in (shifts, axes)] or 0)


def squeeze(x: ArrayLike, /, axis: Axes | None = None) -> Array:
    if axis is None:
        return ops.squeeze(x)
    return ops.squeeze(x, axis) if as_tuple(axis) else asarray(x)[...]


def take(x: ArrayLike, /, indices: ArrayLike, axis: int | None = None) -> Array:
    return ops.gather(ops.reshape(x, -1), indices) if axis is None else ops.gather(x, indices, axis)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: int | tuple[Axes, Axes] = 2) -> Array:
    if not isinstance(axes, Sequence):
        return ops.tensordot(x1, x2, axes)
    left, right = map(as_tuple, axes)
    if len(left) != len(right):
        raise ValueError(f"tensordot: the axes {left} and {right} do not pair up")
    return ops.tensordot(x1, x2, left + right or 0)


def ravel(x: ArrayLike, /) -> Array:
    """The elements in C order. It is a view only of a C-contiguous array."""
    x = asarray(x)
    return reshape(x, -1, copy=None if x._is_contiguous() else True)


def transpose(x: ArrayLike, /, axes: Sequence[int] | None = None) -> Array:
    return ops.transpose(x) if axes is None else ops.permute(x, as_tuple(axes))


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Array:
    return ops.swapaxes(x, axis1, axis2)


def atleast_1d(x: ArrayLike, /) -> Array:
    x = asarray(x)
    return x if x.ndim >= 1 else x[None]


def atleast_2d(x: ArrayLike, /) -> Array:
    x = atleast_1d(x)
    return x if x.ndim >= 2 else x[None]


def column_stack(arrays: Iterable[ArrayLike], /) -> Array:
    return ops.concat([x if x.ndim > 1 else x[:, None] for x in map(atleast_1d, arrays)], 1)


def append(x: ArrayLike, /, values: ArrayLike, axis: int | None = None) -> Array:
    return concat((asarray(x), asarray(values)), axis)


def array_split(x: ArrayLike, /, indices_or_sections: Axes, axis: int = 0) -> list[Array]:
    """Views of so many parts, of which the first may be one longer; or of the parts between these indices."""
    x = asarray(x)
    (axis,) = normal_axes(axis, x.ndim)
    cuts = as_tuple(indices_or_sections)
    if asarray(indices_or_sections).ndim == 0:
        if cuts[0] < 1:
            raise ValueError(f"the number of sections must be at least 1, not {cuts[0]}")
        size, longer = divmod(x.shape[axis], cuts[0])
        return list(ops.split(x, cuts[0], axis, [size + (part < longer) for part in range(cuts[0])]))
    bounds: tuple[int | None, ...] = (None, *cuts, None)
    return [x[(slice(None),) * axis + (slice(*pair),)] for pair in itertools.pairwise(bounds)]


def split(x: ArrayLike, /, indices_or_sections: Axes, axis: int = 0) -> list[Array]:
    """As array_split, but so many parts must be equal."""
    if asarray(indices_or_sections).ndim == 0:
        return list(ops.split(x, as_tuple(indices_or_sections)[0], axis))
    return array_split(x, indices_or_sections, axis)


def _ends(values: Any, rank: int) -> Array:
    """A value for each end of each axis."""
    return ops.reshape(ops.broadcast_to(asarray(values), (rank, 2)), -1)


def pad(x: ArrayLike, /, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    """x with margins. The modes are constant, edge, wrap, reflect and symmetric."""
    x = asarray(x)
    # Under compile, a width becomes part of the signature.
    widths = _ends(mapped(lambda width: int(width) if isinstance(width, int) else width, pad_width), x.ndim).tolist()
    if mode not in ("constant", "edge", "wrap", "reflect", "symmetric"):
        raise NotImplementedError(f"pad: the modes are constant, edge, wrap, reflect and symmetric, not {mode!r}")
    if mode != "constant":
        return ops.pad(x, widths, mode)
    if asarray(constant_values).ndim == 0:
        return call("tandem.pad", x, constant_values, widths=widths)  # type: ignore[no-any-return]
    for end, value in enumerate(_ends(constant_values, x.ndim)):
        x = call("tandem.pad", x, value, widths=[width * (place == end) for place, width in enumerate(widths)])
    return x


def sliding_window_view(x: ArrayLike, /, window_shape: Axes, axis: Axes | None = None) -> Array:
    """A read-only view of every window of this shape over the axes, or over all. The windows' axes come last."""
    x = asarray(x)
    sizes = as_tuple(window_shape)
    axes = range(x.ndim) if axis is None else [normal_axes(one, x.ndim)[0] for one in as_tuple(axis)]
    if len(sizes) != len(axes):
        raise ValueError(f"sliding_window_view: the window has {len(sizes)} extents for {len(axes)} axes")
    for size, along in zip(sizes, axes, strict=True):
        x = ops.sliding_window_view(x, size, along)
    return x
