"""The rows of the sweep: everyday lines, crossed with dtypes, layouts and sizes.

A line is Python, in which `xp` is the library. It may use these names:

    x, y     matrices in the row's dtype and layout; y has no zeros
    v, w     the same elements as vectors
    s        v in ascending order
    nan      x with a NaN in every tenth place
    i, j     random positions on an axis of x, and half as many as that has
    p        random positions in v, and a quarter as many
    c        a count from 0 to 3 for each element of v
    m, r     a random mask of x, and one of its rows
    b        as many rows of x as i has positions
    t        a matrix of two columns
    few      100 of v's elements
"""

from collections.abc import Iterator
from dataclasses import dataclass

# The side of x.
SIZES = {"small": 8, "medium": 256, "large": 1500}

FLOATS = ("float32", "float64")
WIDE = ("float32", "float64", "int64")
INTEGERS = ("int8", "uint8", "int16", "int32", "int64")
NARROW = ("int8", "uint8", "int16", "float16")
ALL = (*INTEGERS, "float16", *FLOATS)
ONE = ("float64",)


@dataclass(frozen=True)
class Line:
    code: str
    dtypes: tuple[str, ...] = ONE
    in_torch: str | None = ""
    """Empty where the same line runs, and None where PyTorch has no such thing."""
    layouts: tuple[str, ...] = ("C",)
    sizes: tuple[str, ...] = ("medium", "large")
    in_numpy: str = ""
    is_compared: bool = True


@dataclass(frozen=True)
class Case:
    kind: str
    line: Line
    dtype: str
    layout: str
    size: str

    @property
    def title(self) -> str:
        return f"{self.kind}: {self.line.code}, {self.dtype}, {self.layout}, {self.size}"


VIEWS = ("C", "transposed", "strided")
EVERY_SIZE = tuple(SIZES)
SMALL = ("small",)


def _small(code: str, in_torch: str | None = "") -> Line:
    return Line(code, in_torch=in_torch, sizes=SMALL)


def _gradient(expression: str) -> Line:
    in_torch = f"xp.autograd.grad((lambda x: ({expression}).sum())(a := y.detach().requires_grad_()), a)[0]"
    return Line(f"xp.grad(lambda x: ({expression}).sum())(y)", FLOATS, in_torch, in_numpy="-")


