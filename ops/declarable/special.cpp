#include <tandem/ops/special.h>

#include <numbers>

#include "ops/building/building.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/elementwise.h"

namespace tandem {
namespace {

OpDeclaration onHost(OpDeclaration op) {
  op.cuda = nullptr;
  return op;
}

NDArray quotientOrZero(const NDArray& x, const NDArray& y) { return x / ops::select(ops::logical_or(x, y), y, 1); }

NDArray gammaDensity(const NDArray& a, const NDArray& x) { return ops::exp(ops::xlogy(a - 1, x) - x - ops::lgamma(a)); }

}  // namespace

std::vector<OpDeclaration> internal::specialOps() {
  using namespace ops;
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  return {

      withPartials(elementwiseOp<math::Digamma>(
                       "digamma", {"x"}, "The derivative of lgamma.",
                       {1, 4, "in float64 2 for x > 0, and for x < 0 of 1 and digamma(1 - x) at least"}),
                   Keep::INPUTS, {TND_PARTIAL(digamma_bp(p.x(), p.g))}),
      withPartials(elementwiseOp<math::DigammaBp>("digamma_bp", {"x", "dOut"},
                                                  "The gradient of digamma: dOut times trigamma(x).", {1, 5}),
                   Keep::INPUTS, {TND_PARTIAL(p.by(p.y() * polygamma(2, p.x()))), TND_PARTIAL(digamma_bp(p.x(), p.g))}),
      withPartials(elementwiseOp<math::Polygamma>("polygamma", {"n", "x"},
                                                  "The nth derivative of digamma; NaN for a negative or fractional n.",
                                                  {1, 8, "for x < 0 in float64, of the nearest pole's term at least"}),
                   Keep::INPUTS, {nullptr, TND_PARTIAL(p.by(polygamma(p.in(0) + 1, p.in(1))))}),
      withPartials(
          elementwiseOp<math::Lgamma>("lgamma", {"x"}, "The logarithm of the magnitude of gamma(x).",
                                      {1, 4, "in float64 3 for x > 0, and for x < 0 of 1 and lgamma(-x) at least"}),
          Keep::INPUTS, {TND_PARTIAL(p.by(digamma(p.x())))}),
      withPartials(elementwiseOp<math::Gamma>("gamma", {"x"}, "The gamma function.", {1, 5}), Keep::ALL,
                   {TND_PARTIAL(p.by(p.z() * digamma(p.x())))}),
      withPartials(
          elementwiseOp<math::Lbeta>(
              "lbeta", {"a", "b"}, "The logarithm of the size of the beta function.",
              {1, 32,
               "in float64, of 1 and lgamma of the lesser at least, and for a negative argument of each lgamma"}),
          Keep::INPUTS,
          {TND_PARTIAL(p.by(digamma(p.x()) - digamma(p.x() + p.y()))),
           TND_PARTIAL(p.by(digamma(p.y()) - digamma(p.x() + p.y())))}),
      withPartials(
          elementwiseOp<math::LogPoch>(
              "log_poch", {"x", "n"},
              "lgamma(x + n) - lgamma(x), the logarithm of the rising factorial, without cancellation.",
              {1, 32, "in float64, of n at least, and where x or x + n is negative of each lgamma"}),
          Keep::INPUTS,
          {TND_PARTIAL(p.by(digamma(p.x() + p.y()) - digamma(p.x()))), TND_PARTIAL(p.by(digamma(p.x() + p.y())))}),
      withPartials(elementwiseOp<math::Zeta>(
                       "zeta", {"x", "q"},
                       "Hurwitz's sum of (q + k)^-x over k from 0 on, for x > 1. A negative q needs a whole x.",
                       {1, 8, "for q < 0, of the nearest term at least"}),
                   Keep::INPUTS, {nullptr, TND_PARTIAL(p.by(-p.x() * zeta(p.x() + 1, p.y())))}),
      withPartials(elementwiseOp<math::Erf>("erf", {"x"}, "The error function.", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(2 * inv_sqrtpi * exp(-square(p.x()))))}),
      withPartials(elementwiseOp<math::Erfc>("erfc", {"x"}, "1 - erf(x).", {6, 6}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(-2 * inv_sqrtpi * exp(-square(p.x()))))}),
      withPartials(elementwiseOp<math::Erfcx>("erfcx", {"x"}, "exp(x^2) erfc(x).", {6, 6}), Keep::ALL,
                   {TND_PARTIAL(p.by(2 * (p.x() * p.z() - inv_sqrtpi)))}),
      withPartials(elementwiseOp<math::Erfinv>("erfinv", {"x"}, "The inverse of erf.", {5, 5}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(0.5 / inv_sqrtpi * exp(square(p.z()))))}),
      withPartials(elementwiseOp<math::Ndtr>("ndtr", {"x"}, "The standard normal distribution function.", {7, 7}),
                   Keep::INPUTS, {TND_PARTIAL(p.by(inv_sqrtpi / sqrt2 * exp(-0.5 * square(p.x()))))}),
      withPartials(elementwiseOp<math::LogNdtr>("log_ndtr", {"x"}, "The logarithm of ndtr.", {8, 8}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(sqrt2 * inv_sqrtpi / erfcx(p.x() / -sqrt2)))}),
      withPartials(elementwiseOp<math::Ndtri>("ndtri", {"p"}, "The inverse of ndtr.", {6, 6}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(sqrt2 / inv_sqrtpi * exp(0.5 * square(p.z()))))}),
      withPartials(elementwiseOp<math::Logit>("logit", {"p"}, "log(p / (1 - p)).", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / (p.x() * (1 - p.x())))}),
      withPartials(elementwiseOp<math::Xlogy>("xlogy", {"x", "y"}, "x log(y), and 0 where x is 0.", {3, 3}),
                   Keep::INPUTS, {TND_PARTIAL(p.by(log(p.y()))), TND_PARTIAL(p.by(quotientOrZero(p.x(), p.y())))}),
      withPartials(elementwiseOp<math::Xlog1py>("xlog1py", {"x", "y"}, "x log1p(y), and 0 where x is 0.", {4, 4}),
                   Keep::INPUTS,
                   {TND_PARTIAL(p.by(log1p(p.y()))), TND_PARTIAL(p.by(quotientOrZero(p.x(), 1 + p.y())))}),
      withPartials(elementwiseOp<math::I0e>("i0e", {"x"},
                                            "The modified Bessel function of order 0, times exp(-abs(x)).", {1, 8}),
                   Keep::ALL, {TND_PARTIAL(p.by(i1e(p.x()) - sign(p.x()) * p.z()))}),
      withPartials(
          elementwiseOp<math::I1e>("i1e", {"x"}, "The modified Bessel function of order 1, times exp(-abs(x)).",
                                   {1, 8}),
          Keep::ALL,
          {TND_PARTIAL(p.by(select(equals(p.x(), 0), 0.5, i0e(p.x()) - p.z() * (sign(p.x()) + 1 / orOne(p.x())))))}),
      withPartials(
          onHost(elementwiseOp<math::Igamma>("igamma", {"a", "x"}, "The regularised lower incomplete gamma function.",
                                             {1, 2, "for a up to 1000"})),
          Keep::INPUTS, {nullptr, TND_PARTIAL(p.by(gammaDensity(p.in(0), p.in(1))))}),
      withPartials(
          onHost(elementwiseOp<math::Igammac>("igammac", {"a", "x"}, "1 - igamma(a, x).", {1, 2, "for a up to 1000"})),
          Keep::INPUTS, {nullptr, TND_PARTIAL(p.by(-gammaDensity(p.in(0), p.in(1))))}),
      withPartials(
          onHost(elementwiseOp<math::Betainc>("betainc", {"a", "b", "x"}, "The regularised incomplete beta function.",
                                              {1, 2, "for a and b up to 1000"})),
          Keep::INPUTS,
          {nullptr, nullptr,
           TND_PARTIAL(
               p.by(exp(xlogy(p.in(0) - 1, p.in(2)) + xlog1py(p.in(1) - 1, -p.in(2)) - lbeta(p.in(0), p.in(1)))))}),
  };
}

