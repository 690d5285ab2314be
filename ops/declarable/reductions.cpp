#include <tandem/ops/all.h>

#include <cfloat>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/reducing.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;

// The output with its reduced axes in place, so that it broadcasts to the input.
NDArray outputWithKeptDims(const Context& context, AxisSet axes) {
  const NDArray& out = context.output(0);
  return context.bArg(0) || out.rankOf() == 0 ? out : withAxes(out, axes);
}

void reduceSum(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray out = outputWithKeptDims(context, reducedAxes(context));
  if (out.lengthOf() == x.lengthOf()) {
    copyArray(context, x, sumTypeOf(x.dataType()), out);
  } else {
    sumArrays(context, x.shape(), {&x, &out}, {{SumTerm::kNoFactor, 1}}, sumTypeOf(x.dataType()));
  }
}

struct Description {
  const char* name;
  /// May be null.
  const char* alias;
  const char* doc;
  Accuracy accuracy;
  DataType (*resultType)(DataType);
  /// The result for no elements, which without one are an error.
  std::optional<double> ofNothing;
};

DataType same(DataType type) { return type; }
DataType asFloat(DataType type) { return isFloat(type) ? type : FLOAT64; }
DataType asBool(DataType /*type*/) { return BOOL; }
DataType asInt64(DataType /*type*/) { return INT64; }

OpDeclaration declare(const Description& reduction, int lastFlag, std::function<void(const Context&)> helper) {
  OpDeclaration op{
      .name = reduction.name,
      .doc = reduction.doc,
      .accuracy = reduction.accuracy,
      .inputs = {{"x"}},
      .iArgs = {{.name = "axes", .arity = Arity::ANY}},
      .bArgs = {{"keepDims", false}, {"noAxesMeansNone", false}},
      .shape =
          [=](Context& context) {
            const NDArray& x = context.input(0);
            const AxisSet axes = reducedAxes(context, lastFlag);
            for (int axis = 0; axis < x.rankOf() && !reduction.ofNothing; ++axis) {
              if (axes[axis] && x.sizeAt(axis) == 0)
                fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " has no elements");
            }
            context.declareOutput(reducedShape(x.shape(), axes, context.bArg(0)), reduction.resultType(x.dataType()));
          },
  };
  if (reduction.alias != nullptr) op.aliases = {reduction.alias};
  return withHelper(std::move(op), std::move(helper));
}

// The sums and squares of doubles can leave their range where the result does not. Then it is computed again, scaled.
NDArray foldDoubles(Fold fold, const NDArray& x, AxisSet axes, double correction, bool root) {
  const auto foldOf = [&](const NDArray& values) {
    NDArray result = NDArrayFactory::empty(reducedShape(x.shape(), axes, true), FLOAT64, x.ordering());
    foldArray(fold, values, axes, FLOAT64, result, correction, root);
    return result;
  };
  const double least = fold == Fold::MEAN ? -DBL_MAX : root ? 0x1p-450 : 0x1p-900;
  NDArray plain = foldOf(x);
  if (!isCapturing(LaunchContext::current())) {
    const Span span = spanOf(plain);
    if (span.least >= least && span.greatest <= DBL_MAX) return plain;
  }
  const std::optional<NDArray> scales = rangeScalesOf(x, axes);
  if (!scales) return plain;
  NDArray rescaled = foldOf(x * *scales) / *scales;
  if (fold == Fold::VARIANCE && !root) rescaled /= *scales;
  return ops::select(ops::logical_and(ops::greater_equal(plain, least), ops::isfinite(plain)), plain, rescaled);
}

OpDeclaration foldOp(Fold fold, const Description& reduction, bool root = false) {
  const bool isVariance = fold == Fold::VARIANCE;
  const int lastFlag = isVariance ? 2 : 1;
  OpDeclaration op = declare(reduction, lastFlag, [=](const Context& context) {
    const NDArray& x = context.input(0);
    const DataType type = reduction.resultType(x.dataType());
    const AxisSet axes = reducedAxes(context, lastFlag);
    if (x.isEmpty()) return copyArray(context, reduction.ofNothing.value_or(0), type, context.output(0));
    const double correction = isVariance ? correctionOf(context) : 0;
    const NDArray out = outputWithKeptDims(context, axes);
    if (x.dataType() != FLOAT64 || (!isVariance && fold != Fold::MEAN))
      return foldArray(fold, x, axes, type, out, correction, root);
    const NDArray result = foldDoubles(fold, x, axes, correction, root);
    onCurrentSide({}, {&result},
                  [&](const Side& /*side*/) { copyArray(context, result.reshape(out.shape()), type, out); });
  });
  op.gradient = gradients::fold(fold, root);
  if (isVariance) {
    op.bArgs.insert(op.bArgs.begin() + 1, {"biasCorrected", false});
    op.tArgs = {{.name = "correction", .arity = Arity::OPTIONAL}};
  }
  return op;
}

}  // namespace

