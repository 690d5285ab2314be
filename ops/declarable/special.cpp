// The gamma, error and Bessel functions, and their kin.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Exponentials.h"
#include "ops/math/formulas/Gammas.h"
#include "ops/math/formulas/Polygammas.h"
#include "ops/math/formulas/Probabilities.h"
#include "ops/math/formulas/Riemann.h"

namespace tandem::internal {

void declareSpecial(Declarations& family) {
  family.push_back({
      .name = "digamma",
      .doc = "The derivative of lgamma.",
      .accuracy = {1, 4, "In float64 it is 2 ulp for x > 0."},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Digamma>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(ops::digamma_bp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "digamma_bp",
      .doc = "The gradient of digamma: dOut times trigamma(x).",
      .accuracy = {1, 5},
      .inputs = {{"x", kFloats}, {"dOut", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::DigammaBp>,
      .gradient = oneStepVjps(Keep::INPUTS,
                              {TND_VJP(digammaBpByX(v.x(), v.y(), v.dOut)), TND_VJP(ops::digamma_bp(v.x(), v.dOut))}),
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
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(lgammaBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "gamma",
      .doc = "The gamma function.",
      .accuracy = {1, 5},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Gamma>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(gammaBp(v.x(), v.dOut))}),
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
      .gradient = oneStepVjps(Keep::INPUTS,
                              {TND_VJP(logPochByX(v.x(), v.y(), -v.dOut)), TND_VJP(logPochByX(v.y(), v.x(), -v.dOut))}),
  });
  family.push_back({
      .name = "log_poch",
      .doc = "lgamma(x + n) - lgamma(x), the logarithm of the rising factorial, without cancellation.",
      .accuracy = {1, 32,
                   "In float64 the ulp is at least that of n, and where x or x + n is negative, of both lgamma terms."},
      .inputs = {{"x", kFloats}, {"n", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogPoch>,
      .gradient = oneStepVjps(Keep::INPUTS,
                              {TND_VJP(logPochByX(v.x(), v.y(), v.dOut)), TND_VJP(logPochByN(v.x(), v.y(), v.dOut))}),
  });
  family.push_back({
      .name = "zeta",
      .doc =
          "The Hurwitz zeta function: the sum of (q + k)^-x over k from 0 on, for x > 1. A negative q needs a whole x.",
      .accuracy = {1, 8, "For q < 0, the ulp is at least that of the largest term."},
      .inputs = {{"x", kFloats}, {"q", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Zeta>,
      .gradient = oneStepVjps(Keep::INPUTS, {kNoVjp, TND_VJP(zetaByQ(v.x(), v.y(), v.dOut))}),
  });
  family.push_back({
      .name = "riemann_zeta",
      .doc = "Riemann's zeta function, for any real x. It is inf at 1.",
      .accuracy = {1, 4},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::RiemannZeta>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(riemannZetaBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "erf",
      .doc = "The error function.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erf>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(erfBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "erfc",
      .doc = "1 - erf(x).",
      .accuracy = {6, 6},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfc>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(erfcBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "erfcx",
      .doc = "exp(x^2) erfc(x).",
      .accuracy = {6, 6},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfcx>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(erfcxBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "erfinv",
      .doc = "The inverse of erf.",
      .accuracy = {5, 5},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Erfinv>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(erfinvBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "ndtr",
      .doc = "The standard normal distribution function.",
      .accuracy = {7, 7},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Ndtr>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(ndtrBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "log_ndtr",
      .doc = "The logarithm of ndtr.",
      .accuracy = {8, 8},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogNdtr>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(logNdtrBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "ndtri",
      .doc = "The inverse of ndtr.",
      .accuracy = {6, 6},
      .inputs = {{"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Ndtri>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(ndtriBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "logit",
      .doc = "log(p / (1 - p)).",
      .accuracy = {3, 3},
      .inputs = {{"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Logit>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / v.x() + v.dOut / (1 - v.x()))}),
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
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(i0eBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "i1e",
      .doc = "The modified Bessel function of order 1, times exp(-abs(x)).",
      .accuracy = {1, 8},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::I1e>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(i1eBp(v.x(), v.dOut))}),
  });
}

}  // namespace tandem::internal
