// Histograms, covariances, interpolation and distances.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/norms.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>
#include <tandem/ops/specialForms.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/helpers/index/distances.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

using enum DataType;

void checkVector(const NDArray& array, const char* name) {
  if (array.rankOf() != 1 || array.isEmpty())
    fail(Status::BAD_SHAPE, name, " must be a vector with elements, but has shape ", array.shape());
}

void checkAscending(const NDArray& vector, const char* name) {
  const int64_t steps = vector.lengthOf() - 1;
  if (!ops::all(narrowed(vector, 0, 0, steps) <= narrowed(vector, 0, 1, steps)))
    fail(Status::BAD_INPUT, name, " must not decrease, or have a NaN");
}

struct Bins {
  int64_t bins = 10;
  std::optional<double> low;
  std::optional<double> high;
};

void declareEdges(Context& call) {
  const auto& [bins, low, high] = call.args<Bins>();
  if (bins < 1) fail(Status::BAD_PARAMS, "bins must be at least 1, not ", bins);
  if (low.has_value() != high.has_value()) fail(Status::BAD_ARGUMENTS, "takes both of low and high, or neither");
  if (low && !(*low <= *high)) fail(Status::BAD_PARAMS, "low ", *low, " must not be above high ", *high);
  call.declareOutput({checkedMulAdd(1, bins, 1, "bins")}, floatTypeOf(call.input(0).dataType()));
}

// These are NumPy's steps, roundings included, as those decide the bin of a value such as 0.3.
NDArray edges(const Context& call) {
  const NDArray& x = call.input(0);
  const auto& args = call.args<Bins>();
  const DataType type = floatTypeOf(x.dataType());
  const bool isOfData = !args.low && !x.isEmpty();
  NDArray low = isOfData ? widened(asType(x.min(), type)) : NDArrayFactory::scalar(args.low.value_or(0));
  NDArray high = isOfData ? widened(asType(x.max(), type)) : NDArrayFactory::scalar(args.high.value_or(1));
  if (!ops::isfinite(high - low)) fail(Status::BAD_INPUT, "the range from ", low, " to ", high, " is not finite");
  if (low == high) std::tie(low, high) = std::pair(low - 0.5, high + 0.5);
  const NDArray starts = ops::range(args.bins).cast(low.dataType()) * ((high - low) / args.bins) + low;
  NDArray result = asType(ops::concat({starts, high.reshape({1})}), type);
  if (!ops::all(ops::diff(result) > 0))
    fail(Status::BAD_INPUT, type, " has too few values from ", low, " to ", high, " for ", args.bins, " bins");
  return result;
}

OpDeclaration edgesOp() {
  return {
      .name = "histogram_bin_edges",
      .doc =
          "The edges of so many equal bins, from low to high, or from x's least element to its greatest. They are "
          "NumPy's, bit for bit. Throws if the range is not finite.",
      .accuracy = {4, 4, "The ulp is that of the larger end."},
      .inputs = {{"x"}},
      .tArgs = {argument("low", &Bins::low), argument("high", &Bins::high)},
      .iArgs = {argument("bins", &Bins::bins)},
      .shape = declareEdges,
      .composite = edges,
  };
}

struct Histogram {
  bool density = false;
};

void declareHistogram(Context& call) {
  checkVector(call.input(1), "edges");
  const bool hasWeights = call.inputCount() > 2;
  if (hasWeights && !call.input(2).isSameShape(call.input(0)))
    fail(Status::BAD_SHAPE, "weights ", call.input(2).shape(), " must have the shape of x ", call.input(0).shape());
  call.declareOutput({call.input(1).lengthOf() - 1}, call.args<Histogram>().density ? FLOAT64
                                                     : hasWeights ? sumTypeOf(call.input(2).dataType())
                                                                  : INT64);
}

NDArray histogram(const Context& call) {
  const NDArray& edges = call.input(1);
  const int64_t bins = edges.lengthOf() - 1;
  const std::optional<NDArray> weights =
      call.inputCount() > 2 ? std::optional(call.input(2).reshape({-1})) : std::nullopt;
  const DataType type = !weights ? INT64 : isFloat(weights->dataType()) ? FLOAT64 : sumTypeOf(weights->dataType());
  // The first and the last of these take what is outside.
  const NDArray sums = zeros({bins + 2}, type);
  forEachPiece(call.input(0).reshape({-1}), [&](const NDArray& piece, int64_t start) {
    const NDArray places = ops::searchsorted(edges, piece, true).put({piece == edges[-1]}, bins);
    sums.addAt({places}, weights ? asType(narrowed(*weights, 0, start, piece.lengthOf()), type) : NDArray(1));
  });
  const NDArray counts = narrowed(sums, 0, 1, bins);
  return call.newOutput(0).assign(
      call.args<Histogram>().density ? counts / ops::diff(asType(edges, FLOAT64)) / counts.sum() : counts);
}

