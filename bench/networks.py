"""The rows of networks' ops, beside PyTorch in the better of its two layouts. They need no download."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

import tandem as t
from rows import Job
from timing import medians, report

IMAGES, MATRIX, LOGITS = (16, 64, 56, 56), (2048, 768), (512, 8192)
CHANNELS = IMAGES[1:2]


@dataclass(frozen=True)
class NetworkRow:
    title: str
    work: Callable[..., Any]
    """It takes `tandem.nn` or `torch.nn.functional`, and then the inputs."""
    inputs: tuple[Any, ...]
    """A shape stands for numbers from 0.1 to 1.1, a list for normal ones, and a shape with a limit for integers."""
    target: float = 1.2
    gradients: int = 0
    """If it is not 0, the work includes the gradients of so many inputs."""
    has_images: bool = True


def _call(name: str, *arguments: Any, **options: Any) -> Callable[..., Any]:
    return lambda nn, *inputs: getattr(nn, name)(*inputs, *arguments, **options)


def _and_gradient(row: NetworkRow, count: int = 1) -> list[NetworkRow]:
    return [row, NetworkRow(f"{row.title}, with gradients", row.work, row.inputs, row.target, count, row.has_images)]


def _convolutions() -> list[NetworkRow]:
    padded = _call("conv2d", padding=1)
    return [
        *_and_gradient(NetworkRow("conv2d 3x3 of [16,64,56,56]", padded, (IMAGES, (64, 64, 3, 3)), 1), 2),
        NetworkRow("conv2d 3x3 of [1,512,7,7]", padded, ((1, 512, 7, 7), (512, 512, 3, 3)), 1),
        NetworkRow("conv2d 1x1 of [16,64,56,56]", _call("conv2d"), (IMAGES, (128, 64, 1, 1)), 1),
        *_and_gradient(
            NetworkRow("conv2d, depthwise", _call("conv2d", padding=1, groups=64), (IMAGES, (64, 1, 3, 3)), 1), 2
        ),
        NetworkRow(
            "conv_transpose2d 4x4", _call("conv_transpose2d", stride=2, padding=1), ((4, 64, 28, 28), (64, 64, 4, 4)), 1
        ),
        NetworkRow("conv1d", _call("conv1d"), ((16, 128, 400), (128, 128, 5)), 1),
        NetworkRow("conv3d", _call("conv3d", padding=1), ((1, 32, 16, 28, 28), (32, 32, 3, 3, 3)), 1),
        NetworkRow("unfold", _call("unfold", 3), ((4, 64, 56, 56),), 1),
        NetworkRow("fold", _call("fold", 56, 3), ((4, 576, 2916),), 1, has_images=False),
        NetworkRow("pixel_shuffle", _call("pixel_shuffle", 2), (IMAGES,), 1),
    ]


def _pooling_and_norms() -> list[NetworkRow]:
    def training(nn: Any, x: Any, weight: Any, bias: Any) -> Any:
        return nn.batch_norm(x, None, None, weight, bias, training=True)

    return [
        *_and_gradient(NetworkRow("max_pool2d 3x3", _call("max_pool2d", 3, 2, 1), (IMAGES,))),
        *_and_gradient(NetworkRow("avg_pool2d 2x2", _call("avg_pool2d", 2), (IMAGES,))),
        *(
            NetworkRow(f"adaptive_avg_pool2d to {size}", _call("adaptive_avg_pool2d", size), (IMAGES,))
            for size in (1, 7)
        ),
        *(
            NetworkRow(f"interpolate, {mode}", _call("interpolate", scale_factor=2, mode=mode), ((4, 64, 56, 56),), 1)
            for mode in ("nearest", "bilinear", "bicubic")
        ),
        NetworkRow("batch_norm", _call("batch_norm"), (IMAGES, *[CHANNELS] * 4)),
        *_and_gradient(NetworkRow("batch_norm in training", training, (IMAGES, CHANNELS, CHANNELS)), 3),
        *_and_gradient(
            NetworkRow("group_norm", lambda nn, x, w, b: nn.group_norm(x, 8, w, b), (IMAGES, CHANNELS, CHANNELS)), 3
        ),
        NetworkRow("layer_norm", lambda nn, x, w, b: nn.layer_norm(x, (768,), w, b), (MATRIX, (768,), (768,))),
        NetworkRow("rms_norm", lambda nn, x, w: nn.rms_norm(x, (768,), w), (MATRIX, (768,))),
        NetworkRow("local_response_norm", _call("local_response_norm", 5), (IMAGES,)),
        NetworkRow("normalize", _call("normalize"), (MATRIX,)),
    ]


def _sequences_and_losses() -> list[NetworkRow]:
    attention = functools.partial(NetworkRow, has_images=False)
    causal = _call("scaled_dot_product_attention", is_causal=True)
    labels = (LOGITS[:1], LOGITS[1])
    pointwise = ("mse_loss", "l1_loss", "huber_loss", "binary_cross_entropy_with_logits", "cosine_similarity")
    rectifiers = (
        "leaky_relu",
        "elu",
        "selu",
        "relu6",
        "hardtanh",
        "hardsigmoid",
        "hardswish",
        "mish",
        "softsign",
        "glu",
    )
    return [
        *_and_gradient(
            attention("attention of [12,512,64]", _call("scaled_dot_product_attention"), ((1, 12, 512, 64),) * 3), 3
        ),
        attention("attention, causal, of [8,4096,64]", causal, ((1, 8, 4096, 64),) * 3),
        NetworkRow("embedding", _call("embedding"), (((4096,), 2048), MATRIX), 1),
        *_and_gradient(NetworkRow("cross_entropy", _call("cross_entropy"), (LOGITS, labels))),
        NetworkRow("nll_loss", _call("nll_loss"), (LOGITS, labels)),
        NetworkRow("kl_div", _call("kl_div", reduction="batchmean"), (MATRIX, MATRIX)),
        *(NetworkRow(name, _call(name), (MATRIX, MATRIX)) for name in pointwise),
        *(NetworkRow(name, _call(name), (list(MATRIX),), 1) for name in rectifiers),
        NetworkRow("prelu", _call("prelu"), (IMAGES, CHANNELS), 1),
    ]


def _drawn(spec: Any, seed: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(seed)
    if isinstance(spec[0], tuple):
        return torch.randint(spec[1], spec[0], generator=generator)
    return (
        torch.randn(spec, generator=generator)
        if isinstance(spec, list)
        else torch.rand(spec, generator=generator) + 0.1
    )


def channels_last(x: torch.Tensor) -> torch.Tensor:
    return x.movedim(1, -1).contiguous().movedim(-1, 1) if x.ndim > 2 else x


def owned(x: torch.Tensor) -> t.Array:
    """A copy in the same layout. Tandem caches no packed form of memory that it shares."""
    return t.asarray(t.from_dlpack(x.detach()), copy=True)


def _ours(row: NetworkRow, inputs: list[t.Array], d_out: t.Array) -> Any:
    if not row.gradients:
        return row.work(t.nn, *inputs)
    with t.Tape() as tape:
        for x in inputs[: row.gradients]:
            tape.watch(x)
        return tape.gradient(row.work(t.nn, *inputs), inputs[: row.gradients], d_out)[-1]


def _theirs(row: NetworkRow, inputs: list[torch.Tensor], d_out: torch.Tensor) -> Any:
    if not row.gradients:
        return row.work(functional, *inputs)
    watched = [x.detach().requires_grad_() for x in inputs[: row.gradients]]
    return torch.autograd.grad(row.work(functional, *watched, *inputs[row.gradients :]), watched, d_out)[-1]


def _jobs(row: NetworkRow) -> dict[str, Job]:
    """Tandem has the channels of its images last, as they are after any convolution."""
    inputs = [_drawn(spec, seed) for seed, spec in enumerate(row.inputs)]
    d_out = torch.rand(row.work(functional, *inputs).shape)
    arrange = channels_last if row.has_images else torch.Tensor.contiguous
    own = [owned(arrange(inputs[0])), *map(owned, inputs[1:])]
    jobs: dict[str, Job] = {
        "Tandem": functools.partial(_ours, row, own, owned(arrange(d_out))),
        "PyTorch": functools.partial(_theirs, row, inputs, d_out),
    }
    if row.has_images and inputs[0].ndim > 2:
        jobs["PyTorch, channels last"] = functools.partial(_theirs, row, list(map(arrange, inputs)), arrange(d_out))
    return jobs


def _small_network(nn: Any, w: dict[str, Any], images: Any, labels: Any) -> Any:
    x = nn.max_pool2d(nn.relu(nn.conv2d(images, w["first"], w["first_bias"], padding=1)), 2)
    x = nn.max_pool2d(nn.relu(nn.conv2d(x, w["second"], w["second_bias"], padding=1)), 2)
    return nn.cross_entropy(nn.linear(nn.relu(nn.linear(x.reshape(len(x), -1), w["hidden"])), w["last"]), labels)


def _training_step() -> dict[str, Job]:
    """Adam on a network for 64 images of 28 by 28. Each job returns its loss."""
    shapes = {"first": (32, 1, 3, 3), "second": (64, 32, 3, 3), "hidden": (128, 3136), "last": (10, 128)}
    weights = {
        name: (_drawn(shape, 1) - 0.6) / 8
        for name, shape in (shapes | {"first_bias": (32,), "second_bias": (64,)}).items()
    }
    images, labels = _drawn((64, 1, 28, 28), 2), _drawn(((64,), 10), 3)
    adam = t.optim.Adam({name: owned(w) for name, w in weights.items()}, lr=1e-5)
    both = t.value_and_grad(functools.partial(_small_network, t.nn, images=owned(images), labels=owned(labels)))

    def ours() -> Any:
        loss, gradients = both(adam.params)
        adam.step(gradients)
        return loss

    def theirs(layout: Any) -> Job:
        own = {
            name: (w.clone(memory_format=layout) if w.ndim == 4 else w.clone()).requires_grad_()
            for name, w in weights.items()
        }
        optimizer = torch.optim.Adam(own.values(), lr=1e-5, fused=True)

        def step() -> Any:
            optimizer.zero_grad()
            loss = _small_network(functional, own, images.to(memory_format=layout), labels)
            loss.backward()
            optimizer.step()
            return loss.detach()

        return step

    return {
        "Tandem": ours,
        "PyTorch": theirs(torch.contiguous_format),
        "PyTorch, channels last": theirs(torch.channels_last),
    }


def _update(name: str, **options: Any) -> dict[str, Job]:
    """PyTorch has its fused form where there is one."""
    theirs = _drawn(MATRIX, 1).requires_grad_()
    theirs.grad = _drawn(MATRIX, 2)
    ours, gradients = {"w": owned(theirs)}, {"w": owned(theirs.grad)}
    own = getattr(t.optim, name)(ours, **options)
    peer = getattr(torch.optim, name)([theirs], **options, **({} if name == "RMSprop" else {"fused": True}))
    return {"Tandem": lambda: own.step(gradients) or ours["w"], "PyTorch": lambda: peer.step() or theirs.detach()}


def _recurrent(name: str) -> dict[str, Job]:
    layer = getattr(torch.nn, name.upper())(256, 256).requires_grad_(False)
    x, state = _drawn((64, 32, 256), 1), t.zeros((32, 256), t.float32)
    inputs = [owned(x), *[state] * (2 if name == "lstm" else 1), *map(owned, layer.parameters())]
    return {"Tandem": lambda: getattr(t.nn, name)(*inputs)[0], "PyTorch": lambda: layer(x)[0]}


def _others() -> dict[str, tuple[Callable[[], dict[str, Job]], float]]:
    x, angles = _drawn((12, 2048, 64), 1), _drawn((2048, 32), 2)
    own, cos, sin = owned(x), angles.cos(), angles.sin()
    own_cos, own_sin = owned(cos), owned(sin)

    def rotated() -> Any:
        first, second = x.chunk(2, -1)
        return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)

    def clipped() -> Any:
        return x * (1 / torch.linalg.vector_norm(x)).clamp(max=1)

    def pair(ours: Job, theirs: Job) -> tuple[Callable[[], dict[str, Job]], float]:
        return lambda: {"Tandem": ours, "PyTorch": theirs}, 1

    return {
        "a training step of a small network": (_training_step, 1.3),
        **{
            f"{name} update": (functools.partial(_update, name), 1.2)
            for name in ("Adam", "AdamW", "RMSprop", "Adagrad")
        },
        "SGD update": (functools.partial(_update, "SGD", momentum=0.9), 1.2),
        **{f"{name} of 64 steps of [32,256]": (functools.partial(_recurrent, name), 1) for name in ("lstm", "gru")},
        "rotary_embedding": pair(lambda: t.nn.rotary_embedding(own, own_cos, own_sin), rotated),
        "clip_by_global_norm": pair(lambda: t.ops.clip_by_global_norm([own], 1)[0], clipped),
        "dropout, and its mean": pair(lambda: t.nn.dropout(own).mean(), lambda: functional.dropout(x).mean()),
    }


def measure(pattern: str, rounds: int) -> list[bool]:
    rows = [*_convolutions(), *_pooling_and_norms(), *_sequences_and_losses()]
    held = []
    for title, (make_jobs, target) in (
        {row.title: (functools.partial(_jobs, row), row.target) for row in rows} | _others()
    ).items():
        if not re.search(pattern, title):
            continue
        jobs = make_jobs()
        got, wanted = torch.from_dlpack(jobs["Tandem"]()), jobs["PyTorch"]()
        if not torch.allclose(got, wanted, rtol=1e-2 if "dropout" in title else 1e-3, atol=1e-4):
            raise SystemExit(f"{title}: PyTorch disagrees with Tandem")
        peers = list(jobs)[1:]
        held.append(report(title, "float32", 1000, medians(jobs, peers, rounds), peers, 0, target))
    return held
