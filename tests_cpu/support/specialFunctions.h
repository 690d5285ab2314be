// The special functions that the oracles of values and of derivatives share, in double or long double.
#pragma once

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace tandem::testing::special {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::overflow_error<policies::ignore_error>,
                                policies::domain_error<policies::ignore_error>, policies::promote_double<false>>;
using Value = long double;
using std::numbers::pi_v;
using std::numbers::sqrt2_v;

// exp(factor x^2), without the rounding of the square.
template <class T>
T expOfSquare(T x, T factor) {
  const T square = x * x;
  return square > 1e5 ? std::exp(factor * square) : std::exp(factor * square) * (1 + factor * std::fma(x, x, -square));
}

template <class T>
T erfcx(T x) {
  if (!(x > 25)) return expOfSquare<T>(x, 1) * std::erfc(x);
  T sum = 1;
  for (int k = 12; k > 0; --k) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum / (x * std::sqrt(pi_v<T>));
}

template <class T>
T ndtr(T x) {
  const T tail = expOfSquare<T>(x, -0.5) * erfcx(std::abs(x) / sqrt2_v<T>) / 2;
  return x < 0 ? tail : 1 - tail;
}

template <class T>
T logNdtr(T x) {
  return x < 0 ? std::log(erfcx(-x / sqrt2_v<T>) / 2) - x * x / 2 : std::log1p(-ndtr(-x));
}

template <class T>
T ndtri(T p) {
  return std::isnan(p) ? p : -sqrt2_v<T> * boost::math::erfc_inv(2 * p, Policy());
}

template <class T>
T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

// x times a probability, which at -inf is -0.
template <class T>
T gated(T x, T probability) {
  return probability == 0 ? -T{0} : x * probability;
}

template <class T>
T scaledBessel(int order, T x) {
  const T size = std::abs(x);
  T sum = 1;
  for (int k = 12; k > 0; --k) sum = 1 - sum * (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * size);
  const T value = size < 500 ? boost::math::cyl_bessel_i(order, size, Policy()) * std::exp(-size)
                             : sum / std::sqrt(2 * pi_v<T> * size);
  return order == 1 ? std::copysign(value, x) : value;
}

template <class T>
T logAddExp(T x, T y) {
  return std::isnan(x + y) && x != -y ? x + y : std::max(x, y) + std::log1p(x == y ? 1 : std::exp(-std::abs(x - y)));
}

}  // namespace tandem::testing::special