OpDeclaration histogramOp() {
  return {
      .name = "histogram",
      .doc =
          "The number of x's elements in each bin, or the sum of their weights. A bin has its left edge, and the last "
          "also its right one. NaNs are in none. With `density` the result has an integral of 1. Throws if the edges "
          "decrease.",
      .accuracy = {1, 3, "That holds for each addition, which is in float64."},
      .inputs = {{"x"}, {"edges", kNumbers}, {"weights", kAnyType, Arity::OPTIONAL}},
      .bArgs = {argument("density", &Histogram::density)},
      .shape = declareHistogram,
      .checkValues = [](const Context& call) { checkAscending(call.input(1), "edges"); },
      .composite = histogram,
  };
}

// corrcoef declares only rowvar.
struct Covariance {
  bool rowvar = true;
  double correction = 1;
};

// Returns a row for each variable, in float64, less its mean.
NDArray deviationsOf(const Context& call) {
  const NDArray& x = call.input(0);
  if (x.rankOf() > 2) fail(Status::BAD_RANK, "x must have at most two axes, but has shape ", x.shape());
  const NDArray rows = asType(x.rankOf() < 2                   ? x.reshape({1, x.lengthOf()})
                              : call.args<Covariance>().rowvar ? x
                                                               : x.transpose(),
                              doubleTypeOf(x.dataType()));
  const NDArray centred = rows - rows.mean({1}, true);
  // For doubles and integers, a second mean takes off the rounding error of the first.
  return realFloatTypeOf(x.dataType()) != FLOAT64 ? centred : centred - centred.mean({1}, true);
}

OpDeclaration covarianceOp(const char* name, const char* what, NDArray (*compute)(const Context&)) {
  return {
      .name = name,
      .doc = text(
          "The ", what,
          ", in double precision. Each row of x is a variable, or without `rowvar` each column. One variable gives a "
          "0-d array."),
      .accuracy = {4, 4, "That is for each observation, in ulps of the geometric mean of the two diagonal entries."},
      .inputs = {{"x", kAnyOrComplex}},
      .bArgs = {argument("rowvar", &Covariance::rowvar)},
      .composite = [compute](const Context& call) { return compute(call).squeeze(); },
  };
}

NDArray covariance(const Context& call) {
  const NDArray rows = deviationsOf(call);
  const double divisor = static_cast<double>(rows.sizeAt(1)) - call.args<Covariance>().correction;
  return rows.matmul(conjugated(rows).transpose()) / std::max(divisor, 0.0);
}

// Rows of length 1 cannot overflow.
NDArray correlation(const Context& call) {
  const NDArray rows = deviationsOf(call);
  const NDArray units = rows / ops::reduce_norm2(rows, {1}, true);
  NDArray products = units.matmul(conjugated(units).transpose());
  products = isComplex(products.dataType())
                 ? ops::complex(ops::real(products).clip(-1, 1), ops::imag(products).clip(-1, 1))
                 : products.clip(-1, 1);
  return rows.sizeAt(1) > 0 ? products : products + math::kNaN;
}

struct Interpolation {
  std::optional<double> left;
  std::optional<double> right;
};

NDArray interpolate(const Context& call) {
  const NDArray x = asType(call.input(0), FLOAT64);
  const NDArray xp = asType(call.input(1), FLOAT64);
  const NDArray fp = asType(call.input(2), FLOAT64);
  const auto& [left, right] = call.args<Interpolation>();
  // Segment n starts at point n - 1, and the outer two are flat.
  const NDArray flat = zeros({1}, FLOAT64);
  const NDArray slopes = ops::concat({flat, ops::diff(fp) / oneIfZero(ops::diff(xp)), flat});
  const NDArray first = left ? flat + *left : narrowed(fp, 0, 0, 1);
  const NDArray segments = ops::searchsorted(xp, x, true);
  const NDArray base = ops::concat({first, fp})[segments];
  const NDArray gap = x.clip(xp[0], xp[-1]) - ops::concat({narrowed(xp, 0, 0, 1), xp})[segments];
  const NDArray slope = slopes[segments];
  // An infinite point spoils neither its neighbour nor itself.
  const NDArray inside = ops::select(gap == 0, base, ops::select(ops::isinf(base), base, base + slope * gap));
  return right ? ops::select(x > xp[-1], *right, inside) : inside;
}

