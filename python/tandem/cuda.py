"""Streams and device memory, under the names of `torch.cuda`.

A device is a number, "cuda" or "cuda:N". None is the default device if that is a GPU, and otherwise the first GPU.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

from . import _core

__all__ = [
    "Stream",
    "current_stream",
    "default_stream",
    "device_count",
    "empty_cache",
    "is_available",
    "max_memory_allocated",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "reset_peak_memory_stats",
    "stream",
    "synchronize",
]

_Device = int | str | None


class _Entered(threading.local):
    """The streams that this thread's open `with` blocks have replaced."""

    def __init__(self) -> None:
        self.outer: list[int] = []


_entered = _Entered()


def _index_of(device: _Device) -> int:
    name = _core.device_name(f"cuda:{device}" if isinstance(device, int) else device)
    if name == "cpu" and device is not None:
        raise ValueError("this needs a CUDA device, not the CPU")
    return 0 if name == "cpu" else int(name.removeprefix("cuda:"))


class Stream:
    """A queue of work on a GPU. In a `with` block, this thread's ops on that GPU go to it.

    Ops on different streams may overlap, but one that needs another's array always waits for it. Each device has 32
    streams, which are handed out in turn.
    """

    def __init__(self, device: _Device = None) -> None:
        self._index = _index_of(device)
        self._handle = _core.new_stream(self._index)

    @classmethod
    def _of(cls, index: int, handle: int) -> Stream:
        found = cls.__new__(cls)
        found._index, found._handle = index, handle
        return found

    @property
    def device(self) -> str:
        return f"cuda:{self._index}"

    @property
    def cuda_stream(self) -> int:
        """The `cudaStream_t`, for other libraries."""
        return self._handle

    def synchronize(self) -> None:
        """Waits for the work that is queued on this stream."""
        _core.synchronize_stream(self._index, self._handle)

    def __enter__(self) -> Stream:
        _entered.outer.append(_core.stream_of(self._index))
        _core.set_stream(self._index, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        _core.set_stream(self._index, _entered.outer.pop())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and (self._index, self._handle) == (other._index, other._handle)

    def __hash__(self) -> int:
        return hash((self._index, self._handle))

    def __reduce__(self) -> str:
        raise TypeError("a stream belongs to its process, and cannot be pickled")

    def __repr__(self) -> str:
        return f"<Stream device={self.device} cuda_stream={self._handle:#x}>"


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    """A `with` block on the stream. None changes nothing."""
    if not isinstance(stream, Stream | None):
        raise TypeError(f"a stream is a tandem.cuda.Stream, not {type(stream).__module__}.{type(stream).__name__}")
    with stream or contextlib.nullcontext():
        yield


def current_stream(device: _Device = None) -> Stream:
    """The stream that this thread's ops on the device go to."""
    index = _index_of(device)
    return Stream._of(index, _core.stream_of(index))


def default_stream(device: _Device = None) -> Stream:
    """The stream that ops go to outside any `with` block. It is Tandem's own, and not CUDA's legacy stream."""
    index = _index_of(device)
    return Stream._of(index, _core.default_stream(index))


def synchronize(device: _Device = None) -> None:
    """Waits for the work that is queued on all the streams of a device."""
    _core.synchronize(f"cuda:{_index_of(device)}")


def device_count() -> int:
    """The number of usable GPUs, which is 0 where there is no back end, driver or card."""
    return _core.device_count()


def is_available() -> bool:
    """Whether there is a usable GPU."""
    return device_count() > 0


def mem_get_info(device: _Device = None) -> tuple[int, int]:
    """The bytes that no process has taken, and all the bytes of the device."""
    return _core.memory_info(_index_of(device))


def _stats(device: _Device) -> tuple[int, int, int]:
    return _core.memory_stats(_index_of(device)) if is_available() else (0, 0, 0)


def memory_allocated(device: _Device = None) -> int:
    """The bytes that Tandem's arrays and temporaries have on the device."""
    return _stats(device)[0]


def max_memory_allocated(device: _Device = None) -> int:
    """The most that `memory_allocated` has been, since the start or `reset_peak_memory_stats`."""
    return _stats(device)[1]


def memory_reserved(device: _Device = None) -> int:
    """The allocated bytes, and those that the memory pool keeps for later."""
    return _stats(device)[2]


def reset_peak_memory_stats(device: _Device = None) -> None:
    """Starts the peak again from what is allocated now."""
    _core.reset_peak_memory(_index_of(device))


def empty_cache() -> None:
    """Gives back what the memory pools keep, and the GPUs' copies of arrays that the host also holds."""
    for index in range(device_count()):
        _core.release_cached_memory(index)
