#include "ops/launchers/signals.h"

#include <tandem/ops/complexNumbers.h>
#include <tandem/ops/fourier.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/views.h>

#include <cmath>

#include "array/parts.h"
#include "ops/helpers/index/slidingSums.h"
#include "ops/launchers/fourier.h"

namespace tandem::internal {
namespace {

// Returns the positions of x from `start` on that `count` results need, with zeros where it has none.
NDArray stretchOf(const NDArray& x, int64_t start, int64_t count) {
  const int64_t first = std::max<int64_t>(start, 0);
  const int64_t end = std::min(start + count, x.sizeAt(-1));
  NDArray inside = narrowed(x, x.rankOf() - 1, first, end - first);
  if (end - first == count) return inside;
  return paddedLines(inside, first - start, start + count - end);
}

// A long signal is cut into overlapping blocks that fit the cache, and each gives this many values less the taps.
int64_t blockLengthFor(int64_t taps, int64_t count) {
  const int64_t whole = nextFastLength(count + taps - 1, 2);
  const int64_t block = std::max<int64_t>(nextFastLength(6 * taps, 256), 1024);
  return whole < 8 * block ? whole : block;
}

}  // namespace

NDArray paddedLines(const NDArray& x, int64_t before, int64_t after, const std::string& mode) {
  std::vector<int64_t> widths(size_t{2} * x.rankOf());
  widths.end()[-2] = before;
  widths.back() = after;
  return ops::pad(x, widths, mode);
}

NDArray convolvedDirectly(const NDArray& x, const NDArray& taps, int64_t first, int64_t count) {
  if (isComplex(x.dataType())) {
    const auto of = [&](const NDArray& a, const NDArray& b) { return convolvedDirectly(a, b, first, count); };
    return ops::complex(of(realPartOf(x), realPartOf(taps)) - of(imagPartOf(x), imagPartOf(taps)),
                        of(realPartOf(x), imagPartOf(taps)) + of(imagPartOf(x), realPartOf(taps)));
  }
  const int64_t tapCount = taps.sizeAt(-1);
  const Shape extents =
      shape::broadcast(withExtent(x.shape(), x.rankOf() - 1, count), withExtent(taps.shape(), taps.rankOf() - 1, 1));
  const DataType type = accumulatedTypeOf(x.dataType());
  // A single line serves all.
  const auto asLines = [&](const NDArray& a) {
    const int64_t length = a.sizeAt(-1);
    return denseAs(a.lengthOf() == length
                       ? a
                       : a.broadcastTo(withExtent(extents, static_cast<int>(extents.size()) - 1, length)),
                   type)
        .reshape({-1, length});
  };
  const NDArray signal = asLines(x);
  const NDArray weights = asLines(flipped(taps, taps.rankOf() - 1));
  NDArray sums = NDArrayFactory::empty(extents, type);
  launch({&sums}, {&signal, &weights}, [&](const Launch& kernels) {
    const auto strideOf = [](const NDArray& lines) { return lines.sizeAt(0) > 1 ? lines.sizeAt(1) : 0; };
    kernels.run(SlidingSums{{type},
                            kernels.data(signal),
                            kernels.data(weights),
                            strideOf(signal),
                            strideOf(weights),
                            signal.sizeAt(1),
                            tapCount,
                            first - tapCount + 1,
                            count,
                            kernels.data(sums)},
                {sums.lengthOf() / count, count}, ceilDiv(tapCount, 4));
  });
  return sums;
}

NDArray convolvedByTransforms(const NDArray& x, const NDArray& taps, int64_t first, int64_t count) {
  const int64_t overlap = taps.sizeAt(-1) - 1;
  const int64_t length = blockLengthFor(overlap + 1, count);
  const int64_t step = length - overlap;
  const int64_t blocks = ceilDiv(count, step);
  const NDArray frames = ops::sliding_window_view(stretchOf(x, first - overlap, blocks * step + overlap), length)
                             .slice({Index::ellipsis(), Slice{.step = step}, Slice{}});
  const NDArray filter = unsqueezed(taps, oneAxis(taps.rankOf() - 1));
  const NDArray circular = isComplex(x.dataType()) ? ops::ifft(ops::fft(frames) * ops::fft(filter, length))
                                                   : ops::irfft(ops::rfft(frames) * ops::rfft(filter, length), length);
  const int last = circular.rankOf() - 2;
  return narrowed(
      narrowed(circular, last + 1, overlap, step).reshape(replaceDims(circular.shape(), last, 2, {blocks * step})),
      last, 0, count);
}

bool transformsPay(const NDArray& x, const NDArray& taps, int64_t count) {
  // In multiplications of the direct method: the cost of a point at each level of the transforms, and of their calls.
  constexpr double kPerLevel = 5;
  constexpr double kToStart = 400000;
  // Sums that reach past an end of the signal are not made in vectors.
  constexpr double kAtEnds = 10;
  const int64_t tapCount = taps.sizeAt(-1);
  const int64_t lines = std::max(x.lengthOf() / x.sizeAt(-1), taps.lengthOf() / tapCount);
  const auto atEnds = static_cast<double>(count - (x.sizeAt(-1) - tapCount + 1));
  const double direct = (static_cast<double>(count) + kAtEnds * atEnds) * static_cast<double>(tapCount) *
                        (isComplex(x.dataType()) ? 2 : 1);
  const double transformed = kPerLevel * static_cast<double>(count + tapCount) *
                             std::log2(static_cast<double>(blockLengthFor(tapCount, count)));
  return direct > transformed + kToStart / static_cast<double>(lines);
}

}  // namespace tandem::internal
