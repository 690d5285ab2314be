"""The rows of docs/gpu-costs.md: some work of each op family, on arrays of `rows` by 1,024 elements."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tandem as t
from tandem import nn, ops

# The emulator's large card.
DEVICE = "cuda:1"
COLS = 1024


class Inputs:
    """Each array is made when it is first asked for."""

    def __init__(self, rows: int, dtype: t.DType) -> None:
        self.rows, self.dtype = rows, dtype

    def draws(self, seed: int, *shape: int) -> t.Array:
        return t.call("random_uniform", 0.5, 2.0, i=(seed, 0, *shape), d=(self.dtype,), device=DEVICE)

    def __getattr__(self, name: str) -> Any:
        rows = self.rows
        makers: dict[str, Callable[[], Any]] = {
            **{key: functools.partial(self.draws, seed, rows, COLS) for seed, key in enumerate(("x", "y", "g"))},
            "row": lambda: self.draws(3, COLS),
            "column": lambda: self.draws(4, rows, 1),
            "turned": lambda: self.draws(5, COLS, rows).T,
            "odd": lambda: self.draws(6, rows, COLS - 1),
            "long_rows": lambda: self.draws(7, max(rows * COLS // 200_000, 128), 200_000),
            "z": lambda: ops.complex(self.x, self.y),
            "line": lambda: self.x.reshape(-1),
            "mask": lambda: self.x > 1,
            "whole": lambda: (self.x * 100).astype(t.int32),
            "half": lambda: self.y.astype(t.bfloat16),
            "order": lambda: t.arange(rows - 1, -1, -1, device=DEVICE),
            "parts": lambda: [self.draws(8, rows * COLS // 128) for _ in range(100)],
            "heads": lambda: t.permute_dims(self.draws(9, 32, 128, 12, 64), (0, 2, 1, 3)),
            "square": lambda: self.draws(10, COLS, COLS),
            "smalls": lambda: self.draws(11, 4096, 8, 8),
            "images": lambda: t.permute_dims(self.x.reshape(-1, 32, 32, 64), (0, 3, 1, 2)),
            "channels": lambda: self.draws(12, 64),
            "filters": lambda: self.draws(13, 64, 64, 3, 3),
            "labels": lambda: t.zeros(rows, t.int64, device=DEVICE),
            "states": lambda: [self.draws(seed, rows, COLS) for seed in (14, 15, 16)],
            "sequences": lambda: self.draws(17, 1, 8, 4096, 64),
            "on_host": lambda: t.ones((rows, COLS), self.dtype, device="cpu"),
        }
        setattr(self, name, makers[name]())
        return getattr(self, name)


@dataclass(frozen=True)
class Row:
    title: str
    work: Callable[[Inputs], Any]
    least: float | None
    """The bytes that it must move for each element of x. None for work that is not metered."""
    dtype: t.DType = t.float32
    most_passes: float = 1.15
    least_sector_use: float = 0.9


def _in_both(title: str, work: Callable[[Inputs], Any], arrays: float, other: float = 0, **limits: Any) -> list[Row]:
    """For work that moves so many arrays of x's dtype, and `other` bytes beside each element."""
    return [
        Row(title, work, 4 * arrays + other, **limits),
        Row(f"{title}, bfloat16", work, 2 * arrays + other, t.bfloat16, **limits),
    ]


def _by_tape(function: Callable[..., t.Array], d_out: t.Array, *inputs: t.Array) -> Any:
    with t.Tape() as tape:
        for x in inputs:
            tape.watch(x)
        return tape.gradient(function(*inputs), inputs, d_out)


def _maps() -> list[Row]:
    return [
        *_in_both("`x + y`", lambda a: a.x + a.y, 3),
        Row("`x + row`", lambda a: a.x + a.row, 8),
        Row("`digamma(x)`", lambda a: ops.digamma(a.x), 8),
        *_in_both("`x[:, 1:] + y[:, :-1]`", lambda a: a.x[:, 1:] + a.y[:, :-1], 3),
        Row("`x + row`, 1,023 columns", lambda a: a.odd + a.row[1:], 8),
        *_in_both("`x * mask`", lambda a: a.x * a.mask, 2, 1),
        Row("`where(mask, x, y)`", lambda a: t.where(a.mask, a.x, a.y), 13),
        Row("`x > 1`", lambda a: a.x > 1, 5),
        Row("float32 + bfloat16", lambda a: a.x + a.half, 10),
        Row("cast from int32", lambda a: a.whole.astype(t.float32), 8),
        *_in_both("`maximum(x, y.T)`", lambda a: t.maximum(a.x, a.turned), 3),
        Row("`x ** y.T`", lambda a: a.x**a.turned, 12),
        Row("copy of `y.T`", lambda a: a.turned.copy(), 8),
        Row("`multiply_bp(x, row, g)`", lambda a: ops.multiply_bp(a.x, a.row, a.g), 12),
        Row("`multiply_bp(x, column, g)`", lambda a: ops.multiply_bp(a.x, a.column, a.g), 12),
        *_in_both(
            "`random_normal`",
            lambda a: t.call("random_normal", 0.0, 1.0, i=(1, 0, a.rows, COLS), d=(a.dtype,), device=DEVICE),
            1,
        ),
    ]


