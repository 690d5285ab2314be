#include "ops/building/compute.h"

#include <tandem/ops/all.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "array/Coherence.h"
#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/tally.h"
#include "array/typeTable.h"
#include "ops/Invocation.h"
#include "ops/building/building.h"

namespace tandem::internal {
namespace {

// A plan takes a weak scalar from the host.
const NDArray* unlessWeak(const NDArray& input) { return input.isWeakScalar() ? nullptr : &input; }

template <class T>
Span spanAs(const NDArray& ends) {
  return {static_cast<long double>(ends.e<T>(0)), static_cast<long double>(ends.e<T>(ends.lengthOf() - 1))};
}

void writeThroughStandIn(const NDArray& out, DataType type, const std::function<void(const NDArray&)>& write) {
  const NDArray standIn = NDArrayFactory::empty(out.shape(), type);
  write(standIn);
  castInto(out, standIn);
}

}  // namespace

void runOnCurrentSide(List<const NDArray*> writes, List<const NDArray*> reads,
                      const std::function<void(const Side&)>& step) {
  const LaunchContext context = LaunchContext::current();
  const Side side{context, helpersOn(context)};
  Coherence use(context, writes, reads);
  context.isCpu() ? step(side) : deviceBackend().runOn(context, [&] { step(side); });
  use.commit();
}

void onTargetsSide(const NDArray& target, List<const NDArray*> reads, const std::function<void(const Side&)>& step) {
  const LaunchContext wanted = LaunchContext::current();
  Coherence::writeSparsely(wanted, target, [&](const LaunchContext& side) {
    if (side.isCpu() && !wanted.isCpu()) ++tally.hostFallbacks;
    const LaunchContext::Scope scope(side);
    ArrayPointers all(reads.begin(), reads.end());
    all.push_back(&target);
    runOnCurrentSide({&target}, listOf(all), step);
  });
}

void bringHere(List<const NDArray*> reads) {
  for (const NDArray* array : reads) onCurrentSide({}, {unlessWeak(*array)}, [](const Side& /*side*/) {});
}

void applyFormula(int formula, DataType type, List<NDArray> inputs, const NDArray& out) {
  ArrayPointers operands = pointersTo(inputs);
  operands.push_back(&out);
  ArrayPointers reads;
  for (const NDArray& input : inputs) reads.push_back(unlessWeak(input));
  const auto count = static_cast<int>(inputs.size());
  onCurrentSide({&out}, listOf(reads), [&](const Side& side) {
    LoopPlan plan = planLoop(side.context, extentsOf(out), listOf(operands), count, 1U << count);
    side.helpers.map(side.context, formula, type, plan);
  });
}

void foldArray(Fold fold, const NDArray& x, AxisSet axes, DataType type, const NDArray& out, double correction,
               bool root) {
  Shape positions = x.shape();
  int64_t count = 1;
  for (int axis = x.rankOf() - 1; axis >= 0; --axis)
    positions[axis] = axes[axis] ? std::exchange(count, count * x.sizeAt(axis)) : 0;
  const math::FoldFacts facts{static_cast<double>(count), std::max(static_cast<double>(count) - correction, 0.0), root};
  const bool placed = fold == Fold::ARGMAX || fold == Fold::ARGMIN;
  onCurrentSide({&out}, {unlessWeak(x)}, [&](const Side& side) {
    LoopPlan plan =
        planLoop(side.context, extentsOf(x), {&x, &out}, 0, 0b10, placed ? List<int64_t>(positions) : List<int64_t>());
    side.helpers.fold(side.context, fold, facts, type, plan);
  });
}

NDArray folded(Fold fold, const NDArray& x, AxisSet axes, DataType type) {
  NDArray result = NDArrayFactory::empty(reducedShape(x.shape(), axes, true), type, x.ordering());
  foldArray(fold, x, axes, type, result);
  return result;
}

std::optional<NDArray> rangeScalesOf(const NDArray& x, AxisSet axes, bool scalesUp) {
  const NDArray reach =
      ops::maximum(folded(Fold::MAX, x, axes, DataType::FLOAT64), -folded(Fold::MIN, x, axes, DataType::FLOAT64));
  const NDArray isTiny = ops::logical_and(ops::less(reach, scalesUp ? 0x1p-400 : 0), reach);
  NDArray scales = ops::select(ops::greater(reach, 0x1p400), 0x1p-600, ops::select(isTiny, 0x1p600, 1.0));
  if (!isCapturing(LaunchContext::current()) && ops::all(ops::equals(scales, 1)).e<bool>()) return {};
  return scales;
}

void castInto(const NDArray& out, const NDArray& x) { ops::cast(x, out.dataType(), out); }

NDArray denseAs(const NDArray& x, DataType type) {
  if (x.dataType() == type && x.isContiguous('c')) return x;
  NDArray dense = NDArrayFactory::empty(x.shape(), type);
  castInto(dense, x);
  return dense;
}

void writeDense(const NDArray& out, DataType type, const std::function<void(const NDArray&)>& write) {
  if (out.dataType() == type && out.isContiguous('c')) return write(out);
  writeThroughStandIn(out, type, write);
}

bool writesCallersArray(const Context& context) {
  return static_cast<const Invocation&>(context).givenFor(0) == &context.output(0);
}

void writeWhole(const Context& context, DataType type, const std::function<void(const NDArray&)>& write) {
  const NDArray& out = context.output(0);
  if (!writesCallersArray(context)) return writeDense(out, type, write);
  writeThroughStandIn(out, type, write);
}

Span spanOf(const NDArray& array) {
  NDArray ends = array;
  if (array.lengthOf() > 1) {
    ends = NDArrayFactory::empty({2}, array.dataType());
    for (const Fold fold : {Fold::MIN, Fold::MAX})
      foldArray(fold, array, allAxes(array.rankOf()), array.dataType(), ends.slice({fold == Fold::MIN ? 0 : 1}));
  }
  return isFloat(array.dataType())              ? spanAs<double>(ends)
         : array.dataType() == DataType::UINT64 ? spanAs<uint64_t>(ends)
                                                : spanAs<int64_t>(ends);
}

Span spanOf(DataType type) {
  const long double count = std::ldexp(1.0L, 8 * sizeOf(type));
  return rowOf(type).kind == TypeKind::SIGNED ? Span{-count / 2, count / 2 - 1} : Span{0, count - 1};
}

void checkValuesFit(const NDArray& values, DataType type) {
  const DataType from = values.dataType();
  if (from == type || !isInteger(type) || values.isEmpty() || promoteTypes(from, type) == type) return;
  const Span allowed = spanOf(type);
  const auto [least, greatest] = spanOf(values);
  for (const long double value : {greatest, least}) {
    if (value > allowed.least - 1 && value < allowed.greatest + 1) continue;
    fail(Status::BAD_INPUT, "the value ", std::setprecision(20), value, " is out of range for ", type,
         ": only a cast narrows");
  }
}

void checkArgumentFits(double value, const char* name, DataType type) {
  checkValuesFit(value, type);
  if (!isInteger(type) || std::abs(value) < 0x1p53) return;
  fail(Status::BAD_PARAMS, name,
       " is a double of 2^53 or more, which cannot name an integer exactly: give an array instead");
}

Lines linesOf(const NDArray& x, const NDArray& out, int axis) {
  Shape order = x.shape();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t a) { return std::pair(-std::abs(out.strideAt(a)), a); });
  const NDArray to = out.permute(order);
  return {x.permute(order), to,
          gridAround(to.shape(), static_cast<int>(std::ranges::find(order, axis) - order.begin()))};
}

TaskGrid gridAround(const Shape& extents, int axis) {
  const auto product = [](const int64_t* first, const int64_t* last) {
    return std::accumulate(first, last, int64_t{1}, std::multiplies());
  };
  return {product(extents.begin(), extents.begin() + axis), extents[axis],
          product(extents.begin() + axis + 1, extents.end())};
}

}  // namespace tandem::internal
