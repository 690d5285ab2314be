// Running sums, products and extremes, and differences.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/scans.h"
#include "ops/launchers/valueChecks.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

struct Scan {
  std::optional<Axis> axis;
  bool exclusive = false;
  bool reverse = false;

  std::optional<int> axisOf(const NDArray& x) const {
    return axis ? std::optional(axis->of(x.rankOf())) : std::nullopt;
  }
};

OpDeclaration scanOp(const char* name, const char* alias, bool product, const Accuracy& accuracy, Gradient gradient) {
  return {
      .name = name,
      .aliases = {alias},
      .doc = text("The running ", product ? "products" : "sums",
                  " along the axis. Without one they run through all of x in C order, and keep its shape. Exclusive "
                  "ones leave out each element itself. Bools and small integers widen to 64 bits."),
      .accuracy = accuracy,
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {flagArgument("exclusive", &Scan::exclusive), flagArgument("reverse", &Scan::reverse),
                argument("axis", &Scan::axis)},
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            if (call.args<Scan>().axisOf(x)) return call.declareOutput(x.shape(), sumTypeOf(x.dataType()));
            call.declareOutput(x.shape(), sumTypeOf(x.dataType()), 'c');
          },
      .kernel =
          [product](const Context& call) {
            const auto& args = call.args<Scan>();
            scanInto(call.input(0), args.axisOf(call.input(0)),
                     {product ? ScanOp::PRODUCT : ScanOp::SUM, args.exclusive, args.reverse}, call.output(0));
          },
      .gradient = std::move(gradient),
  };
}

void cumsumBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Scan>();
  grads.give(0, ops::cumsum(grads.dOut(0), args.axisOf(call.input(0)), args.exclusive, !args.reverse));
}

// Returns x, moved `count` positions towards the start of its last axis, with zeros after it.
NDArray shifted(const NDArray& x, int64_t count) {
  const int last = x.rankOf() - 1;
  return ops::concat(
      {narrowed(x, last, count, x.sizeAt(-1) - count), zeros(withExtent(x.shape(), last, count), x.dataType())}, last);
}

// Where s has left float64's range, the results that x[i] is a factor of may still be inside it. Then dx[i] is their
// weighted sum over x[i].
NDArray mendedByDividing(const NDArray& dx, const NDArray& sums, const NDArray& x, const NDArray& weights) {
  const NDArray size = ops::abs(ops::stop_gradient(sums));
  const NDArray products = ops::cumprod(x, -1);
  const NDArray quotients = ops::cumsum(weights * products, -1, false, true) / ops::select(x != 0, x, 1);
  const NDArray isLost = !(size > 0x1p-900 && ops::isfinite(size));
  // Its derivative would miss the terms that are 0.
  const NDArray isRegular = ops::all(ops::isfinite(products) && products != 0, {-1}, true);
  return ops::select(isLost && isRegular && ops::isfinite(quotients), quotients, dx);
}

// dx[i] is the product before i, times s[i] = dOut[i] + x[i + 1] s[i + 1]. That recurrence is solved by doubling, which
// does not divide, so zeros are no special case.
void cumprodBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Scan>();
  const NDArray& input = call.input(0);
  const std::optional<int> axis = args.axisOf(input);
  const Shape order = axis ? orderWithLast(oneAxis(*axis), input.rankOf()) : Shape{0};
  const auto inScanOrder = [&](const NDArray& a) { return args.reverse ? flipped(a, a.rankOf() - 1) : a; };
  // The products of parts of a row may leave a narrower range where those from its start do not.
  const auto asRows = [&](const NDArray& a) {
    return inScanOrder(asType(axis ? a.permute(order) : a.reshape({-1}), doubleTypeOf(a.dataType())));
  };
  const NDArray x = asRows(input);
  const NDArray weights = args.exclusive ? shifted(asRows(grads.dOut(0)), 1) : asRows(grads.dOut(0));
  NDArray sums = weights;
  NDArray factors = shifted(x, 1);
  for (int64_t distance = 1; distance < x.sizeAt(-1); distance *= 2) {
    sums = sums + factors * shifted(sums, distance);
    factors = factors * shifted(factors, distance);
  }
  const NDArray dx = inScanOrder(mendedByDividing(ops::cumprod(x, -1, true) * sums, sums, x, weights));
  grads.give(0, axis ? dx.permute(inverseOrder(order)) : dx.reshape(input.shape()));
}

// Returns values whose signed order is x's, or the reverse of that. Doing it twice gives x.
NDArray recoded(const NDArray& x, bool reverses) {
  if (x.dataType() == DataType::UINT64) return x ^ (reverses ? uint64_t{INT64_MAX} : uint64_t{1} << 63);
  return !reverses ? x : isFloat(x.dataType()) ? -x : ~x;
}

