"""The protocols of Array that are written in Python. Importing this module adds them."""

from __future__ import annotations

import copyreg
import pickle
import sys
import textwrap
import weakref
from types import ModuleType
from typing import Any

from . import _core, cuda, ops
from ._core import Array, DType
from ._creation import DLPACK_CPU, DLPACK_CUDA
from ._dtypes import astype
from ._numpy import array_function, array_ufunc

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
        # safetensors has no such dtype.
        if x.dtype is DType.complex128:
            return unpickle_buffer, (memoryview(x).tobytes(), x.dtype.name, x.shape)
        return unpickle, (_core.save_safetensors(None, {"": x}),)
    try:
        contents = pickle.PickleBuffer(ops.reshape(x, -1)._reinterpreted(DType.uint8))
        contents.raw()
    except (ValueError, BufferError):
        return _reduce(x)
    return unpickle_buffer, (contents, x.dtype.name, x.shape)


def _complex(x: Array, /) -> complex:
    x._require_unfollowed()
    return complex(x.item())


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
    if stream is not None and not isinstance(stream, cuda.Stream):
        raise ValueError("to_device: a stream must be a tandem.cuda.Stream")
    with cuda.stream(stream):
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


# The export that keeps each array's device memory in place, by the array's id, for as long as the array lives.
_exports: dict[int, object] = {}


def _cuda_array_interface(x: Array) -> dict[str, Any]:
    """Version 3 of Numba's protocol. Consumers test for the attribute, so what it cannot describe has none."""
    if x.device == "cpu" or x.dtype is DType.bfloat16:
        raise AttributeError(f"an array of {x.dtype} on {x.device} has no __cuda_array_interface__")
    x._require_unfollowed()
    if id(x) not in _exports:
        _exports[id(x)] = _dlpack(x, max_version=(1, 1), copy=False)
        weakref.finalize(x, _exports.pop, id(x))
    return {
        "shape": x.shape,
        "typestr": f"{'|' if x.dtype.itemsize == 1 else '<'}{x.dtype.name[0]}{x.dtype.itemsize}",
        "data": (_core.address_in(_exports[id(x)]), x.read_only),
        "strides": None if x._is_contiguous() else x.strides,
        "stream": _LEGACY_STREAM,
        "version": 3,
    }


for _name, _method in {
    "to_device": _to_device,
    "__array__": _to_numpy,
    "__array_function__": array_function,
    "__array_namespace__": _namespace,
    "__array_ufunc__": array_ufunc,
    "__complex__": _complex,
    "__contains__": lambda x, value, /: bool(ops.any(x == value)),
    "__copy__": lambda x, /: astype(x, x.dtype),
    "__cuda_array_interface__": property(_cuda_array_interface),
    "__deepcopy__": lambda x, memo, /: astype(x, x.dtype),
    "__divmod__": lambda x, other, /: (x // other, x % other),
    "__dlpack__": _dlpack,
    "__dlpack_device__": _dlpack_device,
    "__format__": lambda x, spec, /: format(x.item(), spec) if spec else str(x),
    "__rdivmod__": lambda x, other, /: (other // x, other % x),
    "__reduce__": _reduce,
    "__reduce_ex__": _reduce,
    "__repr__": _repr,
    "__round__": lambda x, ndigits=None, /: round(x.item()) if ndigits is None else ops.around(x, ndigits),
}.items():
    setattr(Array, _name, _method)

# Native functions are pickled by name, as Python's own are.
copyreg.pickle(type(_core.load_npy), lambda function: function.__qualname__)
