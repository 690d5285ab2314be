"""Each piece of work in PyTorch."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from rows import LOGSPACE, SUM_AXES, Job, Row, Shape


def _summed_axes(shape: Shape, product: Shape) -> tuple[int, ...]:
    padded = (1,) * (len(product) - len(shape)) + shape
    return tuple(axis for axis, extent in enumerate(padded) if extent != product[axis])


def multiply_bp_job(library: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> Job:
    """The temporary for a product that is then summed is preallocated too."""
    x, y, gradient = inputs
    temporary = library.zeros_like(gradient)
    steps = []
    for factor, out in ((y, outputs[0]), (x, outputs[1])):
        axes = _summed_axes(tuple(out.shape), tuple(gradient.shape))
        steps.append(functools.partial(library.multiply, gradient, factor, out=temporary if axes else out))
        if axes:
            kept = out.reshape([n for axis, n in enumerate(gradient.shape) if axis not in axes])
            steps.append(functools.partial(library.sum, temporary, axes, out=kept))
    return lambda: [step() for step in steps]


def torch_job(row: Row, given: Sequence[Any], results: Sequence[Any]) -> Job:
    out = results[0]
    if row.work == "multiply_bp":
        return multiply_bp_job(torch, given, results)
    if row.work == "digamma_bp":
        return lambda: torch.polygamma(1, given[0], out=out).mul_(given[1])
    if row.work == "logspace":
        return functools.partial(torch.logspace, *LOGSPACE, out.numel(), out=out)
    if row.work == "copy":
        return functools.partial(out.copy_, given[0])
    if row.work in SUM_AXES:
        return functools.partial(torch.sum, given[0], SUM_AXES[row.work], keepdim=True, out=out)
    return functools.partial(getattr(torch, row.work), *given, out=out)