def _reductions() -> list[Row]:
    return [
        *_in_both("`sum` of all", lambda a: ops.reduce_sum(a.x), 1),
        Row("`sum` of rows", lambda a: a.x.sum(1), 4),
        Row("`sum` of columns", lambda a: a.x.sum(0), 4),
        Row("`sum` of rows of 1,023", lambda a: a.odd.sum(1), 4),
        Row("`sum` of int32", lambda a: a.whole.sum(), 4),
        Row("`sum` of a mask", lambda a: a.mask.sum(), 1),
        *_in_both("`max` of rows", lambda a: a.x.max(1), 1),
        Row("`max` of rows of 1,023", lambda a: a.odd.max(1), 4),
        Row("`max` of columns", lambda a: a.x.max(0), 4),
        Row("`argmax` of rows", lambda a: a.x.argmax(1), 4),
        Row("`var` of rows", lambda a: a.x.var(1), 4),
        Row("`any` of a mask", lambda a: a.mask.any(), 1),
    ]


def _rows() -> list[Row]:
    return [
        *_in_both("`softmax`", lambda a: ops.softmax(a.x), 2),
        Row("`softmax` of rows of 200,000", lambda a: ops.softmax(a.long_rows), None),
        Row("`log_softmax`", lambda a: ops.log_softmax(a.x), 8),
        *_in_both("`logsumexp` of rows", lambda a: ops.reduce_logsumexp(a.x, [1]), 1),
        *_in_both("`layer_norm`", lambda a: ops.layer_norm(a.x, a.row, a.row), 2),
        *_in_both("`softmax_bp`", lambda a: ops.softmax_bp(a.x, a.g), 3),
        *_in_both("`softmax` and its gradient, on a tape", lambda a: _by_tape(ops.softmax, a.g, a.x), 5),
        *_in_both("`log_softmax` and its gradient, on a tape", lambda a: _by_tape(ops.log_softmax, a.g, a.x), 5),
        *_in_both("`reduce_logsumexp_bp`", lambda a: ops.reduce_logsumexp_bp(a.x, a.column[:, 0], [1]), 2),
        # The sums for the gain and the bias are a third of x at the metered size, and 4% at the large one.
        Row("`layer_norm_bp`", lambda a: ops.layer_norm_bp(a.x, a.row, a.row, a.g), 12, most_passes=1.4),
        Row("`layer_norm_bp`, bfloat16", lambda a: ops.layer_norm_bp(a.x, a.row, a.row, a.g), 6, t.bfloat16, 1.7),
    ]


def _ordering_and_indexing() -> list[Row]:
    return [
        Row("`cumsum` of a vector", lambda a: ops.cumsum(a.line), 8, most_passes=2),
        Row("`cumsum` of rows", lambda a: ops.cumsum(a.x, 1), 8, most_passes=2),
        Row("`cumsum` of columns", lambda a: ops.cumsum(a.x, 0), 8, most_passes=2),
        Row("`top_k(5)` of rows", lambda a: ops.top_k(a.x, 5), 4, most_passes=2),
        Row("`sort` of rows", lambda a: ops.sort(a.x), None),
        *_in_both("`x[indices]` of rows", lambda a: ops.gather(a.x, a.order), 2),
        Row("`scatter_add` of rows", lambda a: ops.scatter_add(a.x, a.order, a.y), None),
        Row("`concat` of two", lambda a: t.concat([a.x, a.y], axis=1), 16),
        Row("`stack` of 100", lambda a: t.stack(a.parts), None),
    ]


