"""The losses of `tandem.nn`. PyTorch has deprecated `size_average` and `reduce`, and they only hold their places."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._nn_images import refuse


def _refuse_deprecated(function: str, size_average: bool | None, reduce: bool | None) -> None:
    refuse(function, size_average=size_average is not None, reduce=reduce is not None)


def cross_entropy(
    input: Array,
    target: Array,
    weight: Array | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Array:
    """The cross entropy of logits and a target, which holds class numbers or probabilities."""
    _refuse_deprecated("cross_entropy", size_average, reduce)
    return ops.cross_entropy(input, target, weight, reduction, ignore_index, label_smoothing)


def nll_loss(
    input: Array,
    target: Array,
    weight: Array | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Array:
    """The negative of the log-probability of each target's class."""
    _refuse_deprecated("nll_loss", size_average, reduce)
    return ops.nll_loss(input, target, weight, reduction, ignore_index)


def binary_cross_entropy_with_logits(
    input: Array,
    target: Array,
    weight: Array | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Array | None = None,
) -> Array:
    """The cross entropy of sigmoid(input) and the target."""
    _refuse_deprecated("binary_cross_entropy_with_logits", size_average, reduce)
    factor = 1 if weight is None and pos_weight is not None else weight
    return ops.binary_cross_entropy_with_logits(input, target, factor, pos_weight, reduction)


def mse_loss(
    input: Array,
    target: Array,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Array | None = None,
) -> Array:
    """The squared error."""
    _refuse_deprecated("mse_loss", size_average, reduce)
    refuse("mse_loss", weight=weight is not None)
    return ops.mse_loss(input, target, reduction)


def l1_loss(
    input: Array,
    target: Array,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Array | None = None,
) -> Array:
    """The absolute error."""
    _refuse_deprecated("l1_loss", size_average, reduce)
    refuse("l1_loss", weight=weight is not None)
    return ops.l1_loss(input, target, reduction)


def huber_loss(
    input: Array, target: Array, reduction: str = "mean", delta: float = 1.0, weight: Array | None = None
) -> Array:
    """Half the squared error up to delta, and linear from there on."""
    refuse("huber_loss", weight=weight is not None)
    return ops.huber_loss(input, target, reduction, delta)


def kl_div(
    input: Array,
    target: Array,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Array:
    """The Kullback-Leibler divergence, where the input holds logarithms. "batchmean" gives the usual mean."""
    _refuse_deprecated("kl_div", size_average, reduce)
    return ops.kl_div(input, target, reduction, log_target)


def cosine_similarity(x1: Array, x2: Array, dim: int = 1, eps: float = 1e-8) -> Array:
    """The cosine of the angle between vectors."""
    return ops.cosine_similarity(x1, x2, dim, eps)
