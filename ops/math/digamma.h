#pragma once

#include "digammaRoots.h"
#include "log.h"

namespace tandem::math {
namespace steps {

template <class V>
TND_RARE V digammaOfExtremes(V x) {
  return select(abs(x) < V(1), V(-1) / x, log(x));
}

template <class V>
TND_INLINE V digammaNearRoot(V d) {
  const V tail = fitted::digammaNearRoot(d) * d;
  const V fromRootLow =
      mulAdd(tail, V(-2 * fitted::kDigammaRootLow), V(-fitted::kDigammaRootSlope * fitted::kDigammaRootLow));
  return mulAdd(d, V(fitted::kDigammaRootSlope), mulAdd(d, tail + V(fitted::kDigammaRootSlopeLow), fromRootLow));
}

// 1/r - pi cot(pi r) for |r| <= 1/2. Only its terms from r^5 on, which are in the low part, have a rounding error.
template <class V>
TND_INLINE Pair<V> cotLessPole(V r) {
  const Pair<V> square = exactProduct(r, r);
  const Pair<V> first = constantPair<V>(fitted::kTwoZetaOf2, fitted::kTwoZetaOf2Low);
  const Pair<V> second = looseProduct(square, constantPair<V>(fitted::kTwoZetaOf4, fitted::kTwoZetaOf4Low));
  const Pair<V> both = exactOrderedSum(first.high, second.high);
  const V tail = fitted::cotTail(square.high);
  const Pair<V> product = exactProduct(r, both.high);
  return {product.high,
          mulAdd(r, mulAdd(square.high * square.high, tail, both.low + (first.low + second.low)), product.low)};
}

// With z = |x|, digamma(x) = log(z + 1/2) + tail(z) - 1/x for x > 0; for x < 0, pi cot(pi x) takes the place of 1/x.
// The logarithm and the pole keep their rounding errors until the last sum, which leaves only the roots to other
// methods. Without kAnyX, every x must be between 2^-60 and 2^60. Without kNegativeRoots, the error near those is
// absolute.
template <bool kAnyX, bool kNegativeRoots = kAnyX, class V>
TND_INLINE V digammaDouble(V x) {
  const V z = kAnyX ? abs(x) : x;
  const Split<V> shifted = split(z + V(0.5));
  const LogParts<V> log = logParts(shifted.exponent, mulAdd(z, shifted.scale, mulAdd(V(0.5), shifted.scale, V(-1))));
  const V tail = fitted::digammaTail(z).value();
  const auto negative = x < V(0);
  const V toPole = kAnyX ? select(negative, x - rint(x), x) : x;
  const V pole = V(1) / toPole;
  const V large = log.whole - pole;
  // At a negative integer this has 0 * inf, which gives the NaN that is due.
  const V small = (log.rest + tail) + (mulAdd(pole, toPole, V(-1)) * pole + ((log.whole - large) - pole));
  V result = large + (log.f + small);

  if (kAnyX && any(negative)) {
    const Pair<V> cot = cotLessPole(toPole);
    const Pair<V> middle = exactSum(cot.high, log.f);
    result = select(negative, (large + middle.high) + ((small + middle.low) + cot.low), result);
    if constexpr (kNegativeRoots) {
      // Only these three terms have rounding errors, which count once the result is about as small as they are.
      const auto cancels = negative && abs(result) < V(2) * (abs(cot.low) + (tail - log.rest)) + V(0x1p-9);
      if (any(cancels)) result = digammaNearNegativeRoot(x, cancels, result);
    }
  }

  const V fromRoot = x - V(fitted::kDigammaRoot);
  const auto nearRoot = abs(fromRoot) < V(0.125);
  if (any(nearRoot)) result = select(nearRoot, digammaNearRoot(fromRoot), result);
  const auto ordinary = z > V(0x1p-60) && z < V(0x1p60);
  return !kAnyX || all(ordinary) ? result : select(ordinary, result, digammaOfExtremes(x));
}

// For a float32 x between 2^-100 and 2^30, in float32. With c a point beside the root,
//   digamma(x) = log(1 + (x - c) / 2) + (digamma(1 + c) - 1/x) + (x - c) tail(x).
// Each term vanishes at c, and the last is under 1% of the sum. The large parts of the first two are added without
// error, and their rounding errors join the small parts.
template <class V>
TND_INLINE V digammaSingleOfPositive(V x) {
  const V tail = fitted::digammaTailSingle(x).value();
  V small = mulAdd(x - constant<V>(fitted::kDigammaCentre), tail, constant<V>(fitted::kDigammaPastCentreLow));

  // 1 + (x - c) / 2 = 2^k (1 + f).
  const V shift = constant<V>(2 - fitted::kDigammaCentre);
  const auto k = exponentBits(x + shift, 2 * kSqrtHalf);
  const V scale = fromBits(toBits(constant<V>(0.5)) - k);
  const V f = mulAdd(x, scale, mulAdd(shift, scale, V(-1)));
  const V ln2 = constant<V>(fitted::kLn2 * kPerExponentBit);
  const V offset = constant<V>(fitted::kDigammaPastCentre);
  // Where this would be negative the pole dominates, so it goes among the small parts.
  const V whole = larger(mulAdd(fromSigned(k), ln2, offset), V(0));
  const V wholeError = mulAdd(fromSigned(k), ln2, -whole) + offset;

  const V pole = V(1) / x;
  const V lessPole = whole - pole;
  small = mulAdd(mulAdd(whole - lessPole, x, V(-1)), pole, small);
  const Pair<V> large = exactOrderedSum(lessPole, f);
  return large.high + mulAdd(f * f, fitted::logTailAroundOneSingle(f), small + (wholeError + large.low));
}

// For a float32 x between -128 and 0, to 2e-10. Reflection cancels near each root, and making up for that in pairs of
// floats takes longer than computing in double. A pole gives 0.
template <class V>
TND_INLINE V digammaSingleOfNegative(V x) {
  using Wide = decltype(widen(x));
  const Ratio<Wide> mirrored = fitted::digammaOfOnePlusSingle(widen(-x));
  const V toPole = x - rint(x);
  const Wide r = widen(toPole);
  const Ratio<Wide> cot = fitted::cotSingle(r * r);
  const Ratio<Wide> sum = mirrored + Ratio<Wide>{mulAdd(r, r, Wide(-0.25)) * cot.above, r * cot.below};
  return select(toPole == V(0), toPole, narrow(sum.value()));
}

template <class V>
TND_INLINE auto suitsDigammaSingle(V x) {
  return x > constant<V>(0x1p-100) && x < constant<V>(0x1p30);
}

template <class V>
TND_OUT_OF_LINE V digammaSingleInDouble(V x) {
  return narrow(digammaDouble<true, false>(widen(x)));
}

template <class V>
TND_INLINE V digammaSingleOfAny(V x) {
  auto isDone = suitsDigammaSingle(x);
  V result = any(isDone) ? digammaSingleOfPositive(x) : x;
  if (all(isDone)) return result;
  const V reflected = digammaSingleOfNegative(x);
  result = select(isDone, result, reflected);
  isDone = isDone || (x < V(0) && x > V(-128) && abs(reflected) > constant<V>(1.0 / 64));
  return all(isDone) ? result : select(isDone, result, digammaSingleInDouble(x));
}

template <class V>
TND_INLINE V digammaSingle(V x) {
  // This keeps the long form's registers and branches out of a vector loop. A device would only get the short one
  // twice.
  if constexpr (std::is_class_v<V>) {
    if (all(suitsDigammaSingle(x))) [[likely]]
      return digammaSingleOfPositive(x);
  }
  return digammaSingleOfAny(x);
}

}  // namespace steps

/// The logarithmic derivative of the gamma function. float32 is within 1 ULP. float64 is within 2 ULP for x > 0, and 4
/// ULP for x < 0.
template <class V>
TND_INLINE V digamma(V x) {
  if constexpr (kIsSingle<V>) {
    return steps::digammaSingle(x);
  } else {
    return all(x > V(0x1p-60) && x < V(0x1p60)) ? steps::digammaDouble<false>(x) : steps::digammaDouble<true>(x);
  }
}

}  // namespace tandem::math
