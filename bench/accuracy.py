"""Draws the largest error of some float32 functions against their speed. Usage: accuracy.py BUILD_FOLDER"""

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import jax.scipy.special as jsp
import matplotlib.pyplot as plt
import mpmath as mp
import numpy as np
import scipy.special as sp
import torch

import tandem
from rows import Job
from timing import medians

SIZE = 1 << 20
JUDGED = 20_000
ROUNDS = 7
STYLES = {"Tandem": ("C0", "o"), "PyTorch": ("C3", "s"), "JAX": ("C2", "^"), "SciPy": ("0.4", "D")}

Function = Callable[..., Any]


@dataclass(frozen=True)
class Panel:
    title: str
    ranges: list[tuple[float, float]]
    """The inputs are log-uniform in a positive range, and otherwise uniform."""
    exact: Function
    functions: dict[str, Function]


def _slopes(in_tandem: Function, in_torch: Function, in_jax: Function) -> dict[str, Function]:
    """Each library's own gradient, with its forward pass."""

    def by_autograd(x: torch.Tensor) -> torch.Tensor:
        x = x.detach().requires_grad_()
        return torch.autograd.grad(in_torch(x).sum(), x)[0]

    return {
        "Tandem": tandem.grad(lambda x: tandem.sum(in_tandem(x))),
        "PyTorch": by_autograd,
        "JAX": jax.grad(lambda x: in_jax(x).sum()),
    }


def panels() -> list[Panel]:
    special = tandem.special
    positive = [(0.01, 100.0)]

    def named(*functions: Function) -> dict[str, Function]:
        return dict(zip(STYLES, functions, strict=True))

    return [
        Panel("digamma", positive, mp.digamma, named(special.digamma, torch.digamma, jsp.digamma, sp.digamma)),
        Panel("lgamma", positive, mp.loggamma, named(special.gammaln, torch.lgamma, jsp.gammaln, sp.gammaln)),
        Panel(
            "igamma",
            positive * 2,
            lambda a, x: mp.gammainc(a, 0, x, regularized=True),
            named(special.gammainc, torch.igamma, jsp.gammainc, sp.gammainc),
        ),
        Panel(
            "betainc",
            [*positive * 2, (0, 1)],
            lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
            {"Tandem": special.betainc, "JAX": jsp.betainc, "SciPy": sp.betainc},
        ),
        Panel(
            "gradient of digamma",
            positive,
            lambda x: mp.psi(1, x),
            _slopes(special.digamma, torch.digamma, jsp.digamma),
        ),
        Panel(
            "gradient of sigmoid",
            [(-20, 20)],
            lambda x: mp.sech(x / 2) ** 2 / 4,
            _slopes(special.expit, torch.sigmoid, jax.nn.sigmoid),
        ),
    ]


def _job(library: str, function: Function, inputs: list[Any]) -> Job:
    if library == "JAX":
        compiled, given = jax.jit(function), [jax.numpy.asarray(x) for x in inputs]
        return lambda: compiled(*given).block_until_ready()
    converters: dict[str, Function] = {"Tandem": tandem.asarray, "PyTorch": torch.from_numpy, "SciPy": np.asarray}
    return functools.partial(function, *map(converters[library], inputs))


def measure(panel: Panel) -> dict[str, tuple[float, float]]:
    """Each library's nanoseconds for an element, and its largest error in ULP where the result is a normal float."""
    random = np.random.default_rng(0)

    def draw(low: float, high: float) -> Any:
        return np.exp(random.uniform(np.log(low), np.log(high), SIZE)) if low > 0 else random.uniform(low, high, SIZE)

    inputs = [draw(*ends).astype("float32") for ends in panel.ranges]
    with mp.workdps(30):
        exact = np.array([float(panel.exact(*(mp.mpf(float(x[i])) for x in inputs))) for i in range(JUDGED)])
    is_normal = np.abs(exact) >= np.finfo("float32").smallest_normal
    ulp = np.spacing(np.abs(exact).astype("float32")).astype(float)
    jobs = {library: _job(library, function, inputs) for library, function in panel.functions.items()}
    times = medians(jobs, list(jobs)[1:], ROUNDS)
    points = {}
    for library, job in jobs.items():
        errors = np.abs(np.asarray(job())[:JUDGED] - exact) / ulp
        points[library] = times[library] * 1e9 / SIZE, float(errors[is_normal].max())
        print(f"| {panel.title} | {library} | {points[library][0]:.2f} | {points[library][1]:.3g} |", flush=True)
    return points


def main() -> None:
    chart = Path(sys.argv[1]) / "accuracy.svg"
    print("| function | library | ns per element | largest error in ULP |\n|---|---|---|---|")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tandem"})
    figure, grid = plt.subplots(2, 3, figsize=(9, 5.5), sharex=True, sharey=True, layout="constrained")
    for panel, axes in zip(panels(), grid.flat, strict=True):
        for library, point in measure(panel).items():
            color, marker = STYLES[library]
            axes.loglog(*point, color=color, marker=marker, markersize=8, linestyle="", label=library)
        axes.set_title(panel.title)
        axes.minorticks_off()
        axes.grid(color="0.92")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES))
    figure.supxlabel("ns per float32 element")
    figure.supylabel("largest error in ULP")
    figure.savefig(chart, metadata={"Date": None})
    print(f"\nThe chart is in {chart}.")


if __name__ == "__main__":
    main()
