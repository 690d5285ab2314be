"""The NumPy arrays of a row."""

import numpy as np
from numpy.typing import NDArray

from rows import Row, Shape

Array = NDArray[np.floating]


def aligned(shape: Shape, dtype: str) -> Array:
    """Zeros that start on a cache line, with every page present."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.full(size + 64, 0, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def arrays_of(row: Row, dtype: str) -> tuple[list[Array], list[Array]]:
    """The inputs and the outputs, which all contestants share."""
    random = np.random.default_rng(0)
    inputs = [aligned(shape, dtype) for shape in row.inputs]
    for array in inputs:
        array[...] = random.uniform(*row.values, array.shape)
    if row.last_input_transposed:
        inputs[-1] = inputs[-1].T
    return inputs, [aligned(shape, row.output_dtype or dtype) for shape in row.outputs]
