#include "blas/cpu/Plan.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

using enum ProductParams::Operand;

bool hasContiguousLines(const Block& block) {
  return block.rowStride == sizeOf(block.type) || block.colStride == sizeOf(block.type);
}

// A packed block of b may fill half of a core's level 2 cache.
int64_t packedBytes() {
  static const int64_t bytes = std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE) / 2, 256 << 10, 1 << 20);
  return bytes;
}

}  // namespace

Product Product::of(const ProductParams& p) {
  // An axis of one element counts as contiguous.
  const auto blockOf = [&](int operand, const ProductParams::Axis& rows, const ProductParams::Axis& cols) {
    const int64_t size = rowOf(p.types[operand]).size;
    Block block{p.data[operand], p.types[operand], rows.strides[operand] * size, cols.strides[operand] * size};
    if (cols.extent == 1) block.colStride = size;
    if (rows.extent == 1) block.rowStride = size;
    return block;
  };
  return {p.m.extent,
          p.n.extent,
          p.k.extent,
          blockOf(A, p.m, p.k),
          blockOf(B, p.k, p.n),
          blockOf(C, p.m, p.n),
          blockOf(BIAS, p.m, p.n),
          blockOf(RESIDUAL, p.m, p.n)};
}

Product Product::moved(const ProductParams::Axis& axis, int64_t steps) const {
  Product other = *this;
  for (int operand = 0; Block * block : {&other.a, &other.b, &other.c, &other.bias, &other.residual}) {
    if (block->data != nullptr) block->data += steps * axis.strides[operand] * rowOf(block->type).size;
    ++operand;
  }
  return other;
}

Product Product::part(int64_t row, int64_t col, BlockSize most) const {
  return {std::min(m - row, most.rows), std::min(n - col, most.cols),  k,
          startingAt(a, row, 0),        startingAt(b, 0, col),         startingAt(c, row, col),
          startingAt(bias, row, col),   startingAt(residual, row, col)};
}

Product Product::transposed() const {
  return {n,
          m,
          k,
          internal::transposed(b),
          internal::transposed(a),
          internal::transposed(c),
          internal::transposed(bias),
          internal::transposed(residual)};
}

Plan::Plan(const ProductParams& params, bool isSummed)
    : resultType(params.type),
      computeType(sumTypeOfProduct(params.type)),
      elementBytes(sizeOf(computeType)),
      alpha(params.alpha),
      beta(params.beta),
      tiles(simdLoopsFor<TileKernel>(computeType)),
      first(Product::of(params)) {
  if (params.activation != nullptr) activation = simdLoops<MapKernel>(*params.activation, computeType);
  if (isSummed) {
    method = Method::SUMMED;
    return;
  }
  const auto transpose = [&] {
    first = first.transposed();
    isTransposed = !isTransposed;
  };
  const auto& [m, n, k, a, b, c, bias, residual] = first;
  // This choice changes the bits, so it must not depend on m.
  const bool isByVector = n == 1 && k >= 32 && a.colStride == sizeOf(a.type);
  // Vectors run along the rows of c, so those should be contiguous and long.
  const bool hasShortRows = a.colStride == sizeOf(a.type) && (k <= 8 || std::max(m, k) <= SmallProducts::kMaxSide);
  if (n == 1 ? !hasShortRows : m > 1 && std::abs(c.rowStride) < std::abs(c.colStride)) transpose();
  const bool isPlain = !activation && bias.data == nullptr && (residual.data == nullptr || residual.data == c.data);
  if (std::max(n, k) <= SmallProducts::kMaxSide && isPlain && writesOutput() && holdsComputeType(a) &&
      holdsComputeType(b)) {
    method = Method::SMALL;
    return;
  }
  if (isByVector && simdLoopsFor<ThinKernels>(computeType, b.type).inLanes != nullptr) {
    thin = simdLoopsFor<ThinKernels>(computeType, b.type).inLanes;
    method = Method::THIN;
  } else if (n < m && n <= (a.colStride == sizeOf(a.type) ? tiles.lanes / 2 : tiles.lanes)) {
    transpose();
    chooseThin(ThinProduct::kMaxRows);
  } else {
    // Packing costs little while b stays in the cache.
    chooseThin(k * n * elementBytes > packedBytes() / 2 ? ThinProduct::kMaxRows : 4);
  }
  if (hasContiguousLines(a)) packA = simdLoopsFor<PackKernel>(computeType, a.type);
  if (hasContiguousLines(b)) packB = simdLoopsFor<PackKernel>(computeType, b.type);
  if (a.type == DataType::BFLOAT16 && b.type == a.type && packA.run != nullptr && packB.run != nullptr)
    pairs = simdLoopsFor<PairKernels>();
}

