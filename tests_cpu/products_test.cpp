// The CPU's matrix engine, at every edge of its blocking.
#include <algorithm>
#include <array>
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"

namespace tandem::testing {
namespace {

using enum DataType;

struct Sides {
  int64_t m, k, n;
};

// Each side is on or beside the size of a vector, a tile, a panel, a chain, a section or a thin product's limits.
std::vector<Sides> edgeSides(Random& random) {
  const std::vector<int64_t> edges[] = {
      {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 17, 24, 25, 31, 32, 33, 49, 257},
      {1,   2,   3,   8,   9,   15,  16,  17,   31,   32,   33,   127, 128,
       129, 255, 256, 257, 511, 512, 513, 1026, 2047, 2048, 2049, 4097},
      {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 48, 63, 64, 65, 129, 255, 256, 257, 513}};
  std::vector<Sides> all;
  for (int fixed = 0; fixed < 3; ++fixed) {
    for (const int64_t extent : edges[fixed]) {
      std::array<int64_t, 3> sides{};
      do {
        for (int i = 0; i < 3; ++i) sides[i] = i == fixed ? extent : edges[i][below(random, std::ssize(edges[i]))];
      } while (sides[0] * sides[1] * sides[2] > 400'000 || sides[1] * (sides[0] + sides[2]) > 60'000);
      all.push_back({sides[0], sides[1], sides[2]});
    }
  }
  // Dot products, spans, several thin parts, and several parts of packed rows.
  all.insert(all.end(), {{1, 255, 1},
                         {2, 256, 2},
                         {1, 2177, 1},
                         {3, 4097, 1},
                         {1, 16383, 2},
                         {1, 16384, 1},
                         {2, 16385, 3},
                         {5, 32768, 2},
                         {1, 49153, 1},
                         {1, 33, 4097},
                         {4100, 17, 1},
                         {1057, 3, 17},
                         {529, 514, 17}});
  return all;
}

// Half the time an operand's rows or columns are contiguous, as only then can it be read where it is.
Layout someLayout(Random& random) { return kLayouts[below(random, below(random, 2) == 0 ? 2 : std::ssize(kLayouts))]; }

template <class T>
std::vector<T> valuesOf(const NDArray& x) {
  const NDArray dense = x.cast(dataTypeOf<T>).dup('c');
  const auto* first = static_cast<const T*>(dense.buffer());
  return {first, first + dense.lengthOf()};
}

// `sum(row, column, k)` returns one element.
template <class T, class Sum>
NDArray byLoops(const NDArray& a, const NDArray& b, const Sum& sum) {
  const int64_t k = a.sizeAt(1);
  const std::vector<T> rows = valuesOf<T>(a);
  const std::vector<T> columns = valuesOf<T>(b.transpose());
  std::vector<T> results;
  for (const T* row = rows.data(); row != rows.data() + rows.size(); row += k) {
    for (const T* column = columns.data(); column != columns.data() + columns.size(); column += k)
      results.push_back(sum(row, column, k));
  }
  return NDArrayFactory::create<T>({a.sizeAt(0), b.sizeAt(1)}, results);
}

NDArray exactProduct(const NDArray& a, const NDArray& b) {
  return byLoops<int64_t>(a, b, [](const int64_t* x, const int64_t* y, int64_t k) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < k; ++i) sum += static_cast<uint64_t>(x[i]) * static_cast<uint64_t>(y[i]);
    return static_cast<int64_t>(sum);
  });
}

// The order that docs/matrices.md gives.
template <class T>
T sumInOrder(const T* x, const T* y, int64_t k) {
  if (k <= 128) {
    T sum = 0;
    for (int64_t i = 0; i < k; ++i) sum = std::fma(x[i], y[i], sum);
    return sum;
  }
  const int64_t piece = k > 16384 ? 16384 : k > 512 ? 512 : 128;
  T sum = sumInOrder(x, y, piece);
  for (int64_t i = piece; i < k; i += piece) sum += sumInOrder(x + i, y + i, std::min(piece, k - i));
  return sum;
}

