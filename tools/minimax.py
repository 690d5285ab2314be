"""Weighted minimax fits of polynomials and ratios of polynomials, in high precision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mpmath as mp
from mpmath import mpf

Function = Callable[[mpf], mpf]

POINTS = 160
ITERATIONS = 24


@dataclass(frozen=True)
class Fit:
    """Coefficients from the constant term up, and the largest weighted error at the sample points."""

    numerator: list[mpf]
    denominator: list[mpf]
    error: mpf


def interval(low: mpf, high: mpf) -> list[mpf]:
    """Chebyshev points, which crowd at the ends as the extrema of the error do."""
    return [low + (high - low) * (1 - mp.cospi((i + mpf(1) / 2) / POINTS)) / 2 for i in range(POINTS)]


def half_line(start: mpf, middle: mpf) -> list[mpf]:
    """Points from `start` to infinity, half of them within `middle` of the start."""
    return [start + middle * t / (1 - t) for t in interval(mpf(0), mpf(1))]


def _evaluate(coefficients: Sequence[mpf], x: mpf) -> mpf:
    return mp.polyval(list(coefficients)[::-1], x)


def _lawson(xs: list[mpf], ys: list[mpf], weights: list[mpf], powers: range, poles: int) -> tuple[list[mpf], list[mpf]]:
    """Lawson's reweighted least squares on P - y Q, divided each time by the previous Q."""
    rows = [[x**k for k in powers] + [-y * x**k for k in range(1, poles + 1)] for x, y in zip(xs, ys, strict=True)]
    emphasis = [mpf(1)] * len(xs)
    below = [(1 + abs(x)) ** poles for x in xs]
    solution: list[mpf] = []
    for iteration in range(ITERATIONS):
        scales = [mp.sqrt(e) * w / q for e, w, q in zip(emphasis, weights, below, strict=True)]
        columns = [[s * value for s, value in zip(scales, column, strict=True)] for column in zip(*rows, strict=True)]
        target = [s * y for s, y in zip(scales, ys, strict=True)]
        normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        solution = list(mp.lu_solve(normal, mp.matrix([mp.fdot(a, target) for a in columns])))
        below = [_evaluate([mpf(1), *solution[len(powers) :]], x) for x in xs]
        if iteration >= 3:
            errors = [
                abs(w * (mp.fdot(r, solution) - y) / q) for r, y, w, q in zip(rows, ys, weights, below, strict=True)
            ]
            largest = max(errors)
            emphasis = [e * error / largest for e, error in zip(emphasis, errors, strict=True)]
    return solution[: len(powers)], [mpf(1), *solution[len(powers) :]]


def _rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


def fit(function: Function, xs: list[mpf], weight: Function, degrees: tuple[int, int], bits: int = 53) -> Fit:
    """Minimises max |weight (P/Q - function)|, with coefficients of `bits` bits and Q(0) = 1.

    The first three coefficients of a polynomial are rounded one by one, and the rest refitted to make up for it.
    """
    ys = [function(x) for x in xs]
    weights = [abs(weight(x)) for x in xs]
    fixed: list[mpf] = []
    while True:
        remainders = [y - _evaluate(fixed, x) for x, y in zip(xs, ys, strict=True)]
        above, below = _lawson(xs, remainders, weights, range(len(fixed), degrees[0] + 1), degrees[1])
        if degrees[1] > 0 or len(fixed) == 3:
            break
        fixed.append(_rounded(above[0], bits))
    above = fixed + [_rounded(c, bits) for c in above]
    below = [_rounded(c, bits) for c in below]
    error = max(w * abs(_evaluate(above, x) / _evaluate(below, x) - y) for x, y, w in zip(xs, ys, weights, strict=True))
    return Fit(above, below, error)
