#include "ops/helpers/params/matrices.h"
#include "blas/scratch.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blasThreads.h"
#include "ops/helpers/cpu/loops/matmul.h"
#include "ops/helpers/cpu/simdRegistry.h"
#include "ops/helpers/registry.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal {
namespace {

// Up to here a call of BLAS is mostly packing and overhead.
constexpr int64_t kSmallSide = 16;
constexpr int64_t kTileColumns = 256;

// Our own kernel: for small floats, and for all integers.
void multiplyByTiles(const MatmulParams& params) {
  const blas::Gemm& whole = params.first;
  const int size = sizeOf(whole.type);
  const auto kernel = simdLoopsFor<MatmulKernel>(isFloat(whole.type) ? whole.type : bitsTypeOf(whole.type)).run;
  const int64_t rowTiles = ceilDiv(whole.m, kProductTile);
  const int64_t tiles = rowTiles * ceilDiv(whole.n, kTileColumns);
  const ThreadTeam team(
      workOf(params.count() * whole.m * whole.n, static_cast<int>(std::min<int64_t>(2 + whole.k / 4, 1024))));
  if (tiles == 1 && whole.k <= kProductTile) {
    return team.parallelFor(params.count(), [&](int64_t begin, int64_t end, int /*thread*/) {
      for (blas::Repeat run = params.inner; begin < end; begin += run.count) {
        run.count = std::min(end - begin, params.inner.count - begin % params.inner.count);
        kernel(params.at(begin), run);
      }
    });
  }
  team.parallelFor(params.count() * tiles, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t unit = begin; unit < end; ++unit) {
      const int64_t row = unit % rowTiles * kProductTile;
      const int64_t col = unit % tiles / rowTiles * kTileColumns;
      blas::Gemm tile = params.at(unit / tiles);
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

void matmul(const LaunchContext& /*context*/, const MatmulParams& params) {
  const blas::Gemm& p = params.first;
  if (!isFloat(p.type) || (p.m <= kSmallSide && p.k <= kSmallSide)) return multiplyByTiles(params);
  const auto multiplyPart = [&](const blas::Routines& library, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) library.multiply(params.at(i));
  };
  parallelForMatrices(params.count(), workOfCube(p.m, p.n, p.k), multiplyPart, blas::scratchBytesOf(p));
}

void solveTriangular(const LaunchContext& /*context*/, const TriangularSolveParams& p) {
  parallelForMatrices(p.b.count, workOfCube(p.b.rows, p.b.cols, p.b.rows),
                      [&](const blas::Routines& library, int64_t begin, int64_t end) {
                        library.solveTriangular(p.a.part(begin, end), p.triangle, p.b.part(begin, end));
                      });
}

// `passes` is the work of one factorisation, counted in LU factorisations.
template <class Factor>
void factorEach(const blas::MatrixBatch& a, int passes, const Factor& factor) {
  parallelForMatrices(a.count, passes * workOfCube(a.rows, a.cols, a.shorter()), factor);
}

void cholesky(const LaunchContext& /*context*/, const CholeskyParams& p) {
  factorEach(p.a, 1, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.cholesky(p.a.part(begin, end), p.statuses + begin);
  });
}

void lu(const LaunchContext& /*context*/, const LuParams& p) {
  factorEach(p.a, 1, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.lu(p.a.part(begin, end), p.pivots + begin * p.a.shorter(), p.statuses + begin);
  });
}

void qr(const LaunchContext& /*context*/, const QrParams& p) {
  factorEach(p.a, 16, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.qr(p.a.part(begin, end), p.q.part(begin, end));
  });
}

void svd(const LaunchContext& /*context*/, const SvdParams& p) {
  factorEach(p.a, 16, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.svd(p.a.part(begin, end), p.u.part(begin, end), p.values.part(begin, end), p.vh.part(begin, end),
                p.statuses + begin);
  });
}

void eigh(const LaunchContext& /*context*/, const EighParams& p) {
  factorEach(p.a, 16, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.eigh(p.a.part(begin, end), p.values.part(begin, end), p.withVectors, p.statuses + begin);
  });
}

}  // namespace

TND_REGISTER_KERNEL(MatmulParams, matmul);
TND_REGISTER_KERNEL(TriangularSolveParams, solveTriangular);
TND_REGISTER_KERNEL(CholeskyParams, cholesky);
TND_REGISTER_KERNEL(LuParams, lu);
TND_REGISTER_KERNEL(QrParams, qr);
TND_REGISTER_KERNEL(SvdParams, svd);
TND_REGISTER_KERNEL(EighParams, eigh);

}  // namespace tandem::internal
