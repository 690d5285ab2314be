"""The methods of Array that are written in Python. Importing this module adds them."""

from __future__ import annotations

import copyreg
import pickle
import sys
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import _core, ops
from ._core import Array, DType
from ._creation import DLPACK_CPU, DLPACK_CUDA
from ._dtypes import astype, isdtype
from ._elementwise import floor_divide

_API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
_LEGACY_STREAM = 1


def unpickle(contents: bytes) -> Array:
    """Pickles name this function, so it keeps its name and reads all that it has read."""
    return _core.open_safetensors(contents).load("")


def unpickle_buffer(contents: Any, dtype: str, shape: tuple[int, ...]) -> Array:
    """The same holds for this one, which protocol 5 uses. On the CPU, the array shares a writable buffer."""
    raw = _core.from_buffer(memoryview(contents).cast("B"), True)
    try:
        elements = raw._reinterpreted(DType[dtype])
    except ValueError:
        elements = ops.cast(raw, DType.uint8)._reinterpreted(DType[dtype])
    elements = astype(elements, elements.dtype, copy=elements.read_only, device=_core.device_name(None))
    return ops.reshape(elements, shape)


def _reduce(x: Array, protocol: int = 4, /) -> tuple[Any, ...]:
    x._require_unfollowed()
    if protocol < 5 or x.size == 0:
        return unpickle, (_core.save_safetensors(None, {"": x}),)
    try:
        contents = pickle.PickleBuffer(ops.reshape(x, -1)._reinterpreted(DType.uint8))
        contents.raw()
    except (ValueError, BufferError):
        return _reduce(x)
    return unpickle_buffer, (contents, x.dtype.name, x.shape)


def _float(x: Array) -> float:
    x._require_unfollowed()
    return float(_item(x))


def _item(x: Array) -> Any:
    if x.size != 1:
        raise TypeError(f"an array of shape {x.shape} is not one number")
    return x[(0,) * x.ndim].tolist()


def _mT(x: Array) -> Array:
    return ops.matrix_transpose(x)


def _T(x: Array) -> Array:
    if x.ndim != 2:
        raise ValueError(f"T needs a matrix, not shape {x.shape}: use mT or permute_dims")
    return ops.transpose(x)


def _index(x: Array) -> int:
    if x.ndim != 0 or not isdtype(x.dtype, "integral"):
        raise TypeError(f"only a 0-d array of integers is an index, not {x.dtype} {x.shape}")
    return int(x)


def _len(x: Array) -> int:
    if x.ndim == 0:
        raise TypeError("a 0-d array has no length")
    return x.shape[0]


def _iter(x: Array) -> Iterator[Array]:
    return (x[i] for i in range(len(x)))


def _repr(x: Array) -> str:
    elements = textwrap.indent(str(x), " " * len("Array(")).lstrip()
    shape = f", shape={x.shape}" if x.size == 0 else ""
    device = "" if x.device == "cpu" else f", device={x.device!r}"
    return f"Array({elements}{shape}, dtype={x.dtype}{device})"


def _namespace(x: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in _API_VERSIONS:
        raise ValueError(f"version {api_version!r} of the array API is not one of {', '.join(_API_VERSIONS)}")
    return sys.modules["tandem"]


def _to_device(x: Array, device: str, /, *, stream: Any = None) -> Array:
    if stream is not None:
        raise ValueError("to_device: it takes no stream")
    return astype(x, x.dtype, copy=False, device=device)


def _to_numpy(x: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    """NumPy calls this only if the buffer was refused, and would otherwise hide the reason."""
    return sys.modules["numpy"].array(memoryview(x), dtype=dtype, copy=copy)


def _dlpack_device(x: Array, /) -> tuple[int, int]:
    return (DLPACK_CPU, 0) if x.device == "cpu" else (DLPACK_CUDA, int(x.device.removeprefix("cuda:")))


def _dlpack(
    x: Array,
    /,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    kind, index = dl_device or _dlpack_device(x)
    if kind not in (DLPACK_CPU, DLPACK_CUDA):
        raise BufferError(f"a device of type {kind} is neither the CPU nor CUDA")
    device = "cpu" if kind == DLPACK_CPU else f"cuda:{index}"
    if stream is not None and (device == "cpu" or stream == 0 or stream < -1):
        raise ValueError(f"{stream} is no stream of {device}")
    consumer = None if device == "cpu" or stream == -1 else stream or _LEGACY_STREAM
    versioned = max_version is not None and max_version[0] >= 1
    x._require_unfollowed()
    reason = f"the array is on {x.device}" if device != x.device else "only DLPack 1.0 and later can say read-only"
    if not copy and device == x.device and (versioned or not x.read_only):
        try:
            return _core.to_capsule(x, consumer, versioned, False)
        except ValueError as error:
            reason = str(error)
    if copy is False:
        raise BufferError(reason)
    return _core.to_capsule(astype(x, x.dtype, device=device), consumer, versioned, True)


for _name, _method in {
    "T": property(_T),
    "mT": property(_mT),
    "item": _item,
    "to_device": _to_device,
    "__array__": _to_numpy,
    "__array_namespace__": _namespace,
    # NumPy would otherwise compute `ndarray * array` itself, unseen by a tape and on the host.
    "__array_ufunc__": None,
    "__bool__": lambda x, /: bool(_item(x)),
    "__complex__": lambda x, /: complex(_float(x)),
    "__copy__": lambda x, /: astype(x, x.dtype),
    "__deepcopy__": lambda x, memo, /: astype(x, x.dtype),
    "__dlpack__": _dlpack,
    "__dlpack_device__": _dlpack_device,
    "__float__": _float,
    "__floordiv__": floor_divide,
    "__format__": lambda x, spec, /: format(_item(x), spec) if spec else str(x),
    "__ifloordiv__": lambda x, other, /: ops.floordiv_ieee(x, other, out=x),
    "__index__": _index,
    "__int__": lambda x, /: int(_item(x)),
    "__iter__": _iter,
    "__len__": _len,
    "__reduce__": _reduce,
    "__reduce_ex__": _reduce,
    "__repr__": _repr,
    "__rfloordiv__": lambda x, other, /: floor_divide(other, x),
}.items():
    setattr(Array, _name, _method)

for _name, _method in {"__str__": lambda dtype: dtype.name, "__repr__": lambda dtype: f"tandem.{dtype.name}"}.items():
    setattr(DType, _name, _method)

# Native functions are pickled by name, as Python's own are.
copyreg.pickle(type(_core.load_npy), lambda function: function.__qualname__)
