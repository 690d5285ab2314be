"""What has no right answer is an error: numbers that do not fit, and values that leave a tape's sight."""

import math
import pickle
import threading

import numpy as np
import pytest

import tandem as t

BEYOND_DOUBLES = 2**53 + 1


@pytest.mark.parametrize("key", [slice(None), [0, 1], [True, True], (Ellipsis, [1, 0])])
@pytest.mark.parametrize("value", [[300, 1], np.array([1, -1]), [np.int64(300), 1], math.nan, 256])
def test_a_write_never_narrows(device, key, value):
    x = t.ones(2, dtype=t.uint8, device=device)
    with pytest.raises((ValueError, OverflowError), match="out of range for uint8"):
        x[key] = value
    assert x.tolist() == [1, 1]


def test_a_numpy_scalar_does_not_narrow_either():
    for value in (np.int64(300), np.int32(-1), np.float32("nan")):
        with pytest.raises(ValueError, match="out of range for uint8"):
            t.full(2, value, dtype=t.uint8)


@pytest.mark.parametrize("key", [(0, 0), 0, [0], ([0], [0])])
def test_a_broadcast_view_is_read_only(device, key):
    x = t.ones(2, device=device)
    with pytest.raises(ValueError, match=r"read-only|overlaps itself"):
        t.broadcast_to(x, (3, 2))[key] = 5
    assert x.tolist() == [1, 1]


def test_an_argument_is_differentiated_once():
    with pytest.raises(ValueError, match="twice"):
        t.grad(lambda x, y: x * y, (1, -1))(1.0, 2.0)


def test_large_integer_arguments_are_exact(device):
    assert t.linspace(0, BEYOND_DOUBLES, 2, dtype=t.int64, device=device).tolist() == [0, BEYOND_DOUBLES]
    assert t.ops.pad(t.asarray([1], device=device), (1, 0), value=BEYOND_DOUBLES).tolist() == [BEYOND_DOUBLES, 1]
    assert t.ops.fill(1, BEYOND_DOUBLES, t.int64, device=device).tolist() == [BEYOND_DOUBLES]
    assert t.ops.fill(1, 1e18, t.int64).tolist() == [10**18] and t.ops.fill(1, 1e18).dtype == t.float32


def test_clip_stays_inside_its_bounds(device):
    x = t.asarray([0, 1, 5], dtype=t.uint8, device=device)
    assert t.clip(x, 0.5, 1.5).tolist() == [1, 1, 1]
    assert t.clip(x, t.asarray([-300]), t.asarray([400])).tolist() == [0, 1, 5]
    for bounds in ((t.asarray([300]), t.asarray([400])), (0.2, 0.8), (math.nan, None), (None, -1)):
        with pytest.raises((ValueError, OverflowError), match="clip"):
            t.clip(x, *bounds)


def test_ranks_and_norms_of_narrow_floats(device):
    assert int(t.linalg.matrix_rank(t.eye(128, dtype=t.bfloat16, device=device))) == 128
    x = t.linspace(0, 200, 100_000, dtype=t.float32, device=device)
    assert int(t.linalg.matrix_rank(t.stack([x, x * 0 + 1, x * 0.3], axis=1))) == 2
    with pytest.raises(ValueError, match="NaN"):
        t.linalg.matrix_rank(t.asarray([[1, 0], [0, math.nan]], device=device))
    assert float(t.linalg.vector_norm(t.ones(70_000, dtype=t.float16, device=device), ord=3)) == 41.21875
    tiny = t.full(100, 1e-30, dtype=t.float32, device=device)
    assert float(t.linalg.vector_norm(tiny, ord=0.04)) == pytest.approx(1e20, rel=1e-6)
    signs = t.asarray([[1.0, 1], [1, -1]], device=device)
    assert int(t.linalg.matrix_rank(signs * 1.7e308)) == 2
    inverse = t.linalg.pinv(t.astype(signs * 60_000, t.float16), rtol=t.asarray(1e-3, device=device))
    assert float(inverse[0, 0]) == pytest.approx(1 / 120_000, rel=0.01)


def test_threads_that_set_their_own_elements_lose_none(device):
    x = t.zeros((2, 400), device=device)

    def work(first):
        for i in range(first, 400, 2):
            x.T[[i], [0]] = 1

    threads = [threading.Thread(target=work, args=(first,)) for first in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert t.sum(x, axis=1).tolist() == [400, 0]


@pytest.mark.parametrize(
    "term",
    [
        lambda w: np.linalg.cond(t.diag(2 * w)),
        lambda w: math.exp(w[0]),
        lambda w: np.from_dlpack(w)[0],
        lambda w: np.array([w[0], w[1]]).sum(),
        lambda w: t.sum(t.linspace(w[0], w[1], 3)),
        lambda w: t.sum(t.arange(w[0], 5.0)),
        lambda w: t.sum(pickle.loads(pickle.dumps(w))),
        lambda w: t.linalg.vector_norm(t.ones(2), ord=w[1]),
        lambda w: t.sum(t.ops.clipbyvalue(w, 0, w[1])),
    ],
)
def test_a_followed_array_is_not_converted_in_silence(device, term):
    with pytest.raises((ValueError, BufferError), match=r"stop_gradient.*item\(\) or tolist\(\)"):
        t.grad(lambda w: t.sum(w) + term(w))(t.asarray([1.0, 2.0], device=device))


def test_the_ways_out_give_constants(device):
    def loss(w):
        constant = w[0].item() + w.tolist()[1] + np.asarray(t.stop_gradient(w)).sum() + int(w[0]) + len(f"{w[0]:.0f}")
        return t.sum(w) * constant

    assert t.grad(loss)(t.asarray([1.0, 2.0], device=device)).tolist() == [8, 8]
