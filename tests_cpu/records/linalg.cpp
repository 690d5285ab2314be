// Factors are not unique, so these records check residuals and orthogonality, against the declared bound times the
// longer side and the norms of the terms.
#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"
#include "tests_cpu/support/Dense.h"

namespace tandem::testing {
namespace {

enum class Kind : uint8_t { SQUARE, DEFINITE, TALL, WIDE };

// Well conditioned, with a dominant entry in each row. A square one needs pivoting.
NDArray matricesLike(const Shape& extents, Kind kind, DataType type, Random& random) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  const int64_t n = extents.size() == 0 ? 1 : extents[extents.size() - 1] % 7 + (length > 0 ? 1 : 0);
  const Shape batch = extents.size() < 2 && length < 1000 ? Shape()
                      : extents.size() == 3               ? Shape{extents[0], std::min<int64_t>(extents[1], 3)}
                                                          : Shape{length > 10000 ? 120 : 3};
  const int64_t rows = n + (kind == Kind::TALL ? 3 : 0);
  const int64_t cols = n + (kind == Kind::WIDE ? 2 : 0);
  int64_t place = 0;
  return drawn(joined(batch, {rows, cols}), type, [&] {
    const int64_t i = place / cols % rows;
    const int64_t j = place++ % cols;
    const Value small = isFloat(type) ? std::uniform_real_distribution(-1.0, 1.0)(random) : below(random, 3) - 1;
    const bool dominant = kind == Kind::SQUARE ? (i + 1) % n == j : i == j;
    return dominant ? (small + (n + 2) * (1 + i / 2.0L)) / (isFloat(type) ? n + 2 : 1)
                    : small / (isFloat(type) ? n + 2 : 1);
  });
}

Shape batchOf(const NDArray& x) { return List<int64_t>(std::span(x.shapeInfo() + 1, x.rankOf() - 2)); }

// One matrix of each input and each output. A vector is a column, and a number is 1 by 1.
class Problem {
 public:
  Problem(const OpCall& asked, std::vector<Dense> given, long double bound)
      : call(asked),
        in(given.begin(), given.begin() + std::ssize(asked.inputs)),
        out(given.begin() + std::ssize(asked.inputs), given.end()),
        bound_(bound) {}

  void near(const Dense& got, const Dense& wanted, long double scale, const char* what) {
    const long double residual = (got - wanted).norm();
    if (verdict && !(residual <= bound_ * scale))
      verdict = ::testing::AssertionFailure() << what << " is off by " << residual << ", above " << bound_ * scale;
  }
  void same(const Dense& got, const Dense& wanted, const char* what) { near(got, wanted, 0, what); }
  void solves(const Dense& a, const Dense& x, const Dense& b) { near(a * x, b, a.norm() * x.norm() + b.norm(), "a x"); }
  void orthonormal(const Dense& q) {
    near(q.transposed() * q, Dense::identity(q.cols()), std::sqrt(q.cols()), "q^T q");
  }

  const OpCall& call;
  const std::vector<Dense> in;
  const std::vector<Dense> out;
  ::testing::AssertionResult verdict = ::testing::AssertionSuccess();

