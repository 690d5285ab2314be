"""Memory that is shared with other libraries."""

import gc
import subprocess
import sys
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


@pytest.mark.parametrize("take", [t.asarray, t.from_dlpack, lambda a: t.from_dlpack(OldProducer(a))])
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
        t.asarray(np.array([1j]))
    with pytest.raises(BufferError, match="not supported"):
        t.from_dlpack(np.array([1j]))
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


@pytest.mark.parametrize("modules", ["tandem, torch", "torch, tandem"])
def test_pytorch_works_beside_it_in_either_order(modules):
    pytest.importorskip("torch")
    program = f"""import {modules}, ssl
a = torch.ones(600, 600, dtype=torch.bfloat16)
x = tandem.from_dlpack(a)
x += 1
assert (torch.from_dlpack(x @ x) == a @ a).all()
assert tandem.sum(tandem.astype(x, tandem.int64)) == a.double().sum().item()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
