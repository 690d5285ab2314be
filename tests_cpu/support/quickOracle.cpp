#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

template <class T>
T evaluate(Function function, T x) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();
  if (std::isnan(x)) return x;
  const bool isPole = x <= 0 && x == std::floor(x);
  const T pi = boost::math::constants::pi<T>();
  const T angle = pi * (x - std::rint(x));
  int sign = 0;
  switch (function) {
    case Function::EXP:
      return std::exp(x);
    case Function::LOG:
      return x < 0 ? kNaN : std::log(x);
    case Function::LGAMMA:
      return isPole ? kInfinity : std::is_same_v<T, double> ? lgamma_r(x, &sign) : lgammal_r(x, &sign);
    case Function::DIGAMMA:
      if (isPole || std::isinf(x)) return x == 0 ? -1 / x : x > 0 ? x : kNaN;
      return x > 0 ? boost::math::digamma(x, Policy()) : boost::math::digamma(1 - x, Policy()) - pi / std::tan(angle);
    case Function::TRIGAMMA:
      if (isPole || std::isinf(x)) return x > 0 ? 0 : std::isinf(x) ? kNaN : kInfinity;
      if (x > 0) return boost::math::trigamma(x, Policy());
      return pi * pi / (std::sin(angle) * std::sin(angle)) - boost::math::trigamma(1 - x, Policy());
  }
  return kNaN;
}

}  // namespace

long double quick(Function function, long double x) { return evaluate(function, x); }

double rough(Function function, double x) { return evaluate(function, x); }

double ulpError(double got, long double wanted, DataType type, long double scale) {
  struct Format {
    int digits, minExponent, maxExponent;
  };
  const Format format = type == DataType::FLOAT64   ? Format{53, -1022, 1023}
                        : type == DataType::FLOAT32 ? Format{24, -126, 127}
                        : type == DataType::FLOAT16 ? Format{11, -14, 15}
                                                    : Format{8, -126, 127};
  if (std::isnan(got) || std::isnan(wanted)) return std::isnan(got) && std::isnan(wanted) ? 0 : INFINITY;
  // An overflow stands for the first number beyond the finite ones.
  const long double beyond = std::ldexp(1.0L, format.maxExponent + 1);
  if (std::abs(wanted) >= beyond) return std::isinf(got) && (got > 0) == (wanted > 0) ? 0 : INFINITY;
  const long double value = std::isinf(got) ? std::copysign(beyond, got) : got;
  const int exponent = std::max(std::ilogb(std::max(std::abs(wanted), std::abs(scale))), format.minExponent);
  return static_cast<double>(std::ldexp(std::abs(value - wanted), format.digits - 1 - exponent));
}

}  // namespace tandem::testing
