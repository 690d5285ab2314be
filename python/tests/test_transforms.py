"""Loops, batches and derivatives, beside plain loops and formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tandem as t

X = np.sin(np.arange(12.0)).reshape(4, 3)


def test_scan_carries_a_tree_and_stacks():
    def step(carry, x):
        return {"sum": carry["sum"] + x, "count": carry["count"] + 1}, (carry["sum"], None)

    last, (before, nothing) = t.scan(step, {"count": 0, "sum": t.zeros(3)}, t.asarray(X))
    assert_allclose(last["sum"], X.sum(0))
    assert_allclose(before, X.cumsum(0) - X, atol=1e-15)
    assert (int(last["count"]), nothing) == (4, None)


def test_a_loop_has_a_gradient_and_compiles():
    slope = t.compile(t.grad(lambda x: t.fori_loop(0, 5, lambda _, y: y * x, t.ones(3)).sum()))
    for row in X:
        assert_allclose(slope(t.asarray(row)), 5 * row**4)
    assert "3 replayed" in slope.explain()


def test_a_loop_of_no_steps_does_not_run_its_body():
    assert t.fori_loop(9, 2, lambda i, y: y + t.ones(3)[i], t.ones(2)).tolist() == [1, 1]


def test_a_carry_keeps_its_form():
    with pytest.raises(TypeError, match="must be nested"):
        t.scan(lambda carry, _: ([carry], None), {"a": t.ones(2)}, length=2)


def test_vmap_has_axes_and_gives_each_examples_gradient():
    slopes = t.vmap(t.grad(lambda w, x: (w @ x) ** 2), in_axes=(None, 1), out_axes=1)
    assert_allclose(slopes(t.asarray(X[:, 0]), t.asarray(X)), 2 * (X[:, 0] @ X) * X)


def test_derivatives():
    a, x, v = t.asarray(X), t.asarray(X[1]), t.asarray(X[2])

    def function(y):
        return t.sin(a @ y)

    wanted = np.cos(X @ X[1])[:, None] * X
    assert_allclose(t.jacobian(function)(x), wanted)
    assert_allclose(t.jvp(function, (x,), (v,))[1], wanted @ X[2])
    assert_allclose(t.vjp(function, x)[1](t.ones(4))[0], wanted.sum(0))
    curvature = t.compile(t.hessian(lambda y: function(y).sum()))
    for row in X:
        assert_allclose(curvature(t.asarray(row)), -(X.T * np.sin(X @ row)) @ X)
    assert "3 replayed" in curvature.explain()
