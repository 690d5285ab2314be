#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/params/logspace.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

using math::Logspace;
using Power = math::Pair<double>;

// With four, the registers would not hold a row on every architecture.
constexpr int kBlocksPerSm = 3;

struct Target {
  Operand operand;
  int64_t stride;
  DataType result;

  template <class T>
  __device__ void store(int64_t index, T value) const {
    Converting<T>::store(operand, index * stride, {value}, result);
  }
};

// Out of line, as it is long and several places need it.
__device__ __noinline__ Power powerAt(const Logspace& series, int64_t index) {
  return series.at(static_cast<double>(index));
}

__global__ void __launch_bounds__(kBlockThreads)
    logspacePowersKernel(const __grid_constant__ Logspace series, const __grid_constant__ Target out, bool truncates) {
  for (int64_t index = firstOfThread(); index < series.length(); index += threadsInGrid()) {
    const Power power = powerAt(series, index);
    truncates ? out.store(index, Logspace::truncated(power)) : out.store(index, power.high);
  }
}

// Each block computes the ratios once, and then takes rows, the first powers of many at a time.
template <class T>
__global__ void __launch_bounds__(kBlockThreads, kBlocksPerSm)
    logspaceRowsKernel(const __grid_constant__ Logspace series, const __grid_constant__ Target out) {
  __shared__ Power ratios[Logspace::kLongestRow];
  __shared__ Power firsts[kBlockThreads];
  const int rowLength = series.rowLength();
  for (int k = static_cast<int>(threadIdx.x); k < rowLength; k += kBlockThreads)
    ratios[k] = series.ratioAt(static_cast<double>(k));

  const int64_t length = series.length();
  const int64_t rowStep = int64_t{gridDim.x} * rowLength;
  for (int64_t batch = int64_t{blockIdx.x} * rowLength; batch < length; batch += rowStep * kBlockThreads) {
    if (const int64_t start = batch + threadIdx.x * rowStep; start < length)
      firsts[threadIdx.x] = powerAt(series, start);
    __syncthreads();
    for (int row = 0; row < kBlockThreads && batch + row * rowStep < length; ++row) {
      const Power first = firsts[row];
      for (int k = static_cast<int>(threadIdx.x); k < rowLength; k += kBlockThreads) {
        const int64_t index = batch + row * rowStep + k;
        if (index + 1 < length && Logspace::canScaleRow(first.high)) {
          out.store(index, static_cast<T>(Logspace::scale<T>(first, ratios[k])));
        } else if (index < length) {
          out.store(index, powerAt(series, index).high);
        }
      }
    }
    __syncthreads();
  }
}

template <class T>
void launchRows(const LaunchContext& context, int64_t blocks, const Logspace& series, const Target& target) {
  launch(context, logspaceRowsKernel<T>, static_cast<unsigned>(blocks), series, target);
}

void logspace(const LaunchContext& context, const LogspaceParams& params) {
  const auto& [series, type, out, outType, stride] = params;
  const Target target{{out, 0, outType, sizeOf(outType), false}, stride, type};
  if (!isFloat(type) || !series.hasRows()) {
    launch(context, logspacePowersKernel, blocksFor(context, ceilDiv(series.length(), kBlockThreads)), series, target,
           !isFloat(type));
    return;
  }
  const int64_t blocks =
      std::min(ceilDiv(series.length(), series.rowLength()), int64_t{kBlocksPerSm} * multiprocessorCount(context));
  const DataType rowType = type == DataType::FLOAT32 ? type : DataType::FLOAT64;
  TND_BUILD_SINGLE_SELECTOR(rowType, launchRows, (context, blocks, params.series, target), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_REGISTER_KERNEL(LogspaceParams, logspace);

}  // namespace tandem::internal::cuda
