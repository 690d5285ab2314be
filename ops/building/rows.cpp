#include "ops/building/rows.h"

#include <tandem/ops/reductions.h>

#include <algorithm>

#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"

namespace tandem::internal {
namespace {

Shape rowShapeOf(const NDArray& x, AxisSet axes) {
  return spliced(x.shape(), 0, x.rankOf() - static_cast<int>(axes.count()), {});
}

// A job without its arrays, if the current context takes it.
std::optional<Rows> jobFor(Rows::Kind kind, bool isGradient, const NDArray& out, int64_t length, double epsilon = 0) {
  if (out.isEmpty()) return {};
  const LaunchContext context = LaunchContext::current();
  const Rows job{kind, isGradient, out.lengthOf() / length, length, epsilon, storageTypeOn(context, out.dataType())};
  return helpersOn(context).takesRows(job) ? std::optional(job) : std::nullopt;
}

struct Inputs {
  std::optional<NDArray> from, dOut{}, gain{}, bias{};
};

void run(Rows job, Inputs inputs, const NDArray& out, const NDArray* parameterSums = nullptr) {
  const auto dense = [&](std::optional<NDArray>& input) {
    return input ? &(*input = denseAs(*input, job.type)) : nullptr;
  };
  const NDArray* reads[] = {dense(inputs.from), dense(inputs.dOut), dense(inputs.gain), dense(inputs.bias)};
  writeDense(out, job.type, [&](const NDArray& to) {
    onCurrentSide({&to, parameterSums}, reads, [&](const Side& side) {
      const auto at = [&](const NDArray* array) { return array != nullptr ? side.at(*array) : nullptr; };
      job.to = at(&to);
      job.from = at(reads[0]);
      job.dOut = at(reads[1]);
      job.gain = at(reads[2]);
      job.bias = at(reads[3]);
      job.parameterSums = reinterpret_cast<double*>(at(parameterSums));
      side.helpers.normalize(side.context, job);
    });
  });
}

}  // namespace

bool softmaxByRows(bool logarithm, const NDArray& x, int axis, const NDArray& out) {
  const Lines lines = linesOf(x, out, axis);
  const auto job = jobFor(logarithm ? Rows::LOG_SOFTMAX : Rows::SOFTMAX, false, out, lines.grid.j);
  if (lines.grid.k != 1 || !job) return false;
  run(*job, {lines.from}, lines.to);
  return true;
}

std::optional<NDArray> softmaxGradientByRows(bool logarithm, const NDArray& result, const NDArray& dOut, int axis) {
  const auto job = jobFor(logarithm ? Rows::LOG_SOFTMAX : Rows::SOFTMAX, true, result, result.sizeAt(axis));
  if (axis + 1 != result.rankOf() || !job) return {};
  NDArray dx = NDArrayFactory::empty(result.shape(), result.dataType());
  run(*job, {result, dOut}, dx);
  return dx;
}

bool liesAlongRows(const NDArray& parameter, const NDArray& x, AxisSet axes) {
  return (axes & allAxes(x.rankOf() - static_cast<int>(axes.count()))).none() &&
         broadcastsTo(extentsOf(parameter), rowShapeOf(x, axes));
}

bool layerNormByRows(const NDArray& x, const NDArray& gain, const NDArray& bias, AxisSet axes, double epsilon,
                     const NDArray& out) {
  if (!liesAlongRows(gain, x, axes) || !liesAlongRows(bias, x, axes)) return false;
  const Shape row = rowShapeOf(x, axes);
  const auto job = jobFor(Rows::LAYER_NORM, false, out, ShapeInfo(x.dataType(), row).length(), epsilon);
  if (job) run(*job, {x, {}, gain.broadcastTo(row), bias.broadcastTo(row)}, out);
  return job.has_value();
}

std::vector<NDArray> layerNormGradientsByRows(const NDArray& x, const NDArray& gain, const NDArray& dOut, AxisSet axes,
                                              double epsilon, bool withParameters) {
  if (!liesAlongRows(gain, x, axes)) return {};
  const Shape row = rowShapeOf(x, axes);
  auto job = jobFor(Rows::LAYER_NORM, true, dOut, ShapeInfo(x.dataType(), row).length(), epsilon);
  if (!job) return {};
  // Enough parts to fill a card, and few enough that their sums are small beside x.
  job->parts = std::min(ceilDiv(job->rows, 32), ceilDiv(1 << 19, job->length));
  const NDArray dx = NDArrayFactory::empty(x.shape(), dOut.dataType());
  const NDArray partSums = NDArrayFactory::empty({job->parts, 2, job->length}, DataType::FLOAT64);
  run(*job, {x, dOut, gain.broadcastTo(row)}, dx, withParameters ? &partSums : nullptr);
  if (!withParameters) return {dx};
  const NDArray sums = ops::reduce_sum(partSums, {0});
  return {dx, sums.slice({0}).reshape(row), sums.slice({1}).reshape(row)};
}

}  // namespace tandem::internal
