#include "ops/launchers/arrays.h"

#include <tandem/ops/copying.h>

#include <algorithm>
#include <numeric>

#include "array/DeviceBackend.h"
#include "ops/dispatch/LaunchRecord.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

void writeThroughTemporary(const NDArray& out, DataType type, const std::function<void(const NDArray&)>& write) {
  const NDArray temporary = NDArrayFactory::empty(out.shape(), type);
  write(temporary);
  castInto(out, temporary);
}

}  // namespace

void map(const KernelId& formula, DataType type, List<NDArray> inputs, const NDArray& out) {
  launchFormula(LaunchContext::current(), formula, type, listOf(pointersTo(inputs)), {&out});
}

void map(const KernelId& formula, DataType type, List<NDArray> inputs, List<NDArray> outs) {
  launchFormula(LaunchContext::current(), formula, type, listOf(pointersTo(inputs)), listOf(pointersTo(outs)));
}

bool canReadResults() {
  const LaunchContext context = LaunchContext::current();
  return context.isCpu() || (memoryListener() == nullptr && !isCapturing(context));
}

void runRepeatably(List<const NDArray*> reads, List<const NDArray*> writes,
                   const std::function<void(List<const NDArray*>, List<const NDArray*>)>& run) {
  MemoryListener* tracer = memoryListener();
  if (tracer == nullptr) return run(reads, writes);
  tracer->launch({LaunchRecord::Kind::UNIQUE,
                  writes[0]->dataType(),
                  nullptr,
                  reads,
                  writes,
                  {},
                  [run](auto given, auto written, InputSource* /*source*/) { run(given, written); }});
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
  writeThroughTemporary(out, type, write);
}

void writeAtomically(const Context& call, DataType type, const std::function<void(const NDArray&)>& write) {
  (call.hasOut(0) ? writeThroughTemporary : writeDense)(call.output(0), type, write);
}

void forEachPiece(const NDArray& vector, const std::function<void(const NDArray&, int64_t)>& visit) {
  // On the CPU they then fit the cache. A device needs longer launches.
  const int64_t length = LaunchContext::current().isCpu() ? 1 << 17 : 1 << 24;
  for (int64_t start = 0; start < vector.lengthOf(); start += length)
    visit(narrowed(vector, 0, start, std::min(length, vector.lengthOf() - start)), start);
}

IndexGrid gridAround(const Shape& extents, int axis) {
  const auto product = [](const int64_t* first, const int64_t* last) {
    return std::accumulate(first, last, int64_t{1}, std::multiplies());
  };
  return {product(extents.begin(), extents.begin() + axis), extents[axis],
          product(extents.begin() + axis + 1, extents.end())};
}

AxisView viewAlong(const NDArray& x, const NDArray& out, int axis) {
  Shape order = x.shape();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t a) { return std::pair(-std::abs(out.strideAt(a)), a); });
  const NDArray to = out.permute(order);
  return {x.permute(order), to,
          gridAround(to.shape(), static_cast<int>(std::ranges::find(order, axis) - order.begin()))};
}

}  // namespace tandem::internal