 private:
  long double bound_;
};

Dense diagonalMatrix(const Dense& values, int64_t rows, int64_t cols) {
  return {rows, cols, [&](int64_t i, int64_t j) { return i == j ? values(i, 0) : 0; }};
}

Dense number(long double value) {
  return {1, 1, [=](int64_t, int64_t) { return value; }};
}

void cholesky(Problem& p) {
  const Dense a = (p.call.b[0] ? p.in[0].transposed() : p.in[0]).mirrored();
  const Dense factor = p.call.b[0] ? p.out[0].transposed() : p.out[0];
  p.same(factor, factor.lower(), "the other triangle");
  p.near(factor * factor.transposed(), a, a.norm(), "L L^T");
}

void lu(Problem& p) {
  const Dense& a = p.in[0];
  const int64_t k = std::min(a.rows(), a.cols());
  const Dense lower(a.rows(), k, [&](int64_t i, int64_t j) { return i > j ? p.out[0](i, j) : i == j ? 1 : 0; });
  const Dense upper(k, a.cols(), [&](int64_t i, int64_t j) { return i <= j ? p.out[0](i, j) : 0; });
  const Dense order(a.rows(), a.rows(), [&](int64_t i, int64_t j) { return p.out[1](i, 0) == j ? 1 : 0; });
  p.same(order.transposed() * order, Dense::identity(a.rows()), "the permutation");
  p.same(lower, {a.rows(), k, [&](int64_t i, int64_t j) { return std::clamp(lower(i, j), -1.0L, 1.0L); }},
         "a multiplier");
  p.near(lower * upper, order * a, lower.norm() * upper.norm(), "L U");
}

void triangularSolve(Problem& p) {
  Dense a = p.call.b[0] ? p.in[0].lower() : p.in[0].upper();
  for (int64_t i = 0; i < a.rows() && p.call.b[2]; ++i) a(i, i) = 1;
  p.solves(p.call.b[1] ? a.transposed() : a, p.out[0], p.in[1]);
}

void determinant(Problem& p) {
  const long double wanted = p.in[0].determinant();
  if (p.out.size() == 1) return p.near(p.out[0], number(wanted), std::abs(wanted), "the determinant");
  p.same(p.out[0], number(wanted < 0 ? -1 : 1), "the sign");
  const long double logarithm = std::log(std::abs(wanted));
  p.near(p.out[1], number(logarithm), 1 + std::abs(logarithm), "the logarithm");
}

void qr(Problem& p) {
  p.orthonormal(p.out[0]);
  p.same(p.out[1], p.out[1].upper(), "r's lower triangle");
  p.near(p.out[0] * p.out[1], p.in[0], p.in[0].norm(), "q r");
}

// The singular values are the upper eigenvalues of [0 a; a^T 0].
void svd(Problem& p) {
  const Dense& a = p.in[0];
  const int64_t size = a.rows() + a.cols();
  const Dense both =
      Dense(size, size, [&](int64_t i, int64_t j) { return i >= a.cols() && j < a.cols() ? a(i - a.cols(), j) : 0; })
          .mirrored()
          .eigenvalues();
  const Dense& s = p.out[p.out.size() / 2];
  p.near(s, {s.rows(), 1, [&](int64_t i, int64_t) { return both(size - 1 - i, 0); }}, a.norm(), "s");
  if (p.out.size() == 1) return;
  p.orthonormal(p.out[0]);
  p.orthonormal(p.out[2].transposed());
  p.near(p.out[0] * diagonalMatrix(s, p.out[0].cols(), p.out[2].rows()) * p.out[2], a, a.norm(), "u s vh");
}

void eigh(Problem& p) {
  const Dense a = p.in[0].mirrored();
  p.near(p.out[0], a.eigenvalues(), a.norm(), "the values");
  if (p.out.size() == 1) return;
  p.orthonormal(p.out[1]);
  p.near(a * p.out[1], p.out[1] * diagonalMatrix(p.out[0], a.rows(), a.rows()), a.norm(), "a v");
}

// Penrose's four conditions.
void pinv(Problem& p) {
  const Dense& a = p.in[0];
  const Dense& x = p.out[0];
  const long double condition = a.norm() * x.norm();
  p.near(a * x * a, a, condition * a.norm(), "a x a");
  p.near(x * a * x, x, condition * x.norm(), "x a x");
  for (const Dense& projection : {a * x, x * a}) p.near(projection, projection.transposed(), condition, "a projection");
}

// The normal equations.
void lstsq(Problem& p) {
  const Dense& a = p.in[0];
  const Dense normal = a.transposed() * a - Dense::identity(a.cols()) * -p.call.t[0];
  p.near(normal * p.out[0], a.transposed() * p.in[1], normal.norm() * p.out[0].norm() + a.norm() * p.in[1].norm(),
         "a^T b");
}

// The last extents of each output, from those of a and the columns of b.
using Tails = std::vector<Shape> (*)(const OpCall&, int64_t rows, int64_t cols);

struct Variant {
  Kind kind;
  std::vector<bool> b{};
  std::vector<double> t{};
};

OpRecord record(const std::string& name, const std::vector<Variant>& variants, Tails tails, void (*check)(Problem&)) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    Calls made;
    for (const Variant& variant : variants) {
      const NDArray a = matricesLike(extents, variant.kind, type, random);
      made.push_back({.inputs = {a}, .t = variant.t, .b = variant.b});
      if (OpRegistry::get(name).declaration().inputs.back().name != "b") continue;
      const Shape sides[] = {
          joined(batchOf(a), {a.sizeAt(-2), 2}), {a.sizeAt(-2)}, joined(joined({2}, batchOf(a)), {a.sizeAt(-2), 3})};
      made.back().inputs.push_back(drawn(sides[(made.size() - 1) % 3], type, [&] { return below(random, 9) - 4; }));
    }
    return made;
  };
  const auto reference = [=](const OpCall& call) {
    const NDArray& a = call.inputs[0];
    const NDArray& last = call.inputs.back();
    const Shape batch = last.rankOf() < 2 ? batchOf(a) : shape::broadcast(batchOf(a), batchOf(last));
    const DataType type = isFloat(a.dataType()) ? a.dataType() : FLOAT64;
    Results results;
    for (const Shape& tail : tails(call, a.sizeAt(-2), a.sizeAt(-1)))
      results.push_back({joined(batch, tail), name == "lu" && !results.empty() ? INT64 : type, {}});
    const long double epsilon = type == FLOAT64   ? 0x1p-52
                                : type == FLOAT32 ? 0x1p-23
                                : type == FLOAT16 ? 0x1p-10
                                                  : 0x1p-7;
    const long double bound =
        epsilon * within(results[0], name, {}).ulps * (sizeOf(type) == 2 ? 2 : std::max(a.sizeAt(-1), a.sizeAt(-2)));
    std::vector<std::vector<Dense>> inputs(call.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = Dense::of(call.inputs[i], batch, call.inputs[i].rankOf() == 1);
    results[0].property = [=](const std::vector<NDArray>& got) {
      std::vector<std::vector<Dense>> all = inputs;
      for (const NDArray& output : got) {
        const size_t rank = output.rankOf() - batch.size();
        all.push_back(
            Dense::of(rank == 0 ? output.slice({Index::ellipsis(), Index::newAxis()}) : output, batch, rank < 2));
      }
      for (size_t n = 0; n < all[0].size(); ++n) {
        std::vector<Dense> given;
        given.reserve(all.size());
        for (const std::vector<Dense>& matrices : all) given.push_back(matrices[n]);
        Problem problem(call, given, bound);
        check(problem);
        if (!problem.verdict) return problem.verdict << " in matrix " << n;
      }
      return ::testing::AssertionSuccess();
    };
    return results;
  };
  return {name, calls, reference, {INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64}, true, false, false};
}

