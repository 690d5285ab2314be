// Fourier transforms by cuFFT, with a cache of its plans.
#include <mutex>
#include <vector>

#include "array/RecentlyUsed.h"
#include "array/fail.h"
#include "blas/cuda/libraries.h"
#include "ops/helpers/params/fourier.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

using enum FourierKind;

struct PlanKey {
  int device;
  cufftType type;
  int64_t batch;
  Shape lengths;

  friend bool operator==(const PlanKey&, const PlanKey&) = default;
};

// It has no work area of its own. Each call brings one from the pool, so streams can share a plan.
class Plan {
 public:
  explicit Plan(const PlanKey& given) : key(given) {
    TND_LIBRARY(cufftCreate)(&handle);
    try {
      TND_LIBRARY(cufftSetAutoAllocation)(handle, 0);
      std::vector<long long> lengths(key.lengths.begin(), key.lengths.end());
      TND_LIBRARY(cufftMakePlanMany64)(handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 0, nullptr,
                                       1, 0, key.type, key.batch, &workBytes);
    } catch (...) {
      TND_LIBRARY(cufftDestroy)(handle);
      throw;
    }
  }

  // Transforms that read its tables may still be queued.
  ~Plan() {
    try {
      const DeviceScope scope(key.device);
      if (cudaDeviceSynchronize() == cudaSuccess) TND_LIBRARY(cufftDestroy)(handle);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device has taken its plans with it
    }
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  PlanKey key;
  cufftHandle handle{};
  size_t workBytes = 0;
};

// The caller holds the lock.
const Plan& planFor(const PlanKey& key) {
  static auto& plans = *new RecentlyUsed<PlanKey, Plan>(64);
  const Plan* found = plans.find(key);
  return found != nullptr ? *found : plans.add(key, key);
}

cufftType typeOf(const DenseFourierParams& params) {
  const bool isDouble = params.type == DataType::FLOAT64;
  if (params.kind == FROM_REAL) return isDouble ? CUFFT_D2Z : CUFFT_R2C;
  if (params.kind == TO_REAL) return isDouble ? CUFFT_Z2D : CUFFT_C2R;
  return isDouble ? CUFFT_Z2Z : CUFFT_C2C;
}

void execute(const Plan& plan, FourierKind kind, void* from, void* to) {
  const auto call = [&]<class From, class To, class... Rest>(
                        LibraryFunction<cufftResult(cufftHandle, From*, To*, Rest...)> function, auto... direction) {
    function(plan.handle, static_cast<From*>(from), static_cast<To*>(to), direction...);
  };
  const int direction = kind == FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE;
  switch (plan.key.type) {
    case CUFFT_C2C:
      return call(TND_LIBRARY(cufftExecC2C), direction);
    case CUFFT_Z2Z:
      return call(TND_LIBRARY(cufftExecZ2Z), direction);
    case CUFFT_R2C:
      return call(TND_LIBRARY(cufftExecR2C));
    case CUFFT_D2Z:
      return call(TND_LIBRARY(cufftExecD2Z));
    case CUFFT_C2R:
      return call(TND_LIBRARY(cufftExecC2R));
    case CUFFT_Z2D:
      return call(TND_LIBRARY(cufftExecZ2D));
  }
}

void transform(const LaunchContext& context, const DenseFourierParams& params) {
  // A graph would keep using the tables of a plan that the cache has dropped.
  if (backend().captureId(context) != 0) fail(Status::DEVICE_ERROR, "a CUDA graph cannot capture a call of cuFFT");
  // cuFFT wants real numbers aligned as complex ones are.
  const int64_t size = sizeOf(params.type);
  std::byte* real = params.kind == FROM_REAL ? params.from : params.to;
  int64_t movedBytes = reinterpret_cast<uintptr_t>(real) % (2 * size) != 0 ? params.batch * size : 0;
  for (const int64_t length : params.lengths) movedBytes *= length;
  const Scratch moved(context, movedBytes);
  const auto move = [&](void* to, const void* from) {
    check(cudaMemcpyAsync(to, from, movedBytes, cudaMemcpyDeviceToDevice, streamOf(context)), "copy on the device");
  };
  const bool movesInput = movedBytes > 0 && params.kind == FROM_REAL;
  const bool movesOutput = movedBytes > 0 && !movesInput;
  if (movesInput) move(moved.as<void>(), real);

  const PlanKey key{context.device(), typeOf(params), params.batch, params.lengths};
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  const auto workBytes = static_cast<int64_t>(planFor(key).workBytes);
  // An allocation may call back into the program to free memory.
  lock.unlock();
  const Scratch work(context, workBytes);
  lock.lock();
  const Plan& plan = planFor(key);
  TND_LIBRARY(cufftSetStream)(plan.handle, streamOf(context));
  if (workBytes > 0) TND_LIBRARY(cufftSetWorkArea)(plan.handle, work.as<void>());
  execute(plan, params.kind, movesInput ? moved.as<void>() : params.from, movesOutput ? moved.as<void>() : params.to);
  lock.unlock();
  if (movesOutput) move(real, moved.as<void>());
}

}  // namespace

TND_REGISTER_KERNEL(DenseFourierParams, transform);

}  // namespace tandem::internal::cuda
