"""Times the rows of catalogue_rows.py."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch

import catalogue_rows
import distribution_rows
import rows
from arrays import aligned
from c_interface import Tandem
from catalogue_rows import Call, Inputs
from native import Native
from rows import Job
from timing import floor_seconds, medians, probe_jobs, report

MEDIUM = 2048


def _jax_job(call: Call, inputs: Sequence[Any]) -> Job:
    """JAX has no `out`, so each call donates the result of the last one."""
    assert call.in_jax
    function, given = call.in_jax, [jax.numpy.asarray(x) for x in inputs]
    compiled = jax.jit(lambda arrays, old: function(*arrays), donate_argnums=1, keep_unused=True)
    latest = [function(*given)]

    def job() -> Any:
        latest[0] = compiled(given, latest[0]).block_until_ready()
        return latest[0]

    return job


def _check_agreement(call: Call, jobs: dict[str, Job], out: Any, expected: Any) -> None:
    """Makes sure that everyone does the same work. The peers' errors leave a few elements out."""
    for name, job in jobs.items():
        out[...] = 0
        result: Any = job()
        got = np.asarray(out if name in ("Tandem", "Eigen") else result)
        if call.is_random:
            agrees = bool(np.allclose([got.mean(), got.std()], [expected.mean(), expected.std()], atol=0.01))
        else:
            agrees = np.isclose(got.ravel()[::7], expected.ravel()[::7], rtol=2e-2, atol=0.05).mean() > 0.95
        if not agrees:
            raise SystemExit(f"{call.title}: {name} disagrees with NumPy")


def _measure(folder: Path, call: Call, make: Inputs, rounds: int) -> bool:
    inputs = call.inputs()
    expected = call.in_numpy(*inputs, out=None)
    out = aligned(expected.shape, expected.dtype.name)
    tensors = [torch.from_numpy(x) if isinstance(x, np.ndarray) else x for x in [*inputs, out]]
    jobs: dict[str, Job] = {
        "Tandem": Tandem(folder).job(call.op, inputs, [out], call.arguments),
        "NumPy": functools.partial(call.in_numpy, *inputs, out=out),
    }
    if call.in_torch:
        jobs["PyTorch"] = functools.partial(call.in_torch, *tensors[:-1], out=tensors[-1])
    if call.in_jax:
        jobs["JAX"] = _jax_job(call, inputs)
        if call.op in ("argmax", "softmax"):
            jobs["Eigen"] = Native(folder).job("eigen", call.op, tensors)
    _check_agreement(call, jobs, out, expected)
    peers = list(jobs)[1:]
    probes = probe_jobs(Native(folder), make.n, make.dtype)
    times = medians(jobs | probes, peers, rounds)
    floor = floor_seconds(times, make.size * np.dtype(make.dtype).itemsize, inputs, [out]) if probes else 0
    return report(call.title, make.dtype, make.size, times, peers, floor, call.targets[make.dtype == "float64"])


def measure(folder: Path, n: int, pattern: str, dtypes: list[str], rounds: int) -> list[bool]:
    """Prints the rows of one size, and gives whether each holds."""

    def chosen(make: Inputs) -> list[Call]:
        if n == MEDIUM:
            return catalogue_rows.in_cache(make) + catalogue_rows.others(make)
        if n == rows.SMALL:
            return catalogue_rows.in_cache(make) + catalogue_rows.targeted(make) + distribution_rows.calls(make)
        return catalogue_rows.targeted(make)

    makers = [Inputs(n, dtype) for dtype in dtypes]
    return [
        _measure(folder, call, make, rounds)
        for calls in zip(*map(chosen, makers), strict=True)
        for call, make in zip(calls, makers, strict=True)
        if re.search(pattern, call.title)
    ]
