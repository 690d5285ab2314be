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

// 1 + r(0) + r(0) r(1) + ..., for positive ratios that end up below 1.
template <class Ratio>
Real seriesOf(const Ratio& ratio) {
  Real sum = 1;
  Real term = 1;
  for (int k = 0; term > sum * 1e-45; ++k) sum += term *= ratio(k);
  return sum;
}

Real lowerBeta(const Real& a, const Real& b, const Real& x) {
  return exp(a * log(x) + b * log(1 - x) + lgammaOf(a + b) - lgammaOf(a + 1) - lgammaOf(b)) *
         seriesOf([&](int k) { return Real((a + b + k) * x / (a + 1 + k)); });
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

// Euler-Maclaurin, from far enough out that its terms fall quickly.
long double exactZeta(double x, double q) {
  if (x <= 1) return x == 1 ? HUGE_VALL : NAN;
  Real sum = 0;
  Real at = q;
  for (; at < 20 + x / 2; at += 1)
    sum += x == std::floor(x) ? Real(pow(at, -static_cast<int>(x))) : Real(pow(at, -Real(x)));
  const Real power = pow(at, -Real(x));
  Real term = power * x / (2 * at);
  for (int j = 1; j <= 25; ++j) {
    sum += boost::math::bernoulli_b2n<Real>(j) * term;
    term *= (Real(x) + (2 * j - 1)) * (Real(x) + 2 * j) / ((2 * j + 1) * (2 * j + 2) * at * at);
  }
  return static_cast<long double>(sum + power * at / (Real(x) - 1) + power / 2);
}

// The series for the lower tail, or far above the mean Legendre's continued fraction for the upper.
long double exactIncompleteGamma(double a, double x, bool upper) {
  const Real front = exp(a * log(Real(x)) - x - lgammaOf(a));
  const bool isUpper = x > a + 20;
  Real tail = 0;
  for (int k = 300; isUpper && k > 0; --k) tail = k * (k - Real(a)) / (Real(x) - a + (2 * k + 1) - tail);
  tail = isUpper ? Real(front / (Real(x) - a + 1 - tail))
                 : Real(front / a * seriesOf([&](int k) { return Real(x / (Real(a) + (k + 1))); }));
  return static_cast<long double>(isUpper == upper ? tail : Real(1 - tail));
}

long double exactIncompleteBeta(double a, double b, double x) {
  if (x == 0 || x == 1) return x;
  return static_cast<long double>(x < (a + 1) / (a + b + 2) ? lowerBeta(a, b, x)
                                                            : Real(1 - lowerBeta(b, a, 1 - Real(x))));
}

long double exactLogspace(double start, double stop, int64_t num, double base, int64_t i) {
  return static_cast<long double>(logspaceOf(start, stop, num, base, i));
}

int64_t exactTruncatedLogspace(double start, double stop, int64_t num, double base, int64_t i) {
  // The oracle's own error must not push an exact power below itself.
  return static_cast<int64_t>(floor(logspaceOf(start, stop, num, base, i) * (1 + Real(1e-40))));
}

}  // namespace tandem::testing
