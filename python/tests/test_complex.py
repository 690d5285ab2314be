"""Complex numbers beside NumPy's."""

import io
import pickle
import re

import numpy as np
import pytest
import safetensors.numpy

import tandem as t

DTYPES = ["complex64", "complex128"]
# a and b are square, h is Hermitian and positive definite, m is a batch of tall matrices, v is a vector, and r is real.
LINES = """
    a + b; a - r; r * a; a / b; 2j / a; r + 1j; a ** b; a ** 3; a ** -2; a ** 0.5; 2 ** a; r ** 1j; -a; +a; abs(a)
    a == a.T; a != 1; a.real; a.imag; a.conj(); r.imag; xp.angle(a); xp.angle(r, True); xp.sign(a)
    xp.round(a * 9); xp.round(a, 1)
    xp.square(a); xp.reciprocal(a); xp.isnan(a / (r > 0) * 0); xp.isinf(a + xp.where(r > 0, xp.inf, r)); xp.isfinite(a)
    xp.where(r > 0, a, 2j); xp.where(r > 0, r, a); xp.isclose(a, a + 1e-3j * (r > 0)); xp.array_equal(a, a.conj())
    xp.nan_to_num(xp.where(r > 0, a, complex(xp.nan, 2))); a.astype(bool)
    a.sum(); m.sum((0, 2)); m.mean(1); m.prod(1); v.prod(); m.cumsum(1); m.cumprod(1); v.cumprod(); m.var(1); a.std()
    (a * (r > 0)).all(0); (a * (r > 1)).any(1); xp.count_nonzero(a * (r > 0)); xp.diff(a, 2); a.trace(); xp.nansum(a, 0)
    xp.nanmean(xp.where(r > 1, xp.nan, a)); xp.cov(a); xp.corrcoef(a); r.sum(dtype=complex); xp.cumsum(r, 0, complex)
    a.T.reshape(-1); m[::-1, 1::2]; a[[3, 0, 3]]; a[r > 0]; a[[1, 2], [0, 4]]; xp.take(a, [1, 1], 1); xp.flip(m, 1)
    xp.take_along_axis(a, xp.argsort(r, 1), 1); xp.concat([a, r]); xp.stack([a, b], 2); xp.roll(a, 2); xp.tile(v, 2)
    xp.repeat(a, 2, 0); xp.tril(a); xp.diag(v); xp.pad(a, 1); xp.pad(a, 2, "reflect"); xp.broadcast_to(v, (2, 5))
    xp.nonzero(a * (r > 0))[1]; xp.unique(xp.round(a)); xp.isin(a, a[1]); xp.meshgrid(v, v)[0]; xp.zeros_like(a)
    xp.ones_like(a); xp.full_like(a, 1 - 2j); xp.full((2,), 3j); xp.eye(3, dtype=complex); xp.linspace(1j, 2 - 1j, 5)
    xp.ones(2, "c8"); xp.asarray([[1, 2.5], [1j, True]]); xp.asarray([v[0], v[1]])
    a @ b; a @ r; r @ a; v @ v; a.T @ v; m @ a[:3]; xp.dot(a, v); xp.vecdot(a, b); xp.outer(v, v); xp.kron(a, b[:2])
    xp.tensordot(m, m, ((0, 1), (0, 1))); xp.einsum("bij,bik,k->bj", m, m, v[:3]); xp.linalg.cross(m, m[::-1])
    xp.linalg.inv(a); xp.linalg.solve(a, b); xp.linalg.solve(r, v); xp.linalg.det(a); xp.linalg.slogdet(a)[0]
    xp.linalg.slogdet(a)[1]; xp.linalg.cholesky(h); xp.linalg.cholesky(h, upper=True); xp.linalg.eigvalsh(h)
    abs(xp.linalg.eigh(h)[1]); xp.linalg.svdvals(m); abs(xp.linalg.svd(m, False)[2]); abs(xp.linalg.qr(m)[1])
    xp.linalg.pinv(m); xp.linalg.pinv(m.mT); xp.linalg.lstsq(m[0], m[1])[0]; xp.linalg.lstsq(m[0], m[1])[1]
    xp.linalg.matrix_rank(m @ m.mT); xp.linalg.matrix_power(a, -2); xp.linalg.norm(a); xp.linalg.norm(a, 2)
    xp.linalg.norm(m, 1, 1); xp.linalg.norm(a, "nuc"); xp.linalg.norm(v, 3); xp.sort(abs(xp.linalg.eigvals(a)))
"""
REFUSED = """
    z.astype(float); t.asarray([1j], float); t.asarray(z, int); float(z[0]); int(z[0]); x.fill(1j); x.fill([1j, 2])
    x.__iadd__(z); t.full(2, 1j, float); t.linspace(0, 1j, 2, dtype=float); z.sum(dtype=float); t.sqrt(z, out=x)
    t.add_at(x, [0], 1j); z < 1; t.arange(3, dtype=complex); z.max(); t.floor(z); z % 2; t.special.digamma(z)
    t.logspace(0, np.complex128(1j), 3); t.arange(np.complex64(3 + 1j))
"""


