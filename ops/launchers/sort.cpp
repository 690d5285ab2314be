#include "ops/launchers/sort.h"

#include "ops/helpers/params/sort.h"

namespace tandem::internal {
namespace {

// The kernels sort integers of 32 and 64 bits.
DataType sortedTypeOf(DataType type) {
  if (isFloat(type)) return storageTypeOn(LaunchContext::current(), type);
  return sizeOf(type) >= 4 ? type : DataType::INT32;
}

// Does writeDense with the axis last, or passes a null output on.
void writeRows(const NDArray* out, int axis, DataType type, const std::function<void(const NDArray*)>& write) {
  if (out == nullptr) return write(nullptr);
  writeDense(withAxesLast(*out, oneAxis(axis)), type, [&](const NDArray& dense) { write(&dense); });
}

}  // namespace

void sortInto(const NDArray& x, int axis, bool descending, const NDArray* values, const NDArray* indices) {
  const DataType type = sortedTypeOf(x.dataType());
  const NDArray rows = denseAs(withAxesLast(x, oneAxis(axis)), type);
  const int64_t kept = (values != nullptr ? values : indices)->sizeAt(axis);
  const int32_t span = type == DataType::INT32 && sizeOf(x.dataType()) < 4 ? 1 << 8 * sizeOf(x.dataType()) : 0;
  const int32_t least = x.dataType() == DataType::INT8 || x.dataType() == DataType::INT16 ? -span / 2 : 0;
  writeRows(values, axis, type, [&](const NDArray* toValues) {
    writeRows(indices, axis, DataType::INT64, [&](const NDArray* toIndices) {
      launch({toValues, toIndices}, {&rows}, [&](const Launch& kernels) {
        kernels.run(SortParams{type, descending, kernels.data(rows),
                               toValues != nullptr ? kernels.data(*toValues) : nullptr,
                               toIndices != nullptr ? kernels.data<int64_t>(*toIndices) : nullptr,
                               x.lengthOf() / x.sizeAt(axis), x.sizeAt(axis), kept, least, span});
      });
    });
  });
}

}  // namespace tandem::internal
