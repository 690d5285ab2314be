// Depthwise convolution, and its gradient with respect to the weights. A lane is a channel.
#include "blas/cpu/depthwise.h"
#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {
namespace {

// The channels from `offset` bytes on that fill a vector, or that are left at the end.
template <class T, bool kWhole>
struct Channels {
  using V = Vec<T>;

  TND_INLINE V at(const std::byte* pixel) const {
    return kWhole ? read<V>(pixel + offset) : readFirst<V>(pixel + offset, bytes);
  }
  TND_INLINE void put(std::byte* pixel, V value) const {
    kWhole ? write(pixel + offset, value) : writeFirst(pixel + offset, value, bytes);
  }

  int64_t offset;
  int64_t bytes;
};

template <class T, class Visitor>
TND_INLINE void forEachVector(const DepthwiseRun& run, const Visitor& visit) {
  const int64_t bytes = run.channels * int64_t{sizeof(T)};
  int64_t offset = 0;
  for (; offset + kVectorBytes <= bytes; offset += kVectorBytes) visit(Channels<T, true>{offset, kVectorBytes});
  if (offset < bytes) visit(Channels<T, false>{offset, bytes - offset});
}

template <class Visitor>
TND_INLINE void forEachTap(const DepthwiseRun& run, const Visitor& visit) {
  for (int64_t d = 0; d < run.taps[0]; ++d) {
    for (int64_t h = 0; h < run.taps[1]; ++h) {
      const std::byte* input = run.input + d * run.inputStrides[0] + h * run.inputStrides[1];
      std::byte* weights = run.weights + d * run.weightStrides[0] + h * run.weightStrides[1];
      for (int64_t w = 0; w < run.taps[2]; ++w)
        visit(input + w * run.inputStrides[2], weights + w * run.weightStrides[2]);
    }
  }
}

// Several pixels share each load of the weights.
template <class T, int kPixels>
TND_INLINE void convolvePixels(const DepthwiseRun& run, int64_t first) {
  forEachVector<T>(run, [&](auto channels) TND_INLINE_LAMBDA {
    Vec<T> sums[kPixels] = {};
    forEachTap(run, [&](const std::byte* input, const std::byte* weights) TND_INLINE_LAMBDA {
      const Vec<T> weight = channels.at(weights);
      TND_UNROLL
      for (int p = 0; p < kPixels; ++p)
        sums[p] = fused(channels.at(input + (first + p) * run.inputStep), weight, sums[p]);
    });
    const Vec<T> bias = run.bias != nullptr ? channels.at(run.bias) : Vec<T>{};
    TND_UNROLL
    for (int p = 0; p < kPixels; ++p) channels.put(run.output + (first + p) * run.outputStep, sums[p] + bias);
  });
}

template <class T>
void convolve(const DepthwiseRun& given) {
  // With a copy, the compiler knows that no store changes it.
  const DepthwiseRun run = given;
  constexpr int kMany = 6;
  int64_t done = 0;
  for (; done + kMany <= run.pixels; done += kMany) convolvePixels<T, kMany>(run, done);
  for (; done + 2 <= run.pixels; done += 2) convolvePixels<T, 2>(run, done);
  if (done < run.pixels) convolvePixels<T, 1>(run, done);
}

template <class T>
void correlate(const DepthwiseRun& given) {
  const DepthwiseRun run = given;
  // So many pixels stay in the level 1 cache from one tap to the next.
  constexpr int64_t kPixels = 16;
  for (int64_t first = 0; first < run.pixels; first += kPixels) {
    const int64_t end = std::min(first + kPixels, run.pixels);
    forEachTap(run, [&](const std::byte* input, std::byte* weights) TND_INLINE_LAMBDA {
      forEachVector<T>(run, [&](auto channels) TND_INLINE_LAMBDA {
        Vec<T> sum{};
        for (int64_t p = first; p < end; ++p)
          sum = fused(channels.at(input + p * run.inputStep), channels.at(run.output + p * run.outputStep), sum);
        channels.put(weights, channels.at(weights) + sum);
      });
    });
  }
}

template <class T>
DepthwiseKernels kernelsOf() {
  return {convolve<T>, correlate<T>};
}

DepthwiseKernels selectKernels(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_SIMD_TABLE(depthwiseKernels, simdEntry<DepthwiseKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
