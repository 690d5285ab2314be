"""The functions of `tandem.nn` that slide a window over images."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ParamSpec

from . import ops
from ._core import Array
from ._types import Axes

_P = ParamSpec("_P")
_Op = Callable[..., Array]


def refuse(function: str, **is_set: object) -> None:
    """Raises for the first of these options that the caller has set."""
    for name, value in is_set.items():
        if value:
            raise NotImplementedError(f"{function}: Tandem does not have the option {name}")


def _named_as(op: _Op, function: Callable[_P, Array]) -> Callable[_P, Array]:
    function.__name__ = function.__qualname__ = op.__name__
    function.__doc__ = op.__doc__
    function.__module__ = "tandem.nn"
    return function


def _convolution(op: _Op) -> _Op:
    def convolve(
        input: Array,
        weight: Array,
        bias: Array | None = None,
        stride: Axes = 1,
        padding: Axes | str = 0,
        dilation: Axes = 1,
        groups: int = 1,
    ) -> Array:
        if not isinstance(padding, str):
            return op(input, weight, bias, stride, padding, dilation, groups)
        if padding not in ("same", "valid"):
            raise ValueError(f"{op.__name__}: padding must be numbers, 'same' or 'valid', not {padding!r}")
        return op(input, weight, bias, stride, (), dilation, groups, padding == "same")

    return _named_as(op, convolve)


def _transposed_convolution(op: _Op) -> _Op:
    def convolve(
        input: Array,
        weight: Array,
        bias: Array | None = None,
        stride: Axes = 1,
        padding: Axes = 0,
        output_padding: Axes = 0,
        groups: int = 1,
        dilation: Axes = 1,
    ) -> Array:
        return op(input, weight, bias, stride, padding, output_padding, groups, dilation)

    return _named_as(op, convolve)


def _max_pool(op: _Op) -> _Op:
    def pool(
        input: Array,
        kernel_size: Axes,
        stride: Axes | None = None,
        padding: Axes = 0,
        dilation: Axes = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Array:
        refuse(op.__name__, return_indices=return_indices)
        return op(input, kernel_size, stride, padding, dilation, ceil_mode)

    return _named_as(op, pool)


def _avg_pool(op: _Op) -> _Op:
    def pool(
        input: Array,
        kernel_size: Axes,
        stride: Axes | None = None,
        padding: Axes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Array:
        return op(input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)

    return _named_as(op, pool)


def _adaptive_avg_pool(op: _Op) -> _Op:
    def pool(input: Array, output_size: int | Sequence[int | None]) -> Array:
        if isinstance(output_size, Sequence) and None in output_size:
            own = input.shape[-len(output_size) :]
            output_size = [kept if size is None else size for size, kept in zip(output_size, own, strict=True)]
        return op(input, output_size)

    return _named_as(op, pool)


conv1d, conv2d, conv3d = map(_convolution, (ops.conv1d, ops.conv2d, ops.conv3d))
conv_transpose1d, conv_transpose2d, conv_transpose3d = map(
    _transposed_convolution, (ops.conv_transpose1d, ops.conv_transpose2d, ops.conv_transpose3d)
)
max_pool1d, max_pool2d, max_pool3d = map(_max_pool, (ops.max_pool1d, ops.max_pool2d, ops.max_pool3d))
avg_pool1d, avg_pool2d, avg_pool3d = map(_avg_pool, (ops.avg_pool1d, ops.avg_pool2d, ops.avg_pool3d))
adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = map(
    _adaptive_avg_pool, (ops.adaptive_avg_pool1d, ops.adaptive_avg_pool2d, ops.adaptive_avg_pool3d)
)

# Each of PyTorch's modes, as the op's mode and the rank that it needs.
_MODES = {
    "nearest": ("nearest", None),
    "nearest-exact": ("nearest_exact", None),
    "area": ("area", None),
    "linear": ("linear", 3),
    "bilinear": ("linear", 4),
    "trilinear": ("linear", 5),
    "bicubic": ("cubic", 4),
}


def interpolate(
    input: Array,
    size: Axes | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Array:
    """Resizes the axes after the batch and the channels, to a size or by a factor."""
    refuse("interpolate", antialias=antialias)
    if mode not in _MODES:
        raise ValueError(f"interpolate: mode must be one of {', '.join(_MODES)}, not {mode!r}")
    method, rank = _MODES[mode]
    if rank is None and align_corners is not None:
        raise ValueError(f"interpolate: align_corners does not go with the mode {mode}")
    if rank not in (None, len(input.shape)):
        raise ValueError(f"interpolate: the mode {mode} needs {rank} axes, but the input has shape {input.shape}")
    if recompute_scale_factor and size is None and scale_factor is not None:
        extents = input.shape[2:]
        factors = scale_factor if isinstance(scale_factor, Sequence) else [scale_factor] * len(extents)
        size, scale_factor = [int(extent * factor) for extent, factor in zip(extents, factors, strict=True)], None
    return ops.interpolate(
        input, method, () if size is None else size, () if scale_factor is None else scale_factor, bool(align_corners)
    )


def unfold(input: Array, kernel_size: Axes, dilation: Axes = 1, padding: Axes = 0, stride: Axes = 1) -> Array:
    """The patches under a sliding window, as [batch, channels * window, patches]."""
    return ops.unfold(input, kernel_size, dilation, padding, stride)


def fold(
    input: Array, output_size: Axes, kernel_size: Axes, dilation: Axes = 1, padding: Axes = 0, stride: Axes = 1
) -> Array:
    """The images that such patches add up to."""
    return ops.fold(input, output_size, kernel_size, dilation, padding, stride)


def pixel_shuffle(input: Array, upscale_factor: int) -> Array:
    """Spreads channels over squares of pixels."""
    return ops.pixel_shuffle(input, upscale_factor)
