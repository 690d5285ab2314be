// Reductions over any axes, and their explicit gradient ops.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/reductions.h>

#include <cfloat>
#include <complex>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/explicitGradient.h"
#include "ops/launchers/complexProducts.h"
#include "ops/launchers/reductions.h"
#include "ops/launchers/rows.h"
#include "ops/launchers/valueChecks.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Reduction {
  Axes axes;
  bool keepDims = false;
  /// Only the variance and the standard deviation declare this and `correction`.
  bool biasCorrected = false;
  /// Then an empty list of axes reduces none, and not all.
  bool noAxesMeansNone = false;
  std::optional<double> correction;
  /// Only the sum and the mean declare this. The elements are converted to it first.
  std::optional<DataType> dtype;
};

AxisSet reducedAxes(const Context& call) {
  const auto& args = call.args<Reduction>();
  const int rank = call.input(0).rankOf();
  return args.axes.empty() && !args.noAxesMeansNone ? allAxes(rank) : axisSet(args.axes, rank);
}

double correctionOf(const Context& call) {
  const auto& args = call.args<Reduction>();
  return args.correction.value_or(args.biasCorrected ? 1 : 0);
}

// Returns a result, or its gradient, with the reduced axes in place, so that it broadcasts to the input.
NDArray withKeptDims(const Context& call, const NDArray& result, AxisSet axes) {
  return call.args<Reduction>().keepDims || result.rankOf() == 0 ? result : unsqueezed(result, axes);
}

// The sums and squares of doubles can leave their range where the result does not. Then it is computed again, scaled.
NDArray reduceDoubles(ReduceOp op, const NDArray& x, AxisSet axes, VarianceOptions options) {
  const double least = op == ReduceOp::MEAN ? -DBL_MAX : options.root ? 0x1p-450 : 0x1p-900;
  NDArray plain = reduced(op, x, axes, FLOAT64, options);
  if (canReadResults()) {
    const ValueRange range = rangeOf(plain);
    if (range.least >= least && range.greatest <= DBL_MAX) return plain;
  }
  const std::optional<NDArray> scales = rangeScalesOf(x, axes);
  if (!scales) return plain;
  NDArray rescaled = reduced(op, x * *scales, axes, FLOAT64, options) / *scales;
  if (op == ReduceOp::VARIANCE && !options.root) rescaled /= *scales;
  return ops::select(ops::logical_and(ops::greater_equal(plain, least), ops::isfinite(plain)), plain, rescaled);
}

// What a reduction's VJP is computed from. z and dOut have the reduced axes in place.
struct ReductionVjpArgs {
  ReductionVjpArgs(const Context& forward, const Backward& grads)
      : call(forward),
        axes(reducedAxes(call)),
        x(call.input(0)),
        z(withKeptDims(call, call.output(0), axes)),
        dOut(withKeptDims(call, grads.dOut(0), axes)) {
    for (const int64_t axis : listOf(axes)) count *= x.sizeAt(axis);
  }

  // Returns another reduction over the same axes. With no axes, a typed call would take them all.
  NDArray reduce(const char* op, const NDArray& values) const {
    return builtInOp(op).evaluate({values}, {}, listOf(axes), {/*keepDims=*/true, /*noAxesMeansNone=*/true})[0];
  }

  const Context& call;
  AxisSet axes;
  NDArray x;
  NDArray z;
  NDArray dOut;
  int64_t count = 1;
};

// Returns the rule that has this VJP. It computes 16-bit floats in float32.
Gradient reductionGradient(Keep keep, NDArray (*vjp)(const ReductionVjpArgs&), bool readsFloat32 = true) {
  return {[=](const Context& call, Backward& grads) {
            ReductionVjpArgs args(call, grads);
            args.dOut = widened(args.dOut);
            grads.give(0, args.x.isEmpty() ? args.x : vjp(args));
          },
          keep, readsFloat32};
}

Gradient holomorphic(Gradient gradient) {
  gradient.holomorphic = true;
  return gradient;
}

// Running products may overflow where the whole one does not, so they serve only where that has vanished or overflowed.
NDArray productVjp(const ReductionVjpArgs& v) {
  const NDArray x = asType(v.x, doubleTypeOf(v.x.dataType()));
  const NDArray size = ops::abs(ops::stop_gradient(v.reduce("reduce_prod", x)));
  const NDArray divides = ops::logical_and(ops::greater_equal(size, DBL_MIN), ops::isfinite(size));
  const NDArray divisors = ops::select(divides, x, 1);
  const Shape order = orderWithLast(v.axes, x.rankOf());
  const NDArray moved = ops::select(divides, 1, x).permute(order);
  const NDArray others =
      productOfOthers(moved.reshape({-1, v.count})).reshape(moved.shape()).permute(inverseOrder(order));
  return multiplyReusing(multiplyReusing(v.reduce("reduce_prod", divisors) / divisors, others), v.dOut);
}

