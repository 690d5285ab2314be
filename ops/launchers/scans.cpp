#include "ops/launchers/scans.h"

#include "array/parts.h"
#include "ops/launchers/complexProducts.h"

namespace tandem::internal {
namespace {

// An exclusive scan is the inclusive one of all but the last element, written one position further on.
void scanDense(const NDArray& from, const NDArray& to, IndexGrid grid, ScanOptions options) {
  const int64_t stride = options.reverse ? -grid.k : grid.k;
  const int64_t first = options.reverse ? (grid.j - 1) * grid.k : 0;
  const int64_t skipped = options.exclusive ? 1 : 0;
  const int64_t size = sizeOf(to.dataType());
  // It is made before anything is written, as making it can run out of memory.
  const auto identity =
      options.exclusive ? std::optional<NDArray>(options.op == ScanOp::PRODUCT ? 1 : 0) : std::nullopt;
  if (grid.j > skipped) {
    launch({&to}, {&from}, [&](const Launch& kernels) {
      kernels.run(ScanParams{to.dataType(), options.op, kernels.data(from) + first * size,
                             kernels.data(to) + (first + skipped * stride) * size, grid.i, grid.j - skipped, grid.k,
                             grid.j * grid.k, stride});
    });
  }
  if (identity) to.reshape({grid.i, grid.j, grid.k}).slice({Slice{}, options.reverse ? -1 : 0}).assign(*identity);
}

void scanComplex(const NDArray& x, int axis, ScanOptions options, const NDArray& out) {
  if (options.op == ScanOp::SUM) return scanInto(pairsOf(x), axis, options, pairsOf(out));
  const auto inScanOrder = [&](const NDArray& a) {
    return withAxesLast(options.reverse ? flipped(a, axis) : a, oneAxis(axis));
  };
  inScanOrder(out).assign(runningComplexProducts(inScanOrder(x), options.exclusive));
}

}  // namespace

void scanInto(const NDArray& x, std::optional<int> axis, ScanOptions options, const NDArray& out) {
  if (isComplex(x.dataType())) {
    if (axis) return scanComplex(x, *axis, options, out);
    return writeDense(out, x.dataType(),
                      [&](const NDArray& to) { scanComplex(x.reshape({-1}), 0, options, to.reshape({-1})); });
  }
  const AxisView view = axis ? viewAlong(x, out, *axis) : AxisView{x, out, {.j = x.lengthOf()}};
  DataType type = storageTypeOn(LaunchContext::current(), out.dataType());
  if (options.op == ScanOp::MAX) type = isFloat(type) ? computeTypeOf(type) : DataType::INT64;
  writeDense(view.to, type, [&](const NDArray& to) { scanDense(denseAs(view.from, type), to, view.grid, options); });
}

}  // namespace tandem::internal
