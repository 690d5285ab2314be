"""Times everyday lines of Python beside NumPy and PyTorch, to find cliffs. Run it through `./dev bench sweep`."""

import argparse
import functools
import re
import statistics
import time
import timeit
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.spatial
import torch

import tandem
from sweep_cases import SIZES, Case, cases

SAMPLE_SECONDS = 0.004
MEDIAN_TARGET = 1.3
USUAL_TARGET, USUAL_SHARE = 0.8, 0.95
WORST_TARGET = 0.5
LIST_LENGTH = 5000

# Each copies, so that a line that writes changes only its own library's array.
CONVERTERS: dict[str, tuple[Any, Callable[[Any], Any]]] = {
    "Tandem": (tandem, tandem.array),
    "NumPy": (np, np.array),
    "PyTorch": (torch, torch.tensor),
}


@functools.cache
def values(side: int, dtype: str) -> dict[str, Any]:
    random = np.random.default_rng(0)
    x, y = random.uniform(-50, 50, (side, side)), random.uniform(1, 50, (side, side))
    x = (
        x / 8
        if dtype.startswith("float")
        else np.abs(x)
        if dtype.startswith("u")
        else x * np.dtype(dtype).itemsize ** 3
    )
    x, y = x.astype(dtype), y.astype(dtype)
    v = x.ravel()
    return {
        **{"x": x, "y": y, "v": v, "w": y.ravel(), "s": np.sort(v), "t": v.reshape(-1, 2), "few": v[:100]},
        **{"i": random.permutation(side)[: side // 2], "j": random.permutation(side)[: side // 2], "b": y[: side // 2]},
        **{"p": random.integers(0, v.size, v.size // 4), "c": random.integers(0, 4, v.size)},
        **{"m": random.random(x.shape) < 0.5, "r": random.random(side) < 0.5},
        "nan": np.where(np.arange(x.size).reshape(x.shape) % 10 == 0, np.nan, x).astype(np.result_type(dtype, "f2")),
    }


def namespace(case: Case, library: str, code: str) -> dict[str, Any]:
    module, convert = CONVERTERS[library]
    given = values(SIZES[case.size], case.dtype)
    names = set(re.findall(r"\w+", code))
    space: dict[str, Any] = {name: convert(array) for name, array in given.items() if name in names}
    for name in {"x", "y"} & names:
        if case.layout == "transposed":
            space[name] = convert(np.ascontiguousarray(given[name].T)).T
        elif case.layout == "strided":
            space[name] = convert(np.repeat(given[name], 2, 1))[:, ::2]
    if names & {"scalars", "numbers", "numpy_rows", "rows"}:
        rows = list(given["v"][: 8 * LIST_LENGTH].reshape(-1, 8))
        scalars = given["v"][:LIST_LENGTH]
        space |= {
            "scalars": list(scalars),
            "numbers": scalars.tolist(),
            "numpy_rows": rows,
            "rows": list(map(convert, rows)),
        }
    return space | {"xp": module, "scipy": scipy, "rng": None if module is torch else module.random.default_rng(0)}


def result_of(code: str, space: dict[str, Any]) -> list[Any]:
    """What the line gives, or else the array that it writes."""
    try:
        result = eval(code, space)
    except SyntaxError:
        exec(code, space)
        result = None
    result = space[re.findall(r"\b[xv]\b", code)[0]] if result is None else result
    return [np.asarray(part, np.float64) for part in (result if isinstance(result, tuple) else (result,))]


def check(case: Case, ours: list[Any], theirs: list[Any]) -> None:
    """Sums of float16 may overflow or round in a peer."""
    for got, wanted in zip(ours, theirs, strict=True):
        is_close = (
            got.shape == wanted.shape and np.isclose(got, wanted, rtol=2e-2, atol=1e-2, equal_nan=True).mean() > 0.9
        )
        if case.line.is_compared and not is_close and np.isfinite(wanted).all():
            raise SystemExit(f"{case.title}: Tandem disagrees with its peer")


def wait_until_idle() -> None:
    """A library's threads spin for a while after its call, and would take the cores from the next one."""
    for _ in range(500):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def sample(timer: timeit.Timer, calls: int) -> float:
    """The first calls wake the library's threads."""
    wait_until_idle()
    if calls > 1:
        timer.timeit(1 + calls // 8)
    return timer.timeit(calls) / calls


def measure(case: Case, rounds: int) -> dict[str, float]:
    line = case.line
    codes = {"Tandem": line.code, "NumPy": line.in_numpy or line.code, "PyTorch": line.in_torch or line.code}
    absent = {"NumPy": line.in_numpy == "-", "PyTorch": line.in_torch is None}
    timers, calls = {}, {}
    results: list[list[Any]] = []
    for library, code in codes.items():
        if absent.get(library):
            continue
        space = namespace(case, library, code)
        if len(results) < 2:
            results.append(result_of(code, space))
        timers[library] = timeit.Timer(code, "x = globals().get('x')", globals=space)
        first = timers[library].timeit(1)
        again = first if first > 10 * SAMPLE_SECONDS else timers[library].timeit(1)
        # One short call is mostly the timer's own time.
        again = timers[library].timeit(200) / 200 if again < 1e-5 else again
        calls[library] = max(1, int(SAMPLE_SECONDS / again))
    check(case, *results)
    times: dict[str, list[float]] = {library: [] for library in timers}
    for done in range(rounds):
        for library, timer in timers.items():
            peers = [min(seconds) for name, seconds in times.items() if name != "Tandem" and seconds]
            # A peer that takes three times as long as the other is not timed again.
            if done == 0 or library == "Tandem" or min(times[library]) < 3 * min(peers):
                times[library].append(sample(timer, calls[library]))
    return {library: statistics.median(seconds) for library, seconds in times.items()}


def summarise(ratios: dict[Case, float]) -> None:
    print("\n| kind | rows | median | from 0.8 up | worst | which is |\n|---|---|---|---|---|---|")
    kinds = {case.kind: [other for other in ratios if other.kind == case.kind] for case in ratios}
    for kind, rows in {**kinds, "all": list(ratios)}.items():
        found, worst = [ratios[row] for row in rows], min(rows, key=ratios.__getitem__)
        share = sum(ratio >= USUAL_TARGET for ratio in found) / len(found)
        which = f"`{worst.line.code}`, {worst.dtype}, {worst.layout}, {worst.size}"
        print(f"| {kind} | {len(rows)} | {statistics.median(found):.2f} | {share:.0%} | {min(found):.2f} | {which} |")
    print()
    for what, figure, target in (
        ("The median", statistics.median(found), MEDIAN_TARGET),
        (f"The share from {USUAL_TARGET} up", share, USUAL_SHARE),
        ("The worst", min(found), WORST_TARGET),
    ):
        print(f"{what} is {figure:.3f}, target {target}: {'holds' if figure >= target else 'MISSED'}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sweep", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the rows with this regular expression")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| row | Tandem, in microseconds | best peer | ratio |\n|---|---|---|---|")
    ratios = {}
    for case in cases():
        if re.search(options.pattern, case.title):
            times = measure(case, options.rounds)
            ours = times.pop("Tandem")
            best = min(times, key=times.__getitem__)
            ratios[case] = times[best] / ours
            print(
                f"| {case.title} | {ours * 1e6:.2f} | {times[best] * 1e6:.2f} {best} | {ratios[case]:.2f} |", flush=True
            )
    if not ratios:
        raise SystemExit(f"no row has {options.pattern!r}")
    summarise(ratios)


if __name__ == "__main__":
    main()
