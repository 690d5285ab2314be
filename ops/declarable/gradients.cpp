// The explicit gradient ops, and stop_gradient.
#include <tandem/ops/all.h>

#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/gradients/pairs.h"

namespace tandem {
namespace internal {
namespace {

void pairShape(Context& context) {
  const Shape result = context.broadcastShape(0, 2);
  const NDArray& dOut = context.input(2);
  if (!broadcastsTo(extentsOf(dOut), result)) {
    fail(Status::BAD_SHAPE, "dOut ", dOut.shape(), " does not broadcast to the result's shape ", result);
  }
  // Broadcasting two views can describe more elements than any array has.
  std::ignore = ShapeInfo(context.promotedType(), result);
  context.declareOutput(context.input(0).shape(), context.promotedType());
  context.declareOutput(context.input(1).shape(), context.promotedType());
}

// dx and dy are sums of dOut times `y` and times `x`; or with a formula, of what that makes of the three.
void sumPair(const Context& context, const NDArray& x, const NDArray& y, int formula = SumTerm::kProduct) {
  const Shape result = context.broadcastShape(0, 2);
  const int64_t length = ShapeInfo(context.promotedType(), result).length();
  const NDArray& dOut = context.input(2);

  const NDArray* operands[LoopPlan::kMaxOperands] = {&dOut};
  SumTerm terms[2];
  int count = 0;
  bool sums = length == 0;
  for (int side = 0; side < 2; ++side) {
    if (!static_cast<const Invocation&>(context).wants(side)) continue;
    terms[count] = {.factor = 2 * count + 1, .target = 2 * count + 2, .formula = formula};
    operands[terms[count].factor] = side == 0 ? &y : &x;
    operands[terms[count++].target] = &context.output(side);
    sums = sums || context.output(side).lengthOf() != length;
  }
  if (sums) {
    sumArrays(context, result, std::span(operands, 2 * count + 1), std::span(terms, count), context.promotedType());
  } else if (count == 1) {
    mapArrays<math::Multiply>(context, std::span(operands, 3));
  } else {
    mapArrays(context, formula == SumTerm::kProduct ? math::AllFormulas::indexOf<math::MultiplyBp>() : formula,
              {&x, &y, &dOut, &context.output(0), &context.output(1)}, 2);
  }
}

OpDeclaration pairOp(const std::string& name, const std::string& what, gradients::Pair partials, double extraUlps,
                     Promotion promotion, std::function<void(const Context&)> helper) {
  const DataTypeSet types =
      promotion == Promotion::FLOAT ? TND_TYPE_SET(TND_FLOAT_TYPES) : TND_TYPE_SET(TND_NUMERIC_TYPES);
  return withHelper({.name = name + "_bp",
                     .doc = "The gradients of " + what + ", each summed back to its operand's shape.",
                     .accuracy = {2 + extraUlps, 4 + extraUlps, "of the sum of the sizes"},
                     .inputs = {{"x", types}, {"y", types}, {"dOut", types}},
                     .outputs = {"dx", "dy"},
                     .promotion = promotion,
                     .inPlace = true,
                     .shape = pairShape,
                     .gradient = stepsOfPair(partials.ofX, partials.ofY)},
                    std::move(helper));
}

template <class Formula>
OpDeclaration pairOp(const std::string& name, const std::string& what, gradients::Pair partials, double extraUlps) {
  return pairOp(name, what, partials, extraUlps, Promotion::FLOAT, [](const Context& call) {
    sumPair(call, call.input(0), call.input(1), math::AllFormulas::indexOf<Formula>());
  });
}

int outputFor(ops::Operand operand) { return operand == ops::Operand::X ? 0 : 1; }

constexpr Arguments kNoArguments;

}  // namespace

std::vector<OpDeclaration> gradientOps() {
  using namespace gradients;
  std::vector<OpDeclaration> all{
      withHelper({.name = "stop_gradient",
                  .doc = "A copy of x, through which no gradient passes.",
                  .inputs = {{"x"}},
                  .inPlace = true,
                  .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), call.input(0).dataType()); }},
                 [](const Context& call) { copyArray(call, call.input(0), call.input(0).dataType(), call.output(0)); }),
      pairOp("add", "x + y", kAdd, 0, Promotion::COMMON, [](const Context& call) { sumPair(call, 1, 1); }),
      pairOp("subtract", "x - y", kSubtract, 0, Promotion::COMMON, [](const Context& call) { sumPair(call, -1, 1); }),
      pairOp("multiply", "x * y", kMultiply, 0, Promotion::COMMON,
             [](const Context& call) { sumPair(call, call.input(0), call.input(1)); }),
      pairOp<math::DivideBp>("divide", "x / y", kDivide, 2),
      pairOp<math::PowBp>("pow", "x to the power y", kPow, 6),
      pairOp<math::MaximumBp>("maximum", "maximum(x, y)", kMaximum, 0),
      pairOp<math::MinimumBp>("minimum", "minimum(x, y)", kMinimum, 0),
  };
  all[0] = withZeroGradient(all[0]);
  for (const auto family : {matrixOps, activationOps, reductionOps}) {
    for (const OpDeclaration& op : family()) {
      if (op.name == "matmul") all.push_back(explicitGradientOf(op, op.accuracy));
      if (op.name.starts_with("reduce_") || op.name == "softmax" || op.name == "layer_norm")
        all.push_back(explicitGradientOf(
            op, {32, 32, op.name == "reduce_prod" ? "for up to 32 factors" : "of the largest term"}));
    }
  }
  return all;
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;
using internal::callForPair;
using internal::Invocation;
using internal::kNoArguments;

