"""The example's encoder beside PyTorch's, on sentence-transformers/all-MiniLM-L6-v2. Usage: minilm.py PROGRAM"""

import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = ["An array lives on the host and on a device in tandem.", "Speed is the headline."]
TOLERANCE = 1e-4


def compare(program: str, sentences: list[str]) -> None:
    folder = Path(hf_hub_download(MODEL, "model.safetensors")).parent
    model = AutoModel.from_pretrained(MODEL).eval()
    tokens = AutoTokenizer.from_pretrained(MODEL)(sentences, padding=True, return_tensors="pt")
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as work, torch.inference_mode():
        ids, states = Path(work, "ids.npy"), Path(work, "states.npy")
        np.save(ids, tokens["input_ids"].numpy())
        for _ in range(3):
            ours.append(float(subprocess.check_output([program, folder, ids, states]).split()[-1]))
            theirs.append(1e3 * statistics.median(timeit.repeat(lambda: model(**tokens), number=1, repeat=15)))
        difference = np.abs(np.load(states) - model(**tokens).last_hidden_state.numpy()).max()
    own, peer = statistics.median(ours), statistics.median(theirs)
    shape = list(tokens["input_ids"].shape)
    print(
        f"ids {shape}: Tandem {own:.2f} ms, PyTorch {peer:.2f} ms, ratio {peer / own:.2f}, differ by {difference:.1e}"
    )
    if not difference <= TOLERANCE:
        sys.exit(f"the states differ by more than {TOLERANCE}")


if __name__ == "__main__":
    compare(sys.argv[1], SENTENCES)
    compare(sys.argv[1], [" ".join([sentence] * 9) for sentence in SENTENCES * 4])
