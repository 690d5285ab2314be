// The smaller tail of a beta or gamma distribution, as the kernel times a sum. That is
// - a uniform asymptotic expansion, within three standard deviations of the mean if the parameters are large;
// - otherwise DiDonato and Morris's continued fraction, whose length is then bounded for all parameters;
// - plus a power series if a parameter is tiny, as the tail beyond x is then the smaller one even for an x near the
// end.
#pragma once

#include "betaKernel.h"

namespace tandem::math::steps {

// The lower tail of a beta distribution, in terms that stay finite for the gamma distribution's two tails. Its lower
// tail is the limit of a vast b, with b x as its x. Its upper one has a vast a, with its shape as b.
template <class N>
struct LowerTail {
  using V = LaneOf<N>;

  N a, x, y, gap;
  // b x and (a + b) x.
  N bx, totalX;

  TND_INLINE static LowerTail of(const BetaPoint<N>& at, MaskOf<N> upper) {
    const N gap = select(upper, -at.gap, at.gap);
    if (at.isGamma) {
      const N a = select(upper, number<N>(V(kVast)), atMostVast(at.a));
      const V x = select(upper, V(1), V(0));
      return {a, number<N>(x), number<N>(V(1) - x), gap, select(upper, at.a, at.x), select(upper, a, at.x)};
    }
    const N a = atMostVast(select(upper, at.b, at.a));
    const N x = select(upper, at.y, at.x);
    const N bx = select(upper, at.a, at.b) * x;
    return {a, x, select(upper, at.x, at.y), gap, bx, mulAdd(a, x, bx)};
  }
};

// Steed's method sums a continued fraction's differences, so that the small ones need no Pairs.
template <class N>
struct FractionState {
  using V = LaneOf<N>;

