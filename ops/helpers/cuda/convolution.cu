// Convolutions on a device: in cuDNN, and where that is absent or declines, in plain kernels. Those share nothing
// between threads but the cache, so they are many times slower.
#include "blas/cuda/cudnn.h"
#include "ops/helpers/registry.h"
#include "ops/helpers/typeLists.h"
#include "ops/math/lane.h"

namespace tandem::internal::cuda {
namespace {

using enum ConvolutionParams::Role;
using Operand = ConvolutionParams::Operand;

// The coordinates of an element of a dense operand.
struct Element {
  __device__ Element(const Operand& operand, int64_t number) {
    TND_UNROLL
    for (int axis = 4; axis >= 0; --axis) {
      at[axis] = number % operand.extents[axis];
      number /= operand.extents[axis];
    }
  }

  int64_t at[5];
};

// The position along an axis of the other images that a tap links to this one of the result, or -1.
template <bool kTransposed>
__device__ int64_t partnerOf(const Window& window, int64_t position, int64_t tap, int64_t extent) {
  int64_t other = window.positionOf(position, tap);
  if constexpr (kTransposed) {
    other = position + window.before - tap * window.dilation;
    other = other % window.stride == 0 ? other / window.stride : -1;
  }
  return other >= 0 && other < extent ? other : -1;
}

template <class S>
__device__ const S* pixelOf(const Operand& operand, int64_t image, int64_t depth, int64_t row, int64_t column) {
  return reinterpret_cast<const S*>(operand.data) + image * operand.strides[0] + depth * operand.strides[1] +
         row * operand.strides[2] + column * operand.strides[3];
}

// A thread computes an element of y, or of x if it is transposed.
template <class S, bool kTransposed>
__global__ void __launch_bounds__(kBlockThreads) convolutionKernel(const __grid_constant__ ConvolutionParams p) {
  using T = ComputeType<S>;
  const Operand& from = p.operands[kTransposed ? Y : X];
  const Operand& to = p.operands[kTransposed ? X : Y];
  const Operand& weight = p.operands[WEIGHT];
  const int64_t terms = from.channels() / p.groups;
  const int64_t results = to.channels() / p.groups;
  for (int64_t number = firstOfThread(); number < to.pixels() * to.channels(); number += threadsInGrid()) {
    const Element element(to, number);
    const int64_t channel = element.at[4];
    const int64_t group = channel / results;
    T sum = 0;
    for (int64_t d = 0; d < p.windows[0].taps; ++d) {
      const int64_t depth = partnerOf<kTransposed>(p.windows[0], element.at[1], d, from.extents[1]);
      for (int64_t h = 0; h < p.windows[1].taps && depth >= 0; ++h) {
        const int64_t row = partnerOf<kTransposed>(p.windows[1], element.at[2], h, from.extents[2]);
        for (int64_t w = 0; w < p.windows[2].taps && row >= 0; ++w) {
          const int64_t column = partnerOf<kTransposed>(p.windows[2], element.at[3], w, from.extents[3]);
          if (column < 0) continue;
          const S* values = pixelOf<S>(from, element.at[0], depth, row, column) + group * terms;
          const S* weights = kTransposed ? pixelOf<S>(weight, group * terms, d, h, w) + (channel - group * results)
                                         : pixelOf<S>(weight, channel, d, h, w);
          T chain = 0;
          for (int64_t n = 0; n < terms; ++n)
            chain = math::mulAdd(T{values[n]}, T{weights[kTransposed ? n * weight.strides[0] : n]}, chain);
          sum += chain;
        }
      }
    }
    if (p.bias != nullptr) sum += reinterpret_cast<const S*>(p.bias)[channel];
    reinterpret_cast<S*>(to.data)[number] = static_cast<S>(sum);
  }
}

// A warp computes an element of the weight, and its lanes take the rows of y in turn.
template <class S>
__global__ void __launch_bounds__(kBlockThreads) filterGradientKernel(const __grid_constant__ ConvolutionParams p) {
  using T = ComputeType<S>;
  const Operand& x = p.operands[X];
  const Operand& y = p.operands[Y];
  const Operand& weight = p.operands[WEIGHT];
  for (int64_t number = firstOfWarp(); number < weight.pixels() * weight.channels(); number += warpsInGrid()) {
    const Element element(weight, number);
    const int64_t channel = element.at[0] / (y.channels() / p.groups) * weight.channels() + element.at[4];
    T sum = 0;
    for (int64_t line = laneInWarp(); line < y.pixels() / y.extents[3]; line += kWarpLanes) {
      const Element first(y, line * y.strides[2]);
      const int64_t depth = partnerOf<false>(p.windows[0], first.at[1], element.at[1], x.extents[1]);
      const int64_t row = partnerOf<false>(p.windows[1], first.at[2], element.at[2], x.extents[2]);
      if (depth < 0 || row < 0) continue;
      const S* gradients = reinterpret_cast<const S*>(y.data) + line * y.strides[2] + element.at[0];
      T chain = 0;
      for (int64_t w = 0; w < y.extents[3]; ++w) {
        if (const int64_t column = partnerOf<false>(p.windows[2], w, element.at[3], x.extents[3]); column >= 0)
          chain = math::mulAdd(T{pixelOf<S>(x, first.at[0], depth, row, column)[channel]},
                               T{gradients[w * y.channels()]}, chain);
      }
      sum += chain;
    }
    for (int distance = kWarpLanes / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(kWholeWarp, sum, distance);
    if (laneInWarp() == 0) reinterpret_cast<S*>(weight.data)[number] = static_cast<S>(sum);
  }
}

template <class S>
__global__ void __launch_bounds__(kBlockThreads) biasKernel(S* to, const S* bias, int64_t length, int64_t channels) {
  for (int64_t number = firstOfThread(); number < length; number += threadsInGrid())
    to[number] = bias[number % channels];
}

template <class S>
void convolveAs(const LaunchContext& context, const ConvolutionParams& p) {
  const Operand& result = p.operands[p.result];
  const int64_t length = result.pixels() * result.channels();
  const auto fillWithBias = [&] {
    launchOver(context, biasKernel<S>, length, reinterpret_cast<S*>(result.data), reinterpret_cast<const S*>(p.bias),
               length, result.channels());
  };
  if (cudnn::convolve(context, p, fillWithBias)) return;
  if (p.result == WEIGHT) return launchOver(context, filterGradientKernel<S>, length * kWarpLanes, p);
  launchOver(context, p.result == X ? convolutionKernel<S, true> : convolutionKernel<S, false>, length, p);
}

void convolve(const LaunchContext& context, const ConvolutionParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, convolveAs, (context, params), TND_FLOAT_TYPES);
}

}  // namespace

TND_REGISTER_KERNEL(ConvolutionParams, convolve);

}  // namespace tandem::internal::cuda