// Equal extremes get equal shares.
NDArray extremeVjp(const ReductionVjpArgs& v) {
  const NDArray winners = isExtreme(v.x, v.z);
  return ops::select(winners, (v.dOut / v.reduce("count_nonzero", winners)).cast(v.dOut.dataType()), 0);
}

NDArray logSumExpVjp(const ReductionVjpArgs& v) {
  const NDArray terms = expOfGap(v.x, v.reduce("reduce_max", v.x));
  return terms * (v.dOut / v.reduce("reduce_sum", terms));
}

Gradient logSumExpGradient() {
  Gradient gradient = reductionGradient(Keep::INPUTS, logSumExpVjp);
  gradient.fused = {
      [](const Context& call) { return hasGradientByRows(RowParams::LOG_SUM_EXP, call.input(0), reducedAxes(call)); },
      [](const Context& call, Backward& grads) {
        grads.give(0, gradientByRows(RowParams::LOG_SUM_EXP, call.input(0), reducedAxes(call), grads.dOut(0)));
      }};
  return gradient;
}

template <bool kRoot>
NDArray varianceVjp(const ReductionVjpArgs& v) {
  const double divisor = std::max(static_cast<double>(v.count) - correctionOf(v.call), 0.0);
  const NDArray centred = v.x - v.reduce("reduce_mean", v.x);
  // The second mean takes off the rounding error of the first.
  NDArray deviations = centred - v.reduce("reduce_mean", centred);
  if constexpr (kRoot) deviations = isSpare(deviations) ? deviations /= oneIfZero(v.z) : deviations / oneIfZero(v.z);
  return multiplyReusing(std::move(deviations), kRoot ? v.dOut / divisor : v.dOut * (2 / divisor));
}

DataType sameType(DataType type) { return type; }
DataType boolType(DataType /*type*/) { return BOOL; }
DataType int64Type(DataType /*type*/) { return INT64; }

// What sets one reduction apart from the others.
struct ReductionSpec {
  const char* name;
  std::vector<std::string> aliases{};
  const char* doc;
  Accuracy accuracy{};
  /// Nothing for a sum, which has a kernel of its own.
  std::optional<ReduceOp> op{};
  /// It is the square root of a variance.
  bool root = false;
  DataType (*resultType)(DataType);
  /// The result for no elements. Without one, they are an error.
  std::optional<double> identity{};
  Gradient gradient{};
};

void declareReduced(Context& call, const ReductionSpec& spec) {
  const NDArray& x = call.input(0);
  const AxisSet axes = reducedAxes(call);
  if (!spec.identity) checkHasElements(x, axes);
  const auto& args = call.args<Reduction>();
  if (args.dtype && spec.op && !isInexact(*args.dtype))
    fail(Status::BAD_DATA_TYPE, "a mean cannot be of ", *args.dtype);
  if (args.dtype) checkKeepsImaginaryPart(x.dataType(), *args.dtype);
  call.declareOutput(reducedShape(x.shape(), axes, args.keepDims), args.dtype.value_or(spec.resultType(x.dataType())));
}

// `out` keeps the reduced axes.
void reduceReal(std::optional<ReduceOp> op, const NDArray& x, AxisSet axes, DataType type, const NDArray& out,
                VarianceOptions options = {}) {
  if (!op && type == BOOL && !x.isEmpty()) return reduceInto(ReduceOp::ANY, x, axes, type, out);
  if (!op) return sumInto(x, type, out);
  if (op == ReduceOp::LOGSUMEXP && logSumExpByRows(x, axes, out)) return;
  if (x.dataType() == FLOAT64 && (op == ReduceOp::MEAN || op == ReduceOp::VARIANCE))
    return launchCopy(reduceDoubles(*op, x, axes, options).reshape(out.shape()), type, out);
  reduceInto(*op, x, axes, type, out, options);
}

void reduceComplex(std::optional<ReduceOp> op, const NDArray& x, AxisSet axes, DataType type, const NDArray& out,
                   VarianceOptions options) {
  const DataType part = partTypeOf(type);
  if (!isInexact(type)) return reduceReal(op, x.cast(BOOL), axes, type, out);
  if (!op || op == ReduceOp::MEAN) {
    return reduceReal(op, pairsOf(x), axes, part, pairsOf(out));
  }
  if (op == ReduceOp::PRODUCT) return launchCopy(complexProducts(x, axes).reshape(out.shape()), type, out);
  if (op == ReduceOp::NORM1) return sumInto(ops::abs(x), type, out);
  if (op == ReduceOp::NORM2)
    return reduceInto(*op, pairsOf(x), axes | oneAxis(x.rankOf()), type, unsqueezed(out, oneAxis(out.rankOf())));
  // A variance is the sum of those of the parts.
  const NDArray both = NDArrayFactory::empty(out.shape(), x.dataType());
  reduceReal(op, pairsOf(x), axes, part, pairsOf(both), options);
  options.root ? ops::abs(both, out) : ops::add(realPartOf(both), imagPartOf(both), out);
}

