// What the stand-ins for cuBLAS and cuSOLVER share. They are plain loops by the rules that their manuals give: element
// (i, j) of a matrix is at i + j ld, and ld is at least its stored rows. A matrix must lie inside one allocation of the
// stream's device. Each call is a kernel of one thread, so that it waits its turn on the stream.
#pragma once

#include <cusolverDn.h>

namespace tandem::emulator {

template <class T>
struct Matrix {
  T* data;
  int rows, cols, ld;

  T& operator()(int64_t i, int64_t j) const { return data[i + j * ld]; }
  bool isValid(LibraryHandle* handle) const {
    return rows > 0 && cols > 0 && ld >= rows &&
           isDeviceMemory(handle->stream, static_cast<const void*>(data),
                          (rows + int64_t{ld} * (cols - 1)) * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }
};

template <class T>
T conjugate(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return std::conj(x);
  }
}

template <class T>
bool holds(LibraryHandle* handle, T* values, int count) {
  return Matrix<T>{values, count, 1, count}.isValid(handle);
}

template <class Status>
Status queue(LibraryHandle* handle, bool valid, Status invalid, const std::function<void()>& work) {
  return valid && queueKernel({1, 1, 0, handle->stream}, work) == cudaSuccess ? Status{} : invalid;
}

inline constexpr auto kBadBlas = CUBLAS_STATUS_INVALID_VALUE;
inline constexpr auto kBadSolver = CUSOLVER_STATUS_INVALID_VALUE;

inline int workspaceFor(int n) { return 2 * n + 3; }

}  // namespace tandem::emulator
