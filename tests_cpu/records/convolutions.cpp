// The records of the convolutions, and of the ops that move patches and pixels.
#include "tests_cpu/records/networks.h"

namespace tandem::testing {
namespace {

// The iArgs are the strides, a pair of paddings for each axis, the dilations, the groups, and any output paddings.
OpCall drawConvolution(int axes, bool isTransposed, Size size, DataType type, Random& random) {
  const bool isDepthwise = below(random, 3) == 0;
  const int64_t groups = isDepthwise ? between(random, 2, bySize(size, 3, 19, 37)) : between(random, 1, 2);
  const auto channels = [&] {
    return isDepthwise ? 1 : between(random, bySize(size, 1, 1, 9), bySize(size, 2, 9, 18));
  };
  const int64_t in = channels();
  const int64_t out = channels();
  Shape x{size == Size::EMPTY ? 0 : between(random, 1, 2), groups * in};
  Shape weight = isTransposed ? Shape{groups * in, out} : Shape{groups * out, in};
  Coords strides, paddings, dilations, extras;
  for (int axis = 0; axis < axes; ++axis) {
    const int64_t taps = between(random, 1, axes == 3 ? 2 : 3);
    strides.push_back(between(random, 1, axes == 3 ? 2 : 3));
    dilations.push_back(between(random, 1, 2));
    extras.push_back(below(random, std::max(strides.back(), dilations.back())));
    const int64_t reach = (taps - 1) * dilations.back() + 1;
    const int64_t before = below(random, isTransposed ? reach : reach + 1);
    const int64_t after = below(random, isTransposed ? reach - before : 3);
    paddings.insert(paddings.end(), {before, after});
    const int64_t spare = axis + 1 == axes ? bySize(size, 3, 9, axes == 1 ? 200 : 20) : 2;
    x.push_back((isTransposed ? 1 : std::max<int64_t>(reach - before - after, 1)) + below(random, spare));
    weight.push_back(taps);
  }
  OpCall call{.inputs = {uniformArray(x, type, random), uniformArray(weight, type, random)}, .i = strides};
  if (size != Size::EMPTY && below(random, 4) == 0) call.inputs[0] = call.inputs[0][0].dup();
  if (byChance(random)) call.inputs.push_back(uniformArray({groups * out}, type, random));
  for (const Coords& more : {paddings, dilations, Coords{groups}, isTransposed ? extras : Coords()})
    call.i.insert(call.i.end(), more.begin(), more.end());
  return call;
}

// Each tap links a position of the short side, which is the result of a convolution, to one of the long side.
Results convolve(const std::string& name, int axes, bool isTransposed, const OpCall& call) {
  const bool hasBatch = call.inputs[0].rankOf() == axes + 2;
  const NDArray given = hasBatch ? call.inputs[0] : ops::expand_dims(call.inputs[0], {0});
  const Shape filter = call.inputs[1].shape();
  const auto option = [&](int block, int at) { return call.i[block * axes + at]; };
  const int64_t groups = option(4, 0);
  Shape extents{given.sizeAt(0), isTransposed ? filter[1] * groups : filter[0]};
  for (int axis = 0; axis < axes; ++axis) {
    const int64_t excess = (filter[axis + 2] - 1) * option(3, axis) + 1 - option(1, 2 * axis) - option(1, 2 * axis + 1);
    const int64_t extent = given.sizeAt(axis + 2);
    extents.push_back(isTransposed ? (extent - 1) * option(0, axis) + excess + option(4, axis + 1)
                                   : (extent - excess) / option(0, axis) + 1);
  }
  const Shape shortSide = isTransposed ? given.shape() : extents;
  const Shape longSide = isTransposed ? extents : given.shape();
  const Values x = elementsOf(given);
  const Values weights = elementsOf(call.inputs[1]);
  const int64_t filterLength = std::ssize(weights) / filter[0];
  std::vector<Coords> taps;
  forEachCoords(List<int64_t>(std::span(filter.begin() + 1, filter.end())),
                [&](const Coords& tap) { taps.push_back(tap); });
  std::vector<Total> totals(ShapeInfo(BOOL, extents).length());
  forEachCoords(shortSide, [&](const Coords& at) {
    const int64_t shortPlace = Table::placeOf(shortSide, at);
    for (int64_t n = 0; n < filterLength; ++n) {
      int64_t longPlace = at[0] * longSide[1] + at[1] / (filter[0] / groups) * filter[1] + taps[n][0];
      bool isInside = true;
      for (int axis = 0; axis < axes; ++axis) {
        const int64_t position =
            at[axis + 2] * option(0, axis) - option(1, 2 * axis) + taps[n][axis + 1] * option(3, axis);
        isInside &= position >= 0 && position < longSide[axis + 2];
        longPlace = longPlace * longSide[axis + 2] + position;
      }
      if (isInside)
        totals[isTransposed ? longPlace : shortPlace].add(x[isTransposed ? shortPlace : longPlace] *
                                                          weights[at[1] * filterLength + n]);
    }
  });
  const Values bias = call.inputs.size() > 2 ? elementsOf(call.inputs[2]) : Values(extents[1]);
  Expected expected = bounded(name, extents, given.dataType(), [&](const Coords& at) {
    Total total = totals[Table::placeOf(extents, at)];
    total.add(bias[at[1]]);
    return Scaled{total.sum, perTerm(total.size, total.count, given.dataType())};
  });
  if (!hasBatch) expected.extents = List<int64_t>(std::span(extents.begin() + 1, extents.end()));
  return {expected};
}

// The window of unfold and fold, whose iArgs end with pairs of sizes, dilations, paddings and strides.
struct Patches {
  Patches(const Coords& arguments, int64_t height, int64_t width)
      : options(arguments.end() - 8, arguments.end()), image{height, width} {}