void Plan::chooseThin(int64_t maxRows) {
  if (first.m > maxRows || !hasContiguousLines(first.b)) return;
  const auto kernels = simdLoopsFor<ThinKernels>(computeType, first.b.type);
  const bool byRows = first.b.colStride == sizeOf(first.b.type);
  // Tiles can stream a few rows themselves.
  if (byRows && first.k <= 32 && first.m <= kTileRows && isNative(first.b)) return;
  if (first.m > (byRows ? kernels.maxRowsByRows : kernels.maxRowsByColumns)) return;
  thin = byRows ? kernels.byRows : kernels.byColumns;
  method = Method::THIN;
}

bool Plan::holdsComputeType(const Block& block) const {
  return block.type == computeType ||
         (!isFloat(computeType) && isInteger(block.type) && sizeOf(block.type) == elementBytes);
}

int64_t Plan::inPanels(int64_t cols) const { return std::max<int64_t>(cols / tiles.panelCols, 1) * tiles.panelCols; }

BlockSize Plan::largestPart() const {
  if (method == Method::THIN)
    return {first.m, inPanels(std::min<int64_t>((128 << 10) / first.m, 16 << 10) / elementBytes)};
  if (method != Method::TILED) return {first.m, first.n};
  // Packed rows of a, and sums that wait for their next section, each take at most about 2 MiB.
  const bool packsA = !isNative(first.a);
  const bool sumsWait = first.k > kSection && !sumsInOutput();
  const int64_t rows = packsA || sumsWait ? (sumsWait ? 88 : 176) * kTileRows * 4 / elementBytes : first.m;
  // Packed rows serve several blocks of b.
  return {rows, !packsA ? blockCols : sumsWait ? std::max<int64_t>(blockCols, 1024) : 16 * blockCols};
}

void Plan::cut(int64_t products, int threads) {
  blockCols =
      inPanels(packedBytes() / std::clamp(first.k, kChain, kSection) / (pairs.pack != nullptr ? 2 : elementBytes));
  const BlockSize largest = largestPart();
  const BlockSize fewest{ceilDiv(first.m, largest.rows), ceilDiv(first.n, largest.cols)};
  const auto sizeFor = [&](BlockSize parts) {
    return BlockSize{std::min(roundUp(ceilDiv(first.m, parts.rows), kTileRows), first.m),
                     std::min(roundUp(ceilDiv(first.n, parts.cols), tiles.panelCols), first.n)};
  };
  part = sizeFor(fewest);
  if (threads == 1) return;
  if (packedB != nullptr && isNative(first.a)) {
    // More parts then cost nothing, and let a faster thread take more of them.
    const int64_t wanted = ceilDiv(int64_t{12} * threads, products);
    const int64_t cols = std::max(fewest.cols, ceilDiv(wanted, ceilDiv(first.m, int64_t{8} * kTileRows)));
    part = sizeFor({std::max(fewest.rows, ceilDiv(wanted, cols)), cols});
    return;
  }
  // The time of the busiest thread. Packing a part's columns costs as much as a few more rows, and likewise for reading
  // its rows. Processors are seldom equal, so in a long product the last thread also ends a fraction of a part late.
  const double lateness = method == Method::TILED && first.m * first.n >= (1 << 26) / first.k ? 0.3 : 0;
  const auto timeFor = [&](BlockSize size) {
    const int64_t parts = products * ceilDiv(first.m, size.rows) * ceilDiv(first.n, size.cols);
    return (static_cast<double>(ceilDiv(parts, int64_t{threads})) + lateness) * static_cast<double>(size.rows + 12) *
           static_cast<double>(size.cols + (isNative(first.a) ? 3 : 16));
  };
  double least = timeFor(part);
  for (int64_t rows = fewest.rows; rows < fewest.rows + (method == Method::THIN ? 1 : threads); ++rows) {
    // For each count of rows of parts, the columns of them that fill whole rounds of threads.
    const int64_t rounds = ceilDiv(products * rows * fewest.cols, int64_t{threads});
    for (const int64_t round : {rounds, rounds + 1, 2 * rounds, 4 * rounds}) {
      const BlockSize size = sizeFor({rows, round * threads / (products * rows)});
      if (const double time = timeFor(size); time < least) {
        least = time;
        part = size;
      }
    }
  }
}

}  // namespace tandem::internal
