"""The rows of the benchmark: a piece of work, its arrays and its targets."""

from collections.abc import Callable
from dataclasses import dataclass

Shape = tuple[int, ...]
Job = Callable[[], object]

LARGE = 4096
SMALL = 256
LOGSPACE = (-3.3, 7.1)  # As in native.h.
SUM_AXES = {"sum": (0, 1), "sum_columns": (0,), "sum_rows": (1,)}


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
    images, channels = ((n * n >> 18, 256, 32, 32), (1, 256, 1, 1)) if n >= LARGE else ((4, 16, 32, 32), (1, 16, 1, 1))

    def memory_bound(single: float, double: float, small: tuple[float, float] = (0.9, 0.9)) -> tuple[float, float]:
        return (single, double) if n == LARGE else small

    level = (1.0, 1.0)

    def multiply_bp(x: Shape, y: Shape, target: float) -> Row:
        title = f"multiply_bp {list(x)} with {list(y)}".replace(", ", ",")
        return Row(
            title, "multiply_bp", (x, y, full if x == column else x), (x, y), memory_bound(target, target, (0.6, 0.9))
        )

    return [
        Row("digamma on (0.01, 100)", "digamma", (full,), (full,), (14 if n == LARGE else 10, 4)),
        Row("digamma on (-50, 50)", "digamma", (full,), (full,), (5, 4), (-50, 50)),
        Row("digamma_bp", "digamma_bp", (full, full), (full,), (14 if n == LARGE else 7, 4)),
        Row("lgamma", "lgamma", (full,), (full,), (7 if n == LARGE else 2, 2)),
        Row("logspace", "logspace", (), ((n * n,),), (4, 4)),
        Row("sqrt", "sqrt", (full,), (full,), memory_bound(1.2, 1.1, level)),
        Row("log", "log", (full,), (full,), memory_bound(1.2, 1.1)),
        Row("exp", "exp", (full,), (full,), memory_bound(1.2, 1.1), (-50, 50)),
        *(
            Row(w, w, (full,), (full,), memory_bound(1.2, 1.1, level), (-50, 50))
            for w in ("abs", "ceil", "floor", "round")
        ),
        Row("add with a broadcast row", "add", (full, row), (full,), memory_bound(1.2, 1.1, level)),
        multiply_bp(full, full, 1.3),
        multiply_bp(full, row, 1.5),
        multiply_bp(full, column, 1.5),
        multiply_bp(images, channels, 1.5),
        multiply_bp(column, (1, n), 1.5),
        Row(
            "add with a transposed operand",
            "add",
            (full, full),
            (full,),
            memory_bound(2, 1.5),
            last_input_transposed=True,
        ),
        Row("transposed copy", "copy", (full,), (full,), memory_bound(2, 1.5), last_input_transposed=True),
        Row("sum over axis 0", "sum_columns", (full,), ((1, n),), memory_bound(1.3, 1.3, (0.6, 0.9))),
        Row("sum of rows", "sum_rows", (full,), (column,), memory_bound(1, 1)),
        Row("sum of all", "sum", (full,), ((1, 1),), memory_bound(1, 1)),
        Row("cast to float16", "copy", (full,), (full,), memory_bound(1, 1), output_dtype="float16"),
    ]
