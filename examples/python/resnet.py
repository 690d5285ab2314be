"""Classifies an image with a ResNet of basic blocks, such as ResNet-18 or ResNet-34, in timm's format.

pip install huggingface_hub pillow
python resnet.py IMAGE [--model NAME_OR_FOLDER] [--labels FILE]
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import tandem as t
from tandem import nn

Weights = dict[str, t.Array]


@t.compile
def logits(w: Weights, images: t.Array) -> t.Array:
    """Returns [batch, classes] for images [batch, 3, height, width]."""

    def layer(x: t.Array, conv: str, norm: str, stride: int = 1) -> t.Array:
        filters = w[f"{conv}.weight"]
        x = nn.conv2d(x, filters, stride=stride, padding=filters.shape[-1] // 2)
        mean, variance = w[f"{norm}.running_mean"], w[f"{norm}.running_var"]
        return nn.batch_norm(x, mean, variance, w[f"{norm}.weight"], w[f"{norm}.bias"])

    x = nn.max_pool2d(nn.relu(layer(images, "conv1", "bn1", stride=2), inplace=True), 3, stride=2, padding=1)
    for block in sorted(name.removesuffix(".conv2.weight") for name in w if name.endswith(".conv2.weight")):
        shrinks = f"{block}.downsample.0.weight" in w
        y = nn.relu(layer(x, f"{block}.conv1", f"{block}.bn1", stride=2 if shrinks else 1), inplace=True)
        y = layer(y, f"{block}.conv2", f"{block}.bn2")
        y += layer(x, f"{block}.downsample.0", f"{block}.downsample.1", stride=2) if shrinks else x
        x = nn.relu(y, inplace=True)
    return nn.linear(x.mean((2, 3)), w["fc.weight"], w["fc.bias"])


def load(model: str) -> tuple[Weights, dict[str, Any]]:
    """Returns the weights, and how images are prepared for them."""
    folder = Path(model)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(model, allow_patterns=["config.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    if config.get("architecture") not in ("resnet18", "resnet34"):
        raise ValueError(f"{model} is not a ResNet of basic blocks, but {config.get('architecture')}")
    return t.io.open_safetensors(folder / "model.safetensors").load_all(), config["pretrained_cfg"]


def prepare(path: Path, config: dict[str, Any]) -> t.Array:
    """Returns the middle of the image as [1, 3, side, side], with its channels last in memory as the file has them."""
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    side = config["input_size"][-1]
    shorter = int(side / config["crop_pct"])
    width, height = (extent * shorter // min(image.size) for extent in image.size)
    left, top = round((width - side) / 2), round((height - side) / 2)
    middle = image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + side, top + side))
    pixels = t.asarray(memoryview(middle.tobytes())).reshape(1, side, side, 3).astype(t.float32) / 255
    mean, deviation = (t.asarray(config[name], dtype=t.float32) for name in ("mean", "std"))
    return t.permute_dims((pixels - mean) / deviation, (0, 3, 1, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("image", type=Path)
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="its name on Hugging Face, or its folder")
    parser.add_argument("--labels", type=Path, help="a file with the name of each class on a line")
    options = parser.parse_args()
    weights, config = load(options.model)
    chances, classes = t.ops.top_k(nn.softmax(logits(weights, prepare(options.image, config))[0], 0), 5)
    names = dict(enumerate(options.labels.read_text("utf-8-sig").splitlines())) if options.labels else {}
    for chance, number in zip(chances.tolist(), classes.tolist(), strict=True):
        print(f"{chance:6.1%}  {names.get(number, f'class {number}')}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
