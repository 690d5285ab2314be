#include "ops/launchers/rows.h"

#include <tandem/ops/reductions.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/launchers/arrays.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

Shape rowShapeOf(const NDArray& x, AxisSet axes) {
  return replaceDims(x.shape(), 0, x.rankOf() - static_cast<int>(axes.count()), {});
}

// Returns the parameters without their arrays, if the current context has a kernel for them.
std::optional<RowParams> paramsFor(RowParams::Kind kind, RowParams::Pass pass, const NDArray& out, int64_t length,
                                   double epsilon = 0) {
  if (out.isEmpty()) return {};
  const LaunchContext context = LaunchContext::current();
  const RowParams params{kind, pass, out.lengthOf() / length, length, epsilon, storageTypeOn(context, out.dataType())};
  return hasRowKernel(context.isCpu(), params) ? std::optional(params) : std::nullopt;
}

bool areLast(AxisSet axes, const NDArray& x) {
  return (axes & allAxes(x.rankOf() - static_cast<int>(axes.count()))).none();
}

// The same for an x that needs no copy.
std::optional<RowParams> paramsForInput(RowParams::Kind kind, RowParams::Pass pass, const NDArray& x, AxisSet axes) {
  if (x.isEmpty() || !isFloat(x.dataType()) || axes.none() || !areLast(axes, x) || !x.isContiguous('c')) return {};
  return paramsFor(kind, pass, x, ShapeInfo(x.dataType(), rowShapeOf(x, axes)).length());
}

// A view of a plain number would be uploaded, so a row is filled with it instead.
NDArray asRow(const NDArray& parameter, const Shape& row, DataType type) {
  return parameter.isWeakScalar() ? NDArrayFactory::empty(row, type).assign(parameter) : parameter.broadcastTo(row);
}

struct Inputs {
  std::optional<NDArray> from, dOut{}, gain{}, bias{};
};

// The places in RowParams that take the inputs that there are.
using InputFields = boost::container::static_vector<const std::byte * RowParams::*, 4>;

// The reads are those inputs, and then any labels. The writes are the result, and then any parameters' sums.
void launchRows(const RowParams& given, const InputFields& fields, List<const NDArray*> reads,
                List<const NDArray*> writes) {
  runRepeatably(reads, writes, [given, fields](auto from, auto to) {
    launch(to, from, [&](const Launch& kernels) {
      RowParams params = given;
      for (size_t i = 0; i < fields.size(); ++i) params.*fields[i] = kernels.data(*from[i]);
      if (from.size() > fields.size()) params.labels = kernels.data<int64_t>(*from.back());
      params.to = kernels.data(*to[0]);
      if (to.size() > 1) params.parameterSums = kernels.data<double>(*to[1]);
      kernels.run(params);
    });
  });
}

void run(const RowParams& params, Inputs inputs, const NDArray& out, const NDArray* parameterSums = nullptr) {
  InputFields fields;
  ArrayPointers reads;
  const auto add = [&](std::optional<NDArray>& input, const std::byte* RowParams::* field) {
    if (!input) return;
    reads.push_back(&(*input = denseAs(*input, params.type)));
    fields.push_back(field);
  };
  add(inputs.from, &RowParams::from);
  add(inputs.dOut, &RowParams::dOut);
  add(inputs.gain, &RowParams::gain);
  add(inputs.bias, &RowParams::bias);
  writeDense(out, params.type, [&](const NDArray& to) {
    const NDArray* const writes[] = {&to, parameterSums};
    launchRows(params, fields, listOf(reads), std::span(writes, parameterSums != nullptr ? 2 : 1));
  });
}

// dOut is null for the result. It and the result have the compute type.
bool runWithLabels(const NDArray& x, const NDArray& labels, const NDArray* dOut,
                   const std::function<NDArray(DataType)>& outFor) {
  auto params = paramsFor(RowParams::CROSS_ENTROPY,
                          dOut != nullptr ? RowParams::GRADIENT_FROM_INPUT : RowParams::FORWARD, x, x.sizeAt(-1));
  if (!params) return false;
  const NDArray from = denseAs(x, params->type);
  const NDArray denseLabels = denseAs(labels, DataType::INT64);
  const NDArray factors = dOut != nullptr ? denseAs(*dOut, computeTypeOf(params->type)) : from;
  const NDArray to = outFor(params->type);
  if (dOut != nullptr) {
    launchRows(*params, {&RowParams::from, &RowParams::dOut}, {&from, &factors, &denseLabels}, {&to});
  } else {
    launchRows(*params, {&RowParams::from}, {&from, &denseLabels}, {&to});
  }
  return true;
}

}  // namespace

