// Running sums, products and maxima. Floats are carried in double, and float64 sums with their rounding errors.
#include "ops/helpers/cpu/loops/scan.h"
#include "ops/helpers/cpu/simd/States.h"
#include "ops/math/reducers.h"

namespace tandem::internal::TND_TARGET {
namespace {

template <class T, class Values>
TND_INLINE void storeFour(T* to, Values values, [[maybe_unused]] bool stream) {
#ifndef TND_SCALAR_TARGET
  constexpr hn::Full128<T> kPart;
  for (size_t i = 0; stream && i < 4; i += hn::MaxLanes(kPart))
    hn::Stream(hn::LoadU(kPart, reinterpret_cast<const T*>(&values) + i), kPart, to + i);
  if (stream) return;
#endif
  std::memcpy(to, &values, sizeof values);
}

template <class R, class T>
struct Scanner {
  using Slot = typename R::Slot;
  using State = typename R::State;

  TND_INLINE static T advance(State& state, T x) {
    R::add(state, x, {});
    return static_cast<T>(R::finish(state, 0, {}));
  }

  // A group of eight is summed within itself, so that the carry waits for one addition in each group. Returns the
  // number of elements that it did.
  template <bool kWrites, int kStep, bool kStreams = false>
  TND_INLINE static int64_t sumInGroups(const T* from, T* to, int64_t length, State& state) {
    using Wide = Four<double>;
    const auto inOrder = [](Four<T> x) { return kStep > 0 ? x : __builtin_shufflevector(x, x, 3, 2, 1, 0); };
    const auto placeOf = [](int64_t at) { return kStep > 0 ? at : -at - 3; };
    const auto last = [](Wide x) { return __builtin_shufflevector(x, x, 3, 3, 3, 3); };
    const auto prefixes = [&](int64_t at) {
      Four<T> given;
      std::memcpy(&given, from + placeOf(at), sizeof given);
      given = inOrder(given);
      Wide x{given[0], given[1], given[2], given[3]};
      x += __builtin_shufflevector(x, Wide{}, 4, 0, 6, 2);
      return x + __builtin_shufflevector(x, Wide{}, 4, 5, 1, 1);
    };
    Wide high = Wide{} + state.a;
    Wide low = Wide{} + state.b;
    const auto write = [&](int64_t at, Wide x) {
      // Once a sum is infinite its errors are NaN.
      if constexpr (R::kSlots > 1) x += math::isNan(low) ? Wide{} : low;
      const Four<T> result = inOrder(__builtin_convertvector(high + x, Four<T>));
      if constexpr (kWrites) storeFour(to + placeOf(at), result, kStreams);
    };
    int64_t done = 0;
    for (; done + 8 <= length; done += 8) {
      if constexpr (kStep > 0) prefetchAhead(from + done);
      const Wide first = prefixes(done);
      const Wide second = prefixes(done + 4) + last(first);
      write(done, first);
      write(done + 4, second);
      const Wide sum = high + last(second);
      if constexpr (R::kSlots > 1) low += (high - (sum - (sum - high))) + (last(second) - (sum - high));
      high = sum;
    }
    state = {high[0], low[0], 0};
    return done;
  }

  template <bool kWrites>
  TND_INLINE static State scanLine(const T* from, T* to, int64_t length, int64_t step, bool stream, State state) {
    int64_t done = 0;
    if constexpr (std::is_same_v<R, math::Mean<T>>) {
      stream = stream && length >= 256 && reinterpret_cast<uintptr_t>(to) % 16 == 0;
      if (step == 1)
        done = stream ? sumInGroups<kWrites, 1, true>(from, to, length, state)
                      : sumInGroups<kWrites, 1>(from, to, length, state);
      if (step == -1) done = sumInGroups<kWrites, -1>(from, to, length, state);
    }
    for (; done < length; ++done) {
      const T result = advance(state, from[done * step]);
      if constexpr (kWrites) to[done * step] = result;
    }
    return state;
  }

