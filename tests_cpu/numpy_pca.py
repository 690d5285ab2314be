"""Checks examples/pca.cpp against NumPy. Usage: numpy_pca.py PCA [DATA.npy]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    random = np.random.default_rng(0)
    drawn = random.poisson(random.gamma(2, 2, (400, 4)) @ random.uniform(0, 1, (4, 30))).astype(np.uint8)
    data = np.load(sys.argv[2]) if len(sys.argv) > 2 else drawn
    np.save(folder / "data.npy", data)
    subprocess.run([sys.argv[1], folder / "data.npy", folder], check=True)
    variances, components, weights = (np.load(folder / f"{n}.npy") for n in ("variances", "components", "weights"))

x = data - data.mean(0)
values, vectors = np.linalg.eigh(np.cov(x, rowvar=False))
target = x.var(0).argmax()
others = np.delete(x, target, 1)
count = others.shape[1]
ridge = np.linalg.lstsq(np.r_[others, np.sqrt(10) * np.eye(count)], np.r_[x[:, target], np.zeros(count)], rcond=None)
errors = {
    "variances": np.abs(variances - values[::-1]).max() / values[-1],
    "first ten components": np.abs(np.abs(components[:10] @ vectors[:, :-11:-1]) - np.eye(10)).max(),
    "weights": np.abs(weights - ridge[0]).max(),
}
print("differences from NumPy:", errors)
assert all(error < 1e-10 for error in errors.values())
