"""Each piece of work in NumPy with SciPy, in PyTorch and in JAX."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special
import torch
from rows import LOGSPACE, Array, Row, Shape

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")

Job = Callable[[], object]
SUM_AXES = {"sum": (0, 1), "sum_columns": (0,), "sum_rows": (1,)}


def _summed_axes(shape: Shape, product: Shape) -> tuple[int, ...]:
    padded = (1,) * (len(product) - len(shape)) + shape
    return tuple(axis for axis, extent in enumerate(padded) if extent != product[axis])


def _multiply_bp(library: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> Job:
    """The temporary for a product that is then summed is preallocated too."""
    x, y, gradient = inputs
    temporary = library.zeros_like(gradient)
    steps = []
    for factor, out in ((y, outputs[0]), (x, outputs[1])):
        axes = _summed_axes(tuple(out.shape), tuple(gradient.shape))
        steps.append(functools.partial(library.multiply, gradient, factor, out=temporary if axes else out))
        if axes:
            kept = out.reshape([n for axis, n in enumerate(gradient.shape) if axis not in axes])
            steps.append(functools.partial(library.sum, temporary, axes, out=kept))
    return lambda: [step() for step in steps]


def numpy_job(row: Row, inputs: list[Array], outputs: list[Array]) -> Job:
    out = outputs[0]
    if row.work == "multiply_bp":
        return _multiply_bp(np, inputs, outputs)
    if row.work == "digamma_bp":
        return lambda: np.multiply(scipy.special.zeta(2, inputs[0], out=out), inputs[1], out=out)
    if row.work == "logspace":
        return lambda: np.power(10, np.linspace(*LOGSPACE, out.size, dtype=out.dtype), out=out)
    if row.work == "copy":
        return lambda: np.copyto(out, inputs[0], casting="same_kind")
    if row.work in SUM_AXES:
        return functools.partial(np.add.reduce, inputs[0], SUM_AXES[row.work], out=out, keepdims=True)
    renamed = {"digamma": scipy.special.digamma, "lgamma": scipy.special.gammaln, "round": np.rint}
    return functools.partial(renamed.get(row.work) or getattr(np, row.work), *inputs, out=out)


def torch_job(row: Row, inputs: list[Array], outputs: list[Array]) -> Job:
    given = [torch.from_numpy(array) for array in inputs]
    results = [torch.from_numpy(array) for array in outputs]
    out = results[0]
    if row.work == "multiply_bp":
        return _multiply_bp(torch, given, results)
    if row.work == "digamma_bp":
        return lambda: torch.polygamma(1, given[0], out=out).mul_(given[1])
    if row.work == "logspace":
        return functools.partial(torch.logspace, *LOGSPACE, out.numel(), out=out)
    if row.work == "copy":
        return functools.partial(out.copy_, given[0])
    if row.work in SUM_AXES:
        return functools.partial(torch.sum, given[0], SUM_AXES[row.work], keepdim=True, out=out)
    return functools.partial(getattr(torch, row.work), *given, out=out)


def _jax_results(row: Row, given: list[Any], dtype: Any) -> list[Any]:
    if row.last_input_transposed:
        given = [*given[:-1], given[-1].T]
    if row.work == "multiply_bp":
        return list(jax.vjp(jnp.multiply, given[0], given[1])[1](given[2]))
    if row.work == "digamma_bp":
        return list(jax.vjp(jax.lax.digamma, given[0])[1](given[1]))
    if row.work == "logspace":
        return [jnp.logspace(*LOGSPACE, row.outputs[0][0], dtype=dtype)]
    if row.work == "copy":
        return [given[0].astype(dtype)]
    if row.work in SUM_AXES:
        return [jnp.sum(given[0], SUM_AXES[row.work], keepdims=True)]
    return [(jnp.add if row.work == "add" else getattr(jax.lax, row.work))(*given)]


class JaxJob:
    """JAX has no `out`, so each call donates the results of the last one."""

    def __init__(self, row: Row, inputs: list[Array], outputs: list[Array]) -> None:
        self._given = [jnp.asarray(array if array.flags.c_contiguous else array.T) for array in inputs]
        self.results = [jnp.zeros(array.shape, array.dtype) for array in outputs]
        function = jax.jit(lambda given, old: _jax_results(row, given, old[0].dtype), donate_argnums=1, keep_unused=True)
        self._compiled = function.lower(self._given, self.results).compile()

    def __call__(self) -> None:
        self.results = self._compiled(self._given, self.results)
        self.results[-1].block_until_ready()
