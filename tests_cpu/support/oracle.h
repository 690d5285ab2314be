// Expected values that owe nothing to the code under test: Boost.Math and the C library in hardware precision, and
// textbook series in the 50 digits of Boost.Multiprecision.
#pragma once

#include <tandem.h>

#include <cstdint>
#include <functional>

namespace tandem::testing {

enum class Function : uint8_t { EXP, LOG, LGAMMA, DIGAMMA, TRIGAMMA };

/// The function in long double, with NaN or an infinity where the specification has one. It is far more accurate than a
/// float32, and a few bits more than a float64.
long double quick(Function function, long double x);
/// The function in double.
double rough(Function function, double x);

/// These are computed in 50 digits and rounded to long double. Arguments are finite and not poles.
long double exact(Function function, double x);
long double exactPolygamma(int n, double x);
long double exactLbeta(double a, double b);
long double exactLogPoch(double x, double n);
long double exactZeta(double x, double q);
/// digamma(x + n) - digamma(x), and digamma(x + n).
long double exactDigammaDifference(double x, double n);
long double exactDigammaOfSum(double x, double n);
/// The derivative of zeta(x, q) by q.
long double exactZetaSlope(double x, double q);
long double exactRiemannZeta(double x);
long double exactRiemannZetaSlope(double x);

/// A beta distribution at x, or with an infinite b a gamma distribution, in the variable logit(x) or log(x).
struct Density {
  long double value;
  /// The derivatives of its logarithm by that variable, by a and by b.
  long double score, scoreOfA, scoreOfB;
};
/// Returns it as a function of x. The parameters may be up to 10^25.
std::function<Density(double)> exactDensity(double a, double b);

/// The same distribution's tails, by quadrature of that density in long double.
struct Tails {
  long double lower, upper;
  /// The derivatives of the lower one.
  long double byA, byB, byX;
};
Tails exactTails(double a, double b, double x);
/// The x below which the probability is p, or with `upper` above which.
long double exactQuantile(double a, double b, double p, bool upper = false);
long double exactInverseDigamma(long double y);

/// Element i of logspace, for a positive base; and the same with its fraction dropped.
long double exactLogspace(double start, double stop, int64_t num, double base, int64_t i);
int64_t exactTruncatedLogspace(double start, double stop, int64_t num, double base, int64_t i);

/// |got - wanted| in units in the last place of `scale`, or of `wanted` if that is larger, as a number of `type`. It is
/// 0 if both are NaN or the same infinity, and infinite if only one is.
double ulpError(double got, long double wanted, DataType type, long double scale = 0);

}  // namespace tandem::testing
