#include "blas/cpu/Correlation.h"

#include <cstring>
#include <numeric>
#include <utility>

#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {
namespace {

using enum ConvolutionParams::Role;

// The patches of images with few channels are short runs, for which a call of memcpy costs more than their products.
template <size_t kBytes>
void copyEnds(std::byte* to, const std::byte* from, int64_t bytes) {
  std::memcpy(to, from, kBytes);
  std::memcpy(to + bytes - kBytes, from + bytes - kBytes, kBytes);
}

template <class Copy>
void forEachRow(Rows to, Rows from, int64_t rows, int64_t bytes, const Copy& copy) {
  for (; rows > 0; --rows, to.data += to.stride, from.data += from.stride) copy(to.data, from.data, bytes);
}

void copyRows(Rows to, Rows from, int64_t rows, int64_t bytes) {
  if (bytes > 128) return forEachRow(to, from, rows, bytes, [](auto... all) { std::memcpy(all...); });
  if (bytes > 64) return forEachRow(to, from, rows, bytes, [](auto... all) { copyEnds<64>(all...); });
  if (bytes > 32) return forEachRow(to, from, rows, bytes, [](auto... all) { copyEnds<32>(all...); });
  if (bytes > 16) return forEachRow(to, from, rows, bytes, [](auto... all) { copyEnds<16>(all...); });
  if (bytes > 8) return forEachRow(to, from, rows, bytes, [](auto... all) { copyEnds<8>(all...); });
  forEachRow(to, from, rows, bytes, [](auto... all) { copyEnds<4>(all...); });
}

// Contiguous bytes of the patches of a line: they start within one tap, and may run on through the next ones.
struct Piece {
  int64_t tap;
  int64_t skippedBytes;
  int64_t bytes;
};

// `row` is the input's row, from the group's first channel on.
void gatherPiece(Rows to, const std::byte* row, const Correlation::Axis& axis, int64_t tapBytes, Span columns,
                 Piece piece) {
  const Window& window = axis.window;
  const int64_t laterTaps = (piece.skippedBytes + piece.bytes - 1) / tapBytes;
  const auto positionAt = [&](int64_t column) { return window.positionOf(columns.first + column, piece.tap); };
  const auto sourceAt = [&](int64_t position, int64_t bytesOn) {
    return const_cast<std::byte*>(row) + (position * axis.inputStride + piece.skippedBytes + bytesOn);
  };
  const auto gatherAtEdge = [&](int64_t column) {
    const int64_t position = std::clamp(positionAt(column), -window.taps, axis.inputs);
    const int64_t first = std::clamp<int64_t>(-position * tapBytes - piece.skippedBytes, 0, piece.bytes);
    const int64_t end = std::clamp((axis.inputs - position) * tapBytes - piece.skippedBytes, first, piece.bytes);
    std::byte* target = to.from(column).data;
    std::memset(target, 0, first);
    if (first < end) std::memcpy(target + first, sourceAt(position, first), end - first);
    std::memset(target + end, 0, piece.bytes - end);
  };
  int64_t first = 0;
  int64_t end = columns.count;
  for (; first < end && positionAt(first) < 0; ++first) gatherAtEdge(first);
  for (; first < end && positionAt(end - 1) + laterTaps >= axis.inputs; --end) gatherAtEdge(end - 1);
  if (first == end) return;
  copyRows(to.from(first), {sourceAt(positionAt(first), 0), window.stride * axis.inputStride}, end - first,
           piece.bytes);
}

// Makes an axis write the outputs phase, phase + stride, and so on, of a transposed convolution with this window. The
// taps that reach them are evenly spaced, and are taken last first.
void keepPhase(Correlation& c, Correlation::Axis& axis, int64_t phase) {
  const Window whole = axis.window;
  const int64_t common = std::gcd(whole.stride, whole.dilation);
  const int64_t spacing = whole.stride / common;
  int64_t last = whole.taps - 1;
  while (last >= 0 && (phase + whole.before - last * whole.dilation) % whole.stride != 0) --last;
  axis.window = {last < 0 ? 0 : last / spacing + 1, 1, whole.dilation / common,
                 (last * whole.dilation - phase - whole.before) / whole.stride};
  c.output += phase * axis.outputStride;
  c.weight += std::max<int64_t>(last, 0) * axis.weightStride;
  axis.outputs = ceilDiv(axis.outputs - phase, whole.stride);
  if (axis.outputs > 1) axis.outputStride *= whole.stride;
  if (axis.window.taps > 1) axis.weightStride *= -spacing;
}

Correlation between(const ConvolutionParams& params, const ConvolutionParams::Operand& from,
                    const ConvolutionParams::Operand& to) {
  const ConvolutionParams::Operand& weight = params.operands[WEIGHT];
  const int64_t size = sizeOf(params.type);
  Correlation c{params.type,
                size,
                {},
                from.extents[0],
                params.groups,
                from.channels() / params.groups,
                to.channels() / params.groups,
                from.data,
                to.data,
                weight.data,
                params.bias,
                from.strides[0] * size,
                to.strides[0] * size,
                weight.strides[4] * size,
                weight.strides[0] * size,
                weight.extents[0] / params.groups * weight.strides[0] * size};
  for (int axis = 1; axis <= kSpatialAxes; ++axis) {
    c.axes[axis - 1] = {params.windows[axis - 1],  from.extents[axis],      to.extents[axis],
                        from.strides[axis] * size, to.strides[axis] * size, weight.strides[axis] * size};
  }
  return c;
}

}  // namespace

