"""The namespace against NumPy's. The standard's own suite is run apart."""

import ast
import copy
import math
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import tandem as t

CUBE = np.random.default_rng(1).uniform(-2, 2, (3, 4, 4))
EXPRESSIONS = """
2 ** x - x // 0.5 + -x % 3 * abs(x) / 7
(x > 0) & ~(x >= 1) | (x == x[0])
xp.isnan(x) | xp.signbit(x)
x @ x.mT
xp.astype(x, xp.float32) * 2.5
xp.astype(x, xp.int8) << 2
xp.round(xp.asarray([0.5, 1.5, 2.5]))
xp.clip(xp.astype(x * 50, xp.int8), -1000, 20)
xp.clip(x, x[0, 0], 1)
xp.sum(x, axis=())
xp.prod(xp.astype(x, xp.int8), axis=(0, -1), dtype=xp.int16, keepdims=True)
xp.std(x, axis=1, correction=1)
xp.argmin(x)
xp.cumulative_prod(x, axis=1, include_initial=True)
xp.diff(x, axis=1, n=2, append=x)
xp.roll(x, (1, -2), axis=(0, 2))
xp.moveaxis(x, (0, 1), (-1, 0))
xp.concat([x, x[0]], axis=None)
xp.flip(x, axis=())
xp.tensordot(x, x, axes=((1,), (2,)))
xp.meshgrid(x[0, 0], x[:, 0, 0])[1]
xp.argsort(x, axis=1)
xp.nonzero(x > 0)[1]
xp.unique_inverse(xp.round(x)).inverse_indices
xp.searchsorted(x[0, 0], x, sorter=xp.argsort(x[0, 0]))
xp.arange(2**63, 2**63 + 3, dtype=xp.uint64)
xp.linspace(0, 1, 5, endpoint=False) + xp.arange(0.5, 3, 0.5) + xp.eye(5, k=1)
xp.asarray([[True, 2], (3, np.int8(4))])
xp.asarray([[], []])
xp.arange(np.int64(2**53 + 1), np.int64(2**53 + 4))
xp.eye(2, k=2**63)
xp.linalg.matrix_power(x, -3)
xp.linalg.matrix_rank(x, rtol=0.3)
xp.linalg.pinv(x, rtol=xp.asarray([0.1, 0.3, 0.5]))
xp.linalg.matrix_norm(x, ord=-1, keepdims=True) + xp.linalg.matrix_norm(x, ord='nuc')
xp.linalg.vector_norm(x, axis=(0, 2), ord=3)
xp.linalg.slogdet(x).logabsdet + xp.linalg.trace(x, offset=1)
"""
MASK = CUBE[:, :, 0] > 0
KEYS = [
    (1, slice(None, None, -2), None),
    (..., np.int32(-1)),
    slice(-(10**30), 10**30),
    [2, -1],
    [],
    MASK,
    np.zeros(0, bool),
    True,
    (MASK, slice(1, 3)),
    (slice(None), [[0], [3]], [1, 2]),
    ([0, 1], slice(None), 2),
    (None, ..., np.array([1, 0], np.uint8)),
    (0, False),
]


@pytest.mark.parametrize("expression", EXPRESSIONS.strip().splitlines())
def test_functions_agree_with_numpy(expression, device):
    got = np.asarray(eval(expression, {"np": np, "xp": t, "x": t.asarray(CUBE, device=device)}))
    wanted = np.asarray(eval(expression, {"np": np, "xp": np, "x": CUBE}))
    np.testing.assert_allclose(got, wanted, rtol=1e-10, strict=True)


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indexing_agrees_with_numpy(key, device):
    x, wanted = t.asarray(CUBE, device=device, copy=True), CUBE.copy()
    np.testing.assert_array_equal(np.asarray(x[key]), wanted[key], strict=True)
    wanted[key] = x[key] = np.arange(wanted[key].size).reshape(wanted[key].shape)
    np.testing.assert_array_equal(np.asarray(x), wanted)


