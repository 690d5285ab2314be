#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>

#include "array/fail.h"
#include "blas/cuda/libraries.h"

#ifndef TND_LIBRARY_FILE
#define TND_LIBRARY_FILE(name, major) text("lib", name, ".so.", major)
#define TND_NVRTC_FILE TND_LIBRARY_FILE("nvrtc", CUDART_VERSION / 1000)
#endif

namespace tandem::internal::cuda {
namespace {

// A copy that the process has loaded comes first, and then pip's, as PyTorch would load that beside ours. NVIDIA's
// wheels for CUDA 13 share a folder, and those for CUDA 12 each have their own.
void* tryToLoad(const std::string& wheelFolder, const std::string& file) {
  if (void* loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) return loaded;
  std::string path = file;
  for (const std::string& packages : pythonPackageFolders()) {
    const std::string inWheel = text(packages, "/nvidia/", wheelFolder, "/lib/", file);
    if (path == file && access(inWheel.c_str(), F_OK) == 0) path = inWheel;
  }
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* load(const char* name, const std::string& file) {
  constexpr int kMajor = CUDART_VERSION / 1000;
  if (void* library = tryToLoad(kMajor == 12 ? name : text("cu", kMajor), file)) return library;
  fail(Status::DEVICE_ERROR, "cannot load ", file, ": ", dlerror(), ". It comes with the CUDA ", kMajor,
       " Toolkit, and for Python with `pip install nvidia-", name, kMajor == 12 ? "-cu12`" : "`");
}

void* loadNvrtc() {
  constexpr const char* kNvrtc = "cuda_nvrtc";
  void* nvrtc = load(kNvrtc, TND_NVRTC_FILE);
  // It loads a second library by name alone, which the loader would not find among pip's folders.
  int major = 0;
  int minor = 0;
  if (const auto version = reinterpret_cast<int (*)(int*, int*)>(dlsym(nvrtc, "nvrtcVersion"))) version(&major, &minor);
  tryToLoad(major == 12 ? kNvrtc : text("cu", major), text("libnvrtc-builtins.so.", major, '.', minor));
  return nvrtc;
}

// What NVIDIA recommends for Hopper. Older cards need less.
constexpr size_t kWorkspaceBytes = 32 << 20;

// cuBLAS gives the same bits each time only if streams that run at once have separate workspaces.
struct Workspace {
  uint64_t stream = 0;
  uint64_t turn = 0;
  void* memory = nullptr;
  cudaEvent_t lastUse = nullptr;
};

struct Handles {
  // The first is the default stream's. Other streams take over the one that has been idle longest.
  Workspace& workspaceFor(const LaunchContext& context) {
    if (context.stream() == backend().defaultStream(context.device())) return workspaces[0];
    const uint64_t stream = backend().streamId(context);
    const auto others = std::span(workspaces).subspan(1);
    auto found =
        std::ranges::find_if(others, [&](const Workspace& one) { return one.turn != 0 && one.stream == stream; });
    if (found == others.end()) {
      found = std::ranges::min_element(others, {}, &Workspace::turn);
      if (found->lastUse == nullptr)
        check(cudaEventCreateWithFlags(&found->lastUse, cudaEventDisableTiming), "create an event");
      check(cudaStreamWaitEvent(streamOf(context), found->lastUse, 0), "wait for an event");
    }
    found->stream = stream;
    found->turn = ++turns;
    return *found;
  }

  std::array<Workspace, 9> workspaces;
  uint64_t turns = 0;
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

void* loadCudnn() { return tryToLoad("cudnn", TND_LIBRARY_FILE("cudnn", 9)); }

void* symbolIn(Library library, const char* name) {
  void* symbol = nullptr;
  if (library == Library::CUBLAS) {
    static void* const cublas = load("cublas", TND_LIBRARY_FILE("cublas", CUBLAS_VER_MAJOR));
    symbol = dlsym(cublas, name);
  } else if (library == Library::CUFFT) {
    static void* const cufft = load("cufft", TND_LIBRARY_FILE("cufft", CUFFT_VER_MAJOR));
    symbol = dlsym(cufft, name);
  } else if (library == Library::NVRTC) {
    static void* const nvrtc = loadNvrtc();
    symbol = dlsym(nvrtc, name);
  } else {
    static void* const cusolver = load("cusolver", TND_LIBRARY_FILE("cusolver", CUSOLVER_VER_MAJOR));
    symbol = dlsym(cusolver, name);
  }
  if (symbol == nullptr) fail(Status::DEVICE_ERROR, "cannot find ", name, ": ", dlerror());
  return symbol;
}

void checkStatus(Library library, const char* name, int status) {
  // The other functions set up a handle, or ask for the size of a workspace.
  const auto isNamed = [=](const char* part) { return std::strstr(name, part) != nullptr; };
  if (status == 0 && !isNamed("Create") && !isNamed("Destroy") && !isNamed("Set") && !isNamed("MakePlan") &&
      !isNamed("_bufferSize"))
    detail::countLaunch();
  if (status == 0) return;
  const int noMemory = library == Library::CUBLAS  ? int{CUBLAS_STATUS_ALLOC_FAILED}
                       : library == Library::CUFFT ? int{CUFFT_ALLOC_FAILED}
                                                   : int{CUSOLVER_STATUS_ALLOC_FAILED};
  if (status == noMemory) fail(Status::OUT_OF_MEMORY, name, " is out of device memory");
  fail(Status::KERNEL_FAILURE, name, " failed with status ", status);
}

BlasHandle::BlasHandle(const LaunchContext& context) : stream_(streamOf(context)) {
  Handles& handles = handlesOf(context, lock_);
  if (handles.blas == nullptr) {
    cublasHandle_t made = nullptr;
    TND_LIBRARY(cublasCreate_v2)(&made);
    // Otherwise the partial sums of a 16-bit product may be rounded to 16 bits.
    TND_LIBRARY(cublasSetMathMode)(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    handles.blas = made;
  }
  handle_ = handles.blas;
  // This also takes away the last call's workspace. In a graph, cuBLAS then allocates one for each launch.
  TND_LIBRARY(cublasSetStream_v2)(handle_, stream_);
  if (backend().captureId(context) != 0) return;
  Workspace& workspace = handles.workspaceFor(context);
  if (workspace.memory == nullptr) check(cudaMalloc(&workspace.memory, kWorkspaceBytes), "allocate cuBLAS's workspace");
  TND_LIBRARY(cublasSetWorkspace_v2)(handle_, workspace.memory, kWorkspaceBytes);
  lastUse_ = workspace.lastUse;
}

BlasHandle::~BlasHandle() {
  if (lastUse_ != nullptr) cudaEventRecord(lastUse_, stream_);
}

SolverHandle::SolverHandle(const LaunchContext& context) : stream_(streamOf(context)) {
  // A graph's launches could not take turns with the handle's other users.
  if (backend().captureId(context) != 0) fail(Status::DEVICE_ERROR, "a CUDA graph cannot capture a call of cuSOLVER");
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
