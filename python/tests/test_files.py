"""Tandem reads what NumPy and safetensors write, and they read what it writes."""

import io
import multiprocessing
import os
import pickle
import zipfile

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import tandem as t

CODES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]


@pytest.fixture
def arrays():
    random = np.random.default_rng(1)
    raw = {code: random.integers(0, 2 if code == "?" else 256, 48, np.uint8).view(code) for code in CODES}
    named = {f"größe/{code} 😀": values.reshape(2, -1) for code, values in raw.items()}
    return named | {"none": np.zeros((2, 0)), "a.npy": np.array(3.0)}


def assert_same(got, wanted):
    assert got.keys() == wanted.keys()
    for name, array in wanted.items():
        loaded = np.asarray(got[name])
        assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize("compress", [False, True])
def test_npz_goes_both_ways(arrays, compress, tmp_path):
    path = tmp_path / os.fsdecode("données".encode() + b"\xff.npz")
    (np.savez_compressed if compress else np.savez)(path, **arrays)
    for source in (path, str(path), path.read_bytes()):
        assert t.io.open_npz(source).names == list(arrays)
        assert_same(t.io.open_npz(source).load_all(), arrays)
    t.io.save_npz(path, arrays, compress)
    assert_same(dict(np.load(path)), arrays)
    assert t.io.save_npz(None, arrays, compress) == path.read_bytes()


def test_npz_with_zip64_records_and_other_files(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    file = io.BytesIO()
    np.savez(file, a=np.arange(9, dtype=">i2").reshape(3, 3).T, objects=np.array([{}]))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("__MACOSX/._a.npy", "attributes")
    assert b"PK\6\6" in file.getvalue()
    archive = t.io.open_npz(file.getvalue())
    assert archive.names == ["a", "objects"]
    assert archive.load("a").tolist() == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
    with pytest.raises(TypeError, match=r"'objects': dtype '\|O' is not supported"):
        archive.load("objects")


def test_forked_processes_share_an_open_npz(tmp_path):
    np.savez(tmp_path / "a.npz", **{"a\1": np.arange(30000), "b": np.ones(30000)})
    archive = t.io.open_npz(np.str_(tmp_path / "a.npz"))

    def read():
        for _ in range(200):
            assert [x[-1].item() for x in archive.load_all().values()] == [29999, 1]

    workers = [multiprocessing.get_context("fork").Process(target=read) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert archive.names == ["a\1", "b"] and [worker.exitcode for worker in workers] == [0, 0, 0]


def test_archives_may_be_empty():
    assert list(np.load(io.BytesIO(t.io.save_npz(None, {})))) == []
    assert t.io.open_npz(t.io.save_npz(None, {})).names == []
    assert safetensors.numpy.load(t.io.save_safetensors(None, {})) == {}


def test_safetensors_goes_both_ways(arrays, tmp_path):
    path, metadata = tmp_path / "模型.safetensors", {"名": 'a "b"\n'}
    safetensors.numpy.save_file(arrays, path, metadata)
    archive = t.io.open_safetensors(path)
    assert archive.metadata == metadata
    assert_same(archive.load_all(), arrays)
    mapped = {name: archive.map(name) for name in archive.names}
    with open("/proc/self/maps") as maps:
        assert str(path) in maps.read()
    del archive
    t.io.save_safetensors(path, mapped, metadata)
    assert_same(mapped, arrays)
    assert_same(safetensors.numpy.load_file(path), arrays)
    assert safetensors.safe_open(path, "np").metadata() == metadata


def test_bfloat16_is_the_formats_own():
    [(_, tensor)] = safetensors.deserialize(t.io.save_safetensors(None, {"a": t.ones(1, dtype=t.bfloat16)}))
    assert (tensor["dtype"], bytes(tensor["data"])) == ("BF16", b"\x80\x3f")


def test_npy_as_bytes_and_failures(tmp_path):
    assert np.load(io.BytesIO(t.io.save_npy(None, [[1, 2]]))).tolist() == [[1, 2]]
    assert t.io.load_npy(bytearray(t.io.save_npy(None, True))).item() is True
    with pytest.raises(OSError, match="No such file"):
        t.io.load_nd4j(tmp_path / "missing")


def test_pickles_keep_values_and_old_ones_open():
    x = t.astype(t.asarray([[1, 2], [3, 4]]), t.bfloat16).T
    back, dtype = pickle.loads(pickle.dumps((x, x.dtype)))
    assert (back.dtype, dtype, back.tolist()) == (t.bfloat16, t.bfloat16, [[1, 3], [2, 4]])
    header = b'{"":{"data_offsets":[0,1],"dtype":"U8","shape":[]}}     '
    stored = b"ctandem._methods\nunpickle\n(CA8\0\0\0\0\0\0\0" + header + b"\7tR."
    assert pickle.loads(stored).item() == 7