@pytest.mark.parametrize(
    ("expression", "error", "words"),
    [
        ("x + t.ones(2)", ValueError, r"add: x \[3\] and y \[2\] do not broadcast"),
        ("x + 'a'", TypeError, "unsupported operand"),
        ("x + 2**70", OverflowError, "out of range"),
        ("x[3]", IndexError, "out of range"),
        ("x[[0, 3]]", IndexError, "out of range"),
        ("x[0.5]", IndexError, "integers or bools"),
        ("bool(x)", TypeError, "not one number"),
        ("t.asarray([[1], [2, 3]])", ValueError, "differ in length"),
        ("t.asarray([1, [2]])", ValueError, "differ in length"),
        ("t.asarray(300, dtype=t.uint8)", OverflowError, "300 is out of range for uint8"),
        ("t.asarray([float('nan')], dtype=t.int32)", OverflowError, "nan is out of range"),
        ("t.asarray(np.datetime64('2020'))", TypeError, "dates"),
        ("t.clip(t.astype(x, t.uint8), 300)", OverflowError, "300 is out of range"),
        ("t.asarray([None])", TypeError, "NoneType"),
        ("t.zeros(2**55)", MemoryError, "fill"),
        ("t.ones(2, device='gpu')", ValueError, "not 'gpu'"),
        ("t.ones(2, device='cuda:9')", RuntimeError, "9"),
        ("t.ops.cast(x, 'int9')", TypeError, "'int9' is no dtype"),
        ("t.call('nothing', x)", TypeError, "nothing"),
        ("t.Tape().watch(x)", ValueError, "with block"),
        ("t.Array.__neg__(None)", TypeError, ""),
    ],
)
def test_misuse_is_named(expression, error, words):
    with pytest.raises(error, match=words or None):
        eval(expression, {"np": np, "t": t, "x": t.arange(3)})


def test_any_op_runs_by_name_into_new_or_given_arrays(device):
    x = t.asarray([3.0, 1.0, 2.0], device=device)
    values, places = t.call("top_k", x, i=[2])
    assert (values.tolist(), places.tolist(), places.device) == ([3, 2], [0, 2], device)
    assert t.ops.cumsum(x, reverse=True, out=x) is x
    assert copy.deepcopy(x).tolist() == [6, 3, 2]
    assert (t.ones(3) + x).device == device


def test_arguments_go_by_name_and_in_the_order_that_users_expect(device):
    x = t.asarray([[1.0, 4.0], [3.0, 2.0]], device=device)
    assert t.call("top_k", x, k=1, axis=0, largest=False)[0].tolist() == [[1, 2]]
    assert t.ops.eye(2, k=1).tolist() == [[0, 1], [0, 0]]
    assert t.ops.cumsum(x, 1).tolist() == [[1, 5], [3, 5]]
    assert t.ops.cumprod(x, 0, True).tolist() == [[1, 1], [1, 4]]
    with pytest.raises(TypeError, match="axis must be given by name"):
        t.call("top_k", x, i=[1, 0])
    with pytest.raises(TypeError, match="no argument named 'dim'"):
        t.call("top_k", x, k=1, dim=0)


@pytest.mark.parametrize(
    ("values", "order", "norm"),
    [
        ([1e-300] * 100, 0.005, 1e100),
        ([1e300] * 10000, -0.01, 1e-100),
        ([1e-170, 1e170], 0.01, 1e170 * (1 + 10**-3.4) ** 100),
    ],
)
def test_a_norm_of_a_low_order_keeps_every_term_and_its_range(values, order, norm, device):
    got = t.ops.vector_norm(t.asarray(values, device=device), order, range(1))
    assert got.item() == pytest.approx(norm, rel=1e-11, abs=0)


def test_bools_are_clipped_as_the_integers_0_and_1(device):
    flags = t.asarray([True, False], device=device)
    assert t.clip(flags, 0, 0.5).tolist() == [False, False]
    assert t.clip(flags, 0.5, 7).tolist() == [True, True]
    with pytest.raises(OverflowError, match="out of range for bool"):
        t.clip(flags, -3, -2)


def test_assignment_by_arrays_reaches_through_a_view():
    x = t.zeros((2, 3))
    x.T[[0, 2], [1, 0]] = [[4, 5]]
    assert x.tolist() == [[0, 0, 5], [4, 0, 0]]


def test_a_norm_does_not_overflow_on_the_way():
    assert t.linalg.vector_norm(t.full(2, 300, dtype=t.float16), ord=3).item() == pytest.approx(378, abs=0.5)


def test_numpys_values_on_the_left_stay_on_the_tape():
    gradient = t.grad(lambda x: t.sum(np.sqrt(4.0) * x + (np.array([3.0, 4.0]) - x) ** 2))(t.ones(2))
    assert gradient.tolist() == [-2, -4]


