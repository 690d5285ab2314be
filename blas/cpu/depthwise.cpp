#include "blas/cpu/depthwise.h"

namespace tandem::internal {

void runDepthwise(void (*kernel)(const DepthwiseRun&), const Correlation& c, Span range, Rows weights) {
  const Correlation::Axis& across = c.axes[2];
  DepthwiseRun run{
      0,  c.groups, nullptr, nullptr, nullptr, c.bias, across.window.stride * across.inputStride, across.outputStride,
      {}, {},       {}};
  for (int64_t axis = kSpatialAxes - 1, stride = weights.stride; axis >= 0; stride *= c.axes[axis--].window.taps) {
    run.inputStrides[axis] = c.axes[axis].window.dilation * c.axes[axis].inputStride;
    run.weightStrides[axis] = stride;
  }
  // The last column whose window does not reach past the row.
  const int64_t lastInside = (across.inputs + across.window.before - across.window.reach()) / across.window.stride;
  c.forEachLine(range, [&](Correlation::Line line, int64_t /*pixelsBefore*/) {
    for (Span& left = line.columns; left.count > 0; left.first += run.pixels, left.count -= run.pixels) {
      const int64_t outputs[] = {line.depth, line.row, left.first};
      int64_t inputOffset = line.image * c.inputImageStride;
      int64_t weightOffset = 0;
      for (int axis = 0; axis < kSpatialAxes; ++axis) {
        const Correlation::Axis& along = c.axes[axis];
        const Span taps = along.window.tapsInside(outputs[axis], along.inputs);
        run.taps[axis] = taps.count;
        if (taps.count == 0) continue;
        inputOffset += along.window.positionOf(outputs[axis], taps.first) * along.inputStride;
        weightOffset += taps.first * run.weightStrides[axis];
      }
      const bool isInside = run.taps[2] == across.window.taps;
      run.pixels = isInside ? std::clamp<int64_t>(lastInside - left.first + 1, 1, left.count) : 1;
      run.input = c.input + inputOffset;
      run.weights = weights.data + weightOffset;
      run.output = c.outputAt(line);
      kernel(run);
    }
  });
}

}  // namespace tandem::internal
