"""Files among other programs and other users: access, kills, descriptors, and checkpoints as they are published."""

import ctypes
import errno
import io
import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import zipfile

import numpy as np
import pytest
import safetensors.numpy

import tandem as t

ACCESS_LIST = "system.posix_acl_access"
as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can make another user's file")


def access_list(user):
    """The owner may read and write, and this user read."""
    entries = [(1, 6, -1), (2, 4, user), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def access_of(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, status.st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}


def test_a_save_keeps_the_access_list_and_takes_none_from_the_folder(tmp_path):
    listed, plain = tmp_path / "listed.npy", tmp_path / "plain.npy"
    for path in (listed, plain):
        path.touch(0o640)
    try:
        os.setxattr(listed, ACCESS_LIST, access_list(1234))
    except OSError:
        pytest.skip("this file system has no access lists")
    os.setxattr(tmp_path, "system.posix_acl_default", access_list(4321))
    for path in (listed, plain):
        before = access_of(path)
        t.io.save_npy(path, t.ones(2))
        assert access_of(path) == before and np.load(path).tolist() == [1, 1]


@as_root
@pytest.mark.parametrize("saver", [0, 65534])
def test_a_save_keeps_another_owner_and_group(saver):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        path = os.path.join(folder, "x.npy")
        np.save(path, np.zeros(1000))
        os.chown(path, 1234, 4321)
        os.chmod(path, 0o660)
        before = access_of(path)
        code = f"import os, tandem as t; os.setgroups([4321]); os.setuid({saver}); t.io.save_npy({path!r}, t.ones(2))"
        subprocess.run([sys.executable, "-B", "-c", code], check=True)
        assert access_of(path) == before and np.load(path).tolist() == [1, 1] and os.listdir(folder) == ["x.npy"]


def test_a_killed_save_leaves_nothing_but_the_old_file(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, [7])
    code = f"""import resource, signal, tandem as t
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
t.io.save_npy({str(path)!r}, t.ones(100000))"""
    assert subprocess.run([sys.executable, "-B", "-c", code]).returncode == -signal.SIGXFSZ
    assert os.listdir(tmp_path) == ["x.npy"] and np.load(path).tolist() == [7]


def test_descriptors_and_pipes_are_written(tmp_path):
    with tempfile.TemporaryFile(dir=tmp_path) as file:
        t.io.save_npy(f"/dev/fd/{file.fileno()}", t.arange(3))
        assert np.load(file).tolist() == [0, 1, 2] and not os.listdir(tmp_path)
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=t.io.save_npz, args=(pipe, {"x": t.arange(100000)}))
    writer.start()
    assert np.load(io.BytesIO(pipe.read_bytes()))["x"][-1] == 99999
    writer.join()


@pytest.mark.parametrize("kind", ["npz", "safetensors"])
def test_an_archive_that_is_overwritten_in_place_is_refused_and_one_that_is_replaced_is_not(tmp_path, kind):
    save, reopen = getattr(t.io, f"save_{kind}"), getattr(t.io, f"open_{kind}")
    save(tmp_path / "other", {"v": t.zeros(2)})
    save(path := tmp_path / "x", {"w": t.ones(2)})
    archive = reopen(path)
    save(path, {"w": t.ones(2) * 2})
    assert archive.load("w").tolist() == [1, 1]
    archive = reopen(path)
    shutil.copyfile(tmp_path / "other", path)
    for read in (archive.load, archive.map):
        with pytest.raises(OSError, match="changed after it was opened"):
            read("w")


def test_a_write_through_a_mapped_array_leaves_the_file(tmp_path):
    t.io.save_safetensors(path := tmp_path / "x", {"w": t.ones(2)})
    archive = t.io.open_safetensors(path)
    mapped = np.from_dlpack(archive.map("w"))
    assert archive.is_mappable("w") and not mapped.flags.writeable
    ctypes.memset(mapped.ctypes.data, 0, 16)
    assert archive.load("w").tolist() == [1, 1]


def test_an_unaligned_tensor_says_that_it_is_copied():
    header = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'
    archive = t.io.open_safetensors(struct.pack("<Q", len(header)) + header + struct.pack("<f", 3))
    assert not archive.is_mappable("w") and archive.map("w").tolist() == [3]


def test_a_sharded_checkpoint_is_one_archive(tmp_path):
    files = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    for value, (name, file) in enumerate(files.items()):
        safetensors.numpy.save_file({name: np.full(2, value)}, tmp_path / file, {"format": "pt"})
    index = tmp_path / "model.safetensors.index.json"
    index.write_text(json.dumps({"metadata": {"total_size": 32}, "weight_map": files}, indent=2))
    archive = t.io.open_safetensors(index)
    assert {name: x.tolist() for name, x in archive.load_all().items()} == {"a": [0, 0], "b": [1, 1]}
    assert archive.metadata == {"format": "pt"} and archive.map("b").tolist() == [1, 1]
    (tmp_path / files["b"]).write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n")
    with pytest.raises(OSError, match=r"model-2\.safetensors: it is a Git LFS pointer"):
        t.io.open_safetensors(index)
    for weights, words in (
        ({"a": "../x"}, "not in the index's folder"),
        ({"c": files["a"]}, "has no 'c'"),
        ({}, "weight_map"),
    ):
        index.write_text(json.dumps({"weight_map": weights}))
        with pytest.raises(OSError, match=words):
            t.io.open_safetensors(index)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_archives_are_read_as_numpy_reads_them(tmp_path):
    def npy(values):
        np.save(file := io.BytesIO(), values)
        return file.getvalue()

    np.savez(path := tmp_path / "x.npz", a=[1], b=[2])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_BZIP2) as appended:
        appended.writestr("a.npy", npy([3]))
        appended.writestr("gr#n.npy", npy([4.0]).replace(b"'<f8'", b"'<d' "))
    path.write_bytes(path.read_bytes().replace(b"gr#n", "grün".encode("cp437")))
    ours = {name: x.tolist() for name, x in t.io.open_npz(path).load_all().items()}
    assert ours == {name: x.tolist() for name, x in np.load(path).items()} == {"a": [3], "b": [2], "grün": [4]}
    names = ["__MACOSX/._a", "", "a/", "../b", "\t", "x.npy"]
    assert t.io.open_npz(t.io.save_npz(None, dict.fromkeys(names, t.ones(1)))).names == names


def test_a_failure_has_its_errno(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.npy") as failure:
        t.io.load_npy(tmp_path / "missing.npy")
    assert failure.value.errno == errno.ENOENT
    for action in (t.io.open_npz, lambda path: t.io.save_npy(path, t.ones(1))):
        with pytest.raises(IsADirectoryError):
            action(tmp_path)
