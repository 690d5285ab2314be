// The arithmetic of Fourier transforms.
#include <numbers>

#include "ops/helpers/cpu/loops/fourier.h"
#include "ops/helpers/cpu/simd/shuffles.h"

namespace tandem::internal::TND_TARGET {
namespace {

using math::mulAdd;

// One complex number in each lane. Its product is the textbook one, as twiddle factors have size 1.
template <class V>
struct Number {
  V re;
  V im;

  TND_INLINE friend Number operator+(Number a, Number b) { return {a.re + b.re, a.im + b.im}; }
  TND_INLINE friend Number operator-(Number a, Number b) { return {a.re - b.re, a.im - b.im}; }
  TND_INLINE friend Number operator*(Number a, V b) { return {a.re * b, a.im * b}; }
  TND_INLINE friend Number operator*(Number a, Number b) {
    return {mulAdd(-a.im, b.im, a.re * b.re), mulAdd(a.re, b.im, a.im * b.re)};
  }
  TND_INLINE Number conjugate() const { return {re, -im}; }
  TND_INLINE Number exchanged() const { return {im, re}; }
  TND_INLINE Number exchangedIf(bool exchanges) const { return exchanges ? exchanged() : *this; }
  // This less i times b, and this plus that.
  TND_INLINE Number lessTurned(Number b) const { return {re + b.im, im - b.re}; }
  TND_INLINE Number plusTurned(Number b) const { return {re - b.im, im + b.re}; }
  TND_INLINE Number plusTimes(Number b, V factor) const { return {mulAdd(b.re, factor, re), mulAdd(b.im, factor, im)}; }

