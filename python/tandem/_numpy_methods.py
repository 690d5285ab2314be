"""The methods and attributes that NumPy's arrays have. Importing this module adds them to Array."""

from __future__ import annotations

import importlib
from typing import Any

from . import _elementwise, _manipulation, _ordering, _products, _statistics, ops
from ._core import Array
from ._dtypes import astype
from ._types import ArrayLike, as_tuple


def reshape(x: Array, /, *shape: Any) -> Array:
    """Takes the extents one by one, or as one sequence."""
    return x._reshaped(as_tuple(shape[0]) if len(shape) == 1 else shape)


def transpose(x: Array, /, *axes: Any) -> Array:
    """Takes the axes one by one, or as one sequence."""
    return _manipulation.transpose(x, axes[0] if len(axes) == 1 else axes or None)


def flatten(x: Array, /) -> Array:
    """A copy of the elements in C order."""
    return x.copy()._reshaped((-1,))


def fill(x: Array, /, value: ArrayLike) -> None:
    x[...] = value


def sort(x: Array, /, axis: int = -1, kind: str | None = None) -> None:
    """Sorts in place."""
    ops.sort(x, axis, out=x)


def conj(x: Array, /) -> Array:
    return ops.conj(x)


def _real(x: Array, /) -> Array:
    return ops.real(x) if x.dtype.kind == "c" else x[...]


def to_numpy(x: Array, /) -> Any:
    """NumPy's array on the same memory. matplotlib looks for this, and would otherwise take a matrix by rows."""
    return importlib.import_module("numpy").asarray(x)


def tobytes(x: Array, /) -> bytes:
    return memoryview(x).tobytes()


for _module, _names in (
    (_statistics, "all any argmax argmin cumprod cumsum max mean min prod std sum var"),
    (_manipulation, "ravel repeat squeeze swapaxes take"),
    (_ordering, "argsort nonzero searchsorted"),
    (_products, "diagonal dot trace"),
    (_elementwise, "round"),
):
    for _name in _names.split():
        setattr(Array, _name, getattr(_module, _name))

for _method in (astype, conj, fill, flatten, reshape, sort, to_numpy, tobytes, transpose):
    setattr(Array, _method.__name__, _method)

for _name, _attribute in {
    "clip": _elementwise.clip_promoting,
    "conjugate": conj,
    "imag": property(ops.imag, lambda x, value: fill(ops.imag(x), value)),
    "itemsize": property(lambda x: x.dtype.itemsize),
    "mT": property(ops.matrix_transpose),
    "nbytes": property(lambda x: x.size * x.dtype.itemsize),
    "real": property(_real, lambda x, value: fill(_real(x), value)),
}.items():
    setattr(Array, _name, _attribute)
