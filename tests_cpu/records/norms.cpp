// The records of the norms, the rank, matrix powers and outer products.
#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"
#include "tests_cpu/support/Dense.h"

namespace tandem::testing {
namespace {

constexpr DataTypeSet kTypes{INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

DataType floatTypeOf(const NDArray& x) { return isFloat(x.dataType()) ? x.dataType() : FLOAT64; }
Shape batchOf(const NDArray& x) { return List<int64_t>(std::span(x.shapeInfo() + 1, x.rankOf() - 2)); }

NDArray smallIntegers(const Shape& extents, DataType type, Random& random, int limit) {
  return drawn(extents, type, [&] { return below(random, 2 * limit + 1) - limit; });
}

// Returns a batch that grows with `extents`, followed by the matrices' own shape.
Shape matricesLike(const Shape& extents, int64_t rows, int64_t cols) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  return joined(extents.size() < 2 && length > 0 ? Shape() : Shape{std::min<int64_t>(length, 5)}, {rows, cols});
}

Calls vectorNormCalls(const Shape& extents, DataType type, Random& random) {
  const bool isEmpty = ShapeInfo(BOOL, extents).length() == 0;
  Calls calls;
  for (const double ord : {2.0, 1.0, 3.0, 0.0, kInf, -1.5, -kInf}) {
    if (isEmpty && ord < 0) continue;
    const NDArray x =
        drawn(extents, type, [&] { return (below(random, 2) == 0 ? 1 : -1) * (1 + below(random, 64) / 32.0L); });
    const bool hasAxis = extents.size() > 0 && calls.size() % 2 == 0;
    calls.push_back({.inputs = {x}, .t = {ord}, .i = hasAxis ? Coords{-1} : Coords(), .b = {calls.size() % 3 == 1}});
  }
  return calls;
}

Value normOf(Values x, Value ord) {
  for (Value& value : x) value = std::abs(value);
  if (x.empty()) return 0;
  if (std::isinf(ord)) return ord > 0 ? std::ranges::max(x) : std::ranges::min(x);
  Value sum = 0;
  for (const Value value : x) sum += ord == 0 ? Value(value != 0) : std::pow(value, ord);
  return ord == 0 ? sum : std::pow(sum, 1 / ord);
}

Results vectorNorm(const OpCall& call) {
  const Groups groups(call.inputs[0], call.i);
  Expected expected{groups.shape(call.b[0]), floatTypeOf(call.inputs[0]), {}};
  for (size_t group = 0; group < groups.count(); ++group)
    expected.values.push_back(normOf(groups.values(group), call.t[0]));
  return {within(std::move(expected), "vector_norm", {})};
}

Calls matrixNormCalls(const Shape& extents, DataType type, Random& random) {
  const auto matrices = [&] { return smallIntegers(matricesLike(extents, 4, 3), type, random, 9); };
  Calls calls{{.inputs = {matrices()}}, {.inputs = {matrices()}, .b = {true}, .s = {"nuc"}}};
  for (const double ord : {1.0, -1.0, kInf, -kInf, 2.0}) calls.push_back({.inputs = {matrices()}, .t = {ord}});
  return calls;
}

// The eigenvalues of [0 a; a^T 0] are the singular values of a, their negatives, and zeros.
Values singularValuesOf(const Dense& a) {
  const int64_t size = a.rows() + a.cols();
  const Dense lower(size, size,
                    [&](int64_t i, int64_t j) { return i >= a.cols() && j < a.cols() ? a(i - a.cols(), j) : 0; });
  const Dense all = lower.mirrored().eigenvalues();
  Values values(std::min(a.rows(), a.cols()));
  for (int64_t k = 0; k < std::ssize(values); ++k) values[k] = all(size - 1 - k, 0);
  return values;
}

Values rowSumsOf(const Dense& a) {
  Values sums(a.rows());
  for (int64_t i = 0; i < a.rows() * a.cols(); ++i) sums[i / a.cols()] += std::abs(a(i / a.cols(), i % a.cols()));
  return sums;
}

Results matrixNorm(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const double ord = call.t.empty() ? 0 : call.t[0];
  Expected expected{joined(batchOf(x), call.b.empty() ? Shape() : Shape{1, 1}), floatTypeOf(x), {}};
  for (const Dense& a : Dense::of(x, batchOf(x))) {
    const Values sizes = ord == 0 || ord == 2 ? singularValuesOf(a) : rowSumsOf(std::isinf(ord) ? a : a.transposed());
    expected.values.push_back(ord != 0 ? normOf(sizes, ord * kInf) : call.s.empty() ? a.norm() : normOf(sizes, 1));
  }
  if (ord != 2 && call.s.empty()) return {within(std::move(expected), "matrix_norm", {})};
  expected = within(std::move(expected), "svdvals", {});
  expected.ulps *= sizeOf(expected.type) == 2 ? 2 : x.sizeAt(-2);
  return {expected};
}

// Matrix n of a batch has n % 4 independent rows, which are repeated.
Calls rankCalls(const Shape& extents, DataType type, Random& random) {
  int64_t at = 0;
  const NDArray a = drawn(matricesLike(extents, 6, 4), type, [&]() -> Value {
    const int64_t rank = (at / 24 + 2) % 4;
    const int64_t row = at / 4 % 6;
    return at++ % 4 == row % 3 && row % 3 < rank ? 5 + below(random, 5) : 0;
  });
  return {{.inputs = {a}}, {.inputs = {a}, .t = {1.5}}, {{a, NDArrayFactory::full(batchOf(a), 0.125)}}};
}

Results matrixRank(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Expected expected{batchOf(x), INT64, {}};
  for (const Dense& a : Dense::of(x, batchOf(x))) {
    const Values sizes = singularValuesOf(a);
    const Value cutoff = std::max(sizes[0], 1.0L) * (call.t.empty() ? 1e-9 : call.t[0]);
    expected.values.push_back(std::ranges::count_if(sizes, [&](Value size) { return size > cutoff; }));
  }
  return {expected};
}

// Powers of these are small integers, which every dtype holds exactly.
Calls powerCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const int64_t n : {3, 0, 1, 4})
    calls.push_back({.inputs = {smallIntegers(matricesLike(extents, 3, 3), type, random, 1)}, .i = {n}});
  return calls;
}

