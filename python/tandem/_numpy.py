"""NumPy's ufuncs and functions on Tandem's arrays.

Where Tandem has the function and its arguments, Tandem computes it, on the arrays' device and in sight of a tape.
Otherwise NumPy does, on the arrays' memory, which a tape refuses for the arrays that it follows.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from . import _core, fft, linalg, ops, special
from ._core import Array, DType
from ._creation import asarray
from ._dtypes import as_dtype
from ._elementwise import clip_promoting
from ._trees import mapped

Function = Callable[..., Any]

# These have the same name, meaning and order of arguments in both. Tandem's may lack the later arguments.
_SHARED_NAMES = """
    all allclose amax amin angle any append argmax argmin argsort argwhere around array_equal array_split astype
    atleast_1d atleast_2d bincount broadcast_arrays broadcast_to column_stack concatenate copy corrcoef
    count_nonzero cov cumprod cumsum cumulative_prod cumulative_sum diag diagonal diff dot einsum
    expand_dims flatnonzero flip full_like histogram histogram_bin_edges hstack imag inner interp isclose kron
    matrix_transpose max mean median meshgrid min moveaxis nan_to_num nanargmax nanargmin nanmax nanmean nanmedian
    nanmin nanpercentile nanprod nanquantile nanstd nansum nanvar nonzero ones_like outer pad percentile prod quantile
    ravel real repeat reshape roll round searchsorted sliding_window_view sort split squeeze stack std sum swapaxes
    take take_along_axis tensordot tile trace transpose tril triu unique unique_all unique_counts unique_inverse
    unique_values unstack var vstack where zeros_like
"""
_SHARED = frozenset(_SHARED_NAMES.split())


def _of_floats(function: Function) -> Function:
    """For a function that treats integers otherwise in NumPy."""

    def checked(x: Any, /, *, out: Array | None = None) -> Any:
        if asarray(x).dtype.kind not in "fc":
            raise NotImplementedError
        return function(x, out=out)

    return checked


_ADAPTED: dict[str, Function] = {
    "clip": lambda x, /, a_min=None, a_max=None: clip_promoting(x, a_min, a_max),
    # NumPy's callers count on small results beside large ones.
    "convolve": lambda a, v, mode="full": ops.convolve(a, v, mode, "direct"),
    "correlate": lambda a, v, mode="valid": ops.correlate(a, v, mode, "direct"),
    "floor_divide": ops.floordiv,
    "isin": lambda x, values, /, assume_unique=False, invert=False: ops.isin(x, values, invert),
    "ndim": lambda x, /: x.ndim,
    "reciprocal": _of_floats(ops.reciprocal),
    "rint": _of_floats(ops.rint),
    "shape": lambda x, /: x.shape,
    "size": lambda x, /: x.size,
}
_REDUCTIONS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
    ("maximum", "accumulate"): "cummax",
    ("minimum", "accumulate"): "cummin",
}


@functools.cache
def _signature(function: Function) -> inspect.Signature:
    return inspect.signature(function)


@functools.cache
def _ours(function: Function) -> Function | None:
    name, module = function.__name__, getattr(function, "__module__", None) or ""
    tandem, numpy = sys.modules["tandem"], sys.modules["numpy"]
    if isinstance(function, numpy.ufunc):
        if getattr(numpy, name, None) is function:
            return _ADAPTED.get(name) or getattr(tandem, name, None)
        # SciPy's ufuncs may have other names than those that it exports them by.
        scipy = sys.modules.get("scipy.special")
        return next((getattr(special, one) for one in special.__all__ if getattr(scipy, one, None) is function), None)
    if module == "numpy.linalg":
        if name == "pinv":
            return lambda x, /, rcond=1e-15: linalg.pinv(x, rtol=rcond)
        # NumPy's results are real where the eigenvalues all are.
        if name in ("eig", "eigvals"):
            return None
        return getattr(linalg, name) if name in linalg.__all__ else None
    if module == "numpy.fft":
        return getattr(fft, name, None)
    if module in ("numpy", "numpy.lib.stride_tricks"):
        return getattr(tandem, name) if name in _SHARED else _ADAPTED.get(name)
    return None


def _is_readable(value: Any) -> bool:
    """False for what has no dtype of Tandem's, and for subclasses of ndarray, such as masked arrays."""
    numpy = sys.modules["numpy"]
    if isinstance(value, list | tuple):
        return all(map(_is_readable, value))
    if type(value) is not numpy.ndarray and not isinstance(value, numpy.generic):
        return not isinstance(value, numpy.ndarray)
    try:
        return isinstance(as_dtype(value.dtype), DType)
    except TypeError:
        return False


def _accepts(function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    if not _is_readable([*args, *kwargs.values()]) or not isinstance(kwargs.get("out"), Array | None):
        return False
    try:
        bound = _signature(function).bind(*args, **kwargs)
        as_dtype(bound.arguments.get("dtype") or float)
    except TypeError:
        return False
    return True


def _in_numpy(function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    convert = sys.modules["numpy"].asarray
    args, kwargs = mapped(lambda leaf: convert(leaf) if isinstance(leaf, Array) else leaf, (args, kwargs))
    return function(*args, **kwargs)


def array_function(self: Array, function: Function, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if not all(one is Array or issubclass(one, sys.modules["numpy"].ndarray) for one in types):
        return NotImplemented
    theirs = getattr(function, "_implementation", function)
    if (ours := _ours(function)) is not None and _accepts(ours, args, kwargs):
        try:
            return ours(*args, **kwargs)
        except (NotImplementedError, TypeError, ValueError) as error:
            # NumPy may take what Tandem refuses, and otherwise raises the error that its callers expect.
            try:
                return _in_numpy(theirs, args, kwargs)
            except BufferError:
                raise error from None
    return _in_numpy(theirs, args, kwargs)


def _method_of(ufunc: Any, method: str) -> Function | None:
    if method == "__call__":
        return _ours(ufunc)
    if name := _REDUCTIONS.get((ufunc.__name__, method)):
        function: Function = getattr(sys.modules["tandem"], name)
        return function
    if method == "outer" and (binary := _ours(ufunc)) is not None:
        return lambda x, y, /: binary(asarray(x)[(..., *[None] * asarray(y).ndim)], asarray(y))
    return None


def array_ufunc(self: Array, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
    numpy = sys.modules["numpy"]
    outs = kwargs.get("out", ())
    if any(hasattr(one, "__array_ufunc__") and not isinstance(one, Array | numpy.ndarray) for one in (*args, *outs)):
        return NotImplemented
    if ufunc is numpy.add and method == "at" and isinstance(args[0], Array):
        return _core.add_at(*args)
    own = {**kwargs, "out": outs[0]} if len(outs) == 1 else kwargs
    own = {"axis": 0, **own} if method in ("reduce", "accumulate") else own
    if (ours := _method_of(ufunc, method)) is not None and _accepts(ours, args, own):
        with contextlib.suppress(NotImplementedError, TypeError):
            return ours(*args, **own)
    result = _in_numpy(getattr(ufunc, method), args, kwargs)
    return outs[0] if len(outs) == 1 else result
