"""Random numbers, with the methods of NumPy's Generator. The distributions are NumPy's, and the streams Tandem's."""

from __future__ import annotations

import itertools
import math
import operator
import os
import weakref
from collections.abc import Callable
from typing import Any

from . import _core, ops
from ._core import Array, DType
from ._creation import asarray
from ._manipulation import broadcast_shapes
from ._types import ArrayLike, Axes, DTypeLike, as_tuple, normal_axes

Size = Axes | None

# Up to this many, drawing without replacement visits them all.
_FEW_PLACES = 1 << 20


def _shape(size: Size, *parameters: ArrayLike) -> tuple[int, ...]:
    shapes = [asarray(one).shape for one in parameters if not isinstance(one, int | float)]
    wanted = broadcast_shapes(*shapes) if size is None else as_tuple(size)
    if shapes and broadcast_shapes(wanted, *shapes) != wanted:
        raise ValueError(f"the parameters' shapes {shapes} do not broadcast to the size {wanted}")
    return wanted


def _result(draws: Array, size: Size, *parameters: object) -> Any:
    """One draw from plain numbers is a plain number."""
    is_plain = size is None and draws.ndim == 0 and not any(isinstance(one, Array) for one in parameters)
    return draws.item() if is_plain else draws


def _count(pool: Array, axis: int) -> int:
    """How many things there are to draw from. A number stands for the numbers below it."""
    return operator.index(pool) if pool.ndim == 0 else pool.shape[normal_axes(axis, pool.ndim)[0]]


def _check(name: str, values: ArrayLike, test: Callable[[Any], Any], rule: str) -> None:
    def check(passes: list[Any]) -> None:
        if not passes[0]:
            raise ValueError(f"{name} must be {rule}")

    if isinstance(values, int | float):
        check([test(values)])
    else:
        _core.at_each_call(check, [ops.all(test(asarray(values)))], 1)


def _check_not_negative(name: str, values: ArrayLike) -> None:
    _check(name, values, lambda x: x >= 0, "at least 0")


def _check_positive(name: str, values: ArrayLike) -> None:
    _check(name, values, lambda x: x > 0, "above 0")