// The kernels find only running maxima, of floats and signed integers.
void runningExtreme(const Context& call, bool least) {
  const NDArray& x = call.input(0);
  const std::optional<int> axis = call.args<Scan>().axisOf(x);
  if (!least && x.dataType() != DataType::UINT64) return scanInto(x, axis, {ScanOp::MAX}, call.output(0));
  const NDArray maxima = call.newOutput(0);
  scanInto(recoded(x, least), axis, {ScanOp::MAX}, maxima);
  call.output(0).assign(recoded(maxima, least));
}

// Each result came from the last element so far that equals it.
void runningExtremeBackward(const Context& call, Backward& grads) {
  const std::optional<int> given = call.args<Scan>().axisOf(call.input(0));
  const auto lines = [&](const NDArray& a) { return given ? a : a.reshape({-1}); };
  const NDArray isSource = lines(isExtreme(call.input(0), call.output(0)));
  const int axis = given.value_or(0);
  const NDArray places = unsqueezed(ops::range(isSource.sizeAt(axis)), allAxes(isSource.rankOf() - axis - 1) << 1);
  const NDArray sources = ops::cummax(places * isSource, axis);
  grads.give(0, scatteredAlong(lines(grads.dOut(0)), sources, axis, places.lengthOf()).reshape(call.input(0).shape()));
}

OpDeclaration runningExtremeOp(const char* name, bool least) {
  return {
      .name = name,
      .doc = text("The ", least ? "least" : "greatest",
                  " element so far along the axis, or NaN from the first NaN on. Without an axis it runs through all "
                  "of x in C order, and keeps its shape."),
      .inputs = {{"x"}},
      .iArgs = {argument("axis", &Scan::axis)},
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            call.args<Scan>().axisOf(x) ? declareLikeInput(call) : call.declareOutput(x.shape(), x.dataType(), 'c');
          },
      .kernel = [least](const Context& call) { runningExtreme(call, least); },
      .gradient = {runningExtremeBackward, Keep::ALL},
  };
}

struct Diff {
  int64_t n = 1;
  Axis axis = -1;
};

// Returns x, between what is prepended and appended unless n is 0. A 0-d one is one element of each line.
std::vector<NDArray> diffParts(const Context& call, int axis) {
  std::vector<NDArray> parts{call.input(0)};
  for (int i = 1; i < call.inputCount() && call.args<Diff>().n > 0; ++i) {
    const NDArray& part = call.input(i);
    parts.insert(i == 1 ? parts.begin() : parts.end(),
                 part.rankOf() > 0 ? part : part.broadcastTo(withExtent(call.input(0).shape(), axis, 1)));
  }
  return parts;
}

void declareDiff(Context& call) {
  const auto& args = call.args<Diff>();
  const int axis = args.axis.of(call.input(0).rankOf());
  checkNotNegative(args.n, "n");
  const Shape extents = joinedShape(listOf(pointersTo(diffParts(call, axis))), axis);
  call.declareOutput(withExtent(extents, axis, std::max<int64_t>(extents[axis] - args.n, 0)), call.promotedType());
}

NDArray diff(const Context& call) {
  const auto& args = call.args<Diff>();
  if (args.n == 0) return call.input(0).dup();
  const int axis = args.axis.of(call.input(0).rankOf());
  NDArray x = call.inputCount() > 1 ? ops::concat(diffParts(call, axis), axis) : call.input(0);
  for (int64_t pass = 0; pass < args.n; ++pass) {
    const NDArray later = narrowed(x, axis, 1, x.sizeAt(axis) - 1);
    const NDArray earlier = narrowed(x, axis, 0, x.sizeAt(axis) - 1);
    x = x.dataType() == DataType::BOOL ? ops::not_equals(later, earlier) : later - earlier;
  }
  return x;
}

OpDeclaration diffOp() {
  return {
      .name = "diff",
      .doc =
          "The differences of neighbours along the axis, taken n times, after prepend and append have been joined to "
          "x. For bools it is whether they differ.",
      .accuracy = {.note = "That holds for each subtraction."},
      .inputs = {{"x", kAnyOrComplex},
                 {"prepend", kAnyOrComplex, Arity::OPTIONAL},
                 {"append", kAnyOrComplex, Arity::OPTIONAL}},
      .iArgs = {argument("n", &Diff::n), argument("axis", &Diff::axis)},
      .signatures = {"x | n axis prepend append"},
      .cppSignatures = {"x | n axis"},
      .promotion = Promotion::COMMON,
      .shape = declareDiff,
      .composite = diff,
  };
}

}  // namespace

void declareScans(Declarations& family) {
  family.push_back(scanOp("cumsum", "cumulative_sum", false,
                          {1, 4, "The ulp is that of the sum of the absolute values, where that is finite."},
                          {cumsumBackward, Keep::NOTHING}));
  family.push_back(scanOp("cumprod", "cumulative_prod", true,
                          {1, 1, "That is for each factor, until a product leaves float64's range."},
                          {.backward = cumprodBackward, .keep = Keep::INPUTS, .holomorphic = true}));
  family.push_back(runningExtremeOp("cummax", false));
  family.push_back(runningExtremeOp("cummin", true));
  family.push_back(diffOp());
}

}  // namespace tandem::internal