  // An entry of a table, in every lane.
  TND_INLINE static Number of(const std::byte* table, int64_t index) {
    const auto* entry = reinterpret_cast<const math::ScalarOf<V>*>(table) + 2 * index;
    return {V(entry[0]), V(entry[1])};
  }
};

template <class N>
TND_INLINE void butterfly4(N& a, N& b, N& c, N& d) {
  const N evenSum = a + c;
  const N evenGap = a - c;
  const N oddSum = b + d;
  const N oddGap = b - d;
  a = evenSum + oddSum;
  b = evenGap.lessTurned(oddGap);
  c = evenSum - oddSum;
  d = evenGap.plusTurned(oddGap);
}

// The transform of `radix` numbers. `put(j, value)` takes each result. kRadix is 0 for an odd radix without its own
// code.
template <int kRadix, class V, class Put>
TND_INLINE void butterfly(const Number<V>* from, int64_t step, int radix, const std::byte* roots, const Put& put) {
  using N = Number<V>;
  if constexpr (kRadix == 2) {
    const N a = from[0];
    const N b = from[step];
    put(0, a + b);
    put(1, a - b);
  } else if constexpr (kRadix == 4) {
    N a[] = {from[0], from[step], from[2 * step], from[3 * step]};
    butterfly4(a[0], a[1], a[2], a[3]);
    TND_UNROLL
    for (int j = 0; j < 4; ++j) put(j, a[j]);
  } else if constexpr (kRadix == 8) {
    N even[] = {from[0], from[2 * step], from[4 * step], from[6 * step]};
    butterfly4(even[0], even[1], even[2], even[3]);
    N odd[] = {from[step], from[3 * step], from[5 * step], from[7 * step]};
    butterfly4(odd[0], odd[1], odd[2], odd[3]);
    const V root = math::constant<V>(std::numbers::sqrt2 / 2);
    const N first = odd[1].lessTurned(odd[1]);
    const N third = odd[3].plusTurned(odd[3]);
    put(0, even[0] + odd[0]);
    put(4, even[0] - odd[0]);
    put(1, even[1].plusTimes(first, root));
    put(5, even[1].plusTimes(first, -root));
    put(2, even[2].lessTurned(odd[2]));
    put(6, even[2].plusTurned(odd[2]));
    put(3, even[3].plusTimes(third, -root));
    put(7, even[3].plusTimes(third, root));
  } else {
    // Results k and radix - k share their terms, but for the sign of those with a sine.
    constexpr int kMost = (kRadix == 0 ? kLargestRadix : kRadix) / 2 + 1;
    const int half = radix / 2;
    N sums[kMost];
    N gaps[kMost];
    const N start = from[0];
    N total = start;
#pragma GCC unroll 3
    for (int j = 1; j <= half; ++j) {
      sums[j] = from[j * step] + from[(radix - j) * step];
      gaps[j] = from[j * step] - from[(radix - j) * step];
      total = total + sums[j];
    }
    put(0, total);
#pragma GCC unroll 3
    for (int k = 1; k <= half; ++k) {
      N cosines = start.plusTimes(sums[1], N::of(roots, k).re);
      N sines = gaps[1] * N::of(roots, k).im;
#pragma GCC unroll 3
      for (int j = 2, turn = k; j <= half; ++j) {
        turn += turn + k < radix ? k : k - radix;
        cosines = cosines.plusTimes(sums[j], N::of(roots, turn).re);
        sines = sines.plusTimes(gaps[j], N::of(roots, turn).im);
      }
      put(k, cosines.plusTurned(sines));
      put(radix - k, cosines.lessTurned(sines));
    }
  }
}

template <class V, int kRadix>
void passOf(const FourierPass& pass, const Number<V>* __restrict from, Number<V>* __restrict to) {
  using N = Number<V>;
  const int radix = kRadix == 0 ? pass.radix : kRadix;
  const int64_t stride = pass.stride;
  const int64_t step = pass.count * stride;
  const std::byte* twiddles = pass.twiddles;
  const std::byte* roots = pass.roots;
  // The first twiddle factors are all 1, and the last pass has no others.
  for (int64_t q = 0; q < stride; ++q)
    butterfly<kRadix>(from + q, step, radix, roots,
                      [&](int j, N z) __attribute__((always_inline)) { to[q + j * stride] = z; });
  for (int64_t p = 1, count = pass.count; p < count; ++p) {
    for (int64_t q = 0; q < stride; ++q) {
      N* target = to + p * radix * stride + q;
      butterfly<kRadix>(from + p * stride + q, step, radix, roots, [&](int j, N z) __attribute__((always_inline)) {
        target[j * stride] = j == 0 ? z : z * N::of(twiddles, p * (radix - 1) + j - 1);
      });
    }
  }
}

// Positions k and half - k of a real line's spectrum, and of the transform of its pairs, follow from each other.
template <class V>
TND_INLINE void untanglePair(Number<V>& low, Number<V>& high, Number<V> twiddle, bool undoes) {
  const Number<V> sum = low + high.conjugate();
  const Number<V> product = (low - high.conjugate()) * (undoes ? twiddle.conjugate() : twiddle);
  low = (sum + product).exchangedIf(undoes);
  high = (sum - product).conjugate().exchangedIf(undoes);
}

// The first and the last value of the spectrum are real.
template <class V>
TND_INLINE void untangleEnds(Number<V>& first, Number<V>& last, bool undoes) {
  if (undoes) {
    first = {first.re - last.re, first.re + last.re};
  } else {
    last = {(first.re - first.im) * V(2), V(0)};
    first = {(first.re + first.im) * V(2), V(0)};
  }
}

template <class T>
struct Kernels {
  using V = Vector<T, 1>;
  using N = Number<V>;
  static constexpr int64_t kSize = sizeof(T);

  static void pass(const FourierPass& pass, const std::byte* from, std::byte* to) {
    const auto run = pass.radix == 8   ? passOf<V, 8>
                     : pass.radix == 4 ? passOf<V, 4>
                     : pass.radix == 5 ? passOf<V, 5>
                     : pass.radix == 3 ? passOf<V, 3>
                     : pass.radix == 7 ? passOf<V, 7>
                     : pass.radix == 2 ? passOf<V, 2>
                                       : passOf<V, 0>;
    run(pass, reinterpret_cast<const N*>(from), reinterpret_cast<N*>(to));
  }

  static void multiply(std::byte* bundle, const std::byte* table, int64_t count, Exchanges exchanges) {
    N* z = reinterpret_cast<N*>(bundle);
    for (int64_t i = 0; i < count; ++i)
      z[i] = (z[i].exchangedIf(exchanges.before) * N::of(table, i)).exchangedIf(exchanges.after);
  }

