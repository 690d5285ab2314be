"""Special functions, under SciPy's names."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._creation import asarray
from ._statistics import _reduced
from ._types import ArrayLike, Axes
from .ops import (
    betainc,
    cbrt,
    digamma,
    erf,
    erfc,
    erfcx,
    erfinv,
    exp2,
    expit,
    expm1,
    gamma,
    i0e,
    i1e,
    log1p,
    log_expit,
    log_ndtr,
    logit,
    ndtr,
    ndtri,
    polygamma,
    softplus,
    xlog1py,
    xlogy,
)

psi = digamma
gammaln = ops.lgamma
betaln = ops.lbeta
gammainc = ops.igamma
gammaincc = ops.igammac


def zeta(x: ArrayLike, q: ArrayLike | None = None) -> Array:
    """Hurwitz's zeta function, or with no q Riemann's, for x > 1."""
    return ops.zeta(x, 1 if q is None else q)


def logsumexp(a: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return _reduced(ops.reduce_logsumexp, asarray(a), axis, keepdims)


def softmax(x: ArrayLike, axis: int | None = None) -> Array:
    """With no axis it is over all the elements."""
    return ops.reshape(ops.softmax(ops.reshape(x, -1)), asarray(x).shape) if axis is None else ops.softmax(x, axis)


def log_softmax(x: ArrayLike, axis: int | None = None) -> Array:
    """With no axis it is over all the elements."""
    if axis is None:
        return ops.reshape(ops.log_softmax(ops.reshape(x, -1)), asarray(x).shape)
    return ops.log_softmax(x, axis)


__all__ = [
    "betainc",
    "betaln",
    "cbrt",
    "digamma",
    "erf",
    "erfc",
    "erfcx",
    "erfinv",
    "exp2",
    "expit",
    "expm1",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammaln",
    "i0e",
    "i1e",
    "log1p",
    "log_expit",
    "log_ndtr",
    "log_softmax",
    "logit",
    "logsumexp",
    "ndtr",
    "ndtri",
    "polygamma",
    "psi",
    "softmax",
    "softplus",
    "xlog1py",
    "xlogy",
    "zeta",
]
