"""The rows for the tape, beside PyTorch's autograd. Both allocate their results."""

import ctypes
import functools
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from memory import watch_peak
from native import Native
from rows import LARGE, Job
from timing import medians, report

TARGET = 3
TITLES = {
    "multiply": "multiply [4096,4096] with [4096], forward and backward",
    "dirichlet": "Dirichlet-multinomial log-likelihood of [16384,256], forward and backward",
}


def _tensors(work: str, dtype: str) -> list[torch.Tensor]:
    """The inputs, and then room for the last gradient."""
    random = np.random.default_rng(0)
    if work == "multiply":
        arrays = [random.uniform(-1, 1, shape) for shape in ((LARGE, LARGE), (LARGE, LARGE), LARGE, LARGE)]
    else:
        arrays = [random.poisson(3, (16384, 256)).astype(float), random.uniform(0.1, 3, 256), np.zeros(256)]
    return [torch.from_numpy(array.astype(dtype)) for array in arrays]


def _multiply(d_out: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    x, y = x.detach().requires_grad_(), y.detach().requires_grad_()
    return torch.autograd.grad(x * y, (x, y), d_out)[1]


def _dirichlet(counts: torch.Tensor, alpha: torch.Tensor) -> torch.Tensor:
    alpha = alpha.detach().requires_grad_()
    total = alpha.sum()
    gain = ((counts + alpha).lgamma() - alpha.lgamma()).sum()
    return torch.autograd.grad(gain - ((counts.sum(1) + total).lgamma() - total.lgamma()).sum(), alpha)[0]


def _job(folder: Path, who: str, work: str, tensors: list[torch.Tensor]) -> Job:
    if who == "Tandem":
        return Native(folder).job("tandem", f"tape_{work}", tensors)
    in_torch: dict[str, Callable[..., Any]] = {"multiply": _multiply, "dirichlet": _dirichlet}
    return functools.partial(in_torch[work], *tensors[:-1])


def _peak_mebibytes(folder: Path, who: str, work: str, dtype: str) -> float:
    """How far three runs raise a fresh process's resident memory."""
    tensors = _tensors(work, dtype)
    small = [tensor[:2].clone() if tensor.dim() > 1 else tensor for tensor in tensors]
    _job(folder, who, work, small)()
    job = _job(folder, who, work, tensors)
    ctypes.CDLL(None).malloc_trim(0)
    growth = watch_peak()
    for _ in range(3):
        job()
    return growth()


def _measure(folder: Path, work: str, dtype: str, rounds: int) -> list[bool]:
    tensors = _tensors(work, dtype)
    jobs = {who: _job(folder, who, work, tensors) for who in ("Tandem", "PyTorch")}
    jobs["Tandem"]()
    wanted: Any = jobs["PyTorch"]()
    if not torch.allclose(tensors[-1], wanted, rtol=1e-3, atol=0.1):
        raise SystemExit(f"{TITLES[work]}: PyTorch disagrees with Tandem")
    is_fast = report(TITLES[work], dtype, tensors[0].numel(), medians(jobs, [], rounds), ["PyTorch"], 0, TARGET)
    ours, theirs = (
        float(subprocess.check_output([sys.executable, __file__, folder, who, work, dtype])) for who in jobs
    )
    verdict = "holds" if ours <= theirs else "MISSED"
    cells = f"{ours:.0f} | {theirs:.0f} PyTorch | | {theirs / ours:.2f} | 1"
    print(f"| its peak memory, in MiB | {dtype} | {cells} | {verdict} |")
    return [is_fast, ours <= theirs]


def measure(folder: Path, pattern: str, dtypes: list[str], rounds: int) -> list[bool]:
    """Prints the rows, and gives whether each holds."""
    chosen = [work for work, title in TITLES.items() if re.search(pattern, title)]
    return [holds for work in chosen for dtype in dtypes for holds in _measure(folder, work, dtype, rounds)]


if __name__ == "__main__":
    print(_peak_mebibytes(Path(sys.argv[1]), *sys.argv[2:]))
