"""`tandem.nn` and `tandem.optim` have the arguments, results and gradients of PyTorch's, over random options."""

import inspect
import random

import numpy as np
import pytest

import tandem as t

torch = pytest.importorskip("torch")
F = torch.nn.functional
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64)


def maybe(value, otherwise=None):
    return random.choice([value, otherwise])


def per_axis(axes, least, most):
    return maybe(random.randint(least, most), tuple(random.randint(least, most) for _ in range(axes)))


def images(axes, channels=3, batch=None):
    x = normal(2, channels, *(random.randint(2, 8) for _ in range(axes)))
    x = maybe(x, x.movedim(1, -1).contiguous().movedim(-1, 1))
    return x if batch or random.random() < 0.8 else x[0]


def convolution(axes, transposed):
    groups, ins, outs = random.randint(1, 3), random.randint(1, 2), random.randint(1, 2)
    taps = [random.randint(1, 4) for _ in range(axes)]
    weight = normal(groups * ins, outs, *taps) if transposed else normal(groups * outs, ins, *taps)
    options = {"stride": per_axis(axes, 1, 3), "padding": per_axis(axes, 0, 2), "dilation": per_axis(axes, 1, 2)}
    if transposed:
        options["output_padding"] = per_axis(axes, 0, 1)
    elif random.random() < 0.3:
        options |= {"padding": maybe("same", "valid"), "stride": 1}
    return (images(axes, groups * ins), weight, maybe(normal(groups * outs))), options | {"groups": groups}


def pooling(axes, **options):
    window = {"stride": maybe(per_axis(axes, 1, 3)), "padding": per_axis(axes, 0, 1), "ceil_mode": maybe(True, False)}
    # PyTorch's avg_pool3d alone refuses a window that is larger than the input without its padding.
    return (images(axes), per_axis(axes, 1, 2 if axes == 3 else 4)), window | options


def interpolation():
    axes = random.randint(1, 3)
    mode = random.choice(
        ["nearest", "nearest-exact", "area", *[["linear"], ["bilinear", "bicubic"], ["trilinear"]][axes - 1]]
    )
    factor = {"scale_factor": random.choice([0.6, 1.1, 1.5, 2.0, 3.3]), "recompute_scale_factor": maybe(True)}
    options = maybe({"size": per_axis(axes, 1, 11)}, factor)
    return (images(axes, batch=True),), options | {
        "mode": mode,
        "align_corners": None if "ea" in mode[1:4] else maybe(True),
    }


def patches():
    return {
        "kernel_size": per_axis(2, 1, 3),
        "dilation": per_axis(2, 1, 2),
        "padding": per_axis(2, 0, 2),
        "stride": per_axis(2, 1, 3),
    }


def folding():
    options, x = patches() | {"padding": 2}, images(2)
    return (F.unfold(x, **options), tuple(x.shape[-2:])), options


def attention():
    queries, keys, heads = random.choice([1, 3, 70]), random.choice([1, 5, 130]), random.choice([1, 2, 4])
    batch = random.choice([(), (2,), (2, 3)])
    mask = random.choice([None, torch.rand(queries, keys) < 0.6, normal(*batch, 1, 1, keys), normal(4, queries, keys)])
    options = {"is_causal": mask is None and maybe(True, False), "scale": maybe(0.7), "enable_gqa": heads == 2}
    return (
        normal(*batch, 4, queries, 6),
        normal(*batch, heads, keys, 6),
        normal(*batch, heads, keys, 5),
        mask,
    ), options


def reduction():
    return {"reduction": random.choice(["none", "mean", "sum"])}


def classes(takes_logits):
    count = maybe(3, 20)
    shape = random.choice([(count,), (5, count), (2, count, 3, 2)])
    labels = torch.randint(count, shape[:1] + shape[2:] if len(shape) > 1 else ())
    is_soft = takes_logits and random.random() < 0.3
    options = reduction() | ({"label_smoothing": maybe(0.2, 0.0)} if takes_logits else {})
    options |= {
        "weight": maybe(normal(count).abs()),
        "ignore_index": -100 if is_soft or len(shape) == 1 else maybe(1, -100),
    }
    return (normal(*shape), normal(*shape).abs() if is_soft else labels), options


