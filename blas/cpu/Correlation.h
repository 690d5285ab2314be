#pragma once

#include <algorithm>
#include <vector>

#include "blas/cpu/kernels.h"
#include "ops/helpers/params/convolution.h"

namespace tandem::internal {

/// Sliding a window over dense channels-last images, and summing its products with weights for each output pixel. As a
/// matrix product, a pixel's row of a is its *patch*: the channels under each tap in turn. Strides count bytes.
struct Correlation {
  struct Axis {
    Window window;
    int64_t inputs, outputs;
    int64_t inputStride, outputStride, weightStride;
  };

  /// Some neighbouring pixels of one row of the output.
  struct Line {
    int64_t image, depth, row;
    Span columns;
  };

  /// Returns the one that computes y, whatever the result of `params` is.
  static Correlation forward(const ConvolutionParams& params);
  /// Returns those that compute x. With a stride s, each writes every sth pixel, from the taps that reach those.
  static std::vector<Correlation> transposed(const ConvolutionParams& params);

  int64_t pixels() const { return images * axes[0].outputs * axes[1].outputs * axes[2].outputs; }
  int64_t taps() const { return axes[0].window.taps * axes[1].window.taps * axes[2].window.taps; }
  int64_t patchLength() const { return taps() * inputChannels; }
  bool isDepthwise() const { return groups > 1 && inputChannels == 1 && outputChannels == 1; }
  /// Whether each output pixel follows the one before, and whether its patch is the input's pixel of the same number.
  bool hasDenseOutput() const;
  bool isPointwise() const;

  /// Calls `visit(line, pixelsBefore)` for the lines that make up these pixels.
  template <class Visitor>
  void forEachLine(Span range, const Visitor& visit) const {
    const int64_t width = axes[2].outputs;
    const int64_t rows = range.first / width;
    Line line{rows / axes[1].outputs / axes[0].outputs,
              rows / axes[1].outputs % axes[0].outputs,
              rows % axes[1].outputs,
              {range.first % width, 0}};
    for (int64_t done = 0; done < range.count; done += line.columns.count, line.columns.first = 0) {
      line.columns.count = std::min(width - line.columns.first, range.count - done);
      visit(line, done);
      if (++line.row == axes[1].outputs) line.row = 0, ++line.depth;
      if (line.depth == axes[0].outputs) line.depth = 0, ++line.image;
    }
  }

  /// Returns the first channel of the line's first pixel.
  std::byte* outputAt(const Line& line) const {
    return output + line.image * outputImageStride + line.depth * axes[0].outputStride +
           line.row * axes[1].outputStride + line.columns.first * axes[2].outputStride;
  }

  /// Writes a row for each of the pixels, with these elements of its patch. Padding gives zeros.
  void gather(Rows to, int64_t group, Span range, Span elements) const;

  DataType type;
  int64_t elementBytes;
  Axis axes[kSpatialAxes];
  int64_t images, groups;
  /// In one group.
  int64_t inputChannels, outputChannels;
  const std::byte* input;
  std::byte* output;
  std::byte* weight;
  const std::byte* bias;
  int64_t inputImageStride, outputImageStride;
  /// The weight's strides.
  int64_t byInput, byOutput, byGroup;
};

}  // namespace tandem::internal
