"""Lines that a NumPy user types give NumPy's results."""

import io
import pickle
import re
import signal

import einops
import matplotlib.figure
import numpy as np
import pandas as pd
import pytest

import tandem as xp

# Each runs with np as NumPy on its arrays, with np as Tandem, and with np as NumPy on Tandem's arrays.
LINES = """
x.sum(); x.sum(0); x.mean(axis=(0, 1)); x.std(1, ddof=1); x.var(); x.prod(0); x.max(1); x.min(keepdims=True); x.argmax()
x.argmin(0); k.cumsum(); x.cumprod(1); (x > 0).all(1); (x > 0).any(); k.sum(dtype="float32"); x.sum(()); x.reshape(4, 3)
x.reshape((2, -1)); x.T; c.T; c.transpose(1, 0, 2); x.T.ravel(); x.T.flatten(); x.T.copy(); x[None].squeeze()
x.astype(int); x.astype("f4"); k.astype(float); x.round(1); x.clip(-1, 1); k.clip(0.5, 2.5); x.dot(x.T); x.argsort(0)
x.trace(); x.diagonal(1); x.swapaxes(0, 1); x.take([1, 5]); k.repeat(2); k.nonzero(); x.nbytes; x.itemsize; x.T.strides
np.zeros(3, dtype=float); np.ones((2, 1), "int8"); np.full(2, 7); np.eye(2, 3, 1); np.identity(2); np.arange(1, 9, 3)
np.array([[1, 2.5]]); np.array([k, k]); np.linspace(0, 1); np.logspace(0, 2, 5); np.logspace(1, 3, 4, False, 2)
np.exp(x); np.power(x, 2); np.arctan2(x, 2); np.maximum(x, 0); np.absolute(k); k**2; k**3; k // 2; k % 3; 2**k
divmod(k, 2); np.allclose(x, x + 1e-9); np.isclose(n, x, equal_nan=True); np.array_equal(k, k + 0)
np.array_equal(x, x.T); np.nan_to_num(n); np.nan_to_num(n, nan=-1); np.nansum(n, 0); np.nanprod(n, 1); np.nanmean(n)
np.nanstd(n, 1, ddof=1); np.nanvar(n, 0); np.nanmax(n, 1); np.nanmin(n); np.nanargmax(n, 0); np.nanargmin(n)
np.nanmedian(n, 1); np.nansum(k); np.median(x); np.median(k); np.median(c, (0, 2), keepdims=True); np.median(n, 0)
np.percentile(x, [10, 75], axis=1); np.quantile(x, 0.3); np.nanpercentile(n, 40); np.nanquantile(n, [0, 1], 0)
np.histogram(x); np.histogram(k, [0, 1, 4]); np.histogram(x, 3, (-1, 1), True); np.histogram(v, 2, weights=v)
np.bincount(k); np.cov(x); np.cov(v, v * v, ddof=0); np.cov(x, rowvar=False); np.corrcoef(x); np.corrcoef(v, v * v)
np.interp(x, np.sort(v), v); np.interp(9, [0, 1], [2, 3], right=5); np.diag(v); np.diag(v, -1); np.diag(x, 1)
np.dot(v, v); np.dot(c, x.T); np.dot(k, 2); np.outer(x, v); np.inner(x, v); np.kron(x, k); np.einsum("ij,j", x, v)
np.linalg.norm(x); np.linalg.norm(v, 1); np.linalg.norm(x, 2); np.linalg.norm(c, axis=1); np.linalg.norm(x, "nuc")
np.linalg.norm(x, np.inf, 0, True); np.linalg.lstsq(x.T, v)[::3]; np.linalg.lstsq(x.T, v)[1]; np.pad(x, 1)
np.pad(k, (2, 7), "wrap"); np.pad(x, ((1, 0), (0, 2)), "edge"); np.pad(v, 2, constant_values=(1, 2)); np.split(x, 2, 1)
np.split(v, [1, 3]); np.array_split(k, 4); np.vstack([v, x]); np.hstack([k, v]); np.hstack([x, x])
np.column_stack([v, v]); np.concatenate([x, x], None); np.concatenate([x, x[:1]]); np.stack([v, v], 1); np.append(v, 3)
np.swapaxes(c, 0, -1); np.transpose(c); np.cumsum(x, 0); np.round(x * 100, -1); np.round(k * 15, -1)
np.where(x > 0, x, 0); np.where(k > 1); np.argwhere(x > 0); np.flatnonzero(x > 0); np.unique(k)
np.unique(k, return_counts=True); np.unique(n); np.isin(k, [1, 9]); np.sort(x, None); np.searchsorted(np.sort(v), x)
np.diff(k); np.meshgrid(v, k); np.atleast_2d(v)
np.diff(k.astype("u1"), prepend=0); np.dot(k.astype("u1"), 200); np.einsum("i,", k.astype("u1"), 200); np.where(k, 1, 2)
np.roll(x, (1, 2), 0); np.linspace(0, 1, 3, False); np.repeat(k, repeats=2); np.take(k, indices=[1])
"""