  [[gnu::noinline]] static void scanShortLines(const ScanParams params) {
    for (int64_t first = 0; first < params.outer * params.outerStride; first += params.outerStride) {
      State state = R::start();
      for (int64_t at = first, left = params.length; left > 0; --left, at += params.step) {
        reinterpret_cast<T*>(params.to)[at] = advance(state, reinterpret_cast<const T*>(params.from)[at]);
      }
    }
  }

  // A few lines side by side keep their states in registers.
  template <bool kWrites, int kLines>
  static void scanFewLines(const T* from, T* to, int64_t length, int64_t step, States<R> states) {
    State own[kLines];
    for (int k = 0; k < kLines; ++k) own[k] = states.get(k);
    for (int64_t at = 0; length > 0; --length, at += step) {
      TND_UNROLL
      for (int k = 0; k < kLines; ++k) {
        const T result = advance(own[k], from[at + k]);
        if constexpr (kWrites) to[at + k] = result;
      }
    }
    for (int k = 0; k < kLines; ++k) states.set(k, own[k]);
  }

  template <bool kWrites>
  static void scan(const ScanParams& params, std::byte* carries) {
    if (carries == nullptr && params.inner == 1 && params.length < 16) {
      // Up to four terms stay within the bound without their rounding errors.
      using Uncompensated = std::conditional_t<std::is_same_v<R, math::Mean<T>>, math::Plain<T, double, false>, R>;
      return params.length <= 4 ? Scanner<Uncompensated, T>::scanShortLines(params) : scanShortLines(params);
    }
    alignas(kCacheLine) Slot own[2 * ScanKernels::kMaxInner];
    const States<R> states{carries != nullptr ? reinterpret_cast<Slot*>(carries) : own, params.inner};
    const int64_t inner = params.inner;
    for (int64_t line = 0; line < params.outer; ++line) {
      const T* from = reinterpret_cast<const T*>(params.from) + line * params.outerStride;
      T* to = reinterpret_cast<T*>(params.to) + line * params.outerStride;
      if (inner == 1) {
        states.set(0, scanLine<kWrites>(from, to, params.length, params.step, kWrites && params.stream,
                                        kWrites && carries != nullptr ? states.get(0) : R::start()));
        continue;
      }
      if (!kWrites || carries == nullptr) states.start(inner);
      if (inner <= 4) {
        (inner == 2   ? scanFewLines<kWrites, 2>
         : inner == 3 ? scanFewLines<kWrites, 3>
                      : scanFewLines<kWrites, 4>)(from, to, params.length, params.step, states);
        continue;
      }
      for (int64_t at = 0, end = params.length * params.step, step = params.step; at != end; at += step) {
        TND_INDEPENDENT
        for (int64_t k = 0; k < inner; ++k) {
          State state = states.get(k);
          const T result = advance(state, from[at + k]);
          if constexpr (kWrites) to[at + k] = result;
          states.set(k, state);
        }
      }
    }
  }

  static void merge(std::byte* carries, std::byte* earlier, int64_t inner) {
    States<R>{reinterpret_cast<Slot*>(carries), inner}.merge({reinterpret_cast<Slot*>(earlier), inner}, inner);
  }

  static constexpr ScanKernels kKernels{scan<false>, scan<true>, merge};
};

template <class T>
ScanKernels kernelsOf(ScanOp op) {
  const bool product = op == ScanOp::PRODUCT;
  if constexpr (std::is_floating_point_v<T>) {
    if (op == ScanOp::MAX) return Scanner<math::Greatest<T>, T>::kKernels;
    return product ? Scanner<math::Plain<T, double, true>, T>::kKernels : Scanner<math::Mean<T>, T>::kKernels;
  } else {
    if (op == ScanOp::MAX) return Scanner<math::Greatest<int64_t>, int64_t>::kKernels;
    return product ? Scanner<math::Plain<T, T, true>, T>::kKernels : Scanner<math::Plain<T, T, false>, T>::kKernels;
  }
}

ScanKernels selectKernels(DataType type, ScanOp op) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (op), TND_ACCUMULATED_TYPES);
}

}  // namespace

TND_SIMD_TABLE(scanKernels, simdEntry<ScanKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
