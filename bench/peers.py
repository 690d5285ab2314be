"""Each piece of work in NumPy with SciPy, and in JAX."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special

from arrays import Array
from rows import LOGSPACE, SUM_AXES, Job, Row
from torch_peer import multiply_bp_job

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")


def numpy_job(row: Row, inputs: list[Array], outputs: list[Array]) -> Job:
    out = outputs[0]
    if row.work == "multiply_bp":
        return multiply_bp_job(np, inputs, outputs)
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
        function = jax.jit(
            lambda given, old: _jax_results(row, given, old[0].dtype), donate_argnums=1, keep_unused=True
        )
        self._compiled = function.lower(self._given, self.results).compile()

    def __call__(self) -> None:
        self.results = self._compiled(self._given, self.results)
        self.results[-1].block_until_ready()
