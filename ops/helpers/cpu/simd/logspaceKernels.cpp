#include "ops/helpers/cpu/loops/logspace.h"
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {
namespace {

using math::Logspace;
using math::narrow;  // NOLINT(misc-unused-using-decls): the scalar target needs it
using math::Pair;

void powers(const Logspace& series, bool ratios, int64_t first, int64_t step, int64_t count, double* high,
            double* low) {
  using V = Vector<double, 4>;
  static_assert(LogspaceKernels::kPadding % kLanes<V> == 0);
  double lanes[kLanes<V>];
  for (int lane = 0; lane < kLanes<V>; ++lane) lanes[lane] = static_cast<double>(lane * step);
  for (int64_t at = 0; at < count; at += kLanes<V>) {
    const V index = load<V>(lanes) + V(static_cast<double>(first + at * step));
    const Pair<V> power = ratios ? series.ratioAt(index) : series.at(index);
    store(high + at, power.high);
    store(low + at, power.low);
  }
}

template <class T>
void scaleRow(Pair<double> first, const double* high, const double* low, int count, std::byte* out, bool stream) {
  using V = Vector<double, 4>;
  const Pair<V> scale{V(first.high), V(first.low)};
  for (int64_t at = 0; at < count; at += kLanes<V>) {
    const V value = Logspace::scale<T>(scale, Pair<V>{load<V>(high + at), load<V>(low + at)});
    if constexpr (std::is_same_v<T, float>) {
      store(out + at * sizeof(T), narrow(value), stream);
    } else {
      store(out + at * sizeof(T), value, stream);
    }
  }
}

template <class T>
LogspaceKernels kernelsOf() {
  return {powers, scaleRow<T>};
}

LogspaceKernels selectKernels(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_SIMD_TABLE(logspaceKernels, simdEntry<LogspaceKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
