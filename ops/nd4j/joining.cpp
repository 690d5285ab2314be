// Joining, splitting, padding and repeating.
#include <algorithm>

#include "common.h"

namespace tandem::dialect {
namespace {

// Scalars count as vectors, and empty arrays of any shape add nothing.
NDArray concat(const Call& c) {
  const bool hasAxisArray = c.flag("axisIsLastInput");
  const size_t count = c.inputs.size() - (hasAxisArray ? 1 : 0);
  const int64_t axis = c.integer(count, "axis");
  Arrays arrays;
  for (size_t at = 0; at < std::max<size_t>(count, 1); ++at)
    arrays.push_back(c[at].rankOf() == 0 ? c[at].reshape({1}) : c[at]);
  if (!std::ranges::all_of(arrays, &NDArray::isEmpty)) std::erase_if(arrays, std::mem_fn(&NDArray::isEmpty));
  return ops::concat(arrays, axis);
}

OpResults concatGradient(const Call& c) {
  const int after = c.flag("axisIsLastInput") ? 2 : 1;
  const auto count = static_cast<int>(inRange("the number of arrays", std::ssize(c.inputs) - after, 1, INT32_MAX));
  return backwardOf(concat, count, -after)(c);
}

// An axis that is given as an array may come before x or after it.
OpResults split(const Call& c) {
  const bool isAxisFirst = c.optional(1) && c[0].rankOf() == 0;
  const int64_t axis = c.has("axis") ? c.integer("axis") : c.integer(isAxisFirst ? 0 : 1, "axis");
  return ops::split(c[isAxisFirst ? 1 : 0], c.integerIn("count", 1, kMaxOutputs), axis);
}

NDArray padded(const Call& c, const std::string& mode) {
  const NDArray x = c[0].rankOf() == 0 ? c[0].reshape({1}) : c[0];
  const Integers widths = integersOf(requireLength("paddings", c[1], {x.rankOf(), 2}));
  if (mode == "constant")
    return ops::pad(x, widths, mode, as(c.optional(2) ? onlyElementOf(c[2], "value") : c.real("value"), x.dataType()));
  for (size_t at = 0; at < widths.size(); ++at)
    inRange("a padding", widths[at], 0, x.sizeAt(static_cast<int64_t>(at / 2)) - (mode == "reflect" ? 1 : 0));
  return ops::pad(x, widths, mode);
}

NDArray tile(const Call& c) {
  const Integers counts = c.integers(1, "counts");
  if (std::ssize(counts) != c[0].rankOf())
    fail(Status::BAD_ARGUMENTS, "needs a count for each axis of ", c[0].shape(), ", but got ", counts.size());
  return ops::tile(c[0], counts);
}

NDArray tileToShape(const NDArray& x, const Integers& shape) {
  Integers counts = shape;
  requireRank("x", x, 0, std::ssize(shape));
  for (int back = 1; back <= x.rankOf(); ++back) counts[counts.size() - back] /= std::max<int64_t>(x.sizeAt(-back), 1);
  return requireShape("x, tiled,", ops::tile(x, counts), shape);
}

// The last iArg is the axis. Before it is one count, or one for each position.
NDArray repeat(const Call& c) {
  Integers counts = c.integers("countsAndAxis");
  if (counts.size() < 2) fail(Status::BAD_ARGUMENTS, "needs a count and an axis");
  const int64_t axis = counts.back();
  counts.pop_back();
  return ops::gather(c[0], ops::repeat(ops::range(c[0].sizeAt(axis)), vectorOf(counts)), axis);
}

// Without axes it rolls the elements in C order.
NDArray roll(const Call& c) {
  const Integers axes = c.optional(1) ? integersOf(c[2]) : c.integers("axes");
  if (axes.empty()) return ops::roll(c[0], c.integer(1, "shift"));
  const Integers shifts = c.optional(1) ? integersOf(requireLength("shifts", c[1], c[2].shape()))
                                        : Integers(axes.size(), c.integer("shift"));
  NDArray x = c[0];
  for (size_t at = 0; at < axes.size(); ++at) x = ops::roll(x, shifts[at], axes[at]);
  return x;
}

NDArray stacked(const Call& c) { return ops::stack(c.inputs); }

}  // namespace

void addJoining(Dialect& d) {
  const std::string ofConcat = "arrays... | i axis? | b axisIsLastInput=0";
  d.add("concat ParallelConcat concat_v2 concatv2", ofConcat, concat);
  d.add("concat_bp", ofConcat + " | -> gradients...", concatGradient);
  d.add("stack pack Pack", "arrays... | i axis=0",
        [](const Call& c) { return ops::stack(c.inputs, c.integer("axis")); });
  d.add("parallel_stack", "arrays...", stacked);
  d.add("unstack unpack", "x | i axis | -> parts...",
        [](const Call& c) { return ops::unstack(c[0], c.integer("axis")); });
  d.add("split", "x axisArray? | i count axis=0 | -> parts...", split);
  d.add("split_v", "x sizes axisArray? | i axis=0 | -> parts...", [](const Call& c) {
    return ops::split(c[0], c[1].lengthOf(), c.has("axis") ? c.integer("axis") : c.integer(2, "axis"),
                      integersOf(c[1]));
  });
  d.add("flatten", "arrays... | i order", [](const Call& c) {
    if (c.integer("order") != 'c' && c.integer("order") != 'f')
      fail(Status::BAD_PARAMS, "order must be 99 for c, or 102 for f");
    Arrays vectors;
    for (const NDArray& x : c.inputs) vectors.push_back((c.integer("order") == 'f' ? x.transpose() : x).reshape({-1}));
    return ops::concat(vectors);
  });

  d.addWithGradient("mergeadd mergesum add_n addn accumulaten accumulate_n", "arrays...",
                    [](const Call& c) { return as(stacked(c).sum({0}), c[0].dataType()); });
  d.addWithGradient("mergeavg", "arrays...", [](const Call& c) { return as(stacked(c).mean({0}), floatTypeOf(c[0])); });
  d.addWithGradient("mergemax MergeMax", "arrays...", [](const Call& c) {
    const NDArray all = stacked(c);
    return as(ops::take_along_axis(all, all.argmax({0}, true), 0)[0], c[0].dataType());
  });
  d.add("mergemaxindex MergeMaxIndex", "arrays... | i dtypeCode?",
        [](const Call& c) { return as(stacked(c).argmax({0}), c.type("dtypeCode", INT32)); });

  d.add("pad", "x paddings valueArray? | i mode | t value=0", [](const Call& c) {
    return padded(c, std::array{"constant", "reflect", "symmetric"}[c.integerIn("mode", 0, 2)]);
  });
  d.add("mirror_pad", "x paddings | i symmetric",
        [](const Call& c) { return padded(c, c.flag("symmetric") ? "symmetric" : "reflect"); });
  d.addWithGradient("tile", "x countsArray? | i counts...", tile, 1);
  d.add("tile_to_shape", "x | i shape...", [](const Call& c) { return tileToShape(c[0], c.integers("shape")); });
  d.add("tile_to_shape_bp", "x dOut", [](const Call& c) {
    return gradientsOf([](const Call& call) { return tileToShape(call[0], extentsOf(call[1])); }, c, {c[1]}, 1);
  });
  d.add("repeat", "x | i countsAndAxis...", repeat);
  d.add("roll", "x shifts? axesArray? | i shift? axes...", roll);
}

}  // namespace tandem::dialect
