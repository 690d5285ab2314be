"""Continues a text with a language model of Llama's design, taking the likeliest token each time.

pip install huggingface_hub tokenizers
python generate.py "The capital of France is" [--model NAME_OR_FOLDER] [--tokens COUNT]
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import tandem as t
from tandem import nn, ops


class Llama:
    """The weights stay in their file, in its dtype. The arithmetic is in float32."""

    def __init__(self, folder: Path) -> None:
        self.config = config = json.loads((folder / "config.json").read_text())
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        is_plain = rope.get("rope_type", rope.get("type", "default")) == "default" and config["hidden_act"] == "silu"
        if config["model_type"] != "llama" or not is_plain or config.get("attention_bias") or config.get("mlp_bias"):
            raise ValueError(f"{folder} is not a Llama with silu, unscaled positions and no biases")
        archive = t.io.open_safetensors(next(folder.glob("*.safetensors.index.json"), folder / "model.safetensors"))
        self.weights = {
            name.removeprefix("model.").removesuffix(".weight"): archive.map(name) for name in archive.names
        }
        self.width = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        self.frequencies = (rope.get("rope_theta") or config["rope_theta"]) ** (
            t.arange(0, self.width, 2) / -self.width
        )

    @t.compile
    def logits(self, tokens: t.Array, start: int, cache: t.Array) -> t.Array:
        """Returns those after the last of the tokens, which begin at position `start`.

        The cache is [layers, 2, heads, positions, width], and gains the tokens' keys and values. One trace serves
        every position.
        """
        w, end, epsilon = self.weights, start + len(tokens), self.config["rms_norm_eps"]
        angles = (t.arange(len(tokens)) + start)[:, None] * self.frequencies
        cos, sin = t.cos(angles).astype(t.float32), t.sin(angles).astype(t.float32)

        def heads(x: t.Array, name: str) -> t.Array:
            return ops.swapaxes(nn.linear(x, w[name]).reshape(len(tokens), -1, self.width), 0, 1)

        x = nn.embedding(tokens, w["embed_tokens"]).astype(t.float32)
        for n, (keys, values) in enumerate(cache):
            h = ops.rms_norm(x, w[f"layers.{n}.input_layernorm"], epsilon=epsilon)
            queries = nn.rotary_embedding(heads(h, f"layers.{n}.self_attn.q_proj"), cos, sin)
            nn.rotary_embedding(heads(h, f"layers.{n}.self_attn.k_proj"), cos, sin, out=keys[:, start:end])
            values[:, start:end] = heads(h, f"layers.{n}.self_attn.v_proj")
            h = nn.scaled_dot_product_attention(
                queries, keys, values, is_causal=True, enable_gqa=True, query_offset=start
            )
            x += nn.linear(ops.swapaxes(h, 0, 1).reshape(len(tokens), -1), w[f"layers.{n}.self_attn.o_proj"])
            h = ops.rms_norm(x, w[f"layers.{n}.post_attention_layernorm"], epsilon=epsilon)
            h = nn.silu(nn.linear(h, w[f"layers.{n}.mlp.gate_proj"])) * nn.linear(h, w[f"layers.{n}.mlp.up_proj"])
            x += nn.linear(h, w[f"layers.{n}.mlp.down_proj"])
        return nn.linear(ops.rms_norm(x[-1], w["norm"], epsilon=epsilon), w.get("lm_head", w["embed_tokens"]))

    def generate(self, prompt: Sequence[int], count: int) -> Iterator[int]:
        """Gives up to `count` tokens, and stops after one that ends a text."""
        config, length = self.config, len(prompt) + count
        if not prompt or count < 0 or length > config["max_position_embeddings"]:
            raise ValueError(f"there must be a prompt, and at most {config['max_position_embeddings']} tokens in all")
        cache = t.zeros((config["num_hidden_layers"], 2, config["num_key_value_heads"], length, self.width), t.float32)
        ends = config["eos_token_id"] if isinstance(config["eos_token_id"], list) else [config["eos_token_id"]]
        fresh = list(prompt)
        for end in range(len(prompt), length):
            fresh = [int(self.logits(t.asarray(fresh), end - len(fresh), cache).argmax())]
            yield fresh[0]
            if fresh[0] in ends:
                return


def folder_of(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=["*.json", "model*.safetensors"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prompt")
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="its name on Hugging Face, or its folder"
    )
    parser.add_argument("--tokens", type=int, default=60, help="the most to add")
    options = parser.parse_args()
    from tokenizers import Tokenizer, decoders

    folder = folder_of(options.model)
    model, tokenizer = Llama(folder), Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    prompt = tokenizer.encode(options.prompt).ids
    # A character may take several tokens, and the stream holds those back until it is whole.
    stream = decoders.DecodeStream(prompt, skip_special_tokens=True)
    print(options.prompt, end="", flush=True)
    for token in model.generate(prompt, options.tokens):
        print(stream.step(tokenizer, token) or "", end="", flush=True)
    print()


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