  LowerTail<N> of;
  V n;
  N inverse;
  N difference;
  N sum;
};

// Adds differences until they are below `least`. No arguments need half of the steps that are allowed.
template <class N>
TND_OUT_OF_LINE void advance(FractionState<N>& state, const LaneOf<N>& least) {
  using V = LaneOf<N>;
  const LowerTail<N>& of = state.of;
  N inverse = state.inverse;
  N difference = state.difference;
  N sum = state.sum;
  V n = state.n;
  auto running = magnitude(difference) > least;
  TND_KEEP_ROLLED
  for (int step = 0; step < 200 && any(running); ++step) {
    const N before = of.a + mulAdd(n, V(2), V(-1));
    const N after = before + V(2);
    const N both = number<N>(V(1)) / (before * after);
    const N overBefore = both * after;
    const N shared = (of.bx - of.x * n) * n * overBefore;
    const N above = (of.a + (n - V(1))) * overBefore * (of.totalX + of.x * (n - V(1))) * shared;
    const N below = mulAdd((of.a + n) * (both * before), of.gap + of.y * n + (n + V(1)), shared + n);
    const N scaled = above * inverse;
    const N next = number<N>(V(1)) / (below + scaled);
    const N nextDifference = -(scaled * difference * next);
    // Only the pass in Pairs has to leave each lane where it stopped.
    inverse = kHasPairs<N> ? select(running, next, inverse) : next;
    difference = kHasPairs<N> ? select(running, nextDifference, difference) : nextDifference;
    n = kHasPairs<N> ? select(running, n + V(1), n) : n + V(1);
    sum = select(running, sum + nextDifference, sum);
    running = running && magnitude(nextDifference) > least;
  }
  state = {of, n, inverse, difference, sum};
}

// a times the tail over the kernel. Three terms of the series come first, which moves the mean above x.
template <class N>
TND_OUT_OF_LINE N continuedFraction(const LowerTail<N>& of, const LaneOf<N>& tolerance) {
  using V = LaneOf<N>;
  N head = number<N>(V(0));
  N term = number<N>(V(1));
  TND_KEEP_ROLLED
  for (int k = 0; k < 3; ++k) {
    head = head + term;
    term = term * ((of.totalX + of.x * V(k)) / (of.a + V(k + 1)));
  }
  const LowerTail<N> moved{of.a + V(3), of.x, of.y, of.gap + of.y * V(3), of.bx, of.totalX + of.x * V(3)};
  const N first = (moved.a + V(1)) / (moved.gap + V(1));
  FractionState<N> state{moved, V(1), first / moved.a, term * first, mulAdd(term, first, head)};
  const V least = magnitude(state.sum) * tolerance;
  if constexpr (kHasPairs<N>) {
    advance(state, least * V(0x1p49));
    FractionState<CoarseOf<N>> rest{
        {coarse(moved.a), coarse(moved.x), coarse(moved.y), coarse(moved.gap), coarse(moved.bx), coarse(moved.totalX)},
        state.n,
        coarse(state.inverse),
        coarse(state.difference),
        number<CoarseOf<N>>(V(0))};
    advance(rest, least);
    return state.sum + refined<N>(rest.sum);
  } else {
    advance(state, least);
    return state.sum;
  }
}

// The parameters from which the uniform expansion is used, and the deviance up to which.
inline constexpr double kExpansionFrom = 36;
inline constexpr double kExpansionReach = 4.5;

// The tail over the kernel. With w^2 / 2 the deviance, the tail is an integral of exp(-w^2 / 2) g(w) from z on, and
// each power of w in g has a known integral. g is w / u, for the distance u from the mean in standard deviations, and
// its series follows from u u' = w (1 + skew u - bend u^2).
template <class N>
TND_OUT_OF_LINE N uniformExpansion(const BetaPoint<N>& at, const BetaKernel<N>& kernel, const MaskOf<N>& upper) {
  using V = LaneOf<N>;
  using Coarse = CoarseOf<N>;
  const N ofA = kernel.deviation / at.a;
  const N ofB = at.isGamma ? number<N>(V(0)) : kernel.deviation / at.b;
  const V side = select(upper, V(1), V(-1));
  const N skew = (ofA - ofB) * side;
  const N bend = ofA * ofB;
  // The root has no derivative at 0.
  const N z = select(leading(kernel.deviance) < V(0x1p-140), at.gap * (ofA + ofB) * -side,
                     squareRoot(kernel.deviance + kernel.deviance));
  const N mills = millsRatio(z);

  constexpr int kTerms = kHasPairs<N> ? 26 : kIsDual<N> ? 13 : 10;
  Coarse u[kTerms + 2];
  u[1] = number<Coarse>(V(1));
  // The coefficients n - 1 and n of u^2, and the integrals of w^(n - 2) and w^(n - 1).
  Coarse squares[] = {number<Coarse>(V(0)), number<Coarse>(V(0)), u[1]};
  Coarse integrals[] = {coarse(mills), u[1]};
  Coarse power = u[1];
  Coarse small = squares[0];
  for (int n = 1; n <= kTerms; ++n) {
    const Coarse square = (coarse(skew) * u[n] - coarse(bend) * squares[1]) * V(2.0 / (n + 2));
    Coarse inner = n % 2 == 0 ? u[n / 2 + 1] * u[n / 2 + 1] * V(0.5) : squares[0];
    for (int i = 2; 2 * i < n + 2; ++i) inner = mulAdd(u[i], u[n + 2 - i], inner);
    u[n + 1] = square * V(0.5) - inner;
    squares[1] = squares[2];
    squares[2] = square;
    if (n == 1) continue;
    power = power * coarse(z);
    const Coarse integral = power + integrals[0] * V(n - 1);
    integrals[0] = integrals[1];
    integrals[1] = integral;
    if (n > 2) small = mulAdd(mulAdd(coarse(bend), u[n - 1], u[n + 1] * V(n + 1)), integral, small);
  }
  const N large = (skew * skew + bend * V(3)) * (z + mills) - skew * V(4);
  return (mills + large / number<N>(V(12)) + refined<N>(small)) / kernel.deviation;
}

// For a tiny a: the probability from `x` up to the point of `to`, over the kernel there. It integrates the binomial
// series.
template <class N>
TND_OUT_OF_LINE N integralUpTo(const LowerTail<N>& to, const N& x, const N& end, const MaskOf<N>& wanted) {
  using V = LaneOf<N>;
  const N one = number<N>(V(1));
  const Normalized<N> from = normalized(x);
  const Normalized<N> until = normalized(end);
  const N logRatio = LogRatio<N>::of(from, until, x - end).value();
  const N ratio = from.fraction / until.fraction * powerOfTwo(larger(from.power - until.power, V(-500)));
  N sum = -(logRatio * expSlope(to.a * logRatio));
  N ratioPower = one - to.a * sum;
  N term = one;
  N binomial = one;
  auto running = wanted;
  TND_KEEP_ROLLED
  for (int n = 1; n < 100 && any(running); ++n) {
    term = select(running, term * (to.x * V(n) - to.bx) / number<N>(V(n)), number<N>(V(0)));
    ratioPower = ratioPower * ratio;
    binomial = binomial + term;
    sum = sum + term * (one - ratioPower) / (to.a + V(n));
    running = magnitude(term) > V(kHasPairs<N> ? 0x1p-72 : 0x1p-50);
  }
  return sum / (binomial * to.y);
}

template <class N>
struct BetaTail {
  InLogarithms<N> kernel;
  InLogarithms<N> value;
  MaskOf<N> isUpper;
};

// `tolerance` bounds the relative error that cutting the fraction short leaves in either tail. A tail whose logarithm
// is below `negligible` may come out as 0.
template <class N>
TND_OUT_OF_LINE BetaTail<N> betaTail(const BetaPoint<N>& given, double tolerance, double negligible = -kInfinity) {
  using V = LaneOf<N>;
  const V a = leading(given.a);
  const V b = given.isGamma ? V(kInfinity) : leading(given.b);
  const V least = smaller(a, b);
  // Above the mean of small parameters, the lower tail's fraction is still the shorter.
  const V slack = select(least >= V(kExpansionFrom), V(0), V(3));
  auto upper = mulAdd(slack, given.isGamma ? V(1) : leading(given.y) - leading(given.x), leading(given.gap)) < V(0);
  const auto wasUpper = upper;
  const auto isTiny = least < V(0x1p-10) && select(upper, b, a) == least;

  BetaPoint<N> at = given;
  BetaKernel<N> kernel = betaKernel(at);
  const InLogarithms<N> givenKernel = kernel.value;
  N end = at.x;
  if (any(isTiny)) {
    end = number<N>(at.isGamma ? V(3) : V(3) / (larger(a, b) + V(6)));
    const N rest = -end + V(1);
    at.x = select(isTiny, select(upper, rest, end), at.x);
    at.y = select(isTiny, select(upper, end, rest), at.y);
    at.gap = select(isTiny, at.isGamma ? at.a - at.x : at.a * at.y - at.b * at.x, at.gap);
    kernel = betaKernel(at);
    upper = (upper && !isTiny) || (!upper && isTiny);
  }

  if (all(leading(kernel.value.exponent) < V(negligible)))
    return {givenKernel, {number<N>(V(0)), V(0), number<N>(V(0))}, upper};

  const auto isCentral = least >= V(kExpansionFrom) && leading(kernel.deviance) < V(kExpansionReach);
  const LowerTail<N> lower = LowerTail<N>::of(at, upper);
  N sum = lower.a;
  if (!all(isCentral)) {
    // The other tail may be as small as this share of it.
    const V share = clamp(leading(lower.a), 0x1p-10, 1) * select(leading(lower.gap) < V(0), V(1.0 / 32), V(1));
    sum = continuedFraction(lower, select(isCentral, V(kInfinity), share * V(tolerance)));
  }
  const Normalized<N> divisor = normalized(lower.a);
  sum = sum / divisor.fraction;
  if (any(isTiny)) {
    const N integral = integralUpTo(LowerTail<N>::of(at, wasUpper), select(wasUpper, given.y, given.x), end, isTiny);
    sum = select(isTiny, sum + integral * powerOfTwo(larger(divisor.power, V(-500))), sum);
  }
  if (any(isCentral)) sum = select(isCentral, uniformExpansion(at, kernel, upper), sum);
  const V power = kernel.value.power - select(isCentral, V(0), divisor.power);
  return {givenKernel, {kernel.value.factor * sum, power, kernel.value.exponent}, upper};
}

}  // namespace tandem::math::steps
