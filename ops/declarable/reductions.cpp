#include <tandem/ops/reductions.h>

#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"
#include "ops/declarable/axes.h"
#include "ops/declarable/building.h"
#include "ops/declarable/families.h"
#include "ops/declarable/typedCall.h"

namespace tandem {
namespace internal {
namespace {

AxisSet reducedAxes(const Context& context) {
  const int rank = context.input(0).rankOf();
  return context.iArgs().empty() && !context.bArg(1) ? AxisSet((uint64_t{1} << rank) - 1)
                                                     : axisSet(context.iArgs(), rank);
}

Shape reducedShape(const Context& context) {
  const AxisSet reduced = reducedAxes(context);
  const bool keepDims = context.bArg(0);
  Shape result;
  for (int axis = 0; const int64_t extent : extentsOf(context.input(0))) {
    if (!reduced[axis] || keepDims) result.push_back(reduced[axis] ? 1 : extent);
    ++axis;
  }
  return result;
}

// The output with its reduced axes in place, so that it broadcasts to the input.
NDArray outputWithKeptDims(const Context& context) {
  const NDArray& out = context.output(0);
  return context.bArg(0) || out.rankOf() == 0 ? out : withAxes(out, reducedAxes(context));
}

DataType sumType(DataType type) {
  return isFloat(type) ? type : rowOf(type).kind == TypeKind::UNSIGNED ? DataType::UINT64 : DataType::INT64;
}

void reduceSum(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray out = outputWithKeptDims(context);
  if (out.lengthOf() == x.lengthOf()) {
    copyArray(context, x, sumType(x.dataType()), out);
  } else {
    sumArrays(context, x.shape(), {&x, &out}, {{SumTerm::kNoFactor, 1}}, sumType(x.dataType()));
  }
}

OpDeclaration reduceSumOp() {
  return withHelper(
      {
          .name = "reduce_sum",
          .aliases = {"sum"},
          .doc = "The sum over the axes, or over all if there are none. Bools and small integers widen to 64 bits.",
          .inputs = {{"x"}},
          .iArgs = {{.name = "axes", .arity = Arity::ANY}},
          .bArgs = {{"keepDims", false}, {"noAxesMeansNone", false}},
          .shape =
              [](Context& context) {
                context.declareOutput(reducedShape(context), sumType(context.input(0).dataType()));
              },
      },
      reduceSum);
}

}  // namespace

std::vector<OpDeclaration> reductionOps() { return {reduceSumOp()}; }

}  // namespace internal

namespace ops {

using internal::builtIn;

NDArray reduce_sum(const NDArray& x, List<int64_t> axes, bool keepDims) {
  return internal::call(builtIn<"reduce_sum">(), {&x}, {.i = axes, .b = {keepDims}});
}

void reduce_sum(const NDArray& x, List<int64_t> axes, bool keepDims, const NDArray& out) {
  internal::callInto(out, builtIn<"reduce_sum">(), {&x}, {.i = axes, .b = {keepDims}});
}

}  // namespace ops
}  // namespace tandem
