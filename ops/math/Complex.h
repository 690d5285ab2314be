// Complex numbers as two lanes, with products and quotients whose parts neither cancel nor overflow on the way.
#pragma once

#include "Unbounded.h"
#include "elementary.h"

namespace tandem::math {

template <class V>
struct Complex {
  V re;
  V im;
};

template <class Mask, class V>
TND_INLINE Complex<V> select(Mask mask, Complex<V> yes, Complex<V> no) {
  return {select(mask, yes.re, no.re), select(mask, yes.im, no.im)};
}

namespace steps {

template <class V>
TND_INLINE auto isBounded(V x) {
  return abs(x) < constant<V>(kInfinity);
}
template <class V>
TND_INLINE auto isBounded(Complex<V> z) {
  return isBounded(z.re) && isBounded(z.im);
}
template <class V>
TND_INLINE auto isUnbounded(V x) {
  return abs(x) == constant<V>(kInfinity);
}

// The size of the larger part, or NaN if either is.
template <class V>
TND_INLINE V largerPartOf(Complex<V> z) {
  return select(abs(z.re) > abs(z.im) || isNan(z.re), abs(z.re), abs(z.im));
}

// The direction of an infinite number: 1 for each infinite part, and 0 for any other.
template <class V>
TND_INLINE Complex<V> directionOf(Complex<V> z) {
  return {copySign(select(isUnbounded(z.re), V(1), V(0)), z.re), copySign(select(isUnbounded(z.im), V(1), V(0)), z.im)};
}

// a b + c d within 1.5 ULP, by Kahan's method: a fused multiply-add recovers the rounding error of one product.
template <class V>
TND_INLINE V sumOfProducts(V a, V b, V c, V d) {
  const V rounded = c * d;
  return mulAdd(a, b, rounded) - mulAdd(-c, d, rounded);
}

// The same for finite numbers of any size. A product far below the other needs only to stay there.
template <class V>
TND_RARE Unbounded<V> unboundedSumOfProducts(V first, V second, V third, V fourth) {
  const auto a = Unbounded<V>::of(first);
  const auto b = Unbounded<V>::of(second);
  const auto c = Unbounded<V>::of(third);
  const auto d = Unbounded<V>::of(fourth);
  const V left = select(a.fraction * b.fraction == V(0), V(-8192), a.exponent + b.exponent);
  const V right = select(c.fraction * d.fraction == V(0), V(-8192), c.exponent + d.exponent);
  const V exponent = larger(left, right);
  const V least = constant<V>(-2 * kFractionBits<V> - 8);
  return {sumOfProducts(a.fraction * powerOfTwo(larger(left - exponent, least)), b.fraction,
                        c.fraction * powerOfTwo(larger(right - exponent, least)), d.fraction),
          exponent};
}

// Replaces the parts of `plain` that are not finite. An infinite operand follows the textbook formula.
template <class V>
TND_RARE Complex<V> mendedProduct(Complex<V> x, Complex<V> y, Complex<V> plain) {
  const Complex<V> careful{unboundedSumOfProducts(x.re, y.re, -x.im, y.im).value(),
                           unboundedSumOfProducts(x.re, y.im, x.im, y.re).value()};
  const Complex<V> textbook{x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  const Complex<V> mended = select(isBounded(x) && isBounded(y), careful, textbook);
  return {select(isBounded(plain.re), plain.re, mended.re), select(isBounded(plain.im), plain.im, mended.im)};
}

// A finite number over an infinite one is 0.
template <class V>
TND_RARE Complex<V> carefulQuotient(Complex<V> x, Complex<V> y) {
  const Unbounded<V> squares = unboundedSumOfProducts(y.re, y.re, y.im, y.im);
  const Complex<V> careful{(unboundedSumOfProducts(x.re, y.re, x.im, y.im) / squares).value(),
                           (unboundedSumOfProducts(x.im, y.re, -x.re, y.im) / squares).value()};
  const auto vanishes = isUnbounded(y.re) || isUnbounded(y.im);
  const Complex<V> u = select(vanishes, directionOf(y), y);
  const V scale = select(vanishes, V(0), V(1));
  const Complex<V> extreme{scale * x.re * u.re + scale * x.im * u.im, scale * x.im * u.re - scale * x.re * u.im};
  return select(isBounded(x) && isBounded(y), careful, extreme);
}

// Whether products of two such numbers, and their rounding errors, are normal or 0.
template <class V>
TND_INLINE auto isModerate(V x) {
  constexpr double kFar = kIsSingle<V> ? 0x1p38 : 0x1p400;
  return abs(x) < constant<V>(kFar) && (abs(x) > constant<V>(1 / kFar) || x == V(0));
}

}  // namespace steps

template <class V>
TND_INLINE Complex<V> operator*(Complex<V> x, Complex<V> y) {
  using namespace steps;
  const Complex<V> plain{sumOfProducts(x.re, y.re, -x.im, y.im), sumOfProducts(x.re, y.im, x.im, y.re)};
  return all(isBounded(abs(plain.re) + abs(plain.im))) ? plain : mendedProduct(x, y, plain);
}

/// x times the conjugate of y, over the square of y's size. A real y divides each part, also if it is 0.
template <class V>
TND_INLINE Complex<V> operator/(Complex<V> x, Complex<V> y) {
  using namespace steps;
  const auto isReal = y.im == V(0);
  const V divisor = select(isReal, y.re, mulAdd(y.re, y.re, y.im * y.im));
  const Complex<V> plain{select(isReal, x.re, sumOfProducts(x.re, y.re, x.im, y.im)) / divisor,
                         select(isReal, x.im, sumOfProducts(x.im, y.re, -x.re, y.im)) / divisor};
  const auto isPlain = isReal || (isModerate(x.re) && isModerate(x.im) && isModerate(y.re) && isModerate(y.im));
  return all(isPlain) ? plain : select(isPlain, plain, carefulQuotient(x, y));
}

/// z over its absolute value, and 0 for 0.
template <class V>
TND_INLINE Complex<V> sign(Complex<V> z) {
  using namespace steps;
  const V size = largerPartOf(z);
  const V scale = select(size > constant<V>(0x1p120), V(0.25), select(size < constant<V>(0x1p-60), V(0x1p60), V(1)));
  const auto hasOneInfinity = isUnbounded(size) && (isBounded(z.re) || isBounded(z.im));
  const Complex<V> scaled = select(hasOneInfinity, directionOf(z), Complex<V>{z.re * scale, z.im * scale});
  const V length = select(isNan(size), size, hypot(scaled.re, scaled.im));
  return select(size == V(0), Complex<V>{size, size}, Complex<V>{scaled.re / length, scaled.im / length});
}

}  // namespace tandem::math