  int64_t along(int axis) const {
    return (image[axis] + 2 * options[4 + axis] - (options[axis] - 1) * options[2 + axis] - 1) / options[6 + axis] + 1;
  }
  int64_t taps() const { return options[0] * options[1]; }
  int64_t count() const { return along(0) * along(1); }

  // Returns the image's element under an element of the patches, unless that is padding.
  std::optional<Coords> under(const Coords& at) const {
    const int64_t tap[] = {at[1] % taps() / options[1], at[1] % options[1]};
    const int64_t patch[] = {at[2] / along(1), at[2] % along(1)};
    Coords source{at[0], at[1] / taps()};
    for (const int axis : {0, 1}) {
      source.push_back(patch[axis] * options[6 + axis] - options[4 + axis] + tap[axis] * options[2 + axis]);
      if (source.back() < 0 || source.back() >= image[axis]) return {};
    }
    return source;
  }

  Coords options;
  Coords image;
};

OpCall drawPatches(bool folds, Size size, DataType type, Random& random) {
  OpCall call;
  for (int at = 0; at < 8; ++at) call.i.push_back(between(random, at / 2 == 2 ? 0 : 1, 2));
  const Patches patches(call.i, between(random, 3, 4), between(random, 3, bySize(size, 4, 20, 600)));
  const int64_t batch = size == Size::EMPTY ? 0 : 2;
  const Shape x =
      folds ? Shape{batch, 3 * patches.taps(), patches.count()} : Shape{batch, 3, patches.image[0], patches.image[1]};
  call.inputs = {uniformArray(x, type, random)};
  if (folds) call.i.insert(call.i.begin(), patches.image.begin(), patches.image.end());
  return call;
}

Results unfold(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Patches patches(call.i, x.sizeAt(2), x.sizeAt(3));
  const Table table(x);
  return {tabulate({x.sizeAt(0), x.sizeAt(1) * patches.taps(), patches.count()}, x.dataType(), [&](const Coords& at) {
    const std::optional<Coords> source = patches.under(at);
    return source ? table[*source] : 0;
  })};
}

Results fold(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Patches patches(call.i, call.i[0], call.i[1]);
  const Shape extents{x.sizeAt(0), x.sizeAt(1) / patches.taps(), call.i[0], call.i[1]};
  const Table table(x);
  std::vector<Total> totals(ShapeInfo(BOOL, extents).length());
  forEachCoords(x.shape(), [&](const Coords& at) {
    if (const std::optional<Coords> target = patches.under(at)) totals[Table::placeOf(extents, *target)].add(table[at]);
  });
  return {bounded("fold", extents, x.dataType(), [&](const Coords& at) {
    const Total& total = totals[Table::placeOf(extents, at)];
    return Scaled{total.sum, perTerm(total.size, total.count, x.dataType())};
  })};
}

OpCall drawShuffle(Size size, DataType type, Random& random) {
  const int64_t factor = between(random, 1, 3);
  return {.inputs = {randomArray({size == Size::EMPTY ? 0 : 2, 2 * factor * factor, 2, bySize(size, 1, 17, 900)}, type,
                                 random)},
          .i = {factor}};
}

Results pixelShuffle(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const int64_t r = call.i[0];
  return {gathered(x, {x.sizeAt(0), x.sizeAt(1) / r / r, x.sizeAt(2) * r, x.sizeAt(3) * r}, [&](Coords at) {
    return Coords{at[0], (at[1] * r + at[2] % r) * r + at[3] % r, at[2] / r, at[3] / r};
  })};
}

}  // namespace

std::vector<OpRecord> convolutionRecords() {
  std::vector<OpRecord> records{
      {"unfold", drawnCalls(1, std::bind_front(drawPatches, false)), unfold, kFloats},
      summingRecord("fold", drawnCalls(1, std::bind_front(drawPatches, true)), fold),
      {"pixel_shuffle", drawnCalls(1, drawShuffle), pixelShuffle},
  };
  for (int axes = 1; axes <= 3; ++axes) {
    for (const bool isTransposed : {false, true}) {
      const std::string name = (isTransposed ? "conv_transpose" : "conv") + std::to_string(axes) + 'd';
      records.push_back(summingRecord(name, drawnCalls(2, std::bind_front(drawConvolution, axes, isTransposed)),
                                      std::bind_front(convolve, name, axes, isTransposed)));
    }
  }
  return records;
}

}  // namespace tandem::testing
