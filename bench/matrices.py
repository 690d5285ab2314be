"""The rows for matmul: beside a direct call of the same BLAS, and for many small matrices beside PyTorch."""

import ctypes
import functools
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch

from c_interface import Tandem
from catalogue_rows import Inputs
from rows import Job
from timing import medians, report

BLAS_TARGET = 0.95
BATCH_TARGET = 2
BATCH = 10000
ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112


def _direct(folder: Path, a: Any, b: Any, out: Any) -> Job:
    """Looking a function up in libtandem_blas.so finds it in the BLAS that it links."""
    blas = ctypes.CDLL(str(folder / "libtandem_blas.so"))
    prefix, real = ("s", ctypes.c_float) if out.dtype == np.float32 else ("d", ctypes.c_double)

    def operand(x: Any) -> tuple[ctypes.c_void_p, int]:
        return ctypes.c_void_p(x.ctypes.data), max(x.strides) // x.itemsize

    operands = (real(1), *operand(a), *operand(b), real(0), *operand(out))
    if b.ndim == 1:
        return functools.partial(getattr(blas, f"cblas_{prefix}gemv"), ROW_MAJOR, PLAIN, *a.shape, *operands)
    forms = [PLAIN if x.strides[1] == x.itemsize else TRANSPOSED for x in (a, b)]
    return functools.partial(getattr(blas, f"cblas_{prefix}gemm"), ROW_MAJOR, *forms, *out.shape, len(b), *operands)


def _measure(folder: Path, title: str, a: Any, b: Any, rounds: int) -> bool:
    expected = a @ b
    out = Inputs(1, a.dtype.name).real(*expected.shape)
    x, y, z = map(torch.from_numpy, (a, b, out))
    jobs: dict[str, Job] = {
        "Tandem": Tandem(folder).job("matmul", [a, b], [out], {}),
        "PyTorch": functools.partial(torch.matmul, x, y, out=z),
    }
    if a.ndim == 2:
        jobs["BLAS"] = _direct(folder, a, b, out)
    for name, job in jobs.items():
        out[...] = np.nan
        job()
        if not np.allclose(out, expected, atol=0.05):
            raise SystemExit(f"{title}: {name} disagrees with NumPy")
    times = medians(jobs, [], rounds)
    if a.ndim == 3:
        return report(title, a.dtype.name, out.size, times, ["PyTorch"], 0, BATCH_TARGET)
    beside = f"{title} ({times['PyTorch'] / times['Tandem']:.2f} of PyTorch's speed)"
    return report(beside, a.dtype.name, out.size, times, ["BLAS"], 0, BLAS_TARGET)


def _operands(make: Inputs) -> dict[str, tuple[Any, Any]]:
    real = make.real
    return {
        "matmul 256 by 256": (real(256, 256), real(256, 256)),
        "matmul 1024 by 1024": (real(1024, 1024), real(1024, 1024)),
        "matmul 1024 by 1024, transposed and padded": (real(1024, 1024).T, real(1024, 1100)[:, :1024]),
        "matmul 2048 by 2048 with a vector": (real(2048, 2048), real(2048)),
        "matmul of 10,000 pairs of 4 by 4": (real(BATCH, 4, 4), real(BATCH, 4, 4)),
        "matmul of 10,000 pairs of 8 by 8": (real(BATCH, 8, 8), real(BATCH, 8, 8)),
    }


def measure(folder: Path, pattern: str, dtypes: list[str], rounds: int) -> list[bool]:
    """Prints the rows, and gives whether each holds."""
    operands = [_operands(Inputs(1, dtype)) for dtype in dtypes]
    titles = [title for title in operands[0] if re.search(pattern, title)]
    return [_measure(folder, title, *of_dtype[title], rounds) for title in titles for of_dtype in operands]
