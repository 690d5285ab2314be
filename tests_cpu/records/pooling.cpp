// The records of pooling and interpolation.
#include <algorithm>

#include "tests_cpu/records/networks.h"

namespace tandem::testing {
namespace {

// The inputs that an output reads along one axis, each with its weight.
using Terms = std::vector<std::pair<int64_t, Value>>;
// For each axis, the terms of each of its outputs.
using Axes = std::vector<std::vector<Terms>>;

// Half of the images have their channels last in memory.
NDArray drawImages(int axes, Size size, DataType type, Random& random, bool withSpecials) {
  const bool isChannelsLast = byChance(random);
  const int64_t channels = between(random, bySize(size, 1, 1, 41), bySize(size, 2, 11, 43));
  Shape extents{size == Size::EMPTY ? 0 : between(random, 1, 2), channels};
  for (int axis = 1; axis <= axes; ++axis)
    extents.push_back(between(random, 3, axis < axes ? 4 : bySize(size, 5, 9, 90 / axes / axes)));
  NDArray x = withSpecials ? randomArray(extents, type, random) : uniformArray(extents, type, random);
  if (!isChannelsLast) return x;
  const Shape order = axes == 1 ? Shape{0, 2, 1} : axes == 2 ? Shape{0, 2, 3, 1} : Shape{0, 2, 3, 4, 1};
  return x.permute(order).dup('c').permute(axes == 1 ? order : axes == 2 ? Shape{0, 3, 1, 2} : Shape{0, 4, 1, 2, 3});
}

// Returns each element of the result from the values and the weights of its window, in C order.
Results overWindows(const std::string& name, const NDArray& x, const Axes& axes,
                    const std::function<Scaled(const Values&, const Values&)>& combine) {
  Shape extents{x.sizeAt(0), x.sizeAt(1)};
  for (const auto& outputs : axes) extents.push_back(std::ssize(outputs));
  const Values elements = elementsOf(x);
  return {bounded(name, extents, x.dataType(), [&](const Coords& at) {
    Terms window{{at[0] * x.sizeAt(1) + at[1], 1}};
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
      for (const auto& [place, weight] : std::exchange(window, {})) {
        for (const auto& [position, own] : axes[axis][at[axis + 2]])
          window.emplace_back(place * x.sizeAt(axis + 2) + position, weight * own);
      }
    }
    Values values, weights;
    for (const auto& [place, weight] : window) values.push_back(elements[place]), weights.push_back(weight);
    return combine(values, weights);
  })};
}

Results weightedSums(const std::string& name, const NDArray& x, const Axes& axes) {
  return overWindows(name, x, axes, [&](const Values& values, const Values& weights) {
    Total total;
    Value greatest = 0;
    for (size_t n = 0; n < values.size(); ++n)
      total.add(values[n] * weights[n]), greatest = std::max(greatest, std::abs(values[n]));
    // In float64 a position is rounded to an ulp of the axis's length.
    const Value size = name != "interpolate" ? total.size : x.dataType() == FLOAT64 ? 2 * x.sizeAt(-1) : greatest;
    return Scaled{total.sum, perTerm(size, total.count, x.dataType())};
  });
}

// The iArgs are the sizes, the strides and the paddings, and then the dilations or any divisor.
OpCall drawPool(int axes, bool isMax, Size size, DataType type, Random& random) {
  OpCall call{
      .inputs = {drawImages(axes, size, type, random, isMax)}, .i = Coords(size_t{3} * axes), .b = {byChance(random)}};
  for (int axis = 0; axis < axes; ++axis) {
    const int64_t taps = call.i[axis] = between(random, 1, 3);
    call.i[axes + axis] = between(random, 1, 3);
    call.i[2 * axes + axis] = below(random, taps / 2 + 1);
    if (isMax) call.i.push_back(taps < 3 ? between(random, 1, 2) : 1);
  }
  if (!isMax) call.b.push_back(byChance(random));
  if (!isMax && below(random, 4) == 0) call.i.push_back(5);
  return call;
}

Axes windowsOf(const OpCall& call, bool isMax) {
  const int count = call.inputs[0].rankOf() - 2;
  const bool hasDivisor = !isMax && std::ssize(call.i) > int64_t{3} * count;
  Axes axes(count);
  for (int axis = 0; axis < count; ++axis) {
    const int64_t extent = call.inputs[0].sizeAt(axis + 2);
    const int64_t stride = call.i[count + axis];
    const int64_t padding = call.i[2 * count + axis];
    const int64_t dilation = isMax ? call.i[3 * count + axis] : 1;
    const int64_t reach = (call.i[axis] - 1) * dilation + 1;
    // With ceilMode, a window that starts inside is kept if the one before it ended short of the padding's end.
    for (int64_t start = -padding; start + reach <= extent + padding ||
                                   (call.b[0] && start < extent && start - stride + reach < extent + padding);
         start += stride) {
      Terms& terms = axes[axis].emplace_back();
      for (int64_t at = start; at < start + reach; at += dilation) {
        if (at >= 0 && at < extent) terms.emplace_back(at, 1);
      }
      const int64_t counted = !isMax && call.b[1] ? std::min(reach, extent + padding - start) : std::ssize(terms);
      for (auto& term : terms) term.second /= !hasDivisor ? counted : axis == 0 ? call.i.back() : 1;
    }
  }
  return axes;
}

Results maxPool(const std::string& name, const OpCall& call) {
  Results results = overWindows(name, call.inputs[0], windowsOf(call, true), [](const Values& values, const Values&) {
    Value greatest = -kInf;
    for (const Value value : values) greatest = value > greatest || std::isnan(value) ? value : greatest;
    return Scaled{greatest};
  });
  results[0].ulps = 0;
  return results;
}

Terms areaOf(int64_t output, int64_t inputs, int64_t outputs) {
  Terms terms;
  for (int64_t at = 0; at < inputs; ++at) {
    if ((at + 1) * outputs > output * inputs && at * outputs < (output + 1) * inputs) terms.emplace_back(at, 1);
  }
  for (auto& term : terms) term.second /= std::ssize(terms);
  return terms;
}

Value keysCubic(Value distance) {
  constexpr Value a = -0.75;
  const Value d = std::abs(distance);
  return d <= 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1 : a * d * d * d - 5 * a * d * d + 8 * a * d - 4 * a;
}

Terms termsOf(const std::string& mode, bool alignsCorners, int64_t output, int64_t inputs, int64_t outputs,
              Value step) {
  if (mode == "area") return areaOf(output, inputs, outputs);
  const auto clamped = [&](Value position) {
    return std::clamp<int64_t>(static_cast<int64_t>(std::floor(position)), 0, inputs - 1);
  };
  // PyTorch has these two positions in float32.
  if (mode.starts_with("nearest")) {
    const Value position = (output + (mode == "nearest" ? 0 : 0.5L)) * static_cast<float>(step);
    return {{clamped(static_cast<float>(position)), 1}};
  }
  const Value position = !alignsCorners ? (output + 0.5L) * step - 0.5L
                         : outputs > 1  ? Value(output) * (inputs - 1) / (outputs - 1)
                                        : 0;
  Terms terms;
  for (int offset = mode == "cubic" ? -1 : 0; offset <= (mode == "cubic" ? 2 : 1); ++offset) {
    const Value tap = std::floor(position) + offset;
    terms.emplace_back(clamped(tap), mode == "cubic" ? keysCubic(position - tap) : 1 - std::abs(position - tap));
  }
  return terms;
}

Results resize(const std::string& name, const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Axes axes(x.rankOf() - 2);
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    const int64_t inputs = x.sizeAt(axis + 2);
    const int64_t outputs =
        call.t.empty() ? call.i[axis] : static_cast<int64_t>(static_cast<double>(inputs) * call.t[axis]);
    const Value step = call.t.empty() ? Value(inputs) / outputs : 1 / Value(call.t[axis]);
    for (int64_t output = 0; output < outputs; ++output)
      axes[axis].push_back(
          termsOf(call.s.empty() ? "area" : call.s[0], !call.b.empty() && call.b[0], output, inputs, outputs, step));
  }
  return weightedSums(name, x, axes);
}

