// TensorFlow's moves of blocks of an image into the batch or the channels, and back.
#include "Window.h"

namespace tandem::dialect {
namespace {

int64_t dividedExactly(const char* what, int64_t extent, int64_t divisor) {
  if (extent % divisor != 0) fail(Status::BAD_SHAPE, what, ", ", extent, ", is no multiple of ", divisor);
  return extent / divisor;
}

// Returns the margins of each axis of x, which are 0 but for the axes of space.
Integers marginsOf(const NDArray& x, const Integers& block, const NDArray& given) {
  requireRank("x", x, std::ssize(block) + 1, kMaxRank);
  for (const int64_t size : block) inRange("a block size", size, 1, kMaxSize);
  Integers margins = joined({{0, 0}, integersOf(requireShape("the margins", given, {std::ssize(block), 2}))});
  for (const int64_t margin : margins) inRange("a margin", margin, 0, kMaxSize);
  margins.resize(size_t{2} * x.rankOf());
  return margins;
}

// x is [batch, space..., others...].
NDArray spaceToBatch(const NDArray& input, const Integers& block, const NDArray& paddings) {
  const NDArray x = ops::pad(input, marginsOf(input, block, paddings));
  const int64_t axes = std::ssize(block);
  Integers split{x.sizeAt(0)}, counts, withinBlock;
  for (int64_t axis = 0; axis < axes; ++axis) {
    counts.push_back(dividedExactly("a padded extent", x.sizeAt(1 + axis), block[axis]));
    split.insert(split.end(), {counts.back(), block[axis]});
    withinBlock.push_back(2 + 2 * axis);
  }
  const Integers others = extentsOf(x, 1 + axes);
  const NDArray blocks = x.reshape(joined({split, others}));
  return blocks.permute(joined({withinBlock, otherAxes(blocks, withinBlock)}))
      .reshape(joined({{productOf(joined({block, {x.sizeAt(0)}}))}, counts, others}));
}

NDArray batchToSpace(const NDArray& x, const Integers& block, const NDArray& crops) {
  const Integers margins = marginsOf(x, block, crops);
  const int64_t axes = std::ssize(block), batch = dividedExactly("the batch", x.sizeAt(0), productOf(block));
  Integers order{axes}, shape{batch};
  for (int64_t axis = 0; axis < axes; ++axis) {
    order.insert(order.end(), {axes + 1 + axis, axis});
    shape.push_back(productOf({x.sizeAt(1 + axis), block[axis]}));
  }
  const NDArray blocks = x.reshape(joined({block, {batch}, extentsOf(x, 1)}));
  NDArray z =
      blocks.permute(joined({order, otherAxes(blocks, order)})).reshape(joined({shape, extentsOf(x, 1 + axes)}));
  for (int64_t axis = 1; axis <= axes; ++axis) {
    const int64_t stop = z.sizeAt(axis) - margins[2 * axis + 1];
    z = part(z, axis, {inRange("a crop", margins[2 * axis], 0, stop), stop});
  }
  return z;
}

NDArray spaceToDepth(const Call& c) {
  const Layout layout{2, c.flag("channelsLast")};
  const NDArray x = layout.in(c[0]);
  const int64_t size = c.integerIn("blockSize", 1, kMaxSize);
  const int64_t height = dividedExactly("the height", x.sizeAt(2), size),
                width = dividedExactly("the width", x.sizeAt(3), size);
  const NDArray blocks = x.reshape({x.sizeAt(0), x.sizeAt(1), height, size, width, size}).permute({0, 3, 5, 1, 2, 4});
  return layout.out(blocks.reshape({x.sizeAt(0), productOf({size, size, x.sizeAt(1)}), height, width}));
}

NDArray depthToSpace(const Call& c) {
  const Layout layout{2, c.flag("channelsLast")};
  const NDArray x = layout.in(c[0]);
  const int64_t size = c.integerIn("blockSize", 1, kMaxSize);
  const int64_t channels = dividedExactly("the number of channels", x.sizeAt(1), size * size);
  const NDArray blocks =
      x.reshape({x.sizeAt(0), size, size, channels, x.sizeAt(2), x.sizeAt(3)}).permute({0, 3, 4, 1, 5, 2});
  return layout.out(
      blocks.reshape({x.sizeAt(0), channels, productOf({x.sizeAt(2), size}), productOf({x.sizeAt(3), size})}));
}

}  // namespace

void addBlocks(Dialect& d) {
  const auto add = [&](const std::string& name, decltype(&spaceToBatch) move) {
    d.add(name, "x margins | i blockSize",
          [=](const Call& c) { return move(requireRank("x", c[0], 4), Integers(2, c.integer("blockSize")), c[1]); });
    d.add(name + "_nd", "x blockShape margins", [=](const Call& c) { return move(c[0], integersOf(c[1]), c[2]); });
  };
  add("space_to_batch", spaceToBatch);
  add("batch_to_space", batchToSpace);
  d.add("space_to_depth", "x | i blockSize channelsLast", spaceToDepth);
  d.add("depth_to_space", "x | i blockSize channelsLast", depthToSpace);
}

}  // namespace tandem::dialect
