"""ND4J's arrays and DL4J's models, against files that struct and zipfile make."""

import io
import struct
import zipfile

import numpy as np
import pytest

import tandem as t

WEIGHTS = np.arange(6, dtype=np.float32).reshape(1, 6) / 4


def block(dtype_name, values):
    header = struct.pack(">H16sqH", 16, b"MIXED_DATA_TYPES", values.size, len(dtype_name))
    return header + dtype_name + values.astype(values.dtype.newbyteorder(">")).tobytes()


def as_nd4j(row):
    return block(b"LONG", np.array([2, *row.shape, row.size, 1, 8192, 1, ord("c")])) + block(b"FLOAT", row)


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, contents in entries.items():
            archive.writestr(name, contents)
    return file.getvalue()


def test_an_array_is_saved_as_nd4j_does(tmp_path):
    assert t.io.save_nd4j(None, WEIGHTS) == as_nd4j(WEIGHTS)
    t.io.save_nd4j(tmp_path / "a.bin", WEIGHTS)
    with pytest.raises(TypeError, match="ND4J has no complex64"):
        t.io.save_nd4j(tmp_path / "a.bin", WEIGHTS * 1j)
    assert t.io.load_nd4j(tmp_path / "a.bin").tolist() == WEIGHTS.tolist()


def test_a_model_gives_its_parameters_and_configuration(tmp_path):
    entries = {
        "configuration.json": '{"layerName": "größe"}',
        "coefficients.bin": as_nd4j(WEIGHTS),
        "updaterState.bin": as_nd4j(-WEIGHTS),
        "normalizer.bin": b"not an array",
    }
    (tmp_path / "model.zip").write_bytes(zipped(entries))
    model = t.io.open_nd4j(tmp_path / "model.zip")
    assert model.metadata == {"configuration": entries["configuration.json"]}
    arrays = {name: array.tolist() for name, array in model.load_all().items()}
    assert arrays == {"coefficients": WEIGHTS.tolist(), "updaterState": (-WEIGHTS).tolist()}
    assert t.io.open_nd4j(zipped({"coefficients.bin": b"", "noParams.marker": b""})).names == []


def test_what_is_wrong_with_a_model_is_named():
    model = zipped({"coefficients.bin": as_nd4j(WEIGHTS)}, zipfile.ZIP_STORED)
    with pytest.raises(OSError, match="open a DL4J model as an Archive"):
        t.io.load_nd4j(model)
    with pytest.raises(OSError, match="its end is missing"):
        t.io.open_nd4j(model[:-30])
    with pytest.raises(OSError, match="'coefficients': CRC"):
        t.io.open_nd4j(model.replace(struct.pack(">f", 1.25), struct.pack(">f", 1.5))).load("coefficients")
    with pytest.raises(OSError, match="it has no coefficients"):
        t.io.open_nd4j(t.io.save_npz(None, {"a": WEIGHTS}))
    huge = bytearray(zipped({"configuration.json": "{}"}))
    struct.pack_into("<I", huge, huge.index(b"PK\1\2") + 24, 100_000_001)
    with pytest.raises(OSError, match="the limit is 100000000"):
        t.io.open_nd4j(bytes(huge))
