// The kernels that call BLAS and LAPACK.
#include "ops/helpers/params/matrices.h"
#include "blas/scratch.h"
#include "ops/helpers/cpu/blasThreads.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

void matmul(const LaunchContext& /*context*/, const MatmulParams& params) {
  const blas::Gemm& p = params.first;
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

void eig(const LaunchContext& /*context*/, const EigParams& p) {
  factorEach(p.a, 32, [&](const blas::Routines& library, int64_t begin, int64_t end) {
    library.eig(p.a.part(begin, end), p.values.part(begin, end), p.vectors.part(begin, end), p.statuses + begin);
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
TND_REGISTER_KERNEL(EigParams, eig);

}  // namespace tandem::internal
