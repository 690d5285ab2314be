#include <cmath>

#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/records.h"

namespace tandem::testing {
namespace {

using enum DataType;

NDArray matrix(const Shape& extents, const std::vector<double>& values) {
  return NDArrayFactory::create(extents, values);
}

// Small integers, whose products are exact in every dtype and in any order.
NDArray wholeNumbers(const Shape& extents, DataType type, int64_t seed) {
  return ops::random_integers({seed, 0}, -2, 3, extents).cast(type);
}

NDArray bySums(const NDArray& a, const NDArray& b) {
  return ops::reduce_sum(ops::expand_dims(a, {-1}) * ops::expand_dims(b, {-3}), {-2}).cast(a.dataType());
}

::testing::AssertionResult equal(const NDArray& got, const NDArray& wanted) { return identical(got + 0, wanted + 0); }

void productsAreRightInEveryLayout() {
  for (const DataType type : {FLOAT32, FLOAT64, INT32}) {
    for (const auto& [m, k, n] :
         {std::array<int64_t, 3>{33, 70, 19}, {1, 40, 21}, {23, 18, 1}, {1, 90, 1}, {7, 5, 300}}) {
      const NDArray a = wholeNumbers({m, k}, type, 1);
      const NDArray b = wholeNumbers({k, n}, type, 2);
      const NDArray c = wholeNumbers({m, n}, type, 3);
      const NDArray wanted = 3 * bySums(a, b) - 2 * c;
      constexpr Layout kSome[] = {Layout::C, Layout::FORTRAN, Layout::PADDED, Layout::STEPPED};
      for (int i = 0; i < 64; ++i) {
        const NDArray out = inLayout(c, kSome[i / 16]);
        ops::matmul(inLayout(a, kSome[i % 4]), inLayout(b, kSome[i / 4 % 4]), {.alpha = 3, .beta = -2}, out);
        ASSERT_TRUE(equal(out, wanted)) << type << ' ' << m << ' ' << n << ", layouts " << i;
        ASSERT_TRUE(guardsIntact(out));
      }
    }
  }
}

void batchesTakeAnyStrides() {
  for (const int64_t n : {4, 8, 20}) {
    const NDArray x = wholeNumbers({3, n, 5, n}, FLOAT32, 4).permute({0, 2, 1, 3});
    for (const NDArray& other : {ops::matrix_transpose(x), ops::reverse(x, {0, 1}), x.slice({0, 0}), x.slice({1})}) {
      EXPECT_TRUE(equal(ops::matmul(x, other), bySums(x, other))) << n;
      EXPECT_TRUE(equal(ops::matmul(other, x.dup('c')), bySums(other, x))) << n;
    }
  }
  const NDArray many = wholeNumbers({70000, 2, 2}, FLOAT32, 5);
  EXPECT_TRUE(equal(ops::matmul(many, many), bySums(many, many)));
}

void anOutputMayBeAnInputAndSumsMayBeEmpty() {
  const NDArray a = matrix({2, 2}, {1, 2, 3, 4});
  EXPECT_TRUE(holds(ops::matmul(a, a, {.beta = 1}, a), {8, 12, 18, 26}));
  const NDArray single = NDArrayFactory::ones({2, 2});
  EXPECT_TRUE(holds(ops::matmul(matrix({2, 1}, {1, 2}), matrix({1, 2}, {3, 4}), {.beta = 2}, single), {5, 6, 8, 10}));
  const NDArray none = NDArrayFactory::empty({2, 0}, FLOAT64);
  EXPECT_TRUE(holds(ops::matmul(none, none, {.transB = true, .beta = 0.5}, a), {4, 6, 9, 13}));
  const NDArray odd = NDArrayFactory::create<int64_t>({1, 1}, {(1LL << 53) + 1});
  const NDArray noIntegers = NDArrayFactory::zeros({1, 0}, DataType::INT64);
  EXPECT_EQ(ops::matmul(noIntegers, noIntegers, {.transB = true, .beta = -1}, odd).e<int64_t>(), -(1LL << 53) - 1);
  EXPECT_TRUE(holds(ops::matmul(none, none.transpose(), a.assign(kNaN)), {0, 0, 0, 0}));
  for (const int64_t n : {1, 3, 40}) {
    const NDArray out = ops::fill({n, n}, kNaN);
    EXPECT_EQ(ops::matmul(ops::fill({n, 30}, 1.0), ops::fill({30, n}, 1.0), out).e<double>(-1), 30);
    EXPECT_EQ(ops::matmul(ops::fill({n, 30}, 1.0), ops::fill({30}, 1.0), out.slice({0}).assign(kNaN)).e<double>(-1),
              30);
  }
}

void productsKeepTheirPrecision() {
  for (const DataType type : {FLOAT16, BFLOAT16}) {
    const NDArray ones = ops::fill({2, 4096}, 1, type);
    EXPECT_TRUE(holds(ops::matmul(ones, ones, {.transB = true}), {4096, 4096, 4096, 4096}));
    EXPECT_TRUE(holds(ops::einsum("ij,kj,j->", {ones, ones, ones.slice({0})}), {16384}));
  }
  constexpr int64_t kOdd = (int64_t{1} << 31) + 1;
  EXPECT_TRUE(holds(ops::matmul(vectorOf<int64_t>({kOdd, 1}), vectorOf<int64_t>({kOdd, 2})), {kOdd * kOdd + 2}));
  const NDArray fine = ops::fill({20, 20}, 1 + 0x1p-20, FLOAT32);
  EXPECT_TRUE(identical(ops::matmul(fine, ops::eye(20)), fine));
}

// Left to right, the first product alone would be 10^12 elements.
void einsumFindsACheapOrder() {
  const NDArray tall = ops::fill({1000000, 2}, 1.0);
  const NDArray result = ops::einsum("ij,kj,k->i", {tall, tall, tall.slice({Slice{}, 0})});
  EXPECT_EQ(result.e<double>(-1), 2e6);
}

// U diag(s) V^T, with s from 1 down to 1 / condition.
NDArray conditioned(int64_t n, double condition, DataType type, bool symmetric) {
  const auto rotation = [&](int64_t seed) {
    return ops::qr(ops::random_normal({seed, 0}, 0, 1, {n, n}, FLOAT64)).first;
  };
  return ops::matmul(rotation(1) * ops::logspace(0, -std::log10(condition), n, 10, FLOAT64),
                     rotation(symmetric ? 1 : 2), {.transB = true})
      .cast(type);
}

void largeIllConditionedMatricesHaveSmallResiduals() {
  for (const auto& [type, condition] : {std::pair{FLOAT32, 1e4}, {FLOAT64, 1e12}}) {
    const NDArray general = conditioned(140, condition, type, false);
    const NDArray definite = conditioned(140, condition, type, true);
    const NDArray b = wholeNumbers({140, 3}, type, 6);
    const std::pair<const char*, OpCall> calls[] = {
        {"solve", {.inputs = {general, b}, .b = {false}}},
        {"matrix_inverse", {{general}}},
        {"lu", {{general}}},
        {"cholesky", {.inputs = {definite}, .b = {false}}},
        {"qr", {.inputs = {general}, .b = {false}}},
        {"eigh", {{definite.slice({Slice{0, 60}, Slice{0, 60}})}}},
        {"svd", {.inputs = {general.slice({Slice{0, 50}, Slice{0, 30}})}, .b = {false}}}};
    for (const auto& [name, call] : calls)
      EXPECT_TRUE(matches(recordOf(name).evaluate(call), recordOf(name).reference(call))) << name << ' ' << type;
  }
}

void aBadMatrixIsNamedAndNothingIsWritten() {
  const NDArray batch = ops::eye(3).broadcastTo({2, 4, 3, 3}).dup('c');
  batch.p(1, 2, 1, 1, 0);
  const NDArray out = NDArrayFactory::ones({2, 4, 3, 3});
  EXPECT_ERROR(BAD_INPUT, "cholesky: the matrix at [1,2] of the batch is not positive definite",
               ops::cholesky(batch, false, out));
  EXPECT_ERROR(BAD_INPUT, "solve: the matrix at [1,2] of the batch is singular", ops::solve(batch, batch, false, out));
  EXPECT_ERROR(BAD_INPUT, "matrix_inverse: the matrix is singular", ops::matrix_inverse(batch.slice({1, 2})));
  EXPECT_ERROR(BAD_INPUT, "at [2] of the batch is singular",
               ops::triangular_solve(batch.slice({1}), out.slice({0, 0})));
  EXPECT_TRUE(identical(out, NDArrayFactory::ones({2, 4, 3, 3})));
  EXPECT_TRUE(holds(ops::matrix_determinant(batch.slice({1})), {1, 1, 0, 1}));
  const auto [sign, logarithm] = ops::slogdet(matrix({2, 2}, {1, 2, 2, 4}));
  EXPECT_TRUE(holds(sign, {0}));
  EXPECT_TRUE(holds(logarithm, {-kInf}));
}

void rankDeficientSystemsHaveTheShortestSolution() {
  const NDArray a = matrix({3, 2}, {1, 1, 2, 2, 3, 3});
  const NDArray x = ops::lstsq(a, vectorOf({2.0, 4.0, 6.0}));
  for (int i = 0; i < 2; ++i) EXPECT_NEAR(x.e<double>(i), 1, 1e-14);
  EXPECT_NEAR(ops::pinv(a).e<double>(1, 2), 3.0 / 28, 1e-15);
  EXPECT_TRUE(equal(ops::pinv(matrix({2, 2}, {4, 0, 0, 1}), 0.5), matrix({2, 2}, {0.25, 0, 0, 0})));
  EXPECT_TRUE(equal(ops::pinv(a * 0), ops::fill({2, 3}, 0.0)));
  EXPECT_TRUE(holds(
      ops::matrix_determinant(ops::eye(4, {}, 0, FLOAT64) * vectorOf({0x1p900, 0x1p900, 0x1p-900, 0x1p-900})), {1}));
}

// lstsq tries elimination first, which must not change what counts as rank-deficient, or lose accuracy.
void squareLeastSquaresKeepToTheSvd() {
  constexpr int64_t kSide = 60;
  const NDArray b = ops::random_normal({7, 0}, 0, 1, {kSide, 2}, FLOAT64);
  // Wilkinson's matrix is well conditioned, and its last pivot is 2^59.
  const NDArray growing = ops::eye(kSide, {}, 0, FLOAT64) - ops::tril(ops::fill({kSide, kSide}, 1.0), -1);
  growing.slice({Slice{}, -1}).assign(1);
  const std::pair<NDArray, std::optional<double>> systems[] = {{conditioned(kSide, 100, FLOAT64, false), {}},
                                                               {conditioned(kSide, 100, FLOAT64, false), 0.05},
                                                               {conditioned(kSide, 1e7, FLOAT32, false), {}},
                                                               {growing, {}}};
  for (const auto& [a, rtol] : systems) {
    const NDArray sides = b.cast(a.dataType());
    const NDArray wanted = ops::matmul(rtol ? ops::pinv(a, *rtol) : ops::pinv(a), sides);
    const NDArray error = ops::reduce_norm2(ops::lstsq(a, sides, 0, rtol) - wanted) / ops::reduce_norm2(wanted);
    EXPECT_LT(error.e<double>(), a.dataType() == FLOAT64 ? 1e-12 : 1e-5);
  }
}

void whatIsAddedToAProductIsRoundedAsInArithmetic() {
  const NDArray x = matrix({1, 2}, {256, 0});
  EXPECT_TRUE(holds(ops::linear(x.cast(FLOAT16), x.cast(FLOAT16), -70000.0), {-4464}));
  EXPECT_TRUE(holds(ops::linear((x / 256).cast(BFLOAT16), (x / 256).cast(BFLOAT16), 0, -257), {-256}));
  const NDArray ones = NDArrayFactory::ones({2, 1}, BFLOAT16);
  for (const Layout layout : {Layout::C, Layout::STEPPED}) {
    const NDArray out = inLayout(ops::fill({2, 2}, -1.003, FLOAT32), layout);
    EXPECT_TRUE(holds(ops::matmul(ones, ones, {.transB = true, .beta = 1}, out), {0, 0, 0, 0}));
  }
}

void linearNamesWhatIsWrong() {
  const NDArray x = NDArrayFactory::ones({2, 3});
  const NDArray weight = NDArrayFactory::ones({4, 3});
  EXPECT_TRUE(holds(ops::linear(x, weight.slice({0}), -5, 0.5, "relu"), {0.5, 0.5}));
  EXPECT_ERROR(BAD_SHAPE, "linear: x [2,3] has 3 features, but weight [3,4] takes 4",
               ops::linear(x, weight.transpose()));
  EXPECT_ERROR(BAD_RANK, "weight must have one or two axes", ops::linear(x, weight.reshape({2, 2, 3})));
  EXPECT_ERROR(BAD_SHAPE, "bias [3] does not broadcast to the result [2,4]", ops::linear(x, weight, x.slice({0})));
  EXPECT_ERROR(BAD_SHAPE, "residual [2,3] does not broadcast", ops::linear(x, weight, 0, x));
  EXPECT_ERROR(BAD_ARGUMENTS, "linear: takes residual only with bias", ops::linear(x, weight, {}, 1));
  EXPECT_ERROR(BAD_PARAMS, "or silu, not 'tanh'", ops::linear(x, weight, {}, {}, "tanh"));
  EXPECT_ERROR(BAD_DATA_TYPE, "an activation needs floats",
               ops::linear(x.cast(INT8), weight.cast(INT8), {}, {}, "gelu"));
}

void nanSpoilsOnlyItsOwnMatrix() {
  for (const double bad : {kNaN, kInf}) {
    for (const int64_t n : {3, 70}) {
      const NDArray a = (ops::eye(n, {}, 0, FLOAT64) + 0.5).broadcastTo({2, n, n}).dup('c');
      a.p(0, 1, 0, bad);
      for (const char* name : {"svd", "svdvals", "eigh", "eigvalsh", "pinv", "qr", "lu", "matrix_inverse", "slogdet"}) {
        for (const NDArray& result : OpRegistry::get(name).evaluate({a}))
          EXPECT_TRUE(ops::all(ops::isfinite(result.slice({1}))).e<bool>()) << name;
      }
      for (const NDArray& result : {ops::svdvals(a), ops::eigh(a).second, ops::lstsq(a, a)})
        EXPECT_TRUE(ops::all(ops::isnan(result.slice({0}))).e<bool>());
      EXPECT_ERROR(BAD_INPUT, "at [0] of the batch", ops::cholesky(a));
    }
  }
}

void badMatrixShapesAreNamed() {
  const NDArray a = NDArrayFactory::ones({2, 3});
  const auto huge = [&](const Shape& extents) { return a.slice({0, 0}).broadcastTo(extents); };
  EXPECT_ERROR(BAD_SHAPE, "matmul: a [2,3] has 3 columns, but b [2,3] has 2 rows", ops::matmul(a, a));
  EXPECT_ERROR(BAD_RANK, "must both have an axis", ops::matmul(a, 2));
  EXPECT_ERROR(BAD_SHAPE, "batches [2] of a and [3] of b", ops::matmul(huge({2, 1, 1}), huge({3, 1, 1})));
  EXPECT_ERROR(BAD_SHAPE, "limit of 2^31 - 1", ops::matmul(huge({int64_t{1} << 31}), huge({int64_t{1} << 31})));
  EXPECT_ERROR(BAD_SHAPE, "limit of 2^31 - 1", ops::lu(huge({50000, 50000})));
  EXPECT_ERROR(BAD_SHAPE, "limit of 2^31 - 1", ops::svd(huge({50000, 2})));
  EXPECT_ERROR(BAD_SHAPE, "limit of 23000", ops::eigh(huge({30000, 30000})));
  EXPECT_ERROR(BAD_PARAMS, "must be integers", ops::matmul(a.cast(INT8), a.cast(INT8), {.transA = true, .alpha = 0.5}));
  EXPECT_ERROR(BAD_SHAPE, "must be square", ops::solve(a, a));
  EXPECT_ERROR(BAD_SHAPE, "b [3] must have as many rows as a [2,3]", ops::lstsq(a, a.slice({0})));
  EXPECT_ERROR(BAD_SHAPE, "axis 0 of a [2,3] and axis 1 of b", ops::tensordot(a, a, {0}, {1}));
  EXPECT_ERROR(BAD_SHAPE, "must have extent 3", ops::cross(a, a, 0));
  EXPECT_ERROR(BAD_SHAPE, "einsum: 'j' has extent 2 in operand 1 [2,3], but 3", ops::einsum("ij,jk", {a, a}));
  EXPECT_ERROR(BAD_SHAPE, "'i' has extent 3", ops::einsum("ii", {a}));
  EXPECT_ERROR(BAD_ARGUMENTS, "has 2 operands, but got 1", ops::einsum("ij,", {a}));
  EXPECT_ERROR(BAD_ARGUMENTS, "but got 0", ops::einsum("", {}));
  EXPECT_ERROR(BAD_RANK, "but 3 subscripts", ops::einsum("ijk", {a}));
  EXPECT_ERROR(BAD_PARAMS, "no operand has the output's 'z'", ops::einsum("ij->z", {a}));
  EXPECT_ERROR(BAD_PARAMS, "repeats 'i'", ops::einsum("ij->ii", {a}));
  EXPECT_ERROR(BAD_PARAMS, "the output has none", ops::einsum("i...->i", {a}));
  EXPECT_ERROR(BAD_PARAMS, "has '.'", ops::einsum("...i...", {a}));
  EXPECT_ERROR(BAD_PARAMS, "the byte 195", ops::einsum("iä", {a}));
}

}  // namespace

std::vector<Case> matrixCases() {
  return {TND_CASE(productsAreRightInEveryLayout),
          TND_CASE(batchesTakeAnyStrides),
          TND_CASE(anOutputMayBeAnInputAndSumsMayBeEmpty),
          TND_CASE(productsKeepTheirPrecision),
          TND_CASE(einsumFindsACheapOrder),
          TND_CASE(largeIllConditionedMatricesHaveSmallResiduals),
          TND_CASE(aBadMatrixIsNamedAndNothingIsWritten),
          TND_CASE(rankDeficientSystemsHaveTheShortestSolution),
          TND_CASE(squareLeastSquaresKeepToTheSvd),
          TND_CASE(whatIsAddedToAProductIsRoundedAsInArithmetic),
          TND_CASE(linearNamesWhatIsWrong),
          TND_CASE(nanSpoilsOnlyItsOwnMatrix),
          TND_CASE(badMatrixShapesAreNamed)};
}

}  // namespace tandem::testing
