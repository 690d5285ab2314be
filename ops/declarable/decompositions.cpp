// The orthogonal decompositions and what follows from them. They run on the host.
#include <tandem/ops/all.h>

#include <cmath>

#include "array/fail.h"
#include "blas/factorings.h"
#include "ops/building/building.h"
#include "ops/building/stacks.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/helpers/cpu/blasThreads.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;
using blas::Stack;

int64_t shorterSide(const NDArray& a) { return std::min(a.sizeAt(-2), a.sizeAt(-1)); }

void setToIdentity(const NDArray& x) { x.assign(ops::eye(x.sizeAt(-2), x.sizeAt(-1), 0, x.dataType())); }

// Gives `run` parts of the batch of `a` and of each output that is not null, and their statuses.
void decompose(
    const NDArray& a, List<const NDArray*> outputs,
    const std::function<void(const blas::Routines&, const Stack&, const std::array<Stack, 3>&, int32_t*)>& run) {
  const NDArray statuses = NDArrayFactory::zeros(batchOf(a), INT32);
  ArrayPointers written(outputs.begin(), outputs.end());
  written.insert(written.end(), {&a, &statuses});
  onCurrentSide(listOf(written), {&a, &statuses}, [&](const Side& side) {
    const Stack whole = stackOf(side, a);
    std::array<Stack, 3> results{};
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i] != nullptr) results[i] = stackOf(side, *outputs[i]);
    }
    auto* const first = side.at<int32_t>(statuses);
    shareMatrices(whole.count, 16 * workOfCube(whole.rows, whole.cols, whole.shorter()),
                  [&](const blas::Routines& library, int64_t begin, int64_t end) {
                    std::array<Stack, 3> parts = results;
                    for (Stack& part : parts) part = part.part(begin, end);
                    run(library, whole.part(begin, end), parts, first + begin);
                  });
  });
  refuseWhere(statuses, "has a decomposition that does not converge");
}

void declareMatrices(Context& context, int64_t rows, int64_t cols) {
  if (rows > 0 && cols > blas::kMaxExtent / rows)
    fail(Status::BAD_SHAPE, "a factor of ", rows, " by ", cols, " is above LAPACK's limit of 2^31 - 1 elements");
  context.declareOutput(batchOf(context.input(0), {rows, cols}), context.promotedType(), 'c');
}

void checkSpectrum(const NDArray& a, bool square) {
  checkMatrices(a, "a", square);
  if (shorterSide(a) > blas::kMaxSpectrum)
    fail(Status::BAD_SHAPE, "both sides of a ", a.shape(), " are above LAPACK's limit of ", blas::kMaxSpectrum);
}

template <bool kSquare>
void valuesShape(Context& context) {
  const NDArray& a = context.input(0);
  checkSpectrum(a, kSquare);
  context.declareOutput(batchOf(a, {shorterSide(a)}), context.promotedType(), 'c');
}

void qrShape(Context& context) {
  const NDArray& a = context.input(0);
  checkMatrices(a, "a", false);
  const int64_t inner = context.bArg(0) ? a.sizeAt(-2) : shorterSide(a);
  declareMatrices(context, a.sizeAt(-2), inner);
  declareMatrices(context, inner, a.sizeAt(-1));
}

void qr(const Context& context) {
  if (context.input(0).isEmpty()) return setToIdentity(context.output(0));
  const NDArray a = workingCopy(context.input(0));
  const NDArray q = columnMajor(context.output(0).shape(), a.dataType());
  decompose(a, {&q}, [](const blas::Routines& library, const Stack& part, const auto& results, int32_t*) {
    library.qr(part, results[0]);
  });
  context.output(0).assign(q);
  ops::triu(narrowed(a, a.rankOf() - 2, 0, q.sizeAt(-1)), 0, context.output(1));
}

enum class Vectors : uint8_t { NONE, REDUCED, FULL };

// Of matrices that have elements.
struct Svd {
  Svd(const NDArray& given, Vectors vectors) {
    const NDArray a = workingCopy(given);
    const int64_t rows = a.sizeAt(-2);
    const int64_t cols = a.sizeAt(-1);
    const bool isFull = vectors == Vectors::FULL;
    const NDArray values = columnMajor(batchOf(a, {shorterSide(a), 1}), a.dataType());
    s = withoutAxes(values, oneAxis(a.rankOf() - 1));
    u = columnMajor(batchOf(a, {rows, isFull ? rows : shorterSide(a)}), a.dataType());
    vh = columnMajor(batchOf(a, {isFull ? cols : shorterSide(a), cols}), a.dataType());
    decompose(a, {vectors == Vectors::NONE ? nullptr : &u, &values, vectors == Vectors::NONE ? nullptr : &vh},
              [](const blas::Routines& library, const Stack& part, const auto& results, int32_t* statuses) {
                library.svd(part, results[0], results[1], results[2], statuses);
              });
  }

