"""The activations of `tandem.nn`."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._types import DTypeLike


def relu(input: Array, inplace: bool = False) -> Array:
    """max(input, 0)."""
    return ops.relu(input, out=input if inplace else None)


def relu6(input: Array, inplace: bool = False) -> Array:
    """The input limited to [0, 6]."""
    return ops.relu6(input, out=input if inplace else None)


def leaky_relu(input: Array, negative_slope: float = 0.01, inplace: bool = False) -> Array:
    """The input, times the slope where it is negative."""
    return ops.leaky_relu(input, negative_slope, out=input if inplace else None)


def elu(input: Array, alpha: float = 1.0, inplace: bool = False) -> Array:
    """The input, or alpha (exp(input) - 1) where it is negative."""
    return ops.elu(input, alpha, out=input if inplace else None)


def selu(input: Array, inplace: bool = False) -> Array:
    """elu, with the factors that keep activations normalised."""
    return ops.selu(input, out=input if inplace else None)


def hardtanh(input: Array, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Array:
    """The input limited to a range."""
    return ops.hardtanh(input, min_val, max_val, out=input if inplace else None)


def hardsigmoid(input: Array, inplace: bool = False) -> Array:
    """input / 6 + 1 / 2, limited to [0, 1]."""
    return ops.hardsigmoid(input, out=input if inplace else None)


def hardswish(input: Array, inplace: bool = False) -> Array:
    """input * hardsigmoid(input)."""
    return ops.hardswish(input, out=input if inplace else None)


def silu(input: Array, inplace: bool = False) -> Array:
    """input * sigmoid(input)."""
    return ops.silu(input, out=input if inplace else None)


def mish(input: Array, inplace: bool = False) -> Array:
    """input * tanh(softplus(input))."""
    return ops.mish(input, out=input if inplace else None)


def sigmoid(input: Array) -> Array:
    """1 / (1 + exp(-input))."""
    return ops.sigmoid(input)


def logsigmoid(input: Array) -> Array:
    """The logarithm of sigmoid(input)."""
    return ops.log_sigmoid(input)


def tanh(input: Array) -> Array:
    """The hyperbolic tangent."""
    return ops.tanh(input)


def softsign(input: Array) -> Array:
    """input / (1 + |input|)."""
    return ops.softsign(input)


def prelu(input: Array, weight: Array) -> Array:
    """leaky_relu with a slope for each channel."""
    return ops.prelu(input, weight)


def gelu(input: Array, approximate: str = "none") -> Array:
    """The input times the normal distribution function, or with "tanh" its usual approximation."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f"gelu: approximate must be 'none' or 'tanh', not {approximate!r}")
    return ops.gelu(input, approximate == "tanh")


def glu(input: Array, dim: int = -1) -> Array:
    """The first half of an axis, times the sigmoid of the second."""
    return ops.glu(input, dim)


def softmax(input: Array, dim: int, *, dtype: DTypeLike | None = None) -> Array:
    """exp(input), divided by its sum along an axis."""
    return ops.softmax(input if dtype is None else ops.cast(input, dtype), dim)


def log_softmax(input: Array, dim: int, *, dtype: DTypeLike | None = None) -> Array:
    """The logarithm of softmax."""
    return ops.log_softmax(input if dtype is None else ops.cast(input, dtype), dim)
