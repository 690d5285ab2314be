"""The standard's extension for Fourier transforms, with NumPy's positional arguments and its forms for two axes.

`n` and `s` are the lengths of the signal, which is cut or padded with zeros to fit. `norm` names the direction that
divides by the length, and with "ortho" each divides by its square root.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

from . import ops
from ._core import Array, DType
from ._creation import asarray
from ._dtypes import result_type
from ._types import ArrayLike, Axes, DTypeLike, as_tuple

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


def fft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The discrete Fourier transform along an axis."""
    return ops.fft(x, n, axis, norm or "backward")


def ifft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of fft."""
    return ops.ifft(x, n, axis, norm or "backward")


def rfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The first n // 2 + 1 terms of the transform of a real signal. The others are their conjugates."""
    return ops.rfft(x, n, axis, norm or "backward")


def irfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of rfft. Without `n` the length is taken to be even."""
    return ops.irfft(x, n, axis, norm or "backward")


def hfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The real transform of a Hermitian signal, from its first half."""
    return ops.hfft(x, n, axis, norm or "backward")


def ihfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of hfft."""
    return ops.ihfft(x, n, axis, norm or "backward")


def _along(op: Callable[..., Array], x: ArrayLike, s: Axes | None, axes: Axes | None, norm: Norm) -> Array:
    lengths, chosen = (None if one is None else as_tuple(one) for one in (s, axes))
    if lengths is not None and chosen is not None and len(lengths) != len(chosen):
        raise ValueError(f"{op.__name__}: s has {len(lengths)} lengths for {len(chosen)} axes")
    if () not in (lengths, chosen):
        return op(x, lengths or (), chosen or (), norm or "backward")
    # The ops take no axes as all of them.
    if op in (ops.rfftn, ops.irfftn):
        raise ValueError(f"{op.__name__}: it needs an axis")
    x = asarray(x)
    return ops.cast(x, result_type(x, 1j))


def fftn(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = None, norm: Norm = "backward") -> Array:
    """The transform along several axes: by default all, or the last len(s)."""
    return _along(ops.fftn, x, s, axes, norm)


def fft2(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = (-2, -1), norm: Norm = "backward") -> Array:
    return fftn(x, s, axes, norm)


def ifftn(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = None, norm: Norm = "backward") -> Array:
    """The inverse of fftn."""
    return _along(ops.ifftn, x, s, axes, norm)


def ifft2(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = (-2, -1), norm: Norm = "backward") -> Array:
    return ifftn(x, s, axes, norm)


def rfftn(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = None, norm: Norm = "backward") -> Array:
    """The transform of a real signal, halved along the last of the axes."""
    return _along(ops.rfftn, x, s, axes, norm)


def rfft2(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = (-2, -1), norm: Norm = "backward") -> Array:
    return rfftn(x, s, axes, norm)


def irfftn(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = None, norm: Norm = "backward") -> Array:
    """The inverse of rfftn."""
    return _along(ops.irfftn, x, s, axes, norm)


def irfft2(x: ArrayLike, /, s: Axes | None = None, axes: Axes | None = (-2, -1), norm: Norm = "backward") -> Array:
    return irfftn(x, s, axes, norm)


def fftfreq(n: int, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None) -> Array:
    """The frequency of each term of fft, for samples that are `d` apart."""
    return ops.fftfreq(n, d, dtype or DType.float64, device=device)


def rfftfreq(n: int, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None) -> Array:
    """The frequency of each term of rfft."""
    return ops.rfftfreq(n, d, dtype or DType.float64, device=device)


def _shifted(op: Callable[..., Array], x: ArrayLike, axes: Axes | None) -> Array:
    if axes is None:
        return op(x)
    return op(x, chosen) if (chosen := as_tuple(axes)) else asarray(x, copy=True)


def fftshift(x: ArrayLike, /, axes: Axes | None = None) -> Array:
    """Rolls the axes, so that frequency zero is in the middle."""
    return _shifted(ops.fftshift, x, axes)


def ifftshift(x: ArrayLike, /, axes: Axes | None = None) -> Array:
    """The inverse of fftshift."""
    return _shifted(ops.ifftshift, x, axes)


__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
