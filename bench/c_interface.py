"""Calls any op through Tandem's C interface, on NumPy arrays."""

import ctypes
import functools
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rows import Job

EXTRAS = {"bool": 524288, "int32": 131072, "int64": 262144, "float32": 8192, "float64": 16384}
CODES = {"int64": 10, "float32": 5, "float64": 6}


class _Args(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in "itbds"),
        *((f"{name}_count", ctypes.c_int32) for name in "itbds"),
        ("context", ctypes.c_uint64),
    )


class Tandem:
    def __init__(self, folder: Path) -> None:
        self._library = ctypes.CDLL(str(folder / "libtandem.so"))
        self._library.tnd_last_error.restype = ctypes.c_char_p

    def _check(self, status: int) -> None:
        if status != 0:
            raise SystemExit(self._library.tnd_last_error().decode())

    def _handle(self, array: NDArray[Any] | float) -> int:
        handle = ctypes.c_uint64()
        if not isinstance(array, np.ndarray):
            self._check(self._library.tnd_scalar_float(ctypes.c_double(array), ctypes.byref(handle)))
            return handle.value
        layout = [*array.shape, *(stride // array.itemsize for stride in array.strides)]
        info = np.array([array.ndim, *layout, EXTRAS[array.dtype.name], 0, ord("c")], np.int64)
        first, end = np.lib.array_utils.byte_bounds(array)
        memory = ctypes.c_void_p(first), ctypes.c_int64(end - first)
        view = info.ctypes, len(info), ctypes.c_int64((array.ctypes.data - first) // array.itemsize)
        self._check(self._library.tnd_array_wrap(*memory, *view, 0, None, None, ctypes.byref(handle)))
        return handle.value

    def job(self, name: str, inputs: Sequence[Any], outputs: Sequence[Any], arguments: dict[str, Sequence[Any]]) -> Job:
        """The arguments are by kind: i, t, b or d. The arrays must outlive the job."""
        op = ctypes.c_uint64()
        self._check(self._library.tnd_op_find(name.encode(), ctypes.byref(op)))
        args = _Args()
        types = {"i": np.int64, "t": np.float64, "b": np.uint8, "d": np.int32}
        kept = {kind: np.array([CODES.get(v, v) for v in values], types[kind]) for kind, values in arguments.items()}
        for kind, values in kept.items():
            setattr(args, kind, values.ctypes.data)
            setattr(args, f"{kind}_count", len(values))
        given, wanted = ((ctypes.c_uint64 * len(arrays))(*map(self._handle, arrays)) for arrays in (inputs, outputs))
        run = functools.partial(
            self._library.tnd_op_execute, op, given, len(given), wanted, len(wanted), ctypes.byref(args)
        )
        self._check(run())
        weakref.finalize(run, self._release, [*given, *wanted], kept)
        return run

    def _release(self, handles: list[int], _arguments: object) -> None:
        for handle in handles:
            self._library.tnd_array_release(ctypes.c_uint64(handle))