NDArray stop_gradient(const NDArray& x, Out out) { return call(builtIn<"stop_gradient">(), {&x}, {}, out); }

std::pair<NDArray, NDArray> multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.run(std::nullopt);
  return {call.takeResult(0), call.takeResult(1)};
}

void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, const NDArray& dx, const NDArray& dy) {
  const NDArray* const outputs[] = {&dx, &dy};
  Invocation(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments).run(outputs);
}

NDArray multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of) {
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.wantOnly(internal::outputFor(of));
  call.run(std::nullopt);
  return call.takeResult(0);
}

void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of, const NDArray& out) {
  const NDArray* const outputs[] = {&out};
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.wantOnly(internal::outputFor(of));
  call.run(outputs);
}

#define TND_DEFINE_PAIR(name)                                                                                 \
  std::pair<NDArray, NDArray> name(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) { \
    return callForPair(builtIn<#name>(), {&x, &y, &dOut}, {}, dx, dy);                                        \
  }                                                                                                           \
  static_assert(true)

TND_DEFINE_PAIR(add_bp);
TND_DEFINE_PAIR(subtract_bp);
TND_DEFINE_PAIR(divide_bp);
TND_DEFINE_PAIR(pow_bp);
TND_DEFINE_PAIR(maximum_bp);
TND_DEFINE_PAIR(minimum_bp);

std::pair<NDArray, NDArray> matmul_bp(const NDArray& a, const NDArray& b, const NDArray& dOut,
                                      const MatmulOptions& options, Out da, Out db) {
  return callForPair(builtIn<"matmul_bp">(), {&a, &b, &dOut},
                     {.t = {options.alpha}, .i = {options.transA, options.transB}, .b = {options.allowTf32}}, da, db);
}

NDArray softmax_bp(const NDArray& x, const NDArray& dOut, int64_t axis, Out out) {
  return call(builtIn<"softmax_bp">(), {&x, &dOut}, {.i = {axis}}, out);
}

std::tuple<NDArray, NDArray, NDArray> layer_norm_bp(const NDArray& x, const NDArray& gain, const NDArray& bias,
                                                    const NDArray& dOut, List<int64_t> axes, double epsilon, Out dx,
                                                    Out dGain, Out dBias) {
  const auto results = internal::callForAll(builtIn<"layer_norm_bp">(), {&x, &gain, &bias, &dOut},
                                            {.t = {epsilon}, .i = axes}, {dx, dGain, dBias});
  return {results[0], results[1], results[2]};
}

#define TND_DEFINE_REDUCTION(name)                                                                  \
  NDArray name(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) { \
    return call(builtIn<#name>(), {&x, &dOut}, {.i = axes, .b = {keepDims}}, out);                  \
  }                                                                                                 \
  static_assert(true)

TND_DEFINE_REDUCTION(reduce_sum_bp);
TND_DEFINE_REDUCTION(reduce_prod_bp);
TND_DEFINE_REDUCTION(reduce_mean_bp);
TND_DEFINE_REDUCTION(reduce_max_bp);
TND_DEFINE_REDUCTION(reduce_min_bp);
TND_DEFINE_REDUCTION(reduce_norm1_bp);
TND_DEFINE_REDUCTION(reduce_norm2_bp);
TND_DEFINE_REDUCTION(reduce_logsumexp_bp);

NDArray reduce_variance_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, double correction,
                           Out out) {
  return call(builtIn<"reduce_variance_bp">(), {&x, &dOut}, {.t = {correction}, .i = axes, .b = {keepDims}}, out);
}
NDArray reduce_stdev_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, double correction,
                        Out out) {
  return call(builtIn<"reduce_stdev_bp">(), {&x, &dOut}, {.t = {correction}, .i = axes, .b = {keepDims}}, out);
}

}  // namespace ops
}  // namespace tandem
