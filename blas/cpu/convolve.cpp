// Convolutions in the matrix engine's tiles. A thread gathers the patches of a few pixels at a time, where they stay in
// its cache, so no buffer grows with the images. How the terms are grouped depends only on the shapes.
#include <cstring>

#include "blas/cpu/PackedFilters.h"
#include "blas/cpu/depthwise.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

// An odd number of cache lines keeps rows out of each other's cache sets.
int64_t rowStrideFor(int64_t bytes) { return roundUp(bytes, kCacheLine) | kCacheLine; }

// Returns the size of the fewest even parts that are at most `most`, as a multiple of `unit`.
int64_t evenPart(int64_t total, int64_t most, int64_t unit) {
  return roundUp(ceilDiv(total, std::max<int64_t>(ceilDiv(total, most), 1)), unit);
}

Span partOf(int64_t total, int64_t size, int64_t number) {
  return {number * size, std::min(size, total - number * size)};
}

// In additions of a plain loop.
int64_t workOf(const Correlation& c) {
  const double sums = static_cast<double>(c.pixels()) * static_cast<double>(c.groups * c.outputChannels);
  return static_cast<int64_t>(std::min(sums * (1 + static_cast<double>(c.patchLength()) / 8), 0x1p50));
}

// The output is patches times filters. A task takes some pixels and some channels of one group.
class Convolver {
 public:
  Convolver(const Correlation& c, const std::shared_ptr<DataBuffer>& weights)
      : c_(c), tiles_(simdLoopsFor<TileKernel>(c.type)), team_(workOf(c)), filters_(c, tiles_, weights, team_) {}

  void run() const { c_.isDepthwise() ? runByChannels() : runInTiles(); }

 private:
  // With these, the patches and the filters that they meet fit a small level 2 cache together.
  static constexpr int64_t kMaxPixels = 96, kMaxDepth = 320, kFilterCols = 128;
  static constexpr int64_t kMaxChannels = 512;

  struct Task {
    int64_t group;
    Span pixels, channels;
  };

  void runByChannels() const {
    const auto kernel = simdLoopsFor<DepthwiseKernels>(c_.type).convolve;
    const Panels weights = filters_.from(0, 0, 0);
    team_.parallelFor(c_.pixels(), [&](int64_t begin, int64_t end, int /*thread*/) {
      runDepthwise(kernel, c_, {begin, end - begin}, {weights.data, weights.rowStride});
    });
  }

  void runInTiles() const {
    const int64_t pixels = evenPart(c_.pixels(), kMaxPixels, kTileRows);
    const int64_t down = ceilDiv(c_.pixels(), pixels);
    const int64_t wanted = team_.size() == 1 ? 1 : ceilDiv(int64_t{4} * team_.size(), down * c_.groups);
    const int64_t channels = evenPart(
        c_.outputChannels, std::clamp<int64_t>(ceilDiv(c_.outputChannels, wanted), 64, kMaxChannels), tiles_.panelCols);
    const int64_t across = ceilDiv(c_.outputChannels, channels);
    const int64_t patchStride = rowStrideFor(depth() * c_.elementBytes);
    const int64_t sumStride = c_.hasDenseOutput() ? 0 : rowStrideFor(channels * c_.elementBytes);
    const int64_t threadBytes = pixels * (patchStride + sumStride);
    Scratch scratch(team_.size() * threadBytes);
    team_.parallelFor(down * across * c_.groups, [&](int64_t begin, int64_t end, int thread) {
      const Rows patches{scratch.data() + thread * threadBytes, patchStride};
      for (int64_t task = begin; task < end; ++task) {
        run({task / down / across, partOf(c_.pixels(), pixels, task % down),
             partOf(c_.outputChannels, channels, task / down % across)},
            patches, {patches.from(pixels).data, sumStride});
      }
    });
  }

  // The terms that are gathered at a time.
  int64_t depth() const { return evenPart(c_.patchLength(), kMaxDepth, 16); }

