"""Compiled functions give the eager bits, and follow what changes between calls."""

import argparse
import collections
import dataclasses
import gc
import itertools
import pickle
import random
import re
import types
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tandem as t
from tandem import nn


def wavy(*shape, phase=0.0, dtype=t.float32):
    return t.asarray(np.sin(np.arange(np.prod(shape)) + phase).reshape(shape)).astype(dtype)


def bits(tree):
    if isinstance(tree, t.Array):
        return tree.dtype, tree.shape, np.asarray(tree.astype(t.complex128)).tobytes()
    if isinstance(tree, dict):
        return {key: bits(part) for key, part in tree.items()}
    return (type(tree), [bits(part) for part in tree]) if isinstance(tree, list | tuple) else (type(tree), tree)


def counts(compiled):
    """How many calls were traced, and how many replayed."""
    return tuple(map(int, re.search(r"(\d+) traced, (\d+) replayed", compiled.explain()).groups()))


def check(function, calls):
    compiled = t.compile(function)
    for arguments in calls:
        assert bits(compiled(*arguments)) == bits(function(*arguments))
    return counts(compiled)


Pair = collections.namedtuple("Pair", "first second")


@pytest.mark.parametrize("dtype", [t.float16, t.bfloat16, t.float32, t.float64])
def test_nested_arguments_and_results(dtype):
    def function(layer, xs, name):
        h = t.tanh(xs[0] @ layer["w"] + layer["b"]) * xs[1] - 0.1
        return {name: Pair(h, [h.sum(0), None, 3])}

    def arguments(phase):
        layer = {"w": wavy(5, 7, phase=phase, dtype=dtype), "b": wavy(7, dtype=dtype)}
        return layer, (wavy(9, 5, phase=phase, dtype=dtype), phase), "out"

    assert check(function, [arguments(0.3 * call) for call in range(4)]) == (1, 3)


def test_changing_numbers_do_not_retrace():
    def function(x, rate, step):
        return x * (rate / (1 - 0.9**step)) + step, rate * 2

    assert check(function, [(wavy(6), 0.1 * step, step) for step in range(1, 6)]) == (1, 4)


@pytest.mark.parametrize("dtype", [t.float16, t.bfloat16, t.float32, t.float64, t.int32])
def test_an_int_and_then_a_float(dtype):
    x = (wavy(60) * 9).astype(dtype)
    assert check(lambda x, n: x * n + n, [(x, n) for n in (1, 0.1, 3, 2051, 0.7, 1e-50, 2)])[1] >= 2


def test_numbers_go_where_plain_ones_do():
    assert check(lambda x, n: t.pad(x / np.sqrt(n), (n, 0)), [(wavy(3), n) for n in (1, 2, 1, 2)]) == (2, 2)


def test_a_change_to_an_arguments_container_is_refused():
    def rebind(weights):
        weights["w"] = weights["w"] - 1

    def update(weights):
        weights["w"] -= 1
        return weights

    weights = collections.OrderedDict(w=t.zeros(1))
    with pytest.raises(ValueError, match="changes a list or dict that is an argument"):
        t.compile(rebind)(weights)
    compiled = t.compile(update)
    assert [type(compiled(weights)) for _ in range(3)] == [collections.OrderedDict] * 3
    assert weights["w"].item() == -3


class Model:
    scale = None

    def __init__(self):
        self.layers, self.options, self.frozen = [wavy(3)], {}, set()
        self.flags, self.table = argparse.Namespace(rate=1), np.ones(2)
        self.front, self.back, self.count, self.source = wavy(3), wavy(3, phase=1), 0, itertools.count()
        self.random = random.Random(1)

    def __getitem__(self, at):
        return self.layers[at]

    def read(self, x):
        x = x * sum(self.layers) * self[0] * self.options.get("gain", 1) * (self.scale or 1) * self.flags.rate
        return x + ("w" in self.frozen) + float(self.table[0])

    def counted(self, x):
        count = self.count + 1
        self.count = count
        return x * count

    def swapped(self, x):
        self.front, self.back = self.back, self.front
        self.front += x
        return self.front + 0

    def fed(self, x):
        return x * next(self.source)

    def drawn(self, x):
        return x * self.random.random()


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.layers.append(wavy(3)),
        lambda model: model.options.update(gain=2),
        lambda model: setattr(model, "scale", 2),
        lambda model: setattr(model.flags, "rate", 2),
        lambda model: model.frozen.add("w"),
        lambda model: model.table.fill(2),
    ],
)
def test_a_change_to_anything_in_reach_is_seen(change):
    model, x = Model(), wavy(3, phase=2)
    compiled = t.compile(lambda x, given=model: given.read(x))
    before = [bits(compiled(x)) for _ in range(2)]
    change(model)
    assert bits(compiled(x)) == bits(model.read(x)) != before[1]
    assert counts(compiled) == (2, 1)


