"""The rows for the distribution functions and their inverses. They are slow enough that a small array will do."""

import functools
from typing import Any

import jax.scipy.special as jsp
import numpy as np
import scipy.special as sp
import torch

from catalogue_rows import Call, Inputs

TARGETS = (2, 0.9)
SIZES = {"0.1 to 10": (0.1, 10), "10 to 1,000": (10, 1000), "10^5 to 10^6": (1e5, 1e6)}


def _near_the_mean(make: Inputs, count: int, low: float, high: float) -> list[Any]:
    """The parameters of a gamma or a beta distribution, and draws from it."""
    parameters = [make.real(low=low, high=high) for _ in range(count)]
    x = make.real()
    x[...] = (make.random.gamma if count == 1 else make.random.beta)(*parameters)
    return [*parameters, x]


def _inverse_digamma(y: Any, out: Any) -> Any:
    """No peer has it, so this is the usual five steps of Newton's method."""
    x = torch.where(y >= -2.22, y.exp() + 0.5, -1 / (y + np.euler_gamma))
    for _ in range(5):
        x -= (x.digamma() - y) / x.polygamma(1)
    return x


def calls(make: Inputs) -> list[Call]:
    def tails(title: str, low: float, high: float) -> list[Call]:
        gamma, beta = (functools.partial(_near_the_mean, make, count, low, high) for count in (1, 2))
        # JAX's series take a time that grows with the parameters.
        in_jax = (jsp.gammainc, jsp.betainc) if high <= 1000 else (None, None)
        return [
            Call(f"igamma, a from {title}", "igamma", gamma, sp.gammainc, torch.igamma, {}, TARGETS, in_jax[0]),
            Call(f"betainc, a and b from {title}", "betainc", beta, sp.betainc, None, {}, TARGETS, in_jax[1]),
        ]

    def inverse(op: str, count: int) -> Call:
        def inputs() -> list[Any]:
            return [*(make.real(low=0.1, high=100) for _ in range(count)), make.real(low=0, high=1)]

        return Call(op, op, inputs, getattr(sp, op), None)

    return [
        *(call for title, (low, high) in SIZES.items() for call in tails(title, low, high)),
        inverse("gammaincinv", 1),
        inverse("gammainccinv", 1),
        inverse("betaincinv", 2),
        Call(
            "digammainv",
            "digammainv",
            lambda: [make.real()],
            lambda y, out: _inverse_digamma(torch.from_numpy(y), out).numpy(),
            _inverse_digamma,
        ),
        Call(
            "multigammaln of dimension 4",
            "multigammaln",
            lambda: [make.real(low=2, high=100)],
            lambda a, out: sp.multigammaln(a, 4).astype(a.dtype, copy=False),
            lambda a, out: torch.special.multigammaln(a, 4, out=out),
            {"i": [4]},
        ),
        Call(
            "riemann_zeta",
            "riemann_zeta",
            lambda: [make.real(low=-10, high=10)],
            lambda x, out: sp.zeta(x, out=out),
            None,
        ),
    ]