def lines_of(text):
    return re.split(r"; |\n +", text.strip())


def operands(dtype):
    random = np.random.default_rng(1)
    shapes = {"a": (5, 5), "b": (5, 5), "m": (2, 6, 3), "v": (5,)}
    arrays = {name: (random.normal(size=(*shape, 2)) @ [1, 1j]).astype(dtype) for name, shape in shapes.items()}
    return arrays | {"h": arrays["a"] @ arrays["a"].conj().T + np.eye(5, dtype=dtype), "r": arrays["b"].imag.copy()}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("line", lines_of(LINES))
def test_a_line_gives_what_it_does_in_numpy(line, device):
    for dtype in DTYPES:
        given = operands(dtype)
        wanted = eval(line, given | {"xp": np})
        got = eval(line, {name: t.array(x, device=device) for name, x in given.items()} | {"xp": t})
        got = np.asarray(got if isinstance(got, bool) else got.to_device("cpu"))
        tolerance = 300 * np.finfo(dtype).eps
        np.testing.assert_allclose(got, wanted, tolerance, tolerance, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_factors_multiply_back(dtype, device):
    given = {name: t.array(x, device=device) for name, x in operands(dtype).items()}
    a, h, m = given["a"], given["h"], given["m"]
    u, s, vh = t.linalg.svd(m.mT, False)
    q, r = t.linalg.qr(m)
    values, vectors = t.linalg.eigh(h)
    pairs = [(u * s[:, None] @ vh, m.mT), (q @ r, m), (q.conj().mT @ q, t.eye(3)), (vectors * values, h @ vectors)]
    values, vectors = t.linalg.eig(a)
    pairs += [(vectors * values, a @ vectors), (vectors * t.exp(values), t.linalg.matrix_exp(a) @ vectors)]
    pairs += [(t.tril(h).conj().T @ t.ops.triangular_solve(h, a, adjoint=True), a)]
    for got, wanted in pairs:
        assert float(abs(got - wanted).max()) <= 100 * t.finfo(dtype).eps * float(abs(wanted).max())


def test_promotion_and_description_are_numpys():
    names = [dtype.name for dtype in t.DType if dtype is not t.bfloat16]
    for name in names:
        assert t.result_type(name, 1j) == np.result_type(name, 1j)
        for dtype in DTYPES:
            assert t.result_type(name, dtype) == np.result_type(name, dtype)
            assert t.can_cast(dtype, name) == np.can_cast(dtype, name)
    assert t.finfo(t.complex64) == t.finfo(t.float32)
    assert t.complex64.kind == "c"
    assert t.isdtype(t.dtype(complex), "complex floating")
    assert (t.ones(2, t.float32) * np.complex128(1j)).dtype == t.complex128


def test_writes_reach_both_parts_or_one(device):
    z = t.zeros(4, complex, device=device)
    z[0], z[[1, 3]], z[t.asarray([False, False, True, False])] = 1j, [2, 3 + 1j], 5
    z.imag += 1
    z[:2].real = 7
    t.add_at(z, [3, 3], 1j)
    assert z.tolist() == [7 + 2j, 7 + 1j, 5 + 1j, 3 + 4j]
    assert complex(z[0]) == z[0].item() == 7 + 2j


@pytest.mark.parametrize("line", lines_of(REFUSED))
def test_what_would_lose_the_imaginary_part_is_refused(line):
    x = t.zeros(2)
    with pytest.raises(TypeError, match=r"complex|imaginary"):
        eval(line, {"np": np, "t": t, "x": x, "z": t.asarray([1j, 2])})
    assert x.tolist() == [0, 0]


@pytest.mark.parametrize("dtype", DTYPES)
def test_text_is_numpys(dtype):
    for values in ([1 + 2j, -3.25j], [[1e10 + 1j], [complex(np.nan, -np.inf)]], 1.5 - 2j, 3j, np.arange(2000) * 0.5j):
        assert str(t.asarray(values, dtype)) == str(np.asarray(values, dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_memory_is_shared_and_files_keep_the_bits(dtype, tmp_path):
    z = operands(dtype)["m"][:, ::2].T
    x = t.asarray(z)
    assert all(np.shares_memory(z, one) for one in (np.asarray(x), np.from_dlpack(t.from_dlpack(z))))
    t.io.save_npy(tmp_path / "ours.npy", x)
    np.save(tmp_path / "theirs.npy", z.astype(z.dtype.newbyteorder()))
    copies = [np.load(tmp_path / "ours.npy"), t.io.load_npy(tmp_path / "theirs.npy"), t.asarray(list(z.copy()))]
    copies += [t.asarray(z.astype(z.dtype.newbyteorder())), *(pickle.loads(pickle.dumps(x, n)) for n in (2, 4, 5))]
    for copy in copies:
        np.testing.assert_array_equal(np.asarray(copy), z, strict=True)
    assert pickle.loads(pickle.dumps(x[:0])).shape == z[:0].shape


def test_formats_without_the_dtype_say_so(tmp_path):
    z = t.asarray([1 + 2j, 3], t.complex64)
    t.io.save_safetensors(tmp_path / "z", {"z": z})
    assert safetensors.numpy.load_file(tmp_path / "z")["z"].tolist() == z.tolist()
    assert t.io.open_safetensors(tmp_path / "z").load("z").tolist() == z.tolist()
    with pytest.raises(TypeError, match="complex128"):
        t.io.save_safetensors(tmp_path / "z", {"z": z.astype(complex)})
    with pytest.raises(TypeError, match="complex64"):
        t.io.save_csv(io.StringIO(), z)


def test_a_compiled_function_tells_the_sides_of_a_cut_apart():
    root = t.compile(lambda x, z: t.sqrt(t.where(x > 0, z, x * 1j)))
    for sign in (1, 1, 1, -1, -1, 1):
        assert root(t.ones(1), complex(-9, sign * 0.0)).item() == sign * 3j


def test_loops_rules_and_profiles_take_complex_arrays(device):
    z = t.asarray([1 + 2j, 3 - 1j, 2j], device=device)
    doubled = t.custom_vjp(lambda x: x * 2)
    doubled.defvjp(lambda x: (x * 2, x), lambda _, d_out: (d_out * 2,))
    wanted = t.grad(lambda z: (z * 2).prod().imag)(z)
    assert t.allclose(
        t.grad(lambda z: t.scan(lambda c, x: (c * x, c), t.ones_like(z[0]), doubled(z))[0].imag)(z), wanted
    )
    energy = t.compile(lambda z: abs(z * z).sum())
    first = [energy(z).item() for _ in range(2)]
    with t.profile():
        assert energy(z).item() == first[0] == 19


@pytest.mark.parametrize("ending", [lambda part: part, lambda part: part + 1])
@pytest.mark.parametrize("transform", [t.grad, lambda f: lambda z: t.vmap(f)(z[None])])
def test_a_part_that_is_a_copy_is_refused_once_it_differs(transform, ending):
    def function(z, written):
        y = z * 1
        part = y[0, ...].real
        y[written] *= 2
        return ending(part)

    z = t.asarray([1 + 2j, 3])
    assert transform(lambda z: function(z, 1))(z).real.sum() in (1, 2)
    with pytest.raises(ValueError, match="take it again"):
        transform(lambda z: function(z, 0))(z)
    with pytest.raises(ValueError, match="the op `complex`"):
        transform(lambda z: (z * 1).real.__iadd__(1))(z)


def test_a_real_array_has_only_a_real_part_to_write():
    x = t.ones(2)
    x.real = 3
    with pytest.raises(ValueError, match="read-only"):
        x.imag = 5
    assert x.tolist() == [3, 3]


@pytest.mark.parametrize("name", ["sqrt", "log", "log1p", "asin", "acos", "atan", "asinh", "acosh", "atanh"])
def test_a_gradient_on_a_cut_is_that_of_its_side(name):
    slope = t.grad(lambda z: (getattr(t, name)(z) * (1 + 2j)).real.sum())
    on, beside = (
        t.asarray([z for x in (-2, 2) for y in (-gap, gap) for z in (complex(x, y), complex(y, x))])
        for gap in (0.0, 1e-30)
    )
    assert t.allclose(slope(on), slope(beside))


@pytest.mark.parametrize("dtype", DTYPES)
def test_dense_products_and_conjugates_have_the_bits_of_strided_ones(dtype):
    parts = np.random.default_rng(0).normal(size=(2, 1000, 2))
    x, y = (parts @ [1, 1j]).astype(dtype)
    x[5::50] = complex(np.finfo(dtype).max / 2, np.finfo(dtype).max / 4)
    dense, spread = t.array(x), t.asarray(np.repeat(x, 2))[::2]
    assert t.conj(dense).tobytes() == t.conj(spread).tobytes() == np.conj(x).tobytes()
    wanted = (spread * y).tobytes()
    assert (dense * y).tobytes() == wanted
    dense *= y
    assert dense.tobytes() == wanted