def parameters(count=3):
    return {"weight": maybe(normal(count)), "bias": maybe(normal(count))}


def pair():
    return normal(4, 5), normal(4, 5).sigmoid()


CALLS = {
    **{f"conv{n}d": lambda n=n: convolution(n, False) for n in (1, 2, 3)},
    **{f"conv_transpose{n}d": lambda n=n: convolution(n, True) for n in (1, 2, 3)},
    **{
        f"max_pool{n}d": lambda n=n: pooling(n, dilation=1 if n == 3 else per_axis(n, 1, 2), padding=0)
        for n in (1, 2, 3)
    },
    "avg_pool1d": lambda: pooling(1, count_include_pad=maybe(True, False)),
    **{
        f"avg_pool{n}d": lambda n=n: pooling(n, count_include_pad=maybe(True, False), divisor_override=maybe(3))
        for n in (2, 3)
    },
    **{f"adaptive_avg_pool{n}d": lambda n=n: ((images(n), per_axis(n, 1, 9)), {}) for n in (1, 2, 3)},
    "interpolate": interpolation,
    "unfold": lambda: ((images(2),), patches()),
    "fold": folding,
    "pixel_shuffle": lambda: ((images(2, 8), 2), {}),
    "batch_norm": lambda: (
        (images(random.randint(0, 2), batch=True),),
        parameters()
        | {"running_mean": normal(3), "running_var": normal(3).abs(), "training": maybe(True, False), "momentum": 0.3},
    ),
    "group_norm": lambda: (
        (images(random.randint(0, 2), 6, True), random.randint(1, 3)),
        maybe({"weight": normal(6), "bias": normal(6)}, {}),
    ),
    "layer_norm": lambda: ((normal(2, 4, 20), (20,)), parameters(20)),
    "rms_norm": lambda: (
        (normal(2, 4, 5) * maybe(1e-8, 1), (4, 5)),
        {"weight": maybe(normal(4, 5)), "eps": maybe(0.1)},
    ),
    "local_response_norm": lambda: (
        (images(2, 5, True), random.randint(1, 6)),
        {"alpha": 0.3, "beta": maybe(0.75, 1.2)},
    ),
    "normalize": lambda: (
        (normal(3, 4),),
        {"p": random.choice([1, 2, 3.5]), "dim": maybe(0, 1), "eps": maybe(2.0, 1e-12)},
    ),
    "scaled_dot_product_attention": attention,
    "linear": lambda: ((normal(2, 3, 4), normal(5, 4), maybe(normal(5))), {}),
    "embedding": lambda: ((torch.randint(5, (2, 6)), normal(5, 3)), {"padding_idx": maybe(-2)}),
    **{
        name: lambda: ((normal(9, 4) * 4,), {})
        for name in (
            "relu",
            "relu6",
            "selu",
            "hardsigmoid",
            "hardswish",
            "mish",
            "softsign",
            "glu",
            "silu",
            "sigmoid",
            "logsigmoid",
            "tanh",
        )
    },
    "leaky_relu": lambda: ((normal(9), 0.2), {}),
    "elu": lambda: ((normal(9), 0.2), {}),
    "hardtanh": lambda: ((normal(9), -0.2, 0.7), {}),
    "gelu": lambda: ((normal(9),), {"approximate": maybe("tanh", "none")}),
    "prelu": lambda: ((images(1, batch=True), normal(maybe(3, 1))), {}),
    **{name: lambda: ((normal(3, 4), maybe(0, -1)), {}) for name in ("softmax", "log_softmax")},
    "cross_entropy": lambda: classes(True),
    "nll_loss": lambda: classes(False),
    **{name: lambda: (pair(), reduction()) for name in ("mse_loss", "l1_loss")},
    "huber_loss": lambda: (pair(), reduction() | {"delta": 0.6}),
    "kl_div": lambda: (pair(), maybe(reduction(), {"reduction": "batchmean"}) | {"log_target": maybe(True, False)}),
    "binary_cross_entropy_with_logits": lambda: (
        pair(),
        reduction() | {"weight": maybe(normal(4, 1)), "pos_weight": maybe(normal(5))},
    ),
    "cosine_similarity": lambda: ((normal(4, 5), normal(*maybe((5,), (4, 1)))), {"dim": maybe(0, 1)}),
}


