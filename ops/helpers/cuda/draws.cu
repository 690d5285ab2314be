#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/index/random.h"
#include "ops/helpers/params/draws.h"
#include "ops/helpers/registry.h"
#include "ops/math/formulas/Probabilities.h"

namespace tandem::internal::cuda {
namespace {

template <class S>
using Draws = Packed<S, sizeof(S) == 8 ? 2 : 4>;

/// A thread makes the draws of one call of Philox.
template <class S, bool kNormal, class T = typename Draws<S>::Value>
__global__ void __launch_bounds__(kBlockThreads)
    drawKernel(RandomStream stream, T first, T second, S* to, int64_t length) {
  constexpr int kCount = Draws<S>::kLanes;
  for (int64_t point = firstOfThread(); point * kCount < length; point += threadsInGrid()) {
    const auto [low, high] = stream.bits(point);
    T values[kCount];
    TND_UNROLL
    for (int n = 0; n < kCount; ++n) {
      const auto bits = bitsOfDraw<T>(n, low, high);
      if constexpr (kNormal) {
        values[n] = math::NormalAround::apply(signedDraw(bits), first, second);
      } else {
        values[n] = math::UniformBetween::apply(unitDraw(bits), first, second);
        // Rounding to 16 bits must not reach the upper bound.
        if (sizeof(S) == 2 && convert<T>(convert<S>(values[n])) == second) values[n] = first;
      }
    }
    Draws<S>::save(to + point * kCount, length - point * kCount, values);
  }
}

template <class S>
void drawAs(const LaunchContext& context, const DrawParams& params) {
  using T = typename Draws<S>::Value;
  launchOver(context, params.isNormal ? drawKernel<S, true> : drawKernel<S, false>,
             ceilDiv(params.length, Draws<S>::kLanes), RandomStream{params.seed, params.counter},
             static_cast<T>(params.first), static_cast<T>(params.second), reinterpret_cast<S*>(params.to),
             params.length);
}

void draw(const LaunchContext& context, const DrawParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, drawAs, (context, params), TND_FLOAT_TYPES);
}

}  // namespace

TND_REGISTER_KERNEL(DrawParams, draw);

}  // namespace tandem::internal::cuda