@pytest.mark.parametrize("method", [Model.counted, Model.swapped, Model.fed, Model.drawn])
def test_a_function_that_moves_its_own_state_on_is_not_replayed(method):
    compiled, own, plain = t.compile(method), Model(), Model()
    for _ in range(5):
        assert bits(compiled(own, wavy(3))) == bits(method(plain, wavy(3)))


def test_each_call_returns_objects_of_its_own():
    compiled = t.compile(lambda n: types.SimpleNamespace(next=n + 1))
    assert [compiled(n).next for n in range(4)] == [1, 2, 3, 4]


def test_an_index_out_of_range_is_an_index_error_in_a_replay_too():
    compiled = t.compile(lambda x, at: x[at])
    compiled(wavy(3), t.asarray([1]))
    with pytest.raises(IndexError, match="index 7"):
        compiled(wavy(3), t.asarray([7]))


def test_a_branch_on_a_number_has_a_trace_for_each_way():
    assert check(lambda x, n: x + n if n > 2 else x * n, [(wavy(6), n) for n in (1, 2, 3, 4, 1, 5)]) == (2, 4)


def test_a_number_that_is_a_shape_is_part_of_the_signature():
    assert check(lambda x, n: x.reshape(n, -1) * 2, [(wavy(6), n) for n in (2, 3, 2, 3)]) == (2, 2)


def test_what_the_function_captures_is_never_stale():
    scale, table, model = 2.0, wavy(4), types.SimpleNamespace(bias=wavy(4), sizes=[1])

    def function(x):
        return x * scale + table + model.bias * model.sizes[0]

    compiled, x = t.compile(function), wavy(4, phase=1)
    for change in range(10):
        if change == 2:
            table += 1
        elif change == 4:
            scale = 3.0
        elif change == 6:
            model.bias = model.bias + 1
        elif change == 8:
            model.sizes[0] = 5
        assert bits(compiled(x)) == bits(function(x))
    assert counts(compiled) == (4, 6)


def test_a_cache_is_filled_at_a_changing_offset():
    def step(cache, x, at):
        cache[:, at : at + 1] = x
        return nn.scaled_dot_product_attention(x, cache, cache, is_causal=True, query_offset=at)

    compiled, own, plain = t.compile(step), t.zeros((2, 8, 4), t.float32), t.zeros((2, 8, 4), t.float32)
    for at in range(8):
        x = wavy(2, 1, 4, phase=at)
        assert bits([compiled(own, x, at), own]) == bits([step(plain, x, at), plain])
    assert counts(compiled) == (1, 7)
    with pytest.raises(IndexError):
        t.compile(lambda x, at: x[at] + 1)(own, 2)


def test_an_offset_past_the_end_acts_as_it_does_eagerly():
    assert check(lambda x, at: x[at : at + 2] * 2, [(wavy(5), at) for at in (0, 1, 3, 4, 9, -3, -1, 2)])[1] >= 3


def test_overlapping_arguments():
    def shift(a, b):
        a += b * 2

    compiled = t.compile(shift)
    for _ in range(2):
        compiled(wavy(7), wavy(7))
    own, plain = wavy(8), wavy(8)
    for _ in range(3):
        compiled(own[1:], own[:-1])
        shift(plain[1:], plain[:-1])
    assert bits(own) == bits(plain)


