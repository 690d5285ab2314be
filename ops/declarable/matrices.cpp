// Products of vectors and matrices.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/copying.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/solvers.h>
#include <tandem/ops/specialForms.h>

#include <bit>
#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/explicitGradient.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/matrices.h"
#include "ops/launchers/products.h"
#include "ops/launchers/reductions.h"

namespace tandem::internal {
namespace {

struct Matmul {
  int64_t transA = 0;
  int64_t transB = 0;
  double alpha = 1;
  bool allowTf32 = false;
  double beta = 0;
};

// matmul's operands as matrices: transposed if asked, and a vector as a row of a or a column of b.
struct MatmulOperands {
  explicit MatmulOperands(const Context& call) : a(call.input(0)), b(call.input(1)) {
    const auto& args = call.args<Matmul>();
    if (a.rankOf() == 0 || b.rankOf() == 0)
      fail(Status::BAD_RANK, "a ", a.shape(), " and b ", b.shape(), " must both have an axis");
    const int rank = std::max({a.rankOf(), b.rankOf(), 2});
    dropped[rank - 2] = a.rankOf() == 1;
    dropped[rank - 1] = b.rankOf() == 1;
    if (a.rankOf() == 1 || args.transA != 0) a = a.rankOf() == 1 ? asRow(a) : transposed(a);
    if (b.rankOf() == 1 || args.transB != 0) b = b.rankOf() == 1 ? asColumn(b) : transposed(b);
  }

