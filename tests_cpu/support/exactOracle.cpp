#include <boost/math/special_functions/bernoulli.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>

#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

using Real = boost::multiprecision::cpp_bin_float_50;

// The textbook method: step up to where the asymptotic series is good to 40 digits. Order -1 is lgamma.
Real polygammaOfPositive(int n, Real x) {
  Real stepped = n < 0 ? 1 : 0;
  for (; x < 40 + 2 * n; x += 1) stepped = n < 0 ? Real(stepped * x) : Real(stepped + pow(x, -n - 1));
  Real factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  // The terms are B(2j) (2j + n - 1)! / ((2j)! x^(2j + n)).
  Real series = 0;
  Real term = n < 0 ? Real(1 / (2 * x)) : Real(factorial * (n + 1) / 2 * pow(x, -n - 2));
  for (int j = 1; j <= 20; ++j) {
    series += boost::math::bernoulli_b2n<Real>(j) * term;
    term *= Real((2 * j + n) * (2 * j + n + 1)) / ((2 * j + 1) * (2 * j + 2)) / (x * x);
  }
  if (n < 0) return (x - 0.5) * log(x) - x + log(2 * boost::math::constants::pi<Real>()) / 2 + series - log(stepped);
  const Real leading = n == 0 ? Real(-log(x)) : Real(factorial / n * pow(x, -n));
  return (n % 2 == 1 ? 1 : -1) * (factorial * stepped + leading + factorial / 2 * pow(x, -n - 1) + series);
}

// Reflection for the lowest orders. The others step up one by one, so their x must not be far below 0.
Real polygammaOf(int n, double x) {
  if (x > 0 || n >= 2) return polygammaOfPositive(n, x);
  const Real& pi = boost::math::constants::pi<Real>();
  const Real angle = pi * (x - std::rint(x));
  const Real mirrored = polygammaOfPositive(n, 1 - Real(x));
  if (n < 0) return log(pi / abs(sin(angle))) - mirrored;
  return n == 0 ? Real(mirrored - pi / tan(angle)) : Real(pow(pi / sin(angle), 2) - mirrored);
}

Real lgammaOf(const Real& x) {
  const Real& pi = boost::math::constants::pi<Real>();
  return x > 0 ? polygammaOfPositive(-1, x)
               : Real(log(pi / abs(sin(pi * (x - round(x))))) - polygammaOfPositive(-1, 1 - x));
}

// The sum may be closer to a pole than 50 digits tell.
Real digammaOfSum(double x, double n) {
  const Real sum = Real(x) + n;
  if (sum > 0) return polygammaOfPositive(0, sum);
  const Real& pi = boost::math::constants::pi<Real>();
  const Real fraction = Real(x - std::rint(x)) + (n - std::rint(n));
  if (fraction == round(fraction)) return std::numeric_limits<Real>::quiet_NaN();
  return polygammaOfPositive(0, 1 - sum) - pi / tan(pi * (fraction - round(fraction)));
}

// Euler-Maclaurin, from far enough out that its terms fall quickly.
Real zetaOf(const Real& x, Real at) {
  Real sum = 0;
  for (; at < 20 + x / 2; at += 1) {
    const Real term = x == floor(x) ? Real(pow(at, -static_cast<int>(x))) : Real(pow(at, -x));
    if (at > 0 && term < abs(sum) * 1e-50) return sum;
    sum += term;
  }
  const Real power = pow(at, -x);
  Real term = power * x / (2 * at);
  for (int j = 1; j <= 25; ++j) {
    sum += boost::math::bernoulli_b2n<Real>(j) * term;
    term *= (x + (2 * j - 1)) * (x + 2 * j) / ((2 * j + 1) * (2 * j + 2) * at * at);
  }
  return sum + power * at / (x - 1) + power / 2;
}

// Riemann's zeta function less 1, by the functional equation below -1.
Real riemannExcess(const Real& x) {
  if (x > -1) return zetaOf(x, 2);
  const Real& pi = boost::math::constants::pi<Real>();
  return sin(pi * x / 2) / pi * exp(x * log(2 * pi) + lgammaOf(1 - x)) * zetaOf(1 - x, 1) - 1;
}

Real logspaceOf(double start, double stop, int64_t num, double base, int64_t i) {
  const Real exponent = i == 0 ? Real(start) : Real((Real(start) * (num - 1 - i) + Real(stop) * i) / (num - 1));
  return exp(exponent * log(Real(base)));
}

}  // namespace

