"""custom_vjp. Most rules here are deliberately not the true gradient, so that it shows whether they ran."""

import functools
import gc
import math
import types
import weakref

import numpy as np
import pytest

import tandem as xp


@xp.custom_vjp
def sine(x):
    return xp.sin(x)


sine.defvjp(lambda x: (sine(x), xp.cos(x)), lambda cosine, g: (2 * cosine * g,))


def test_the_rule_replaces_the_gradient_at_every_order(device):
    x = xp.asarray(0.5, device=device)
    assert sine(x).item() == pytest.approx(math.sin(0.5))
    assert xp.grad(sine)(x).item() == pytest.approx(2 * math.cos(0.5))
    assert xp.grad(xp.grad(sine))(x).item() == pytest.approx(-2 * math.sin(0.5))
    assert xp.grad(lambda a: sine(sine(a)))(x).item() == pytest.approx(4 * math.cos(math.sin(0.5)) * math.cos(0.5))
    assert xp.grad(sine)(x).device == x.device


def test_trees_keywords_none_and_arguments_without_a_gradient():
    @functools.partial(xp.custom_vjp, nondiff_argnums=(0,))
    def f(scale, pair, factor=3.0):
        return {"sum": scale(pair["a"] + pair["b"]) * factor, "count": xp.asarray(2)}

    f.defvjp(
        lambda *args: (f(*args), "kept"), lambda scale, note, g: ({"b": None, "a": scale(g["sum"]) * len(note)}, 0)
    )
    value, gradient = xp.value_and_grad(lambda p: f(lambda v: 10 * v, pair=p)["sum"])({"a": 1.0, "b": 2.0})
    assert (value.item(), gradient["a"].item(), gradient["b"].item()) == (90, 40, 0)


def test_both_functions_may_use_numpy():
    f = xp.custom_vjp(lambda x: xp.asarray(np.sinh(np.asarray(x))))
    f.defvjp(lambda x: (f(x), np.cosh(np.asarray(x))), lambda slope, g: (slope * np.asarray(g),))
    assert xp.grad(lambda x: xp.sum(f(x)))(xp.asarray([0.0, 1.0])).tolist() == pytest.approx([1, math.cosh(1)])


def test_an_identity_can_clip_its_gradient_alone():
    clip = xp.custom_vjp(lambda x: x)
    clip.defvjp(lambda x: (x, None), lambda _, g: (xp.clip(g, -1, 1),))
    assert xp.grad(lambda x: 5 * clip(x) + 7 * x)(1.0).item() == 8


def test_a_watched_array_that_is_no_argument_keeps_its_gradient():
    def loss(x, w):
        f = xp.custom_vjp(lambda a: a * w)
        f.defvjp(lambda a: (a * w, w), lambda kept, g: (100 * kept * g,))
        return f(x)

    assert [g.item() for g in xp.grad(loss, (0, 1))(2.0, 3.0)] == [300, 2]
    assert xp.grad(lambda w: xp.grad(loss)(2.0, w))(3.0).item() == 100
    for twice in (xp.grad(xp.grad(lambda a: loss(a, a))), xp.grad(lambda x: xp.grad(loss, 1)(x, 3.0))):
        with pytest.raises(TypeError, match="no second derivative"):
            twice(2.0)


def test_arguments_that_could_hide_an_array_are_refused():
    with pytest.raises(TypeError, match="not a SimpleNamespace"):
        xp.grad(lambda x: sine(types.SimpleNamespace(x=x)))(1.0)
    with pytest.raises(ValueError, match="count from 0"):
        xp.custom_vjp(xp.add, nondiff_argnums=(-1,))


def test_a_residual_that_is_changed_is_an_error_and_all_are_let_go():
    residuals = []
    f = xp.custom_vjp(lambda x: x)
    f.defvjp(lambda x: residuals.append(x + 1) or (x, residuals[-1]), lambda kept, g: (kept * g,))

    def spoiling(x):
        y = f(x)
        residuals[-1] += 1
        return y

    with pytest.raises(ValueError, match="was changed in place"):
        xp.grad(spoiling)(1.0)
    assert xp.grad(f)(1.0).item() == 2
    last = weakref.ref(residuals.pop())
    gc.collect()
    assert last() is None


@pytest.mark.parametrize(
    ("backward", "error", "words"),
    [
        (lambda _, g: 1 / 0, ZeroDivisionError, "division"),
        (lambda _, g: g, TypeError, "a tuple of 1 gradients"),
        (lambda _, g: None, TypeError, "not None"),
        (lambda _, g: (xp.ones(3),), ValueError, r"shape \(3,\) for an argument of shape \(\)"),
    ],
)
def test_a_faulty_rule_raises_its_own_error(backward, error, words):
    f = xp.custom_vjp(xp.exp)
    with pytest.raises(AttributeError, match="defvjp"):
        f(xp.asarray(1.0))
    f.defvjp(lambda x: (xp.exp(x), None), backward)
    with xp.profile(), pytest.raises(error, match=words):
        xp.grad(f)(1.0)


def test_a_check_names_the_function():
    @xp.custom_vjp
    def careless(x):
        return x

    careless.defvjp(lambda x: (x, x), lambda x, g: (g * x / x,))
    with xp.check_nans(), pytest.raises(FloatingPointError, match="careless: its gradient made a NaN"):
        xp.grad(careless)(0.0)
