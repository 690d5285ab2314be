// Arrays as sets: their distinct values, and membership.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/scans.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/sort.h"
#include "ops/launchers/valueChecks.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Unique {
  bool equalNan = true;
};

// Sorts a vector, stably. Complex numbers go by their real parts and then by their imaginary ones, with NaNs last.
void sortValues(const NDArray& x, const NDArray& sorted, const NDArray& order) {
  if (!isComplex(x.dataType())) return sortInto(x, 0, false, &sorted, &order);
  const NDArray keys = ops::stop_gradient(x);
  const NDArray byImag = ops::argsort(imagPartOf(keys));
  ops::gather(byImag, ops::argsort(ops::select(ops::isnan(keys), math::kNaN, realPartOf(keys))[byImag]), 0, order);
  ops::gather(x, order, 0, sorted);
}

// Returns the same without the order.
NDArray sortedValues(const NDArray& x) {
  if (!isComplex(x.dataType())) return ops::sort(x);
  NDArray sorted = NDArrayFactory::empty(x.shape(), x.dataType());
  sortValues(x, sorted, NDArrayFactory::empty(x.shape(), INT64));
  return sorted;
}

// Counts the elements of a sorted vector that differ from the one before.
NonzeroCounts countFirsts(const NDArray& sorted, bool equalNan) {
  const int64_t n = sorted.lengthOf();
  if (n == 0) return {};
  const NDArray isFirst = NDArrayFactory::empty({n}, BOOL);
  narrowed(isFirst, 0, 0, 1).assign(true);
  const NDArray earlier = narrowed(sorted, 0, 0, n - 1);
  const NDArray differs = narrowed(isFirst, 0, 1, n - 1);
  ops::not_equals(narrowed(sorted, 0, 1, n - 1), earlier, differs);
  if (equalNan && isInexact(sorted.dataType())) ops::logical_and(differs, ops::equals(earlier, earlier), differs);
  return countNonzero(isFirst);
}

// Writes the lengths of the runs that start at these positions.
void writeRunLengths(const NDArray& firsts, int64_t end, const NDArray& out) {
  ops::diff(ops::concat({firsts, NDArray(end).reshape({1})}), 1, 0, out);
}

// Counting the distinct values takes a sort, which is saved for the kernel.
void declareUnique(Context& call) {
  const NDArray& x = call.input(0);
  const int64_t n = x.lengthOf();
  const NDArray sorted = NDArrayFactory::empty({n}, x.dataType());
  const NDArray order = NDArrayFactory::empty({n}, INT64);
  if (n > 0) sortValues(x.reshape({n}), sorted, order);
  const NonzeroCounts counts = countFirsts(sorted, call.args<Unique>().equalNan);
  for (const NDArray& array : {sorted, order, counts.mask, counts.ends}) call.saveIntermediate(array);
  const int64_t distinct = counts.total();
  call.declareOutput({distinct}, x.dataType());
  call.declareOutput({distinct}, INT64);
  call.declareOutput(x.shape(), INT64, 'c');
  call.declareOutput({distinct}, INT64);
}

void unique(const Context& call) {
  const NDArray& sorted = call.intermediate(0);
  const NDArray& order = call.intermediate(1);
  const NDArray& isFirst = call.intermediate(2);
  const NDArray firsts = listNonzero({isFirst, call.intermediate(3)}, call.output(0).lengthOf());
  gatherInto(sorted, 0, {firsts}, call.output(0));
  gatherInto(order, 0, {firsts}, call.output(1));
  writeDense(call.output(2), INT64, [&](const NDArray& inverse) {
    scatterInto(ScatterParams::REPLACE, inverse.reshape({-1}), 0, {order}, ops::cumsum(isFirst) -= 1);
  });
  writeRunLengths(firsts, sorted.lengthOf(), call.output(3));
}

OpDeclaration uniqueOp() {
  return {
      .name = "unique",
      .doc =
          "The distinct values in order; the index in C order at which each first occurs; for each element of x, its "
          "index among the values; and how often each occurs.",
      .inputs = {{"x", kAnyOrComplex}},
      .outputs = {"values", "indices", "inverse", "counts"},
      .bArgs = {argument("equalNan", &Unique::equalNan)},
      .valueDependentShape = true,
      .shape = declareUnique,
      .kernel = unique,
  };
}

// Many small integers are counted in a table of all their dtype's values, and not sorted.
bool suitsATable(const NDArray& x) {
  return !isFloat(x.dataType()) && sizeOf(x.dataType()) <= 2 && x.lengthOf() >= int64_t{1} << 8 * sizeOf(x.dataType());
}

int64_t leastOf(DataType type) { return type == BOOL ? 0 : static_cast<int64_t>(rangeOf(type).least); }

// Returns how often each value of x's dtype occurs, from the least up.
NDArray tableOfCounts(const NDArray& x) {
  const NDArray counts = zeros({int64_t{1} << 8 * sizeOf(x.dataType())}, INT64);
  // A negative value counts from the table's end.
  forEachPiece(x.reshape({-1}), [&](const NDArray& piece, int64_t /*start*/) {
    scatterInto(ScatterParams::ADD, counts, 0, {piece}, 1);
  });
  return ops::roll(counts, leastOf(x.dataType()));
}