Correlation Correlation::forward(const ConvolutionParams& params) {
  return between(params, params.operands[X], params.operands[Y]);
}

std::vector<Correlation> Correlation::transposed(const ConvolutionParams& params) {
  std::vector all{between(params, params.operands[Y], params.operands[X])};
  std::swap(all[0].byInput, all[0].byOutput);
  for (int axis = 0; axis < kSpatialAxes; ++axis) {
    for (const Correlation& whole : std::exchange(all, {})) {
      for (int64_t phase = 0; phase < std::min(whole.axes[axis].window.stride, whole.axes[axis].outputs); ++phase) {
        Correlation& part = all.emplace_back(whole);
        keepPhase(part, part.axes[axis], phase);
      }
    }
  }
  return all;
}

bool Correlation::hasDenseOutput() const {
  return outputImageStride == pixels() / images * groups * outputChannels * elementBytes;
}

bool Correlation::isPointwise() const {
  return std::ranges::all_of(axes, [](const Axis& axis) {
    return axis.window.taps == 1 && axis.window.stride == 1 && axis.window.before == 0 && axis.inputs == axis.outputs;
  });
}

void Correlation::gather(Rows to, int64_t group, Span range, Span elements) const {
  const int64_t tapBytes = inputChannels * elementBytes;
  const int64_t firstTap = elements.first / inputChannels;
  const int64_t rowTaps = axes[2].window.taps;
  const int64_t planeTaps = axes[1].window.taps;
  const bool tapsAdjoin = groups == 1 && axes[2].window.dilation == 1;
  const int64_t bytes = elements.count * elementBytes;
  const int64_t firstTaps[] = {firstTap / rowTaps / planeTaps, firstTap / rowTaps % planeTaps, firstTap % rowTaps};
  const int64_t firstSkipped = elements.first % inputChannels * elementBytes;
  forEachLine(range, [&](const Line& line, int64_t pixelsBefore) {
    int64_t depthTap = firstTaps[0];
    int64_t rowTap = firstTaps[1];
    Piece piece{firstTaps[2], firstSkipped, 0};
    for (int64_t done = 0; done < bytes; done += piece.bytes, piece.skippedBytes = 0) {
      const int64_t count = tapsAdjoin ? rowTaps - piece.tap : 1;
      piece.bytes = std::min(count * tapBytes - piece.skippedBytes, bytes - done);
      const int64_t depth = axes[0].window.positionOf(line.depth, depthTap);
      const int64_t row = axes[1].window.positionOf(line.row, rowTap);
      const Rows target = to.from(pixelsBefore, done);
      if (depth >= 0 && depth < axes[0].inputs && row >= 0 && row < axes[1].inputs) {
        const int64_t offset = line.image * inputImageStride + depth * axes[0].inputStride + row * axes[1].inputStride;
        gatherPiece(target, input + offset + group * tapBytes, axes[2], tapBytes, line.columns, piece);
      } else {
        for (int64_t pixel = 0; pixel < line.columns.count; ++pixel)
          std::memset(target.from(pixel).data, 0, piece.bytes);
      }
      piece.tap += count;
      if (piece.tap == rowTaps) piece.tap = 0, ++rowTap;
      if (rowTap == planeTaps) rowTap = 0, ++depthTap;
    }
  });
}

}  // namespace tandem::internal