  NDArray u, s, vh;
};

void svdShape(Context& context) {
  const NDArray& a = context.input(0);
  checkSpectrum(a, false);
  declareMatrices(context, a.sizeAt(-2), context.bArg(0) ? a.sizeAt(-2) : shorterSide(a));
  valuesShape<false>(context);
  declareMatrices(context, context.bArg(0) ? a.sizeAt(-1) : shorterSide(a), a.sizeAt(-1));
}

void svd(const Context& context) {
  if (context.input(0).isEmpty()) {
    setToIdentity(context.output(0));
    return setToIdentity(context.output(2));
  }
  const auto [u, s, vh] = Svd(context.input(0), context.bArg(0) ? Vectors::FULL : Vectors::REDUCED);
  context.output(0).assign(u);
  context.output(1).assign(s);
  context.output(2).assign(vh);
}

void eigh(const Context& context) {
  const NDArray a = workingCopy(context.input(0));
  const NDArray values = columnMajor(batchOf(a, {a.sizeAt(-1), 1}), a.dataType());
  const bool vectors = context.outputCount() > 1;
  decompose(a, {&values},
            [&](const blas::Routines& library, const Stack& part, const auto& results, int32_t* statuses) {
              library.eigh(part, results[0], vectors, statuses);
            });
  asColumn(context.output(0)).assign(values);
  if (vectors) context.output(1).assign(a);
}

void checkNotNegative(const Context& context) {
  for (const double value : context.tArgs()) {
    if (!(value >= 0)) fail(Status::BAD_PARAMS, "l2 and rtol must not be negative, but one is ", value);
  }
}

// Matrices in float64, each multiplied by a power of two if it is so large or small that its SVD could leave the range.
struct InRange {
  explicit InRange(const NDArray& given) : values(inType(given, FLOAT64)) {
    if (given.dataType() != FLOAT64) return;
    const auto found = rangeScalesOf(given, oneAxis(given.rankOf() - 2) | oneAxis(given.rankOf() - 1), true);
    if (found) values = given * *(scales = found);
  }

  NDArray values;
  std::optional<NDArray> scales;
};

// out = V f(S) U^T b, where f inverts the values that count, damped by l2. A null b is the identity.
// In float32 the SVD's own error would grow with the rows, and hide values that count.
void applyPseudoInverse(const Context& context, const NDArray* b, double l2, int rtolIndex, const NDArray& out) {
  if (context.input(0).isEmpty()) {
    out.assign(0);
    return;
  }
  const InRange a(context.input(0));
  const std::optional<InRange> sides = b != nullptr ? std::optional<InRange>(*b) : std::nullopt;
  const auto [u, s, vh] = Svd(a.values, Vectors::REDUCED);
  const NDArray counts = countingValues(context, rtolIndex, a.values, u, s, vh);
  const NDArray damping = a.scales ? l2 * *a.scales / asColumn(s) * *a.scales : l2 / asColumn(s);
  const NDArray inverses = ops::select(asColumn(counts), 1 / (asColumn(s) + damping), 0);
  NDArray x = ops::matmul(turned(vh), inverses * (sides ? ops::matmul(turned(u), sides->values) : turned(u)));
  if (const std::optional<NDArray> ofSides = sides ? sides->scales : std::nullopt; a.scales || ofSides) {
    // The ratio of the scales may be out of range itself, so its root is applied twice.
    const NDArray root = ops::sqrt(a.scales.value_or(1.0)) / ops::sqrt(ofSides.value_or(1.0));
    x = x * root * root;
  }
  out.assign(x);
}

OpDeclaration onHost(OpDeclaration op, List<const char*> inputs, void (*helper)(const Context&)) {
  op = linearAlgebraOp(std::move(op), inputs, helper);
  op.cuda = nullptr;
  return op;
}

}  // namespace

