// The host's BLAS and LAPACK. They are in a library of their own, libtandem_blas.so, which is loaded on first use.
#pragma once

#include "blas/factorings.h"
#include "blas/products.h"

namespace tandem::internal::blas {

struct Routines {
  decltype(&blas::multiply) multiply;
  decltype(&blas::solveTriangular) solveTriangular;
  decltype(&blas::cholesky) cholesky;
  decltype(&blas::lu) lu;
  decltype(&blas::qr) qr;
  decltype(&blas::svd) svd;
  decltype(&blas::eigh) eigh;
  decltype(&blas::eig) eig;
  /// OpenBLAS's pool of work buffers, which never shrinks; null for another BLAS.
  void* (*takeBuffer)(int);
  void (*returnBuffer)(void*);
};

}  // namespace tandem::internal::blas

extern "C" TND_API const tandem::internal::blas::Routines* tnd_blas_routines();
