"""The rows for products and solvers, beside the fastest of NumPy, PyTorch and JAX."""

import functools
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
import scipy.linalg
import torch

import tandem
from rows import Job
from timing import medians, report

Arrays = Callable[[], list[torch.Tensor]]
FLOATS = ("float32", "float64")
# NumPy's BLAS keeps its threads spinning for this long after a call.
SPIN_SECONDS = 0.15


@dataclass(frozen=True)
class Work:
    """Each library's function takes the inputs, and all but JAX's also `out`."""

    ours: Callable[..., Any]
    in_torch: Callable[..., Any]
    in_numpy: Callable[..., Any] | None = None
    in_jax: Callable[..., Any] | None = None
    owns_inputs: bool = False
    """Tandem gets copies, as it would have a model's weights. It caches no packed form of memory that it shares."""


@dataclass(frozen=True)
class MatrixRow:
    title: str
    dtype: str
    inputs: Arrays
    target: float
    work: Work = field(default=Work(tandem.ops.matmul, torch.matmul, np.matmul, jax.numpy.matmul))


def _random(dtype: str, *shape: int) -> torch.Tensor:
    values = torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))
    return (values if "float" in dtype else 4 * values).to(getattr(torch, dtype))


def _product(dtype: str, m: int, k: int, n: int, target: float, transposed: str = "") -> MatrixRow:
    def inputs() -> list[torch.Tensor]:
        a = _random(dtype, k, m).T if "a" in transposed else _random(dtype, m, k)
        b = _random(dtype, n, k).T if "b" in transposed else _random(dtype, k, n)
        return [a, b[:, 0] if n == 1 else b]

    a = f"[{k},{m}].T" if "a" in transposed else f"[{m},{k}]"
    b = f"[{k}]" if n == 1 else f"[{n},{k}].T" if "b" in transposed else f"[{k},{n}]"
    return MatrixRow(f"matmul {a} @ {b}", dtype, inputs, target)


def _products() -> Iterator[MatrixRow]:
    for dtype in FLOATS:
        yield from (_product(dtype, side, side, side, 1) for side in (256, 1024, 2048))
        yield from (_product(dtype, 1024, 1024, 1024, 1, transposed) for transposed in ("a", "b", "ab"))
        yield _product(dtype, 2048, 2048, 1, 1)
    for transposed in ("", "b"):
        yield from (_product("float32", rows, 768, 3072, 1.5, transposed) for rows in (2, 8, 16, 32))
        yield _product("float32", 8, 2048, 4096, 1.5, transposed)
        yield from (_product(dtype, 1, 2048, 4096, 1.1, transposed) for dtype in ("float32", "bfloat16"))
    yield _product("bfloat16", 4096, 2048, 1, 1.1)
    yield _product("bfloat16", 1024, 1024, 1024, 1)
    for dtype in ("int8", "int32", "int64"):
        yield from (_product(dtype, 512, 512, 512, 1), _product(dtype, 1024, 1024, 1, 1))
    for dtype in FLOATS:
        for side in (4, 8):
            batch = functools.partial(lambda *given: [_random(*given)] * 2, dtype, 10000, side, side)
            yield MatrixRow(f"matmul of 10,000 pairs of {side} by {side}", dtype, batch, 2)


def _others() -> Iterator[MatrixRow]:
    layer = Work(
        functools.partial(tandem.ops.linear, activation="gelu"),
        lambda *given, out: torch.nn.functional.gelu(torch.nn.functional.linear(*given)),
        owns_inputs=True,
    )
    shapes = [(128, 384), (1536, 384), (1536,)]
    title = "linear with bias and gelu, [128,384] by [1536,384]"
    yield MatrixRow(title, "float32", lambda: [_random("float32", *shape) for shape in shapes], 1.4, layer)

    triangular = Work(
        tandem.ops.triangular_solve,
        lambda a, b, out: torch.linalg.solve_triangular(a, b, upper=False),
        lambda a, b, out: scipy.linalg.solve_triangular(a, b, lower=True, check_finite=False),
    )
    least_squares = Work(
        tandem.ops.lstsq,
        lambda a, b, out: torch.linalg.lstsq(a, b).solution,
        lambda a, b, out: np.linalg.lstsq(a, b)[0],
    )

    def system(dtype: str, side: int, diagonal: float) -> list[torch.Tensor]:
        return [_random(dtype, side, side) + diagonal * torch.eye(side), _random(dtype, side, 1)]

    for dtype in FLOATS:
        title = "triangular_solve of 1024 with one vector"
        yield MatrixRow(title, dtype, functools.partial(system, dtype, 1024, 64), 1, triangular)
        yield MatrixRow("lstsq of 512 by 512", dtype, functools.partial(system, dtype, 512, 0), 1, least_squares)


def _jax_job(function: Callable[..., Any], inputs: list[torch.Tensor]) -> Job:
    """JAX has no views, so it transposes under `jit`. Each call donates the result of the last one."""
    flips = [not x.is_contiguous() for x in inputs]
    given = [jax.numpy.from_dlpack(x.T if flip else x) for x, flip in zip(inputs, flips, strict=True)]

    def compute(arrays: list[Any], _old: Any) -> Any:
        return function(*(x.T if flip else x for x, flip in zip(arrays, flips, strict=True)))

    compiled = jax.jit(compute, donate_argnums=1, keep_unused=True)
    latest = [compute(given, None)]

    def job() -> Any:
        latest[0] = compiled(given, latest[0]).block_until_ready()
        return latest[0]

    return job


def _measure(row: MatrixRow, rounds: int) -> bool:
    inputs, work = row.inputs(), row.work
    expected = work.in_torch(*inputs, out=None)
    out = torch.empty(expected.shape, dtype=expected.dtype)
    ours = [tandem.from_dlpack(x, copy=work.owns_inputs) for x in inputs]
    jobs: dict[str, Job] = {
        "Tandem": functools.partial(work.ours, *ours, out=tandem.from_dlpack(out)),
        "PyTorch": functools.partial(work.in_torch, *inputs, out=out),
    }
    if work.in_jax:
        jobs["JAX"] = _jax_job(work.in_jax, inputs)
    if work.in_numpy and row.dtype != "bfloat16":
        jobs["NumPy"] = functools.partial(work.in_numpy, *(x.numpy() for x in inputs), out=out.numpy())
    for name, job in jobs.items():
        out.zero_()
        result: Any = job()
        error = (torch.from_dlpack(result).double() - expected).abs().max()
        if not error <= 0.02 * expected.double().abs().max():
            raise SystemExit(f"{row.title}: {name} disagrees with PyTorch")
    time.sleep(SPIN_SECONDS)
    peers = list(jobs)[1:]
    times = medians(jobs, peers, rounds, {"NumPy": SPIN_SECONDS})
    return report(row.title, row.dtype, 1000, times, peers, 0, row.target)


def measure(pattern: str, dtype: str | None, rounds: int) -> list[bool]:
    """Prints the rows, with times in microseconds, and gives whether each holds."""
    chosen = [row for row in (*_products(), *_others()) if re.search(pattern, row.title) and dtype in (None, row.dtype)]
    return [_measure(row, rounds) for row in chosen]