KINDS: dict[str, list[Line]] = {
    "indexing": [
        *(
            Line(code, ("float32", "int64"), layouts=VIEWS, sizes=EVERY_SIZE)
            for code in ("x[i]", "x[:, j]", "x[i, j]", "x[i, :] = b", "x[:, j] = 1", "x[i, j] = 1", "x[m]", "x[m] = 0")
        ),
        *(Line(code, sizes=EVERY_SIZE) for code in ("v[p]", "v[p] = 1", "x[r]", "x[:, r] = 0", "x[i[:, None], j]")),
        Line("x[i] += 1", sizes=EVERY_SIZE),
        Line(
            "xp.add_at(v, p, 1)",
            FLOATS,
            "v.index_put_((p,), xp.ones((), dtype=v.dtype), True)",
            in_numpy="xp.add.at(v, p, 1.0)",
        ),
        Line(
            "xp.take_along_axis(x, xp.broadcast_to(j, (len(x), len(j))), 1)",
            in_torch="xp.gather(x, 1, j.expand(len(x), -1))",
        ),
        Line("xp.nonzero(m)", in_torch="xp.nonzero(m, as_tuple=True)"),
        Line("xp.where(m, x, 0)", ALL, sizes=EVERY_SIZE),
    ],
    "small calls": [
        *map(
            _small,
            ("x[3]", "v[3]", "x[1, 2]", "x[1:5]", "x[:, 2]", "x[1, 2] = 3", "x[2] = y[3]", "x.T", "x.shape", "len(x)"),
        ),
        *map(_small, ("float(v[1])", "bool(v[0] > 0)", "v[1].item()", "x.tolist()", "list(x)", "x.reshape(4, 16)")),
        *map(
            _small,
            ("xp.zeros(4)", "xp.ones((3, 3))", "xp.arange(10)", "xp.zeros_like(x)", "xp.eye(3)", "xp.asarray(x)"),
        ),
        *map(
            _small, ("x + y", "x * 2", "-x", "x > 0", "x += y", "x @ y", "xp.exp(x)", "xp.sqrt(y)", "xp.maximum(x, y)")
        ),
        *map(_small, ("x.sum()", "x.sum(0)", "x.mean()", "x.max()", "x.argmax()", "x.cumsum(0)", "xp.dot(v, w)")),
        *map(_small, ("xp.stack([v, w])", "xp.concatenate([x, y])", "xp.allclose(x, y)", "xp.linalg.norm(v)")),
        _small("x.std()", "x.std(correction=0)"),
        _small("x.astype('float32')", "x.float()"),
        _small("x.copy()", "x.clone()"),
        _small("xp.sort(v)", "xp.sort(v)[0]"),
        _small("xp.asarray([1.0, 2.0, 3.0])"),
        _small("xp.linspace(0, 1, 10)"),
    ],
    "with a number": [
        *(Line(code, ALL) for code in ("x ** 2", "x ** 3", "x // 7", "x % 7", "xp.clip(x, 2, 9)", "x * 3", "x > 2")),
        *(Line(code, FLOATS) for code in ("y ** 0.5", "y ** -1", "y ** 1.5", "2 ** x", "x / 3", "1 / y")),
        Line("xp.maximum(x, 0)", WIDE, "xp.clamp(x, min=0)"),
        *map(_gradient, ("x ** 2", "x ** 3", "x ** 0.5", "xp.clip(x, 2, 9)")),
    ],
    "elementwise": [
        *(Line(code, ALL, layouts=VIEWS[:2]) for code in ("x + y", "x * y", "x == y", "abs(x)")),
        *(Line(code, FLOATS, layouts=VIEWS) for code in ("x + y[0]", "x / y", "xp.exp(x)", "xp.isnan(x)")),
        *(Line(code, INTEGERS) for code in ("x << 2", "x >> 2", "x & y", "x // y")),
        Line("m & ~m"),
        Line("x.astype('float32')", ALL[:-2], "x.float()"),
        Line("xp.round(x, 2)", FLOATS, "xp.round(x, decimals=2)"),
        Line("xp.isclose(x, y)", FLOATS),
        Line("xp.allclose(x, y)", FLOATS),
        Line("xp.array_equal(x, x + 0)", FLOATS, "xp.equal(x, x + 0)"),
        Line("xp.nan_to_num(nan)", FLOATS),
    ],
    "reductions": [
        *(Line(code, ALL) for code in ("x.max()", "x.argmax()", "xp.count_nonzero(x)", "x.sum(1)", "x.argmin(0)")),
        Line("x.min(0)", ALL, "x.amin(0)"),
        *(Line(code, FLOATS, layouts=VIEWS) for code in ("x.sum()", "x.mean(0)", "x.mean(1)")),
        Line("x.std(0)", FLOATS, "x.std(0, correction=0)", VIEWS),
        Line("x.sum(dtype='int64')", ("int8", "int32"), "x.sum(dtype=xp.int64)"),
        Line("m.sum()"),
        Line("m.any(0)"),
        Line("xp.linalg.norm(x, axis=1)", FLOATS),
        *(Line(f"xp.{name}(nan, 0)", FLOATS) for name in ("nansum", "nanmean")),
        *(Line(f"xp.{name}(nan, 1)", in_torch=None) for name in ("nanprod", "nanvar", "nanstd", "nanmax", "nanmin")),
        *(Line(f"xp.{name}(nan, 1)", in_torch=None) for name in ("nanargmax", "nanargmin", "nanmedian")),
    ],
    "scans": [
        Line("t.cumsum(0)", WIDE),
        Line("v.cumsum(0)", ("int8", "int32", *FLOATS)),
        Line("x.cumsum(0)", WIDE, layouts=VIEWS[:2]),
        Line("xp.cummax(v, 0)", WIDE, "xp.cummax(v, 0)[0]", in_numpy="xp.maximum.accumulate(v)"),
        Line("xp.cummin(x, 0)", WIDE, "xp.cummin(x, 0)[0]", in_numpy="xp.minimum.accumulate(x)"),
        Line("xp.diff(x)", WIDE),
    ],
    "ordering": [
        Line("xp.sort(v)", ALL, "xp.sort(v)[0]"),
        Line("xp.sort(x)", (*NARROW, "float32"), "xp.sort(x)[0]"),
        Line("xp.sort(s)", WIDE, "xp.sort(s)[0]"),
        Line("xp.argsort(v, stable=True)", ("int8", "int16", *WIDE)),
        Line("xp.argsort(s, stable=True)", WIDE),
        Line("xp.unique(v)", ("int8", "int16", *WIDE)),
        Line("xp.unique(v, return_counts=True)", ("int8", *WIDE)),
        Line("xp.isin(v, few)", ("int8", *WIDE)),
        Line("xp.searchsorted(s, w)", ("int8", *WIDE)),
        Line("xp.searchsorted(s, s[5])", ("int8", *WIDE)),
        Line("xp.repeat(v, c)", WIDE, "xp.repeat_interleave(v, c)"),
        Line("xp.median(v)", FLOATS, "xp.quantile(v, 0.5)"),
        Line("xp.percentile(x, 90, axis=0)", in_torch="xp.quantile(x, 0.9, dim=0)"),
        Line("xp.nanquantile(nan, 0.9, axis=0)"),
        Line("xp.nanpercentile(nan, 90, axis=0)", in_torch="xp.nanquantile(nan, 0.9, dim=0)"),
        Line("rng.permutation(len(v))", in_torch="xp.randperm(len(v))", is_compared=False),
    ],
    "statistics": [
        Line("xp.histogram(v, 20)[0]", FLOATS, "xp.histc(v, 20)"),
        Line("xp.histogram_bin_edges(v, 20)", in_torch=None),
        Line("xp.bincount(p)"),
        Line("xp.cov(x)"),
        Line("xp.corrcoef(x)"),
        Line("xp.interp(v, s[::64], w[::64])", in_torch=None),
        Line("xp.cdist(x[:, :32], y[:, :32])", FLOATS, in_numpy="scipy.spatial.distance.cdist(x[:, :32], y[:, :32])"),
        Line("rng.normal(size=x.shape)", in_torch="xp.randn(x.shape, dtype=xp.float64)", is_compared=False),
        Line("rng.integers(0, 10, x.shape)", in_torch="xp.randint(0, 10, x.shape)", is_compared=False),
    ],
    "products": [
        Line("x @ y", ("float16", *FLOATS), sizes=("medium",)),
        Line("x @ y[0]", ("float16", *FLOATS)),
        Line("xp.dot(v, w)", ("float16", *FLOATS)),
        Line("xp.outer(x[0], y[0])", FLOATS),
        Line("xp.kron(x, y[:2, :2])", FLOATS, "xp.kron(x, y[:2, :2].contiguous())"),
        Line("xp.einsum('ij,ij->i', x, y)", FLOATS),
    ],
    "making arrays": [
        Line("xp.asarray(scalars)", ("float32", "int64"), sizes=("medium",)),
        Line("xp.asarray(numbers)", sizes=("medium",), in_torch="xp.asarray(numbers, dtype=xp.float64)"),
        Line("xp.asarray(numpy_rows)", sizes=("medium",), in_torch=None),
        Line("xp.stack(rows)", sizes=("medium",)),
        Line("xp.concatenate(rows)", sizes=("medium",)),
        *(
            Line(code, WIDE)
            for code in ("xp.vstack([x, y])", "xp.hstack([x, y])", "xp.tile(x, (2, 1))", "xp.diag(x[0])")
        ),
        Line("xp.pad(x, 2)", FLOATS, "xp.nn.functional.pad(x, (2, 2, 2, 2))"),
        Line("x.copy()", ("int8", "float16", *FLOATS), "x.clone(memory_format=xp.contiguous_format)", VIEWS),
        Line("xp.swapaxes(x, 0, 1)", sizes=SMALL),
        Line(
            "xp.sliding_window_view(v, 5).mean(1)",
            FLOATS,
            "v.unfold(0, 5, 1).mean(1)",
            in_numpy="xp.lib.stride_tricks.sliding_window_view(v, 5).mean(1)",
        ),
    ],
}


def cases() -> Iterator[Case]:
    for kind, lines in KINDS.items():
        for line in lines:
            for size in line.sizes:
                for dtype in line.dtypes:
                    for layout in line.layouts:
                        yield Case(kind, line, dtype, layout, size)