def converted(value):
    return t.from_dlpack(value.detach().clone()) if isinstance(value, torch.Tensor) else value


def assert_close(got, wanted, call=None):
    assert got.shape == wanted.shape, call
    np.testing.assert_allclose(np.asarray(got), wanted.detach().numpy(), rtol=1e-7, atol=1e-9, err_msg=str(call))


@pytest.mark.parametrize("name", CALLS)
def test_a_function_agrees_or_both_refuse(name):
    random.seed(1)
    torch.manual_seed(1)
    agreed = 0
    for _ in range(60):
        args, options = CALLS[name]()
        call = (
            [getattr(value, "shape", value) for value in args],
            {key: getattr(value, "shape", value) for key, value in options.items()},
        )
        own_args, own_options = list(map(converted, args)), {key: converted(value) for key, value in options.items()}
        variables = [n for n, value in enumerate(args) if isinstance(value, torch.Tensor) and value.is_floating_point()]
        args = [value.detach().requires_grad_() if n in variables else value for n, value in enumerate(args)]
        try:
            wanted = getattr(F, name)(*args, **options)
        except (RuntimeError, ValueError):
            with pytest.raises(ValueError):
                getattr(t.nn, name)(*own_args, **own_options)
                pytest.fail(f"PyTorch refuses {call}")
            continue
        d_out = torch.randn_like(wanted)
        with t.Tape() as tape:
            for n in variables:
                tape.watch(own_args[n])
            got = getattr(t.nn, name)(*own_args, **own_options)
            gradients = tape.gradient(got, [own_args[n] for n in variables], converted(d_out))
        assert_close(got, wanted, call)
        for ours, theirs in zip(
            gradients, torch.autograd.grad(wanted, [args[n] for n in variables], d_out), strict=True
        ):
            assert_close(ours, theirs, call)
        for key in options.keys() & {"running_mean", "running_var"}:
            assert_close(own_options[key], options[key], call)
        agreed += 1
    assert agreed >= 20


def test_every_function_is_compared_and_has_pytorchs_parameters():
    assert set(t.nn.__all__) - set(CALLS) == {"dropout", "rotary_embedding", "lstm", "gru"}
    for name in [*CALLS, "dropout"]:
        if inspect.isfunction(getattr(F, name)) and "pool" not in name and "softmax" not in name:
            theirs = [(p.name, p.default) for p in inspect.signature(getattr(F, name)).parameters.values()]
            ours = [(p.name, p.default) for p in inspect.signature(getattr(t.nn, name)).parameters.values()]
            assert ours[: len(theirs)] == theirs, name


@pytest.mark.parametrize("name", ["lstm", "gru"])
def test_a_recurrent_layer_runs_both_ways(name):
    layer = getattr(torch.nn, name.upper())(3, 4, bidirectional=True, dtype=torch.float64)
    x, states = normal(5, 2, 3), [normal(2, 2, 4) for _ in range(2 if name == "lstm" else 1)]
    outputs, last = layer(x, states if name == "lstm" else states[0])
    for way, weights in enumerate(layer.all_weights):
        got = getattr(t.nn, name)(*map(converted, [x, *(state[way] for state in states), *weights]), reverse=way == 1)
        wanted = [outputs.chunk(2, -1)[way], *(state[way] for state in (last if name == "lstm" else [last]))]
        for ours, theirs in zip(got, wanted, strict=True):
            assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("SGD", "Adam", "AdamW", "RMSprop", "Adagrad")),
        *((name, {"lr": 0.1, "weight_decay": 0.3, "eps": 0.01}) for name in ("Adam", "AdamW", "RMSprop", "Adagrad")),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.3, "nesterov": True}),
        ("SGD", {"momentum": 0.9}),
    ],
)
def test_an_optimizer_takes_pytorchs_steps(name, options):
    w = normal(7).requires_grad_()
    ours, theirs = getattr(t.optim, name)({"w": converted(w)}, **options), getattr(torch.optim, name)([w], **options)
    for _ in range(5):
        w.grad = normal(7)
        ours.step({"w": converted(w.grad)})
        theirs.step()
    assert_close(ours.params["w"], w)