def test_training_with_dropout_and_a_schedule():
    def train(wrap):
        weights = {"w": wavy(3, 5), "b": wavy(3)}
        adam, draws = t.optim.Adam(weights, lr=0.1), t.random.Generator(4)

        @wrap
        def step(x, labels):
            loss, gradients = t.value_and_grad(
                lambda w: nn.cross_entropy(nn.linear(nn.dropout(x, 0.3, generator=draws), w["w"], w["b"]), labels)
            )(weights)
            adam.step(gradients)
            return loss

        losses = []
        for number in range(6):
            adam.lr = 0.1 / (number + 1)
            losses.append(step(wavy(4, 5), t.asarray([0, 2, 1, number % 3])))
        return step, bits([losses, weights])

    step, got = train(t.compile)
    assert got == train(lambda function: function)[1]
    assert counts(step) == (1, 5)
    with pytest.raises((IndexError, ValueError), match="7"):
        step(wavy(4, 5), t.asarray([0, 2, 1, 7]))


def test_a_gradient_around_a_compiled_call():
    def function(x):
        return (t.sin(x) * x).sum()

    compiled = t.compile(function)
    for _ in range(3):
        compiled(wavy(5))
        assert bits(t.grad(compiled)(wavy(5))) == bits(t.grad(function)(wavy(5)))


@pytest.mark.parametrize("read", [float, bool, lambda x: x.tolist()])
def test_reading_a_value_names_the_op_and_the_remedy(read):
    with pytest.raises(ValueError, match=r"reduce_sum.*where"):
        t.compile(lambda x: read(x.sum()))(wavy(3))


def test_a_traced_array_is_not_shared_with_numpy():
    with pytest.raises(BufferError, match="reads the values of a traced array"):
        t.compile(lambda x: np.asarray(x.sum()))(wavy(3))


def test_shapes_that_depend_on_values():
    assert check(lambda x: (x[x > 0] * 2).sum(), [(wavy(9, phase=phase),) for phase in (0, 0, 1, 2, 3, 0)])[1] >= 1


def test_threads_share_a_function():
    def function(x):
        return t.exp(x * 0.5).sum(0) + x

    compiled, inputs = t.compile(function), [wavy(30, 1 + call % 3, phase=call) for call in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert bits(list(pool.map(compiled, inputs))) == bits(list(map(function, inputs)))


@t.compile
def doubled(x):
    """Twice x."""
    return x * 2


def test_it_is_an_ordinary_decorator():
    class Model:
        def __init__(self, bias):
            self.bias = bias

        @t.compile
        def __call__(self, x, *, scale=1):
            return x * scale + self.bias

    models = [Model(t.ones(2)), Model(t.zeros(2))]
    assert [model(t.ones(2), scale=3).tolist() for model in models * 2] == [[4, 4], [3, 3]] * 2
    assert (doubled.__name__, doubled.__doc__) == ("doubled", "Twice x.")
    assert pickle.loads(pickle.dumps(doubled)) is doubled


@dataclasses.dataclass(frozen=True)
class Settings:
    factor: object
    hidden: object = dataclasses.field(default=0, compare=False)


def test_equal_arguments_that_behave_differently_have_traces_of_their_own():
    def scaled(x, settings):
        return x * settings.factor + settings.hidden, x * settings.factor

    def by_key(x, table):
        return x * next(iter(table))

    x = t.arange(3)
    factors = [1, 1.0, True, 0.0, -0.0, 1 + 0j, 1]
    for function, arguments in (
        (scaled, [*map(Settings, factors), Settings(1, 5), Settings(1, x), Settings(1, x + 1)]),
        (by_key, [{factor: None} for factor in factors]),
        (by_key, [frozenset([factor]) for factor in factors]),
    ):
        compiled = t.compile(function)
        for argument in arguments * 2:
            assert bits(compiled(x, argument)) == bits(function(x, argument)), argument
    compiled = t.compile(scaled)
    for _ in range(3):
        compiled(x, Settings(2.5))
    assert compiled.explain().startswith("3 calls: 1 traced")


def test_an_optimiser_or_a_generator_that_holds_its_compiled_method_is_collected():
    class Trainer(t.optim.SGD):
        def act(self):
            self.step({"w": t.ones(2)})

    class Dice(t.random.Generator):
        def act(self):
            return self.normal(size=2)

    for make in (lambda: Trainer({"w": t.zeros(2)}), lambda: Dice(1)):
        owner = make()
        owner.fast = t.compile(owner.act)
        for _ in range(3):
            owner.fast()
        assert owner.fast.explain().startswith("3 calls: 1 traced")
        alive = weakref.ref(owner)
        del owner
        gc.collect()
        assert alive() is None