OpCall drawAdaptive(int axes, Size size, DataType type, Random& random) {
  OpCall call{.inputs = {drawImages(axes, size, type, random, false)}};
  const bool isGlobal = below(random, 4) == 0;
  for (int axis = 0; axis < axes; ++axis) call.i.push_back(isGlobal ? 1 : between(random, 1, 6));
  return call;
}

OpCall drawInterpolation(Size size, DataType type, Random& random) {
  const auto axes = static_cast<int>(between(random, 1, size == Size::SMALL ? 3 : 2));
  const std::string mode = std::array{"nearest", "nearest_exact", "area", "linear", "cubic"}[below(random, 5)];
  OpCall call{.inputs = {drawImages(axes, size, type, random, false)},
              .b = {(mode == "linear" || mode == "cubic") && byChance(random)},
              .s = {mode}};
  const bool isByFactor = byChance(random);
  for (int axis = 0; axis < axes; ++axis)
    isByFactor ? call.t.push_back(std::array{0.5, 0.7, 1.6, 2.0}[below(random, 4)])
               : call.i.push_back(between(random, 1, 7));
  return call;
}

}  // namespace

std::vector<OpRecord> poolingRecords() {
  std::vector records{
      summingRecord("interpolate", drawnCalls(4, drawInterpolation), std::bind_front(resize, "interpolate"))};
  for (int axes = 1; axes <= 3; ++axes) {
    const std::string suffix = "_pool" + std::to_string(axes) + 'd';
    const auto average = [=](const OpCall& call) {
      return weightedSums("avg" + suffix, call.inputs[0], windowsOf(call, false));
    };
    records.push_back({"max" + suffix, drawnCalls(2, std::bind_front(drawPool, axes, true)),
                       std::bind_front(maxPool, "max" + suffix), kFloats});
    records.push_back({"avg" + suffix, drawnCalls(2, std::bind_front(drawPool, axes, false)), average, kFloats});
    records.push_back(summingRecord("adaptive_avg" + suffix, drawnCalls(2, std::bind_front(drawAdaptive, axes)),
                                    std::bind_front(resize, "adaptive_avg" + suffix)));
  }
  return records;
}

}  // namespace tandem::testing