def test_python_may_exit_while_a_daemon_thread_computes():
    program = """import threading, time, tandem
def work(x=tandem.ones(20000)):
    while True: x + x
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_floor_division_of_infinities_is_the_standards():
    x = t.asarray([math.inf, 1, 1])
    x //= t.asarray([2, -math.inf, 0.1])
    assert str(x) == "[inf -0.  9.]"


def test_special_functions_have_scipys_names():
    assert t.special.psi(1.0).item() == pytest.approx(-np.euler_gamma, rel=1e-15)
    assert t.special.zeta(2).item() == pytest.approx(math.pi**2 / 6, rel=1e-15)
    assert t.special.gammaincc(1, 2.0).item() == pytest.approx(math.exp(-2), rel=1e-14)
    assert t.special.log_expit(-800).item() == -800
    assert t.special.softmax([[0, 0], [0, 0]]).tolist() == [[0.25, 0.25]] * 2


def test_zeta_has_scipys_domain(device):
    x = t.asarray([-2.0, -1.0, 0.0, 0.5, 1.0], device=device)
    assert t.special.zeta(x).tolist() == pytest.approx([0, -1 / 12, -0.5, -1.4603545088095868, math.inf], rel=1e-15)
    assert math.isnan(t.special.zeta(0.5, 1.0).item())


def test_inverses_undo_their_functions(device):
    special, p = t.special, t.asarray([1e-200, 0.25], device=device)
    assert special.gammaincinv(1, p).tolist() == pytest.approx([1e-200, -math.log(0.75)], rel=1e-15, abs=0)
    assert special.gammainccinv(1, p).tolist() == pytest.approx([200 * math.log(10), math.log(4)], rel=1e-15)
    assert special.betaincinv(2, 1, p).tolist() == pytest.approx([1e-100, 0.5], rel=1e-15, abs=0)
    assert special.digammainv(-np.euler_gamma).item() == pytest.approx(1, rel=1e-15)


def test_multigammaln_refuses_what_scipy_does():
    assert t.special.multigammaln(1.5, 2).item() == pytest.approx(math.log(math.pi / 2), rel=1e-15)
    with pytest.raises(ValueError, match="a must be above"):
        t.special.multigammaln([3.0, 0.5], 2)


def test_gradients_keep_the_form_of_their_arguments(device):
    w = t.asarray([1.0, 2.0], device=device)
    loss = t.value_and_grad(lambda p, k: t.sum(p["w"] ** 2 * k) + p["b"][0] * p["w"][w > 1][0], (0, 1))
    value, (dp, dk) = loss({"w": w, "b": [3.0]}, 2.0)
    assert (value.item(), dp["w"].tolist(), dp["b"][0].item(), dk.item()) == (16, [4, 11], 2, 5)
    assert t.grad(t.grad(t.special.gammaln))(3.0).item() == pytest.approx(math.pi**2 / 6 - 1.25, rel=1e-14)
    with t.Tape() as tape:
        tape.watch(w)
        with t.Pause():
            constant = w * 5
        assert tape.gradient(w * constant, [w], seed=1)[0].tolist() == [5, 10]


def test_large_work_lets_other_threads_run():
    """With no switching by time, the other thread counts only while the lock is let go."""
    x, ticks, done = t.ones(2_000_000), [], threading.Event()

    def count():
        while not done.is_set():
            ticks.append(time.sleep(1e-5))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=count)
    thread.start()
    before = len(ticks)
    for _ in range(200):
        x + x
    after = len(ticks)
    done.set()
    thread.join()
    sys.setswitchinterval(interval)
    assert after > before


@pytest.mark.parametrize("k", [1024, 40_000])
def test_a_product_errs_no_more_than_numpys(k):
    random = np.random.default_rng(2)
    a, b = (random.standard_normal(shape, np.float32) for shape in ((96, k), (k, 96)))
    exact = a.astype(np.float64) @ b
    ours = np.asarray(t.asarray(a, device="cpu") @ t.asarray(b, device="cpu"))
    assert np.linalg.norm(ours - exact) <= np.linalg.norm(a @ b - exact)


def test_linear_takes_a_residual_only_with_a_bias():
    x = t.ones((1, 2))
    assert t.ops.linear(x, -x, 1, 0.5, "relu").tolist() == [[0.5]]
    with pytest.raises(TypeError, match="linear: takes residual only with bias"):
        t.ops.linear(x, x, residual=1)


def test_the_stubs_name_what_there_is():
    def names(body):
        found = {node.name for node in body if hasattr(node, "name")}
        methods = {node.targets[0].id for node in body if isinstance(node, ast.Assign)}
        return (found | methods) - {"__buffer__"}

    stub = ast.parse(Path(t.__file__).with_name("_core.pyi").read_text()).body
    assert names(stub) | {"version"} == {name for name in dir(t._core) if name[0] != "_"}
    for node in stub:
        if isinstance(node, ast.ClassDef) and node.name != "DType":
            actual = dir(getattr(t._core, node.name))
            assert {name for name in actual if name[0] != "_"} <= names(node.body) <= set(actual)