void reduce(const Context& call, const ReductionSpec& spec) {
  const std::optional<DataType> wanted = call.args<Reduction>().dtype;
  const DataType given = call.input(0).dataType();
  const DataType type = wanted.value_or(spec.resultType(given));
  // The kernels widen as they read, so only a dtype that rounds or truncates the elements takes a copy.
  const bool narrows = wanted && promoteTypes(given, type) != type && !(isInteger(given) && isInteger(type));
  const NDArray x = narrows || (isComplex(type) && !isComplex(given)) ? call.input(0).cast(type) : call.input(0);
  const AxisSet axes = reducedAxes(call);
  const NDArray& result = call.output(0);
  // The pairs of a 0-d result have an axis, so it would no longer broadcast.
  const NDArray out =
      isComplex(x.dataType()) && result.rankOf() == 0 ? unsqueezed(result, axes) : withKeptDims(call, result, axes);
  if (x.isEmpty() && (spec.op || isComplex(type))) {
    const double identity = spec.identity.value_or(0);
    return launchCopy(isComplex(type) && std::isnan(identity) ? NDArray(std::complex(identity, identity)) : identity,
                      type, out);
  }
  (isComplex(x.dataType()) ? reduceComplex : reduceReal)(spec.op, x, axes, type, out, {correctionOf(call), spec.root});
}

bool comparesElements(std::optional<ReduceOp> op) {
  using enum ReduceOp;
  return op == MAX || op == MIN || op == ARGMAX || op == ARGMIN || op == LOGSUMEXP;
}

// Appends the reduction, and its `_bp` op if it has a gradient.
void addReduction(Declarations& family, const ReductionSpec& spec) {
  OpDeclaration op{
      .name = spec.name,
      .aliases = spec.aliases,
      .doc = std::string(spec.doc) + " Without axes it is over all of them.",
      .accuracy = spec.accuracy,
      .inputs = {{"x", comparesElements(spec.op) ? kAnyType : kAnyOrComplex}},
      .iArgs = {argument("axes", &Reduction::axes)},
      .bArgs = {argument("keepDims", &Reduction::keepDims), argument("noAxesMeansNone", &Reduction::noAxesMeansNone)},
      .convertsTypes = true,
      .shape = [spec](Context& call) { declareReduced(call, spec); },
      .kernel = [spec](const Context& call) { reduce(call, spec); },
      .gradient = spec.gradient,
  };
  std::string cppArguments = " | axes keepDims";
  if (spec.op == ReduceOp::VARIANCE) {
    op.tArgs = {argument("correction", &Reduction::correction).byNameOnly()};
    op.bArgs.insert(op.bArgs.begin() + 1, argument("biasCorrected", &Reduction::biasCorrected));
    cppArguments += " correction";
  }
  op.cppSignatures = {"x" + cppArguments};
  family.push_back(op);
  if (!spec.op || spec.op == ReduceOp::MEAN) {
    family.back().dArgs = {argument("dtype", &Reduction::dtype)};
    family.back().doc += " With a dtype, the elements are taken as that, and so is the result.";
  }
  if (!op.gradient) return;
  family.push_back(explicitGradientOf(op, {32, 32,
                                           spec.op == ReduceOp::PRODUCT ? "That holds for up to 32 factors."
                                                                        : "The ulp is that of the largest term."}));
  family.back().cppSignatures = {"x dOut" + cppArguments};
}

}  // namespace