  NDArray a;
  NDArray b;
  /// The axes of the product that the result does not have.
  AxisSet dropped;
};

void declareProduct(Context& call) {
  const auto& args = call.args<Matmul>();
  for (const auto& [flag, name] : {std::pair(args.transA, "transA"), std::pair(args.transB, "transB")}) {
    if (flag != 0 && flag != 1) fail(Status::BAD_PARAMS, name, " must be 0 or 1, not ", flag);
  }
  const auto [a, b, dropped] = MatmulOperands(call);
  if (a.sizeAt(-1) != b.sizeAt(-2)) {
    fail(Status::BAD_SHAPE, args.transA != 0 ? "transposed a " : "a ", call.input(0).shape(), " has ", a.sizeAt(-1),
         " columns, but ", args.transB != 0 ? "transposed b " : "b ", call.input(1).shape(), " has ", b.sizeAt(-2),
         " rows");
  }
  checkBlasExtent(std::max({a.sizeAt(-2), a.sizeAt(-1), b.sizeAt(-1)}) * (isComplex(call.promotedType()) ? 2 : 1));
  for (const double factor : {args.alpha, args.beta}) {
    if (!isInexact(call.promotedType()) && !(factor == std::trunc(factor) && std::abs(factor) < 0x1p53))
      fail(Status::BAD_PARAMS, "alpha and beta must be integers below 2^53 for ", call.promotedType(), ", but one is ",
           factor);
  }
  const auto isColumnMajor = [](const NDArray& x) {
    return x.rankOf() == 2 && x.isContiguous('f') && !x.isContiguous('c');
  };
  call.declareOutput(reducedShape(batchOf(a, b, {a.sizeAt(-2), b.sizeAt(-1)}), dropped, false), call.promotedType(),
                     isColumnMajor(a) && isColumnMajor(b) ? 'f' : 'c');
}

void matmul(const Context& call) {
  const auto& args = call.args<Matmul>();
  const auto [a, b, dropped] = MatmulOperands(call);
  const NDArray out = dropped.none() ? call.output(0) : unsqueezed(call.output(0), dropped);
  const Epilogue scales{args.alpha, call.hasOut(0) ? args.beta : 0, args.allowTf32};
  const DataType type = call.promotedType();
  // alpha and beta are floats for all narrower dtypes.
  const auto fitsFloat = [](double factor) { return factor == 0 || std::isnormal(static_cast<float>(factor)); };
  if (!isInexact(type) || partTypeOf(type) == DataType::FLOAT64 || (fitsFloat(scales.alpha) && fitsFloat(scales.beta)))
    return multiplyInto(a, b, type, out, scales);
  const NDArray wide = out.cast(doubleTypeOf(type));
  multiplyInto(a, b, wide.dataType(), wide, scales);
  launchCopy(wide, type, out);
}

void matmulBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Matmul>();
  const MatmulOperands operands(call);
  const NDArray g = unsqueezed(grads.dOut(0), operands.dropped);
  const ops::MatmulOptions scaled{.alpha = args.alpha, .allowTf32 = args.allowTf32};
  const auto give = [&](int input, bool wasTransposed, const NDArray& gradient) {
    if (call.input(input).rankOf() == 1)
      return grads.give(input, squeezed(gradient, oneAxis(gradient.rankOf() - 2 + input)));
    grads.give(input, wasTransposed ? transposed(gradient) : gradient);
  };
  if (grads.needs(0)) give(0, args.transA != 0, ops::matmul(g, transposed(conjugated(operands.b)), scaled));
  if (!grads.needs(1)) return;
  // With one b, the sum over the batch is part of the product.
  const bool mergesBatch = operands.b.rankOf() == 2 && !g.isEmpty() && !operands.a.isEmpty();
  const auto rows = [&](const NDArray& x) { return mergesBatch ? x.reshape({-1, x.sizeAt(-1)}) : x; };
  give(1, args.transB != 0, ops::matmul(transposed(rows(conjugated(operands.a))), rows(g), scaled));
}

OpDeclaration matmulOp() {
  return {
      .name = "matmul",
      .aliases = {"mmul"},
      .doc =
          "alpha a b, plus beta times what a given output held. Batches broadcast, and either operand may be a vector. "
          "16-bit floats accumulate in float32, and integers are exact and wrap.",
      .accuracy = kProductAccuracy,
      .inputs = {{"a", kAnyOrComplex}, {"b", kAnyOrComplex}},
      .tArgs = {argument("alpha", &Matmul::alpha), argument("beta", &Matmul::beta)},
      .iArgs = {argument("transA", &Matmul::transA), argument("transB", &Matmul::transB)},
      .bArgs = {argument("allowTf32", &Matmul::allowTf32)},
      .promotion = Promotion::COMMON,
      .convertsTypes = true,
      .readsOut = [](const Context& call) { return call.args<Matmul>().beta != 0; },
      .shape = declareProduct,
      .kernel = matmul,
      .gradient = {matmulBackward, Keep::OTHER_INPUTS},
  };
}

struct Tensordot {
  List<int64_t> axes;
};

// a with its free axes and then its summed ones, and b the other way round.
struct TensordotOperands {
  explicit TensordotOperands(const Context& call) {
    const List<int64_t> given = call.args<Tensordot>().axes;
    const int rankOfA = call.input(0).rankOf();
    const int rankOfB = call.input(1).rankOf();
    if (given.size() > 1 && given.size() % 2 != 0)
      fail(Status::BAD_ARGUMENTS, "takes a count, or as many axes of b as of a, but got ", given.size(), " iArgs");
    const int64_t count = given.size() > 1 ? std::ssize(given) / 2 : given.empty() ? 2 : given[0];
    if (count < 0 || count > std::min(rankOfA, rankOfB)) {
      fail(Status::BAD_PARAMS, "a ", call.input(0).shape(), " and b ", call.input(1).shape(), " do not have ", count,
           " axes to sum over");
    }
    Shape ofA;
    Shape ofB;
    for (int64_t i = 0; i < count; ++i) {
      ofA.push_back(given.size() > 1 ? given[i] : i - count);
      ofB.push_back(given.size() > 1 ? given[count + i] : i);
      if (call.input(0).sizeAt(ofA[i]) == call.input(1).sizeAt(ofB[i])) continue;
      fail(Status::BAD_SHAPE, "axis ", ofA[i], " of a ", call.input(0).shape(), " and axis ", ofB[i], " of b ",
           call.input(1).shape(), " differ in extent");
    }
    free = rankOfA - static_cast<int>(count);
    a = call.input(0).permute(replaceDims(ofA, 0, 0, others(ofA, rankOfA)));
    b = call.input(1).permute(replaceDims(others(ofB, rankOfB), 0, 0, ofB));
    extents = replaceDims(b.shape(), 0, static_cast<int>(count), List<int64_t>(extentsOf(a).first(free)));
  }

  static Shape others(const Shape& axes, int rank) { return listOf(allAxes(rank) & ~axisSet(axes, rank)); }

