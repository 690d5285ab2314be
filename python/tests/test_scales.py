"""Results that are representable, though numbers of very different sizes meet on the way."""

import math

import numpy as np
import pytest

import tandem as t

E = math.e


@pytest.mark.parametrize("large", [1e3, 1e20, 1e200])
def test_the_exponential_of_a_stiff_matrix(large, device):
    a = t.asarray([[[-large, 0], [0, 1]], [[-large, large], [0, -1]], [[1, large], [1 / large, 1]]], device=device)
    wanted = [
        [[0, 0], [0, E]],
        [[0, large / (large - 1) / E], [0, 1 / E]],
        [[E * math.cosh(1), E * math.sinh(1) * large], [E * math.sinh(1) / large, E * math.cosh(1)]],
    ]
    np.testing.assert_allclose(t.linalg.matrix_exp(a).tolist(), wanted, rtol=1e-13)


def test_the_exponential_keeps_the_digits_of_what_decays():
    got = t.linalg.matrix_exp(t.asarray([[-50.0, 0], [0, -60]]))
    np.testing.assert_allclose(got.tolist(), [[math.exp(-50), 0], [0, math.exp(-60)]], rtol=1e-12)


@pytest.mark.parametrize("power", [1, -1])
def test_the_gradient_of_running_products_that_parts_of_the_row_would_take_out_of_range(power, device):
    x = t.asarray([2.0**-1000, 1, 2.0**700, 2.0**700], device=device) ** power
    gradient = t.grad(lambda a: t.cumprod(a)[-1])(x)
    assert gradient[1:].tolist() == [2.0 ** (400 * power), 2.0 ** (-300 * power), 2.0 ** (-300 * power)]


def test_the_gradient_of_a_low_norm_at_a_tiny_element(device):
    gradient = t.grad(lambda a: t.linalg.vector_norm(a, ord=0.5))(t.asarray([2.0**-800, 2.0**800], device=device))
    np.testing.assert_allclose(gradient.tolist(), [2.0**800, 1], rtol=1e-14)


@pytest.mark.parametrize("shape", [(3, 100), (3, 200_000), (70, 4000)])
@pytest.mark.parametrize("power", [-1000, -500, 500, 900])
def test_an_extreme_norm_among_ordinary_ones(shape, power):
    x = t.random.default_rng(0).normal(size=shape)
    scales = t.ones(shape[0])
    scales[-1] = 2.0**power
    for axis, rows in ((1, x), (0, x.T.copy())):
        wanted = t.linalg.norm(rows, axis=axis) * scales
        got = t.linalg.norm(rows * (scales[:, None] if axis == 1 else scales), axis=axis)
        np.testing.assert_allclose(got.tolist(), wanted.tolist(), rtol=1e-15)
