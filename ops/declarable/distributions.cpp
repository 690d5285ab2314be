// The distribution functions of the gamma and beta distributions, their inverses, and what else fitting them takes.
#include <tandem/ops/OpRegistry.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/special.h>
#include <tandem/ops/specialForms.h>

#include <cmath>
#include <numbers>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Incomplete.h"

namespace tandem::internal {
namespace {

// Returns dOut / trigamma(z). Near 0 trigamma overflows before its product with z does.
NDArray digammainvVjp(const VjpArgs& v) {
  const NDArray z = ops::select(ops::greater(v.z(), 0), ops::minimum(v.z(), 1), 1);
  return v.chain(z / ops::digamma_bp(v.z(), z));
}

// Returns the rule of an inverse, whose derivatives are functions of the parameters and the result. They magnify the
// result's rounding, so it is found again in float64. `give` gets the inputs followed by that result, and dOut.
Gradient inverseGradient(const char* name,
                         void (*give)(std::span<const NDArray> at, const NDArray& dOut, Backward& grads)) {
  return {[=](const Context& call, Backward& grads) {
            const VjpArgs v{call, grads.dOut(0)};
            std::vector<NDArray> at;
            at.reserve(call.inputCount() + 1);
            for (int i = 0; i < call.inputCount(); ++i)
              at.push_back(asType(v.input(i).asReadOnly(), DataType::FLOAT64));
            at.push_back(v.z().dataType() == DataType::FLOAT64 ? v.z() : OpRegistry::get(name).evaluate(at)[0]);
            give(at, asType(v.dOut, DataType::FLOAT64), grads);
          },
          Keep::ALL};
}

template <int kSign>
void giveGammaincinv(std::span<const NDArray> at, const NDArray& dOut, Backward& grads) {
  if (grads.needs(0)) grads.give(0, gammaincinvByA(at[0], at[2], dOut));
  if (grads.needs(1)) grads.give(1, gammaincinvByP(at[0], at[2], kSign * dOut));
}

// Near 1 the result has few of the digits that count, so above 1/2 this takes the mirrored distribution at 1 - x.
void giveBetaincinv(std::span<const NDArray> at, const NDArray& dOut, Backward& grads) {
  const NDArray& x = at[3];
  const NDArray isMirrored = ops::greater(x, 0.5);
  // The difference is 0, and gives it a gradient.
  const NDArray rest = restOfBetaincinv(at[0], at[1], at[2]) - (x - ops::stop_gradient(x));
  const NDArray a = ops::select(isMirrored, at[1], at[0]);
  const NDArray b = ops::select(isMirrored, at[0], at[1]);
  const NDArray near = ops::select(isMirrored, rest, x);
  if (grads.needs(2)) grads.give(2, betaincinvByP(a, b, near, dOut));
  if (!grads.needs(0) && !grads.needs(1)) return;
  const NDArray byA = betaincinvByA(a, b, near, dOut);
  const NDArray byB = betaincinvByB(a, b, near, dOut);
  grads.give(0, ops::select(isMirrored, -byB, byA));
  grads.give(1, ops::select(isMirrored, -byA, byB));
}

struct Multigamma {
  int64_t d = 1;
};

constexpr int64_t kMaxDimension = 1'000'000;

// The terms are taken in blocks, so that neither many elements nor a large d takes much memory or many calls.
NDArray multigammaln(const Context& call) {
  const int64_t d = call.args<Multigamma>().d;
  const NDArray a = asType(call.input(0), DataType::FLOAT64).reshape({1, -1});
  const int64_t block = std::max<int64_t>((1 << 20) / a.lengthOf(), 1);
  NDArray sum = static_cast<double>(d * (d - 1)) / 4 * std::log(std::numbers::pi);
  for (int64_t first = 0; first < d; first += block) {
    const NDArray steps = ops::range(first, std::min(first + block, d), 1, DataType::FLOAT64).reshape({-1, 1});
    sum = sum + ops::reduce_sum(ops::lgamma(a - 0.5 * steps), {0});
  }
  return asType(sum.reshape(call.input(0).shape()), call.promotedType());
}

OpDeclaration multigammalnOp() {
  return {
      .name = "multigammaln",
      .doc =
          "The logarithm of the multivariate gamma function of dimension d: d (d - 1) log(pi) / 4 plus the sum of "
          "lgamma(a - j / 2) over j below d. Throws unless d is from 1 to a million, and a is above (d - 1) / 2.",
      .accuracy = {1, 8, kUlpOfAbsoluteSum},
      .inputs = {{"a", kFloats}},
      .iArgs = {argument("d", &Multigamma::d).required()},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            if (const int64_t d = call.args<Multigamma>().d; d < 1 || d > kMaxDimension)
              fail(Status::BAD_PARAMS, "d must be from 1 to ", kMaxDimension, ", not ", d);
            declareBroadcast(call);
          },
      .checkValues =
          [](const Context& call) {
            const double least = static_cast<double>(call.args<Multigamma>().d - 1) / 2;
            if (ops::any(ops::less_equal(asType(call.input(0), DataType::FLOAT64), least)).e<bool>())
              fail(Status::BAD_INPUT, "a must be above (d - 1) / 2, which is ", least);
          },
      .composite = multigammaln,
  };
}

}  // namespace

