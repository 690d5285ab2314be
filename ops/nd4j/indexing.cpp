// Slices, gathers and selections.
#include <algorithm>

#include "common.h"

namespace tandem::dialect {
namespace {

// A size of -1 reaches to the end.
NDArray slice(const Call& c) {
  const Integers given = c.optional(1) ? joined({integersOf(c[1]), integersOf(c[2])}) : c.integers("beginsAndSizes");
  NDArray x = c[0];
  const int rank = x.rankOf();
  if (std::ssize(given) != 2 * int64_t{rank})
    fail(Status::BAD_ARGUMENTS, "needs a begin and a size for each axis of ", x.shape(), ", but got ", given.size(),
         " in all");
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t begin = inRange("a begin", given[axis], 0, x.sizeAt(axis));
    const int64_t size = inRange("a size", given[rank + axis], -1, x.sizeAt(axis) - begin);
    x = part(x, axis, {begin, size < 0 ? x.sizeAt(axis) : begin + size});
  }
  return x;
}

// TensorFlow's form of NumPy's basic indexing: bit k of a mask says what entry k of the lists means.
NDArray stridedSlice(const Call& c) {
  Integers ranges = c.integers("beginsEndsStrides");
  if (ranges.empty()) {
    const Integers begins = integersOf(c[1]), ends = integersOf(requireLength("ends", c[2], c[1].shape()));
    ranges =
        joined({begins, ends,
                c.optional(3) ? integersOf(requireLength("strides", c[3], c[1].shape())) : Integers(begins.size(), 1)});
  }
  if (ranges.size() % 3 != 0) fail(Status::BAD_ARGUMENTS, "needs as many begins as ends and strides");
  const int64_t count = inRange("the number of ranges", std::ssize(ranges) / 3, 0, kMaxRank);
  std::vector<Index> indices;
  for (int64_t k = 0; k < count; ++k) {
    const auto isSet = [&](const char* mask) { return (c.integer(mask) >> k & 1) != 0; };
    const auto bound = [&](const char* mask, int64_t value) {
      return isSet(mask) ? std::nullopt : std::optional(value);
    };
    if (isSet("ellipsisMask")) {
      indices.push_back(Index::ellipsis());
    } else if (isSet("newAxisMask")) {
      indices.push_back(Index::newAxis());
    } else if (isSet("shrinkAxisMask")) {
      indices.emplace_back(ranges[k]);
    } else {
      indices.emplace_back(
          Slice{bound("beginMask", ranges[k]), bound("endMask", ranges[count + k]), ranges[2 * count + k]});
    }
  }
  return c[0].slice(indices);
}

// The indices are an input, or the iArgs after the axis. One of those drops the axis.
NDArray gather(const Call& c) {
  const Integers listed = c.integers("indices");
  if (!c.optional(1) && listed.empty()) fail(Status::BAD_ARGUMENTS, "needs indices, as an input or as iArgs");
  return ops::gather(c[0], c.optional(1) ? asIndices(c[1]) : vectorOf(listed).squeeze(), c.integer(2, "axis"));
}

// With several tables, an index names a whole one.
NDArray embeddingLookup(const Call& c) {
  const NDArray indices = asIndices(c[std::max<size_t>(c.inputs.size(), 2) - 1]).reshape({-1});
  return ops::gather(c.inputs.size() == 2 ? c[0] : ops::stack(Arrays(c.inputs.begin(), c.inputs.end() - 1)), indices);
}

// A condition of another shape than x chooses whole rows.
NDArray select(const Call& c) {
  const NDArray& x = c[1];
  const NDArray condition = as(c[0], BOOL);
  const bool isByElement = condition.isSameShape(x) || x.lengthOf() == 1;
  return as(ops::select(isByElement ? requireLength("condition", condition, x.shape())
                                    : alongAxis("condition", condition, x, 0),
                        x, requireLength("y", c[2], x.shape())),
            x.dataType());
}

// With three inputs it is NumPy's putmask, but the values are used in turn: x[condition] = y[:count].
OpResults whereOfNumPy(const Call& c) {
  if (c.inputs.size() == 1) return ops::unstack(ops::nonzero(c[0]));
  if (!c[0].isSameShape(c[1])) return select(c);
  const NDArray condition = as(c[0], BOOL), values = as(c[2], c[1].dataType()).reshape({-1});
  if (values.lengthOf() == 1) return ops::select(condition, values[0], c[1]);
  return ops::boolean_mask_assign(c[1], condition, values[Slice{.stop = ops::count_nonzero(condition).e<int64_t>()}]);
}

// The modes are those of ND4J's conditions.
OpResults choose(const Call& c) {
  const NDArray x = c[0].reshape({-1}), y = c.optional(1) ? c[1].reshape({-1}) : as(c.real("value"), x.dataType());
  const NDArray holds = [&] {
    switch (c.integerIn("mode", 0, 15)) {
      case 0:
        return (x - y).abs() <= 1e-6;
      case 1:
        return (x - y).abs() > 1e-6;
      case 2:
        return x < y;
      case 3:
        return x > y;
      case 4:
        return x <= y;
      case 5:
        return x >= y;
      case 6:
        return x.abs() < y;
      case 7:
        return x.abs() > y;
      case 8:
        return ops::isinf(x);
      case 9:
        return ops::isnan(x);
      case 10:
        return x == y;
      case 11:
        return x != y;
      case 12:
        return x.abs() >= y;
      case 13:
        return x.abs() <= y;
      case 14:
        return ops::isfinite(x);
      default:
        return !ops::isfinite(x);
    }
  }();
  const NDArray chosen = ops::boolean_mask(x, holds);
  return {chosen, chosen.lengthOf()};
}

OpResults partition(const Call& c) {
  const int64_t count = c.integerIn("count", 1, kMaxOutputs);
  const NDArray parts = asIndices(requireShape("partitions", c[1], extentsOf(c[0], 0, c[1].rankOf())));
  if (((parts < 0) | (parts >= count)).any()) fail(Status::BAD_INPUT, "a partition is not from 0 to ", count - 1);
  OpResults results;
  for (int64_t index = 0; index < count; ++index) results.push_back(ops::boolean_mask(c[0], parts == index));
  return results;
}

OpResults partitionGradient(const Call& c) {
  inRange("the number of inputs", std::ssize(c.inputs), 3, c.integerIn("count", 1, kMaxOutputs) + 2);
  return {gradientsOf(partition, c, Arrays(c.inputs.begin() + 2, c.inputs.end()), 1)[0], c[1]};
}

// The first half of the inputs say where the rows of the second half go.
NDArray stitch(const Call& c) {
  const size_t count = std::max<size_t>(c.inputs.size() / 2, 1);
  if (c.inputs.size() % 2 != 0) fail(Status::BAD_ARGUMENTS, "needs as many arrays of data as of indices");
  const Integers row = extentsOf(c[count], c[0].rankOf());
  Arrays indices, rows;
  for (size_t at = 0; at < count; ++at) {
    indices.push_back(asIndices(c[at]).reshape({-1}));
    rows.push_back(requireShape("data", c[count + at], joined({extentsOf(c[at]), row}))
                       .reshape(joined({{c[at].lengthOf()}, row})));
  }
  const NDArray all = ops::concat(indices), data = ops::concat(rows);
  // The rows that no index names are zeros. One wrong index must not ask for gigabytes of them.
  const int64_t limit = all.lengthOf() + (1 << 24);
  const int64_t length = all.isEmpty() ? 0 : inRange("the greatest index", all.max().e<int64_t>(), 0, limit) + 1;
  return ops::scatter_upd(ops::fill(joined({{length}, row}), 0, data.dataType()), all, data);
}

NDArray reverseSequence(const Call& c) {
  const NDArray& x = c[0];
  const int time = shape::normalizeAxis(c.integer("timeAxis"), x.rankOf());
  const int batch = shape::normalizeAxis(c.integer("batchAxis"), x.rankOf());
  if (time == batch) fail(Status::BAD_PARAMS, "timeAxis and batchAxis are both ", time);
  const NDArray lengths = alongAxis("lengths", asIndices(c[1]), x, batch);
  const NDArray steps = alongAxis("steps", ops::range(x.sizeAt(time)), x, time);
  return ops::take_along_axis(x, ops::select(steps < lengths, lengths - 1 - steps, steps).broadcastTo(x.shape()), time);
}

NDArray invertPermutation(const Call& c) {
  const NDArray x = asIndices(c[0]).reshape({-1}), inverse = x.argsort();
  if ((ops::gather(x, inverse) != ops::range(x.lengthOf())).any())
    fail(Status::BAD_INPUT, "x must hold each number from 0 to ", x.lengthOf() - 1, " once");
  return as(inverse, c[0].dataType()).reshape(c[0].shape());
}

}  // namespace

