// What depends on the card, on CUDA's instructions or on its libraries.
#include <bit>
#include <cmath>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

TEST(Hardware, NansKeepTheirSignsThroughCopiesCastsAndSignOps) {
  for (const DataType type : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    // Dense lines take the vector kernels, and strided ones the others.
    for (const int64_t step : {1, 2}) {
      const NDArray x = NDArrayFactory::empty({2, 32}, type).slice({Slice{}, Slice{.step = step}});
      x.assign(vectorOf({kNaN, -kNaN}).reshape({2, 1}));
      const auto negatives = [&](const std::function<NDArray()>& compute) {
        SCOPED_TRACE(std::string(nameOf(type)));
        const NDArray result = onDevice(compute);
        EXPECT_TRUE(ops::all(ops::isnan(result)).e<bool>());
        return ops::reduce_mean(onDevice([&] { return ops::signbit(result); }), {1});
      };
      EXPECT_TRUE(holds(negatives([&] { return NDArray(x); }), {0, 1})) << type;
      EXPECT_TRUE(holds(negatives([&] { return -x; }), {1, 0})) << type;
      EXPECT_TRUE(holds(negatives([&] { return ops::abs(x); }), {0, 0})) << type;
      EXPECT_TRUE(holds(negatives([&] { return ops::copysign(x, -1); }), {1, 1})) << type;
      EXPECT_TRUE(holds(negatives([&] { return ops::copysign(x, -x); }), {1, 0})) << type;
      EXPECT_TRUE(holds(negatives([&] { return ops::select(ops::isnan(x), x, 0); }), {0, 1})) << type;
      for (const DataType other : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64})
        EXPECT_TRUE(holds(negatives([&] { return x.cast(other); }), {0, 1})) << type << " to " << other;
    }
  }
}

// A device converts with instructions that the emulator does not run.
TEST(Hardware, Every16BitFloatAndEveryTieConvertsAsOnTheCpu) {
  std::vector<float> values;
  for (uint32_t high = 0; high < 1U << 20; high += isEmulated() ? 37 : 1) {
    for (const uint32_t low : {0U, 1U, 0xfffU}) values.push_back(std::bit_cast<float>(high << 12 | low));
  }
  values.resize(values.size() / 8 * 8);
  const NDArray wide = NDArrayFactory::create<float>({std::ssize(values)}, values);
  for (const DataType type : {FLOAT16, BFLOAT16}) {
    const NDArray every(counting({1 << 16}, UINT16).dataBuffer(), ShapeInfo(type, {1 << 16}));
    for (const auto& [from, to] : {std::pair(wide, type),
                                   {every, FLOAT32},
                                   {every.slice({Slice{1}}), FLOAT32},
                                   {wide.slice({Slice{1}}), type}}) {
      const NDArray result = onDevice([&] { return from.cast(to); });
      EXPECT_TRUE(identical(result, from.cast(to)));
      EXPECT_TRUE(identical(ops::signbit(result), ops::signbit(from)));
    }
  }
}

TEST(Hardware, FloatSumsHaveTheSameBitsOnASmallAndALargeCard) {
  if (LaunchContext::deviceCount() < 2) GTEST_SKIP() << "it needs two devices; the emulator's have 2 and 132 SMs";
  // Terms of every size that cancel leave only the roundings, so any change of order shows.
  const NDArray half = ops::exp(ops::random_normal({1, 0}, 0, 20, {150, 1024}, FLOAT64)).cast(FLOAT32).cast(FLOAT64);
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const NDArray tame = ops::minimum(half, 1e30);
    const NDArray x = ops::concat({tame, -ops::reverse(tame)}, 0).cast(type);
    const NDArray ones = NDArrayFactory::ones({300, 1}, type);
    const std::function<NDArray()> sums[] = {
        [&] { return ops::reduce_sum(x); },
        [&] { return ops::reduce_sum(x.reshape({-1, 4}), {0}); },
        [&] { return ops::reduce_mean(x); },
        [&] { return ops::cumsum(x); },
        [&] { return ops::multiply_bp(ones, NDArrayFactory::ones({1024}, type), x).second; },
    };
    for (const auto& sum : sums)
      EXPECT_TRUE(identical(on(LaunchContext::cuda(0), sum), on(LaunchContext::cuda(1), sum)));
  }
}

// One matrix goes to cuSOLVER, and many small ones to cuBLAS.
TEST(Hardware, ASingularMatrixIsNamedAndHasDeterminantZero) {
  for (const auto& [count, n] : {std::pair<int64_t, int64_t>{1, 3}, {5, 3}, {5, 40}, {2, 150}}) {
    for (const DataType type : {FLOAT32, FLOAT64}) {
      for (const int64_t column : {int64_t{0}, n / 2, n - 1}) {
        const NDArray a = ops::random_uniform({1, 0}, 0, 0.01, {count, n, n}, type) + ops::eye(n, {}, 0, type);
        a.slice({-1, Slice{}, column}).assign(0);
        const std::string place = "at [" + std::to_string(count - 1) + "] of the batch is singular";
        EXPECT_ERROR(BAD_INPUT, place, onDevice([&] { return ops::matrix_inverse(a); }));
        const NDArray determinants = onDevice([&] { return ops::matrix_determinant(a); });
        EXPECT_TRUE(holds(determinants.slice({-1}), {0}));
        EXPECT_EQ(ops::count_nonzero(determinants).e<int64_t>(), count - 1);
        const auto [sign, logarithm] = onDevice([&] { return ops::slogdet(a); });
        EXPECT_TRUE(holds(sign.slice({-1}), {0}) && holds(logarithm.slice({-1}), {-kInf}));
      }
    }
  }
}

