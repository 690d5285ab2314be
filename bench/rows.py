"""The rows of the benchmark: a piece of work, its arrays and its targets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Shape = tuple[int, ...]

LARGE = 4096
SMALL = 256
LOGSPACE = (-3.3, 7.1)  # As in native.h.


@dataclass(frozen=True)
class Row:
    title: str
    work: str
    inputs: tuple[Shape, ...]
    outputs: tuple[Shape, ...]
    targets: tuple[float, float]
    """The ratios to reach in float32 and in float64."""
    values: tuple[float, float] = (0.01, 100)
    last_input_transposed: bool = False
    output_dtype: str | None = None


def rows(n: int) -> list[Row]:
    """The rows for arrays of n * n elements."""
    full, row, column = (n, n), (n,), (n, 1)
    images, channels = ((64, 256, 32, 32), (1, 256, 1, 1)) if n == LARGE else ((4, 16, 32, 32), (1, 16, 1, 1))

    def memory_bound(single: float, double: float, sums: bool = False) -> tuple[float, float]:
        return (single, double) if n == LARGE else (0.6 if sums else 0.9, 0.9)

    def multiply_bp(x: Shape, y: Shape, target: float) -> Row:
        title = f"multiply_bp {list(x)} with {list(y)}".replace(", ", ",")
        return Row(title, "multiply_bp", (x, y, np.broadcast_shapes(x, y)), (x, y), memory_bound(target, target, True))

    return [
        Row("digamma on (0.01, 100)", "digamma", (full,), (full,), (7, 4)),
        Row("digamma on (-50, 50)", "digamma", (full,), (full,), (5, 4), (-50, 50)),
        Row("digamma_bp", "digamma_bp", (full, full), (full,), (7, 4)),
        Row("lgamma", "lgamma", (full,), (full,), (2, 2)),
        Row("logspace", "logspace", (), ((n * n,),), (4, 4)),
        *(Row(work, work, (full,), (full,), memory_bound(1.2, 1.1)) for work in ("sqrt", "log")),
        *(Row(w, w, (full,), (full,), memory_bound(1.2, 1.1), (-50, 50)) for w in ("exp", "abs", "ceil", "floor", "round")),
        Row("add with a broadcast row", "add", (full, row), (full,), memory_bound(1.2, 1.1)),
        multiply_bp(full, full, 1.3),
        multiply_bp(full, row, 1.5),
        multiply_bp(full, column, 1.5),
        multiply_bp(images, channels, 1.5),
        multiply_bp(column, (1, n), 1.5),
        Row("add with a transposed operand", "add", (full, full), (full,), memory_bound(2, 1.5), last_input_transposed=True),
        Row("transposed copy", "copy", (full,), (full,), memory_bound(2, 1.5), last_input_transposed=True),
        Row("sum over axis 0", "sum_columns", (full,), ((1, n),), memory_bound(1.3, 1.3, True)),
        Row("sum of rows", "sum_rows", (full,), (column,), memory_bound(1, 1, True)),
        Row("sum of all", "sum", (full,), ((1, 1),), memory_bound(1, 1, True)),
        Row("cast to float16", "copy", (full,), (full,), memory_bound(1, 1), output_dtype="float16"),
    ]


def aligned(shape: Shape, dtype: str) -> Array:
    """Zeros that start on a cache line, with every page present."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.full(size + 64, 0, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def arrays(row: Row, dtype: str) -> tuple[list[Array], list[Array]]:
    """The inputs and the outputs, which all contestants share."""
    random = np.random.default_rng(0)
    inputs = [aligned(shape, dtype) for shape in row.inputs]
    for array in inputs:
        array[...] = random.uniform(*row.values, array.shape)
    if row.last_input_transposed:
        inputs[-1] = inputs[-1].T
    return inputs, [aligned(shape, row.output_dtype or dtype) for shape in row.outputs]
