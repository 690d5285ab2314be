// cuBLAS has no exact product of 32-bit or 64-bit integers, so that kernel is ours.
#include "array/cuda/runtime.h"
#include "blas/cuda/routines.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/params/matrices.h"
#include "ops/helpers/registry.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal::cuda {
namespace {

constexpr int kTile = 16;
static_assert(kTile * kTile == kBlockThreads);

// A block takes a square of c, and passes squares of a and b through shared memory.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    integerProductKernel(const __grid_constant__ blas::Gemm p, blas::Repeat repeat, int64_t rowTiles, int64_t tiles) {
  __shared__ T left[kTile][kTile];
  __shared__ T right[kTile][kTile];
  const int x = static_cast<int>(threadIdx.x) % kTile;
  const int y = static_cast<int>(threadIdx.x) / kTile;
  for (int64_t unit = blockIdx.x; unit < repeat.count * tiles; unit += gridDim.x) {
    const int64_t matrix = unit / tiles;
    const int64_t row = unit % tiles % rowTiles * kTile + x;
    const int64_t col = unit % tiles / rowTiles * kTile + y;
    const auto element = [&](const blas::Operand& operand, int64_t stride, int64_t i, int64_t j) {
      return reinterpret_cast<T*>(operand.data) + matrix * stride +
             (operand.transposed ? i * operand.ld + j : i + j * operand.ld);
    };
    T sum = 0;
    for (int64_t first = 0; first < p.k; first += kTile) {
      left[y][x] = row < p.m && first + y < p.k ? *element(p.a, repeat.a, row, first + y) : 0;
      right[y][x] = first + x < p.k && col < p.n ? *element(p.b, repeat.b, first + x, col) : 0;
      __syncthreads();
      for (int i = 0; i < kTile; ++i) sum += left[i][x] * right[y][i];
      __syncthreads();
    }
    if (row >= p.m || col >= p.n) continue;
    T* c = element(p.c, repeat.c, row, col);
    *c = static_cast<T>(static_cast<int64_t>(p.alpha)) * sum +
         (p.beta == 0 ? 0 : static_cast<T>(static_cast<int64_t>(p.beta)) * *c);
  }
}

template <class T>
void multiplyIntegers(const LaunchContext& context, const blas::Gemm& p, blas::Repeat repeat) {
  const int64_t rowTiles = ceilDiv(p.m, int64_t{kTile});
  const int64_t tiles = rowTiles * ceilDiv(p.n, int64_t{kTile});
  launch(context, integerProductKernel<T>, blocksFor(context, repeat.count * tiles), p, repeat, rowTiles, tiles);
}

void matmul(const LaunchContext& context, const MatmulParams& params) {
  if (isFloat(params.first.type)) return multiplyFloats(context, params);
  for (int64_t first = 0; first < params.count(); first += params.inner.count) {
    TND_BUILD_SINGLE_SELECTOR(bitsTypeOf(params.first.type), multiplyIntegers,
                              (context, params.at(first), params.inner), TND_WIDE_BITS_TYPES);
  }
}

void launchSolve(const LaunchContext& context, const TriangularSolveParams& p) {
  solveTriangular(context, p.a, p.triangle, p.b);
}
void launchCholesky(const LaunchContext& context, const CholeskyParams& p) { cholesky(context, p.a, p.statuses); }
void launchLu(const LaunchContext& context, const LuParams& p) { lu(context, p.a, p.pivots, p.statuses); }

}  // namespace

TND_REGISTER_KERNEL(MatmulParams, matmul);
TND_REGISTER_KERNEL(TriangularSolveParams, launchSolve);
TND_REGISTER_KERNEL(CholeskyParams, launchCholesky);
TND_REGISTER_KERNEL(LuParams, launchLu);
TND_REGISTER_KERNEL(QrParams, qr);
TND_REGISTER_KERNEL(SvdParams, svd);
TND_REGISTER_KERNEL(EighParams, eigh);

}  // namespace tandem::internal::cuda
