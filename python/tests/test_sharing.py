"""Memory that is shared with other libraries."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import tandem as t


class OldProducer:
    """Knows DLPack only from before 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("take", [t.asarray, t.from_dlpack])
def test_an_import_shares_and_keeps_its_source(take):
    source = np.arange(6.0)
    alive = weakref.ref(source)
    view = take(source.reshape(2, 3)[::-1, ::-2])[0]
    view += 10
    assert source.tolist() == [0, 1, 2, 13, 4, 15]
    del source
    assert alive() is not None and view.tolist() == [15, 13]
    del view
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("take", [np.asarray, np.from_dlpack])
def test_an_export_is_seen_by_a_device(take):
    x = t.arange(3)
    shared = take(x[::-1])
    for value in (7, 8):
        shared[0] = value
        assert t.ops.reduce_sum(x, device="cuda").item() == 1 + value
    t.add(x, 1, out=x, device="cuda")
    del x
    assert shared.tolist() == [9, 2, 1]


def test_read_only_memory_stays_so():
    source = np.zeros(2)
    source.flags.writeable = False
    for x in (t.asarray(source), t.from_dlpack(source)):
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 1
        assert not np.asarray(x).flags.writeable and not np.from_dlpack(x).flags.writeable
        with pytest.raises(BufferError, match="read-only"):
            x.__dlpack__(copy=False)


def test_what_cannot_be_shared_is_copied_or_refused():
    records = np.array([(1, 2.5), (3, 4.5)], dtype="u1,>f4")["f1"]
    assert t.asarray(records).tolist() == [2.5, 4.5]
    with pytest.raises(ValueError, match="need a copy"):
        t.asarray(records, copy=False)
    with pytest.raises(TypeError, match="not supported"):
        t.asarray(np.array([1j], np.clongdouble))
    with pytest.raises(BufferError, match="bfloat16"):
        np.asarray(t.ones(2, dtype=t.bfloat16))


def test_a_devices_array_goes_to_the_host_or_to_a_stream():
    class Producer(OldProducer):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

    class OnlyOldCapsules(OldProducer):
        def __dlpack__(self, max_version=None, copy=None):
            return self.array.__dlpack__(copy=copy)

    x = t.arange(3, device="cuda")
    assert np.from_dlpack(x, device="cpu").tolist() == [0, 1, 2]
    shared = t.from_dlpack(Producer(x))
    shared += 1
    assert (shared.device, x.tolist()) == ("cuda:0", [1, 2, 3])
    assert "dltensor" in repr(x.__dlpack__())  # for CUDA's legacy default stream
    with pytest.raises(BufferError, match="read-only"):
        t.from_dlpack(OnlyOldCapsules(t.asarray(b"read-only")), copy=False)


def test_an_unversioned_capsule_is_not_written_through():
    x = t.from_dlpack(OldProducer(np.ones(2)))
    with pytest.raises(ValueError, match="read-only"):
        x += 1


def test_from_dlpack_copies_unaligned_memory_and_asks_for_the_host():
    odd = np.zeros(49, np.uint8)[1:].view(np.float64).reshape(2, 3)
    odd[...] = [[1, 2, 3], [4, 5, 6]]
    assert t.from_dlpack(odd[::-1, ::2], copy=True).tolist() == [[4, 6], [1, 3]]
    with pytest.raises(BufferError, match="not aligned"):
        t.from_dlpack(odd, copy=False)

    class OnAnotherKindOfDevice:
        def __dlpack_device__(self):
            return 8, 0

        def __dlpack__(self, *, dl_device=None, **options):
            assert dl_device == (1, 0)
            return np.ones(2).__dlpack__(**options)

    assert t.from_dlpack(OnAnotherKindOfDevice(), device="cpu").tolist() == [1, 1]


def test_asarray_takes_an_object_with_only_an_array_method():
    class Column:
        def __array__(self, dtype=None, copy=None):
            return np.arange(3)

    assert t.asarray(Column()).tolist() == [0, 1, 2]


def test_asarray_takes_the_bfloat16_of_ml_dtypes():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = t.asarray(np.array([[1.5, 2], [3, 4]], bfloat16).T)
    assert x.dtype == t.bfloat16 and x.tolist() == [[1.5, 3], [2, 4]] and t.asarray(bfloat16(2)).tolist() == 2


@pytest.mark.parametrize("dtype", [t.bool, t.bfloat16, t.float64])
def test_protocol_5_pickles_out_of_band(device, dtype):
    x = t.astype(t.reshape(t.arange(6000, device=device), (2, -1)), dtype)
    for view in (x, x.T, x[0, 1], x[:, :0]):
        buffers = []
        pickled = pickle.dumps(view, 5, buffer_callback=buffers.append)
        assert len(pickled) < 300
        unaligned = [memoryview(bytearray(b" " + buffer.raw()))[1:] for buffer in buffers]
        for back in (
            pickle.loads(pickled, buffers=buffers),
            pickle.loads(pickled, buffers=unaligned),
            pickle.loads(pickle.dumps(view, 5)),
        ):
            assert (back.dtype, back.shape, back.tolist(), back.read_only) == (dtype, view.shape, view.tolist(), False)


def test_functions_are_pickled_and_arrays_weakly_referred_to():
    assert pickle.loads(pickle.dumps([t.io.load_npy, t.synchronize])) == [t.io.load_npy, t.synchronize]
    x = t.ones(1)
    reference = weakref.ref(x)
    assert reference() is x
    del x
    assert reference() is None
