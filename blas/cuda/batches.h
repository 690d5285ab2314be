// What the calls of cuBLAS and cuSOLVER on batches of matrices share.
#pragma once

#include <algorithm>

#include "array/cuda/runtime.h"
#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal::cuda {

inline int narrow(int64_t size) { return static_cast<int>(size); }

/// Calls `run(first, count)` on parts of a batch. Some releases of the libraries fail on batches that are longer than a
/// grid is deep.
template <class Run>
void inBatches(int64_t count, const Run& run) {
  constexpr int64_t kMaxBatch = 63 * 1024;
  for (int64_t first = 0; first < count; first += kMaxBatch) run(first, narrow(std::min(kMaxBatch, count - first)));
}

/// The address of each matrix in device memory, which is where the batched routines take them from.
class Addresses {
 public:
  Addresses(const LaunchContext& context, const blas::MatrixBatch& a);

  template <class T>
  T** from(int64_t first) const {
    return memory_.as<T*>() + first;
  }

 private:
  Scratch memory_;
};

/// A batch of dense matrices in scratch memory, with the dtype and the count of another.
class ScratchMatrices {
 public:
  ScratchMatrices(const LaunchContext& context, const blas::MatrixBatch& model, int64_t rows, int64_t cols)
      : memory_(context, model.count * rows * cols * sizeOf(model.type)),
        batch_{model.type, memory_.as<std::byte>(), model.count, rows, cols, rows * cols} {}

  const blas::MatrixBatch& operator*() const { return batch_; }
  const blas::MatrixBatch* operator->() const { return &batch_; }

 private:
  Scratch memory_;
  blas::MatrixBatch batch_;
};

/// Fills each matrix of `to` from the top left corner of its counterpart in `from`, or of that one's transpose.
void copyMatrices(const LaunchContext& context, const blas::MatrixBatch& from, bool transposes,
                  const blas::MatrixBatch& to, bool conjugates = false);

}  // namespace tandem::internal::cuda
