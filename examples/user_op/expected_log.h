// A user's own op: expected_log gives digamma(alpha) - digamma(total), the mean of log(p) under a Dirichlet.
// It uses only Tandem's public headers.
#pragma once

#include <tandem/ops/helper.h>

/// Element `index`, in C order, of arrays with any strides. The CPU and CUDA helpers share it.
template <class T>
TND_HOST_DEVICE void expectedLogAt(int64_t index, const T* alpha, const int64_t* alphaInfo, double total, T* z,
                                   const int64_t* zInfo) {
  namespace shape = tandem::shape;
  const int rank = shape::rank(zInfo);
  int64_t coords[tandem::kMaxRank];
  int64_t from = 0;
  int64_t to = 0;
  TND_INDEX2COORDS(index, rank, shape::shapeOf(zInfo), coords);
  TND_COORDS2INDEX(rank, shape::stride(alphaInfo), coords, from);
  TND_COORDS2INDEX(rank, shape::stride(zInfo), coords, to);
  z[to] =
      tandem::convert<T>(tandem::math::digamma(tandem::convert<double>(alpha[from])) - tandem::math::digamma(total));
}

/// Queues the kernel on the current context's stream. The arrays must be prepared for it.
template <class T>
void launchExpectedLog(const tandem::NDArray& alpha, double total, const tandem::NDArray& z);