void declareReductions(Declarations& family) {
  addReduction(
      family,
      {
          .name = "reduce_sum",
          .aliases = {"sum"},
          .doc = "The sum over the axes. Bools and small integers widen to 64 bits.",
          .accuracy = {2, 4, "The ulp is that of the sum of the absolute values, which must be finite in float64."},
          .resultType = sumTypeOf,
          .identity = 0,
          .gradient = {[](const Context& call, Backward& grads) { grads.give(0, ReductionVjpArgs(call, grads).dOut); },
                       Keep::NOTHING},
      });
  addReduction(family,
               {
                   .name = "reduce_prod",
                   .aliases = {"prod"},
                   .doc = "The product over the axes, widened as a sum is. It overflows only if the result does.",
                   .accuracy = {1, 1, "That is for each factor."},
                   .op = ReduceOp::PRODUCT,
                   .resultType = sumTypeOf,
                   .identity = 1,
                   .gradient = holomorphic(reductionGradient(Keep::INPUTS, productVjp)),
               });
  addReduction(family, {
                           .name = "reduce_mean",
                           .aliases = {"mean"},
                           .doc = "The mean over the axes, which for integers is in float64.",
                           .accuracy = {2, 4, "The ulp is that of the mean of the absolute values."},
                           .op = ReduceOp::MEAN,
                           .resultType = floatTypeOf,
                           .identity = math::kNaN,
                           .gradient = reductionGradient(
                               Keep::NOTHING,
                               [](const ReductionVjpArgs& v) { return v.dOut / static_cast<double>(v.count); }, false),
                       });
  addReduction(family, {
                           .name = "reduce_max",
                           .aliases = {"max"},
                           .doc = "The greatest element over the axes, or NaN if one is NaN. Throws if there is none.",
                           .op = ReduceOp::MAX,
                           .resultType = sameType,
                           .gradient = reductionGradient(Keep::ALL, extremeVjp, false),
                       });
  addReduction(family, {
                           .name = "reduce_min",
                           .aliases = {"min"},
                           .doc = "The least element over the axes, or NaN if one is NaN. Throws if there is none.",
                           .op = ReduceOp::MIN,
                           .resultType = sameType,
                           .gradient = reductionGradient(Keep::ALL, extremeVjp, false),
                       });
  addReduction(family,
               {
                   .name = "reduce_norm1",
                   .doc = "The sum of absolute values over the axes, which for integers is in float64.",
                   .accuracy = {1, 2},
                   .op = ReduceOp::NORM1,
                   .resultType = realFloatTypeOf,
                   .identity = 0,
                   .gradient = reductionGradient(
                       Keep::INPUTS, [](const ReductionVjpArgs& v) { return multiplyReusing(ops::sign(v.x), v.dOut); }),
               });
  addReduction(
      family,
      {
          .name = "reduce_norm2",
          .doc = "The square root of the sum of squares over the axes. It overflows only if the result does.",
          .accuracy = {1, 2},
          .op = ReduceOp::NORM2,
          .resultType = realFloatTypeOf,
          .identity = 0,
          .gradient = reductionGradient(
              Keep::ALL, [](const ReductionVjpArgs& v) { return multiplyReusing(v.x / oneIfZero(v.z), v.dOut); }),
      });
  addReduction(family, {
                           .name = "reduce_logsumexp",
                           .aliases = {"logsumexp"},
                           .doc = "log(sum(exp(x))) over the axes. It overflows only if the result does.",
                           .accuracy = {3, 3, "The ulp is that of max(1, abs(max(x)), abs(result))."},
                           .op = ReduceOp::LOGSUMEXP,
                           .resultType = floatTypeOf,
                           .identity = -math::kInfinity,
                           .gradient = logSumExpGradient(),
                       });
  addReduction(family, {
                           .name = "reduce_variance",
                           .aliases = {"var"},
                           .doc = "The sum of squared deviations from the mean over the axes, divided by the count "
                                  "less the correction. That is 0 by default, and 1 with biasCorrected.",
                           .accuracy = {1, 4},
                           .op = ReduceOp::VARIANCE,
                           .resultType = realFloatTypeOf,
                           .identity = math::kNaN,
                           .gradient = reductionGradient(Keep::INPUTS, varianceVjp<false>),
                       });
  addReduction(family, {
                           .name = "reduce_stdev",
                           .aliases = {"std"},
                           .doc = "The square root of reduce_variance over the axes.",
                           .accuracy = {1, 4},
                           .op = ReduceOp::VARIANCE,
                           .root = true,
                           .resultType = realFloatTypeOf,
                           .identity = math::kNaN,
                           .gradient = reductionGradient(Keep::ALL, varianceVjp<true>),
                       });
  addReduction(family, {
                           .name = "all",
                           .doc = "Whether no element over the axes is zero.",
                           .op = ReduceOp::ALL,
                           .resultType = boolType,
                           .identity = 1,
                       });
  addReduction(family, {
                           .name = "any",
                           .doc = "Whether some element over the axes is not zero.",
                           .op = ReduceOp::ANY,
                           .resultType = boolType,
                           .identity = 0,
                       });
  addReduction(family, {
                           .name = "count_nonzero",
                           .doc = "The number of elements over the axes that are not zero.",
                           .op = ReduceOp::COUNT,
                           .resultType = int64Type,
                           .identity = 0,
                       });
  addReduction(family, {
                           .name = "argmax",
                           .doc = "The index of the first greatest element or NaN, counted in C order over the axes. "
                                  "Throws if there is no element.",
                           .op = ReduceOp::ARGMAX,
                           .resultType = int64Type,
                       });
  addReduction(family, {
                           .name = "argmin",
                           .doc = "The index of the first least element or NaN, counted in C order over the axes. "
                                  "Throws if there is no element.",
                           .op = ReduceOp::ARGMIN,
                           .resultType = int64Type,
                       });
}

}  // namespace tandem::internal