def _networks() -> list[Row]:
    def batch_norm(a: Inputs, training: bool) -> t.Array:
        op = ops.batch_norm_training if training else ops.batch_norm
        return op(a.images, a.channels, a.channels, a.channels, a.channels)

    def attention(x: t.Array) -> t.Array:
        return nn.scaled_dot_product_attention(x, x, x, is_causal=True)

    def adam(a: Inputs) -> Any:
        return ops.adam_update(a.states[0], a.g, *a.states[1:], 1, out=a.states)

    return [
        Row("`conv2d` 3 by 3 of 64 channels, in the plain kernel", lambda a: nn.conv2d(a.images, a.filters), None),
        *_in_both("`max_pool2d` 2 by 2", lambda a: nn.max_pool2d(a.images, 2), 1.25),
        Row("`avg_pool2d` 2 by 2", lambda a: nn.avg_pool2d(a.images, 2), 5),
        Row("`interpolate` by 2, bilinear", lambda a: nn.interpolate(a.images, scale_factor=2, mode="bilinear"), None),
        Row("`batch_norm`", lambda a: batch_norm(a, False), 8),
        Row("`batch_norm_training`", lambda a: batch_norm(a, True), None),
        Row("`group_norm`", lambda a: nn.group_norm(a.images, 8), None),
        *_in_both("`rms_norm`", lambda a: ops.rms_norm(a.x, a.row), 2),
        Row("`mish`", lambda a: nn.mish(a.x), 8),
        Row("`dropout`", lambda a: ops.dropout(a.x, 1, 0), None),
        Row("`rotary_embedding`", lambda a: nn.rotary_embedding(a.x, a.row[:512], a.row[512:]), 8),
        Row("causal attention of [8, 4096, 64]", lambda a: attention(a.sequences), None),
        *_in_both("`cross_entropy`", lambda a: nn.cross_entropy(a.x, a.labels), 1),
        Row(
            "`cross_entropy` and its gradient, on a tape",
            lambda a: _by_tape(lambda x: nn.cross_entropy(x, a.labels), None, a.x),
            12,
        ),
        Row("`mse_loss`", lambda a: nn.mse_loss(a.x, a.y), None),
        Row("`adam_update` in place", adam, 28),
    ]


def _signals() -> list[Row]:
    return [
        Row("`z * z` in complex64", lambda a: a.z * a.z, 16),
        Row("`z + row`", lambda a: a.z + a.row, None),
        Row("`abs(z)`", lambda a: abs(a.z), None),
        Row("`exp(z)`", lambda a: t.exp(a.z), 16),
        Row("`fft(z)`", lambda a: t.fft.fft(a.z), None),
        Row("`rfft(x)`", lambda a: t.fft.rfft(a.x), None),
        Row("`irfft(z)`", lambda a: t.fft.irfft(a.z), None),
        Row("`stft` of one line", lambda a: t.stft(a.line, 1024, window=a.row), None),
        Row("`convolve` with 8 taps", lambda a: t.convolve(a.x, a.row[:8], "same"), None),
    ]


def _matrices_and_transfers() -> list[Row]:
    return [
        Row("`matmul` of 1,024 by 1,024", lambda a: a.square @ a.square, None),
        Row("`q @ k.mT` of permuted [32, 12, 128, 64]", lambda a: a.heads @ a.heads.mT, None),
        Row("`qr` of 1,024 by 1,024", lambda a: ops.qr(a.square), None),
        Row("`svd` of 1,024 by 1,024", lambda a: ops.svd(a.square), None),
        Row("`eigh` of 1,024 by 1,024", lambda a: ops.eigh(a.square), None),
        Row("`qr` of [4096, 8, 8]", lambda a: ops.qr(a.smalls), None),
        Row("`svd` of [4096, 8, 8]", lambda a: ops.svd(a.smalls), None),
        Row("`pinv` of [4096, 8, 8]", lambda a: ops.pinv(a.smalls), None),
        Row("`float(x[0, 0])`", lambda a: float(a.x[0, 0]), None),
        Row('`data[:32].to_device("cuda")`', lambda a: a.on_host[:32].to_device(DEVICE), None),
        Row('`x[:, 0].to_device("cpu")`', lambda a: a.x[:, 0].to_device("cpu"), None),
    ]


def rows() -> list[Row]:
    return [
        *_maps(),
        *_reductions(),
        *_rows(),
        *_ordering_and_indexing(),
        *_networks(),
        *_signals(),
        *_matrices_and_transfers(),
    ]
