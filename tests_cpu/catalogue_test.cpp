#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

class Catalogue : public ::testing::TestWithParam<Case> {};

TEST_P(Catalogue, OnEveryTarget) { forEachSimdTarget(GetParam().check); }

INSTANTIATE_TEST_SUITE_P(Cases, Catalogue, ::testing::ValuesIn(catalogueCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Tapes, Catalogue, ::testing::ValuesIn(tapeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(LostGradients, Catalogue, ::testing::ValuesIn(lostGradientCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Ranges, Catalogue, ::testing::ValuesIn(rangeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Derivatives, Catalogue, ::testing::ValuesIn(derivativeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Networks, Catalogue, ::testing::ValuesIn(networkCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Complex, Catalogue, ::testing::ValuesIn(complexCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Fourier, Catalogue, ::testing::ValuesIn(fourierCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Matrices, Catalogue, ::testing::ValuesIn(matrixCases()),
                         [](const auto& test) { return test.param.name; });

TEST(LargeCatalogue, RowMaximaReachPast31Bits) {
  const NDArray a = NDArrayFactory::zeros({3, (int64_t{1} << 30) + 8}, DataType::UINT8);
  a.slice({Slice{}, 0}).assign(vectorOf<uint8_t>({1, 2, 3}));
  EXPECT_TRUE(holds(ops::reduce_max(a.slice({Slice{}, Slice{0, 4}}), {1}), {1, 2, 3}));
  EXPECT_TRUE(holds(ops::argmax(a), {(int64_t{1} << 31) + 16}));
  EXPECT_TRUE(holds(ops::gather(a.reshape({-1}), (int64_t{1} << 31) + 16), {3}));
}

TEST(LargeCatalogue, LongScansAndSortsHaveTheSameBitsOnAnyThreads) {
  const NDArray x = ops::random_normal({2, 0}, 0, 1, {1500007});
  const NDArray sums = ops::cumsum(x);
  const NDArray order = ops::argsort(ops::rint(x * 100));
  EXPECT_NEAR(sums.e<double>(-1), ops::reduce_sum(x.cast(DataType::FLOAT64)).e<double>(), 1e-3);
  EXPECT_TRUE(identical(ops::gather(x, ops::argsort(x)), ops::sort(x)));
  forEachThreadCount([&] {
    EXPECT_TRUE(identical(ops::cumsum(x), sums));
    EXPECT_TRUE(identical(ops::argsort(ops::rint(x * 100)), order));
  });
}

}  // namespace
}  // namespace tandem::testing
