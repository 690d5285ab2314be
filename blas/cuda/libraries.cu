#include <dlfcn.h>

#include <map>
#include <string>

#include "array/fail.h"
#include "blas/cuda/libraries.h"

#ifndef TND_LIBRARY_FILE
#define TND_LIBRARY_FILE(name, major) text("lib", name, ".so.", major)
#endif

namespace tandem::internal::cuda {
namespace {

void* load(const std::string& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(Status::DEVICE_ERROR, "cannot load ", file, ": ", dlerror());
  return library;
}

struct Handles {
  std::mutex mutex;
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  cudaEvent_t lastUse = nullptr;
};

// They live as long as the process.
Handles& handlesOf(const LaunchContext& context, std::unique_lock<std::mutex>& lock) {
  static std::mutex mutex;
  static auto* const all = new std::map<int, Handles>;
  std::unique_lock finding(mutex);
  Handles& handles = (*all)[context.device()];
  finding.unlock();
  lock = std::unique_lock(handles.mutex);
  return handles;
}

}  // namespace

void* symbolIn(Library library, const char* name) {
  void* symbol = nullptr;
  if (library == Library::CUBLAS) {
    static void* const cublas = load(TND_LIBRARY_FILE("cublas", CUBLAS_VER_MAJOR));
    symbol = dlsym(cublas, name);
  } else {
    static void* const cusolver = load(TND_LIBRARY_FILE("cusolver", CUSOLVER_VER_MAJOR));
    symbol = dlsym(cusolver, name);
  }
  if (symbol == nullptr) fail(Status::DEVICE_ERROR, "cannot find ", name, ": ", dlerror());
  return symbol;
}

void checkStatus(Library library, const char* name, int status) {
  if (status == 0) return;
  const int noMemory = library == Library::CUBLAS ? int{CUBLAS_STATUS_ALLOC_FAILED} : int{CUSOLVER_STATUS_ALLOC_FAILED};
  if (status == noMemory) fail(Status::OUT_OF_MEMORY, name, " is out of device memory");
  fail(Status::KERNEL_FAILURE, name, " failed with status ", status);
}

BlasHandle::BlasHandle(const LaunchContext& context) {
  Handles& handles = handlesOf(context, lock_);
  if (handles.blas == nullptr) {
    cublasHandle_t made = nullptr;
    TND_LIBRARY(cublasCreate_v2)(&made);
    // Otherwise the partial sums of a 16-bit product may be rounded to 16 bits.
    TND_LIBRARY(cublasSetMathMode)(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    handles.blas = made;
  }
  handle_ = handles.blas;
  TND_LIBRARY(cublasSetStream_v2)(handle_, streamOf(context));
}

SolverHandle::SolverHandle(const LaunchContext& context) : stream_(streamOf(context)) {
  Handles& handles = handlesOf(context, lock_);
  if (handles.lastUse == nullptr)
    check(cudaEventCreateWithFlags(&handles.lastUse, cudaEventDisableTiming), "create an event");
  if (handles.solver == nullptr) {
    cusolverDnHandle_t made = nullptr;
    TND_LIBRARY(cusolverDnCreate)(&made);
    handles.solver = made;
  }
  handle_ = handles.solver;
  lastUse_ = handles.lastUse;
  TND_LIBRARY(cusolverDnSetStream)(handle_, stream_);
  check(cudaStreamWaitEvent(stream_, lastUse_, 0), "wait for an event");
}

}  // namespace tandem::internal::cuda