class Generator:
    """A seed, and a counter that advances with each draw. The draws are the same on any thread count and device."""

    def __init__(self, seed: int, counter: int = 0, *, device: str | None = None) -> None:
        if not -(1 << 63) <= (seed := operator.index(seed)) < 1 << 64:
            raise ValueError(f"a seed must fit in 64 bits, and {seed} does not")
        self._seed = (seed + (1 << 63)) % (1 << 64) - (1 << 63)
        # Threads that share an itertools.count never get the same number.
        self._counter = itertools.count(counter)
        self._device = device
        _core.forbid_replay("it makes a Generator")

    def __getstate__(self) -> tuple[int, int, str | None]:
        _core.forbid_replay("it reads a Generator's state")
        counter = next(self._counter)
        self._counter = itertools.count(counter)
        return self._seed, counter, self._device

    def __setstate__(self, state: tuple[int, int, str | None]) -> None:
        self._seed, self._counter, self._device = state[0], itertools.count(state[1]), state[2]

    def _advance(self) -> tuple[int, int]:
        return self._seed, next(self._counter)

    def _next_draw(self) -> dict[str, Any]:
        seed, counter = _next_draw_of(self)
        return {"seed": seed, "counter": counter, "device": self._device}

    def _draw(self, op: Callable[..., Array], *parameters: ArrayLike, size: Size, **others: Any) -> Array:
        return op(*parameters, shape=_shape(size, *parameters), **self._next_draw(), **others)

    def _unit(self, size: Size) -> Array:
        return self._draw(ops.random_uniform, 0, 1, size=size, dtype=DType.float64)

    def spawn(self, n_children: int) -> list[Generator]:
        """Independent generators."""
        seeds = self.integers(-(1 << 63), (1 << 63) - 1, n_children).tolist()
        return [Generator(seed, device=self._device) for seed in seeds]

    def random(self, size: Size = None, dtype: DTypeLike = DType.float64) -> Any:
        """Draws from [0, 1)."""
        return _result(self._draw(ops.random_uniform, 0, 1, size=size, dtype=dtype), size)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        _check("high - low", ops.subtract(high, low), lambda x: (x >= 0) & (x < math.inf), "finite and at least 0")
        return _result(self._draw(ops.random_uniform, low, high, size=size, dtype=DType.float64), size, low, high)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = DType.int64,
        endpoint: bool = False,
    ) -> Any:
        """Draws from low to high - 1, or without high from 0 to low - 1. With `endpoint` the end may be drawn too."""
        low, high = (0, low) if high is None else (low, high)
        end = high if not endpoint else high + 1 if isinstance(high, int) else asarray(high, DType.int64) + 1
        return _result(self._draw(ops.random_integers, low, end, size=size, dtype=dtype), size, low, high)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = DType.float64) -> Any:
        return _result(self._draw(ops.random_normal, 0, 1, size=size, dtype=dtype), size)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        _check_not_negative("scale", scale)
        return _result(self._draw(ops.random_normal, loc, scale, size=size, dtype=DType.float64), size, loc, scale)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> Any:
        return _result(ops.exp(self.normal(mean, sigma, _shape(size, mean, sigma))), size, mean, sigma)

    def multivariate_normal(self, mean: ArrayLike, cov: ArrayLike, size: Size = None) -> Array:
        """The covariance may be singular, but must be symmetric and positive semidefinite."""
        mean, cov = asarray(mean, DType.float64), asarray(cov, DType.float64)
        if mean.ndim != 1 or cov.shape != mean.shape * 2:
            raise ValueError(f"mean {mean.shape} must be a vector, and cov {cov.shape} a square matrix of its length")
        variances, directions = ops.eigh(cov)
        slack = 1e-8 * ops.reduce_max(ops.abs(variances)).item()
        if not ops.allclose(cov, cov.T, 0, slack) or ops.reduce_min(variances) < -slack:
            raise ValueError("cov must be symmetric and positive semidefinite")
        draws: Array = self.standard_normal(_shape(size) + mean.shape)
        return mean + (draws * ops.sqrt(ops.maximum(variances, 0))) @ directions.T

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        _check_not_negative("shape", shape)
        _check_not_negative("scale", scale)
        return _result(self._draw(ops.random_gamma, shape, scale, size=size, dtype=DType.float64), size, shape, scale)

    def standard_gamma(self, shape: ArrayLike, size: Size = None) -> Any:
        return self.gamma(shape, 1.0, size)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        _check_not_negative("scale", scale)
        return _result(ops.multiply(-ops.log1p(-self._unit(_shape(size, scale))), scale), size, scale)

    def standard_exponential(self, size: Size = None) -> Any:
        return self.exponential(1.0, size)

    def chisquare(self, df: ArrayLike, size: Size = None) -> Any:
        _check_positive("df", df)
        return _result(self.gamma(ops.divide(df, 2), 2.0, _shape(size, df)), size, df)

    def standard_t(self, df: ArrayLike, size: Size = None) -> Any:
        shape = _shape(size, df)
        return _result(self.standard_normal(shape) * ops.rsqrt(self.chisquare(df, shape) / df), size, df)

    def _log_gamma(self, alpha: ArrayLike, shape: tuple[int, ...]) -> Array:
        """The logarithms of gamma draws, which for a small alpha would underflow."""
        return ops.log(self.gamma(ops.add(alpha, 1), 1.0, shape)) + ops.log1p(-self._unit(shape)) / alpha

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> Any:
        _check_positive("a", a)
        _check_positive("b", b)
        shape = _shape(size, a, b)
        return _result(ops.sigmoid(self._log_gamma(a, shape) - self._log_gamma(b, shape)), size, a, b)

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> Array:
        _check_not_negative("alpha", alpha)
        if (alpha := asarray(alpha)).ndim != 1:
            raise ValueError(f"alpha must be a vector, but has shape {alpha.shape}")
        return ops.softmax(self._log_gamma(alpha, _shape(size) + alpha.shape))

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Any:
        return _result(self._draw(ops.random_poisson, lam, size=size), size, lam)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Any:
        """Of n uniform numbers, the middle one has a beta distribution, and settles half of the trials."""
        _check("n", n, lambda x: (x >= 0) & (x % 1 == 0), "a whole number of at least 0")
        _check("p", p, lambda x: (x >= 0) & (x <= 1), "from 0 to 1")
        shape = _shape(size, n, p)
        trials, chance = asarray(n, DType.int64), ops.stop_gradient(asarray(p, DType.float64))
        successes = ops.fill(shape, 0, DType.int64, device=self._device)
        while ops.any(trials > 1):
            half = (trials + 1) // 2
            left = self.gamma(ops.maximum(half, 1), 1.0, shape)
            middle = left / (left + self.gamma(trials + 1 - half, 1.0, shape))
            is_below = middle < chance
            successes += half * is_below
            trials = ops.select(is_below, trials - half, ops.maximum(half - 1, 0))
            chance = ops.select(is_below, (chance - middle) / (1 - middle), chance / middle)
        return _result(successes + trials * (self._unit(shape) < chance), size, n, p)

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """The numbers below x in a random order, or a copy of an array with its slices so."""
        x = asarray(x)
        length = _count(x, axis)
        order = ops.random_permutation(n=length, **self._next_draw())
        return order if x.ndim == 0 else ops.gather(x, order, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Permutes an array or a list in place."""
        if isinstance(x, list):
            x[:] = [x[place] for place in self.permutation(len(x)).tolist()]
        else:
            asarray(x, copy=False)[...] = self.permutation(x, axis)

    def choice(
        self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike | None = None, axis: int = 0
    ) -> Any:
        """Draws from an array's slices, or from the numbers below a, with the probabilities p or equal ones."""
        pool = asarray(a)
        length = _count(pool, axis)
        places = self._places(length, _shape(size), replace, None if p is None else asarray(p))
        return _result(places if pool.ndim == 0 else ops.gather(pool, places, axis), size, a)

    def _places(self, length: int, shape: tuple[int, ...], replace: bool, p: Array | None) -> Array:
        count = math.prod(shape)
        tolerance = 1.5e-8 if p is None or p.dtype is DType.float64 else 3.5e-4
        if p is not None and (p.shape != (length,) or ops.any(p < 0) or not abs(p.sum().item() - 1) <= tolerance):
            raise ValueError(f"p must be {length} probabilities that add up to 1")
        if replace:
            if p is not None:
                return ops.random_categorical(ops.log(p), shape=shape, **self._next_draw())
            return self._draw(ops.random_integers, 0, length if count else max(length, 1), size=shape)
        if count > (available := length if p is None else int(ops.count_nonzero(p))):
            raise ValueError(f"{count} of {available} cannot be drawn without replacement")
        if p is None and length > max(_FEW_PLACES, 16 * count):
            return ops.reshape(self._distinct(length, count), shape)
        # Each place waits for an exponential time at its own rate, and the first to come are drawn.
        times = self._unit(length) if p is None else self.exponential(1.0, length) / p
        return ops.reshape(ops.top_k(times, count, largest=False)[1], shape)

    def _distinct(self, length: int, count: int) -> Array:
        """Draws that repeat an earlier one are drawn again, so the time and memory do not depend on the length."""
        places = self._draw(ops.random_integers, 0, length, size=count)
        while (firsts := ops.unique(places)[1]).size < count:
            more = self._draw(ops.random_integers, 0, length, size=count - firsts.size)
            places = ops.concat([ops.gather(places, ops.sort(firsts)), more])
        return places


def _next_draw_of(generator: Generator | None) -> tuple[int, int]:
    """The next seed and counter of a generator, or of the system."""

    def advance() -> tuple[int, int]:
        return generator._advance() if generator is not None else (int.from_bytes(os.urandom(8), signed=True), 0)

    if not _core.is_tracing():
        return advance()
    # The collector cannot see what a trace holds, and a generator may hold its compiled method.
    generator = None if generator is None else weakref.proxy(generator)
    return _core.draw_at_each_call(advance)


def default_rng(seed: int | Generator | None = None, *, device: str | None = None) -> Generator:
    """A generator of this seed, or of one from the system. A generator is returned as it is."""
    if isinstance(seed, Generator):
        return seed
    return Generator(int.from_bytes(os.urandom(8)) if seed is None else seed, device=device)


__all__ = ["Generator", "default_rng"]