  // `sums` has a stride of 0 where the output can take its place.
  void run(const Task& task, Rows patches, Rows sums) const {
    const int64_t size = c_.elementBytes;
    const int64_t channelOffset = (task.group * c_.outputChannels + task.channels.first) * size;
    const bool isDirect = sums.stride == 0;
    if (isDirect) sums = Rows{c_.output, c_.groups * c_.outputChannels * size}.from(task.pixels.first, channelOffset);
    const Rows bias = Rows{const_cast<std::byte*>(c_.bias), 0}.from(0, channelOffset);
    int64_t done = 0;
    do {
      const Span terms{done, std::min(depth(), c_.patchLength() - done)};
      const Rows a = patchesOf(task, terms, patches);
      done += terms.count;
      for (int64_t col = 0; col < task.channels.count; col += kFilterCols) {
        tiles_.run({.size = {task.pixels.count, std::min(kFilterCols, task.channels.count - col)},
                    .depth = terms.count,
                    .a = a,
                    .b = filters_.from(task.group, terms.first, task.channels.first + col),
                    .inPairs = false,
                    .earlier = terms.first > 0 ? sums.from(0, col * size) : Rows{},
                    .to = sums.from(0, col * size),
                    .bias = done == c_.patchLength() ? bias.from(0, col * size) : Rows{}});
      }
    } while (done < c_.patchLength());
    if (isDirect) return;
    c_.forEachLine(task.pixels, [&](const Correlation::Line& line, int64_t before) {
      const Rows outputs{c_.outputAt(line) + channelOffset, c_.axes[2].outputStride};
      for (int64_t pixel = 0; pixel < line.columns.count; ++pixel) {
        std::byte* to = outputs.from(pixel).data;
        // An empty sum is -0 in a tile.
        done > 0 || bias.data != nullptr ? std::memcpy(to, sums.from(before + pixel).data, task.channels.count * size)
                                         : std::memset(to, 0, task.channels.count * size);
      }
    });
  }

  Rows patchesOf(const Task& task, Span terms, Rows scratch) const {
    if (c_.isPointwise()) {
      const Rows pixels{const_cast<std::byte*>(c_.input), c_.groups * c_.inputChannels * c_.elementBytes};
      return pixels.from(task.pixels.first, (task.group * c_.inputChannels + terms.first) * c_.elementBytes);
    }
    if (terms.count > 0) c_.gather(scratch, task.group, task.pixels, terms);
    return scratch;
  }

  const Correlation& c_;
  TileKernel tiles_;
  ThreadTeam team_;
  PackedFilters filters_;
};

// The gradient of the filters is the transpose of y times the patches. Where there are few weights, the pixels are cut
// into spans that threads can share, and whose sums are added in order.
class FilterGradient {
 public:
  explicit FilterGradient(const Correlation& c)
      : c_(c),
        tiles_(simdLoopsFor<TileKernel>(c.type)),
        pack_(simdLoopsFor<PackKernel>(c.type, c.type)),
        team_(workOf(c)),
        length_(c.groups * c.outputChannels * c.patchLength()),
        part_{evenPart(c.outputChannels, kMaxChannels, kTileRows), evenPart(c.patchLength(), kMaxTerms, kStrip)},
        down_(ceilDiv(c.outputChannels, part_.rows)),
        across_(ceilDiv(c.patchLength(), part_.cols)),
        spanPixels_(evenPart(c.pixels(), std::max(4 * kPixels, ceilDiv(c.pixels(), ceilDiv(kTasks, parts()))), 1)),
        spans_(ceilDiv(c.pixels(), spanPixels_)) {}

  void run() const {
    const int64_t bytes = length_ * c_.elementBytes;
    const bool isDirect = spans_ == 1 && !c_.isDepthwise();
    Scratch partials(isDirect ? 0 : spans_ * bytes);
    c_.isDepthwise() ? sumByChannels(partials.data()) : sumInTiles(isDirect ? c_.weight : partials.data());
    if (!isDirect) c_.elementBytes == 4 ? addSpans<float>(partials.data()) : addSpans<double>(partials.data());
  }

 private:
  // A strip of the patches of so many pixels fits the level 1 cache.
  static constexpr int64_t kPixels = 128, kStrip = 64;
  static constexpr int64_t kMaxChannels = 132, kMaxTerms = 320, kTasks = 64;

  int64_t parts() const { return c_.isDepthwise() ? 1 : c_.groups * down_ * across_; }

