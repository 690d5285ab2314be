"""The rows for a user's own formulas, which come from a plug-in: beside the built-in ops, and beside PyTorch."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

import tandem
from rows import LARGE, SMALL, Job
from timing import medians, report

# A user's op may take 1.2 times as long as the built-in.
BUILT_IN_TARGET = 0.833
INVERSE_TARGET = 20
_RANDOM = np.random.default_rng(1)


def _inverse_digamma(y: torch.Tensor) -> torch.Tensor:
    x = torch.where(y >= -2.22, torch.exp(y) + 0.5, -1 / (y + 0.5772156649015329))
    for _ in range(5):
        x = x - (torch.digamma(x) - y) / torch.polygamma(1, x)
    return x


def _dirichlet_kl(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    first, second = (torch.distributions.Dirichlet(x, validate_args=False) for x in (a, b))
    return torch.distributions.kl_divergence(first, second)


def _uniform(low: float, high: float, shape: tuple[int, ...], dtype: str) -> tandem.Array:
    return tandem.asarray(_RANDOM.uniform(low, high, shape).astype(dtype), copy=True)


def _row(
    title: str, op: str, inputs: list[tandem.Array], peer: Callable[..., torch.Tensor] | str, target: float, rounds: int
) -> bool:
    """The peer is a function of PyTorch, or the name of a built-in op."""
    out = tandem.call(op, *inputs)
    jobs: dict[str, Job] = {"Tandem": functools.partial(tandem.call, op, *inputs, out=out)}
    if isinstance(peer, str):
        jobs["built-in"] = functools.partial(tandem.call, peer, *inputs, out=out)
    else:
        jobs["PyTorch"] = functools.partial(peer, *(torch.from_numpy(np.array(x)) for x in inputs))
    ours, theirs = (
        np.array(job() if name != "PyTorch" else torch.as_tensor(job()).numpy()) for name, job in jobs.items()
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
    return report(title, out.dtype.name, inputs[0].size, medians(jobs, [], rounds), list(jobs)[1:], 0, target)


def measure(libraries: Path, dtypes: list[str], rounds: int) -> list[bool]:
    tandem.load_plugin(libraries / "libbench_user_ops.so")
    held = []
    for dtype in dtypes:
        for n in (LARGE, SMALL):
            x = _uniform(0.01, 100, (n, n), dtype)
            held += [
                _row(f"{op}, {n * n:,}", f"user_{op}", [x], op, BUILT_IN_TARGET, rounds) for op in ("digamma", "square")
            ]
            y = _uniform(-5, 4, (n, n), dtype)
            title = f"inverse of digamma, {n * n:,}"
            held.append(_row(title, "user_inverse_digamma", [y], _inverse_digamma, INVERSE_TARGET, rounds))
        for length in (4, 256):
            a, b = (_uniform(low, 9, ((1 << 20) // length, length), dtype) for low in (0.5, 0.6))
            held.append(
                _row(f"Dirichlet KL of rows of {length}", "user_dirichlet_kl", [a, b], _dirichlet_kl, 1, rounds)
            )
    return held