std::vector<OpDeclaration> decompositionOps() {
  const OpArgument<double> rtol{.name = "rtol", .arity = Arity::OPTIONAL};
  return {

      withGradient(
          onHost(
              {.name = "qr",
               .doc = "q with orthonormal columns and an upper triangular r, whose product is a. With fullMatrices q "
                      "is square.",
               .outputs = {"q", "r"},
               .bArgs = {{"fullMatrices", false}},
               .shape = qrShape},
              {"a"}, qr),
          gradients::qr()),
      withGradient(
          onHost({.name = "svd",
                  .doc = "a as u diag(s) vh, with s from the greatest down. With fullMatrices u and vh are square.",
                  .outputs = {"u", "s", "vh"},
                  .bArgs = {{"fullMatrices", true}},
                  .shape = svdShape},
                 {"a"}, svd),
          gradients::svd()),
      withGradient(onHost({.name = "svdvals", .doc = "The singular values alone.", .shape = valuesShape<false>}, {"a"},
                          [](const Context& call) { call.output(0).assign(Svd(call.input(0), Vectors::NONE).s); }),
                   gradients::svd()),
      withGradient(
          onHost(
              {.name = "eigh",
               .doc = "The eigenvalues of a symmetric a from the least up, and its eigenvectors as columns. It reads "
                      "the lower triangle.",
               .outputs = {"values", "vectors"},
               .shape =
                   [](Context& call) {
                     valuesShape<true>(call);
                     declareMatrices(call, call.input(0).sizeAt(-1), call.input(0).sizeAt(-1));
                   }},
              {"a"}, eigh),
          gradients::eigh()),
      withGradient(
          onHost({.name = "eigvalsh", .doc = "The eigenvalues alone.", .shape = valuesShape<true>}, {"a"}, eigh),
          gradients::eigh()),
      withGradient(
          onHost({.name = "pinv",
                  .doc = "The pseudo-inverse. Singular values up to rtol times the greatest count as 0. Without rtol, "
                         "those do that rounding errors could account for.",
                  .tArgs = {rtol},
                  .shape =
                      [](Context& call) {
                        checkSpectrum(call.input(0), false);
                        checkNotNegative(call);
                        declareMatrices(call, call.input(0).sizeAt(-1), call.input(0).sizeAt(-2));
                      }},
                 {"a"}, [](const Context& call) { applyPseudoInverse(call, nullptr, 0, 0, call.output(0)); }),
          gradients::pinv()),
      withGradient(onHost({.name = "lstsq",
                           .doc = "The shortest x that minimises |a x - b|^2 + l2 |x|^2, by SVD. rtol is as in pinv.",
                           .tArgs = {{"l2", 0.0}, rtol},
                           .shape =
                               [](Context& call) {
                                 checkSpectrum(call.input(0), false);
                                 checkNotNegative(call);
                                 declareSolution(call);
                               }},
                          {"a", "b"},
                          [](const Context& call) {
                            const NDArray b = sidesOf(call.input(1));
                            applyPseudoInverse(call, &b, call.tArg(0), 1, solutionOf(call));
                          }),
                   gradients::lstsq()),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;
using internal::callForPair;

std::pair<NDArray, NDArray> qr(const NDArray& a, bool fullMatrices, Out q, Out r) {
  return callForPair(builtIn<"qr">(), {&a}, {.b = {fullMatrices}}, q, r);
}
std::tuple<NDArray, NDArray, NDArray> svd(const NDArray& a, bool fullMatrices, Out u, Out s, Out vh) {
  const auto results = internal::callForAll(builtIn<"svd">(), {&a}, {.b = {fullMatrices}}, {u, s, vh});
  return {results[0], results[1], results[2]};
}
NDArray svdvals(const NDArray& a, Out out) { return call(builtIn<"svdvals">(), {&a}, {}, out); }
std::pair<NDArray, NDArray> eigh(const NDArray& a, Out values, Out vectors) {
  return callForPair(builtIn<"eigh">(), {&a}, {}, values, vectors);
}
NDArray eigvalsh(const NDArray& a, Out out) { return call(builtIn<"eigvalsh">(), {&a}, {}, out); }
NDArray pinv(const NDArray& a, std::optional<double> rtol, Out out) {
  return call(builtIn<"pinv">(), {&a}, {.t = internal::listOf(rtol)}, out);
}
NDArray lstsq(const NDArray& a, const NDArray& b, double l2, std::optional<double> rtol, Out out) {
  const double arguments[] = {l2, rtol.value_or(0)};
  return call(builtIn<"lstsq">(), {&a, &b}, {.t = std::span(arguments, rtol ? 2 : 1)}, out);
}

}  // namespace ops
}  // namespace tandem