long double exact(Function function, double x) {
  if (function == Function::EXP) return static_cast<long double>(exp(Real(x)));
  if (function == Function::LOG) return static_cast<long double>(log(Real(x)));
  if (function == Function::LGAMMA && (x == 1 || x == 2)) return 0;
  return static_cast<long double>(polygammaOf(function == Function::LGAMMA    ? -1
                                              : function == Function::DIGAMMA ? 0
                                                                              : 1,
                                              x));
}

long double exactPolygamma(int n, double x) { return static_cast<long double>(polygammaOf(n, x)); }

long double exactLbeta(double a, double b) {
  return static_cast<long double>(lgammaOf(a) + lgammaOf(b) - lgammaOf(Real(a) + b));
}

long double exactLogPoch(double x, double n) { return static_cast<long double>(lgammaOf(Real(x) + n) - lgammaOf(x)); }

long double exactDigammaDifference(double x, double n) {
  if (x <= 0 && x == std::rint(x)) return NAN;
  if (std::abs(n) < 1e-22 * std::abs(x > 0 ? x : x - std::rint(x)))
    return static_cast<long double>(n * polygammaOf(1, x));
  // Poles that are a whole number apart cancel.
  if (n == std::rint(n) && std::max(x, x + n) < 0.5)
    return static_cast<long double>(polygammaOfPositive(0, 1 - Real(x) - n) - polygammaOfPositive(0, 1 - Real(x)));
  return static_cast<long double>(digammaOfSum(x, n) - digammaOfSum(x, 0));
}

long double exactDigammaOfSum(double x, double n) { return static_cast<long double>(digammaOfSum(x, n)); }

long double exactZeta(double x, double q) {
  if (x <= 1) return x == 1 ? HUGE_VALL : NAN;
  return static_cast<long double>(zetaOf(x, q));
}

long double exactZetaSlope(double x, double q) { return static_cast<long double>(-x * zetaOf(Real(x) + 1, q)); }

long double exactRiemannZeta(double x) {
  if (x == 1) return HUGE_VALL;
  return x < 0 && std::fmod(x, 2) == 0 ? 0 : static_cast<long double>(riemannExcess(x) + 1);
}

long double exactRiemannZetaSlope(double x) {
  const Real step = 1e-13 * std::min(std::abs(x - 1), 1.0);
  return x == 1 ? NAN : static_cast<long double>((riemannExcess(x + step) - riemannExcess(x - step)) / (2 * step));
}

std::function<Density(double)> exactDensity(double a, double b) {
  const auto rounded = [](const Real& x) { return static_cast<long double>(x); };
  if (std::isinf(b)) {
    return [=, total = lgammaOf(a), mean = polygammaOf(0, a)](double x) {
      const Real logX = log(Real(x));
      const Real exponent = a * logX - x - total;
      return Density{exponent < -1e4 ? 0 : rounded(exp(exponent)), rounded(Real(a) - x), rounded(logX - mean), 0};
    };
  }
  const Real total = lgammaOf(a) + lgammaOf(b) - lgammaOf(Real(a) + b);
  const Real meanOfA = polygammaOf(0, a) - digammaOfSum(a, b);
  const Real meanOfB = polygammaOf(0, b) - digammaOfSum(a, b);
  return [=](double x) {
    const Real logX = log(Real(x));
    const Real logY = x < 1e-20 ? Real(-x * (1 + Real(x) / 2)) : Real(log(1 - Real(x)));
    const Real exponent = a * logX + b * logY - total;
    return Density{exponent < -1e4 ? 0 : rounded(exp(exponent)), rounded(a * (1 - Real(x)) - Real(b) * x),
                   rounded(logX - meanOfA), rounded(logY - meanOfB)};
  };
}

long double exactLogspace(double start, double stop, int64_t num, double base, int64_t i) {
  return static_cast<long double>(logspaceOf(start, stop, num, base, i));
}

int64_t exactTruncatedLogspace(double start, double stop, int64_t num, double base, int64_t i) {
  // The oracle's own error must not push an exact power below itself.
  return static_cast<int64_t>(floor(logspaceOf(start, stop, num, base, i) * (1 + Real(1e-40))));
}

}  // namespace tandem::testing