  static void multiplyBundles(std::byte* bundle, const std::byte* other, int64_t count) {
    N* z = reinterpret_cast<N*>(bundle);
    for (int64_t i = 0; i < count; ++i) z[i] = (z[i] * reinterpret_cast<const N*>(other)[i]).exchanged();
  }

  static void twiddle(std::byte* bundle, const std::byte* table, const std::byte* vectors, int64_t count) {
    N* z = reinterpret_cast<N*>(bundle);
    for (int64_t i = 1; i < count; ++i) {
      const std::byte* parts = vectors + i * 2 * kMostLines * kSize;
      z[i] = z[i] * N{load<V>(parts), load<V>(parts + kMostLines * kSize)} * N::of(table, i);
    }
  }

  static void untangle(std::byte* bundle, const std::byte* table, int64_t half, bool undoes) {
    N* z = reinterpret_cast<N*>(bundle);
    untangleEnds(z[0], z[half], undoes);
    for (int64_t k = 1; 2 * k <= half; ++k) {
      N low = z[k];
      N high = z[half - k];
      untanglePair(low, high, N::of(table, k), undoes);
      z[half - k] = high;
      z[k] = low;
    }
  }

  static bool isDense(Line line) { return line.stride == 2 * kSize && line.toImag == kSize; }

  // W is V for a dense line, or else T.
  template <class W>
  TND_INLINE static Number<W> read(Line line, int64_t index) {
    const std::byte* at = line.data + index * line.stride;
    if constexpr (std::is_arithmetic_v<W>) {
      return {load<W>(at), load<W>(at + line.toImag)};
    } else {
      Number<W> z;
      loadParts(at, z.re, z.im);
      return z;
    }
  }

  template <class W>
  TND_INLINE static void write(Line line, int64_t index, Number<W> z) {
    std::byte* at = line.data + index * line.stride;
    if constexpr (std::is_arithmetic_v<W>) {
      store(at, z.re);
      store(at + line.toImag, z.im);
    } else {
      storeParts(at, z.re, z.im);
    }
  }

  static Line lineOf(const std::byte* table) { return {const_cast<std::byte*>(table), 2 * kSize, kSize}; }

  static void multiplyLine(Line to, Line from, const std::byte* table, int64_t begin, int64_t end, Exchanges exchanges,
                           double scale) {
    const auto run = [&]<class W>(W factor) {
      for (; begin + kLanes<W> <= end; begin += kLanes<W>) {
        const Number<W> product = read<W>(from, begin).exchangedIf(exchanges.before) * read<W>(lineOf(table), begin);
        write(to, begin, product.exchangedIf(exchanges.after) * factor);
      }
    };
    if (isDense(to) && isDense(from)) run(math::constant<V>(scale));
    run(static_cast<T>(scale));
  }

  static void untangleLine(Line to, Line from, const std::byte* table, int64_t begin, int64_t end, int64_t half,
                           bool undoes, double scale) {
    if (begin == 0) {
      Number<T> first = read<T>(from, begin++);
      Number<T> last = undoes ? read<T>(from, half) : first;
      untangleEnds(first, last, undoes);
      write(to, 0, first * static_cast<T>(scale));
      if (!undoes) write(to, half, last * static_cast<T>(scale));
    }
    const auto run = [&]<class W>(W factor) {
      const auto mirrored = [](Number<W> z) { return Number<W>{reversed(z.re), reversed(z.im)}; };
      for (; begin + kLanes<W> <= end; begin += kLanes<W>) {
        const int64_t opposite = half - begin - (kLanes<W> - 1);
        Number<W> low = read<W>(from, begin);
        Number<W> high = mirrored(read<W>(from, opposite));
        untanglePair(low, high, read<W>(lineOf(table), begin), undoes);
        write(to, opposite, mirrored(high) * factor);
        write(to, begin, low * factor);
      }
    };
    if (isDense(to) && isDense(from)) run(math::constant<V>(scale));
    run(static_cast<T>(scale));
  }
};

template <class T>
FourierKernels kernelsOf() {
  using K = Kernels<T>;
  return {K::pass, K::multiply, K::multiplyBundles, K::twiddle, K::untangle, K::multiplyLine, K::untangleLine};
}

FourierKernels selectKernels(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_SIMD_TABLE(fourierKernels, simdEntry<FourierKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
