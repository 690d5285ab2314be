// The reducers are scalar code, which the compiler vectorises across independent states. A row is dealt out to the same
// number of states on every instruction set, so all give the same bits.
#include <algorithm>

#include "ops/helpers/cpu/loops/reduce.h"
#include "ops/helpers/cpu/simd/States.h"
#include "ops/helpers/cpu/simd/addInMultiplier.h"
#include "ops/helpers/selectReducer.h"

namespace tandem::internal::TND_TARGET {
namespace {

// Sums whole pairs of lines into a line's worth of doubles, and returns how many elements it took. The two are added
// first, which halves the chain of additions. Left to itself, the compiler loads wide vectors of floats and spends a
// third of its time on splitting them.
TND_INLINE int64_t addFloats(const float* values, int64_t count, bool prefetch, double* sums) {
  constexpr int64_t kLine = kCacheLine / sizeof(float);
#ifdef __AVX512F__
  const auto wideAt = [](const float* line) {
    Vector<double, 2> wide;
    for (int i = 0; i < 2; ++i)
      wide.part[i] = hn::PromoteTo(hn::ScalableTag<double>(), hn::LoadU(HalfOfFloats(), line + i * kLine / 2));
    return wide;
  };
  Vector<double, 2> parts(0);
#else
  Four<double> parts[kLine / 4]{};
#endif
  for (const float* line = values; line + 2 * kLine <= values + count; line += 2 * kLine) {
    const float* next = line + kLine;
    if (prefetch) prefetchAhead(line), prefetchAhead(next);
#ifdef __AVX512F__
    parts = addInMultiplier(addInMultiplier(wideAt(line), wideAt(next)), parts);
#else
    TND_UNROLL
    for (int64_t i = 0; i < kLine; i += 4) {
      parts[i / 4] += Four<double>{line[i], line[i + 1], line[i + 2], line[i + 3]} +
                      Four<double>{next[i], next[i + 1], next[i + 2], next[i + 3]};
    }
#endif
  }
  std::memcpy(sums, &parts, sizeof parts);
  return count / (2 * kLine) * (2 * kLine);
}

#ifdef __AVX512F__
// Does what R::add would for whole pairs of lines of doubles, and returns how many elements it took. The multipliers
// take half of the steps of the error-free sum, which would all wait for the adders.
template <class R>
TND_INLINE int64_t addDoubles(const double* values, int64_t count, double centre, bool prefetch, double* slots) {
  using V = Vector<double, 2>;
  V high(0);
  V low(0);
  for (const double* lines = values; lines + kLanes<V> <= values + count; lines += kLanes<V>) {
    if (prefetch) prefetchAhead(lines), prefetchAhead(lines + kLanes<V> / 2);
    const V term = R::termOf(load<V>(lines), centre);
    const V sum = high + term;
    const V fromTerm = sum - high;
    low = low + addInMultiplier(addInMultiplier(-(sum - fromTerm), high), addInMultiplier(-fromTerm, term));
    high = sum;
  }
  store(slots, high);
  store(slots + kLanes<V>, low);
  return count / kLanes<V> * kLanes<V>;
}
#endif

// Counts in lanes of one byte, for as long as they cannot overflow.
TND_INLINE uint64_t countNonzeroBytes(const uint8_t* values, int64_t count) {
  uint64_t total = 0;
  while (count >= kCacheLine) {
    uint8_t lanes[kCacheLine]{};
    for (int line = 0; line < UINT8_MAX && count >= kCacheLine; ++line, count -= kCacheLine, values += kCacheLine) {
      TND_INDEPENDENT_ROLLED
      for (int64_t i = 0; i < kCacheLine; ++i) lanes[i] += values[i] != 0 ? 1 : 0;
    }
    uint16_t sum = 0;
    for (const uint8_t lane : lanes) sum += lane;
    total += sum;
  }
  for (int64_t i = 0; i < count; ++i) total += values[i] != 0 ? 1 : 0;
  return total;
}

#ifndef TND_SCALAR_TARGET
// The extreme of at least a cache line of floats or of their sizes, or NaN if their sum is. The sign of a zero depends
// on the target.
template <bool kGreatest, bool kOfSizes = false, class T>
TND_INLINE T plainExtreme(const T* values, int64_t count, bool prefetch) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr int64_t kPart = hn::MaxLanes(kTag);
  using V = LineOf<T>;
  const auto lineAt = [&](int64_t at) { return kOfSizes ? abs(load<V>(values + at)) : load<V>(values + at); };
  V best = lineAt(count - kLanes<V>);
  V total = best;
  for (int64_t at = 0; at + kLanes<V> < count; at += kLanes<V>) {
    if (prefetch) prefetchAhead(values + at);
    const V line = lineAt(at);
    total = total + line;
    TND_UNROLL
    for (int i = 0; i < kLanes<V> / kPart; ++i)
      best.part[i] = kGreatest ? hn::Max(best.part[i], line.part[i]) : hn::Min(best.part[i], line.part[i]);
  }
  if (any(math::isNan(total))) return static_cast<T>(math::kNaN);
  auto extreme = best.part[0];
  for (const auto part : best.part) extreme = kGreatest ? hn::Max(extreme, part) : hn::Min(extreme, part);
  return hn::GetLane(kGreatest ? hn::MaxOfLanes(kTag, extreme) : hn::MinOfLanes(kTag, extreme));
}

// The first place of a value among at least a vector of floats, or -1.
template <class T>
TND_INLINE int64_t firstPlaceOf(T value, const T* values, int64_t count) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr int64_t kPart = hn::MaxLanes(kTag);
  for (int64_t at = 0; at < count; at += kPart) {
    const int64_t start = std::min(at, count - kPart);
    const auto lane = hn::FindFirstTrue(kTag, hn::Eq(hn::LoadU(kTag, values + start), hn::Set(kTag, value)));
    if (lane >= 0) return start + lane;
  }
  return -1;
}
#endif