using Shapes = std::vector<Shape>;

Shapes inverseTail(const OpCall& /*call*/, int64_t m, int64_t n) { return {{n, m}}; }
Shapes valuesTail(const OpCall& /*call*/, int64_t m, int64_t n) { return {{std::min(m, n)}}; }
Shapes solutionTail(const OpCall& call, int64_t /*m*/, int64_t n) {
  return {call.inputs[1].rankOf() == 1 ? Shape{n} : Shape{n, call.inputs[1].sizeAt(-1)}};
}

}  // namespace

std::vector<OpRecord> linalgRecords() {
  using enum Kind;
  const std::vector<Variant> anyShape{{SQUARE}, {TALL}, {WIDE}};
  const std::vector<Variant> reducedOrFull{
      {TALL, {false}}, {WIDE, {false}}, {TALL, {true}}, {WIDE, {true}}, {SQUARE, {true}}};
  return {
      record("cholesky", {{DEFINITE, {false}}, {DEFINITE, {true}}}, inverseTail, cholesky),
      record(
          "lu", anyShape, [](const OpCall&, int64_t m, int64_t n) { return Shapes{{m, n}, {m}}; }, lu),
      record("solve", {{SQUARE, {false}}, {SQUARE, {true}}, {SQUARE, {false}}}, solutionTail,
             [](Problem& p) { p.solves(p.call.b[0] ? p.in[0].transposed() : p.in[0], p.out[0], p.in[1]); }),
      record("triangular_solve",
             {{DEFINITE, {true, false, false}},
              {DEFINITE, {false, false, true}},
              {DEFINITE, {true, true, false}},
              {DEFINITE, {false, true, false}}},
             solutionTail, triangularSolve),
      record("matrix_inverse", {{SQUARE}}, inverseTail,
             [](Problem& p) { p.solves(p.in[0], p.out[0], Dense::identity(p.in[0].rows())); }),
      record(
          "matrix_determinant", {{SQUARE}}, [](const OpCall&, int64_t, int64_t) { return Shapes(1); }, determinant),
      record(
          "slogdet", {{SQUARE}}, [](const OpCall&, int64_t, int64_t) { return Shapes(2); }, determinant),
      record(
          "qr", reducedOrFull,
          [](const OpCall& call, int64_t m, int64_t n) {
            const int64_t k = call.b[0] ? m : std::min(m, n);
            return Shapes{{m, k}, {k, n}};
          },
          qr),
      record(
          "svd", reducedOrFull,
          [](const OpCall& call, int64_t m, int64_t n) {
            const int64_t k = std::min(m, n);
            return Shapes{{m, call.b[0] ? m : k}, {k}, {call.b[0] ? n : k, n}};
          },
          svd),
      record("svdvals", anyShape, valuesTail, svd),
      record(
          "eigh", {{DEFINITE}}, [](const OpCall&, int64_t, int64_t n) { return Shapes{{n}, {n, n}}; }, eigh),
      record("eigvalsh", {{DEFINITE}}, valuesTail, eigh),
      record("pinv", anyShape, inverseTail, pinv),
      record("lstsq", {{TALL, {}, {0}}, {WIDE, {}, {0}}, {TALL, {}, {0.5}}}, solutionTail, lstsq),
  };
}

}  // namespace tandem::testing
