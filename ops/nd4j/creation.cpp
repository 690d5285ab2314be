// Ops that make an array from numbers.
#include <algorithm>

#include "common.h"

namespace tandem::dialect {
namespace {

// The value's dtype is the result's: that of an input, or float32 for a tArg, int32 for an iArg and bool for a bArg.
NDArray fillValue(const Call& c) {
  if (c.optional(1)) return onlyElementOf(c[1], "value");
  if (c.has("real")) return as(c.real("real"), FLOAT32);
  return c.has("truth") && !c.has("integer") ? as(c.flag("truth"), BOOL) : as(c.integer("integer"), INT32);
}

// One number is the limit. Two or three are the start, the limit and the step.
NDArray range(const Call& c) {
  Arrays numbers = c.inputs;
  DataType type = numbers.empty() ? FLOAT32 : numbers[0].dataType();
  if (numbers.empty() && c.has("integers")) {
    const Integers given = c.integers("integers");
    numbers = Arrays(given.begin(), given.end());
    type = std::ranges::max(given) > INT32_MAX || std::ranges::min(given) < INT32_MIN ? INT64 : INT32;
  } else if (numbers.empty()) {
    const std::vector<double> given = c.reals("reals");
    numbers = Arrays(given.begin(), given.end());
  }
  const bool areReal = isFloat(type);
  if (inRange("the count of numbers", std::ssize(numbers), 1, 3) == 1) numbers.insert(numbers.begin(), 0);
  numbers.resize(3, 1);
  const auto from = [&]<class T>(T /*zero*/) {
    const auto at = [&](int index) { return onlyElementOf(numbers[index], "each input").e<T>(); };
    return ops::range(at(0), at(1), at(2), c.type("dtype", type));
  };
  return areReal ? from(0.0) : from(int64_t{0});
}

// The sizes are the rows, the columns and then the batch. Before them may come -99 or -102, for the memory order.
NDArray eye(const Call& c) {
  Integers sizes = c.inputs.empty() ? c.integers("sizes") : Integers();
  for (const NDArray& input : c.inputs) sizes = joined({sizes, integersOf(input)});
  const bool isFortran = !sizes.empty() && sizes[0] == -'f';
  if (isFortran || (!sizes.empty() && sizes[0] == -'c')) sizes.erase(sizes.begin());
  if (sizes.empty()) fail(Status::BAD_ARGUMENTS, "needs the number of rows");
  if (sizes.size() == 1) sizes.push_back(sizes[0]);
  const NDArray matrix = ops::eye(sizes[0], sizes[1], 0, typeWithCode(convert<int64_t>(c.real("dtypeCode"))));
  std::ranges::rotate(sizes, sizes.begin() + 2);
  return matrix.broadcastTo(sizes).dup(isFortran ? 'f' : 'c');
}

// An index out of range has no `on`.
NDArray oneHot(const Call& c) {
  const int64_t depth = inRange("depth", c.has("depth") ? c.integer("depth") : c.integer(1, "depth"), 1, INT64_MAX);
  const DataType type = c.type("dtype", FLOAT32);
  const NDArray isOn = ops::expand_dims(asIndices(c[0]), {-1}) == ops::range(depth);
  return moveAxis(ops::select(isOn, as(c.real(2, "on"), type), as(c.real(3, "off"), type)), -1, c.integer("axis"));
}

// With an array for the least width, the one iArg is the dtype.
NDArray sequenceMask(const Call& c) {
  const NDArray lengths = asIndices(c[0]);
  const int64_t width = std::max(c.integer(1, "width"), lengths.isEmpty() ? 0 : lengths.max().e<int64_t>());
  const DataType type = c.type(c.optional(1) ? "width" : "dtypeCode", c.type("dtype", BOOL));
  return as(ops::range(width) < ops::expand_dims(lengths, {-1}), type);
}

}  // namespace

void addCreation(Dialect& d) {
  d.add("create", "shape | i order dtypeCode", [](const Call& c) {
    const char order = c.integer("order") == 'f' ? 'f' : 'c';
    return NDArrayFactory::empty(integersOf(c[0]), typeWithCode(c.integer("dtypeCode")), order).assign(0);
  });
  d.add("fill", "shape value? | t real? | i integer? | b truth?",
        [](const Call& c) { return fillValue(c).broadcastTo(integersOf(c[0])); });
  d.add("fill_as filllike fill_like", "x value? | t real? | i integer?", [](const Call& c) {
    const NDArray value = c.optional(1)   ? onlyElementOf(c[1], "value")
                          : c.has("real") ? NDArray(c.real("real"))
                                          : c.integer("integer");
    return as(value, c[0].dataType()).broadcastTo(c[0].shape());
  });
  d.add("zeros_as zeroslike zeros_like", "x | d dtype?",
        [](const Call& c) { return ops::zeros_as(c[0], c.type("dtype", c[0].dataType())); });
  d.add("ones_as", "x | d dtype?", [](const Call& c) { return ops::ones_as(c[0], c.type("dtype", c[0].dataType())); });
  d.add("range", "numbers... | t reals... | i integers... | d dtype?", range);
  d.add("lin_space", "startArray? stopArray? countArray? | t start? stop? | i count? | d dtype?", [](const Call& c) {
    const DataType type = c.optional(0) ? c[0].dataType() : c.type("dtype", FLOAT32);
    return as(ops::lin_space(c.real(0, "start"), c.real(1, "stop"), c.integer(2, "count"), FLOAT64), type);
  });
  d.add("eye", "sizeArrays... | i sizes... | t dtypeCode=5", eye);
  d.add("tri", "| i rows columns? diagonal=0 | d dtype?", [](const Call& c) {
    const Shape shape{c.integer("rows"), c.integer(c.has("columns") ? "columns" : "rows")};
    return ops::tril(ops::fill(shape, 1, c.type("dtype", FLOAT32)), c.integer("diagonal"));
  });
  d.add("onehot", "indices depthArray? onArray? offArray? | i axis=-1 depth? | t on=1 off=0 | d dtype?", oneHot);
  d.addValueDependent("sequence_mask", "lengths widthArray? | i width=0 dtypeCode? | d dtype?", sequenceMask);
  d.add("meshgrid", "vectors... | i cartesian=1 | -> grids...", [](const Call& c) {
    Arrays vectors;
    for (const NDArray& x : c.inputs) vectors.push_back(x.reshape({-1}));
    return ops::meshgrid(vectors, c.flag("cartesian"));
  });
}

}  // namespace tandem::dialect
