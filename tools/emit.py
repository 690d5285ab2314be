"""Fits and constants as C++ text."""

from collections.abc import Iterable

import mpmath as mp
from mpmath import mpf

from minimax import Function, fit

mp.mp.dps = 100


def literals(values: Iterable[mpf], bits: int = 53) -> str:
    return ", ".join(repr(float(v)) if bits == 53 else f"{float(v):.8e}F" for v in values)


def approximation(
    name: str,
    about: str,
    function: Function,
    xs: list[mpf],
    degrees: tuple[int, int],
    weight: Function | None = None,
    bits: int = 53,
) -> str:
    """One C++ function. Without a weight, the error is relative to `function`."""
    result = fit(function, xs, weight or (lambda x: 1 / function(x)), degrees, bits)
    above = f"polynomial(x, {literals(result.numerator, bits)})"
    below = f"polynomial(x, {literals(result.denominator, bits)})"
    returned, body = ("Ratio<V>", f"{{{above}, {below}}}") if degrees[1] else ("V", above)
    return (
        f"// {about}. Error {float(result.error):.1e}.\n"
        f"template <class V>\nTND_INLINE {returned} {name}(V x) {{ return {body}; }}\n"
    )


def constant(name: str, value: mpf, head_bits: int | None = None) -> str:
    """A double; or, with `head_bits`, a head of that many bits and what it leaves."""
    if head_bits is None:
        return f"inline constexpr double {name} = {float(value)!r};"
    with mp.workprec(head_bits):
        head = +value
    return constant(name, head) + "\n" + constant(name + "Low", value - head)


def table(name: str, about: str, values: Iterable[mpf]) -> str:
    return (
        f"// {about}.\nTND_INLINE double {name}(int i) {{\n"
        f"constexpr double kValues[] = {{{literals(values)}}};\nreturn kValues[i];\n}}\n"
    )
