// The exponential of a matrix, by scaling and squaring around a Taylor polynomial, in double precision.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/matrices.h>

#include <array>

#include "ops/declarable/common.h"
#include "ops/declarable/linearAlgebra.h"

namespace tandem::internal {
namespace {

using ops::matmul;

// The polynomial has four blocks of five terms, and one more. Up to this norm its remainder is below a rounding error.
constexpr int kBlock = 5;
constexpr int kDegree = 4 * kBlock;
constexpr double kReach = 1.4;

NDArray normsOf(const NDArray& a) { return ops::reduce_max(ops::reduce_norm1(a, {-2}, true), {-1}, true); }

// The polynomial without its constant term, by Paterson and Stockmeyer's scheme: Horner's rule in the fifth power, with
// polynomials for coefficients.
NDArray taylorPolynomial(const std::array<NDArray, kBlock + 1>& powers) {
  std::array<double, kDegree + 1> coefficients{1};
  for (int k = 1; k <= kDegree; ++k) coefficients[k] = coefficients[k - 1] / k;
  NDArray sum = powers[kBlock] * coefficients[kDegree];
  for (int k = kDegree - 1; k > 0; --k) {
    sum += powers[k % kBlock] * coefficients[k];
    if (k % kBlock == 0) sum = matmul(sum, powers[kBlock]);
  }
  return sum;
}

// Squares the identity plus `rest`. Beside a large element, a small one is halved until adding 1 would lose it. So each
// 1 is kept apart for as long as its element of the diagonal is near it.
NDArray squared(NDArray rest, const NDArray& times) {
  const NDArray identity = identityLike(rest);
  NDArray ones = ops::ones_as(asColumn(diagonalOf(rest)), DataType::FLOAT64);
  for (int done = 0, most = ops::reduce_max(times).e<int>(); done < most; ++done) {
    const NDArray joins = ones * (times > done) * (ops::abs(asColumn(diagonalOf(rest))) > 0.5);
    ones -= joins;
    diagonalOf(rest) += joins.reshape(diagonalOf(rest).shape());
    const NDArray weights = ones + transposed(ones);
    rest = ops::select(times > done, matmul(rest, rest) + ops::select(weights > 0, rest, 0) * weights, rest);
  }
  return rest + identity * ones;
}

// Multiplies element [i, j] by 2^(exponents[j] - exponents[i]), in steps that are finite.
NDArray rescaled(const NDArray& a, const NDArray& exponents) {
  const NDArray gaps = ops::clip(transposed(exponents) - exponents, -3000, 3000);
  const NDArray third = ops::rint(gaps / 3);
  return a * ops::exp2(third) * ops::exp2(third) * ops::exp2(gaps - 2 * third);
}

// Returns the exponents that make each row of a huge matrix as large as its column (Osborne's balancing, for all rows
// at once), or nothing if none is huge. Halving it as it is would take its small elements out of range.
std::optional<NDArray> balancingOf(const NDArray& a) {
  const NDArray isHuge = normsOf(a) > 0x1p100;
  if (!ops::any(isHuge)) return {};
  const NDArray sizes = ops::select(identityLike(a) != 0, -math::kInfinity, ops::log2(ops::abs(a)));
  const NDArray exponents = ops::zeros_as(asColumn(diagonalOf(sizes)));
  for (int step = 0; step < 64; ++step) {
    const NDArray now = sizes + transposed(exponents) - exponents;
    const NDArray gaps = ops::reduce_max(now, {-1}, true) - transposed(ops::reduce_max(now, {-2}, true));
    exponents += ops::select(isHuge && ops::isfinite(gaps), gaps / 4, 0);
  }
  return ops::rint(exponents);
}

NDArray exponentialOf(const NDArray& a) {
  // The small factor keeps the norm finite.
  const NDArray halvings = ops::maximum(ops::ceil(ops::log2(normsOf(a * 0x1p-32) / kReach)) + 32, 0);
  std::array<NDArray, kBlock + 1> powers{identityLike(a), a * ops::exp2(-halvings)};
  for (int k = 2; k <= kBlock; ++k) powers[k] = matmul(powers[k - 1], powers[1]);
  // Each squaring loses accuracy. The norms of powers bound the remainder too, and may need fewer (Al-Mohy and Higham).
  const NDArray growth = ops::maximum(ops::pow(normsOf(powers[4]), 0.25), ops::pow(normsOf(powers[5]), 0.2));
  const NDArray saved = ops::clip(ops::floor(ops::log2(kReach / growth)), 0, ops::minimum(halvings, 100));
  for (int k = 1; k <= kBlock; ++k) powers[k] *= ops::exp2(saved * k);
  return squared(taylorPolynomial(powers), halvings - saved);
}

void matrixExp(const Context& call) {
  const NDArray given = asType(call.input(0), doubleTypeOf(call.promotedType()));
  const NDArray isFinite = ops::all(ops::isfinite(given), {-2, -1}, true);
  const NDArray a = ops::select(isFinite, given, 0);
  const std::optional<NDArray> exponents = balancingOf(a);
  const NDArray result = exponents ? rescaled(exponentialOf(rescaled(a, *exponents)), -*exponents) : exponentialOf(a);
  call.output(0).assign(result * ops::select(isFinite, 1.0, math::kNaN));
}

// It is the upper right block of the exponential of [[a^H, g], [0, a^H]], which is linear in g.
void matrixExpBackward(const Context& call, Backward& grads) {
  const NDArray& a = call.input(0);
  if (a.isEmpty()) return grads.give(0, 0);
  const NDArray g = asType(grads.dOut(0), doubleTypeOf(call.promotedType()));
  const NDArray unit = oneIfZero(normsOf(ops::stop_gradient(g)));
  const NDArray both =
      ops::concat({ops::concat({adjoint(a), g / unit}, -1), ops::concat({ops::zeros_as(g), adjoint(a)}, -1)}, -2);
  const int64_t n = a.sizeAt(-1);
  grads.give(0, ops::matrix_exp(both).slice({Index::ellipsis(), Slice{0, n}, Slice{n}}) * unit);
}

}  // namespace

void declareMatrixExponential(Declarations& family) {
  family.push_back({
      .name = "matrix_exp",
      .aliases = {"expm"},
      .doc = "The exponential of each square matrix. One that is not finite gives NaN.",
      .accuracy =
          {1, 8,
           "That is in ulps of the result's norm, times 1 plus the norm of a, for a well-conditioned exponential."},
      .inputs = {{"a", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            checkHasMatrices(call.input(0), "a", true);
            call.declareOutput(call.input(0).shape(), call.promotedType(), 'c');
          },
      .kernel = matrixExp,
      .gradient = {matrixExpBackward, Keep::INPUTS},
  });
}

}  // namespace tandem::internal
