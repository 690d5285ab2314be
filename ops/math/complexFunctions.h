// The elementary functions of complex numbers, for lanes of doubles. Special values and branch cuts are those of C and
// the array API: on a cut, the sign of a zero chooses the side.
#pragma once

#include "Complex.h"
#include "Pair.h"
#include "exp.h"
#include "log.h"
#include "ops/math/formulas/Libm.h"

namespace tandem::math {
namespace steps {

inline constexpr double kHalfPi = 1.5707963267948966;
// Beyond this, a square may overflow, and 1 is lost beside it.
inline constexpr double kHuge = 0x1p500;

// The cosine and the sine of an angle.
template <class V>
TND_OUT_OF_LINE Complex<V> turnOf(V angle) {
  return {CosBase::apply(angle), SinBase::apply(angle)};
}

template <class V>
TND_OUT_OF_LINE V angleOf(V x, V y) {
  return Atan2Base::apply(y, x);
}

// Each factor times e^x 2^shift, where the power alone may be out of range. A factor of 0 stays 0, whatever x is.
template <class V>
TND_OUT_OF_LINE Complex<V> timesExp(Complex<V> factors, V x, double shift) {
  const auto [fraction, rounded] = expParts(clamp(x, -1500, 1500));
  const Unbounded<V> power{fraction, rounded - constant<V>(kRounder<V> - shift)};
  return {select(factors.re == V(0), factors.re, (power * factors.re).value()),
          select(factors.im == V(0), factors.im, (power * factors.im).value())};
}

// x^2 + y^2 + c, to full precision even if it cancels.
template <class V>
TND_INLINE V squaresPlus(V x, V y, V c) {
  const Pair<V> first = exactProduct(larger(abs(x), abs(y)), larger(abs(x), abs(y)));
  const Pair<V> second = exactProduct(smaller(abs(x), abs(y)), smaller(abs(x), abs(y)));
  const Pair<V> start = exactSum(first.high, c);
  const Pair<V> high = exactSum(start.high, second.high);
  const Pair<V> sum = accurateSum(Pair<V>{high.high, V(0)}, exactSum(start.low, high.low));
  return accurateSum(sum, exactSum(first.low, second.low)).high;
}

// The logarithm of e to base 2 or 10, or for any other kBase 1.
template <int kBase>
inline constexpr double kLogOfE = kBase == 2    ? fitted::kLog2E
                                  : kBase == 10 ? fitted::kLog10E
                                                : 1;

// The logarithm of z's absolute value, where `excess` is the square of that, less 1. It is used near the unit circle.
template <int kBase, class V>
TND_INLINE V logOfSize(Complex<V> z, V excess) {
  constexpr double kOfTwo = kBase == 2 ? 1 : kBase == 10 ? 0.3010299956639812 : fitted::kLn2;
  const V largest = largerPartOf(z);
  const V shift = select(largest > constant<V>(0x1p1000), V(2), select(largest < constant<V>(0x1p-1000), V(-60), V(0)));
  const V size = hypot(z.re * powerOfTwo(-shift), z.im * powerOfTwo(-shift));
  const auto isNear = size > V(0.5) && size < V(2);
  const V far = mulAdd(shift, V(kOfTwo), kBase == 2 ? log2(size) : kBase == 10 ? log10(size) : log(size));
  return any(isNear) ? select(isNear, log1p(select(isNear, excess, V(0))) * V(0.5 * kLogOfE<kBase>), far) : far;
}

// With `isSine`, sinh(x) cos(y) + i cosh(x) sin(y); and otherwise the same with sinh and cosh exchanged.
template <class V>
TND_OUT_OF_LINE Complex<V> hyperbolic(Complex<V> z, bool isSine) {
  const Complex<V> turn = turnOf(z.im);
  const V odd = sinh(z.re);
  const V even = cosh(z.re);
  const Complex<V> plain{(isSine ? odd : even) * turn.re, (isSine ? even : odd) * turn.im};
  const auto isPlain = abs(z.re) < V(700) && isBounded(z.im);
  if (all(isPlain)) return plain;
  const V sign = copySign(V(1), z.re);
  Complex<V> w =
      timesExp(Complex<V>{isSine ? sign * turn.re : turn.re, isSine ? turn.im : sign * turn.im}, abs(z.re), -1);
  // Where the angle is lost, an infinite size is still infinite, and a zero factor still gives 0.
  w.re = select(isUnbounded(z.re) && !isBounded(z.im), abs(z.re), w.re);
  V& ofOdd = isSine ? w.re : w.im;
  ofOdd = select(z.re == V(0), z.re, ofOdd);
  return select(isPlain, plain, w);
}

}  // namespace steps

template <class V>
TND_OUT_OF_LINE Complex<V> exp(Complex<V> z) {
  using namespace steps;
  const Complex<V> turn = turnOf(z.im);
  const V size = exp(z.re);
  const Complex<V> plain{size * turn.re, size * turn.im};
  const auto isPlain = abs(z.re) < V(700);
  if (all(isPlain)) return plain;
  const Complex<V> limit{size, select(size == V(0), size, constant<V>(kNaN))};
  return select(isPlain, plain, select(isUnbounded(z.re) && !isBounded(z.im), limit, timesExp(turn, z.re, 0)));
}

/// Near 0 the real part is expm1(x) cos(y) - 2 sin(y / 2)^2.
template <class V>
TND_OUT_OF_LINE Complex<V> expm1(Complex<V> z) {
  const Complex<V> power = exp(z);
  const Complex<V> half = steps::turnOf(z.im * V(0.5));
  const V fall = V(2) * half.im * half.im;
  const V near = mulAdd(expm1(z.re), V(1) - fall, -fall) + V(0);
  return {select(abs(z.re) < V(1), near, power.re - V(1)), power.im};
}

/// The logarithm to base 2 or 10, or for any other kBase the natural one.
template <int kBase, class V>
TND_OUT_OF_LINE Complex<V> logarithm(Complex<V> z) {
  const V angle = steps::angleOf(z.re, z.im);
  return {steps::logOfSize<kBase>(z, steps::squaresPlus(z.re, z.im, V(-1))), angle * V(steps::kLogOfE<kBase>)};
}

template <class V>
TND_OUT_OF_LINE Complex<V> log1p(Complex<V> z) {
  const Complex<V> moved{z.re + V(1), z.im};
  return {steps::logOfSize<0>(moved, steps::squaresPlus(z.re, z.im, z.re + z.re)), steps::angleOf(moved.re, moved.im)};
}

/// The larger part is the root of (|z| + |x|) / 2, and the other is y over twice that.
template <class V>
TND_OUT_OF_LINE Complex<V> sqrt(Complex<V> z) {
  using namespace steps;
  const V largest = largerPartOf(z);
  const V shift = select(largest > constant<V>(0x1p1000), V(1), select(largest < constant<V>(0x1p-900), V(-54), V(0)));
  const V scale = powerOfTwo(V(-2) * shift);
  const V root = sqrt((hypot(z.re * scale, z.im * scale) + abs(z.re * scale)) * V(0.5)) * powerOfTwo(shift);
  const V other = abs(z.im) / select(root == V(0), V(1), root + root);
  const auto isLeft = z.re < V(0);
  const Complex<V> w{select(isLeft, other, root), copySign(select(isLeft, root, other), z.im)};
  return select(isUnbounded(z.im), Complex<V>{abs(z.im), z.im}, w);
}

/// (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2), in which nothing cancels.
template <class V>
TND_OUT_OF_LINE Complex<V> tanh(Complex<V> z) {
  using namespace steps;
  const Complex<V> turn = turnOf(z.im);
  const V odd = sinh(clamp(z.re, -22, 22));
  const V divisor = mulAdd(odd, odd, turn.re * turn.re);
  Complex<V> w{odd * sqrt(mulAdd(odd, odd, V(1))) / divisor, turn.re * turn.im / divisor};
  if (const auto isFlat = abs(z.re) >= V(22); any(isFlat)) {
    const V tail = timesExp(Complex<V>{V(0), turn.re * turn.im}, V(-2) * abs(z.re), 2).im;
    const auto isLimit = isUnbounded(z.re);
    w = select(isFlat && (isLimit || isBounded(z.im)),
               Complex<V>{copySign(V(1), z.re), select(isLimit, copySign(V(0), z.im), tail)}, w);
  }
  return {select(z.re == V(0), z.re, w.re), select(z.im == V(0), z.im, w.im)};
}

/// asin(z), or with `isCosine` acos(z). Kahan's forms in the roots of 1 - z and 1 + z have no cancellation.
template <class V>
TND_OUT_OF_LINE Complex<V> inverseSine(Complex<V> z, bool isCosine) {
  using namespace steps;
  const Complex<V> below = sqrt(Complex<V>{V(1) - z.re, -z.im});
  const Complex<V> above = sqrt(Complex<V>{V(1) + z.re, z.im});
  const auto isHuge = abs(z.re) > constant<V>(kHuge) || abs(z.im) > constant<V>(kHuge);
  V height = asinh(abs(mulAdd(below.re, above.im, -below.im * above.re)));
  if (any(isHuge)) height = select(isHuge, logarithm<0>(z).re + constant<V>(fitted::kLn2), height);
  if (isCosine) {
    const V angle = angleOf(select(isHuge, z.re, above.re), select(isHuge, abs(z.im), below.re));
    return {select(z.re == V(0), constant<V>(kHalfPi), select(isHuge, angle, angle + angle)), copySign(height, -z.im)};
  }
  const V across = select(isHuge, abs(z.im), mulAdd(below.re, above.re, abs(below.im * above.im)));
  return {select(z.re == V(0), z.re, angleOf(across, z.re)), copySign(height, z.im)};
}

/// For x from 0 up it is log1p(4 x / ((1 - x)^2 + y^2)) / 4 + i atan2(2 y, 1 - x^2 - y^2) / 2.
template <class V>
TND_OUT_OF_LINE Complex<V> atanh(Complex<V> z) {
  using namespace steps;
  const V x = abs(z.re);
  const V y = z.im;
  const V gap = V(1) - x;
  const V divisor = mulAdd(gap, gap, y * y);
  // A tiny x would lose bits in the quarter.
  const V ratio = x / divisor;
  Complex<V> w{select(ratio < constant<V>(0x1p-60), ratio, V(0.25) * log1p(V(4) * ratio)),
               select(isNan(x), x, V(0.5) * angleOf(V(0) - squaresPlus(x, y, V(-1)), y + y))};
  const auto isAtPole = x == V(1) && abs(y) < constant<V>(1 / kHuge);
  const auto isHuge = x > constant<V>(kHuge) || abs(y) > constant<V>(kHuge);
  if (any(isAtPole || isHuge)) {
    const V half = hypot(V(0.5) * x, V(0.5) * y);
    const Complex<V> far{select(isUnbounded(half), V(0), V(0.25) * x / half / half),
                         select(isNan(y) || (isNan(x) && !isUnbounded(y)), x + y, copySign(constant<V>(kHalfPi), y))};
    const Complex<V> pole{V(0.5) * (constant<V>(fitted::kLn2) - log(abs(y))),
                          select(y == V(0), y, copySign(constant<V>(kHalfPi / 2), y))};
    w = select(isHuge, far, select(isAtPole, pole, w));
  }
  return {select(z.re == V(0), z.re, copySign(w.re, z.re)), w.im};
}

/// Whole exponents up to 100 in size are products, as in NumPy, and one half is a root. The rest is exp(y log(x)).
template <class V>
TND_OUT_OF_LINE Complex<V> pow(Complex<V> x, Complex<V> y) {
  using namespace steps;
  const Complex<V> one{V(1), V(0)};
  const auto isWhole = y.im == V(0) && y.re == floor(y.re) && abs(y.re) <= V(100);
  Complex<V> z = one;
  if (any(isWhole)) {
    Complex<V> base = x;
    auto isFirst = isWhole;
    for (V left = select(isWhole, abs(y.re), V(0)); any(left > V(0)); left = floor(left * V(0.5))) {
      const auto isOdd = left != V(2) * floor(left * V(0.5));
      z = select(isOdd, select(isFirst, base, z * base), z);
      isFirst = isFirst && !isOdd;
      base = base * base;
    }
  }
  // The power on the way to a reciprocal, or a square on the way to it, may have left the range.
  const V size = largerPartOf(z);
  const auto isProduct = isWhole && (y.re >= V(0) || size > constant<V>(0x1p-1000)) &&
                         (isBounded(size) || !isBounded(x) || (y.re >= V(0) && y.re <= V(2)));
  if (any(y.re < V(0))) z = select(y.re < V(0), one / z, z);
  if (all(isProduct)) return z;
  const auto isRoot = y.re == V(0.5) && y.im == V(0);
  if (any(isRoot)) z = select(isRoot, sqrt(x), z);
  if (all(isProduct || isRoot)) return z;
  const V ofZero = select(y.re > V(0), V(0), constant<V>(kNaN));
  const Complex<V> general = select(x.re == V(0) && x.im == V(0), Complex<V>{ofZero, ofZero}, exp(y * logarithm<0>(x)));
  return select(isProduct || isRoot, z, general);
}

}  // namespace tandem::math
