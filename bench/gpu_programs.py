"""The whole programs of the GPU benchmark. Each gives a function for Tandem and one for PyTorch."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

import tandem as t
from tandem import ops

Pair = tuple[Callable[[Any], Any], Callable[[Any], Any]]
WIDTH, HEADS = 384, 12


def inputs(side: int, uniform: Callable[..., Any]) -> dict[str, Callable[[], Any]]:
    """At a side of 8192: counts of [1797, 64] and [131072, 64], and 32 sentences of 128 tokens."""
    return {
        "few_counts": lambda: (uniform(0, 2, min(side, 1797), 64) ** 4).floor(),
        "counts": lambda: (uniform(0, 2, side * side // 512, 64) ** 4).floor(),
        "states": lambda: uniform(-1, 1, side // 256 or 1, side // 64, WIDTH),
        **{name: lambda: uniform(-0.05, 0.05, WIDTH, WIDTH) for name in ("query", "key", "value", "mixer")},
        "up": lambda: uniform(-0.05, 0.05, 4 * WIDTH, WIDTH),
        "down": lambda: uniform(-0.05, 0.05, WIDTH, 4 * WIDTH),
        "shift": lambda: uniform(-0.1, 0.1, WIDTH),
        "wide_shift": lambda: uniform(-0.1, 0.1, 4 * WIDTH),
        "gain": lambda: uniform(0.5, 1.5, WIDTH),
    }


def dirichlet_fit(name: str) -> Pair:
    """Minka's fixed-point steps for a Dirichlet-multinomial."""

    def fit(xp: Any, digamma: Callable[[Any], Any], a: Any) -> Any:
        counts = getattr(a, name)
        totals = xp.sum(counts, axis=1)
        alpha = xp.sum(counts, axis=0) / xp.sum(totals)
        for _ in range(20):
            total = xp.sum(alpha)
            gain = xp.sum(digamma(counts + alpha) - digamma(alpha), axis=0)
            alpha = alpha * gain / xp.sum(digamma(totals + total) - digamma(total))
        return alpha

    return functools.partial(fit, t, ops.digamma), functools.partial(fit, torch, torch.digamma)


def encoder_layer() -> Pair:
    """A layer of all-MiniLM-L6-v2 with random weights. PyTorch's has its fused linear layers and attention."""

    def layer(a: Any, linear: Any, attend: Any, normalise: Any, gelu: Any) -> Any:
        x = a.states
        attended = attend(*(linear(x, weight, a.shift) for weight in (a.query, a.key, a.value)))
        x = normalise(x + linear(attended, a.mixer, a.shift), a.gain, a.shift)
        return normalise(x + linear(gelu(linear(x, a.up, a.wide_shift)), a.down, a.shift), a.gain, a.shift)

    def our_attention(*projections: Any) -> Any:
        shape = projections[0].shape
        q, k, v = (t.permute_dims(t.reshape(x, (*shape[:2], HEADS, -1)), (0, 2, 1, 3)) for x in projections)
        weights = ops.softmax(ops.matmul(q, k.mT, alpha=(WIDTH // HEADS) ** -0.5))
        return t.reshape(t.permute_dims(weights @ v, (0, 2, 1, 3)), shape)

    def their_attention(*projections: Any) -> Any:
        heads = (x.unflatten(2, (HEADS, -1)).transpose(1, 2) for x in projections)
        return functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)

    def their_norm(x: Any, gain: Any, bias: Any) -> Any:
        return functional.layer_norm(x, (WIDTH,), gain, bias)

    return (
        lambda a: layer(a, lambda x, weight, bias: x @ weight.T + bias, our_attention, ops.layer_norm, ops.gelu),
        lambda a: layer(a, functional.linear, their_attention, their_norm, functional.gelu),
    )
