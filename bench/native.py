"""Calls the contestants that are written in C++ (see native.h)."""

import ctypes
import functools
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rows import Job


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
        self._tandem = self._load("tandem")

    def _load(self, name: str) -> ctypes.CDLL:
        return ctypes.CDLL(str(self._folder / f"libbench_{name}.so"))

    def job(self, who: str, work: str, tensors: Sequence[Any]) -> Job:
        """Work on host tensors, which must outlive it. A call from Python does the work once, as for the peers."""
        fields = [(t.data_ptr(), t.element_size(), t.dim(), tuple(t.shape), t.stride()) for t in tensors]
        described = (_Array * len(tensors))(*(_Array(*values) for values in fields))
        prepare = getattr(self._tandem if who == "tandem" else self._load("peers"), f"bench_{who}")
        prepare.restype = ctypes.c_void_p
        return self._runner(prepare(work.encode(), described, ctypes.c_int64(len(tensors))))

    def small_calls(self, count: int, broadcasts: bool) -> dict[str, Job]:
        """Loops of additions of 8 elements, in C++."""
        libraries = {"Tandem": self._tandem, "libtorch": self._load("torch")}
        arguments = ctypes.c_int64(count), ctypes.c_bool(broadcasts)
        return {name: functools.partial(lib.bench_small_calls, *arguments) for name, lib in libraries.items()}

    def allocating_calls(self, length: int, count: int) -> Job:
        """A loop in C++ of an expression whose five results are new arrays."""
        self._tandem.bench_allocating.restype = ctypes.c_void_p
        return self._runner(self._tandem.bench_allocating(ctypes.c_int64(length), ctypes.c_int64(count)))

    def _runner(self, address: int) -> Job:
        handle = ctypes.c_void_p(address)
        run = functools.partial(self._tandem.bench_run, handle)
        weakref.finalize(run, self._tandem.bench_release, handle)
        return run