template <class T>
T addLanes(const T* x, const T* y, int64_t k) {
  std::array<T, 128 / sizeof(T)> lanes{};
  for (int64_t i = 0; i < k; ++i) lanes[i % lanes.size()] = std::fma(x[i], y[i], lanes[i % lanes.size()]);
  for (size_t half = lanes.size() / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

// The order for contiguous rows and one vector. A last span that is short has the other.
template <class T>
T sumInLanes(const T* x, const T* y, int64_t k) {
  if (k < 32) return sumInOrder(x, y, k);
  if (k > 2048) {
    const int64_t piece = k > 16384 ? 16384 : 2048;
    T sum = sumInLanes(x, y, piece);
    for (int64_t i = piece; i < k; i += piece) {
      const int64_t count = std::min(piece, k - i);
      sum += piece == 2048 ? addLanes(x + i, y + i, count) : sumInLanes(x + i, y + i, count);
    }
    return sum;
  }
  return addLanes(x, y, k);
}

NDArray orderedProduct(const NDArray& a, const NDArray& b) {
  const bool inLanes = b.sizeAt(1) == 1 && a.strideAt(1) == 1;
  if (a.dataType() == FLOAT64) return byLoops<double>(a, b, inLanes ? sumInLanes<double> : sumInOrder<double>);
  return byLoops<float>(a, b, inLanes ? sumInLanes<float> : sumInOrder<float>);
}

NDArray normal(const Shape& extents, DataType type, int64_t seed) {
  return ops::random_normal({seed, 0}, 0, 1, extents, FLOAT64).cast(type);
}

// Floats hold sums of these exactly. Integers get their whole range, and wrap.
NDArray integers(const Shape& extents, DataType type, int64_t seed) {
  const int64_t limit = isInteger(type) ? int64_t{1} << 62 : 3;
  return ops::random_integers({seed, 0}, type == BOOL ? 0 : -limit, type == BOOL ? 2 : limit, extents).cast(type);
}

void expectProduct(const NDArray& a, const NDArray& b, decltype(&exactProduct) reference, Random& random) {
  const std::array layouts{someLayout(random), someLayout(random), someLayout(random)};
  const NDArray left = inLayout(a, layouts[0]);
  const NDArray right = inLayout(b, layouts[1]);
  const NDArray wanted = reference(left, right).cast(a.dataType());
  SCOPED_TRACE(::testing::Message() << a.dataType() << a.shape() << " by " << b.dataType() << b.shape()
                                    << " in layouts " << static_cast<int>(layouts[0]) << static_cast<int>(layouts[1])
                                    << static_cast<int>(layouts[2]));
  forEachSimdTarget([&] {
    const NDArray out = guarded(wanted.shape(), wanted.dataType(), layouts[2]);
    EXPECT_TRUE(identical(ops::matmul(left, right, out) + 0, wanted + 0));
    EXPECT_TRUE(guardsIntact(out));
  });
}

class ExactProducts : public ::testing::TestWithParam<DataType> {};

TEST_P(ExactProducts, AreRightAtEveryEdge) {
  Random random(static_cast<int>(GetParam()));
  for (const auto& [m, k, n] : edgeSides(random)) {
    const NDArray a = integers({m, k}, GetParam(), 1);
    const NDArray b = integers({k, n}, GetParam(), 2);
    expectProduct(a, b, exactProduct, random);
  }
}

TEST_P(ExactProducts, TakeAnotherTypeAndAddToTheirOutput) {
  Random random(static_cast<int>(GetParam()));
  for (const DataType other : kAllTypes) {
    for (const auto& [m, k, n] : {Sides{3, 5, 4}, {2, 70, 37}, {37, 520, 19}, {2, 16390, 1}}) {
      const NDArray a = ops::random_integers({3, 0}, 0, 2, {m, k}).cast(GetParam());
      const NDArray b = ops::random_integers({4, 0}, 0, 2, {k, n}).cast(other);
      const DataType type = (a.slice({0, 0}) * b.slice({0, 0})).dataType();
      const NDArray before = ops::random_integers({5, 0}, 0, 9, {m, n}).cast(type);
      const NDArray out = inLayout(before, someLayout(random));
      ops::matmul(inLayout(a, someLayout(random)), inLayout(b, someLayout(random)), {.alpha = 2, .beta = 3}, out);
      EXPECT_TRUE(identical(out, (2 * exactProduct(a, b) + 3 * before.cast(INT64)).cast(type))) << other << ' ' << k;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Types, ExactProducts, ::testing::ValuesIn(kAllTypes), ::testing::PrintToStringParamName());

class ProductBits : public ::testing::TestWithParam<DataType> {};

// The reference sees one row and one column at a time, so the bits cannot depend on anything else.
TEST_P(ProductBits, DependOnlyOnARowAndAColumn) {
  Random random(static_cast<int>(GetParam()));
  for (const auto& [m, k, n] : edgeSides(random)) {
    const NDArray a = normal({m, k}, GetParam(), 1);
    const NDArray b = normal({k, n}, GetParam(), 2);
    expectProduct(a, b, orderedProduct, random);
  }
}

TEST_P(ProductBits, AreTheSameForAnyThreadsAndForARowAlone) {
  const NDArray x = normal({2, 45, 1100}, GetParam(), 3);
  const NDArray weights = normal({300, 1100}, GetParam(), 4);
  const NDArray wanted = orderedProduct(x.reshape({90, -1}), weights.transpose()).cast(GetParam());
  const NDArray tall = normal({70000, 6}, GetParam(), 5);
  const NDArray gram = orderedProduct(tall.transpose(), tall).cast(GetParam());
  forEachThreadCount([&] {
    for (const NDArray& b : {weights.transpose(), weights.transpose().dup('c')}) {
      EXPECT_TRUE(identical(ops::matmul(x, b).reshape({90, -1}), wanted));
      for (const int64_t rows : {1, 2, 3, 4, 5, 7, 9, 12, 13, 20, 32, 33})
        EXPECT_TRUE(identical(ops::matmul(x.slice({0, Slice{0, rows}}), b), wanted.slice({Slice{0, rows}}))) << rows;
    }
    for (const NDArray& rows : {weights, weights.dup('f')}) {
      const NDArray vectors = x.slice({0, Slice{0, 3}, Slice{}, Index::newAxis()});
      const NDArray byVector = orderedProduct(rows, vectors.slice({2})).cast(GetParam());
      EXPECT_TRUE(identical(ops::matmul(rows, vectors).slice({2}), byVector));
      EXPECT_TRUE(identical(ops::matmul(rows.slice({7}), vectors.slice({2})), byVector.slice({7})));
    }
    EXPECT_TRUE(identical(ops::matmul(tall, tall, {.transA = true}), gram));
  });
}

INSTANTIATE_TEST_SUITE_P(Types, ProductBits, ::testing::ValuesIn(kFloatTypes), ::testing::PrintToStringParamName());

TEST(Products, KeepSubnormalTermsAndTheSignOfAnUnderflow) {
  forEachSimdTarget([] {
    for (const int64_t rows : {1, 40}) {
      const auto product = [&](double left, double right, DataType type, int64_t k) {
        return ops::matmul(ops::fill({rows, k}, left, type), ops::fill({40, k}, right, type), {.transB = true})
            .slice({-1, -1});
      };
      EXPECT_TRUE(holds(product(0x1p-130, 0x1p100, BFLOAT16, 32), {0x1p-25}));
      EXPECT_TRUE(holds(product(0x1p-66, 0x1p-66, BFLOAT16, 32), {0x1p-127}));
      EXPECT_TRUE(holds(product(-0x1p-100, 0x1p-100, FLOAT32, 37), {-0.0}));
    }
  });
}

TEST(Products, ANanSpoilsOnlyItsOwnRowOrColumn) {
  for (const int64_t m : {2, 5, 41}) {
    const NDArray a = NDArrayFactory::ones({m, 70});
    const NDArray weights = NDArrayFactory::ones({35, 70});
    a.p(1, 0, kNaN);
    weights.p(34, 0, kInf);
    for (const NDArray& b : {weights.transpose(), weights.transpose().dup('c')})
      EXPECT_EQ(ops::count_nonzero(ops::equals(ops::matmul(a, b), 70)).e<int64_t>(), (m - 1) * 34);
  }
}

TEST(Products, NarrowWeightsGiveTheBitsOfWidenedOnes) {
  for (const DataType type : {FLOAT16, BFLOAT16, INT8}) {
    const NDArray weights = (9 * normal({100, 700}, FLOAT32, 1)).cast(type);
    for (const int64_t rows : {1, 10, 50}) {
      const NDArray x = normal({rows, 700}, FLOAT32, 2);
      EXPECT_TRUE(identical(ops::linear(x, weights), orderedProduct(x, weights.transpose()))) << type << rows;
    }
  }
}

TEST(Products, CachedWeightsFollowEveryKindOfWrite) {
  const NDArray x = normal({50, 530}, FLOAT32, 1);
  NDArray weights = normal({70, 530}, FLOAT32, 2);
  // The first call notes the weights, the second caches them, and the third finds them.
  const auto check = [&] {
    const NDArray wanted = orderedProduct(x, weights.transpose());
    for (int call = 0; call < 3; ++call) EXPECT_TRUE(identical(ops::linear(x, weights), wanted)) << call;
  };
  forEachThreadCount([&] { forEachSimdTarget(check); });
  float* raw = nullptr;
  const std::function<void()> writes[] = {
      [&] { weights *= 2; }, [&] { weights.p(69, 529, 5); }, [&] { weights.slice({Slice{}, 3}).assign(1); },
      [&] { ops::matmul(normal({70, 2}, FLOAT32, 3), normal({2, 530}, FLOAT32, 4), weights); },
      [&] { raw = static_cast<float*>(weights.dataBuffer()->map(true)); }, [&] { raw[1] = 7; },
      [&] { raw[2] = 8, weights.dataBuffer()->unmap(); },
      // New weights take the memory of the old, and have been written as often.
      [&] { weights = NDArray(), weights = NDArrayFactory::full({70, 530}, 1.0F); },
      [&] { weights = NDArray(), weights = NDArrayFactory::full({70, 530}, 2.0F); },
      [&] { raw = static_cast<float*>(weights.buffer()); }, [&] { raw[3] = 9; }};
  for (const auto& write : writes) {
    SCOPED_TRACE(&write - writes);
    write();
    check();
  }
}

TEST(Products, LinearHasTheBitsOfItsStepsInFloat32) {
  Random random(1);
  for (const DataType type : {FLOAT32, BFLOAT16}) {
    for (const auto& [m, k, n] : {Sides{1, 9, 3}, {3, 600, 300}, {40, 600, 530}, {300, 20, 2}, {2, 16400, 5}}) {
      const auto draw = [&](const Shape& extents) {
        return inLayout(normal(extents, type, below(random, 1000)), someLayout(random));
      };
      const NDArray x = draw({2, m, k});
      const NDArray weight = draw({n, k});
      const NDArray bias = draw({n});
      const NDArray residual = draw({2, m, n});
      const NDArray sums = ops::matmul(x.cast(FLOAT32), weight.cast(FLOAT32), {.transB = true}) + bias;
      const std::pair<const char*, NDArray> activated[] = {{"none", sums},
                                                           {"relu", ops::relu(sums)},
                                                           {"gelu", ops::gelu(sums)},
                                                           {"gelu_tanh", ops::gelu(sums, true)},
                                                           {"silu", ops::silu(sums)}};
      for (const auto& [name, wanted] : activated) {
        const NDArray out = guarded(wanted.shape(), type, someLayout(random));
        EXPECT_TRUE(identical(ops::linear(x, weight, bias, {}, name, out), wanted.cast(type))) << name << ' ' << m;
        EXPECT_TRUE(identical(ops::linear(x, weight, bias, residual, name, out), (wanted + residual).cast(type)))
            << name << ' ' << m;
        EXPECT_TRUE(guardsIntact(out));
      }
    }
  }
}

}  // namespace
}  // namespace tandem::testing
