"""The rows for the rest of the catalogue: an op, its inputs, and the same work in each peer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special as sp
import torch

from arrays import aligned
from rows import LARGE, SMALL

Peer = Callable[..., Any]


@dataclass(frozen=True)
class Call:
    """A peer takes the inputs and `out`, and gives the result. One that has no use for `out` allocates."""

    title: str
    op: str
    inputs: Callable[[], Sequence[Any]]
    in_numpy: Peer
    in_torch: Peer | None
    arguments: dict[str, Sequence[Any]] = field(default_factory=dict)
    targets: tuple[float, float] = (0.9, 0.9)
    in_jax: Peer | None = None
    """With it Eigen takes part too, where it has the op for matrices."""
    is_random: bool = False


class Inputs:
    """Arrays of about n * n elements."""

    def __init__(self, n: int, dtype: str) -> None:
        self.n, self.dtype, self.size = n, dtype, n * n
        self.random = np.random.default_rng(0)

    def real(self, *shape: int, low: float = -4, high: float = 4) -> Any:
        array = aligned(shape or (self.n, self.n), self.dtype)
        array[...] = self.random.uniform(low, high, array.shape)
        return array

    def rows_of(self, length: int) -> Any:
        return self.real(self.size // length, length)

    def below(self, limit: int, *shape: int) -> Any:
        return self.random.integers(0, limit, shape)


def _plain(function: Peer, *more: Any, **options: Any) -> Peer:
    return lambda *given, out: function(*given, *more, **options)


def _into(function: Peer, *more: Any, **options: Any) -> Peer:
    return lambda *given, out: function(*given, *more, out=out, **options)


def _softmax(title: str, make: Callable[[], Any], axis: int, **options: Any) -> Call:
    in_torch = _into(torch._softmax, axis, False)
    return Call(title, "softmax", lambda: [make()], _plain(sp.softmax, axis), in_torch, {"i": [axis]}, **options)


def _along(title: str, op: str, make: Callable[[], Any], axis: int, names: str, **options: Any) -> Call:
    """A reduction or a scan, with its names in NumPy and in PyTorch."""
    in_numpy, in_torch = (getattr(library, name) for library, name in zip((np, torch), names.split(), strict=True))
    arguments: dict[str, Sequence[Any]] = {"i": [0, 0, axis] if op == "cumsum" else [axis]}
    unbiased = {"correction": 0} if op == "var" else {}
    peers = _into(in_numpy, axis), _into(in_torch, axis, **unbiased)
    return Call(title, op, lambda: [make()], *peers, arguments, **options)


def _sort(title: str, make: Callable[[], Any], **options: Any) -> Call:
    def in_numpy(x: Any, out: Any) -> Any:
        out = np.empty_like(x) if out is None else out
        out[...] = x
        out.sort()
        return out

    return Call(title, "sort", lambda: [make()], in_numpy, lambda x, out: torch.sort(x)[0], **options)


def targeted(make: Inputs) -> list[Call]:
    """The rows that have targets of their own."""
    large = make.n == LARGE
    level = (1, 1) if large else (0.9, 0.9)
    scan = (2, 1.2) if large else level
    sort_in_jax = None if large else jnp.sort  # It takes seconds for the large rows.
    return [
        _along("cumsum of rows", "cumsum", make.real, 1, "cumsum cumsum", targets=scan, in_jax=lambda x: x.cumsum(1)),
        _along(
            "cumsum of a vector",
            "cumsum",
            lambda: make.real(make.size),
            0,
            "cumsum cumsum",
            targets=scan,
            in_jax=jnp.cumsum,
        ),
        _along("argmax of rows", "argmax", make.real, 1, "argmax argmax", targets=level, in_jax=lambda x: x.argmax(1)),
        _softmax("softmax of rows", make.real, 1, targets=(1, 1), in_jax=jax.nn.softmax),
        _sort("sort of rows", make.real, targets=level, in_jax=sort_in_jax),
        _sort("sort of a vector", lambda: make.real(make.size), targets=level, in_jax=sort_in_jax),
    ]


def in_cache(make: Inputs) -> list[Call]:
    """The simplest reductions, at both sizes that a cache holds."""
    names = {"mean": "mean mean", "max": "max amax"} | ({} if make.n == SMALL else {"sum": "sum sum"})
    return [
        _along(f"{op} of {what}", op, shaped, 1, names[op])
        for op in names
        for what, shaped in (("rows", make.real), ("all", lambda: make.real(1, make.size)))
    ]


def _elementwise(make: Inputs) -> list[Call]:
    def call(op: str, count: int, in_numpy: Peer, in_torch: Peer, low: float = -4) -> Call:
        return Call(op, op, lambda: [make.real(low=low) for _ in range(count)], _into(in_numpy), _into(in_torch))

    def selection() -> list[Any]:
        return [make.real() > 0, make.real(), make.real()]

    def gelu(x: Any, out: Any) -> Any:
        return np.multiply(sp.ndtr(x, out=out), x, out=out)

    return [
        call("maximum", 2, np.maximum, torch.maximum),
        call("less", 2, np.less, torch.lt),
        Call("select", "select", selection, _plain(np.where), _into(torch.where)),
        call("floormod", 2, np.remainder, torch.remainder),
        call("pow", 2, np.power, torch.pow, 0),
        call("sin", 1, np.sin, torch.sin),
        call("tanh", 1, np.tanh, torch.tanh),
        call("log1p", 1, np.log1p, torch.log1p, 0),
        call("erf", 1, sp.erf, torch.erf),
        call("log_ndtr", 1, sp.log_ndtr, torch.special.log_ndtr),
        call("sigmoid", 1, sp.expit, torch.sigmoid),
        call("gelu", 1, gelu, torch._C._nn.gelu),
        Call(
            "log_sigmoid",
            "log_sigmoid",
            lambda: [make.real()],
            _into(sp.log_expit),
            _plain(torch.nn.functional.logsigmoid),
        ),
        call("floordiv_ieee", 2, np.floor_divide, torch.floor_divide),
        Call(
            "clip_keep_dtype", "clip_keep_dtype", lambda: [make.real(), -1.0, 1.0], _into(np.clip), _into(torch.clamp)
        ),
        Call(
            "tanh of every third element",
            "tanh",
            lambda: [make.real(3 * make.size)[::3]],
            _into(np.tanh),
            _into(torch.tanh),
        ),
        Call("add to rows of 3", "add", lambda: [make.rows_of(3), make.real(3)], _into(np.add), _into(torch.add)),
    ]


def _grouped(make: Inputs) -> list[Call]:
    def layer_norm(x: Any, gain: Any, bias: Any, out: Any) -> Any:
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gain + bias

    def odd() -> Any:
        return make.real(make.n, 3 * make.n + 1)[:, ::3]

    return [
        _softmax("softmax of rows of 10", lambda: make.rows_of(10), 1),
        _softmax("softmax over axis 0", make.real, 0),
        Call(
            "layer_norm of rows of 384",
            "layer_norm",
            lambda: [make.rows_of(384), make.real(384), make.real(384)],
            layer_norm,
            lambda x, gain, bias, out: torch.layer_norm(x, (384,), gain, bias),
        ),
        _along("variance over axis 0", "var", make.real, 0, "var var"),
        _along("max of rows of 3", "max", lambda: make.rows_of(3), 1, "max amax"),
        _along("max over axis 0, of 3 columns", "max", lambda: make.rows_of(3), 0, "max amax"),
        _along("max of rows with stride 3", "max", odd, 1, "max amax"),
        _along("sum of rows of 3", "sum", lambda: make.rows_of(3), 1, "sum sum"),
        _along("argmax of rows of 10", "argmax", lambda: make.rows_of(10), 1, "argmax argmax"),
        Call(
            "logsumexp of rows",
            "logsumexp",
            lambda: [make.real()],
            _plain(sp.logsumexp, 1),
            _into(torch.logsumexp, 1),
            {"i": [1]},
        ),
        _along("cumsum over axis 0", "cumsum", make.real, 0, "cumsum cumsum"),
        _along("cumsum of rows of 3", "cumsum", lambda: make.rows_of(3), 1, "cumsum cumsum"),
    ]


def _moving(make: Inputs) -> list[Call]:
    n, size, dtype = make.n, make.size, make.dtype

    def scatter_add(ref: Any, indices: Any, updates: Any, out: Any) -> Any:
        np.add.at(result := ref.copy(), indices, updates)
        return result

    def gather(title: str, width: int) -> Call:
        return Call(
            title,
            "gather",
            lambda: [make.rows_of(width), make.below(size // width, size // width)],
            _into(np.take, 0, mode="wrap"),
            lambda x, indices, out: torch.index_select(x, 0, indices, out=out),
        )

    return [
        Call(
            "lin_space",
            "lin_space",
            list,
            _plain(np.linspace, -3, 7, size, dtype=dtype),
            _into(torch.linspace, -3, 7, size),
            {"t": [-3, 7], "i": [size], "d": [dtype]},
        ),
        Call("tril", "tril", lambda: [make.real()], _plain(np.tril), _into(torch.tril)),
        Call(
            "concat of rows of 3",
            "concat",
            lambda: [make.rows_of(3), make.rows_of(3)],
            lambda *x, out: np.concatenate(x, 1, out),
            lambda *x, out: torch.cat(x, 1, out=out),
            {"i": [1]},
        ),
        Call("roll", "roll", lambda: [make.real()], _plain(np.roll, 5, 1), _plain(torch.roll, 5, 1), {"i": [5, 1]}),
        gather("gather of rows of 64", 64),
        gather("gather of rows of 3", 3),
        Call(
            "take_along_axis",
            "take_along_axis",
            lambda: [make.real(), make.below(n, n, n)],
            _plain(np.take_along_axis, 1),
            lambda x, indices, out: torch.gather(x, 1, indices, out=out),
        ),
        Call(
            "scatter_add of rows of 64",
            "scatter_add",
            lambda: [make.real(1000, 64), make.below(1000, size // 64), make.rows_of(64)],
            scatter_add,
            lambda ref, indices, updates, out: torch.index_add(ref, 0, indices, updates, out=out),
        ),
        Call(
            "boolean_mask",
            "boolean_mask",
            lambda: [make.real(), make.real() > 0],
            lambda x, mask, out: x[mask],
            _into(torch.masked_select),
        ),
    ]


def _ordering_and_random(make: Inputs) -> list[Call]:
    size, dtype = make.size, make.dtype
    random: Any = make.random
    draws: dict[str, Sequence[Any]] = {"i": [1, 0, size], "d": [dtype]}
    return [
        _sort("sort of rows of 3", lambda: make.rows_of(3)),
        Call(
            "argsort of rows",
            "argsort",
            lambda: [make.real()],
            _plain(np.argsort, stable=True),
            _plain(torch.argsort, stable=True),
        ),
        Call(
            "searchsorted",
            "searchsorted",
            lambda: [np.sort(make.real(1000)), make.real()],
            _plain(np.searchsorted),
            _into(torch.searchsorted),
        ),
        Call(
            "random_uniform",
            "random_uniform",
            lambda: [0, 1],
            lambda *_, out: random.random(size, dtype, out),
            lambda *_, out: out.uniform_(),
            draws,
            is_random=True,
        ),
        Call(
            "random_normal",
            "random_normal",
            lambda: [0, 1],
            lambda *_, out: random.standard_normal(size, dtype, out),
            lambda *_, out: out.normal_(),
            draws,
            is_random=True,
        ),
    ]


def _linear_algebra(make: Inputs) -> list[Call]:
    def call(title: str, inputs: Callable[[], Sequence[Any]], *more: Any, **arguments: Sequence[Any]) -> Call:
        op = title.split()[0]
        return Call(
            title,
            op,
            inputs,
            _plain(getattr(np.linalg, op), *more),
            _plain(getattr(torch.linalg, op), *more),
            arguments,
        )

    def batch() -> list[Any]:
        return [make.real(make.size // 64**2, 64, 64, low=-1, high=1)]

    return [
        Call("outer", "outer", lambda: [make.real(make.n), make.real(make.n)], _into(np.outer), _into(torch.outer)),
        Call(
            "vector_norm of rows, of order 3",
            "vector_norm",
            lambda: [make.real()],
            _plain(np.linalg.vector_norm, ord=3, axis=1),
            _into(torch.linalg.vector_norm, 3, 1),
            {"t": [3], "i": [1]},
        ),
        call("matrix_norm of 64 by 64", batch),
        call("matrix_power of 64 by 64, to the 5th", batch, 5, i=[5]),
        call("matrix_rank of 64 by 64", batch),
    ]


def others(make: Inputs) -> list[Call]:
    """Some ops of every family, and awkward shapes."""
    return [
        call
        for family in (_elementwise, _grouped, _moving, _ordering_and_random, _linear_algebra)
        for call in family(make)
    ]
