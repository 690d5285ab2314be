"""The fits for the float32 forms of digamma, trigamma and lgamma. Each is a small correction to exact terms."""

from collections.abc import Iterator

import mpmath as mp
from mpmath import mpf

from emit import approximation, constant
from minimax import half_line, interval

HALF = mpf(1) / 2


def gamma_family_in_float32() -> Iterator[str]:
    positive = half_line(mpf(0), mpf(2))
    yield approximation(
        "logTailAroundOneSingle",
        "(log(1 + x) - x) / x^2 for sqrt(1/2) <= 1 + x <= sqrt(2)",
        lambda x: (mp.log1p(x) - x) / x**2,
        interval(mp.sqrt(HALF) - 1, mp.sqrt(2) - 1),
        (8, 0),
        lambda x: x**2 / min(2 * abs(x), HALF),
        24,
    )

    # The formula needs 2 - centre to end in zero bits.
    centre = mp.nint(mp.findroot(mp.digamma, 1.46) * 2**21) / 2**21
    yield "// A point within 2^-22 of digamma's root, and digamma(1 + centre)."
    yield constant("kDigammaCentre", centre)
    yield constant("kDigammaPastCentre", mp.digamma(1 + centre), 24)
    yield ""
    yield approximation(
        "digammaTailSingle",
        "(digamma(1 + x) - digamma(1 + centre) - log(1 + (x - centre) / 2)) / (x - centre) for x >= 0",
        lambda x: (mp.digamma(1 + x) - mp.digamma(1 + centre) - mp.log1p((x - centre) / 2)) / (x - centre),
        positive,
        (3, 4),
        lambda x: (x - centre) / mp.digamma(x),
        24,
    )
    yield approximation(
        "trigammaShiftSingle",
        "1 / trigamma(1 + x) - x - 1/2 for x >= 0",
        lambda x: 1 / mp.psi(1, 1 + x) - x - HALF,
        positive,
        (2, 3),
        lambda x: mp.psi(1, 1 + x) ** 2 / mp.psi(1, x),
        24,
    )

    def divisor(u: mpf) -> mpf:
        return u * (u - 1) / mp.loggamma(1 + u)

    start, slope = mpf(109) / 64, mpf(37) / 64
    yield constant("kLgammaLineStart", start)
    yield constant("kLgammaLineSlope", slope)
    yield ""
    yield approximation(
        "lgammaBendSingle",
        "x (x - 1) / lgamma(1 + x) less that line, for -1/2 <= x <= 3",
        lambda u: divisor(u) - start - slope * u,
        interval(-HALF, mpf(3)),
        (5, 4),
        lambda u: 1 / divisor(u),
        24,
    )
    yield approximation(
        "stirlingRestSingle",
        "z (lgamma(z) - (z - 1/2) log(z) + z - log(2 pi) / 2) in x = 1 / z, for z >= 4",
        lambda x: (mp.loggamma(1 / x) + (1 / x - HALF) * mp.log(x) + 1 / x - mp.log(2 * mp.pi) / 2) / x,
        interval(mpf(0), mpf(1) / 4),
        (3, 0),
        lambda x: x / mp.loggamma(1 / x),
        24,
    )
