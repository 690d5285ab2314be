"""Calls the contestants that are written in C++ (see native.h)."""

import ctypes
import functools
import weakref
from collections.abc import Callable
from pathlib import Path

from rows import Array


class _Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("item_size", ctypes.c_int64),
        ("rank", ctypes.c_int64),
        ("extents", ctypes.c_int64 * 4),
        ("strides", ctypes.c_int64 * 4),
    )


class Native:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._library = ctypes.CDLL(str(folder / "libtandem_bench.so"))
        self._library.bench_prepare.restype = ctypes.c_void_p

    def job(self, who: str, work: str, arrays: list[Array]) -> Callable[[], object]:
        """One call from Python is one call of the work, as it is for the peers."""
        described = (_Array * len(arrays))(
            *((a.ctypes.data, a.itemsize, a.ndim, a.shape, tuple(s // a.itemsize for s in a.strides)) for a in arrays)
        )
        handle = ctypes.c_void_p(self._library.bench_prepare(who.encode(), work.encode(), described, ctypes.c_int64(len(arrays))))
        run = functools.partial(self._library.bench_run, handle)
        weakref.finalize(run, self._library.bench_release, handle)
        return run

    def small_calls(self, count: int) -> dict[str, Callable[[], object]]:
        """Loops of additions of 8 elements, in C++."""
        libraries = {"Tandem": self._library, "libtorch": ctypes.CDLL(str(self._folder / "libtandem_bench_torch.so"))}
        return {name: functools.partial(lib.bench_small_calls, ctypes.c_int64(count)) for name, lib in libraries.items()}