  NDArray a;
  NDArray b;
  int free;
  Shape extents;
};

void tensordot(const Context& call, const NDArray& out) {
  const TensordotOperands operands(call);
  const int64_t rows = ShapeInfo(out.dataType(), List<int64_t>(extentsOf(out).first(operands.free))).length();
  const int64_t cols = out.lengthOf() / rows;
  const int64_t summed = operands.a.lengthOf() / rows;
  writeDense(out, out.dataType(), [&](const NDArray& to) {
    ops::matmul(operands.a.reshape({rows, summed}), operands.b.reshape({summed, cols}), to.reshape({rows, cols}));
  });
}

OpDeclaration tensordotOp() {
  return {
      .name = "tensordot",
      .doc =
          "The sums of products over pairs of axes. `axes` lists those of a, and then as many of b. One number is a "
          "count of a's last axes and b's first, and none means 2.",
      .accuracy = kProductAccuracy,
      .inputs = {{"a", kAnyOrComplex}, {"b", kAnyOrComplex}},
      .iArgs = {argument("axes", &Tensordot::axes)},
      .promotion = Promotion::COMMON,
      .shape = [](Context& call) { call.declareOutput(TensordotOperands(call).extents, call.promotedType(), 'c'); },
      .kernel = intoOutput<tensordot>,
      .composite = intoNewOutput<tensordot>,
  };
}

struct AlongAxis {
  Axis axis = -1;
};

// Returns the axis along which both inputs have one extent, as a negative number.
int sharedAxis(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& y = call.input(1);
  const Axis given = call.args<AlongAxis>().axis;
  const int rank = std::max(x.rankOf(), y.rankOf());
  const int axis = given.of(rank) - rank;
  if (-axis > std::min(x.rankOf(), y.rankOf()) || x.sizeAt(axis) != y.sizeAt(axis))
    fail(Status::BAD_SHAPE, "x ", x.shape(), " and y ", y.shape(), " must have one extent on axis ", given.value);
  return axis;
}

// Returns vecdot's result, or its gradient, with the summed axis in place.
NDArray withSummedAxis(const Context& call, const NDArray& result) {
  return unsqueezed(result, oneAxis(sharedAxis(call) + result.rankOf() + 1));
}

void declareVecdot(Context& call) {
  const int axis = sharedAxis(call);
  const Shape extents = call.broadcastShape(0, 2);
  // This throws if broadcasting two views describes more elements than any array can have.
  std::ignore = ShapeInfo(call.promotedType(), extents);
  call.declareOutput(replaceDims(extents, axis + static_cast<int>(extents.size()), 1, {}), call.promotedType());
}

void vecdot(const Context& call) {
  const DataType type = call.promotedType();
  const NDArray out = withSummedAxis(call, call.output(0));
  if (!isComplex(type)) return sumProductsInto(call.broadcastShape(0, 2), call.input(0), call.input(1), type, out);
  sumInto(pairsOf(conjugated(call.input(0)) * call.input(1)), partTypeOf(type), pairsOf(out));
}

void vecdotBackward(const Context& call, Backward& grads) {
  const NDArray g = withSummedAxis(call, grads.dOut(0));
  if (!isComplex(g.dataType())) return giveProductGradients(call, grads, g);
  if (grads.needs(0)) grads.give(0, ops::conj(g) * call.input(1));
  if (grads.needs(1)) grads.give(1, g * call.input(0));
}

OpDeclaration vecdotOp() {
  return {
      .name = "vecdot",
      .doc = "The sums of conj(x) * y along the axis. The other axes broadcast.",
      .accuracy = {2, 4, kUlpOfAbsoluteSum},
      .inputs = {{"x", kNumbersOrComplex}, {"y", kNumbersOrComplex}},
      .iArgs = {argument("axis", &AlongAxis::axis)},
      .promotion = Promotion::COMMON,
      .convertsTypes = true,
      .shape = declareVecdot,
      .kernel = vecdot,
      .gradient = {vecdotBackward, Keep::OTHER_INPUTS},
  };
}

NDArray cross(const Context& call) {
  const int axis = sharedAxis(call);
  const auto component = [&](const NDArray& x, int i) { return narrowed(x, x.rankOf() + axis, i % 3, 1); };
  const NDArray x = widened(call.input(0));
  const NDArray y = widened(call.input(1));
  NDArray out = call.newOutput(0);
  for (int i = 0; i < 3; ++i)
    ops::subtract(component(x, i + 1) * component(y, i + 2), component(x, i + 2) * component(y, i + 1),
                  component(out, i));
  return out;
}

OpDeclaration crossOp() {
  return {
      .name = "cross",
      .doc = "The cross products of the vectors of 3 elements that lie along the axis.",
      .accuracy = {2, 2, "The ulp is that of the sum of the two products' absolute values."},
      .inputs = {{"x", kNumbersOrComplex}, {"y", kNumbersOrComplex}},
      .iArgs = {argument("axis", &AlongAxis::axis)},
      .promotion = Promotion::COMMON,
      .shape =
          [](Context& call) {
            if (call.input(0).sizeAt(sharedAxis(call)) != 3)
              fail(Status::BAD_SHAPE, "axis ", call.args<AlongAxis>().axis.value, " of x ", call.input(0).shape(),
                   " must have extent 3");
            declareBroadcast(call);
          },
      .composite = cross,
  };
}

void outer(const Context& call, const NDArray& out) { ops::multiply(asColumn(call.input(0)), call.input(1), out); }

OpDeclaration outerOp() {
  return {
      .name = "outer",
      .doc = "The matrix of the products x[i] * y[j] of two vectors.",
      .inputs = {{"x", kAnyOrComplex}, {"y", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            const NDArray& y = call.input(1);
            if (x.rankOf() != 1 || y.rankOf() != 1)
              fail(Status::BAD_RANK, "takes two vectors, not shapes ", x.shape(), " and ", y.shape());
            call.declareOutput({x.lengthOf(), y.lengthOf()}, call.promotedType(), 'c');
          },
      .kernel = intoOutput<outer>,
      .composite = intoNewOutput<outer>,
  };
}

struct MatrixPower {
  int64_t n = 0;
};

// Squares once for each bit of the exponent, from the highest down.
NDArray matrixPower(const Context& call) {
  const NDArray& a = call.input(0);
  const int64_t n = call.args<MatrixPower>().n;
  checkHasMatrices(a, "a", true);
  if (n == 0) return ops::assign(a, ops::eye(a.sizeAt(-1), {}, 0, a.dataType()));
  const NDArray base = n < 0 ? ops::matrix_inverse(a) : a;
  const uint64_t exponent = n < 0 ? 0 - static_cast<uint64_t>(n) : n;
  NDArray result = n == 1 ? a.dup() : base;
  for (uint64_t bit = std::bit_floor(exponent) / 2; bit != 0; bit /= 2) {
    result = ops::matmul(result, result);
    if ((exponent & bit) != 0) result = ops::matmul(result, base);
  }
  return result;
}

OpDeclaration matrixPowerOp() {
  return {
      .name = "matrix_power",
      .doc =
          "The nth power of each square matrix. A negative n takes powers of the inverse, and throws if a matrix is "
          "singular.",
      .accuracy = {1, 1, "That is for each term of each product, as in matmul."},
      .inputs = {{"a", kAnyOrComplex}},
      .iArgs = {argument("n", &MatrixPower::n).required()},
      .composite = matrixPower,
  };
}

struct Diagonal {
  int64_t offset = 0;
};

NDArray diagonal(const Context& call) {
  checkHasMatrices(call.input(0), "x");
  return diagonalOf(call.input(0), call.args<Diagonal>().offset);
}

}  // namespace

void declareMatrices(Declarations& family) {
  family.push_back(matmulOp());
  family.push_back(explicitGradientOf(family.back(), kProductAccuracy));
  family.back().signatures = {"a b dOut | transA transB allowTf32 alpha beta"};
  family.push_back(tensordotOp());
  family.push_back(vecdotOp());
  family.push_back(crossOp());
  family.push_back(outerOp());
  family.push_back(matrixPowerOp());
  family.push_back({
      .name = "diagonal",
      .doc = "A view of each matrix's diagonal, `offset` above the main one.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("offset", &Diagonal::offset)},
      .composite = diagonal,
  });
  family.push_back({
      .name = "trace",
      .doc = "The sum of each matrix's diagonal, `offset` above the main one. It widens as reduce_sum does.",
      .accuracy = {2, 4, kUlpOfAbsoluteSum},
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("offset", &Diagonal::offset)},
      .composite = [](const Context& call) { return ops::reduce_sum(diagonal(call), {-1}); },
  });
  family.push_back({
      .name = "matrix_transpose",
      .doc = "A view with the last two axes exchanged.",
      .inputs = {{"x", kAnyOrComplex}},
      .composite =
          [](const Context& call) {
            checkHasMatrices(call.input(0), "x");
            return transposed(call.input(0));
          },
  });
}

}  // namespace tandem::internal
