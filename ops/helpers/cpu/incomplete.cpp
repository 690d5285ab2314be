// The regularised incomplete gamma and beta functions: Boost.Math, behind guards for the arguments that it cannot take.
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "ops/math/formulas/HostOnly.h"

namespace tandem::math {
namespace {

namespace policies = boost::math::policies;
using policies::ignore_error;
using Policy = policies::policy<policies::domain_error<ignore_error>, policies::pole_error<ignore_error>,
                                policies::overflow_error<ignore_error>, policies::evaluation_error<ignore_error>,
                                policies::rounding_error<ignore_error>, policies::promote_double<false>>;

template <class T>
using Wider = std::conditional_t<std::is_same_v<T, float>, double, long double>;

// A tail whose logarithm is below this is 0 in any dtype.
constexpr double kVanishing = -800;

// n (u - log(1 + u)) at u = ratio - 1: what one factor takes from the logarithm of Chernoff's bound on the smaller
// tail.
template <class W>
W divergence(W n, W ratio) {
  return n * ((ratio - 1) - std::log(ratio));
}

template <class W>
W gammaTail(W a, W x, bool upper) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || std::isinf(a)))) return kNaN;
  if (a == 0 || x == 0 || std::isinf(a) || std::isinf(x) || (a > 100 && -divergence(a, x / a) < kVanishing)) {
    return (x > a) == upper ? 0 : 1;
  }
  return upper ? boost::math::gamma_q(a, x, Policy()) : boost::math::gamma_p(a, x, Policy());
}

template <class W>
W betaTail(W a, W b, W x) {
  if (!(a > 0 && b > 0 && x >= 0 && x <= 1) || (std::isinf(a) && std::isinf(b))) return kNaN;
  if (x == 0 || x == 1) return x;
  if (std::isinf(a) || std::isinf(b)) return std::isinf(a) ? 0 : 1;
  const W mean = 1 / (1 + b / a);
  const W rest = 1 / (1 + a / b);
  if (a + b > 1000 && -divergence(a, x / mean) - divergence(b, (1 - x) / rest) < kVanishing) return x > mean ? 1 : 0;
  if (std::min(a, b) < 1e10) return boost::math::ibeta(a, b, x, Policy());
  // The continued fraction would take too long. This is the normal law, with its first correction for skewness.
  const W z = (x - mean) / std::sqrt(mean * rest) * std::sqrt(a + b + 1);
  const W skewness = 2 * (rest - mean) / std::sqrt(mean * rest * (a + b));
  const W shifted = std::abs(z) < 40 ? z - skewness * (z * z - 1) / 6 : z;
  return std::erfc(-shifted / std::sqrt(W{2})) / 2;
}

}  // namespace

template <class T>
T incompleteGamma(T a, T x, bool upper) {
  return static_cast<T>(gammaTail<Wider<T>>(a, x, upper));
}

template <class T>
T incompleteBeta(T a, T b, T x) {
  return static_cast<T>(betaTail<Wider<T>>(a, b, x));
}

template float incompleteGamma(float, float, bool);
template double incompleteGamma(double, double, bool);
template float incompleteBeta(float, float, float);
template double incompleteBeta(double, double, double);

}  // namespace tandem::math