std::vector<OpDeclaration> reductionOps() {
  using enum Fold;
  const Accuracy sums{2, 4, "of the same result for the sizes, whose sum must be finite in float64"};
  const Accuracy spreads{1, 4};
  return {

      withGradient(
          declare({"reduce_sum", "sum",
                   "The sum over the axes, or over all if there are none. Bools and small integers widen to 64 bits.",
                   sums, sumTypeOf, 0},
                  1, reduceSum),
          gradients::sum()),
      foldOp(PRODUCT, {"reduce_prod",
                       "prod",
                       "The product over the axes, widened as a sum is. It overflows only if the result does.",
                       {1, 1, "for each factor"},
                       sumTypeOf,
                       1}),
      foldOp(MEAN, {"reduce_mean",
                    "mean",
                    "The mean over the axes. Integers give float64.",
                    {2, 4, "of the same result for the sizes"},
                    asFloat,
                    math::kNaN}),
      foldOp(MAX, {"reduce_max", "max", "The greatest element over the axes, or NaN if there is one.", {}, same, {}}),
      foldOp(MIN, {"reduce_min", "min", "The least element over the axes, or NaN if there is one.", {}, same, {}}),
      foldOp(
          NORM1,
          {"reduce_norm1", nullptr, "The sum of the sizes over the axes. Integers give float64.", {1, 2}, asFloat, 0}),
      foldOp(NORM2, {"reduce_norm2",
                     nullptr,
                     "The square root of the sum of squares over the axes, with no overflow on the way.",
                     {1, 2},
                     asFloat,
                     0}),
      foldOp(LOGSUMEXP, {"reduce_logsumexp",
                         "logsumexp",
                         "log(sum(exp(x))) over the axes. Each sum is shifted by its own maximum.",
                         {3, 3, "of 1 and that maximum at least"},
                         asFloat,
                         -math::kInfinity}),
      foldOp(VARIANCE, {"reduce_variance", "var",
                        "The sum of squared deviations from the mean over the axes, divided by the count less the "
                        "correction. That is 0, or 1 with biasCorrected.",
                        spreads, asFloat, math::kNaN}),
      foldOp(VARIANCE, {"reduce_stdev", "std", "The square root of reduce_variance.", spreads, asFloat, math::kNaN},
             true),
      foldOp(ALL, {"all", nullptr, "Whether no element over the axes is zero.", {}, asBool, 1}),
      foldOp(ANY, {"any", nullptr, "Whether some element over the axes is not zero.", {}, asBool, 0}),
      foldOp(COUNT, {"count_nonzero", nullptr, "How many elements over the axes are not zero.", {}, asInt64, 0}),
      foldOp(ARGMAX, {"argmax",
                      nullptr,
                      "The first place of the greatest element, or of a NaN, counted in C order over the axes.",
                      {},
                      asInt64,
                      {}}),
      foldOp(ARGMIN, {"argmin",
                      nullptr,
                      "The first place of the least element, or of a NaN, counted in C order over the axes.",
                      {},
                      asInt64,
                      {}}),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;

#define TND_DEFINE_REDUCTION(name)                                                    \
  NDArray name(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {        \
    return internal::call(builtIn<#name>(), {&x}, {.i = axes, .b = {keepDims}}, out); \
  }                                                                                   \
  static_assert(true)

TND_DEFINE_REDUCTION(reduce_sum);
TND_DEFINE_REDUCTION(reduce_prod);
TND_DEFINE_REDUCTION(reduce_mean);
TND_DEFINE_REDUCTION(reduce_max);
TND_DEFINE_REDUCTION(reduce_min);
TND_DEFINE_REDUCTION(reduce_norm1);
TND_DEFINE_REDUCTION(reduce_norm2);
TND_DEFINE_REDUCTION(reduce_logsumexp);
TND_DEFINE_REDUCTION(all);
TND_DEFINE_REDUCTION(any);
TND_DEFINE_REDUCTION(count_nonzero);
TND_DEFINE_REDUCTION(argmax);
TND_DEFINE_REDUCTION(argmin);

NDArray reduce_variance(const NDArray& x, List<int64_t> axes, bool keepDims, double correction, Out out) {
  return internal::call(builtIn<"reduce_variance">(), {&x}, {.t = {correction}, .i = axes, .b = {keepDims}}, out);
}

NDArray reduce_stdev(const NDArray& x, List<int64_t> axes, bool keepDims, double correction, Out out) {
  return internal::call(builtIn<"reduce_stdev">(), {&x}, {.t = {correction}, .i = axes, .b = {keepDims}}, out);
}

}  // namespace ops
}  // namespace tandem
