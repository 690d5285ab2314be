"""tandem.cuda and __cuda_array_interface__, on the emulator."""

import ctypes
import gc
import pickle
import threading

import numpy as np
import pytest

import tandem as t


def test_a_with_block_chooses_this_threads_stream():
    default, first, second = t.cuda.current_stream(), t.cuda.Stream(), t.cuda.Stream("cuda:0")
    assert default == t.cuda.default_stream() and len({default, first, second}) == 3
    seen = []
    with first:
        x = t.arange(3, device="cuda") + 1
        with t.cuda.stream(second), t.cuda.stream(None):
            x *= 2
            assert t.cuda.current_stream(0) == second
            assert t.cuda.current_stream(1) == t.cuda.default_stream(1)
        assert t.cuda.current_stream() == first
        other = threading.Thread(target=lambda: seen.append(t.cuda.current_stream()))
        other.start()
        other.join()
    assert seen == [default] == [t.cuda.current_stream()]
    assert (x + 1).tolist() == [3, 5, 7]
    assert t.ones(2).to_device("cuda", stream=first).tolist() == [1, 1]


def _first_int32_of(interface):
    """The emulator's memory is the host's, and its kernels run only when something waits for them."""
    return ctypes.c_int32.from_address(interface["data"][0])


def test_ops_go_to_the_chosen_stream_and_synchronize_waits_for_them():
    x = t.zeros(4, t.int32, device="cuda")
    value = _first_int32_of(x.__cuda_array_interface__)
    t.cuda.synchronize()
    stream = t.cuda.Stream()
    for count, wait in enumerate((stream.synchronize, t.cuda.synchronize, lambda: t.synchronize("cuda"))):
        with stream:
            x += 1
        t.cuda.default_stream().synchronize()
        assert value.value == count
        wait()
        assert value.value == count + 1


def test_what_is_no_stream_or_gpu_is_refused():
    with pytest.raises(ValueError, match="not the CPU"):
        t.cuda.Stream("cpu")
    with pytest.raises(RuntimeError, match="no CUDA device 5"):
        t.cuda.memory_allocated(5)
    with pytest.raises(TypeError, match=r"not builtins\.int"), t.cuda.stream(7):
        pass
    with pytest.raises(ValueError, match=r"must be a tandem\.cuda\.Stream"):
        t.ones(2).to_device("cuda", stream=7)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(t.cuda.Stream())


def test_to_device_leaves_only_its_result_on_the_card():
    gc.collect()
    t.cuda.empty_cache()
    before = t.cuda.memory_allocated()
    t.cuda.reset_peak_memory_stats()
    for data in (t.ones((1000, 256), t.float32), t.asarray(np.ones((1000, 256), np.float32))):
        batch = data[:32].to_device("cuda")
        assert t.cuda.memory_allocated() == t.cuda.max_memory_allocated() == before + batch.nbytes
        assert batch.sum().item() == 32 * 256
        del batch
        t.cuda.reset_peak_memory_stats()
    assert t.cuda.memory_reserved() >= t.cuda.memory_allocated() == before
    free, total = t.cuda.mem_get_info()
    assert 0 < free <= total and t.cuda.is_available() and t.cuda.device_count() == 2


def test_empty_cache_drops_the_copies_of_host_arrays():
    t.cuda.empty_cache()
    data = t.ones(100_000, t.float32)
    result = data + t.ones(1, t.float32, device="cuda")
    held = t.cuda.memory_allocated()
    t.cuda.empty_cache()
    assert t.cuda.memory_allocated() == held - data.nbytes
    assert (result - data).sum().item() == 100_000


def test_the_cuda_array_interface_describes_memory_that_both_sides_see():
    x = t.arange(12, dtype=t.int32, device="cuda").reshape(3, 4)
    view = x[1:, ::2]
    interface = view.__cuda_array_interface__
    assert interface | {"data": None} == {
        "shape": (2, 2),
        "typestr": "<i4",
        "data": None,
        "strides": (16, 8),
        "stream": 1,
        "version": 3,
    }
    assert x.__cuda_array_interface__["strides"] is None and not interface["data"][1]
    assert x[1, 0].item() == 4
    t.cuda.empty_cache()
    _first_int32_of(interface).value = 40
    assert x.tolist()[1][0] == 40
    for dtype in (t.bool, t.uint8, t.float16, t.float64):
        assert t.zeros(2, dtype, device="cuda").__cuda_array_interface__["typestr"] == np.dtype(dtype.name).str
    assert t.zeros(0, device="cuda").__cuda_array_interface__["data"][0] == 0
    assert not any(hasattr(y, "__cuda_array_interface__") for y in (t.ones(2), t.ones(2, t.bfloat16, device="cuda")))


def test_an_export_ends_with_its_array():
    before = t.cuda.memory_allocated(1)
    x = t.ones(1000, device="cuda:1")
    assert x.__cuda_array_interface__["data"] == x.__cuda_array_interface__["data"]
    del x
    assert t.cuda.memory_allocated(1) == before
