"""Files that NumPy writes load exactly, print as NumPy prints them, and come back to NumPy unchanged.

Usage: numpy_files.py NPY_COPY
"""

import itertools
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PROGRAM = sys.argv.pop(1)
CODES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
SHAPES = [(), (0,), (3, 0, 2), (40,), (2, 3), (2, 3, 20), (11, 100), (1,) * 20]


def through_tandem(arrays_and_versions):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.npy") for i in range(len(arrays_and_versions))]
        for path, (array, version) in zip(paths, arrays_and_versions, strict=True):
            with path.open("wb") as file:
                np.lib.format.write_array(file, array, version)
        printed = subprocess.run([PROGRAM, *paths], check=True, stdout=subprocess.PIPE, text=True).stdout
        return [np.load(f"{path}.out") for path in paths], printed.split("\n;\n")[:-1]


class NumPyFiles(unittest.TestCase):
    def test_every_dtype_byte_order_layout_and_version_survives(self):
        random = np.random.default_rng(1)
        cases = []
        for code, byte_order, shape, order, version in itertools.product(CODES, "<>", SHAPES, "CF", (1, 2, 3)):
            dtype = np.dtype(byte_order + code)
            raw = random.integers(0, 2 if code == "?" else 256, int(np.prod(shape)) * dtype.itemsize, np.uint8)
            cases.append((raw.view(dtype).reshape(shape, order=order), (version, 0)))
        for (array, _), loaded in zip(cases, through_tandem(cases)[0], strict=True):
            wanted = array.byteswap().view(array.dtype.newbyteorder()) if array.dtype.byteorder == ">" else array
            self.assertEqual((loaded.dtype, loaded.shape), (wanted.dtype, wanted.shape))
            self.assertEqual(loaded.tobytes(), wanted.tobytes())

    def test_arrays_print_alike(self):
        random = np.random.default_rng(2)
        cases = []
        for code, shape, scale, decimals in itertools.product(CODES, SHAPES, (1e-5, 1, 90, 1e9), (1, 20)):
            # NumPy 2.3 changed where float16 and float32 turn to scientific notation, and Tandem follows it.
            if code in ("f2", "f4") and np.lib.NumpyVersion(np.__version__) < "2.3.0" and scale > 90:
                continue
            values = np.round(random.uniform(1, 9, shape) * random.choice([-1, 1], shape), decimals) * scale
            with np.errstate(all="ignore"):
                cases.append((np.asarray(values).astype(code), None))
        for (array, _), text in zip(cases, through_tandem(cases)[1], strict=True):
            self.assertEqual(text, str(array), array.dtype)


if __name__ == "__main__":
    unittest.main()
