// For n >= 2, polygamma(n, a) = (-1)^(n+1) (n! / a^(n+1)) sum((a / (a + k))^(n+1)). Powers are taken in Pairs, since
// they multiply an error by n, and the first factor carries its own exponent, since n! and a^n overflow long before it
// does.
#pragma once

#include "Pair.h"
#include "digamma.h"
#include "power.h"
#include "trigamma.h"

namespace tandem::math {
namespace steps {

// A positive Pair times 2^exponent.
template <class V>
struct Scaled {
  Pair<V> fraction;
  V exponent;

  TND_INLINE static Scaled of(Pair<V> value, V exponent = V(0)) {
    const V low = value.low / value.high;
    const Split<V> parts = split(value.high);
    return {{parts.fraction, low * parts.fraction}, exponent + parts.exponent};
  }

  TND_INLINE friend Scaled operator*(Scaled a, Scaled b) {
    const Pair<V> product = a.fraction * b.fraction;
    const Split<V> parts = split(product.high);
    return {{parts.fraction, product.low * parts.scale}, a.exponent + b.exponent + parts.exponent};
  }
};

template <class Mask, class V>
TND_INLINE Scaled<V> choose(Mask mask, Scaled<V> yes, Scaled<V> no) {
  return {select(mask, yes.fraction, no.fraction), select(mask, yes.exponent, no.exponent)};
}

template <class Mask, class V>
TND_INLINE Pair<V> choose(Mask mask, Pair<V> yes, Pair<V> no) {
  return select(mask, yes, no);
}

// start * base^n by repeated squaring.
template <class Number, class V>
TND_INLINE Number timesPower(Number start, Number base, V n) {
  for (;;) {
    const V half = floor(n * V(0.5));
    start = choose(n == half + half, start, start * base);
    if (!any(half > V(0))) return start;
    base = base * base;
    n = half;
  }
}

// sum((a / (a + k))^(n+1)) over k >= 0: term by term until a + k passes n + 11, then by Euler-Maclaurin. Before that
// point each term is under 1/e of the last or soon reaches it, so the loop is short for every n. With kWhole, n is an
// integer.
template <bool kWhole = true, class V>
TND_RARE V zetaSum(V n, Pair<V> a) {
  const V enough = n + V(11);
  Pair<V> sum{V(0), V(0)};
  V term = V(1);
  V at = a.high;
  auto running = at < enough;
  for (int k = 1; k < 64 && any(running); ++k) {
    const Pair<V> grown = exactSum(sum.high, select(running, term, V(0)));
    sum = {grown.high, sum.low + grown.low};
    Pair<V> next = exactSum(a.high, V(k));
    next.low = next.low + a.low;
    const Pair<V> ratio = a / next;
    if constexpr (kWhole) {
      term = select(running, timesPower(ratio, ratio, n).high, term);
    } else {
      term = select(running, timesExp(V(1), looseProduct(logPair(ratio), {n + V(1), V(0)})), term);
    }
    at = select(running, next.high, at);
    running = running && at < enough && term > V(0x1p-62);
  }
  const V inverse = V(1) / at;
  V series = V(fitted::bernoulliOverFactorial(12));
  TND_UNROLL
  for (int j = 11; j >= 1; --j) {
    const V growth = ((n + V(2 * j)) * inverse) * ((n + V(2 * j + 1)) * inverse);
    series = mulAdd(series, growth, V(fitted::bernoulliOverFactorial(j)));
  }
  const V tail = at / n + mulAdd(series, (n + V(1)) * inverse, V(0.5));
  return sum.high + select(at < enough, sum.low, mulAdd(term, tail, sum.low));
}

// sum * n! / a^(n+1), where past 18, n! = sqrt(2 pi n) (n / e)^n exp(stirling(n)).
template <class V>
TND_RARE V timesLeadingTerm(V sum, V n, Pair<V> a) {
  const auto large = n > V(18);
  V factorial = V(1);
  for (int k = 2; k <= 18 && any(n >= V(k)); ++k) factorial = select(n >= V(k), factorial * V(k), factorial);
  const Pair<V> one{V(1), V(0)};
  const Scaled<V> scaledA = Scaled<V>::of(a);
  const Scaled<V> inverse{one / scaledA.fraction, -scaledA.exponent};
  Scaled<V> base = inverse;
  if (any(large)) {
    const V correction = exp(fitted::stirlingTail(V(1) / (n * n)) / n);
    factorial = select(large, sqrt(n) * V(fitted::kSqrtTwoPi) * correction, factorial);
    const Pair<V> overE = Pair<V>{n, V(0)} * Pair<V>{V(fitted::kInverseE), V(fitted::kInverseELow)};
    base = choose(large, inverse * Scaled<V>::of(overE), inverse);
  }
  const Scaled<V> factors = Scaled<V>::of({sum, V(0)}) * Scaled<V>::of({factorial, V(0)});
  const Scaled<V> result = timesPower(factors * inverse, base, n);
  return select(sum > V(0), timesPowerOfTwo(result.fraction.high, clamp(result.exponent, -1200, 1200)), V(0));
}

// For x < 0 the sum over x + k is the poles on both sides of x, less those beyond zero: with r the distance to the
// nearest, it is +-(zeta(|r|) +- zeta(1 - |r|)) -+ zeta(1 - x).
template <class V>
TND_RARE V polygammaFromTwo(V n, V x) {
  const auto odd = isOdd(n);
  const V parity = select(odd, V(1), V(-1));
  const auto negative = x < V(0);
  const V toPole = select(negative, x - rint(x), x);
  // Closer to a pole than this, every result overflows.
  const Pair<V> near{clamp(abs(toPole), 0x1p-400, kInfinity), V(0)};
  V sum = zetaSum(n, near);
  V beyondZero = V(0);
  if (any(negative)) {
    const Pair<V> far = exactSum(V(1), select(negative, -near.high, V(0)));
    const Pair<V> ratio = near / far;
    sum = select(negative, mulAdd(parity * timesPower(ratio, ratio, n).high, zetaSum(n, far), sum), sum);
    const Pair<V> mirrored = exactSum(V(1), abs(x));
    beyondZero = select(negative, timesLeadingTerm(zetaSum(n, mirrored), n, mirrored), V(0));
  }
  const V poles = timesLeadingTerm(sum, n, near);
  const V signedPoles = select(odd, poles, copySign(poles, -toPole));
  const V result = select(poles == V(kInfinity), signedPoles, signedPoles - beyondZero);
  const auto undefined = isNan(toPole) || (negative && toPole == V(0) && !odd);
  return select(undefined, V(kNaN), select(x == V(kInfinity), parity * V(0), result));
}

template <class V>
TND_OUT_OF_LINE V polygammaOfZero(V x) {
  return digamma(x);
}

// For double lanes, where digamma is one term among others. Near its negative roots the error is absolute.
template <class V>
TND_OUT_OF_LINE V digammaAsTerm(V x) {
  return digammaDouble<true, false>(x);
}

}  // namespace steps

/// The nth derivative of digamma, or NaN for a negative or fractional n. For 2 <= n < 2^48 it is within 1 ULP in
/// float32 and 8 ULP in float64; for even n and x < 0, that is of the nearest pole's term if it is larger than the
/// result.
template <class V>
TND_INLINE V polygamma(V n, V x) {
  V result = constant<V>(kNaN);
  if (any(n == V(0))) result = select(n == V(0), steps::polygammaOfZero(x), result);
  if (any(n == V(1))) result = select(n == V(1), trigamma(x), result);
  const auto higher = n >= V(2) && n == floor(n) && n < constant<V>(kInfinity);
  if (!any(higher)) return result;
  const V order = select(higher, n, V(2));
  if constexpr (kIsSingle<V>) {
    return select(higher, narrow(steps::polygammaFromTwo(widen(order), widen(x))), result);
  } else {
    return select(higher, steps::polygammaFromTwo(order, x), result);
  }
}

}  // namespace tandem::math
