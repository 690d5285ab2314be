// The gamma, error and Bessel functions, and their kin.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>

#include <numbers>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Exponentials.h"
#include "ops/math/formulas/Gammas.h"
#include "ops/math/formulas/HostOnly.h"
#include "ops/math/formulas/Polygammas.h"
#include "ops/math/formulas/Probabilities.h"

namespace tandem::internal {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

// Returns x / y, with 0 for 0 / 0.
NDArray quotientOrZero(const NDArray& x, const NDArray& y) { return x / ops::select(ops::logical_or(x, y), y, 1); }

NDArray gammaDensity(const NDArray& a, const NDArray& x) { return ops::exp(ops::xlogy(a - 1, x) - x - ops::lgamma(a)); }

}  // namespace

void declareSpecial(Declarations& family) {
  family.push_back({
      .name = "digamma",
      .doc = "The derivative of lgamma.",
      .accuracy =
          {1, 4,
           "In float64 it is 2 ulp for x > 0. For x < 0 the ulp is that of max(1, abs(digamma(1 - x)), abs(result))."},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Digamma>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(ops::digamma_bp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "digamma_bp",
      .doc = "The gradient of digamma: dOut times trigamma(x).",
      .accuracy = {1, 5},
      .inputs = {{"x", kFloats}, {"dOut", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::DigammaBp>,
      .gradient = vjps(Keep::INPUTS,
                       {TND_VJP(v.chain(v.y() * ops::polygamma(2, v.x()))), TND_VJP(ops::digamma_bp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "polygamma",
      .doc = "The nth derivative of digamma; NaN for a negative or fractional n.",
      .accuracy = {1, 8, "In float64 for x < 0, the ulp is at least that of the nearest pole's term."},
      .inputs = {{"n", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Polygamma>,
      .gradient = vjps(Keep::INPUTS, {kNoVjp, TND_VJP(v.chain(ops::polygamma(v.input(0) + 1, v.input(1))))}),
  });
  family.push_back({
      .name = "lgamma",
      .doc = "The logarithm of the absolute value of gamma(x).",
      .accuracy =
          {1, 4,
           "In float64 it is 3 ulp for x > 0. For x < 0 the ulp is that of max(1, abs(lgamma(-x)), abs(result))."},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Lgamma>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::digamma(v.x())))}),
  });
  family.push_back({
      .name = "gamma",
      .doc = "The gamma function.",
      .accuracy = {1, 5},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Gamma>,
      .gradient = vjps(Keep::ALL, {TND_VJP(v.chain(v.z() * ops::digamma(v.x())))}),
  });
  family.push_back({
      .name = "lbeta",
      .doc = "The logarithm of the absolute value of the beta function.",
      .accuracy = {1, 32,
                   "In float64 the ulp is at least that of 1 and of lgamma(min(a, b)), and with a negative argument, "
                   "of each of the three lgamma terms."},
      .inputs = {{"a", kFloats}, {"b", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Lbeta>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::digamma(v.x()) - ops::digamma(v.x() + v.y()))),
                                      TND_VJP(v.chain(ops::digamma(v.y()) - ops::digamma(v.x() + v.y())))}),
  });
  family.push_back({
      .name = "log_poch",
      .doc = "lgamma(x + n) - lgamma(x), the logarithm of the rising factorial, without cancellation.",
      .accuracy = {1, 32,
                   "In float64 the ulp is at least that of n, and where x or x + n is negative, of both lgamma terms."},
      .inputs = {{"x", kFloats}, {"n", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogPoch>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::digamma(v.x() + v.y()) - ops::digamma(v.x()))),
                                      TND_VJP(v.chain(ops::digamma(v.x() + v.y())))}),
  });
  family.push_back({
      .name = "zeta",
      .doc =
          "The Hurwitz zeta function: the sum of (q + k)^-x over k from 0 on, for x > 1. A negative q needs a whole x.",
      .accuracy = {1, 8, "For q < 0, the ulp is at least that of the largest term."},
      .inputs = {{"x", kFloats}, {"q", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Zeta>,
      .gradient = vjps(Keep::INPUTS, {kNoVjp, TND_VJP(v.chain(-v.x() * ops::zeta(v.x() + 1, v.y())))}),
  });
  family.push_back({
      .name = "erf",
      .doc = "The error function.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erf>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(2 * inv_sqrtpi * ops::exp(-ops::square(v.x()))))}),
  });
  family.push_back({
      .name = "erfc",
      .doc = "1 - erf(x).",
      .accuracy = {6, 6},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfc>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(-2 * inv_sqrtpi * ops::exp(-ops::square(v.x()))))}),
  });
  family.push_back({
      .name = "erfcx",
      .doc = "exp(x^2) erfc(x).",
      .accuracy = {6, 6},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfcx>,
      .gradient = vjps(Keep::ALL, {TND_VJP(v.chain(2 * (v.x() * v.z() - inv_sqrtpi)))}),
  });
  family.push_back({
      .name = "erfinv",
      .doc = "The inverse of erf.",
      .accuracy = {5, 5},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfinv>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(0.5 / inv_sqrtpi * ops::exp(ops::square(v.z()))))}),
  });
  family.push_back({
      .name = "ndtr",
      .doc = "The standard normal distribution function.",
      .accuracy = {7, 7},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Ndtr>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(inv_sqrtpi / sqrt2 * ops::exp(-0.5 * ops::square(v.x()))))}),
  });
  family.push_back({
      .name = "log_ndtr",
      .doc = "The logarithm of ndtr.",
      .accuracy = {8, 8},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogNdtr>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(sqrt2 * inv_sqrtpi / ops::erfcx(v.x() / -sqrt2)))}),
  });
  family.push_back({
      .name = "ndtri",
      .doc = "The inverse of ndtr.",
      .accuracy = {6, 6},
      .inputs = {{"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Ndtri>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(sqrt2 / inv_sqrtpi * ops::exp(0.5 * ops::square(v.z()))))}),
  });
  family.push_back({
      .name = "logit",
      .doc = "log(p / (1 - p)).",
      .accuracy = {3, 3},
      .inputs = {{"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Logit>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / (v.x() * (1 - v.x())))}),
  });
  family.push_back({
      .name = "xlogy",
      .doc = "x log(y), and 0 where x is 0.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Xlogy>,
      .gradient =
          vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::log(v.y()))), TND_VJP(v.chain(quotientOrZero(v.x(), v.y())))}),
  });
  family.push_back({
      .name = "xlog1py",
      .doc = "x log1p(y), and 0 where x is 0.",
      .accuracy = {4, 4},
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Xlog1py>,
      .gradient =
          vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::log1p(v.y()))), TND_VJP(v.chain(quotientOrZero(v.x(), 1 + v.y())))}),
  });
  family.push_back({
      .name = "i0e",
      .doc = "The modified Bessel function of order 0, times exp(-abs(x)).",
      .accuracy = {1, 8},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::I0e>,
      .gradient = vjps(Keep::ALL, {TND_VJP(v.chain(ops::i1e(v.x()) - ops::sign(v.x()) * v.z()))}),
  });
  family.push_back({
      .name = "i1e",
      .doc = "The modified Bessel function of order 1, times exp(-abs(x)).",
      .accuracy = {1, 8},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::I1e>,
      .gradient =
          vjps(Keep::ALL,
               {TND_VJP(v.chain(ops::select(ops::equals(v.x(), 0), 0.5,
                                            ops::i0e(v.x()) - v.z() * (ops::sign(v.x()) + 1 / oneIfZero(v.x())))))}),
  });
  family.push_back({
      .name = "igamma",
      .doc = "The regularised lower incomplete gamma function.",
      .accuracy = {1, 2, "That holds for a up to 1000."},
      .inputs = {{"a", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .hostOnly = true,
      .formula = formula<math::Igamma>,
      .gradient = vjps(Keep::INPUTS, {kNoVjp, TND_VJP(v.chain(gammaDensity(v.input(0), v.input(1))))}),
  });
  family.push_back({
      .name = "igammac",
      .doc = "1 - igamma(a, x).",
      .accuracy = {1, 2, "That holds for a up to 1000."},
      .inputs = {{"a", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .hostOnly = true,
      .formula = formula<math::Igammac>,
      .gradient = vjps(Keep::INPUTS, {kNoVjp, TND_VJP(v.chain(-gammaDensity(v.input(0), v.input(1))))}),
  });
  family.push_back({
      .name = "betainc",
      .doc = "The regularised incomplete beta function.",
      .accuracy = {1, 2, "That holds for a and b up to 1000."},
      .inputs = {{"a", kFloats}, {"b", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .hostOnly = true,
      .formula = formula<math::Betainc>,
      .gradient = vjps(Keep::INPUTS, {kNoVjp, kNoVjp,
                                      TND_VJP(v.chain(ops::exp(ops::xlogy(v.input(0) - 1, v.input(2)) +
                                                               ops::xlog1py(v.input(1) - 1, -v.input(2)) -
                                                               ops::lbeta(v.input(0), v.input(1)))))}),
  });
}

}  // namespace tandem::internal
