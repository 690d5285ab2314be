// Scatters and reductions by segment. Updates of one row combine in their order.
#include <limits>

#include "common.h"

namespace tandem::dialect {
namespace {

// Returns `target` combined with the updates, of which there is a row for each element of the vector `rows`.
using Scatter = NDArray (*)(const NDArray& target, const NDArray& rows, const NDArray& updates);

NDArray added(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  return ops::scatter_add(target, rows, updates);
}

NDArray subtracted(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  return ops::scatter_add(target, rows, -updates);
}

NDArray replaced(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  return ops::scatter_upd(target, rows, updates);
}

NDArray raised(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  return ops::scatter_max(target, rows, updates);
}

NDArray lowered(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  const auto inReverseOrder = [](const NDArray& x) { return isFloat(x.dataType()) ? -x : ~x; };
  return inReverseOrder(ops::scatter_max(inReverseOrder(target), rows, inReverseOrder(updates)));
}

// The updates are sorted by row. After the pass for a distance d, each holds the product of the 2d that end in it.
NDArray productsFor(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  const NDArray fromZero = ops::gather(ops::range(target.sizeAt(0)), rows), order = fromZero.argsort();
  const NDArray sorted = alongAxis("indices", ops::gather(fromZero, order), updates, 0);
  NDArray products = ops::gather(updates, order);
  for (int64_t distance = 1; distance < rows.lengthOf(); distance *= 2) {
    const Slice earlier{.stop = -distance}, later{.start = distance};
    const NDArray factors =
        ops::select(sorted[earlier] == sorted[later], products[earlier], ops::ones_as(products[earlier]));
    products = ops::concat({products[Slice{.stop = distance}], products[later] * factors});
  }
  return ops::scatter_upd(ops::ones_as(target), sorted.reshape({-1}), products);
}

NDArray multiplied(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  return target * productsFor(target, rows, updates);
}

NDArray divided(const NDArray& target, const NDArray& rows, const NDArray& updates) {
  const NDArray divisors = productsFor(target, rows, updates);
  return isFloat(target.dataType()) ? target / divisors : ops::truncatediv(target, divisors);
}

NDArray scatterRows(Scatter scatter, const NDArray& target, const NDArray& indices, const NDArray& updates) {
  const Integers row = extentsOf(requireRank("x", target, 1, kMaxRank), 1), shape = joined({{indices.lengthOf()}, row});
  if (!row.empty() && updates.shape() != shape) requireShape("updates", updates, joined({extentsOf(indices), row}));
  return scatter(target, asIndices(indices).reshape({-1}),
                 as(requireLength("updates", updates, shape), target.dataType()));
}

// The last axis of the indices holds coordinates along the first axes of the target.
NDArray scatterAtCoordinates(Scatter scatter, const NDArray& target, const NDArray& indices, const NDArray& updates) {
  const int64_t depth = inRange("the last extent of the indices", indices.sizeAt(-1), 1, target.rankOf());
  const Integers leading = extentsOf(target, 0, depth), row = extentsOf(target, depth);
  NDArray rows = 0;
  for (int64_t axis = 0; axis < depth; ++axis) {
    const NDArray coordinates = asIndices(indices.slice({Index::ellipsis(), axis}));
    rows = rows * leading[axis] + ops::gather(ops::range(leading[axis]), coordinates);
  }
  return scatterRows(scatter, target.reshape(joined({{productOf(leading)}, row})), rows, updates)
      .reshape(target.shape());
}

enum class Combine : uint8_t { SUM, MEAN, SQRT_N, PRODUCT, MAX, MIN };

template <class T>
NDArray limitOf(bool greatest) {
  if constexpr (std::is_same_v<T, float16>)
    return greatest ? 65504.0 : -65504.0;
  else if constexpr (std::is_same_v<T, bfloat16>)
    return greatest ? 0x1.fep127 : -0x1.fep127;
  else
    return NDArrayFactory::scalar(greatest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest());
}

NDArray limitOf(DataType type, bool greatest) {
  NDArray limit;
  TND_BUILD_SINGLE_SELECTOR(type, limit = limitOf, (greatest), TND_ALL_TYPES);
  return as(limit, type);
}

// A segment without elements has a product of 1, and a sum or a mean of 0. Its maximum and minimum are 0 if the
// segments are sorted, and otherwise the dtype's limits.
NDArray reduceSegments(Combine combine, const NDArray& x, const NDArray& given, int64_t count, bool areSorted) {
  const NDArray segments = asIndices(requireLength("segments", given, {requireRank("x", x, 1, kMaxRank).sizeAt(0)}));
  const NDArray counts = ops::unsorted_segment_sum(ops::ones_as(segments), segments, count);
  const Integers shape = joined({{count}, extentsOf(x, 1)});
  const NDArray sizes = counts.reshape(reducedShape(shape, axesFrom(1, x.rankOf()), true));
  if (combine == Combine::PRODUCT) return productsFor(ops::fill(shape, 1, x.dataType()), segments, x);
  if (combine == Combine::SUM) return as(ops::unsorted_segment_sum(x, segments, count), x.dataType());
  if (combine == Combine::MEAN || combine == Combine::SQRT_N) {
    const NDArray sums = ops::unsorted_segment_sum(as(x, FLOAT64), segments, count);
    return as(divideOrZero(sums, combine == Combine::MEAN ? sizes : sizes.sqrt()), x.dataType());
  }
  const bool isMax = combine == Combine::MAX;
  const NDArray limit = limitOf(x.dataType(), !isMax);
  const NDArray start = isFloat(x.dataType()) ? limit * INFINITY : limit;
  const NDArray extremes = (isMax ? raised : lowered)(start.broadcastTo(shape), segments, x);
  return ops::select(sizes > 0, extremes, areSorted ? ops::zeros_as(limit) : limit);
}

// The sorted segments are as many as the last one says.
int64_t sortedCount(const NDArray& given) {
  const NDArray segments = asIndices(given).reshape({-1});
  if ((segments[Slice{.stop = -1}] > segments[Slice{.start = 1}]).any())
    fail(Status::BAD_INPUT, "the segments must be sorted");
  return segments.isEmpty() ? 0 : inRange("the last segment", segments.e<int64_t>(-1), 0, INT64_MAX - 1) + 1;
}

// Each element that equals its segment's extreme gets the whole gradient. The second output is the segments.
OpResults segmentGradient(const Call& c, Combine combine, int64_t count) {
  const Function forward = [&](const Call& call) { return reduceSegments(combine, call[0], call[1], count, false); };
  if (combine != Combine::MAX && combine != Combine::MIN) return {gradientsOf(forward, c, {c[2]}, 1)[0], c[1]};
  const NDArray extremes = forward(c)[0], segments = asIndices(c[1]).reshape({-1});
  const NDArray dOut = as(requireShape("dOut", c[2], extremes.shape()), c[0].dataType());
  return {ops::select(c[0] == ops::gather(extremes, segments), ops::gather(dOut, segments), 0), c[1]};
}

void addSegmentOps(Dialect& d, const std::string& name, Combine combine) {
  d.add("unsorted_" + name, "x segments countArray? | i count?",
        [=](const Call& c) { return reduceSegments(combine, c[0], c[1], c.integer(2, "count"), false); });
  d.add("unsorted_" + name + "_bp", "x segments dOut countArray? | i count? | -> dx segments",
        [=](const Call& c) { return segmentGradient(c, combine, c.integer(3, "count")); });
  if (combine == Combine::SQRT_N) return;
  d.addValueDependent(name, "x segments",
                      [=](const Call& c) { return reduceSegments(combine, c[0], c[1], sortedCount(c[1]), true); });
  d.add(name + "_bp", "x segments dOut | -> dx segments",
        [=](const Call& c) { return segmentGradient(c, combine, c[2].sizeAt(0)); });
}

}  // namespace

void addScatters(Dialect& d) {
  const auto add = [&](const char* names, decltype(&scatterRows) place, Scatter scatter) {
    d.add(names, "x indices updates", [=](const Call& c) { return place(scatter, c[0], c[1], c[2]); });
  };
  add("scatter_add ScatterAdd", scatterRows, added);
  add("scatter_sub ScatterSub", scatterRows, subtracted);
  add("scatter_mul ScatterMul", scatterRows, multiplied);
  add("scatter_div ScatterDiv", scatterRows, divided);
  add("scatter_max ScatterMax", scatterRows, raised);
  add("scatter_min ScatterMin", scatterRows, lowered);
  add("scatter_upd ScatterUpdate", scatterRows, replaced);
  add("scatter_nd_add", scatterAtCoordinates, added);
  add("scatter_nd_sub", scatterAtCoordinates, subtracted);
  add("scatter_nd_update", scatterAtCoordinates, replaced);
  d.add("scatter_nd", "indices updates shape", [](const Call& c) {
    return scatterAtCoordinates(added, ops::fill(integersOf(c[2]), 0, c[1].dataType()), c[0], c[1]);
  });

  addSegmentOps(d, "segment_sum", Combine::SUM);
  addSegmentOps(d, "segment_mean", Combine::MEAN);
  addSegmentOps(d, "segment_sqrt_n", Combine::SQRT_N);
  addSegmentOps(d, "segment_prod", Combine::PRODUCT);
  addSegmentOps(d, "segment_max", Combine::MAX);
  addSegmentOps(d, "segment_min", Combine::MIN);
}

}  // namespace tandem::dialect
