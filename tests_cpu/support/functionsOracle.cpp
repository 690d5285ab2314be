#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/realFunctions.h"

namespace tandem::testing {
namespace {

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

Value one(Value /*x*/, Value /*y*/, Value /*z*/) { return 1; }
Value sizeOfLgamma(Value x) { return std::abs(quick(Function::LGAMMA, x)); }

}  // namespace

#define TND_BOTH(...)                                                            \
  [](Value x, [[maybe_unused]] Value y, Value) -> Value { return __VA_ARGS__; }, \
      [](double x, [[maybe_unused]] double y, double) -> double { return __VA_ARGS__; }

const std::vector<RealFunction>& realFunctions() {
  using enum RealFunction::Kind;
  static const std::vector<RealFunction> kAll{
      {"rsqrt", {{0, 4}}, TND_BOTH(1 / std::sqrt(x))},
      {"cbrt", {{-8, 8}}, TND_BOTH(std::cbrt(x))},
      {"exp2", {{-1100, 1100}}, TND_BOTH(std::exp2(x))},
      {"expm1", {{-50, 720}}, TND_BOTH(std::expm1(x))},
      {"log2", {{0, 4}}, TND_BOTH(std::log2(x))},
      {"log10", {{0, 4}}, TND_BOTH(std::log10(x))},
      {"log1p", {{-1, 4}}, TND_BOTH(std::log1p(x))},
      {"sinh", {{-720, 720}}, TND_BOTH(std::sinh(x))},
      {"cosh", {{-720, 720}}, TND_BOTH(std::cosh(x))},
      {"tanh", {{-20, 20}}, TND_BOTH(std::tanh(x))},
      {"asinh", {{-4, 4}}, TND_BOTH(std::asinh(x))},
      {"acosh", {{1, 4}}, TND_BOTH(std::acosh(x))},
      {"atanh", {{-1, 1}}, TND_BOTH(std::atanh(x))},
      {"hypot", {{-4, 4}, {-4, 4}}, TND_BOTH(std::hypot(x, y))},
      {"logaddexp", {{-40, 40}, {-40, 40}}, TND_BOTH(logAddExp(x, y)), one},
      {"xlogy", {{-4, 4}, {0, 4}}, TND_BOTH(x == 0 && !std::isnan(y) ? 0 : x * std::log(y))},
      {"xlog1py", {{-4, 4}, {-1, 4}}, TND_BOTH(x == 0 && !std::isnan(y) ? 0 : x * std::log1p(y))},
      {"sin", {{-100, 100}}, TND_BOTH(std::sin(x)), nullptr, FROM_LIBM},
      {"cos", {{-100, 100}}, TND_BOTH(std::cos(x)), nullptr, FROM_LIBM},
      {"tan", {{-100, 100}}, TND_BOTH(std::tan(x)), nullptr, FROM_LIBM},
      {"asin", {{-1, 1}}, TND_BOTH(std::asin(x)), nullptr, FROM_LIBM},
      {"acos", {{-1, 1}}, TND_BOTH(std::acos(x)), nullptr, FROM_LIBM},
      {"atan", {{-10, 10}}, TND_BOTH(std::atan(x)), nullptr, FROM_LIBM},
      {"atan2", {{-4, 4}, {-4, 4}}, TND_BOTH(std::atan2(x, y)), nullptr, FROM_LIBM},
      {"pow", {{0, 2}, {-300, 300}}, TND_BOTH(std::pow(x, y)), nullptr, FROM_LIBM},
      {"erf", {{-7, 7}}, TND_BOTH(std::erf(x))},
      {"erfc", {{-6, 28}}, TND_BOTH(std::erfc(x))},
      {"erfcx", {{-28, 28}}, TND_BOTH(erfcx(x))},
      {"erfinv", {{-1, 1}}, TND_BOTH(std::isnan(x) ? x : boost::math::erf_inv(x, Policy()))},
      {"ndtr", {{-40, 10}}, TND_BOTH(ndtr(x))},
      {"log_ndtr", {{-40, 40}}, TND_BOTH(logNdtr(x))},
      {"ndtri", {{0, 1}}, TND_BOTH(ndtri(x))},
      {"logit", {{0, 1}}, TND_BOTH(x > 0.25 && x < 0.75 ? 2 * std::atanh(2 * x - 1) : std::log(x) - std::log1p(-x))},
      {"gamma", {{-190, 175}}, TND_BOTH(std::tgamma(x))},
      {"i0e", {{-30, 30}}, TND_BOTH(scaledBessel(0, x))},
      {"i1e", {{-30, 30}}, TND_BOTH(scaledBessel(1, x))},
      {"sigmoid", {{-750, 40}}, TND_BOTH(sigmoid(x))},
      {"silu", {{-760, 40}}, TND_BOTH(gated(x, sigmoid(x)))},
      {"log_sigmoid", {{-40, 750}}, TND_BOTH(-logAddExp<decltype(x)>(-x, 0))},
      {"softplus", {{-750, 40}}, TND_BOTH(logAddExp<decltype(x)>(x, 0))},
      {"gelu", {{-40, 10}}, TND_BOTH(gated(x, ndtr(x)))},
      {"gelu",
       {{-25, 10}},
       TND_BOTH(gated(x, sigmoid<decltype(x)>(std::sqrt(8 / pi_v<Value>) * (x + 0.044715L * x * x * x)))),
       nullptr,
       OWN,
       true},
      {"lbeta",
       {{-3, 40}, {-3, 40}},
       [](Value a, Value b, Value) { return exactLbeta(a, b); },
       nullptr,
       [](Value a, Value b, Value) {
         return std::max({1.0L, sizeOfLgamma(std::min(a, b)),
                          a < 0 || b < 0 ? std::max(sizeOfLgamma(std::max(a, b)), sizeOfLgamma(a + b)) : 0});
       },
       SLOW},
      {"log_poch",
       {{-3, 40}, {-10, 30}},
       [](Value x, Value n, Value) { return exactLogPoch(x, n); },
       nullptr,
       [](Value x, Value n, Value) {
         return x < 0 || x + n < 0 ? std::max({1.0L, sizeOfLgamma(x), sizeOfLgamma(x + n)}) : std::abs(n);
       },
       SLOW},
      {"zeta",
       {{1, 40}, {0, 40}},
       [](Value x, Value q, Value) { return exactZeta(x, q); },
       nullptr,
       [](Value x, Value q, Value) { return q < 0 ? std::pow(std::abs(q - std::rint(q)), -x) : 0; },
       SLOW},
      {"igamma",
       {{0, 1000}, {0, 1000}},
       [](Value a, Value x, Value) { return exactIncompleteGamma(a, x, false); },
       nullptr,
       nullptr,
       SLOW},
      {"igammac",
       {{0, 1000}, {0, 1000}},
       [](Value a, Value x, Value) { return exactIncompleteGamma(a, x, true); },
       nullptr,
       nullptr,
       SLOW},
      {"betainc",
       {{0, 1000}, {0, 1000}, {0, 1}},
       [](Value a, Value b, Value x) { return exactIncompleteBeta(a, b, x); },
       nullptr,
       nullptr,
       SLOW},
  };
  return kAll;
}

}  // namespace tandem::testing