void addIndexing(Dialect& d) {
  d.addWithGradient("slice", "x begins? sizes? | i beginsAndSizes...", slice, 1);
  const std::string ranges =
      " begins? ends? strides? | i beginMask ellipsisMask endMask newAxisMask shrinkAxisMask beginsEndsStrides...";
  d.add("strided_slice stridedslice", "x" + ranges, stridedSlice);
  d.add("strided_slice_bp", "x dOut" + ranges, backwardOf(stridedSlice, 1, 1));
  d.add("gather", "x indicesArray? axisArray? | i axis=0 indices...", gather);
  d.add("gather_nd", "x indices", [](const Call& c) { return ops::gather_nd(c[0], asIndices(c[1])); });
  d.add("embedding_lookup", "tablesAndIndices...", embeddingLookup);
  d.add("reverse_sequence", "x lengths | i timeAxis batchAxis=0", reverseSequence);
  d.add("select", "condition x y", select);
  d.addValueDependent("Where", "condition x? y?", [](const Call& c) {
    return c.optional(1) ? select(c) : ops::nonzero(c[0]).transpose().dup('c');
  });
  d.addValueDependent("where_np", "condition x? y? | -> results...", whereOfNumPy);
  d.addValueDependent("choose", "x y? | i mode | t value? | -> values count", choose);
  d.addValueDependent("dynamic_partition", "x partitions | i count | -> parts...", partition);
  d.addValueDependent("dynamic_partition_bp", "x partitions dOuts... | i count | -> dx partitions", partitionGradient);
  d.addValueDependent("dynamic_stitch", "indicesAndData...", stitch);
  d.addValueDependent("invert_permutation InvertPermutation", "x", invertPermutation);
}

}  // namespace tandem::dialect
