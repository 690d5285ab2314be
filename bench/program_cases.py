"""The whole programs. Each is written once, with plain operators and fresh results, for any of four libraries."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.linalg
import scipy.special
import torch

import tandem as t

Arrays = list[Any]
Inputs = Callable[[np.random.Generator], Arrays]


@dataclass(frozen=True)
class Library:
    """What the libraries spell differently."""

    xp: Any
    array: Callable[[Any], Any]
    erf: Callable[[Any], Any]
    lgamma: Callable[[Any], Any]
    digamma: Callable[[Any], Any]
    softmax: Callable[[Any], Any]
    relu: Callable[[Any], Any]
    solve_lower: Callable[[Any, Any], Any]
    value_and_grad: Any = None
    repeat: Callable[[int, Callable[[Any], Any], Any], Any] = lambda count, step, state: _loop(count, step, state)


def _loop(count: int, step: Callable[[Any], Any], state: Any) -> Any:
    for _ in range(count):
        state = step(state)
    return state


def _torch_value_and_grad(function: Callable[[Arrays], Any]) -> Callable[[Arrays], tuple[Any, Any]]:
    def both(arrays: Arrays) -> tuple[Any, Any]:
        watched = [x.detach().requires_grad_() for x in arrays]
        value = function(watched)
        return value.detach(), torch.autograd.grad(value, watched)

    return both


TANDEM = Library(
    t,
    lambda x: t.asarray(x, copy=True),
    t.ops.erf,
    t.ops.lgamma,
    t.ops.digamma,
    t.ops.softmax,
    t.ops.relu,
    lambda factor, b: t.ops.triangular_solve(factor, b, lower=True),
    t.value_and_grad,
)
NUMPY = Library(
    np,
    np.array,
    scipy.special.erf,
    scipy.special.gammaln,
    scipy.special.digamma,
    lambda x: scipy.special.softmax(x, -1),
    lambda x: np.maximum(x, 0),
    lambda factor, b: scipy.linalg.solve_triangular(factor, b, lower=True, check_finite=False),
)
TORCH = Library(
    torch,
    torch.tensor,
    torch.erf,
    torch.lgamma,
    torch.digamma,
    lambda x: torch.softmax(x, -1),
    torch.relu,
    lambda factor, b: torch.linalg.solve_triangular(factor, b, upper=False),
    _torch_value_and_grad,
)
# JAX keeps a long loop in its graph, as its users do.
JAX = Library(
    jnp,
    jnp.asarray,
    jax.scipy.special.erf,
    jax.scipy.special.gammaln,
    jax.scipy.special.digamma,
    jax.nn.softmax,
    jax.nn.relu,
    lambda factor, b: jax.scipy.linalg.solve_triangular(factor, b, lower=True),
    jax.value_and_grad,
    lambda count, step, state: jax.lax.fori_loop(0, count, lambda _, now: step(now), state),
)


def black_scholes(on: Library, price: Any, strike: Any, years: Any) -> Arrays:
    rate, volatility = 0.02, 0.3
    spread = volatility * on.xp.sqrt(years)
    d1 = (on.xp.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
    n1, n2 = (0.5 + 0.5 * on.erf(d * math.sqrt(0.5)) for d in (d1, d1 - spread))
    discounted = strike * on.xp.exp(-rate * years)
    call = price * n1 - discounted * n2
    return [call, call - price + discounted]


def jacobi(_: Library, u: Any) -> Arrays:
    for _sweep in range(10):
        u = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return [u]


def n_body(on: Library, x: Any, y: Any, z: Any, mass: Any) -> Arrays:
    dx, dy, dz = (along[None, :] - along[:, None] for along in (x, y, z))
    squares = dx * dx + dy * dy + dz * dz + 0.01
    pull = mass / (squares * on.xp.sqrt(squares))
    return [on.xp.sum(d * pull, axis=1) for d in (dx, dy, dz)]


def _squared_distances(on: Library, a: Any, b: Any) -> Any:
    return on.xp.sum(a * a, axis=1)[:, None] + on.xp.sum(b * b, axis=1) - 2 * (a @ b.T)


def distances(on: Library, a: Any, b: Any) -> Arrays:
    return [on.xp.sqrt(on.relu(_squared_distances(on, a, b)))]


def k_means(on: Library, points: Any, centres: Any, numbers: Any) -> Arrays:
    for _ in range(5):
        nearest = on.xp.argmin(_squared_distances(on, points, centres), axis=1)
        members = on.xp.where(nearest[:, None] == numbers, on.xp.ones_like(numbers), 0)
        centres = members.T @ points / (on.xp.sum(members, axis=0)[:, None] + 1e-9)
    return [centres]


def lda(on: Library, counts: Any, topics: Any, gamma: Any) -> Arrays:
    for _ in range(10):
        theta = on.xp.exp(on.digamma(gamma) - on.digamma(on.xp.sum(gamma, axis=1))[:, None])
        gamma = 0.1 + theta * ((counts / (theta @ topics + 1e-30)) @ topics.T)
    return [gamma]


def negative_binomial(on: Library, x: Any, counts: Any, *parameters: Any) -> Arrays:
    def likelihood(given: Arrays) -> Any:
        linear, size = x @ given[0], on.xp.exp(given[1])
        both = on.xp.log(size + on.xp.exp(linear))
        return on.xp.sum(
            on.lgamma(counts + size) - on.lgamma(size) + size * (given[1] - both) + counts * (linear - both)
        )

    value, gradients = on.value_and_grad(likelihood)(list(parameters))
    return [value, *gradients]


def adam_step(on: Library, x: Any, targets: Any, *state: Any) -> Arrays:
    def loss(w: Arrays) -> Any:
        scores = on.relu(on.relu(x @ w[0] + w[1]) @ w[2] + w[3]) @ w[4] + w[5]
        return -on.xp.sum(targets * on.xp.log(on.softmax(scores))) / x.shape[0]

    results = []
    gradients = on.value_and_grad(loss)(list(state[:6]))[1]
    for w, mean, square, g in zip(state[:6], state[6:12], state[12:], gradients, strict=True):
        first, second = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
        results += [w - 0.001 * first / (on.xp.sqrt(second) + 1e-8), first, second]
    return results


def attention(on: Library, q: Any, k: Any, v: Any) -> Arrays:
    return [on.softmax(q @ k.mT * q.shape[-1] ** -0.5) @ v]


def gaussian_process(on: Library, x: Any, y: Any, noise: Any) -> Arrays:
    factor = on.xp.linalg.cholesky(on.xp.exp(-0.5 * _squared_distances(on, x, x)) + noise)
    return [-0.5 * on.xp.sum(on.solve_lower(factor, y) ** 2) - on.xp.sum(on.xp.log(on.xp.linalg.diagonal(factor)))]


def leapfrog(by_grad: bool) -> Callable[..., Arrays]:
    def work(on: Library, position: Any, momentum: Any, stiffness: Any) -> Arrays:
        def energy(at: Arrays) -> Any:
            squares = at[0] * at[0]
            return on.xp.sum(0.5 * stiffness * squares + 0.25 * squares * squares)

        def step(state: Arrays) -> Arrays:
            q = state[0] + 0.005 * state[1]
            p = state[1] - 0.01 * (on.value_and_grad(energy)([q])[1][0] if by_grad else stiffness * q + q * q * q)
            return [q + 0.005 * p, p]

        return list(on.repeat(100, step, [position, momentum]))

    return work


@dataclass(frozen=True)
class Program:
    title: str
    dtype: str
    work: Callable[..., Arrays]
    inputs: Inputs
    needs_grad: bool = False


def _uniform(*shapes: Any) -> Inputs:
    return lambda random: [random.uniform(0.5, 1.5, shape) for shape in shapes]


def _network(batch: int, *widths: int) -> Inputs:
    def inputs(random: np.random.Generator) -> Arrays:
        shapes = [shape for pair in itertools.pairwise(widths) for shape in (pair, pair[1:])]
        weights = [random.normal(0, shape[0] ** -0.5, shape) for shape in shapes]
        data = [random.normal(size=(batch, widths[0])), np.eye(widths[-1])[random.integers(widths[-1], size=batch)]]
        return [*data, *weights, *_uniform(*shapes, *shapes)(random)]

    return inputs


def _clusters(random: np.random.Generator) -> Arrays:
    centres = random.normal(size=(32, 32))
    return [centres[random.integers(32, size=20_000)] + random.normal(0, 0.3, (20_000, 32)), centres, np.arange(32)]


def _documents(random: np.random.Generator) -> Arrays:
    return [random.poisson(0.1, (256, 2000)), random.dirichlet(np.ones(2000), 20), random.gamma(100, 0.01, (256, 20))]


def _regression(random: np.random.Generator) -> Arrays:
    return [random.normal(size=(100_000, 10)), random.poisson(3, 100_000), random.normal(0, 0.1, 10), np.ones(1)]


def _observations(random: np.random.Generator) -> Arrays:
    return [*_uniform((1000, 4), (1000, 1))(random), 0.1 * np.eye(1000)]


PROGRAMS = [
    Program("Black-Scholes, 2M float32", "float32", black_scholes, _uniform(*[2_000_000] * 3)),
    Program("Black-Scholes, 50K float64", "float64", black_scholes, _uniform(*[50_000] * 3)),
    Program("ten Jacobi sweeps, 1000² float64", "float64", jacobi, _uniform((1000, 1000))),
    Program("ten Jacobi sweeps, 256² float32", "float32", jacobi, _uniform((256, 256))),
    Program("n-body forces of 1,024", "float32", n_body, _uniform(*[1024] * 4)),
    Program("pairwise distances, 2,000 by 64", "float32", distances, _uniform((2000, 64), (2000, 64))),
    Program("five steps of k-means", "float32", k_means, _clusters),
    Program("an LDA E-step", "float64", lda, _documents),
    Program("a negative-binomial likelihood and gradient", "float64", negative_binomial, _regression, True),
    Program("an Adam step, 784-512-256-10", "float32", adam_step, _network(128, 784, 512, 256, 10), True),
    Program("an Adam step, 16-32-32-4", "float32", adam_step, _network(32, 16, 32, 32, 4), True),
    Program("attention from matmul and softmax", "float32", attention, _uniform(*[(8, 256, 64)] * 3)),
    Program("a Gaussian process of 1,000", "float64", gaussian_process, _observations),
    Program("100 leapfrog steps, by hand", "float64", leapfrog(False), _uniform(10, 10, 10)),
    Program("100 leapfrog steps, by grad", "float64", leapfrog(True), _uniform(10, 10, 10), True),
]
