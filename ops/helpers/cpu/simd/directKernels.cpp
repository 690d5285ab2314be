#include "ops/helpers/cpu/loops/direct.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/Logic.h"

namespace tandem::internal::TND_TARGET {
namespace {

#ifndef TND_SCALAR_TARGET
constexpr int64_t kChunk = DirectKernel::kChunk;

template <class Formula, class T>
void compare(std::byte* to, const std::byte* x, const std::byte* y, bool yRepeats, int64_t chunks) {
  const auto run = [&]([[maybe_unused]] const auto& otherAt) __attribute__((always_inline)) {
    for (int64_t first = 0; first < chunks * kChunk; first += kChunk) {
#pragma omp simd
      for (int64_t i = 0; i < kChunk; ++i) {
        const T value = reinterpret_cast<const T*>(x)[first + i];
        if constexpr (Formula::kInputs == 1) {
          to[first + i] = static_cast<std::byte>(Formula::test(value));
        } else {
          to[first + i] = static_cast<std::byte>(Formula::test(value, otherAt(first + i)));
        }
      }
    }
  };
  if (Formula::kInputs == 2 && yRepeats) return run([other = load<T>(y)](int64_t /*at*/) { return other; });
  run([&](int64_t at) { return reinterpret_cast<const T*>(y)[at]; });
}

// Interleaves two vectors within each 16 bytes. Twice for floats, or once for doubles, parts complex numbers; and once
// joins them again.
template <class V>
TND_INLINE math::Two<V> interleaved(V a, V b) {
  math::Two<V> mixed;
  TND_UNROLL
  for (int i = 0; i < kLanes<V> / V::kPartLanes; ++i) {
    mixed.first.part[i] = hn::InterleaveLower(typename V::Tag(), a.part[i], b.part[i]);
    mixed.second.part[i] = hn::InterleaveUpper(typename V::Tag(), a.part[i], b.part[i]);
  }
  return mixed;
}

template <class V>
TND_INLINE math::Two<V> loadParts(const std::byte* from) {
  const math::Two<V> once = interleaved(load<V>(from), load<V>(from + sizeof(V)));
  return math::kIsSingle<V> ? interleaved(once.first, once.second) : once;
}

template <class Formula, class T>
void mapComplex(std::byte* to, const std::byte* x, const std::byte* y, bool /*yRepeats*/, int64_t chunks) {
  using V = Vector<T, 2>;
  for (size_t at = 0; at < chunks * kChunk * 2 * sizeof(T); at += 2 * sizeof(V)) {
    math::Two<V> z = loadParts<V>(x + at);
    if constexpr (Formula::kInputs == 2) {
      z = Formula::apply(z.first, z.second);
    } else {
      const math::Two<V> other = loadParts<V>(y + at);
      z = Formula::apply(z.first, z.second, other.first, other.second);
    }
    z = interleaved(z.first, z.second);
    store(to + at, z.first);
    store(to + at + sizeof(V), z.second);
  }
}

template <class Formula, class T>
constexpr DirectKernel kernelOf() {
  if constexpr (requires { Formula::kOnParts; }) {
    return {mapComplex<Formula, T>, Formula::kInputs / 2, true};
  } else {
    return {compare<Formula, T>, Formula::kInputs, false};
  }
}

template <class T, class... Formulas>
DirectKernel kernelAmong(const KernelId* formula) {
  DirectKernel found{};
  ((found = formula == &kernelId<Formulas> ? kernelOf<Formulas, T>() : found), ...);
  return found;
}

template <class T, class... Others>
DirectKernel comparisonOr(const KernelId* formula) {
  using namespace math;
  return kernelAmong<T, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Others...>(formula);
}

template <class T>
DirectKernel kernelOfFloats(const KernelId* formula) {
  return comparisonOr<T, math::IsNan, math::IsFinite, math::ComplexMultiply, math::ComplexConjugate>(formula);
}
#endif

DirectKernel selectKernel([[maybe_unused]] const KernelId* formula, [[maybe_unused]] DataType type) {
#ifndef TND_SCALAR_TARGET
  if (type == DataType::FLOAT32) return kernelOfFloats<float>(formula);
  if (type == DataType::FLOAT64) return kernelOfFloats<double>(formula);
  if (type == DataType::INT16) return comparisonOr<int16_t>(formula);
  if (type == DataType::INT32) return comparisonOr<int32_t>(formula);
  if (type == DataType::INT64) return comparisonOr<int64_t>(formula);
#endif
  return {};
}

}  // namespace

TND_SIMD_TABLE(directKernels, simdEntry<DirectKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
