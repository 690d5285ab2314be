// The tails of the beta and gamma distributions as integrals of their densities, which has nothing in common with the
// library's series and fractions, and takes as long for any parameters.
#include <bit>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>

#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

using Value = long double;

// e^z - 1 - z.
Value expExcess(Value z) {
  if (std::abs(z) > 1) return std::expm1(z) - z;
  Value sum = 0;
  for (int k = 22; k > 2; --k) sum = (sum + 1) * z / k;
  return (sum + 1) * z * z / 2;
}

// The density at a distance s in logit(x) or log(x), over that at x, and the scores there.
Density movedBy(Value s, Value a, Value b, Value x, Value y, const Density& at) {
  if (std::isinf(b))
    return {std::exp(s < -1 ? a * s - x * std::expm1(s) : at.score * s - x * expExcess(s)), 0, at.scoreOfA + s, 0};
  if (x > y) {
    const Density mirrored = movedBy(-s, b, a, y, x, {at.value, -at.score, at.scoreOfB, at.scoreOfA});
    return {mirrored.value, 0, mirrored.scoreOfB, mirrored.scoreOfA};
  }
  // log(x) rises by `rise` and log(y) falls by `fall`. Their sum is s.
  const bool isPastMiddle = s > 1 && x > std::exp(-s);
  const Value rise = isPastMiddle ? -std::log(x + y * std::exp(-s)) : s - std::log1p(x * std::expm1(s));
  const Value fall = isPastMiddle ? s - rise : std::log1p(x * std::expm1(s));
  const Value exponent = std::abs(s) > 1
                             ? a * rise - b * fall
                             : at.score * s - (a + b) * std::log1p(x * expExcess(y * s) + y * expExcess(-x * s));
  return {std::exp(exponent), 0, at.scoreOfA + rise, at.scoreOfB - fall};
}

// Integrates the density on one side of x, times a score if one is named, over intervals that double.
Value integral(Value a, Value b, Value x, const Density& at, bool upper, Value Density::* score = nullptr) {
  if (at.value == 0) return 0;
  const auto moved = [&](Value s) { return movedBy(upper ? s : -s, a, b, x, 1 - x, at); };
  const auto integrand = [&](Value s) {
    const Density there = moved(s);
    return score != nullptr && there.value > 0 ? there.value * there.*score : there.value;
  };
  Value sum = 0;
  Value from = 0;
  Value to = 4 / (1 + std::abs(at.score) + std::sqrt(std::min(a, b)));
  for (; moved(from).value > 1e-24L; from = to, to *= 2) {
    sum += (to - from) * boost::math::quadrature::gauss_kronrod<Value, 61>::integrate(
                             [&](Value t) { return integrand(from + t * (to - from)); }, 0, 1, 10, 1e-14L);
  }
  return sum * at.value;
}

// The tail that is not near 1.
struct SmallTail {
  SmallTail(double a, double b, double x, const Density& at)
      : isUpper(at.score < 0), value(integral(a, b, x, at, isUpper)) {
    if (value < 0.75L) return;
    isUpper = !isUpper;
    value = integral(a, b, x, at, isUpper);
  }

  Value on(bool upper) const { return upper == isUpper ? value : 1 - value; }

  bool isUpper;
  Value value;
};

}  // namespace

Tails exactTails(double a, double b, double x) {
  const bool isGamma = std::isinf(b);
  if (x == 0 || x == (isGamma ? HUGE_VAL : 1)) return {x == 0 ? 0.0L : 1, x == 0 ? 1.0L : 0, 0, 0, NAN};
  const Density at = exactDensity(a, b)(x);
  const SmallTail tail(a, b, x, at);
  // A score's mean is 0. It is integrated over the side where it keeps its sign.
  const auto slope = [&](Value Density::* score, bool upper) {
    return (upper ? -1 : 1) * integral(a, b, x, at, upper, score);
  };
  return {tail.on(false), tail.on(true), slope(&Density::scoreOfA, at.scoreOfA > 0),
          isGamma ? 0 : slope(&Density::scoreOfB, at.scoreOfB < 0), at.value / x / (isGamma ? 1 : 1.0L - x)};
}

// It bisects down to two neighbouring doubles, and interpolates between them.
long double exactQuantile(double a, double b, double p, bool upper) {
  const double end = std::isinf(b) ? HUGE_VAL : 1;
  if (p == 0 || p == 1) return (p == 1) == upper ? 0 : end;
  if (p > 0.5) return exactQuantile(a, b, 1 - p, !upper);
  const auto density = exactDensity(a, b);
  uint64_t bits[] = {0, std::bit_cast<uint64_t>(end)};
  Value tails[] = {upper ? 1.0L : 0, upper ? 0 : 1.0L};
  while (bits[1] - bits[0] > 1) {
    const uint64_t middle = (bits[0] + bits[1]) / 2;
    const auto x = std::bit_cast<double>(middle);
    const Value tail = SmallTail(a, b, x, density(x)).on(upper);
    const int side = (tail > p) != upper ? 1 : 0;
    bits[side] = middle;
    tails[side] = tail;
  }
  return std::lerp(Value{std::bit_cast<double>(bits[0])}, Value{std::bit_cast<double>(bits[1])},
                   (p - tails[0]) / (tails[1] - tails[0]));
}

long double exactInverseDigamma(long double y) {
  if (!(y < 50)) return std::exp(y);
  if (y < -1e30L) return -1 / y;
  Value x = y > -1 ? std::exp(y) : -1 / (y - 1);
  for (int step = 0; step < 10; ++step) x -= (quick(Function::DIGAMMA, x) - y) / quick(Function::TRIGAMMA, x);
  return x;
}

}  // namespace tandem::testing
