"""`tandem.nn` and `tandem.optim`, and the examples of networks on data and weights that are made here."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import tandem as t
from tandem import nn

EXAMPLES = Path(__file__).parents[2] / "examples"
BUILD = Path(os.environ["TANDEM_BUILD"])


def example(name):
    spec = importlib.util.spec_from_file_location(name, EXAMPLES / "python" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("option", "call"),
    [
        ("return_indices", lambda x: nn.max_pool1d(x, 2, return_indices=True)),
        ("antialias", lambda x: nn.interpolate(x, 2, antialias=True)),
        ("dropout_p", lambda x: nn.scaled_dot_product_attention(x, x, x, dropout_p=0.1)),
        ("max_norm", lambda x: nn.embedding(t.asarray([0]), x[0], max_norm=1)),
        ("size_average", lambda x: nn.cross_entropy(x, x, size_average=False)),
        ("weight", lambda x: nn.mse_loss(x, x, weight=x)),
    ],
)
def test_a_missing_option_is_refused(option, call):
    with pytest.raises(NotImplementedError, match=option):
        call(t.ones((1, 2, 4)))


def test_batch_norm_updates_its_statistics_in_place_on_a_tape(device):
    mean, variance = t.zeros(1, device=device), t.ones(1, device=device)

    def loss(x):
        return nn.relu(nn.batch_norm(x, mean, variance, training=True, momentum=0.5, eps=0), inplace=True).sum()

    assert t.grad(loss)(t.asarray([[1.0], [5.0]], device=device)).tolist() == [[0], [0]]
    assert (mean.item(), variance.item()) == (1.5, 4.5)


def test_dropout_follows_its_generator(device):
    x = t.ones(4000, device=device)
    first, second = (nn.dropout(x, 0.75, generator=t.random.default_rng(1)) for _ in range(2))
    assert first.tolist() == second.tolist() and set(first.tolist()) == {0, 4} and abs(first.mean() - 1) < 0.1
    assert nn.dropout(x).tolist() != nn.dropout(x).tolist()
    assert nn.dropout(x, training=False) is x


def test_an_optimizer_resumes_from_its_file_and_refuses_another(device, tmp_path):
    def start(method=t.optim.AdamW):
        return method({"w": t.asarray([1.0, -2.0], device=device).astype(t.bfloat16)}, lr=0.1)

    def step(optimizer):
        optimizer.step(t.optim.clip_by_global_norm(t.grad(lambda p: (p["w"] ** 2).sum())(optimizer.params), 1)[0])
        return {name: array.tolist() for name, array in optimizer.state().items()}

    whole, resumed, other = start(), start(), start(t.optim.SGD)
    assert step(whole)["w"] == pytest.approx([0.9, -1.9], abs=0.01)
    whole.save(tmp_path / "checkpoint.safetensors")
    resumed.load(tmp_path / "checkpoint.safetensors")
    assert step(resumed) == step(whole)
    with pytest.raises(ValueError, match=r"no array 'optimizer\.w\.velocity'"):
        other.load(tmp_path / "checkpoint.safetensors")
    with pytest.raises(ValueError, match="'w' needs a gradient"):
        other.step({"w": t.ones(3)})
    assert other.params["w"].tolist() == [1, -2]
    with pytest.raises(ValueError, match="beta2 must be"):
        t.optim.Adam({}, betas=(0.9, 1))


@pytest.mark.skipif(not (BUILD / "tandem.jar").exists(), reason="this build has no jar")
def test_the_digits_network_learns_and_has_the_same_bits_however_it_is_run(tmp_path):
    random = np.random.default_rng(1)
    labels = random.integers(4, size=400)
    np.save(
        tmp_path / "images.npy",
        (random.integers(2, size=(4, 6, 6))[labels] * 12 + random.integers(5, size=(400, 6, 6))).astype(np.uint8),
    )
    np.save(tmp_path / "labels.npy", labels.astype(np.uint8))
    cpp = [BUILD / "bin" / "digits"]
    java = [shutil.which("java"), "-cp", BUILD / "tandem.jar", EXAMPLES / "java" / "Digits.java"]

    def train(program, checkpoint, epochs, threads):
        command = [*program, "images.npy", "labels.npy", checkpoint, str(epochs)]
        return subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | {"OMP_NUM_THREADS": str(threads)}, text=True
        )

    assert re.search(r"epoch 3: (79|80) of 80 ", train(cpp, "whole", 3, 1))
    train(cpp, "resumed", 1, 3)
    assert train(java, "resumed", 2, 2).startswith("epoch 2: ")
    train(cpp, "resumed", 3, 5)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_the_language_model_gives_the_same_logits_with_and_without_its_cache(tmp_path):
    random = t.random.default_rng(1)
    shapes = {
        "self_attn.q_proj": (16, 16),
        "self_attn.k_proj": (8, 16),
        "self_attn.v_proj": (8, 16),
        "self_attn.o_proj": (16, 16),
    }
    shapes |= {"mlp.gate_proj": (24, 16), "mlp.up_proj": (24, 16), "mlp.down_proj": (16, 24)}
    shapes |= {"input_layernorm": (16,), "post_attention_layernorm": (16,)}
    shapes = {f"layers.{n}.{name}": shape for n in (0, 1) for name, shape in shapes.items()} | {
        "embed_tokens": (30, 16),
        "norm": (16,),
    }
    weights = {
        f"model.{name}.weight": random.normal(0, 0.5, shape).astype(t.bfloat16) for name, shape in shapes.items()
    }
    t.io.save_safetensors(tmp_path / "model.safetensors", weights)
    config = {"model_type": "llama", "hidden_act": "silu", "hidden_size": 16, "num_hidden_layers": 2, "rope_theta": 100}
    config |= {"num_attention_heads": 4, "num_key_value_heads": 2, "rms_norm_eps": 1e-5, "max_position_embeddings": 20}
    (tmp_path / "config.json").write_text(json.dumps(config | {"eos_token_id": -1}))
    model = example("generate").Llama(tmp_path)
    tokens = [3, 1, 4, *model.generate([3, 1, 4], 9)]
    for end in range(3, 12):
        assert model.logits(t.asarray(tokens[:end]), 0, t.zeros((2, 2, 2, end, 4), t.float32)).argmax() == tokens[end]
    with pytest.raises(ValueError, match="at most 20 tokens"):
        next(model.generate(tokens, 9))


def test_the_resnet_adds_its_shortcuts():
    def layer(conv, norm, weight):
        statistics = {"running_mean": 0, "running_var": 1 - 1e-5, "weight": 1, "bias": 0}
        return {f"{conv}.weight": t.full((1, 1, 1, 1), weight)} | {
            f"{norm}.{k}": t.full(1, float(v)) for k, v in statistics.items()
        }

    w = layer("conv1", "bn1", 2.0) | {"fc.weight": t.ones((1, 1)), "fc.bias": t.ones(1)}
    for block in ("layer1.0", "layer2.0"):
        w |= layer(f"{block}.conv1", f"{block}.bn1", 3.0) | layer(f"{block}.conv2", f"{block}.bn2", 5.0)
    w |= layer("layer2.0.downsample.0", "layer2.0.downsample.1", 7.0)
    assert example("resnet").logits(w, t.ones((1, 1, 16, 16))).item() == pytest.approx(2 * (15 + 1) * (15 + 7) + 1)
