"""Whole programs, eager and compiled, beside NumPy, PyTorch and jax.jit. Usage: programs.py [PATTERN]"""

import functools
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

import tandem as t
from program_cases import JAX, NUMPY, PROGRAMS, TANDEM, TORCH, Program
from timing import medians

EAGER_PEERS = ["NumPy", "PyTorch"]
ROUNDS = 7
# OpenBLAS's threads spin for this long after a product, which would slow whoever came next.
PAUSES = {"NumPy": 0.15, "JAX": 0.15}


def _first_two_calls(job: Callable[[], Any]) -> float:
    """Tandem traces in the first, and optimises in the second."""
    start = time.perf_counter()
    job()
    job()
    return time.perf_counter() - start


def _check(program: Program, results: dict[str, list[Any]]) -> None:
    for eager, compiled, peer in zip(results["eager"], results["compiled"], results["JAX"], strict=True):
        ours, theirs = np.asarray(eager), np.asarray(peer)
        if ours.tobytes() != np.asarray(compiled).tobytes():
            raise AssertionError(f"{program.title}: the compiled bits are not the eager ones")
        if np.linalg.norm(ours - theirs) > (1e-3 if program.dtype == "float32" else 1e-8) * np.linalg.norm(theirs):
            raise AssertionError(f"{program.title}: the result differs from JAX's")


def measure(program: Program) -> tuple[float, float, float]:
    """Prints a row, and returns its three ratios."""
    inputs = [x.astype(program.dtype) for x in program.inputs(np.random.default_rng(0))]
    libraries = {"eager": TANDEM, "PyTorch": TORCH} | ({} if program.needs_grad else {"NumPy": NUMPY})
    jobs: dict[str, Callable[[], Any]] = {
        name: functools.partial(program.work, library, *map(library.array, inputs))
        for name, library in libraries.items()
    }
    jobs["compiled"] = functools.partial(t.compile(functools.partial(program.work, TANDEM)), *map(TANDEM.array, inputs))
    jitted = functools.partial(jax.jit(functools.partial(program.work, JAX)), *map(JAX.array, inputs))
    jobs["JAX"] = lambda: jax.block_until_ready(jitted())
    jobs["eager"]()
    first = {name: _first_two_calls(jobs[name]) for name in ("compiled", "JAX")}
    _check(program, {name: jobs[name]() for name in ("eager", "compiled", "JAX")})

    times = medians(jobs, [], ROUNDS, PAUSES)
    best_eager = min(times[name] for name in EAGER_PEERS if name in times)
    ratios = (
        best_eager / times["eager"],
        min(best_eager, times["JAX"]) / times["compiled"],
        first["JAX"] / first["compiled"],
    )
    milliseconds = (f"{1e3 * value:.3g}" for value in (times["eager"], times["compiled"], best_eager, times["JAX"]))
    print("|", " | ".join([program.title, *milliseconds, *(f"{ratio:.2f}" for ratio in ratios)]), "|", flush=True)
    return ratios


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    chosen = [program for program in PROGRAMS if re.search(sys.argv[1] if len(sys.argv) > 1 else "", program.title)]
    if not chosen:
        sys.exit(f"no program's title matches {sys.argv[1]}")
    print(
        "| program | eager, ms | compiled | best eager peer | JAX | eager ratio | compiled ratio | first calls' ratio |"
    )
    print("|---" * 8 + "|")
    columns = zip(*map(measure, chosen), strict=True)
    targets = {"eager": (2.2, 1), "compiled": (1.7, 0.9), "first calls": (10, 0)}
    for (name, (for_mean, for_worst)), ratios in zip(targets.items(), columns, strict=True):
        mean, worst = statistics.geometric_mean(ratios), min(ratios)
        verdict = "holds" if mean >= for_mean and worst >= for_worst else "MISSED"
        wanted = f" (target {for_worst})" if for_worst else ""
        print(f"{name}: geometric mean {mean:.2f} (target {for_mean}), worst {worst:.2f}{wanted}: {verdict}")


if __name__ == "__main__":
    main()
