// Quantiles, percentiles and medians.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/reductions.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Quantile {
  Axes axes;
  bool keepDims = false;

  AxisSet axesOf(const NDArray& x) const { return axes.empty() ? allAxes(x.rankOf()) : axisSet(axes, x.rankOf()); }
};

// Returns the fractions that input q stands for, where `whole` stands for 1. A median has no such input.
std::vector<double> levelsOf(const Context& call, double whole) {
  if (call.inputCount() == 1) return {0.5};
  std::vector<double> levels = call.input(1).toVector<double>();
  for (double& level : levels) {
    if (!(level >= 0 && level <= whole)) fail(Status::BAD_PARAMS, "q must be from 0 to ", whole, ", not ", level);
    level /= whole;
  }
  return levels;
}

// Returns a row for each part of x that is reduced, in order, with its NaNs last.
NDArray sortedRows(const Context& call, int64_t rows) {
  const NDArray& x = call.input(0);
  return ops::sort(withAxesLast(x, call.args<Quantile>().axesOf(x)).reshape({rows, -1}));
}

NDArray interpolated(const NDArray& below, const NDArray& above, const NDArray& weight) {
  return ops::select(ops::equals(below, above), below, below * (1 - weight) + above * weight);
}

NDArray quantile(const Context& call, std::vector<double> weights) {
  const NDArray& x = call.input(0);
  const NDArray out = call.newOutput(0);
  if (x.isEmpty()) return out.assign(math::kNaN);
  const int64_t count = std::ssize(weights);
  const NDArray sorted = sortedRows(call, out.lengthOf() / count).transpose();
  const auto last = static_cast<double>(sorted.sizeAt(0) - 1);
  std::vector<int64_t> positions(2 * count);
  for (int64_t i = 0; i < count; ++i) {
    // The product may round up to a whole number.
    double position = std::floor(weights[i] * last);
    if (std::fma(weights[i], last, -position) < 0) --position;
    weights[i] = std::fma(weights[i], last, -position);
    positions[i] = static_cast<int64_t>(weights[i] < 1 ? position : position + 1);
    positions[count + i] = static_cast<int64_t>(weights[i] > 0 ? position + 1 : position);
  }
  const NDArray ends = ops::gather(sorted, NDArrayFactory::create<int64_t>({2, count}, positions)).cast(FLOAT64);
  const NDArray weight = NDArrayFactory::create<double>({count, 1}, weights);
  const NDArray between = interpolated(ends.slice({0}), ends.slice({1}), weight);
  return out.assign(ops::select(ops::isnan(sorted.slice({-1})), math::kNaN, between).reshape(out.shape()));
}

// Each row has its own count of numbers. One with none reads its first NaN.
NDArray quantileOfNumbers(const Context& call, const std::vector<double>& levels) {
  const NDArray out = call.newOutput(0);
  if (call.input(0).isEmpty()) return out.assign(math::kNaN);
  const NDArray sorted = sortedRows(call, out.lengthOf() / std::ssize(levels));
  const NDArray last = ops::maximum(ops::count_nonzero(ops::equals(sorted, sorted), {1}, true) - 1, 0);
  const NDArray positions = last * NDArrayFactory::fromRange(levels);
  const NDArray lower = ops::floor(positions);
  const auto at = [&](const NDArray& places) { return ops::take_along_axis(sorted, places.cast(INT64)).cast(FLOAT64); };
  return out.assign(
      interpolated(at(lower), at(ops::ceil(positions)), positions - lower).transpose().reshape(out.shape()));
}

void declareQuantile(Context& call) {
  const auto& args = call.args<Quantile>();
  const NDArray& x = call.input(0);
  const Shape levels = call.inputCount() > 1 ? call.input(1).shape() : Shape();
  call.declareOutput(replaceDims(reducedShape(x.shape(), args.axesOf(x), args.keepDims), 0, 0, levels),
                     call.promotedType(), 'c');
}

// `whole` is the q of the greatest element, or 0 for a median.
OpDeclaration quantileOp(const char* name, const char* what, double whole, bool skipsNans) {
  OpDeclaration op{
      .name = name,
      .doc = text("The ", what, " over the axes, or over all, with linear interpolation",
                  skipsNans ? ", and without the NaNs" : "", ". It sorts a copy of x.",
                  whole == 0 ? "" : text(" q's axes come first. Throws if a q is not from 0 to ", whole, '.')),
      .accuracy = {1, 2,
                   whole == 100 || (skipsNans && whole != 0)
                       ? "The ulp is that of the larger of the two neighbours, and the position is rounded to float64."
                       : "The ulp is that of the larger of the two neighbours."},
      .inputs = {{"x", kFloats}},
      .iArgs = {argument("axes", &Quantile::axes)},
      .bArgs = {argument("keepDims", &Quantile::keepDims)},
      .promotion = Promotion::FLOAT,
      .shape = declareQuantile,
      .checkValues = [=](const Context& call) { levelsOf(call, whole); },
      .composite =
          [=](const Context& call) {
            return skipsNans ? quantileOfNumbers(call, levelsOf(call, whole)) : quantile(call, levelsOf(call, whole));
          },
  };
  if (whole != 0) op.inputs.push_back({.name = "q", .role = InputRole::PARAMETER});
  return op;
}

}  // namespace

void declareQuantiles(Declarations& family) {
  family.push_back(quantileOp("quantile", "quantiles q", 1, false));
  family.push_back(quantileOp("percentile", "percentiles q", 100, false));
  family.push_back(quantileOp("median", "median", 0, false));
  family.push_back(quantileOp("nanquantile", "quantiles q", 1, true));
  family.push_back(quantileOp("nanpercentile", "percentiles q", 100, true));
  family.push_back(quantileOp("nanmedian", "median", 0, true));
}

}  // namespace tandem::internal