namespace ops {
TND_DEFINE_UNARY(digamma);
TND_DEFINE_BINARY(digamma_bp, x, dOut);
TND_DEFINE_BINARY(polygamma, n, x);
TND_DEFINE_UNARY(lgamma);
TND_DEFINE_UNARY(gamma);
TND_DEFINE_BINARY(lbeta, a, b);
TND_DEFINE_BINARY(log_poch, x, n);
TND_DEFINE_BINARY(zeta, x, q);
TND_DEFINE_UNARY(erf);
TND_DEFINE_UNARY(erfc);
TND_DEFINE_UNARY(erfcx);
TND_DEFINE_UNARY(erfinv);
TND_DEFINE_UNARY(ndtr);
TND_DEFINE_UNARY(log_ndtr);
TND_DEFINE_UNARY(ndtri);
TND_DEFINE_UNARY(logit);
TND_DEFINE_BINARY(xlogy, x, y);
TND_DEFINE_BINARY(xlog1py, x, y);
TND_DEFINE_UNARY(i0e);
TND_DEFINE_UNARY(i1e);
TND_DEFINE_BINARY(igamma, a, x);
TND_DEFINE_BINARY(igammac, a, x);
TND_DEFINE_TERNARY(betainc, a, b, x);
}  // namespace ops
}  // namespace tandem