// One matrix, many small ones and a few large ones each go to other routines.
TEST(Hardware, DecompositionsOfEveryShapeRebuildTheirMatrices) {
  for (const Shape& extents :
       {Shape{1, 9, 4}, Shape{1, 4, 9}, Shape{6, 7, 3}, Shape{6, 3, 7}, Shape{2, 40, 35}, Shape{2, 35, 40}}) {
    for (const DataType type : {FLOAT32, FLOAT64}) {
      const double tolerance = type == FLOAT32 ? 1e-4 : 1e-12;
      const auto isNear = [&](const NDArray& x, const NDArray& y) {
        return ops::reduce_max(ops::abs(x - y)).e<double>() < tolerance;
      };
      const auto isOrthonormal = [&](const NDArray& q) {
        return isNear(ops::matmul(q.swapaxes(-1, -2), q), ops::eye(q.sizeAt(-1), {}, 0, type));
      };
      const NDArray a = ops::random_uniform({1, 0}, -1, 1, extents, type);
      // The emulator's batched routines do not converge for this one.
      a.p(0, 0);
      const int64_t k = std::min(extents[1], extents[2]);
      for (const bool isFull : {false, true}) {
        const auto [q, r] = onDevice([&] { return ops::qr(a, isFull); });
        EXPECT_TRUE(isNear(ops::matmul(q, r), a) && isOrthonormal(q));
        const auto [u, s, vh] = onDevice([&] { return ops::svd(a, isFull); });
        const NDArray scaled = u.slice({Slice{}, Slice{}, Slice{0, k}}) * ops::expand_dims(s, {1});
        EXPECT_TRUE(isNear(ops::matmul(scaled, vh.slice({Slice{}, Slice{0, k}})), a));
        EXPECT_TRUE(isOrthonormal(u) && isOrthonormal(vh.swapaxes(-1, -2)) && isNear(s, ops::svdvals(a)));
      }
      const NDArray square = a.slice({Slice{}, Slice{0, k}, Slice{0, k}});
      const auto [values, vectors] = onDevice([&] { return ops::eigh(square); });
      const NDArray symmetric = ops::tril(square) + ops::tril(square, -1).swapaxes(-1, -2);
      EXPECT_TRUE(isNear(ops::matmul(symmetric, vectors), vectors * ops::expand_dims(values, {1})));
      EXPECT_TRUE(isOrthonormal(vectors) && isNear(values, ops::eigvalsh(square)));
    }
  }
}

TEST(Hardware, AHugeTinyOrNanMatrixSpoilsNoOther) {
  for (const int64_t n : {3, 33}) {
    const NDArray sizes = vectorOf({0x1p120F, 0x1p-140F, NAN, 1.0F}).reshape({4, 1});
    const NDArray wanted = counting({n}, FLOAT32, 1) * sizes;
    const NDArray a = ops::expand_dims(wanted, {1}) * ops::eye(n);
    for (const NDArray& values :
         {onDevice([&] { return ops::eigvalsh(a); }), ops::reverse(onDevice([&] { return ops::svdvals(a); }), {1})})
      EXPECT_TRUE(ops::all(ops::isclose(values, wanted, 1e-5, 0, true)).e<bool>()) << values;
    EXPECT_TRUE(holds(ops::all(ops::isnan(onDevice([&] { return ops::eigh(a).second; })), {1, 2}), {0, 0, 1, 0}));
  }
}

TEST(Hardware, ABatchAlongSeveralAxesIsOneProductUnlessItIsMisaligned) {
  for (const int64_t width : {8, 7}) {
    const NDArray q = ops::random_integers({1, 0}, -3, 4, {3, 4, 5, width}).cast(FLOAT32).permute({0, 2, 1, 3});
    const int64_t before = counters().launches;
    const NDArray scores = onDevice([&] { return ops::matmul(q, q.swapaxes(-1, -2)); });
    EXPECT_EQ(counters().launches - before, width == 8 ? 2 : 3);
    EXPECT_TRUE(identical(scores, ops::matmul(q, q.swapaxes(-1, -2))));
  }
}

TEST(Hardware, ProductsOnMoreStreamsThanThereAreWorkspacesAgree) {
  const NDArray a = counting({9, 9}, FLOAT32);
  std::vector<NDArray> products(20);
  for (NDArray& product : products) product = on(LaunchContext::newStream(), [&] { return ops::matmul(a, a); });
  for (const NDArray& product : products) EXPECT_TRUE(identical(product, ops::matmul(a, a)));
}

TEST(Hardware, SortsOfShortAndOfVeryLongRowsAgreeWithTheCpu) {
  for (const Shape& extents : {Shape{700, 9}, Shape{3, 9000}, Shape{2, (1 << 17) + 5}}) {
    for (const DataType type : {FLOAT32, INT64}) {
      const NDArray x = ops::random_integers({1, 0}, -500, 500, extents).cast(type);
      EXPECT_TRUE(identical(onDevice([&] { return ops::sort(x); }), ops::sort(x)));
      EXPECT_TRUE(identical(onDevice([&] { return ops::argsort(x); }), ops::argsort(x)));
    }
  }
}

}  // namespace
}  // namespace tandem::testing
