// Moments, order statistics and counts.
#include <algorithm>
#include <cmath>

#include "common.h"

namespace tandem::dialect {
namespace {

// The interpolations 0, 1 and 2 take the lower, the higher and the nearer element.
NDArray percentile(const Call& c) {
  const double q = c.real("q"), interpolation = c.real("interpolation");
  if (!(q >= 0 && q <= 100)) fail(Status::BAD_PARAMS, "q must be from 0 to 100, not ", q);
  if (interpolation != 0 && interpolation != 1 && interpolation != 2)
    fail(Status::BAD_PARAMS, "interpolation must be 0, 1 or 2, not ", interpolation);
  const Integers axes = reducedAxes(c[0], c.integers("axes"));
  const NDArray rows = ops::sort(asRows(c[0], axes), -1, true);
  const double place = static_cast<double>(rows.sizeAt(-1) - 1) * (100 - q) / 100;
  const double fromTop = interpolation == 0   ? std::ceil(place)
                         : interpolation == 1 ? std::floor(place)
                                              : std::round(place);
  return rows.slice({Index::ellipsis(), static_cast<int64_t>(fromTop)})
      .reshape(reducedShape(c[0].shape(), axes, c.flag("keepDims")));
}

// Unsorted results keep the order that they have in x.
OpResults topK(const Call& c) {
  const auto [values, indices] = ops::top_k(c[0], inRange("k", c.integer(1, "k"), 1, c[0].sizeAt(-1)));
  if (c.flag("sorted")) return {values, indices};
  const NDArray inOrder = ops::sort(indices);
  return {ops::take_along_axis(c[0], inOrder), inOrder};
}

// The values are in the order of their first occurrences.
OpResults distinct(const NDArray& x, bool withCounts) {
  const ops::Unique sorted = ops::unique(x, false);
  const NDArray order = sorted.indices.argsort();
  OpResults results{ops::gather(sorted.values, order), ops::gather(order.argsort(), sorted.inverse.reshape({-1}))};
  if (withCounts) results.push_back(ops::gather(sorted.counts, order));
  return results;
}

int64_t countUpTo(const NDArray& indices) {
  return indices.isEmpty() ? 0 : productOf({indices.max().e<int64_t>()}) + 1;
}

// The inputs are x and weights, x and the two lengths, or all four.
NDArray binCounts(const Call& c) {
  const NDArray values = asIndices(c[0]).reshape({-1});
  const bool hasWeights = c.inputs.size() % 2 == 0;
  const size_t lengths = hasWeights ? 2 : 1;
  int64_t length = std::max(countUpTo(values), c.integer(lengths, "minLength"));
  if (c.optional(lengths) || c.has("maxLength"))
    length = std::min(length, inRange("maxLength", c.integer(lengths + 1, "maxLength"), 0, INT64_MAX));
  const NDArray weights = hasWeights ? requireShape("weights", c[1], c[0].shape()) : ops::ones_as(values);
  // The values that are too large fall in one more bin.
  const NDArray sums =
      ops::unsorted_segment_sum(weights.reshape({-1}), ops::minimum(values, length), productOf({length}) + 1);
  return as(part(sums, 0, {.stop = length}), c.optional(1) ? c[1].dataType() : c.type("dtypeCode", INT32));
}

NDArray confusionMatrix(const Call& c) {
  const NDArray labels = asIndices(c[0]).reshape({-1});
  const NDArray predictions = asIndices(requireLength("predictions", c[1], labels.shape()));
  const NDArray both = ops::concat({labels, predictions});
  const int64_t classes = inRange("classes", c.has("classes") ? c.integer("classes") : countUpTo(both), 0, kMaxSize);
  if (((both < 0) | (both >= classes)).any()) fail(Status::BAD_INPUT, "a class is not from 0 to ", classes - 1);
  const NDArray weights = c.optional(2) ? requireLength("weights", c[2], labels.shape()) : ops::ones_as(labels);
  const NDArray sums = ops::unsorted_segment_sum(weights, labels * classes + predictions, classes * classes);
  return as(sums, c.type("dtype", INT64)).reshape({classes, classes});
}

// Values outside the range count in the first or the last bin.
NDArray histogram(const NDArray& x, const NDArray& low, const NDArray& high, int64_t bins) {
  inRange("bins", bins, 1, kMaxSize);
  const NDArray start = as(low, FLOAT64), width = (as(high, FLOAT64) - start) / bins;
  const NDArray bin = asIndices(clamp(divideOrZero(as(x, FLOAT64).reshape({-1}) - start, width), 0, bins - 1));
  return ops::unsorted_segment_sum(ops::ones_as(bin), bin, bins);
}

NDArray isOrdered(const NDArray& x, bool strictly) {
  const NDArray all = x.reshape({-1}), earlier = part(all, 0, {.stop = -1}), later = part(all, 0, {.start = 1});
  return (strictly ? earlier < later : earlier <= later).all();
}

}  // namespace

void addStatistics(Dialect& d) {
  d.add("moments", "x axesArray? | i axes... | t keepDims=0 | -> mean variance", [](const Call& c) -> OpResults {
    const NDArray x = asFloats(c[0]);
    const Integers axes = reducedAxes(x, c.has("axes") ? c.integers("axes") : c.integers(1, "axes"));
    return {x.mean(axes, c.flag("keepDims")), x.var(axes, c.flag("keepDims"))};
  });
  d.add("normalize_moments", "count sums squares | t shift=0 | -> mean variance", [](const Call& c) -> OpResults {
    const NDArray count = as(onlyElementOf(c[0], "count"), floatTypeOf(c[1])), mean = asFloats(c[1]) / count;
    return {mean + c.real("shift"), as(c[2] / count - mean.square(), floatTypeOf(c[2]))};
  });
  d.add("sufficient_statistics", "x axes | t shift? | -> results...", [](const Call& c) {
    const NDArray x = asFloats(c[0]);
    const Integers axes = reducedAxes(x, integersOf(c[1]));
    OpResults results{as(asRows(x, axes).sizeAt(-1), x.dataType()), x.sum(axes), x.square().sum(axes)};
    if (c.has("shift")) results.push_back(as(c.real("shift"), x.dataType()));
    return results;
  });
  d.add("zero_fraction", "x", [](const Call& c) { return as(c[0] == 0, FLOAT64).mean(); });

  d.add("percentile", "x | t q interpolation=2 keepDims=0 | i axes...", percentile);
  d.add("top_k", "x kArray? | i k=1 | b sorted=1 | -> values indices", topK);
  d.add("in_top_k", "predictions targets | i k", [](const Call& c) {
    const NDArray best = ops::top_k(requireRank("predictions", c[0], 2), c.integer("k")).second;
    return (best == asIndices(alongAxis("targets", c[1], c[0], 0))).any({1});
  });
  d.add("nth_element", "x n | i reverse=0", [](const Call& c) {
    const int64_t n = inRange("n", c.integer(1, "n"), 0, c[0].sizeAt(-1) - 1);
    return ops::top_k(c[0], n + 1, -1, c.flag("reverse")).first.slice({Index::ellipsis(), n});
  });
  d.add("is_non_decreasing", "x", [](const Call& c) { return isOrdered(c[0], false); });
  d.add("is_strictly_increasing", "x", [](const Call& c) { return isOrdered(c[0], true); });

  d.addValueDependent("unique", "x | -> values inverse", [](const Call& c) { return distinct(c[0], false); });
  d.addValueDependent("unique_with_counts", "x | -> values inverse counts",
                      [](const Call& c) { return distinct(c[0], true); });
  d.addValueDependent("listdiff", "x y | -> values indices", [](const Call& c) -> OpResults {
    const NDArray indices = ops::nonzero(ops::isin(requireRank("x", c[0], 1), c[1], true))[0];
    return {ops::gather(c[0], indices), indices};
  });
  d.addValueDependent("bincount", "x weights? minArray? maxArray? | i minLength=0 maxLength? dtypeCode?", binCounts);
  d.addValueDependent("confusion_matrix", "labels predictions weights? | i classes? | d dtype?", confusionMatrix);
  d.add("histogram", "x | i bins",
        [](const Call& c) { return histogram(c[0], c[0].min(), c[0].max(), c.integer("bins")); });
  d.add("histogram_fixed_width", "x range binsArray? | i bins=100", [](const Call& c) {
    const NDArray range = requireLength("range", c[1], {2});
    if (!(range.e<double>(0) < range.e<double>(1))) fail(Status::BAD_INPUT, "the range must ascend");
    return histogram(c[0], range[0], range[1], c.integer(2, "bins"));
  });
}

}  // namespace tandem::dialect