  void sumByChannels(std::byte* partials) const {
    const auto kernel = simdLoopsFor<DepthwiseKernels>(c_.type).correlate;
    team_.parallelFor(spans_, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t span = begin; span < end; ++span) {
        const Rows sums{partials + span * length_ * c_.elementBytes, c_.groups * c_.elementBytes};
        std::memset(sums.data, 0, length_ * c_.elementBytes);
        runDepthwise(kernel, c_, partOf(c_.pixels(), spanPixels_, span), sums);
      }
    });
  }

  void sumInTiles(std::byte* partials) const {
    const int64_t size = c_.elementBytes;
    const int64_t stripBytes = kPixels * kStrip * size;
    const int64_t stride = rowStrideFor(kPixels * size);
    const int64_t threadBytes = stripBytes + roundUp(part_.rows, tiles_.lanes) * stride;
    Scratch scratch(team_.size() * threadBytes);
    team_.parallelFor(spans_ * parts(), [&](int64_t begin, int64_t end, int thread) {
      const Rows strip{scratch.data() + thread * threadBytes, kStrip * size};
      // Tiles read whole vectors, and leftovers in them could be slow subnormal numbers.
      std::memset(strip.data, 0, stripBytes);
      for (int64_t task = begin; task < end; ++task) {
        const int64_t span = task / parts();
        sumPart(task % parts(), partOf(c_.pixels(), spanPixels_, span), strip, {strip.data + stripBytes, stride},
                {partials + span * length_ * size, c_.patchLength() * size});
      }
    });
  }

  void sumPart(int64_t part, Span pixels, Rows strip, Rows transposedY, Rows sums) const {
    const int64_t size = c_.elementBytes;
    const int64_t group = part / across_ / down_;
    const Span channels = partOf(c_.outputChannels, part_.rows, part / across_ % down_);
    const Span terms = partOf(c_.patchLength(), part_.cols, part % across_);
    const int64_t channel = group * c_.outputChannels + channels.first;
    const int64_t pixelBytes = c_.groups * c_.outputChannels * size;
    const int64_t panelBytes = tiles_.panelCols * size;
    for (int64_t done = 0; done < pixels.count; done += kPixels) {
      const Span block{pixels.first + done, std::min(kPixels, pixels.count - done)};
      pack_.run({transposedY.data, transposedY.stride, panelBytes},
                {c_.output + block.first * pixelBytes + channel * size, c_.type, size, pixelBytes},
                {channels.count, block.count});
      for (int64_t col = 0; col < terms.count; col += kStrip) {
        const Span columns{terms.first + col, std::min(kStrip, terms.count - col)};
        c_.gather(strip, group, block, columns);
        const Rows to = sums.from(channel, columns.first * size);
        tiles_.run({{channels.count, columns.count},
                    block.count,
                    transposedY,
                    {strip.data, strip.stride, panelBytes},
                    false,
                    done > 0 ? to : Rows{},
                    to});
      }
    }
  }

  template <class T>
  void addSpans(std::byte* partials) const {
    T* totals = reinterpret_cast<T*>(partials);
    T* weights = reinterpret_cast<T*>(c_.weight);
    team_.parallelForStatic(length_, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t span = 1; span < spans_; ++span) {
        for (int64_t at = begin; at < end; ++at) totals[at] += totals[span * length_ + at];
      }
      if (!c_.isDepthwise()) return void(std::copy(totals + begin, totals + end, weights + begin));
      for (int64_t at = begin; at < end; ++at) weights[at % c_.groups * c_.taps() + at / c_.groups] = totals[at];
    });
  }

  const Correlation& c_;
  TileKernel tiles_;
  PackKernel pack_;
  ThreadTeam team_;
  int64_t length_;
  BlockSize part_;
  int64_t down_, across_;
  int64_t spanPixels_, spans_;
};

void convolve(const LaunchContext& /*context*/, const ConvolutionParams& params) {
  if (params.result == ConvolutionParams::X) {
    for (const Correlation& phase : Correlation::transposed(params)) Convolver(phase, *params.weights).run();
    return;
  }
  const Correlation forward = Correlation::forward(params);
  params.result == ConvolutionParams::Y ? Convolver(forward, *params.weights).run() : FilterGradient(forward).run();
}

}  // namespace

TND_REGISTER_KERNEL(ConvolutionParams, convolve);

}  // namespace tandem::internal
