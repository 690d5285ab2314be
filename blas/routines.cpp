#include "blas/routines.h"

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void* blas_memory_alloc(int);
[[gnu::weak, gnu::visibility("default")]] void blas_memory_free(void*);
}

const tandem::internal::blas::Routines* tnd_blas_routines() {
  using namespace tandem::internal::blas;
  static const Routines kRoutines{multiply, solveTriangular,   cholesky,        lu, qr, svd, eigh,
                                  eig,      blas_memory_alloc, blas_memory_free};
  return &kRoutines;
}
