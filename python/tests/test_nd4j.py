"""libnd4j's ops under the prefix "nd4j."."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path

import nd4j_array_cases  # noqa: F401
import nd4j_network_cases  # noqa: F401
import nd4j_recurrent_cases  # noqa: F401
import numpy as np
import pytest
from nd4j_cases import CASES, noise
from numpy.testing import assert_allclose

import tandem as t

NAMES = set(re.findall(r"F\((\w+)\)", (Path(__file__).parents[2] / "include/nd4j/opNames.h").read_text())) - {"F"}
REFUSALS = (TypeError, ValueError, IndexError, OverflowError, MemoryError)


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def run(case, inputs, device="cpu"):
    arrays = [x if isinstance(x, t.Array) else t.asarray(x, device=device) for x in inputs]
    results = t.call("nd4j." + case.name, *arrays, device=None if arrays else device, **case.arguments)
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def assert_results(results, wanted):
    for got, expected in zip(results, wanted, strict=True):
        assert_allclose(np.asarray(got.to_device("cpu")), expected, 1e-11, 1e-11, strict=True)


def gradient_name(case):
    names = NAMES & {case.name + suffix for suffix in ("_bp", "_grad", "Bp")}
    return names.pop() if names and case.d_out_at is not None else None


def gradient_case(case):
    """Returns the call of the case's gradient op, and the dOuts that it stands for."""
    name, at = gradient_name(case), len(case.inputs) if case.d_out_at == -1 else case.d_out_at
    outputs = case.wanted if case.name in ("lstmLayer", "dynamic_partition") else case.wanted[:1]
    is_of_sum = name.endswith("_grad")
    d_outs = [np.ones(np.shape(z)) if is_of_sum else noise(*np.shape(z)) for z in outputs]
    inputs = case.inputs if is_of_sum else [*case.inputs[:at], *d_outs, *case.inputs[at:]]
    arguments = case.arguments | ({"i": case.gradient_i} if case.gradient_i else {})
    static = case.static is True or [k + (k >= at) for k in case.static]
    return replace(case, name=name, inputs=inputs, arguments=arguments, static=static), d_outs


DIFFERENTIATED = [case for case in CASES if gradient_name(case)]
GRADIENTS = [gradient_case(case)[0] for case in DIFFERENTIATED]


def test_every_op_has_a_case():
    assert {case.name for case in CASES + GRADIENTS} | {"batchnorm_bp"} == NAMES


@each(CASES)
def test_an_op_gives_its_values_and_dtypes(case, device):
    assert_results(run(case, case.inputs, device), case.wanted)


@each(CASES)
def test_results_are_dense_and_share_nothing(case):
    inputs = [t.asarray(x, copy=True) for x in case.inputs]
    results = [np.asarray(z) for z in run(case, inputs)]
    for k, z in enumerate(results):
        assert z.flags.forc
        assert not any(np.may_share_memory(z, np.asarray(other)) for other in inputs + results[:k])


@each(DIFFERENTIATED)
def test_a_gradient_op_agrees_with_finite_differences(case, device):
    backward, d_outs = gradient_case(case)
    gradients = run(backward, backward.inputs, device)
    first = int(case.name.startswith("sparse"))
    for k, gradient in enumerate(gradients, first):
        if case.inputs[k].dtype.kind != "f":
            continue
        direction = noise(*case.inputs[k].shape)
        sides = [
            run(case, [x + step * direction if j == k else x for j, x in enumerate(case.inputs)])
            for step in (1e-6, -1e-6)
        ]
        slope = (
            sum((np.asarray(up - down) * d_out).sum() for up, down, d_out in zip(*sides, d_outs, strict=False)) / 2e-6
        )
        assert gradient.shape == direction.shape
        assert_allclose((np.asarray(gradient.to_device("cpu")) * direction).sum(), slope, 1e-5, 1e-6)


@each([case for case in CASES + GRADIENTS if case.inputs and case.static is not True])
def test_an_op_compiles(case):
    def function(*given):
        return run(case, [case.inputs[k] if k in case.static else x for k, x in enumerate(given)])

    compiled, inputs = t.compile(function), [t.asarray(x.copy()) for x in case.inputs]
    compiled(*inputs)
    changed = [x * 0.99 if x.dtype == t.float64 else x for x in inputs]
    assert_results(compiled(*changed), [np.asarray(z) for z in function(*changed)])
    assert "1 replayed" in compiled.explain()


