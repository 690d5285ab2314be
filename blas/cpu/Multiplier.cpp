#include "blas/cpu/Multiplier.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "blas/cpu/PackedWeights.h"

namespace tandem::internal {
namespace {

// What has to be converted, or has an activation, is finished in pieces that stay in the level 1 cache.
constexpr int64_t kPieceElements = 4096;
constexpr int64_t kPieceCols = 256;

enum StagingTile : uint8_t { RESULT, BIAS, RESIDUAL, STAGING_TILES };

Rows rowsAt(const Block& block) { return {block.data, block.rowStride}; }

bool needsStaging(const Plan& plan, const Product& p) {
  const auto isReady = [&](const Block& block) { return block.data == nullptr || plan.isNative(block); };
  return !plan.writesOutput() || !isReady(p.bias) || !isReady(p.residual);
}

}  // namespace

Workspace::Layout Workspace::layoutFor(const Plan& plan) {
  const Product& p = plan.first;
  const int64_t size = plan.elementBytes;
  const int64_t cols = roundUp(plan.part.cols, plan.tiles.panelCols);
  // An odd number of cache lines keeps rows out of each other's cache sets.
  const auto strideFor = [&](int64_t elements) { return roundUp(elements * size, kCacheLine) | kCacheLine; };
  const bool converts = plan.method != Method::SUMMED && (plan.packA.run == nullptr || plan.packB.run == nullptr);
  Layout layout{0, strideFor(cols), 0, 0, 0, converts || needsStaging(plan, p) ? kPieceElements : 0};
  const int64_t lanes = plan.tiles.lanes;
  if (plan.method == Method::TILED) {
    const int64_t depth = std::min(p.k, kSection);
    layout.aStride = strideFor(depth);
    layout.aBytes = plan.isNative(p.a) ? 0 : roundUp(plan.part.rows, lanes) * layout.aStride;
    layout.bBytes = plan.packedB != nullptr ? 0 : roundUp(depth, lanes) * std::min(cols, plan.blockCols) * size;
    layout.sumsBytes = p.k <= kSection || plan.sumsInOutput() ? 0 : plan.part.rows * layout.sumsStride;
  } else if (plan.method == Method::THIN) {
    layout.aStride = ThinProduct::kStride * size;
    layout.aBytes = roundUp(p.m + 3, lanes) * layout.aStride;
    layout.sumsBytes = 3 * p.m * layout.sumsStride;
  }
  return layout;
}

Workspace::Workspace(const Plan& plan, int threads)
    : layout_(layoutFor(plan)),
      scratch_(threads * layout_.bytes()),
      tiles_(threads, STAGING_TILES, layout_.tileElements) {}

Multiplier::Multiplier(const Plan& plan, Workspace& workspace, int thread)
    : plan_(plan),
      tileSet_(workspace.tiles_, thread),
      a_{workspace.scratch_.data() + thread * workspace.layout_.bytes(), workspace.layout_.aStride},
      b_(a_.data + workspace.layout_.aBytes),
      sums_{b_ + workspace.layout_.bBytes, workspace.layout_.sumsStride} {}

void Multiplier::run(const Product& part) {
  if (plan_.method == Method::TILED) return runTiled(part);
  if (plan_.method == Method::THIN) return runThin(part);
  finishSums(part, rowsAt(part.a));
}

void Multiplier::runTiled(const Product& p) {
  const Rows sums = plan_.sumsInOutput() ? rowsAt(p.c) : sums_;
  for (int64_t first = 0; first < p.k; first += kSection) {
    const int64_t depth = std::min(p.k - first, kSection);
    const Block a = startingAt(p.a, 0, first);
    const Block b = startingAt(p.b, first, 0);
    const bool inPairs = plan_.pairs.pack != nullptr && depth % 2 == 0 && plan_.pairs.suit(a, {p.m, depth}) &&
                         plan_.pairs.suit(b, {depth, p.n});
    const Rows rows = rowsOf(a, {p.m, depth}, inPairs);
    const int64_t width = roundUp(ceilDiv(p.n, ceilDiv(p.n, plan_.blockCols)), plan_.tiles.panelCols);
    for (int64_t col = 0; col < p.n; col += width) {
      const int64_t cols = std::min(p.n - col, width);
      const Panels panels = plan_.packedB != nullptr
                                ? plan_.packedB->from(first, (p.b.data - plan_.first.b.data) / p.b.colStride + col)
                                : panelsOf(startingAt(b, 0, col), {depth, cols}, inPairs, p.m);
      const Rows waiting = p.k > kSection ? sums.from(0, col * plan_.elementBytes) : Rows{};
      const Tiles tiles{{p.m, cols}, inPairs ? depth / 2 : depth,  rows,   panels,
                        inPairs,     first > 0 ? waiting : Rows{}, waiting};
      first + depth < p.k ? plan_.tiles.run(tiles) : finish(p.part(0, col, tiles.size), tiles);
    }
  }
}

void Multiplier::runThin(const Product& p) {
  // The kernels may read a's rows up to a multiple of this many terms.
  constexpr int64_t kPaddedDepth = 32;
  for (int64_t first = 0; first < p.k; first += ThinProduct::kDepth) {
    const int64_t depth = std::min(p.k - first, ThinProduct::kDepth);
    const Block a = startingAt(p.a, 0, first);
    const bool isReady = p.m == 1 && depth % kPaddedDepth == 0 && plan_.isNative(a);
    if (!isReady && (p.k > ThinProduct::kDepth || std::exchange(packedFrom_, a.data) != a.data)) {
      pack(asPanels(a_), a, {p.m, depth}, plan_.packA);
      for (int64_t row = 0; row < p.m && isFloat(plan_.computeType); ++row) {
        const auto pad = [&](auto zero) {
          std::fill(reinterpret_cast<decltype(zero)*>(a_.from(row).data) + depth,
                    reinterpret_cast<decltype(zero)*>(a_.from(row).data) + roundUp(depth, kPaddedDepth), zero);
        };
        plan_.elementBytes == 4 ? pad(-0.0F) : pad(-0.0);
      }
      // The sums of these rows are dropped, but leftovers in them could be slow subnormal numbers.
      for (int64_t row = p.m; row < p.m + 3 && p.m > 2; ++row)
        std::memset(a_.from(row).data, 0, roundUp(depth, kPaddedDepth) * plan_.elementBytes);
    }
    plan_.thin({{p.m, p.n}, depth, isReady ? a.data : a_.data, startingAt(p.b, first, 0), sums_, first > 0});
  }
  finishSums(p, sums_);
}

void Multiplier::pack(const Panels& to, const Block& from, BlockSize size, PackKernel kernel) const {
  if (kernel.run != nullptr) return kernel.run(to, from, size);
  const int64_t width = plan_.tiles.panelCols;
  const int64_t height = kPieceElements / width;
  for (int64_t col = 0; col < size.cols; col += width) {
    const int64_t cols = std::min(size.cols - col, width);
    const Block panel{to.data + col / width * to.panelStride, plan_.computeType, to.rowStride, plan_.elementBytes};
    for (int64_t row = 0; row < size.rows; row += height)
      tileSet_.copy(startingAt(panel, row, 0), panel.type, startingAt(from, row, col),
                    {std::min(size.rows - row, height), cols});
    for (int64_t row = 0, padding = roundUp(cols, plan_.tiles.lanes) - cols; padding > 0 && row < size.rows; ++row)
      std::memset(startingAt(panel, row, cols).data, 0, padding * plan_.elementBytes);
  }
}

Panels Multiplier::asPanels(Rows rows) const {
  return {rows.data, rows.stride, plan_.tiles.panelCols * plan_.elementBytes};
}

Panels Multiplier::panelsOf(const Block& b, BlockSize size, bool inPairs, int64_t usingRows) const {
  const int64_t lanes = plan_.tiles.lanes;
  const bool isCompact = size.rows * std::abs(b.rowStride) <= 32 << 10 || usingRows <= kTileRows;
  if (plan_.isNative(b) && size.cols % lanes == 0 && isCompact) return asPanels(rowsAt(b));
  const int64_t rowBytes = std::min<int64_t>(roundUp(size.cols, lanes), plan_.tiles.panelCols) * plan_.elementBytes;
  const Panels panels{b_, rowBytes, roundUp(inPairs ? size.rows / 2 : size.rows, lanes) * rowBytes};
  if (inPairs) {
    plan_.pairs.pack(panels, {b.data, b.type, 2 * b.rowStride, b.colStride}, {size.rows / 2, size.cols}, b.rowStride);
  } else {
    pack(panels, b, size, plan_.packB);
  }
  return panels;
}

Rows Multiplier::rowsOf(const Block& a, BlockSize size, bool inPairs) const {
  if (plan_.isNative(a)) return rowsAt(a);
  if (inPairs) {
    plan_.pairs.pack(asPanels(a_), {a.data, a.type, a.rowStride, 2 * a.colStride}, {size.rows, size.cols / 2},
                     a.colStride);
  } else {
    pack(asPanels(a_), a, size, plan_.packA);
  }
  return a_;
}

void Multiplier::finishSums(const Product& p, Rows sums) const {
  finish(p, {{p.m, p.n}, 0, {}, {b_, 0, 0}, false, sums, {}});
}

void Multiplier::finish(const Product& p, const Tiles& tiles) const {
  if (!plan_.activation && !needsStaging(plan_, p)) return finishPiece(p, tiles);
  const int64_t width = std::min(p.n, kPieceCols);
  const int64_t height = kPieceElements / width / kTileRows * kTileRows;
  for (int64_t row = 0; row < p.m; row += height) {
    for (int64_t col = 0; col < p.n; col += width) {
      Tiles piece = tiles;
      piece.a = tiles.a.from(row);
      piece.b.data += col / plan_.tiles.panelCols * tiles.b.panelStride;
      piece.earlier = tiles.earlier.from(row, col * plan_.elementBytes);
      finishPiece(p.part(row, col, {height, width}), piece);
    }
  }
}

void Multiplier::finishPiece(const Product& p, Tiles tiles) const {
  const BlockSize size{p.m, p.n};
  const Block result = plan_.writesOutput() ? p.c : tileSet_.tile(RESULT, plan_.computeType, size);
  // What c held counts as a result would, whatever its own dtype.
  const Rows residual =
      staged(RESIDUAL, p.residual, size, p.residual.data == p.c.data ? plan_.resultType : plan_.computeType);
  tiles.size = size;
  tiles.to = rowsAt(result);
  tiles.alpha = plan_.alpha;
  tiles.bias = staged(BIAS, p.bias, size, plan_.computeType);
  tiles.beta = plan_.beta;
  if (!plan_.activation) tiles.residual = residual;
  plan_.tiles.run(tiles);
  if (plan_.activation) {
    const Block operands[] = {result, result};
    runMapKernel(*plan_.activation, operands, size, false);
    if (residual.data != nullptr)
      plan_.tiles.run({size, 0, {}, {b_, 0, 0}, false, tiles.to, tiles.to, 1, {}, plan_.beta, residual});
  }
  if (!plan_.writesOutput()) tileSet_.copy(p.c, plan_.resultType, result, size);
}

Rows Multiplier::staged(int tile, const Block& block, BlockSize size, DataType via) const {
  if (block.data == nullptr || (plan_.isNative(block) && sizeOf(via) == plan_.elementBytes)) return rowsAt(block);
  const Block copy = tileSet_.tile(tile, plan_.computeType, size);
  const bool repeats = block.rowStride == 0;
  tileSet_.copy(copy, via, block, {repeats ? 1 : size.rows, size.cols});
  return {copy.data, repeats ? 0 : copy.rowStride};
}

}  // namespace tandem::internal
