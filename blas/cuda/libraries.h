// cuBLAS, cuSOLVER, cuFFT, cuDNN and NVRTC are loaded on first use, so that the back end works without them until then.
#pragma once

#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <mutex>
#include <tuple>

#include "array/cuda/runtime.h"
#include "blas/precision.h"

namespace tandem::internal::cuda {

enum class Library : uint8_t { CUBLAS, CUSOLVER, CUFFT, NVRTC };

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
  static constexpr Library kLibrary = std::is_same_v<Result, cublasStatus_t> ? Library::CUBLAS
                                      : std::is_same_v<Result, cufftResult>  ? Library::CUFFT
                                                                             : Library::CUSOLVER;

  const char* name;

  void operator()(Parameters... arguments) const {
    const auto function = reinterpret_cast<Result (*)(Parameters...)>(symbolIn(kLibrary, name));
    checkStatus(kLibrary, name, static_cast<int>(function(arguments...)));
  }
};

#define TND_LIBRARY(function) \
  ::tandem::internal::cuda::LibraryFunction<decltype(function)> { #function }

/// Calls `run` with a zero of the libraries' type for a dtype. Throws BAD_DATA_TYPE unless it is float32 or wider.
template <class Run>
void withElement(DataType type, const Run& run) {
  if (type == DataType::COMPLEX64) return run(cuComplex{});
  if (type == DataType::COMPLEX128) return run(cuDoubleComplex{});
  blas::withType(type, run);
}

template <class T>
inline constexpr bool kIsComplex = !std::is_floating_point_v<T>;
/// The type of T's parts.
template <class T>
using PartOf = std::conditional_t<sizeof(T) == (kIsComplex<T> ? 8 : 4), float, double>;

/// A routine for elements of type T, by the parts of its name around the letter for that. Some have another name for
/// complex numbers.
#define TND_ROUTINE(T, prefix, ofReal, ofComplex)                                                                   \
  std::get<2 * kIsComplex<T> + std::is_same_v<PartOf<T>, double>>(                                                  \
      std::tuple(TND_LIBRARY(prefix##S##ofReal), TND_LIBRARY(prefix##D##ofReal), TND_LIBRARY(prefix##C##ofComplex), \
                 TND_LIBRARY(prefix##Z##ofComplex)))
#define TND_BLAS(T, routine) TND_ROUTINE(T, cublas, routine, routine)
#define TND_SOLVER(T, routine) TND_ROUTINE(T, cusolverDn, routine, routine)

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