template <class R, class T>
struct BlockReducer {
  using Slot = typename R::Slot;
  using State = typename R::State;
  static constexpr bool kHasCentre = !std::is_void_v<typename R::Centre>;
  static constexpr int kWidth = 2 * kCacheLine / sizeof(Slot);

  static States<R> statesAt(std::byte* first, int64_t planeBytes) {
    return {reinterpret_cast<Slot*>(first), planeBytes / int64_t{sizeof(Slot)}};
  }

  TND_INLINE static double centreAt(const double* centres, int64_t i) { return kHasCentre ? centres[i] : 0; }

  static void start(std::byte* first, int64_t planeBytes, int64_t count) { statesAt(first, planeBytes).start(count); }

  static void merge(std::byte* first, std::byte* others, int64_t planeBytes, int64_t count) {
    statesAt(first, planeBytes).merge(statesAt(others, planeBytes), count);
  }

  static void finish(std::byte* first, int64_t planeBytes, int64_t count, const double* centres,
                     math::ReduceCounts counts, std::byte* to) {
    const States<R> states = statesAt(first, planeBytes);
    auto* results = reinterpret_cast<typename R::Result*>(to);
    TND_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) results[i] = R::finish(states.get(i), centreAt(centres, i), counts);
  }

  template <int kCount>
  TND_INLINE static void halve(States<R> lanes) {
    lanes.merge(lanes.from(kCount / 2), kCount / 2);
    if constexpr (kCount > 2) halve<kCount / 2>(lanes);
  }

  TND_INLINE static State reduceRun(const T* values, int64_t count, double centre, bool prefetch) {
#ifndef TND_SCALAR_TARGET
    constexpr bool kOfSizes = std::is_same_v<R, math::Reach<T>>;
    constexpr bool kGreatest = kOfSizes || std::is_same_v<R, math::Greatest<T>>;
    if constexpr (std::is_floating_point_v<T> && (kGreatest || std::is_same_v<R, math::Least<T>>)) {
      const T extreme = count >= kLanes<LineOf<T>> ? plainExtreme<kGreatest, kOfSizes>(values, count, prefetch) : 0;
      if (extreme > 0 || extreme < 0) return {extreme, 0, 0};
    }
#endif
    if constexpr (std::is_same_v<R, math::CountNonzero<uint8_t>>) return {countNonzeroBytes(values, count), 0, 0};
    // The order of integers' comparisons does not matter, so the compiler may choose it.
    if constexpr (std::is_integral_v<T> &&
                  (std::is_same_v<R, math::Greatest<T>> || std::is_same_v<R, math::Least<T>>)) {
      T best = R::start().a;
      for (int64_t i = 0; i < count; ++i)
        best = std::is_same_v<R, math::Greatest<T>> ? std::max(best, values[i]) : std::min(best, values[i]);
      return {best, 0, 0};
    }
    alignas(kCacheLine) Slot slots[R::kSlots * kWidth];
    const States<R> lanes{slots, kWidth};
    lanes.start(kWidth);
    const auto addPiece = [&](const T* piece, int64_t size) __attribute__((always_inline)) {
      TND_INDEPENDENT_ROLLED
      for (int64_t i = 0; i < size; ++i) {
        State state = lanes.get(i);
        R::add(state, piece[i], {centre, 0});
        lanes.set(i, state);
      }
    };
    int64_t done = 0;
    if constexpr (std::is_same_v<R, math::Mean<float>>) done = addFloats(values, count, prefetch, slots);
#ifdef __AVX512F__
    if constexpr (std::is_same_v<T, double> && requires { R::termOf(0.0, 0.0); })
      done = addDoubles<R>(values, count, centre, prefetch, slots);
#endif
    for (; done + kWidth <= count; done += kWidth) {
      for (size_t line = 0; prefetch && line < kWidth; line += kCacheLine / sizeof(T))
        prefetchAhead(values + done + line);
      addPiece(values + done, kWidth);
    }
    addPiece(values + done, count - done);
    halve<kWidth>(lanes);
    return lanes.get(0);
  }

  // Finds the piece that holds the extreme, at the speed of a plain maximum, and then searches only that piece.
  TND_INLINE static State placeOfExtreme(const T* values, int64_t count, int64_t position, int64_t step,
                                         bool prefetch) {
    constexpr int64_t kPiece = sizeof(T) < 4 ? 2048 : 512;
    // Narrow places keep the search in narrow lanes.
    using Place = std::conditional_t<sizeof(T) < 4, int16_t, int32_t>;
    const bool firstWins = step >= 0;
#ifndef TND_SCALAR_TARGET
    if constexpr (std::is_floating_point_v<T>) {
      constexpr bool kGreatest = std::is_same_v<R, math::ArgGreatest<T>>;
      if (firstWins && count >= kLanes<LineOf<T>> && count * sizeof(T) <= 8192) {
        const int64_t place = firstPlaceOf(plainExtreme<kGreatest>(values, count, prefetch), values, count);
        if (place >= 0) return {values[place], static_cast<Slot>(position + place * step), 0};
      }
    }
#endif
    T best{};
    int64_t bestStart = 0;
    for (int64_t start = 0; start < count; start += kPiece) {
      const T extreme =
          BlockReducer<typename R::Values, T>::reduceRun(values + start, std::min(kPiece, count - start), 0, prefetch)
              .a;
      if (start == 0 || (firstWins ? R::beats(extreme, best) : !R::beats(best, extreme)))
        best = extreme, bestStart = start;
    }
    const T* piece = values + bestStart;
    const auto size = static_cast<Place>(std::min(kPiece, count - bestStart));
    const Place flip = firstWins ? 0 : kPiece - 1;
    const auto search = [&](const auto& matches) {
      Place least = kPiece - 1;
      for (Place i = 0; i < size; ++i)
        least = std::min(least, static_cast<Place>((i ^ flip) | (matches(piece[i]) ? 0 : kPiece - 1)));
      return least ^ flip;
    };
    const int32_t place =
        math::isNan(best) ? search([](T x) { return math::isNan(x); }) : search([&](T x) { return x == best; });
    return {static_cast<Slot>(best), static_cast<Slot>(position + (bestStart + place) * step), 0};
  }

  static void alongRows(const ReduceBlock& block) {
    const States<R> states = statesAt(block.states, block.planeBytes);
    for (int64_t row = 0, at = 0; row < block.size.rows; ++row, at += block.stateRowStride) {
      const auto* values = reinterpret_cast<const T*>(block.values.data + row * block.values.rowStride);
      State state = states.get(at);
      if constexpr (requires { typename R::Values; }) {
        R::merge(state, placeOfExtreme(values, block.size.cols, block.position + row * block.positionRowStep,
                                       block.positionColStep, block.prefetch));
      } else {
        R::merge(state, reduceRun(values, block.size.cols, centreAt(block.centres, at), block.prefetch));
      }
      states.set(at, state);
    }
  }

  template <int kRows>
  TND_INLINE static void addRows(const ReduceBlock& block, int64_t first) {
    const int64_t at = first * block.stateRowStride;
    const States<R> states = statesAt(block.states, block.planeBytes).from(at);
    const double* centres = block.centres + at;
    const T* rows[kRows];
    Slot positions[kRows];
    for (int row = 0; row < kRows; ++row) {
      rows[row] = reinterpret_cast<const T*>(block.values.data + (first + row) * block.values.rowStride);
      positions[row] = static_cast<Slot>(block.position + (first + row) * block.positionRowStep);
    }
    const int64_t cols = block.size.cols;
    TND_INDEPENDENT
    for (int64_t col = 0; col < cols; ++col) {
      State state = states.get(col);
      TND_UNROLL
      for (int row = 0; row < kRows; ++row) R::add(state, rows[row][col], {centreAt(centres, col), positions[row]});
      states.set(col, state);
    }
  }

  static void downColumns(const ReduceBlock& block) {
    constexpr int kTogether = R::kCost > 1 ? 2 : 4;
    int64_t row = 0;
    for (; block.stateRowStride == 0 && row + kTogether <= block.size.rows; row += kTogether)
      addRows<kTogether>(block, row);
    for (; row < block.size.rows; ++row) addRows<1>(block, row);
  }
};

template <class R, class T>
const ReduceKernels* kernelsOf() {
  using F = BlockReducer<R, ElementOf<T>>;
  const ReduceKernels* centre = nullptr;
  if constexpr (F::kHasCentre) centre = kernelsOf<typename R::Centre, T>();
  static const ReduceKernels kKernels{dataTypeOf<T>,
                                      dataTypeOf<typename R::Result>,
                                      sizeof(typename R::Slot),
                                      R::kCost,
                                      centre,
                                      F::start,
                                      F::alongRows,
                                      F::downColumns,
                                      F::merge,
                                      F::finish};
  return &kKernels;
}

ReduceKernels selectKernels(ReduceOp op, DataType input) {
  return *selectReducer<true>(op, input, []<class R, class T> { return kernelsOf<R, T>(); });
}

}  // namespace

TND_SIMD_TABLE(reduceKernels, simdEntry<ReduceKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