// It saves the table or the sorted values, and where they have something new.
void declareDistinct(Context& call, bool withCounts) {
  const NDArray& x = call.input(0);
  const NDArray source = suitsATable(x) ? tableOfCounts(x) : sortedValues(x.reshape({x.lengthOf()}));
  const NonzeroCounts counts =
      suitsATable(x) ? countNonzero(source) : countFirsts(source, call.args<Unique>().equalNan);
  for (const NDArray& array : {source, counts.mask, counts.ends}) call.saveIntermediate(array);
  const int64_t distinct = counts.total();
  call.declareOutput({distinct}, x.dataType());
  if (withCounts) call.declareOutput({distinct}, INT64);
}

void distinct(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& source = call.intermediate(0);
  const NDArray found = listNonzero({call.intermediate(1), call.intermediate(2)}, call.output(0).lengthOf());
  const bool withCounts = call.outputCount() > 1;
  if (suitsATable(x)) {
    castInto(call.output(0), (found + leastOf(x.dataType())).cast(x.dataType()));
    if (withCounts) gatherInto(source, 0, {found}, call.output(1));
  } else {
    gatherInto(source, 0, {found}, call.output(0));
    if (withCounts) writeRunLengths(found, source.lengthOf(), call.output(1));
  }
}

OpDeclaration distinctOp(bool withCounts) {
  return {
      .name = withCounts ? "unique_counts" : "unique_values",
      .doc = text("The distinct values in order", withCounts ? ", and how often each occurs" : "",
                  ". It is faster than unique, and gives -0 if x has both zeros."),
      .inputs = {{"x", kAnyOrComplex}},
      .outputs = withCounts ? std::vector<std::string>{"values", "counts"} : std::vector<std::string>{"values"},
      .bArgs = {argument("equalNan", &Unique::equalNan)},
      .valueDependentShape = true,
      .shape = [withCounts](Context& call) { declareDistinct(call, withCounts); },
      .kernel = distinct,
  };
}

struct IsIn {
  bool invert = false;
};

// Looks integers up in a table that spans the values, with a last entry for all others. Returns nothing if that table
// would be larger than the inputs.
std::optional<NDArray> isInByTable(const NDArray& x, const NDArray& values, bool invert) {
  const auto fitsInt64 = [](const NDArray& array) { return isInteger(array.dataType()) && array.dataType() != UINT64; };
  if (!fitsInt64(x) || !fitsInt64(values) || x.lengthOf() < 256 || !canReadResults()) return {};
  const auto [least, greatest] = rangeOf(values);
  if (greatest - least > 8.0L * (x.lengthOf() + values.lengthOf())) return {};
  const NDArray origin = NDArrayFactory::scalar(static_cast<int64_t>(least));
  const auto size = static_cast<int64_t>(greatest - least) + 1;
  const NDArray table = NDArrayFactory::empty({size + 1}, BOOL).assign(invert);
  scatterInto(ScatterParams::REPLACE, table, 0, {values - origin}, !invert);
  const NDArray found = NDArrayFactory::empty({x.lengthOf()}, BOOL);
  forEachPiece(x.reshape({-1}), [&](const NDArray& piece, int64_t start) {
    // A difference that wraps is still outside the table, and -1 is its last entry.
    const NDArray places = piece - origin;
    gatherInto(table, 0, {ops::clip(places, -1, size, places)}, narrowed(found, 0, start, piece.lengthOf()));
  });
  return found.reshape(x.shape());
}

// Returns a number for each element, which is the same just for those that are equal.
std::pair<NDArray, NDArray> numbered(const NDArray& x, const NDArray& values) {
  const NDArray all = builtInOp("unique").evaluate({ops::concat({x.reshape({-1}), values.reshape({-1})})}, {}, {},
                                                   {/*equalNan=*/false})[2];
  return {narrowed(all, 0, 0, x.lengthOf()).reshape(x.shape()), narrowed(all, 0, x.lengthOf(), values.lengthOf())};
}

void isin(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const bool invert = call.args<IsIn>().invert;
  if (call.input(1).isEmpty()) {
    out.assign(invert);
    return;
  }
  if (isComplex(x.dataType()) || isComplex(call.input(1).dataType())) {
    const auto [wanted, known] = numbered(x, call.input(1));
    ops::isin(wanted, known, invert, out);
    return;
  }
  if (const std::optional<NDArray> found = isInByTable(x, call.input(1), invert)) {
    out.assign(*found);
    return;
  }
  const NDArray sorted = ops::sort(call.input(1).reshape({-1}));
  // Promotion would round int64 with uint64. An integer that wraps instead is not among the values, and compares so.
  const bool wraps = isInteger(x.dataType()) && isInteger(sorted.dataType()) && x.dataType() != sorted.dataType();
  const NDArray nearest = NDArrayFactory::empty(x.shape(), sorted.dataType());
  gatherInto(sorted, 0,
             {ops::searchsorted(narrowed(sorted, 0, 0, sorted.lengthOf() - 1), wraps ? x.cast(sorted.dataType()) : x)},
             nearest);
  invert ? ops::not_equals(x, nearest, out) : ops::equals(x, nearest, out);
}

OpDeclaration isinOp() {
  return {
      .name = "isin",
      .doc = "Whether each element of x is among the values, or with `invert`, is not.",
      .inputs = {{"x", kAnyOrComplex}, {"values", kAnyOrComplex}},
      .bArgs = {argument("invert", &IsIn::invert)},
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), BOOL); },
      .kernel = isin,
  };
}

}  // namespace

void declareSets(Declarations& family) {
  family.push_back(uniqueOp());
  family.push_back(distinctOp(false));
  family.push_back(distinctOp(true));
  family.push_back(isinOp());
}

}  // namespace tandem::internal
