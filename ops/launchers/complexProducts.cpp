#include "ops/launchers/complexProducts.h"

#include "ops/helpers/index/complexProducts.h"

namespace tandem::internal {
namespace {

// Lines are dense matrices: of complex numbers, or of ScaledComplex as a last axis of three doubles.
void multiplyChunks(const NDArray& lines, bool exclusive, const NDArray* starts, const NDArray* totals,
                    const NDArray* running) {
  launch({totals, running}, {&lines, starts}, [&](const Launch& kernels) {
    const auto dataOf = [&](const NDArray* x) { return x != nullptr ? kernels.data<ScaledComplex>(*x) : nullptr; };
    kernels.run(MultiplyChunks{{partTypeOf(lines.dataType())},
                               kernels.data(lines),
                               lines.sizeAt(1),
                               !isComplex(lines.dataType()),
                               exclusive,
                               dataOf(starts),
                               dataOf(totals),
                               reinterpret_cast<std::byte*>(dataOf(running))},
                {lines.sizeAt(0), ceilDiv(lines.sizeAt(1), MultiplyChunks::kChunk)},
                std::min(lines.sizeAt(1), MultiplyChunks::kChunk));
  });
}

NDArray totalsOfChunks(const NDArray& lines) {
  NDArray totals =
      NDArrayFactory::empty({lines.sizeAt(0), ceilDiv(lines.sizeAt(1), MultiplyChunks::kChunk), 3}, DataType::FLOAT64);
  multiplyChunks(lines, false, nullptr, &totals, nullptr);
  return totals;
}

NDArray scanned(const NDArray& lines, bool exclusive) {
  std::optional<NDArray> starts;
  if (lines.sizeAt(1) > MultiplyChunks::kChunk) starts = scanned(totalsOfChunks(lines), true);
  NDArray running = NDArrayFactory::empty(lines.shape(), lines.dataType());
  multiplyChunks(lines, exclusive, starts ? &*starts : nullptr, nullptr, &running);
  return running;
}

}  // namespace

NDArray complexProducts(const NDArray& x, AxisSet axes) {
  const NDArray moved = denseAs(withAxesLast(x, axes), x.dataType());
  const int64_t count = ShapeInfo(x.dataType(), reducedShape(x.shape(), axes, false)).length();
  NDArray totals = totalsOfChunks(moved.reshape({count, -1}));
  while (totals.sizeAt(1) > 1) totals = totalsOfChunks(totals);
  NDArray products = NDArrayFactory::empty({count}, x.dataType());
  launch({&products}, {&totals}, [&](const Launch& kernels) {
    kernels.run(Unscale{{partTypeOf(x.dataType())}, kernels.data<ScaledComplex>(totals), kernels.data(products)},
                {.j = count});
  });
  return products;
}

NDArray runningComplexProducts(const NDArray& x, bool exclusive) {
  return scanned(denseAs(x, x.dataType()).reshape({-1, x.sizeAt(-1)}), exclusive).reshape(x.shape());
}

}  // namespace tandem::internal
