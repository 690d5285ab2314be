// Products, diagonals and decompositions.
#include "common.h"

namespace tandem::dialect {
namespace {

// Returns the two factors of the product, with every transpose applied.
Arrays factorsOf(const NDArray& x, const NDArray& y, bool transX, bool transY, bool transZ) {
  const auto turned = [](const NDArray& a, bool turns) {
    return turns && a.rankOf() > 1 ? ops::matrix_transpose(a) : a;
  };
  return transZ ? Arrays{turned(y, !transY), turned(x, !transX)} : Arrays{turned(x, transX), turned(y, transY)};
}

Arrays factorsOf(const Context& call) {
  return factorsOf(call.input(0), call.input(1), call.iArg(0) != 0, call.iArg(1) != 0, call.iArg(2) != 0);
}

NDArray matmul(const Call& c) {
  const Arrays factors = factorsOf(c[0], c[1], c.flag("transX"), c.flag("transY"), c.flag("transZ"));
  return ops::matmul(factors[0], factors[1], {.alpha = c.real("alpha")});
}

// A composite cannot read the caller's output, so a kernel takes the calls that add beta times that.
void addMatmul(Dialect& d) {
  const std::string signature = "x y | i transX=0 transY=0 transZ=0 | t alpha=1 beta=0";
  d.addGradient("matmul_bp", signature, matmul);
  OpDeclaration& op = d.add("matmul mMul mmul gemm gemv dot", signature, matmul);
  op.accepts = op.readsOut = [](const Context& call) { return call.hasOut(0) && call.tArg(1) != 0; };
  op.shape = [](Context& call) {
    const ShapeInfo product = OpRegistry::get("tandem.matmul").outputShapes(factorsOf(call))[0];
    call.declareOutput(product.extents(), product.dataType());
  };
  op.kernel = [](const Context& call) {
    const Arrays factors = factorsOf(call);
    ops::matmul(factors[0], factors[1], {.alpha = call.tArg(0), .beta = call.tArg(1)}, call.output(0));
  };
}

// The iArgs are a count and that many axes of a, and then the same for b.
NDArray tensorProduct(const Call& c) {
  const Integers given = c.integers("countsAndAxes");
  const int64_t count = given.empty() ? 0 : inRange("the count of axes", given[0], 0, kMaxRank);
  if (std::ssize(given) < 2 * count + 2 || given[count + 1] != count)
    fail(Status::BAD_ARGUMENTS, "needs a count and that many axes, for a and then for b");
  const std::span<const int64_t> all(given);
  return ops::tensordot(c[0], c[1], all.subspan(1, count), all.subspan(count + 2, count));
}

// Returns how far each element of a matrix lies above the diagonal.
NDArray heights(const NDArray& x) { return ops::range(x.sizeAt(-1)) - ops::range(x.sizeAt(-2)).reshape({-1, 1}); }

NDArray withDiagonal(const NDArray& x, const NDArray& diagonal) {
  requireShape("diagonal", diagonal, ops::diagonal(x).shape());
  Integers widths(size_t{2} * diagonal.rankOf(), 0);
  widths.back() = x.sizeAt(-1) - diagonal.sizeAt(-1);
  return ops::select(heights(x) == 0, ops::expand_dims(ops::pad(as(diagonal, x.dataType()), widths), {-2}), x);
}

// A negative count keeps that whole triangle.
NDArray band(const Call& c) {
  const int64_t lower = c.integer(1, "lower"), upper = c.integer(2, "upper");
  const NDArray x = lower < 0 ? c[0] : ops::triu(c[0], -lower);
  return upper < 0 ? x : ops::tril(x, upper);
}

// The results are S, U and V.
OpResults singularValues(const Call& c) {
  if (!c.flag("withVectors")) return ops::svdvals(asFloats(c[0]));
  const auto [u, s, vh] = ops::svd(asFloats(c[0]), c.flag("full"));
  return {s, u, ops::matrix_transpose(vh).dup('c')};
}

}  // namespace

void addMatrices(Dialect& d) {
  addMatmul(d);
  d.addWithGradient("tensormmul tensordot", "a b | i countsAndAxes...", tensorProduct);
  d.add("cross", "a b", [](const Call& c) { return ops::cross(c[0], requireShape("b", c[1], c[0].shape())); });

  d.add("trace", "x", [](const Call& c) { return as(ops::trace(c[0]), c[0].dataType()); });
  d.add("diag MatrixDiag", "x", [](const Call& c) {
    const bool isVector = c[0].rankOf() <= 2 && c[0].squeeze().rankOf() <= 1;
    const Integers shape = isVector ? Integers{c[0].lengthOf()} : extentsOf(c[0]);
    return ops::diag(c[0].reshape({-1})).reshape(joined({shape, shape}));
  });
  d.add("diag_part DiagPart", "x", [](const Call& c) {
    const Integers half = extentsOf(c[0], 0, c[0].rankOf() / 2);
    return ops::diag(requireShape("x", c[0], joined({half, half})).reshape({productOf(half), productOf(half)}))
        .reshape(half);
  });
  d.add("matrix_diag_part", "x", [](const Call& c) { return ops::diagonal(c[0]); });
  d.add("matrix_set_diag MatrixSetDiag", "x diagonal", [](const Call& c) { return withDiagonal(c[0], c[1]); });
  d.add("matrix_diag", "diagonal", [](const Call& c) {
    return withDiagonal(ops::fill(joined({extentsOf(c[0]), {c[0].sizeAt(-1)}}), 0, c[0].dataType()), c[0]);
  });
  d.add("matrix_band_part band_part", "x lowerArray? upperArray? | i lower? upper?", band);
  // A vector is each row of a square matrix.
  d.add("triu", "x | i diagonal=0", [](const Call& c) {
    const NDArray& x = c[0];
    return ops::triu(x.rankOf() == 1 ? x.broadcastTo({x.lengthOf(), x.lengthOf()}) : x, c.integer("diagonal"));
  });
  d.add("triu_bp", "x dOut | i diagonal=0", [](const Call& c) {
    const Shape shape = c[0].rankOf() == 1 ? Shape{c[0].lengthOf(), c[0].lengthOf()} : c[0].shape();
    return ops::triu(requireShape("dOut", c[1], shape), c.integer("diagonal"));
  });

  d.add("cholesky", "x", [](const Call& c) { return ops::cholesky(asFloats(c[0])); });
  d.add("matrix_inverse", "x", [](const Call& c) { return ops::matrix_inverse(asFloats(c[0])); });
  d.add("matrix_determinant", "x", [](const Call& c) { return ops::matrix_determinant(asFloats(c[0])); });
  d.add("log_matrix_determinant", "x", [](const Call& c) { return ops::slogdet(asFloats(c[0])).second; });
  d.add("logdet", "x", [](const Call& c) { return 2 * ops::diagonal(ops::cholesky(asFloats(c[0]))).log().sum({-1}); });
  d.add("lu", "x | i dtypeCode? | -> factors order", [](const Call& c) -> OpResults {
    const auto [factors, order] = ops::lu(asFloats(c[0]));
    return {factors, as(order, c.type("dtypeCode", INT32))};
  });
  d.add("qr", "x | b full=0 | -> q r", [](const Call& c) -> OpResults {
    const auto [q, r] = ops::qr(asFloats(c[0]), c.flag("full"));
    return {q, r};
  });
  d.add("svd", "x | i full withVectors | -> results...", singularValues);
  d.add("solve", "a b | b adjoint=0",
        [](const Call& c) { return ops::solve(asFloats(c[0]), asFloats(c[1]), c.flag("adjoint")); });
  d.add("triangular_solve", "a b | b lower=1 adjoint=0", [](const Call& c) {
    return ops::triangular_solve(asFloats(c[0]), asFloats(c[1]), c.flag("lower"), c.flag("adjoint"));
  });
  d.add("lstsq MatrixSolveLs solve_ls", "a b | t l2=0 | b fast=1",
        [](const Call& c) { return ops::lstsq(asFloats(c[0]), asFloats(c[1]), c.flag("fast") ? c.real("l2") : 0); });
}

}  // namespace tandem::dialect
