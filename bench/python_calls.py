"""The cost of a small `x + y` from Python, beside NumPy's."""

import timeit
from functools import partial

import numpy as np

import tandem
from timing import medians

CALLS = 10000
TARGET = 1.1


def measure(rounds: int) -> bool:
    operands = {
        name: {"x": module.ones(8), "y": module.ones(8)} for name, module in (("Tandem", tandem), ("NumPy", np))
    }
    timers = {name: timeit.Timer("x + y", globals=given) for name, given in operands.items()}
    times = medians({name: partial(timer.timeit, CALLS) for name, timer in timers.items()}, [], rounds)
    ours, theirs = (times[name] * 1e9 / CALLS for name in timers)
    print(f"\nx + y on 8 elements from Python: Tandem {ours:.0f} ns, NumPy {theirs:.0f} ns.")
    holds = theirs / ours >= TARGET
    print(f"Ratio {theirs / ours:.2f}, target {TARGET}: {'holds' if holds else 'MISSED'}.")
    return holds
