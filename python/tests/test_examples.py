"""The manual's Python examples, and the encoder in examples/."""

import math
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [example for page in PAGES for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manual_says_what_an_example_prints(example, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    exec(example, {})
    assert capsys.readouterr().out == re.sub(r"(?m)^# ?", "", example.split("# Prints:\n")[1])


def test_the_encoder_agrees_with_numpy_on_random_weights(tmp_path, device):
    random, weights = np.random.default_rng(1), {}

    def weight(name, *shape):
        return weights.setdefault(name, random.normal(0, 0.4, shape))

    def dense(name, x, width):
        return x @ weight(f"{name}.weight", width, x.shape[-1]).T + weight(f"{name}.bias", width)

    def normalised(at, x):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * weight(f"{at}.LayerNorm.weight", 24) + weight(f"{at}.LayerNorm.bias", 24)

    ids = np.array([[3, 1, 4], [5, 2, 0]])
    word, position, kind = (
        weight(f"embeddings.{n}_embeddings.weight", 6, 24) for n in ("word", "position", "token_type")
    )
    x = normalised("embeddings", word[ids] + position[:3] + kind[0])
    for at in ("encoder.layer.0", "encoder.layer.1"):
        q, k, v = (dense(f"{at}.attention.self.{n}", x, 24).reshape(2, 3, 12, 2) for n in ("query", "key", "value"))
        scores = np.exp(np.einsum("bihd,bjhd->bhij", q, k) / math.sqrt(2)) * (ids != 0)[:, None, None]
        mixed = np.einsum("bhij,bjhd->bihd", scores / scores.sum(-1, keepdims=True), v).reshape(x.shape)
        x = normalised(f"{at}.attention.output", x + dense(f"{at}.attention.output.dense", mixed, 24))
        wide = dense(f"{at}.intermediate.dense", x, 7)
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = normalised(f"{at}.output", x + dense(f"{at}.output.dense", wide, 24))

    safetensors.numpy.save_file(weights, tmp_path / "model.safetensors")
    np.save(tmp_path / "ids.npy", ids)
    program = Path(os.environ["TANDEM_BUILD"], "bin/minilm")
    environment = os.environ | {"TANDEM_DEVICE": device}
    subprocess.run([program, ".", "ids.npy", "states.npy"], cwd=tmp_path, env=environment, check=True)
    np.testing.assert_allclose(np.load(tmp_path / "states.npy"), x, atol=1e-9)