OpDeclaration interpOp() {
  return {
      .name = "interp",
      .doc =
          "The values at x, in float64, of the straight lines through the points (xp, fp). Outside them it is left and "
          "right, or the nearest fp. Throws if xp decreases.",
      .accuracy = {8, 8, "The ulp is that of the larger of the two neighbours."},
      .inputs = {{"x"}, {"xp"}, {"fp"}},
      .tArgs = {argument("left", &Interpolation::left), argument("right", &Interpolation::right)},
      .shape =
          [](Context& call) {
            checkVector(call.input(1), "xp");
            if (!call.input(2).isSameShape(call.input(1)))
              fail(Status::BAD_SHAPE, "fp ", call.input(2).shape(), " must have the shape of xp ",
                   call.input(1).shape());
            call.declareOutput(call.input(0).shape(), FLOAT64);
          },
      .checkValues = [](const Context& call) { checkAscending(call.input(1), "xp"); },
      .composite = interpolate,
  };
}

struct Distance {
  double p = 2;
};

void declareDistances(Context& call) {
  const NDArray& a = call.input(0);
  const NDArray& b = call.input(1);
  if (a.rankOf() < 2 || b.rankOf() < 2 || a.sizeAt(-1) != b.sizeAt(-1))
    fail(Status::BAD_SHAPE, "a ", a.shape(), " and b ", b.shape(), " must be matrices with rows of one length");
  checkNotNegative(call.args<Distance>().p, "p");
  const auto batchOf = [](const NDArray& x) { return replaceDims(x.shape(), x.rankOf() - 2, 2, {}); };
  Shape extents = shape::broadcast(batchOf(a), batchOf(b));
  extents.push_back(a.sizeAt(-2));
  extents.push_back(b.sizeAt(-2));
  call.declareOutput(extents, call.promotedType(), 'c');
}

bool suitsTheKernel(const Context& call) {
  const double p = call.args<Distance>().p;
  return (p == 1 || p == 2) && call.input(0).rankOf() == 2 && call.input(1).rankOf() == 2 && !call.input(0).isEmpty();
}

void distances(const Context& call) {
  const NDArray rows = denseAs(call.input(0), FLOAT64);
  const NDArray columns = denseAs(call.input(1).transpose(), FLOAT64);
  const DataType type = call.promotedType() == FLOAT32 ? FLOAT32 : FLOAT64;
  writeDense(call.output(0), type, [&](const NDArray& to) {
    launch({&to}, {&rows, &columns}, [&](const Launch& kernels) {
      const auto run = [&]<class Kernel>() {
        kernels.run(Kernel{{{type},
                            kernels.data<double>(rows),
                            kernels.data<double>(columns),
                            rows.sizeAt(1),
                            to.sizeAt(1),
                            kernels.data(to)}},
                    {to.sizeAt(0), to.sizeAt(1)});
      };
      call.args<Distance>().p == 2 ? run.template operator()<Euclidean>() : run.template operator()<Manhattan>();
    });
  });
}

// It takes a few rows of a at a time, so that without a tape their differences stay in the cache.
NDArray distancesByNorms(const Context& call) {
  constexpr int64_t kElements = 1 << 18;
  const NDArray a = widened(call.input(0));
  const NDArray b = unsqueezed(widened(call.input(1)), oneAxis(call.input(1).rankOf() - 2));
  const int64_t step = std::max<int64_t>(kElements / std::max<int64_t>(b.lengthOf(), 1), 1);
  std::vector<NDArray> parts;
  for (int64_t first = 0; first < a.sizeAt(-2); first += step) {
    const NDArray rows = a.slice({Index::ellipsis(), Slice{first, first + step}, Index::newAxis(), Slice{}});
    parts.push_back(ops::vector_norm(rows - b, call.args<Distance>().p, {-1}));
  }
  return asType(ops::concat(parts, -2), call.promotedType());
}

OpDeclaration cdistOp() {
  return {
      .name = "cdist",
      .doc =
          "The distance in the norm p from each row of a to each row of b. Other axes broadcast. It subtracts the "
          "rows, "
          "so near ones keep their digits, and its gradient keeps all those differences.",
      .accuracy = {24, 24, "For float64 rows in the norms 1 and 2, add half an ulp for each column."},
      .inputs = {{"a", kFloats}, {"b", kFloats}},
      .tArgs = {argument("p", &Distance::p)},
      .promotion = Promotion::FLOAT,
      .shape = declareDistances,
      .kernel = distances,
      .accepts = suitsTheKernel,
      .composite = distancesByNorms,
  };
}

}  // namespace

void declareStatistics(Declarations& family) {
  family.push_back(edgesOp());
  family.push_back(histogramOp());
  family.push_back(covarianceOp("cov", "covariances, with the count less the correction as divisor", covariance));
  family.back().tArgs = {argument("correction", &Covariance::correction)};
  family.push_back(covarianceOp("corrcoef", "coefficients of Pearson's correlation", correlation));
  family.push_back(interpOp());
  family.push_back(cdistOp());
}

}  // namespace tandem::internal