bool crossEntropyByRows(const NDArray& x, const NDArray& labels, const NDArray& out) {
  return out.isContiguous() && runWithLabels(x, labels, nullptr, [&](DataType) { return out; });
}

std::optional<NDArray> crossEntropyGradientByRows(const NDArray& x, const NDArray& labels, const NDArray& dOut) {
  std::optional<NDArray> dx;
  runWithLabels(x, labels, &dOut, [&](DataType type) { return dx.emplace(NDArrayFactory::empty(x.shape(), type)); });
  return dx;
}

bool softmaxByRows(bool logarithm, const NDArray& x, int axis, const NDArray& out) {
  const AxisView view = viewAlong(x, out, axis);
  const auto params =
      paramsFor(logarithm ? RowParams::LOG_SOFTMAX : RowParams::SOFTMAX, RowParams::FORWARD, out, view.grid.j);
  if (view.grid.k != 1 || !params) return false;
  run(*params, {view.from}, view.to);
  return true;
}

std::optional<NDArray> softmaxGradientByRows(bool logarithm, const NDArray& result, const NDArray& dOut, int axis) {
  const auto params = paramsFor(logarithm ? RowParams::LOG_SOFTMAX : RowParams::SOFTMAX,
                                RowParams::GRADIENT_FROM_RESULT, result, result.sizeAt(axis));
  if (axis + 1 != result.rankOf() || !params) return {};
  NDArray dx = NDArrayFactory::empty(result.shape(), result.dataType());
  run(*params, {result, dOut}, dx);
  return dx;
}

bool logSumExpByRows(const NDArray& x, AxisSet axes, const NDArray& out) {
  const auto params = paramsForInput(RowParams::LOG_SUM_EXP, RowParams::FORWARD, x, axes);
  if (params) run(*params, {x}, out);
  return params.has_value();
}

bool hasGradientByRows(RowParams::Kind kind, const NDArray& x, AxisSet axes) {
  return paramsForInput(kind, RowParams::GRADIENT_FROM_INPUT, x, axes).has_value();
}

NDArray gradientByRows(RowParams::Kind kind, const NDArray& x, AxisSet axes, const NDArray& dOut) {
  NDArray dx = NDArrayFactory::empty(x.shape(), x.dataType());
  if (const auto params = paramsForInput(kind, RowParams::GRADIENT_FROM_INPUT, x, axes)) {
    run(*params, {x, dOut}, dx);
    return dx;
  }
  fail(Status::KERNEL_FAILURE, "no row kernel suits the gradient of an array of shape ", x.shape());
}

bool liesAlongRows(const NDArray& parameter, const NDArray& x, AxisSet axes) {
  return areLast(axes, x) && broadcastsTo(extentsOf(parameter), rowShapeOf(x, axes));
}

bool normByRows(RowParams::Kind kind, const NDArray& x, const NDArray& gain, const NDArray& bias, AxisSet axes,
                double epsilon, const NDArray& out) {
  if (!liesAlongRows(gain, x, axes) || !liesAlongRows(bias, x, axes)) return false;
  const Shape row = rowShapeOf(x, axes);
  const auto params = paramsFor(kind, RowParams::FORWARD, out, ShapeInfo(x.dataType(), row).length(), epsilon);
  if (params) run(*params, {x, {}, asRow(gain, row, params->type), asRow(bias, row, params->type)}, out);
  return params.has_value();
}

std::vector<NDArray> normGradientsByRows(RowParams::Kind kind, const NDArray& x, const NDArray& gain,
                                         const NDArray& dOut, AxisSet axes, double epsilon, bool withParameters) {
  if (!liesAlongRows(gain, x, axes)) return {};
  const Shape row = rowShapeOf(x, axes);
  auto params = paramsFor(kind, RowParams::GRADIENT_FROM_INPUT, dOut, ShapeInfo(x.dataType(), row).length(), epsilon);
  if (!params) return {};
  // Enough parts to fill a card, and few enough that their sums are small beside x.
  params->parts = std::min(ceilDiv(params->rows, 8), ceilDiv(1 << 20, params->length));
  const NDArray dx = NDArrayFactory::empty(x.shape(), dOut.dataType());
  const NDArray partSums = NDArrayFactory::empty({params->parts, 2, params->length}, DataType::FLOAT64);
  run(*params, {x, dOut, asRow(gain, row, params->type)}, dx, withParameters ? &partSums : nullptr);
  if (!withParameters) return {dx};
  const NDArray sums = ops::reduce_sum(partSums, {0});
  return {dx, sums.slice({0}).reshape(row), sums.slice({1}).reshape(row)};
}

}  // namespace tandem::internal
