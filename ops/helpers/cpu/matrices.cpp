#include "blas/scratch.h"
#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/KernelTable.h"
#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blasThreads.h"

namespace tandem::internal {
namespace {

// Up to here a call of BLAS is mostly packing and overhead.
constexpr int64_t kSmallSide = 16;
constexpr int64_t kTileColumns = 256;

// Our own kernel: for small floats, and for all integers.
void multiplyByTiles(const Products& job) {
  const blas::Gemm& whole = job.first;
  const int size = sizeOf(whole.type);
  const auto kernel = kernels().multiply[(isFloat(whole.type) ? 0 : 2) + size / 8];
  const int64_t rowTiles = ceilDiv(whole.m, kProductTile);
  const int64_t tiles = rowTiles * ceilDiv(whole.n, kTileColumns);
  const Team team(workOf(job.count() * whole.m * whole.n, static_cast<int>(std::min<int64_t>(2 + whole.k / 4, 1024))));
  if (tiles == 1 && whole.k <= kProductTile) {
    return team.share(job.count(), [&](int64_t begin, int64_t end, int /*member*/) {
      for (blas::Repeat run = job.inner; begin < end; begin += run.count) {
        run.count = std::min(end - begin, job.inner.count - begin % job.inner.count);
        kernel(job.at(begin), run);
      }
    });
  }
  team.share(job.count() * tiles, [&](int64_t begin, int64_t end, int /*member*/) {
    for (int64_t unit = begin; unit < end; ++unit) {
      const int64_t row = unit % rowTiles * kProductTile;
      const int64_t col = unit % tiles / rowTiles * kTileColumns;
      blas::Gemm tile = job.at(unit / tiles);
      tile.m = std::min(whole.m - row, kProductTile);
      tile.n = std::min(whole.n - col, kTileColumns);
      tile.a.data += row * tile.a.rowStride() * size;
      tile.b.data += col * tile.b.colStride() * size;
      tile.c.data += (row + col * tile.c.ld) * size;
      for (int64_t done = 0; done < whole.k; done += kProductTile) {
        blas::Gemm step = tile;
        step.k = std::min(whole.k - done, kProductTile);
        step.a.data += done * tile.a.colStride() * size;
        step.b.data += done * tile.b.rowStride() * size;
        if (done > 0) step.beta = 1;
        kernel(step, {1, 0, 0, 0});
      }
    }
  });
}

}  // namespace

void CpuHelpers::multiply(const LaunchContext& /*context*/, const Products& job) const {
  const blas::Gemm& p = job.first;
  if (!isFloat(p.type) || (p.m <= kSmallSide && p.k <= kSmallSide)) return multiplyByTiles(job);
  const auto multiplyPart = [&](const blas::Routines& library, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) library.multiply(job.at(i));
  };
  shareMatrices(job.count(), workOfCube(p.m, p.n, p.k), multiplyPart, blas::scratchBytesOf(p));
}

void CpuHelpers::solveTriangular(const LaunchContext& /*context*/, const blas::Stack& a, blas::Triangle triangle,
                                 const blas::Stack& b) const {
  shareMatrices(b.count, workOfCube(b.rows, b.cols, b.rows),
                [&](const blas::Routines& library, int64_t begin, int64_t end) {
                  library.solveTriangular(a.part(begin, end), triangle, b.part(begin, end));
                });
}

void CpuHelpers::cholesky(const LaunchContext& /*context*/, const blas::Stack& a, int32_t* statuses) const {
  shareMatrices(a.count, workOfCube(a.rows, a.rows, a.rows),
                [&](const blas::Routines& library, int64_t begin, int64_t end) {
                  library.cholesky(a.part(begin, end), statuses + begin);
                });
}

void CpuHelpers::lu(const LaunchContext& /*context*/, const blas::Stack& a, int32_t* pivots, int32_t* statuses) const {
  shareMatrices(a.count, workOfCube(a.rows, a.cols, a.shorter()),
                [&](const blas::Routines& library, int64_t begin, int64_t end) {
                  library.lu(a.part(begin, end), pivots + begin * a.shorter(), statuses + begin);
                });
}

}  // namespace tandem::internal