@each(CASES + GRADIENTS)
def test_any_other_call_is_answered_or_refused(case):
    """It fails if an argument or a shape makes the op crash, hang or report a fault of its own."""
    calls = [(case, case.inputs[:k] + case.inputs[k + 1 :]) for k in range(len(case.inputs))]
    for k, x in enumerate(case.inputs):
        for other in (x.ravel()[:1].sum(), x[None], x.ravel(), x.ravel()[:0], x.T, x.astype(bool), -7 * x.astype(int)):
            calls.append((case, [*case.inputs[:k], other, *case.inputs[k + 1 :]]))
    given = case.arguments.get("i", [])
    for k in range(len(given)):
        for others in (
            given[:k],
            *([*given[:k], value, *given[k + 1 :]] for value in (0, -7, 33, -(2**63), 2**63 - 1)),
        ):
            calls.append((replace(case, arguments=case.arguments | {"i": others}), case.inputs))
    for call in calls:
        with contextlib.suppress(*REFUSALS):
            run(*call)


def test_batchnorms_gradient_is_that_of_training():
    x, gain, d_out = (t.asarray(noise(*shape)) for shape in ((5, 3), (3,), (5, 3)))
    wanted = t.grad(lambda x: ((x - x.mean(0)) / t.sqrt(x.var(0) + 0.1) * gain * d_out).sum())(x)
    dx, d_mean, d_variance, _ = t.call("nd4j.batchnorm_bp", x, x.mean(0), x.var(0), gain, d_out, t=[0.1], i=[1, 0])
    assert_results([dx, d_mean, d_variance], [np.asarray(wanted), np.zeros(3), np.zeros(3)])


def test_matmul_adds_beta_times_its_output():
    x, y, z = noise(2, 3), noise(3, 4), noise(4, 2)
    out = t.call("nd4j.matmul", t.asarray(x), t.asarray(y), t=[2, 3], i=[0, 0, 1], out=t.asarray(z, copy=True))
    assert_results([out], [2 * (x @ y).T + 3 * z])
    assert_results([t.grad(lambda x: t.call("nd4j.matmul", x, t.asarray(y)).sum())(t.asarray(x))], [0 * x + y.sum(1)])


def test_svd_gives_s_u_and_v():
    s, u, v = t.call("nd4j.svd", t.asarray(x := noise(4, 3)), i=[0, 1, 16])
    assert_results([u * s @ v.T], [x])


def test_dropouts_p_is_the_chance_to_keep():
    z = t.call("nd4j.dropout", t.ones(10_000), t=[0.8], i=[3])
    assert_allclose(np.unique(z), [0, 1.25])
    assert abs(float(z.mean()) - 1) < 0.02
    assert_results([t.call("nd4j.dropout_bp", z, t.ones(10_000), t=[0.8], i=[3])], [np.asarray(z)])


def test_ops_differentiate_and_batch():
    x = noise(3, 2)
    assert_results([t.grad(lambda x: t.call("nd4j.cube_bp", x, x).sum())(t.asarray(x))], [9 * x * x])
    assert_results([t.vmap(lambda x: t.call("nd4j.multiply_bp", x, x, x)[0])(t.asarray(x))], [x * x])
    assert_results([t.vmap(lambda x: t.call("nd4j.bitcast", x, i=[10]))(t.asarray(x))], [x.view(np.int64)])


def test_arguments_have_names():
    assert t.call("nd4j.top_k", t.asarray([2, 1, 3]), k=2, sorted=False)[0].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("name", "shapes", "i", "message"),
    [
        ("maxpool2d", [(1, 1, 2, 2)], [], "no op named 'maxpool2d'; libnd4j's op of this name is 'nd4j.maxpool2d'"),
        ("top_k", [(3,)], [1, 0], "given by name.*'nd4j.top_k'"),
        ("pad", [(3,), (1, 2), ()], [0], "takes inputs.*'nd4j.pad'"),
        ("nd4j.resize_area", [], [], "no op named 'nd4j.resize_area'$"),
        ("nd4j.conv2d", [(1, 1, 2, 2)] * 2, [1], "nd4j.conv2d: needs the argument kW"),
        ("nd4j.conv2d", [(1, 1, 2, 2)] * 2, [3, 3, 1, 1, 0, 0, 1, 1, 0], r"the kernel is \[3,3\], but"),
        ("nd4j.maxpool2d", [(1, 1, 2, 2)], [1, 1, 0, 1, 0, 0, 1, 1, 0], "a stride must be from 1"),
        ("nd4j.relu_bp", [(2, 3), (3, 2)], [], r"dOut must have shape \[2,3\]"),
        ("nd4j.unsorted_segment_max", [(2,), (2,)], [1], "segment"),
    ],
)
def test_an_error_names_its_cause(name, shapes, i, message):
    with pytest.raises(REFUSALS, match=message):
        t.call(name, *(t.ones(shape) for shape in shapes), i=i)
