"""The examples' ResNet-18 and language model beside PyTorch's. It downloads both.

Usage: models.py [memory] [resnet] [llama]
"""

import functools
import io
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

import generate
import resnet
import tandem as t
from networks import channels_last, owned
from rows import Job
from timing import medians, report

RESNET, LLAMA = "timm/resnet18.a1_in1k", "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = ("The capital of France is", "def fibonacci(n):", "Once upon a time, in a village by the sea, there lived")
TOKENS = 32
HEADER = "| work | dtype | Tandem | best peer | floor | ratio | target | |\n|---|---|---|---|---|---|---|---|"


def _in_onnx_runtime(model: Any, images: torch.Tensor) -> Job:
    import onnxruntime

    file = io.BytesIO()
    torch.onnx.export(model, (images,), file, input_names=["images"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Its threads would otherwise spin through the others' turns.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return functools.partial(
        onnxruntime.InferenceSession(file.getvalue(), options).run, None, {"images": images.numpy()}
    )


def measure_resnet() -> None:
    import timm
    from PIL import Image

    weights, config = resnet.load(RESNET)
    plain, last = (
        timm.create_model(f"hf_hub:{RESNET}", pretrained=True).eval().requires_grad_(False) for _ in range(2)
    )
    last.to(memory_format=torch.channels_last)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image.png")
        planes = [Image.effect_mandelbrot((500, 375), (-2, -1, 1, 1), depth) for depth in (9, 30, 99)]
        Image.merge("RGB", planes).save(path)
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(plain))
        wanted = plain(transform(Image.open(path))[None])
        difference = (torch.from_dlpack(resnet.logits(weights, resnet.prepare(path, config))) - wanted).abs().max()
    print(f"From an image file, the logits differ from timm's by {difference:.1e}.\n\n{HEADER}")
    if not difference <= 1e-3:
        sys.exit("that is more than 1e-3")
    for batch, target in ((1, 1.4), (16, 1.2)):
        images = torch.randn(batch, 3, 224, 224)
        jobs: dict[str, Job] = {
            "Tandem": functools.partial(resnet.logits, weights, owned(channels_last(images))),
            "PyTorch": functools.partial(plain, images),
            "PyTorch, channels last": functools.partial(last, channels_last(images)),
            "ONNX Runtime": _in_onnx_runtime(plain, images),
        }
        times = medians(jobs, [], 15)
        report(f"ResNet-18, a batch of {batch}, in ms", "float32", 10**6, times, list(jobs)[1:3], 0, target)
        next_peer = times["ONNX Runtime"]
        print(
            f"| the same | float32 | | {next_peer * 1e3:.3f} ONNX Runtime | | {next_peer / times['Tandem']:.2f} | | |"
        )


def _greedy(model: Any, prompt: list[int]) -> list[int]:
    """A plain loop with a cache, which is quicker than `generate`."""
    tokens, cache = [prompt], None
    with torch.inference_mode():
        while len(tokens) <= TOKENS and tokens[-1] != [model.config.eos_token_id]:
            result = model(torch.tensor(tokens[-1:]), past_key_values=cache, logits_to_keep=1)
            cache = result.past_key_values
            tokens.append([int(result.logits[0, -1].argmax())])
    return [token for (token,) in tokens[1:]]


def _generated(model: generate.Llama, prompt: list[int]) -> list[int]:
    return list(model.generate(prompt, TOKENS))


def measure_llama() -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = generate.folder_of(LLAMA)
    prompts = AutoTokenizer.from_pretrained(folder)(list(PROMPTS))["input_ids"]
    ours = {"bfloat16": generate.Llama(folder), "float32": generate.Llama(folder)}
    ours["float32"].weights = {name: w.astype(t.float32) for name, w in ours["float32"].weights.items()}
    theirs = {dtype: AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, dtype)).eval() for dtype in ours}
    for prompt in prompts:
        wanted = theirs["float32"].generate(torch.tensor([prompt]), max_new_tokens=TOKENS, do_sample=False)[
            0, len(prompt) :
        ]
        if any(_generated(model, prompt) != wanted.tolist() for model in ours.values()):
            sys.exit("the greedy tokens are not those of transformers in float32")
    print(f"The greedy tokens after {len(prompts)} prompts are those of transformers in float32.\n\n{HEADER}")
    prompt = prompts[-1]
    for dtype, model in ours.items():
        # A sum of as many bytes is the floor.
        memory = t.ones(sum(w.nbytes for w in model.weights.values()) // 4, t.float32)
        jobs: dict[str, Job] = {
            "Tandem": functools.partial(_generated, model, prompt),
            "PyTorch": functools.partial(_greedy, theirs[dtype], prompt),
            "floor": memory.sum,
        }
        times = medians(jobs, [], 5)
        report(
            "SmolLM2-135M, in ms for a token",
            f"{dtype} weights",
            TOKENS * 10**6,
            times,
            ["PyTorch"],
            times["floor"] * TOKENS,
            1.5,
        )


def print_attention_memory(library: str) -> None:
    """Prints how far one call raises the peak of this process, in MB."""
    inputs = [torch.randn(1, 8, 4096, 64) for _ in range(3)]
    attend = (t.nn if library == "Tandem" else functional).scaled_dot_product_attention
    given = list(map(t.from_dlpack, inputs)) if library == "Tandem" else inputs
    attend(*(x[:, :, :64] for x in given), is_causal=True)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    attend(*given, is_causal=True)
    print(f"{library} {(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000:.1f} MB")


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["memory", "resnet", "llama"]
    if chosen[0] in ("Tandem", "PyTorch"):
        print_attention_memory(chosen[0])
    if "memory" in chosen:
        print("Causal attention of [8,4096,64], whose result has 8.4 MB, takes:", flush=True)
        for library in ("Tandem", "PyTorch"):
            subprocess.run([sys.executable, __file__, library], check=True)
    if "resnet" in chosen:
        measure_resnet()
    if "llama" in chosen:
        measure_llama()
