"""Special functions, under SciPy's names."""

from __future__ import annotations

from . import ops
from ._core import Array
from ._creation import asarray
from ._types import ArrayLike, Axes
from .ops import (
    betainc,
    betaincinv,
    cbrt,
    digamma,
    digammainv,
    erf,
    erfc,
    erfcx,
    erfinv,
    exp2,
    expit,
    expm1,
    gamma,
    gammainccinv,
    gammaincinv,
    i0e,
    i1e,
    log1p,
    log_expit,
    log_ndtr,
    logit,
    multigammaln,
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
    """Riemann's zeta function for any real x, or with q Hurwitz's, which is NaN for x < 1."""
    return ops.riemann_zeta(x) if q is None else ops.zeta(x, q)


def logsumexp(a: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    return ops.reduce_logsumexp(a, () if axis is None else axis, keepdims, axis is not None)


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
    "betaincinv",
    "betaln",
    "cbrt",
    "digamma",
    "digammainv",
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
    "gammainccinv",
    "gammaincinv",
    "gammaln",
    "i0e",
    "i1e",
    "log1p",
    "log_expit",
    "log_ndtr",
    "log_softmax",
    "logit",
    "logsumexp",
    "multigammaln",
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
