// cuBLAS, cuSOLVER, cuDNN and NVRTC are loaded on first use, so that the back end works without them until then.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <mutex>
#include <tuple>

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

enum class Library : uint8_t { CUBLAS, CUSOLVER, NVRTC };

/// Returns cuDNN 9, or null.
void* loadCudnn();

/// Throws, and names the file, if the library cannot be loaded.
void* symbolIn(Library library, const char* name);
void checkStatus(Library library, const char* name, int status);

/// A function of one of the libraries, whose failure is an Error.
template <class Signature>
struct LibraryFunction;

template <class Result, class... Parameters>
struct LibraryFunction<Result(Parameters...)> {
  static constexpr Library kLibrary = std::is_same_v<Result, cublasStatus_t> ? Library::CUBLAS : Library::CUSOLVER;

  const char* name;

  void operator()(Parameters... arguments) const {
    const auto function = reinterpret_cast<Result (*)(Parameters...)>(symbolIn(kLibrary, name));
    checkStatus(kLibrary, name, static_cast<int>(function(arguments...)));
  }
};

#define TND_LIBRARY(function) \
  ::tandem::internal::cuda::LibraryFunction<decltype(function)> { #function }

/// A routine of cuSOLVER in T's precision, by the part of its name after the letter for that.
#define TND_SOLVER(T, routine) \
  std::get<std::is_same_v<T, double>>(std::tuple(TND_LIBRARY(cusolverDnS##routine), TND_LIBRARY(cusolverDnD##routine)))

inline cublasOperation_t transposeIf(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

/// The device's one handle of a library, set to the context's stream. It is this thread's while the object lives.
class BlasHandle {
 public:
  explicit BlasHandle(const LaunchContext& context);
  ~BlasHandle();
  BlasHandle(const BlasHandle&) = delete;
  BlasHandle& operator=(const BlasHandle&) = delete;
  operator cublasHandle_t() const { return handle_; }

 private:
  std::unique_lock<std::mutex> lock_;
  cublasHandle_t handle_;
  cudaStream_t stream_;
  // The event that the workspace's next stream waits for; null if it has no other.
  cudaEvent_t lastUse_ = nullptr;
};

/// A handle has scratch memory of its own, so its calls on different streams are made to run one after the other.
class SolverHandle {
 public:
  explicit SolverHandle(const LaunchContext& context);
  ~SolverHandle() { cudaEventRecord(lastUse_, stream_); }
  SolverHandle(const SolverHandle&) = delete;
  SolverHandle& operator=(const SolverHandle&) = delete;
  operator cusolverDnHandle_t() const { return handle_; }

 private:
  std::unique_lock<std::mutex> lock_;
  cusolverDnHandle_t handle_;
  cudaStream_t stream_;
  cudaEvent_t lastUse_;
};

}  // namespace tandem::internal::cuda
