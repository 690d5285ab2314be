// The gamma function, and functions of it that would cancel if they were made from lgamma. All are for double lanes.
#pragma once

#include "elementary.h"
#include "lgamma.h"
#include "polygamma.h"

namespace tandem::math {
namespace steps {

// What Stirling's formula leaves of lgamma(z), for z >= 3.
template <class V>
TND_INLINE V stirlingRest(V z) {
  const V inverse = V(1) / z;
  return inverse * fitted::stirlingTail(inverse * inverse);
}

template <class V>
TND_RARE V lgammaOutOfLine(V x) {
  return lgamma(x);
}

// lgamma(x + n) - lgamma(x) for x >= 10 and n >= 0. The two Stirling series are subtracted as a divided difference.
template <class V>
TND_INLINE V logPochOfLarge(V x, V n) {
  const V u = V(1) / x;
  const V v = V(1) / (x + n);
  V atU = V(0);
  V slope = V(0);
  TND_UNROLL
  for (int i = 9; i >= 0; --i) {
    slope = mulAdd(slope, v * v, atU * (u + v));
    atU = mulAdd(atU, u * u, V(fitted::stirlingSeries(i)));
  }
  const V ratio = n * u;
  const V growth = log1p(ratio);
  const V small = mulAdd(-ratio * v, mulAdd(slope, v, atU), select(ratio < V(0x1p-500), n, (x - V(0.5)) * growth) - n);
  return mulAdd(n, log(x) + growth, small - select(ratio < V(0x1p-500), V(0.5) * ratio, V(0)));
}

// zeta(x, q) for x > 1 and a positive q; or with kSlope, x zeta(x + 1, q), without the rounding of that sum.
template <bool kSlope, class V>
TND_RARE V zetaOfPositive(V x, Pair<V> q) {
  const V n = kSlope ? x : x - V(1);
  // Here the integral is all that counts, and the sum in units of its first term might overflow.
  const auto vast = q.high > V(0x1p100);
  const V sum = select(vast, V(1) / n, zetaSum<false>(n, select(vast, {V(1), V(0)}, q)));
  const Pair<V> order = select(vast, {n, V(0)}, kSlope ? exactSum(x, V(1)) : Pair<V>{x, V(0)});
  return timesExp(kSlope ? x * sum : sum, looseProduct(logPair(q), -order));
}

}  // namespace steps

/// gamma(x) times a moderate factor: the exponential of Stirling's formula in Pairs. An argument below 3 is moved up by
/// 4, and one below -1/2 is reflected.
template <class V>
TND_RARE V timesGamma(V moderate, V x) {
  const auto reflected = x < V(-0.5);
  const V z = atMost(select(reflected, -x, x), 200);
  const auto moved = z < V(3);
  const Pair<V> large = exactSum(z, select(moved, V(4), V(0)));
  const Pair<V> rest = exactOrderedSum(V(fitted::kLogSqrtTwoPi), steps::stirlingRest(large.high));
  Pair<V> logarithm = Pair<V>{large.high - V(0.5), large.low} * logPair(large) + -large +
                      Pair<V>{rest.high, rest.low + V(fitted::kLogSqrtTwoPiLow)};
  if (any(moved)) {
    const Pair<V> product = exactSum(z, V(1)) * exactSum(z, V(2)) * exactSum(z, V(3)) * Pair<V>{abs(z), V(0)};
    logarithm = select(moved, logarithm + -logPair(product), logarithm);
  }
  V factor = copySign(V(1), x);
  if (any(reflected)) {
    const V r = x - rint(x);
    const V sine = select(r == V(0), V(kNaN), select(isOdd(rint(x)), -r, r) * fitted::sinc(r * r));
    factor = select(reflected, V(1) / (z * sine), factor);
  }
  return select(abs(x) < V(0x1p-60), moderate / x,
                timesExp(moderate * factor, select(reflected, -logarithm, logarithm)));
}

/// lgamma(x + n) - lgamma(x). Both arguments are moved up to 10, by a product that is kept as its excess over 1.
template <class V>
TND_RARE V logPoch(V x, V n) {
  // Between two poles it is the limit: the same product of integers, with their signs changed.
  x = select(x <= V(0) && x + n <= V(0) && x == floor(x) && n == floor(n), V(1) - x - n, x);
  const auto [end, endLow] = exactSum(x, n);
  const V size = abs(n);
  V start = select(n < V(0), end, x);
  const auto direct =
      !(start > V(0) && start + size < V(kInfinity)) || (start < V(10) && (size >= V(10) || size > start * V(0x1p60)));
  V excess = V(0);
  for (auto low = !direct && start < V(10); any(low); low = low && start < V(10)) {
    const V term = size / start;
    excess = select(low, mulAdd(excess, term, excess + term), excess);
    start = select(low, start + V(1), start);
  }
  V result = (steps::logPochOfLarge(start, size) - log1p(excess)) * copySign(V(1), n);
  if (any(direct)) {
    // Near a pole, the rounding of x + n matters.
    const V correction = steps::digammaAsTerm(end) * endLow;
    const V difference = steps::lgammaOutOfLine(end) - steps::lgammaOutOfLine(x);
    result = select(direct, select(abs(correction) < V(kInfinity), difference + correction, difference), result);
  }
  return select(n == V(0) && !isNan(x), V(0),
                select(x == V(kInfinity) && size < V(kInfinity) && size > V(0), copySign(x, n), result));
}

/// log|B(a, b)|.
template <class V>
TND_INLINE V lbeta(V a, V b) {
  // Where two poles cancel it is the limit, |B(1 - a - b, b)| for a b above 0.
  const auto cancels = a == floor(a) && b == floor(b) && a + b <= V(0) && (a > V(0) || b > V(0));
  const V mirrored = V(1) - (a + b);
  a = select(cancels && a < V(0), mirrored, a);
  b = select(cancels && b < V(0), mirrored, b);
  const V small = select(a < b, a, b);
  const V large = select(a < b, b, a);
  const auto both = small >= V(10);
  V result = V(0);
  if (!all(both)) result = steps::lgammaOutOfLine(small) - logPoch(large, small);
  if (!any(both)) return result;
  const V growth = log1p(small / large);
  const V rests = steps::stirlingRest(small) + steps::stirlingRest(large) - steps::stirlingRest(small + large);
  const V lesser = mulAdd(V(-0.5), log(large), V(fitted::kLogSqrtTwoPi) + rests);
  const V stirling = mulAdd(V(0.5) - small, log1p(large / small), mulAdd(-large, growth, lesser));
  return select(both, select(large == V(kInfinity), -large, stirling), result);
}

/// Hurwitz's sum of (q + k)^-x. For q < 0 the terms below zero are a difference of two such sums. With kSlope it is the
/// derivative by q.
template <bool kSlope = false, class V>
TND_RARE V zeta(V x, V q) {
  const auto valid = x > V(1) && abs(q) < V(kInfinity) && (q > V(0) || (x == floor(x) && q != floor(q)));
  const V order = select(valid, atMost(x, 0x1p900), V(2));
  const auto negative = valid && q < V(0);
  const V below = select(negative, floor(q), V(0));
  V result = steps::zetaOfPositive<kSlope>(order, exactSum(select(valid, q, V(1)), -below));
  if (any(negative)) {
    const V mirrored = select(negative, -q, V(1));
    const V terms = steps::zetaOfPositive<kSlope>(order, exactSum(mirrored, below + V(1))) -
                    steps::zetaOfPositive<kSlope>(order, exactSum(mirrored, V(1)));
    result = select(negative, result + select(isOdd(kSlope ? order + V(1) : order), -terms, terms), result);
  }
  const auto pole = (x == V(1) && !isNan(q)) || (x > V(1) && q <= V(0) && q == floor(q) && q > V(-kInfinity));
  result = select(valid, result, select(pole, V(kInfinity), select(x > V(1) && q == V(kInfinity), V(0), V(kNaN))));
  return kSlope ? -result : result;
}

}  // namespace tandem::math
