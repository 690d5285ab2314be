#include <cmath>

#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/realFunctions.h"
#include "tests_cpu/support/specialFunctions.h"

namespace tandem::testing {
namespace {

using namespace special;

Value one(Value /*x*/, Value /*y*/, Value /*z*/) { return 1; }
Value sizeOfLgamma(Value x) { return std::abs(quick(Function::LGAMMA, x)); }

}  // namespace

#define TND_BOTH(...)                                                            \
  [](Value x, [[maybe_unused]] Value y, Value) -> Value { return __VA_ARGS__; }, \
      [](double x, [[maybe_unused]] double y, double) -> double { return __VA_ARGS__; }
#define TND_SLOW(...)                                                                                                 \
  [](Value x, [[maybe_unused]] Value y, [[maybe_unused]] Value z) -> Value { return __VA_ARGS__; }, nullptr, nullptr, \
      SLOW, false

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
      {"riemann_zeta", {{-280, 70}}, TND_SLOW(exactRiemannZeta(x))},
      {"digammainv", {{-40, 720}}, TND_SLOW(exactInverseDigamma(x))},
      {"igamma", {{}, {}}, TND_SLOW(exactTails(x, HUGE_VAL, y).lower), gammaPoint},
      {"igammac", {{}, {}}, TND_SLOW(exactTails(x, HUGE_VAL, y).upper), gammaPoint},
      {"betainc", {{}, {}, {0, 1}}, TND_SLOW(exactTails(x, y, z).lower), betaPoint},
      {"gammaincinv", {{}, {0, 1}}, TND_SLOW(exactQuantile(x, HUGE_VAL, y)), gammaProbability, 100},
      {"gammainccinv", {{}, {0, 1}}, TND_SLOW(exactQuantile(x, HUGE_VAL, y, true)), gammaProbability, 100},
      {"betaincinv", {{}, {}, {0, 1}}, TND_SLOW(exactQuantile(x, y, z)), betaProbability, 100},
  };
  return kAll;
}

}  // namespace tandem::testing
