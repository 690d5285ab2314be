"""The functions of neural networks, with the names, arguments and results of `torch.nn.functional`.

An option that Tandem lacks raises NotImplementedError. `rotary_embedding`, `lstm` and `gru` are Tandem's own.
"""

from __future__ import annotations

from . import ops, random
from ._core import Array, DType
from ._nn_activations import (
    elu,
    gelu,
    glu,
    hardsigmoid,
    hardswish,
    hardtanh,
    leaky_relu,
    log_softmax,
    logsigmoid,
    mish,
    prelu,
    relu,
    relu6,
    selu,
    sigmoid,
    silu,
    softmax,
    softsign,
    tanh,
)
from ._nn_images import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_avg_pool3d,
    avg_pool1d,
    avg_pool2d,
    avg_pool3d,
    conv1d,
    conv2d,
    conv3d,
    conv_transpose1d,
    conv_transpose2d,
    conv_transpose3d,
    fold,
    interpolate,
    max_pool1d,
    max_pool2d,
    max_pool3d,
    pixel_shuffle,
    unfold,
)
from ._nn_images import refuse as _refuse
from ._nn_losses import (
    binary_cross_entropy_with_logits,
    cosine_similarity,
    cross_entropy,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    nll_loss,
)
from ._types import Axes, as_tuple
from .ops import gru, lstm, rotary_embedding


def _before_bias(weight: Array | None, bias: Array | None) -> Array | float | None:
    """An op takes a bias only after a weight."""
    return 1.0 if weight is None and bias is not None else weight


def batch_norm(
    input: Array,
    running_mean: Array | None,
    running_var: Array | None,
    weight: Array | None = None,
    bias: Array | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Array:
    """Normalises each channel by the running statistics, or in training by the batch's, which then update those."""
    gain = _before_bias(weight, bias)
    if running_mean is None or running_var is None:
        if not training or running_mean is not running_var:
            raise ValueError("batch_norm: give both running statistics, or in training neither")
        return ops.batch_norm_training(input, 0.0, 1.0, gain, bias, momentum, eps)[0]
    if not training:
        return ops.batch_norm(input, running_mean, running_var, gain, bias, eps)
    result, running_mean[...], running_var[...] = ops.batch_norm_training(
        input, running_mean, running_var, gain, bias, momentum, eps
    )
    return result


def group_norm(
    input: Array, num_groups: int, weight: Array | None = None, bias: Array | None = None, eps: float = 1e-5
) -> Array:
    """Normalises each image's groups of channels."""
    return ops.group_norm(input, num_groups, _before_bias(weight, bias), bias, eps)


def _last_axes(function: str, input: Array, normalized_shape: Axes, *parameters: Array | None) -> tuple[int, ...]:
    shape = as_tuple(normalized_shape)
    for given in (input.shape[-len(shape) :], *(one.shape for one in parameters if one is not None)):
        if not shape or tuple(given) != shape:
            raise ValueError(
                f"{function}: normalized_shape is {shape}, but the input ends in or a parameter has {given}"
            )
    return tuple(range(-len(shape), 0))


def _in_dtype_of(input: Array, result: Array) -> Array:
    return result if not isinstance(input, Array) or result.dtype == input.dtype else ops.cast(result, input.dtype)


def layer_norm(
    input: Array, normalized_shape: Axes, weight: Array | None = None, bias: Array | None = None, eps: float = 1e-5
) -> Array:
    """Standardises over the last axes, which have this shape."""
    axes = _last_axes("layer_norm", input, normalized_shape, weight, bias)
    return _in_dtype_of(input, ops.layer_norm(input, 1 if weight is None else weight, bias, axes, eps))


def rms_norm(input: Array, normalized_shape: Axes, weight: Array | None = None, eps: float | None = None) -> Array:
    """Divides by the root mean square of the last axes. eps defaults to that of float32, or for float64 to its own."""
    axes = _last_axes("rms_norm", input, normalized_shape, weight)
    if eps is None:
        eps = 2.0**-52 if input.dtype == DType.float64 else 2.0**-23
    return _in_dtype_of(input, ops.rms_norm(input, 1 if weight is None else weight, axes, eps))


def local_response_norm(input: Array, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> Array:
    """Divides by a power of the mean square of neighbouring channels."""
    return ops.local_response_norm(input, size, alpha, beta, k)


def normalize(input: Array, p: float = 2.0, dim: int = 1, eps: float = 1e-12, out: Array | None = None) -> Array:
    """Divides by the p-norm along an axis."""
    return ops.normalize(input, p, dim, eps, out=out)


def linear(input: Array, weight: Array, bias: Array | None = None) -> Array:
    """input weight^T + bias."""
    return ops.linear(input, weight, bias)


def embedding(
    input: Array,
    weight: Array,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Array:
    """The rows of the weight that the input names."""
    _refuse("embedding", max_norm=max_norm is not None, norm_type=norm_type != 2)
    _refuse("embedding", scale_grad_by_freq=scale_grad_by_freq, sparse=sparse)
    return ops.embedding(input, weight, padding_idx)


def dropout(
    input: Array,
    p: float = 0.5,
    training: bool = True,
    inplace: bool = False,
    *,
    generator: random.Generator | None = None,
) -> Array:
    """Makes each element 0 with probability p, and scales up the rest. Without a generator, the system seeds it."""
    if not 0 <= p <= 1:
        raise ValueError(f"dropout: p must be from 0 to 1, not {p}")
    if not training:
        return input
    return ops.dropout(input, *random._next_draw_of(generator), p, out=input if inplace else None)


def scaled_dot_product_attention(
    query: Array,
    key: Array,
    value: Array,
    attn_mask: Array | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
    query_offset: int = 0,
) -> Array:
    """softmax(scale query key^T + mask) value. With is_causal, query i sees the keys up to i + query_offset."""
    _refuse("scaled_dot_product_attention", dropout_p=dropout_p)
    return ops.scaled_dot_product_attention(query, key, value, attn_mask, is_causal, scale, enable_gqa, query_offset)


__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "batch_norm",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "cosine_similarity",
    "cross_entropy",
    "dropout",
    "elu",
    "embedding",
    "fold",
    "gelu",
    "glu",
    "group_norm",
    "gru",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "huber_loss",
    "interpolate",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "local_response_norm",
    "log_softmax",
    "logsigmoid",
    "lstm",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "mish",
    "mse_loss",
    "nll_loss",
    "normalize",
    "pixel_shuffle",
    "prelu",
    "relu",
    "relu6",
    "rms_norm",
    "rotary_embedding",
    "scaled_dot_product_attention",
    "selu",
    "sigmoid",
    "silu",
    "softmax",
    "softsign",
    "tanh",
    "unfold",
]
