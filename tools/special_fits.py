"""The fits for the error function, its inverse and the Bessel functions."""

import functools
from collections.abc import Iterator

import mpmath as mp
from mpmath import mpf

from emit import approximation, constant
from minimax import half_line, interval


def _erfcx(x: mpf) -> mpf:
    return mp.exp(x * x) * mp.erfc(x)


@functools.cache
def _erfc_inverse(t: mpf) -> mpf:
    """The y with erfc(y) = exp(-t^2)."""
    return mp.findroot(lambda y: mp.log(mp.erfc(y)) + t * t, t)


def _erfinv_ratio(w: mpf) -> mpf:
    x = mp.sqrt(mpf(9) / 16 - w)
    return mp.erfinv(x) / x


def error_functions() -> Iterator[str]:
    for suffix, near, far, centre, tail, farthest, bits in (
        ("Single", 6, (4, 5), (3, 3), (5, 5), 10.25, 24),
        ("", 12, (10, 11), (7, 7), (11, 12), 27.3, 53),
    ):
        yield approximation(
            "erfTail" + suffix,
            "erf(z) / z - 1 in x = z^2, for |z| <= 1",
            lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
            interval(mpf(0), mpf(1)),
            (near, 0),
            lambda x: mp.sqrt(x) / mp.erf(mp.sqrt(x)),
            bits,
        )
        yield approximation(
            "erfcxTail" + suffix,
            "1 / erfcx(x) - sqrt(pi) x for x >= 0",
            lambda x: 1 / _erfcx(x) - mp.sqrt(mp.pi) * x,
            half_line(mpf(0), mpf(2)),
            far,
            _erfcx,
            bits,
        )
        yield approximation(
            "erfcxExcess" + suffix,
            "The same, with an error that is relative to it",
            lambda x: 1 / _erfcx(x) - mp.sqrt(mp.pi) * x,
            half_line(mpf(0), mpf(2)),
            far,
            bits=bits,
        )
        yield approximation(
            "erfinvCentre" + suffix,
            "erfinv(z) / z - 1 in x = 9/16 - z^2, for |z| <= 3/4",
            lambda w: _erfinv_ratio(w) - 1,
            interval(mpf(0), mpf(9) / 16),
            centre,
            lambda w: 1 / _erfinv_ratio(w),
            bits,
        )
        yield approximation(
            "erfcinvTail" + suffix,
            f"t - erfcinv(exp(-t^2)) in x = t - 9/8, for sqrt(log 4) <= t <= {farthest}",
            lambda x: x + 1.125 - _erfc_inverse(x + 1.125),
            [mp.exp(t) - 1.125 for t in interval(mp.log(1.17), mp.log(farthest))],
            tail,
            lambda x: 1 / _erfc_inverse(x + 1.125),
            bits,
        )
    yield approximation(
        "logErfcSingle",
        "log(erfc(z)) in x = z - 1, for 1 <= z <= 4",
        lambda x: mp.log(mp.erfc(1 + x)),
        interval(mpf(0), mpf(3)),
        (6, 0),
        lambda x: mp.erfc(1 + x) + mpf("1e-5"),
        24,
    )


def _bessel_series(order: int, x: mpf) -> mpf:
    return mp.besseli(order, mp.sqrt(x)) / mp.sqrt(x) ** order


def _bessel_far(order: int, x: mpf) -> mpf:
    return mp.besseli(order, 1 / x) * mp.exp(-1 / x) / mp.sqrt(x)


def _bessel_gap(x: mpf) -> mpf:
    return (mp.besseli(0, x) - mp.besseli(1, x)) * mp.exp(-x)


def _bessel_slope(x: mpf) -> mpf:
    return _bessel_gap(x) - mp.besseli(1, x) * mp.exp(-x) / x


def bessel_slope() -> Iterator[str]:
    peak = mp.findroot(_bessel_slope, 1.5)
    yield constant("kBesselPeak", peak, 53)
    yield ""
    yield approximation(
        "besselI1SlopeNear",
        "The derivative of I1(x) exp(-x), over x - peak, for x <= 8",
        lambda x: _bessel_slope(x) / (x - peak),
        interval(mpf(0), mpf(8)),
        (10, 11),
    )


def bessels() -> Iterator[str]:
    yield from bessel_slope()
    yield approximation(
        "besselGapNear", "(I0(x) - I1(x)) exp(-x) for x <= 8", _bessel_gap, interval(mpf(0), mpf(8)), (10, 11)
    )
    yield approximation(
        "besselGapFar",
        "(I0(z) - I1(z)) exp(-z) z^(3/2) in x = 1 / z - 1/16, for z >= 8",
        lambda x: _bessel_gap(16 / (16 * x + 1)) / (x + mpf(1) / 16) ** mpf(1.5),
        interval(mpf(-1) / 16, mpf(1) / 16),
        (26, 0),
    )
    for order in (0, 1):
        yield approximation(
            f"besselI{order}Near",
            f"I{order}(z) / z^{order} in x = z^2, for z <= 8",
            functools.partial(_bessel_series, order),
            interval(mpf(0), mpf(64)),
            (15, 0),
        )
        yield approximation(
            f"besselI{order}Far",
            f"I{order}(z) exp(-z) sqrt(z) in x = 1 / z, for z >= 8",
            functools.partial(_bessel_far, order),
            interval(mpf(0), mpf(1) / 8),
            (22, 0),
        )