@pytest.mark.parametrize("line", re.split("; |\n", LINES.strip()))
def test_a_line_gives_numpys_result(line, device):
    random = np.random.default_rng(0)
    x = random.normal(size=(3, 4))
    given = {"x": x, "v": random.normal(size=4), "c": random.normal(size=(2, 3, 4)), "k": np.array([3, 0, 1, 3, 2, 1])}
    given["n"] = np.where(np.eye(3, 4), np.nan, x)
    ours = {name: xp.array(values, device=device) for name, values in given.items()}
    wanted = eval(line, {"np": np, **given})
    for module in (xp, np):
        got = eval(line, {"np": module, **ours})
        for mine, theirs in zip(
            *(one if isinstance(one, tuple | list) else [one] for one in (got, wanted)), strict=True
        ):
            np.testing.assert_allclose(np.asarray(mine), np.asarray(theirs), 1e-12, 1e-14, strict=True)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"])
def test_dividing_many_integers_by_a_number(dtype, device):
    limits = np.iinfo(dtype)
    values = np.random.default_rng(0).integers(limits.min, limits.max, 5000, dtype, endpoint=True)
    values[:4] = limits.min, limits.max, 0, limits.max - 1
    x = xp.array(values, device=device)
    for divisor in (2, 3, 7, 64, 100, limits.max // 2 + 1, limits.max // 2 + 2, limits.max):
        np.testing.assert_array_equal(np.asarray(x // divisor), values // divisor)
        np.testing.assert_array_equal(np.asarray(x % divisor), values % divisor)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("length", [1500, 100_000])
def test_sorting_what_is_in_order_or_nearly(length, descending):
    ordered = np.arange(length) // 3 * (-1.0 if descending else 1.0)
    for swapped in (None, 2, 8, 518, 519, length - 1):
        values = ordered.copy()
        if swapped is not None:
            values[swapped] = ordered[0] - ordered[3]
        wanted = np.argsort(-values if descending else values, stable=True)
        np.testing.assert_array_equal(np.asarray(xp.argsort(values, descending=descending)), wanted)
        np.testing.assert_array_equal(np.asarray(xp.sort(values, descending=descending)), values[wanted])


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16"])
@pytest.mark.parametrize("shape", [(270_000,), (3, 1100)])
def test_sorting_narrow_integers(dtype, shape):
    values = np.random.default_rng(0).integers(-40_000, 40_000, shape).astype(dtype)
    for sign in (1, -1):
        wanted = np.argsort(sign * values.astype(int), stable=True)
        np.testing.assert_array_equal(np.asarray(xp.argsort(values, descending=sign < 0)), wanted)
        ordered = np.asarray(xp.sort(values, descending=sign < 0))
        np.testing.assert_array_equal(ordered, np.take_along_axis(values, wanted, -1), strict=True)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_every_pair_of_bytes(dtype, device):
    values = np.arange(512).astype(dtype)
    x = xp.array(values, device=device)
    np.testing.assert_array_equal(np.asarray(x[:, None] << x), values[:, None] << values)
    np.testing.assert_array_equal(np.asarray(x[:, None] >> x), values[:, None] >> values)
    for divisor in range(2, int(values.max()) + 1):
        np.testing.assert_array_equal(np.asarray(xp.stack(divmod(x, divisor))), divmod(values, divisor))


def test_what_numpy_spells_otherwise():
    values = np.array([1.0, 3, 2, 5])
    x = xp.array(values)
    assert xp.cummax(x).tolist() == np.maximum.accumulate(x).tolist() == [1, 3, 3, 5]
    assert xp.sliding_window_view(x, 3).tolist() == np.lib.stride_tricks.sliding_window_view(values, 3).tolist()
    assert xp.cdist([[0, 0], [3, 0]], [[3, 4]]).tolist() == [[5], [4]]
    assert x.dtype == np.float64 == xp.dtype(float)
    assert xp.zeros(1, np.dtype("int8")).dtype is xp.int8
    with pytest.raises(TypeError, match="'complex256' is no dtype"):
        xp.zeros(1, "complex256")
    with pytest.raises(ValueError, match=r"any\(\) or all\(\)"):
        bool(x > 0)


def test_numpys_functions_stay_on_the_tape(device):
    x = xp.asarray([1.0, 2.0], device=device)
    assert isinstance(np.exp(x), xp.Array)
    assert (np.ones(2) * x).device == device
    assert xp.grad(lambda a: np.sum(np.square(a)) + np.dot(np.array([1, 5]), a))(x).tolist() == [3, 9]
    # What Tandem lacks is NumPy's own, which a tape would not see.
    assert np.array_equal(np.fft.rfft(x), [3, -1])
    with pytest.raises(BufferError, match="tape"):
        xp.grad(lambda a: np.sum(np.sinc(a)))(x)


def test_numpy_does_what_tandem_refuses_or_does_otherwise():
    x = xp.array([1, 2, 4])
    assert np.where(x > 1, "a", "b").tolist() == ["b", "a", "a"]
    assert (np.reciprocal(x).tolist(), np.rint(x).dtype) == ([1, 0, 0], np.float64)
    assert np.linalg.pinv(xp.diag([1, 5e-16])).tolist() == [[1, 0], [0, 0]]
    assert (x * np.ma.array([1, 2, 3], mask=[1, 0, 0])).sum() == 16
    assert (x.astype("f4") * np.sqrt(2)).dtype == np.clip(x.astype("f4"), 0, np.sqrt(2)).dtype == xp.float64
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.inv(xp.zeros((2, 2)))


def test_an_element_is_a_copy(device):
    x = xp.array([1.0, 2, 3], device=device)
    x[0], x[1] = x[1], x[0]
    total = x[0]
    for element in x:
        total += element
        element += 1
    x[2, ...][...] = 5
    assert (x.tolist(), total.item(), total.device) == ([2, 1, 5], 8, device)


def test_the_values_of_a_margin_have_gradients():
    assert xp.grad(lambda a: xp.pad(a, (2, 3), constant_values=a).sum())(xp.ones(2)).tolist() == [3, 4]


def test_pandas_matplotlib_and_einops_take_and_give_arrays():
    x = xp.arange(6.0).reshape(3, 2)
    frame = pd.DataFrame(x, columns=["a", "b"])
    frame["c"] = x[:, 1] * 2
    assert xp.asarray(frame).tolist() == [[0, 1, 2], [2, 3, 6], [4, 5, 10]]
    assert xp.asarray(pd.Series(x[:, 0]) + 1).tolist() == [1, 3, 5]
    figure = matplotlib.figure.Figure()
    axes = figure.subplots()
    assert axes.plot(x[:, 0], x[:, 1])[0].get_xydata().tolist() == x.tolist()
    assert axes.hist(x.ravel(), 2)[0].tolist() == [3, 3]
    axes.scatter(x[:, 0], x[:, 1], c=x[:, 0])
    assert len(axes.boxplot(x)["boxes"]) == 2
    assert len(axes.bar(x[:, 0], [1, 2, 3])) == 3
    axes.imshow(x)
    figure.savefig(io.BytesIO())
    assert einops.rearrange(x, "a b -> (b a)").tolist() == [0, 2, 4, 1, 3, 5]
    assert einops.repeat(x[0], "a -> a b", b=2).tolist() == [[0, 0], [1, 1]]
    assert xp.grad(lambda a: einops.reduce(a, "a b -> ", "max"))(x).sum(1).tolist() == [0, 0, 1]


DRAWS = """
random(size=n); uniform(2, 5, n); integers(3, size=n); integers(-2, 2, n, endpoint=True); standard_normal(n)
normal(1, 3, n); lognormal(0, 0.5, n); gamma(0.5, 2, n); exponential(3, n); chisquare(4, n); standard_t(3, n)
beta(0.1, 2, n); dirichlet([1, 0.2, 3], n); poisson(4, n); binomial(37, 0.3, n); binomial(1, 0.8, n); permutation(n)
choice(4, n, p=[0.1, 0, 0.6, 0.3]); choice(2 * n, n, replace=False); multivariate_normal([0, 5], [[2, 1], [1, 1]], n)
"""


@pytest.mark.parametrize("draw", re.split("; |\n", DRAWS.strip()))
def test_a_generator_draws_from_numpys_distribution(draw):
    ours, theirs = (np.asarray(eval("g." + draw, {"g": m.random.default_rng(1), "n": 20_000})) for m in (xp, np))
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    # The Kolmogorov-Smirnov distance, of which chance alone gives about 0.01.
    for mine, other in zip(*(np.sort(one.reshape(len(one), -1).T) for one in (ours, theirs)), strict=True):
        assert np.abs(np.searchsorted(mine, mine, "right") - np.searchsorted(other, mine, "right")).max() < 0.025 * len(
            mine
        )


def test_a_generator_repeats_from_its_seed_and_from_a_pickle():
    first, second = xp.random.default_rng(5), xp.random.default_rng(5)
    assert isinstance(first.random(), float)
    assert first.random() != second.random()
    assert pickle.loads(pickle.dumps(first)).random(3).tolist() == first.random(3).tolist()
    x = xp.arange(50)
    first.shuffle(x)
    assert sorted(x.tolist()) == list(range(50)) != x.tolist()
    with pytest.raises(ValueError, match="scale must be at least 0"):
        first.normal(0, -1)
    with pytest.raises(ValueError, match="do not broadcast to the size"):
        first.exponential([1, 1], (3, 1))


@pytest.mark.parametrize(
    "options", [{"precision": 2}, {"threshold": 5, "edgeitems": 1}, {"linewidth": 30}, {"suppress": True}]
)
def test_print_options_are_numpys(options):
    values = np.array([[1e-7, 1 / 3, 2, 30.5]] * 3)
    with np.printoptions(**options), xp.printoptions(**options):
        assert str(xp.asarray(values)) == str(values)
    assert str(xp.asarray(values)) == str(values)


def test_a_signal_stops_a_backward_pass_between_ops():
    def interrupt(*_):
        raise KeyboardInterrupt

    x, passed = xp.ones(1 << 16), []

    @xp.custom_vjp
    def first(a):
        return a + 0

    first.defvjp(lambda a: (a + 0, None), lambda _, g: (passed.append(g) or g,))
    usual = signal.signal(signal.SIGALRM, interrupt)
    try:
        with xp.Tape() as tape:
            tape.watch(x)
            y = first(x)
            total = sum(xp.special.gammainc(y, 2.0).sum() for _ in range(400))
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.01)
                tape.gradient(total, x)
    finally:
        signal.signal(signal.SIGALRM, usual)
    assert not passed
    assert (x + 1).sum() == 1 << 17


def test_the_covariance_of_large_integers_keeps_its_digits():
    x = xp.asarray([2**31 - 1, 2**31 - 1, 2**31 - 2], xp.int32)
    assert xp.cov(x).item() == pytest.approx(1 / 3, rel=1e-15, abs=0)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("length", [1025, 70_001])
def test_the_order_of_wide_elements_that_differ_in_their_last_bits(length, descending):
    random = np.random.default_rng(0)
    close = random.integers(-50, 50, length)
    floats = np.where(close == 0, np.resize([0.0, -0.0, 1e300], length), 1 + close * 2.0**-52)
    for values in (close, np.append(close, [2**63 - 1, 1 - 2**63]), floats, random.normal(size=length)):
        wanted = np.argsort(-values if descending else values, stable=True)
        np.testing.assert_array_equal(np.asarray(xp.argsort(values, descending=descending)), wanted)
        best, places = xp.ops.top_k(values, len(values), largest=descending)
        assert np.asarray(best).tobytes() == values[wanted].tobytes()
        np.testing.assert_array_equal(np.asarray(places), wanted)


@pytest.mark.parametrize("dtype", ["int16", "int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("length", [128, 191, 70_001])
def test_comparing_long_vectors(dtype, length):
    choices = [-2, 0, 2, 3] + ([-0.0, np.nan, np.inf] if dtype.startswith("float") else [])
    x, y = np.random.default_rng(0).choice(choices, (2, length)).astype(dtype)
    for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
        for pair in ((x, y), (x, 2), (2, y), (x, y[:1]), (x[::-1], y[::-1]), (x, y[::-1])):
            assert np.asarray(getattr(xp, name)(*pair)).tobytes() == getattr(np, name)(*pair).tobytes()
    for name in ("isnan", "isfinite"):
        np.testing.assert_array_equal(np.asarray(getattr(xp, name)(x)), getattr(np, name)(x))
    np.testing.assert_array_equal(np.asarray(xp.asarray(x).astype(bool).astype(dtype)), x != 0)