void declareDistributions(Declarations& family) {
  family.push_back({
      .name = "igamma",
      .doc = "The regularised lower incomplete gamma function: the probability that a gamma variable of shape a is "
             "below x.",
      .accuracy = {1, 1},
      .inputs = {{"a", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Igamma>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(igammaByA(v.input(0), v.input(1), v.dOut)),
                                             TND_VJP(igammaByX(v.input(0), v.input(1), v.dOut))}),
  });
  family.push_back({
      .name = "igammac",
      .doc = "1 - igamma(a, x), which stays accurate near 0.",
      .accuracy = {1, 1},
      .inputs = {{"a", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Igammac>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(igammaByA(v.input(0), v.input(1), -v.dOut)),
                                             TND_VJP(igammaByX(v.input(0), v.input(1), -v.dOut))}),
  });
  family.push_back({
      .name = "betainc",
      .doc = "The regularised incomplete beta function: the probability that a beta variable is below x. A parameter "
             "of 0 or inf gives the limit.",
      .accuracy = {1, 1},
      .inputs = {{"a", kFloats}, {"b", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Betainc>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(betaincByA(v.input(0), v.input(1), v.input(2), v.dOut)),
                                             TND_VJP(betaincByB(v.input(0), v.input(1), v.input(2), v.dOut)),
                                             TND_VJP(betaincByX(v.input(0), v.input(1), v.input(2), v.dOut))}),
  });
  family.push_back({
      .name = "gammaincinv",
      .doc = "The x at which igamma(a, x) is p.",
      .accuracy = {1, 4},
      .inputs = {{"a", kFloats}, {"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Gammaincinv>,
      .gradient = inverseGradient("gammaincinv", giveGammaincinv<1>),
  });
  family.push_back({
      .name = "gammainccinv",
      .doc = "The x at which igammac(a, x) is p.",
      .accuracy = {1, 4},
      .inputs = {{"a", kFloats}, {"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Gammainccinv>,
      .gradient = inverseGradient("gammainccinv", giveGammaincinv<-1>),
  });
  family.push_back({
      .name = "betaincinv",
      .doc = "The x at which betainc(a, b, x) is p.",
      .accuracy = {1, 4},
      .inputs = {{"a", kFloats}, {"b", kFloats}, {"p", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Betaincinv>,
      .gradient = inverseGradient("betaincinv", giveBetaincinv),
  });
  family.push_back({
      .name = "digammainv",
      .doc = "The x above 0 at which digamma(x) is y.",
      .accuracy = {1, 4},
      .inputs = {{"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Digammainv>,
      .gradient = vjps(Keep::OUTPUTS, {digammainvVjp}),
  });
  family.push_back(multigammalnOp());
}

}  // namespace tandem::internal