Results matrixPower(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Expected expected{x.shape(), x.dataType(), {}};
  for (const Dense& a : Dense::of(x, batchOf(x))) {
    Dense power = Dense::identity(3);
    for (int64_t k = 0; k < call.i[0]; ++k) power = power * a;
    for (int i = 0; i < 9; ++i) expected.values.push_back(power(i / 3, i % 3));
  }
  return {within(std::move(expected), "matrix_power", {})};
}

Calls outerCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t length = std::min<int64_t>(ShapeInfo(BOOL, extents).length(), 9000);
  return {{{smallIntegers({length}, type, random, 9), smallIntegers({5}, type, random, 9)}}};
}

Results outer(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  const Values y = elementsOf(call.inputs[1]);
  return {tabulate({std::ssize(x), std::ssize(y)}, commonType(call), [&](Coords at) { return x[at[0]] * y[at[1]]; })};
}

}  // namespace

std::vector<OpRecord> normRecords() {
  return {
      {.name = "vector_norm",
       .calls = vectorNormCalls,
       .reference = vectorNorm,
       .types = kTypes,
       .sums = true,
       .portable = false},
      {.name = "matrix_norm",
       .calls = matrixNormCalls,
       .reference = matrixNorm,
       .types = kTypes,
       .sums = true,
       .portable = false},
      {"matrix_rank", rankCalls, matrixRank, kTypes},
      {.name = "matrix_power", .calls = powerCalls, .reference = matrixPower, .types = kTypes, .sums = true},
      {"outer", outerCalls, outer, kTypes},
  };
}

}  // namespace tandem::testing
