"""The rows of the GPU benchmark: each op family, written for Tandem and for PyTorch as their users would."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

import gpu_programs
import tandem as t
from tandem import ops

USUAL = ("float32", "bfloat16")
EVERY = (*USUAL, "float64")
# The shares of a plain copy's bandwidth to reach: at the memory floor, in a scan or selection, and over PCIe.
FLOOR, SCAN, TRANSFER = 0.9, 0.5, 0.8


@dataclass(frozen=True)
class Row:
    title: str
    ours: Callable[[Any], Any]
    """It takes its inputs as attributes, which make_input() names."""
    theirs: Callable[[Any], Any]
    share: float | None = FLOOR
    ratio: float = 1
    dtypes: tuple[str, ...] = USUAL
    compare: Callable[[Any], Any] = lambda result: result
    """What must agree of the two results."""


def make_input(name: str, side: int, dtype: Any, device: str) -> Any:
    """The large arrays have side * side elements."""

    def uniform(low: float, high: float, *shape: int) -> Any:
        return torch.empty(shape, device=device).uniform_(low, high).to(dtype)

    def integers(limit: int, *shape: int) -> Any:
        return torch.randint(limit, shape, device=device)

    def definite(*shape: int) -> Any:
        a = uniform(-1, 1, *shape).float()
        return (a + a.mT + shape[-1] * torch.eye(shape[-1], device=device)).to(dtype)

    full, channels = (side, side), side // 32
    makers: dict[str, Callable[[], Any]] = {
        **{key: lambda: uniform(-2, 2, *full) for key in ("x", "y", "g")},
        **{key: lambda: uniform(-2, 2, side) for key in ("row", "bias")},
        **{key: lambda: uniform(-2, 2, side * 2, channels, 16) for key in ("images", "d_images")},
        **{key: lambda: uniform(-2, 2, 8) for key in ("tiny", "other_tiny")},
        **{key: lambda: uniform(-1, 1, side // 2, side // 2) for key in ("left", "right")},
        **{key: lambda: uniform(-1, 1, side // 256 + 1, side // 16, 12, 64) for key in ("q", "k")},
        "z": lambda: torch.complex(uniform(-2, 2, *full), uniform(-2, 2, *full)),
        "positive": lambda: uniform(0.01, 100, *full),
        "wide": lambda: uniform(-50, 50, *full),
        "near_one": lambda: uniform(0.999, 1.001, *full),
        "column": lambda: uniform(-2, 2, side, 1),
        "channels": lambda: uniform(-2, 2, channels, 1),
        "mask": lambda: uniform(0, 1, *full) < 0.5,
        "whole": lambda: integers(1000, *full).int(),
        "rows": lambda: integers(side, side),
        "places": lambda: integers(side, *full),
        "line": lambda: uniform(-2, 2, side * side // 4),
        "definite": lambda: definite(side // 4, side // 4),
        "definites": lambda: definite(side // 2, 16, 16),
        "smaller": lambda: definite(side // 16, side // 16),
        "sides": lambda: uniform(-1, 1, side // 4, 64),
        "pictures": lambda: uniform(-2, 2, side // 256 or 1, side // 128 + 2, side // 128 + 2, 64).movedim(3, 1),
        "filters": lambda: uniform(-0.1, 0.1, 64, 3, 3, 64).movedim(3, 1),
        "own_filters": lambda: uniform(-0.3, 0.3, 64, 1, 3, 3),
        "gains": lambda: uniform(0.5, 1.5, 64),
        "heads": lambda: uniform(-1, 1, side // 1024 or 1, 12, side // 8, 64),
        "on_host": lambda: uniform(-2, 2, *full).cpu(),
    }
    return (makers | gpu_programs.inputs(side, uniform))[name]()


def _unary(name: str, of: str = "x", peer: Any = None, **options: Any) -> Row:
    ours, theirs = getattr(ops, name), peer or getattr(torch, name)
    title = name + {"positive": " on (0.01, 100)", "wide": " on (-50, 50)"}.get(of, "") * (name == "digamma")
    return Row(title, lambda a: ours(getattr(a, of)), lambda a: theirs(getattr(a, of)), **options)


def _both(title: str, work: Callable[[Any], Any], **options: Any) -> Row:
    return Row(title, work, work, **options)


def _multiply_bp(title: str, x: str, y: str, gradient: str, ratio: float = 1.5) -> Row:
    def theirs(a: Any) -> Any:
        first, second, d_out = (getattr(a, name) for name in (x, y, gradient))
        return (d_out * second).sum_to_size(first.shape), (d_out * first).sum_to_size(second.shape)

    def ours(a: Any) -> Any:
        return ops.multiply_bp(*(getattr(a, name) for name in (x, y, gradient)))

    return Row(f"multiply_bp {title}", ours, theirs, ratio=ratio, dtypes=EVERY)


def _maps() -> list[Row]:
    def logspace(a: Any) -> Any:
        return torch.logspace(-3.3, 7.1, a.side**2, dtype=a.dtype, device=a.device)

    return [
        _unary("digamma", "positive", share=None, dtypes=EVERY),
        _unary("digamma", "wide", share=None, dtypes=EVERY),
        Row(
            "digamma_bp",
            lambda a: ops.digamma_bp(a.positive, a.g),
            lambda a: torch.polygamma(1, a.positive).mul_(a.g),
            share=None,
            ratio=1.5,
            dtypes=EVERY,
        ),
        _unary("lgamma", "positive", share=None, dtypes=EVERY),
        Row(
            "logspace",
            lambda a: ops.logspace(-3.3, 7.1, a.side**2, dtype=a.dtype, device="cuda"),
            logspace,
            share=None,
            dtypes=("float32", "float64"),
        ),
        *(_unary(name, "positive", dtypes=EVERY) for name in ("sqrt", "log")),
        *(_unary(name, "wide", dtypes=EVERY) for name in ("exp", "abs", "ceil", "floor")),
        _unary("rint", "wide", torch.round, dtypes=EVERY),
        *(_unary(name, share=None) for name in ("tanh", "sigmoid", "erf", "sin")),
        _unary("gelu", peer=functional.gelu, share=None),
        _unary("log_sigmoid", peer=functional.logsigmoid, share=None),
        Row("floordiv_ieee", lambda a: ops.floordiv_ieee(a.x, a.positive), lambda a: a.x // a.positive, None),
        Row("clip_keep_dtype", lambda a: ops.clip_keep_dtype(a.x, -1, 1), lambda a: a.x.clamp(-1, 1)),
        _both("add", lambda a: a.x + a.y),
        _both("multiply by a number", lambda a: a.x * 3),
        _both("add with a broadcast row", lambda a: a.x + a.row, dtypes=EVERY),
        _both("add with a transposed operand", lambda a: a.x + a.y.T, dtypes=EVERY),
        _both("add of odd, offset rows", lambda a: a.x[:, 1:] + a.y[:, :-1]),
        _both("add of mixed dtypes", lambda a: a.x + a.mask),
        _both("multiply by a mask", lambda a: a.x * a.mask),
        _both("power with a transposed exponent", lambda a: a.positive**a.y.T, share=None),
        Row("maximum with a transposed operand", lambda a: ops.maximum(a.x, a.y.T), lambda a: a.x.maximum(a.y.T)),
        _multiply_bp("of equal shapes", "x", "y", "g", 1),
        _multiply_bp("with a row", "x", "row", "g"),
        _multiply_bp("with a column", "x", "column", "g"),
        _multiply_bp("by channel", "images", "channels", "d_images"),
        _multiply_bp("of an outer product", "column", "row", "g"),
    ]


def _copies() -> list[Row]:
    def cast(to: str, **options: Any) -> Row:
        return Row(
            f"cast to {to}",
            lambda a: t.astype(a.wide, getattr(t, to)),
            lambda a: a.wide.to(getattr(torch, to)),
            **options,
        )

    return [
        cast("float16", dtypes=EVERY),
        cast("int32"),
        Row("cast from int32", lambda a: t.astype(a.whole, a.dtype), lambda a: a.whole.to(a.dtype)),
        Row("transposed copy", lambda a: t.reshape(a.x.T, (-1,)), lambda a: a.x.T.reshape(-1), dtypes=EVERY),
        Row("concat of two", lambda a: t.concat([a.x, a.y], axis=1), lambda a: torch.cat([a.x, a.y], 1)),
        Row("stack of 100", lambda a: t.stack([a.row] * 100), lambda a: torch.stack([a.row] * 100), None),
        _both("compare with a number", lambda a: a.x > 0),
        Row("where", lambda a: t.where(a.mask, a.x, a.y), lambda a: torch.where(a.mask, a.x, a.y)),
        _both("select by a mask", lambda a: a.x[a.mask], share=SCAN),
    ]


def _reductions() -> list[Row]:
    def reduction(name: str, peer: Callable[..., Any], axis: int | None = 1, of: str = "x", **options: Any) -> Row:
        ours, axes = getattr(ops, name), () if axis is None else (axis,)
        title = name.removeprefix("reduce_") + {None: " of all", 0: " of columns", 1: " of rows"}[axis]
        return Row(title, lambda a: ours(getattr(a, of), axes), lambda a: peer(getattr(a, of), *axes), **options)

    def norm(order: int) -> Callable[..., Any]:
        return lambda x, axis: torch.linalg.vector_norm(x, order, axis)

    axes = (None, 1, 0)
    return [
        *(reduction("reduce_sum", torch.sum, axis, dtypes=EVERY) for axis in axes),
        *(reduction("reduce_max", torch.amax, axis) for axis in axes),
        _both("sum of odd, offset rows", lambda a: a.x[:, 1:].sum(1)),
        _both("sum of int32", lambda a: a.whole.sum(), dtypes=("float32",)),
        _both("sum of a mask", lambda a: a.mask.sum(), dtypes=("float32",)),
        reduction("reduce_min", torch.amin),
        reduction("reduce_mean", torch.mean),
        reduction("reduce_mean", torch.mean, 0),
        reduction("reduce_prod", torch.prod, of="near_one"),
        reduction("argmax", torch.argmax),
        reduction("argmin", torch.argmin, None),
        reduction("reduce_variance", lambda x, axis: x.var(axis, correction=0)),
        reduction("reduce_stdev", lambda x, axis: x.std(axis, correction=0), 0),
        reduction("reduce_norm1", norm(1)),
        reduction("reduce_norm2", norm(2)),
        reduction("reduce_logsumexp", torch.logsumexp),
        reduction("count_nonzero", torch.count_nonzero),
        reduction("any", torch.any),
        reduction("all", torch.all, of="mask", dtypes=("float32",)),
    ]


def _normalisations() -> list[Row]:
    def short(x: Any) -> Any:
        return t.reshape(x, (-1, 128)) if isinstance(x, t.Array) else x.reshape(-1, 128)

    def layer_norm(x: Any, gain: Any, bias: Any) -> Any:
        return functional.layer_norm(x, gain.shape, gain, bias)

    def by_tape(function: Callable[..., Any], d_out: Any, *inputs: Any) -> Any:
        with t.Tape() as tape:
            for x in inputs:
                tape.watch(x)
            return tuple(tape.gradient(function(*inputs), inputs, d_out))

    def backward(function: Callable[..., Any], d_out: Any, *inputs: Any) -> Any:
        leaves = [x.detach().requires_grad_() for x in inputs]
        return torch.autograd.grad(function(*leaves), leaves, d_out)

    return [
        Row("softmax", lambda a: ops.softmax(a.x), lambda a: a.x.softmax(-1)),
        Row("softmax of rows of 128", lambda a: ops.softmax(short(a.x)), lambda a: short(a.x).softmax(-1)),
        Row("log_softmax", lambda a: ops.log_softmax(a.x), lambda a: a.x.log_softmax(-1)),
        Row("layer_norm", lambda a: ops.layer_norm(a.x, a.row, a.bias), lambda a: layer_norm(a.x, a.row, a.bias)),
        Row(
            "softmax, forward and backward",
            lambda a: by_tape(ops.softmax, a.g, a.x),
            lambda a: backward(lambda x: x.softmax(-1), a.g, a.x),
            share=None,
        ),
        Row(
            "logsumexp, forward and backward",
            lambda a: by_tape(lambda x: ops.reduce_logsumexp(x, [1]), a.row, a.x),
            lambda a: backward(lambda x: x.logsumexp(1), a.row, a.x),
            share=None,
        ),
        Row(
            "layer_norm, forward and backward",
            lambda a: by_tape(ops.layer_norm, a.g, a.x, a.row, a.bias),
            lambda a: backward(layer_norm, a.g, a.x, a.row, a.bias),
            share=None,
        ),
    ]


def _ordering_and_indexing() -> list[Row]:
    def first(result: Any) -> Any:
        return result[:1]

    def cumsum(title: str, axis: int) -> Row:
        # PyTorch rounds each step of some 16-bit scans, so only the first few sums agree.
        def start(result: Any) -> Any:
            return [result[0].narrow(axis, 0, 8)]

        return Row(title, lambda a: t.cumulative_sum(a.x, axis=axis), lambda a: a.x.cumsum(axis), SCAN, compare=start)

    return [
        cumsum("cumsum of rows", 1),
        cumsum("cumsum of columns", 0),
        Row(
            "cumsum of a vector",
            lambda a: ops.cumsum(a.line),
            lambda a: a.line.cumsum(0),
            SCAN,
            compare=lambda r: [r[0][:8]],
        ),
        Row("sort of a vector", lambda a: ops.sort(a.line), lambda a: a.line.sort().values, None),
        Row("sort of rows", lambda a: ops.sort(a.left), lambda a: a.left.sort().values, None),
        Row("argsort of rows", lambda a: ops.argsort(a.left), lambda a: a.left.argsort(stable=True), None),
        Row("top_k(5) of rows", lambda a: ops.top_k(a.x, 5), lambda a: a.x.topk(5), SCAN, compare=first),
        Row("gather of rows", lambda a: ops.gather(a.x, a.rows), lambda a: a.x.index_select(0, a.rows)),
        Row("take_along_axis", lambda a: ops.take_along_axis(a.x, a.places), lambda a: a.x.gather(1, a.places)),
        Row(
            "scatter_add of rows",
            lambda a: ops.scatter_add(a.x, a.rows, a.y),
            lambda a: a.x.index_add(0, a.rows, a.y),
            None,
        ),
    ]


def _random() -> list[Row]:
    def moments(result: Any) -> Any:
        return [1 + torch.stack(torch.std_mean(result[0].float()))]

    def draws(name: str, peer: Any) -> Row:
        return Row(
            name,
            lambda a: t.call(name, 0, 1, i=(1, 0, a.side, a.side), d=(a.dtype,), device="cuda"),
            lambda a: peer(a.side, a.side, dtype=a.dtype, device=a.device),
            share=None,
            compare=moments,
        )

    return [draws("random_uniform", torch.rand), draws("random_normal", torch.randn)]


def _matrices() -> list[Row]:
    def solver(title: str, name: str, *inputs: str) -> Row:
        """PyTorch has no 16-bit solvers, so its users widen the arrays."""
        ours, theirs = getattr(t.linalg, name), getattr(torch.linalg, name)
        return Row(
            title,
            lambda a: ours(*(getattr(a, x) for x in inputs)),
            lambda a: theirs(*(getattr(a, x).float() for x in inputs)).to(a.dtype),
            share=None,
        )

    def qr(title: str, of: str) -> Row:
        return Row(
            title,
            lambda a: abs(t.linalg.qr(getattr(a, of))[1]),
            lambda a: abs(torch.linalg.qr(getattr(a, of).float())[1]).to(a.dtype),
            share=None,
        )

    return [
        _both("matmul", lambda a: a.left @ a.right, share=None),
        Row(
            "linear with bias and gelu",
            lambda a: ops.linear(a.left, a.right, a.left[0], activation="gelu"),
            lambda a: functional.gelu(functional.linear(a.left, a.right, a.left[0])),
            share=None,
        ),
        _both("matmul with a vector", lambda a: a.x @ a.row),
        Row(
            "matmul of permuted heads",
            lambda a: t.permute_dims(a.q, (0, 2, 1, 3)) @ t.permute_dims(a.k, (0, 2, 3, 1)),
            lambda a: a.q.permute(0, 2, 1, 3) @ a.k.permute(0, 2, 3, 1),
            share=None,
        ),
        solver("cholesky", "cholesky", "definite"),
        solver("solve", "solve", "definite", "sides"),
        solver("inverses of 16 by 16", "inv", "definites"),
        solver("eigvalsh", "eigvalsh", "smaller"),
        solver("eigvalsh of 16 by 16", "eigvalsh", "definites"),
        solver("svdvals", "svdvals", "smaller"),
        solver("svdvals of 16 by 16", "svdvals", "definites"),
        solver("pinv", "pinv", "smaller"),
        qr("qr", "definite"),
        qr("qr of 16 by 16", "definites"),
        solver("matrix_norm", "matrix_norm", "x"),
        Row(
            "matrix_rank",
            lambda a: ops.matrix_rank(a.smaller),
            lambda a: torch.linalg.matrix_rank(a.smaller.float()),
            None,
        ),
        Row("matrix_power", lambda a: ops.matrix_power(a.left, 2), lambda a: a.left.matrix_power(2), None),
        Row("outer", lambda a: ops.outer(a.row, a.bias), lambda a: a.row.outer(a.bias)),
        Row("vector_norm of rows, of order 3", lambda a: ops.vector_norm(a.x, 3, [1]), lambda a: a.x.norm(3, 1), None),
    ]


def _networks() -> list[Row]:
    def row(title: str, work: Callable[[Any, Any], Any], share: float | None = FLOOR) -> Row:
        """The work takes `tandem.nn` or `torch.nn.functional`."""
        return Row(title, functools.partial(work, t.nn), functools.partial(work, functional), share)

    def filter_gradient(a: Any) -> Any:
        return t.grad(lambda w: t.nn.conv2d(a.pictures, w).mean())(a.filters)

    def their_filter_gradient(a: Any) -> Any:
        filters = a.filters.detach().requires_grad_()
        return torch.autograd.grad(functional.conv2d(a.pictures, filters).mean(), filters)[0]

    def adam(a: Any) -> Any:
        return ops.adam_update(a.x, a.g, a.y, a.positive, 1)[0]

    def their_adam(a: Any) -> Any:
        x, mean, square, step = a.x.clone(), a.y.clone(), a.positive.clone(), torch.ones((), device=a.device)
        settings = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0, "eps": 1e-8}
        torch._fused_adam_([x], [a.g], [mean], [square], [], [step], amsgrad=False, maximize=False, **settings)
        return x

    return [
        row("conv2d 3x3", lambda nn, a: nn.conv2d(a.pictures, a.filters, a.gains, padding=1), None),
        Row("conv2d 3x3, and its weight's gradient", filter_gradient, their_filter_gradient, None),
        row("conv2d, depthwise", lambda nn, a: nn.conv2d(a.pictures, a.own_filters, padding=1, groups=64), None),
        row("conv_transpose2d", lambda nn, a: nn.conv_transpose2d(a.pictures, a.filters, stride=2), None),
        row("max_pool2d", lambda nn, a: nn.max_pool2d(a.pictures, 3, 2, 1)),
        row("avg_pool2d", lambda nn, a: nn.avg_pool2d(a.pictures, 2)),
        row("interpolate, bilinear", lambda nn, a: nn.interpolate(a.pictures, scale_factor=2, mode="bilinear")),
        row("batch_norm", lambda nn, a: nn.batch_norm(a.pictures, a.gains, a.gains, a.gains, a.gains)),
        row("batch_norm in training", lambda nn, a: nn.batch_norm(a.pictures, None, None, training=True), None),
        row("group_norm", lambda nn, a: nn.group_norm(a.pictures, 8), None),
        row("rms_norm", lambda nn, a: nn.rms_norm(a.x, a.row.shape, a.row)),
        row("mish", lambda nn, a: nn.mish(a.x)),
        row("attention", lambda nn, a: nn.scaled_dot_product_attention(a.heads, a.heads, a.heads), None),
        row("attention, causal", lambda nn, a: nn.scaled_dot_product_attention(*[a.heads] * 3, is_causal=True), None),
        row("cross_entropy", lambda nn, a: nn.cross_entropy(a.x, a.rows)),
        row("mse_loss", lambda nn, a: nn.mse_loss(a.x, a.y)),
        Row("adam_update, which PyTorch does on copies", adam, their_adam, dtypes=("float32",)),
    ]


def _signals() -> list[Row]:
    def row(title: str, work: Callable[[Any, Any], Any], share: float | None = None) -> Row:
        return Row(
            title,
            lambda a: work(t, a),
            lambda a: work(torch, a),
            share,
            dtypes=("float32", "float64"),
            compare=lambda results: [torch.view_as_real(x) if x.is_complex() else x for x in results],
        )

    return [
        row("complex product", lambda xp, a: a.z * a.z, FLOOR),
        row("complex exp", lambda xp, a: xp.exp(a.z)),
        row("complex abs", lambda xp, a: abs(a.z), FLOOR),
        row("complex sum of rows", lambda xp, a: a.z.sum(1), FLOOR),
        row("complex matmul", lambda xp, a: a.z[:2048, :2048] @ a.z[:2048, :2048]),
        row("fft of rows", lambda xp, a: xp.fft.fft(a.z)),
        row("fftn", lambda xp, a: xp.fft.fftn(a.z)),
        row("rfft of rows", lambda xp, a: xp.fft.rfft(a.x)),
        row("irfft of rows", lambda xp, a: xp.fft.irfft(a.z[:, : a.side // 2 + 1])),
        row("matrix_exp", lambda xp, a: xp.linalg.matrix_exp(a.x[:512, :512])),
    ]


def _transfers_and_programs() -> list[Row]:
    return [
        Row("upload", lambda a: a.on_host.to_device("cuda"), lambda a: a.on_host.to(a.device), TRANSFER),
        Row("download", lambda a: abs(a.x).to_device("cpu"), lambda a: abs(a.x).cpu(), TRANSFER),
        Row(
            "upload of 32 rows",
            lambda a: a.on_host[:32].to_device("cuda"),
            lambda a: a.on_host[:32].to(a.device),
            share=None,
        ),
        _both("read one element of a large array", lambda a: float(a.x[0, 0]), share=None),
        _both("add of 8 elements", lambda a: a.tiny + a.other_tiny, share=None),
        _both("add of 8 elements, and read one", lambda a: float((a.tiny + a.other_tiny)[0]), share=None),
        Row(
            "Dirichlet fit, 20 steps",
            *gpu_programs.dirichlet_fit("few_counts"),
            share=None,
            dtypes=("float32", "float64"),
        ),
        Row("Dirichlet fit of many rows, 20 steps", *gpu_programs.dirichlet_fit("counts"), share=None, dtypes=EVERY),
        Row("MiniLM's layer", *gpu_programs.encoder_layer(), share=None),
    ]


def rows() -> list[Row]:
    families = (
        _maps,
        _copies,
        _reductions,
        _normalisations,
        _ordering_and_indexing,
        _random,
        _matrices,
        _networks,
        _signals,
        _transfers_and_programs,
    )
    return [row for family in families for row in family()]
