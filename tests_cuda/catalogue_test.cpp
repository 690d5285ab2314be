#include "examples/kmeans.h"
#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/derivatives.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

class CatalogueOnDevice : public ::testing::TestWithParam<Case> {};

TEST_P(CatalogueOnDevice, Holds) { onDevice(GetParam().check); }

INSTANTIATE_TEST_SUITE_P(Cases, CatalogueOnDevice, ::testing::ValuesIn(catalogueCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Tapes, CatalogueOnDevice, ::testing::ValuesIn(tapeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(LostGradients, CatalogueOnDevice, ::testing::ValuesIn(lostGradientCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Ranges, CatalogueOnDevice, ::testing::ValuesIn(rangeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Derivatives, CatalogueOnDevice, ::testing::ValuesIn(derivativeCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Networks, CatalogueOnDevice, ::testing::ValuesIn(networkCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Complex, CatalogueOnDevice, ::testing::ValuesIn(complexCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Fourier, CatalogueOnDevice, ::testing::ValuesIn(fourierCases()),
                         [](const auto& test) { return test.param.name; });
INSTANTIATE_TEST_SUITE_P(Matrices, CatalogueOnDevice, ::testing::ValuesIn(matrixCases()),
                         [](const auto& test) { return test.param.name; });

TEST(OnDevice, EveryDerivativeIsWithinItsBound) {
  for (const Derivative& derivative : derivatives()) onDevice([&] { checkDerivative(derivative, false); });
}

TEST(OnDevice, KMeansAssignsAsTheCpuDoesWithoutFallingBack) {
  const NDArray data = ops::random_poisson({3, 0}, 4, {400, 8});
  const int64_t fallbacks = counters().hostFallbacks;
  EXPECT_TRUE(identical(onDevice([&] { return kmeans::cluster(data, 5).labels; }), kmeans::cluster(data, 5).labels));
  EXPECT_EQ(counters().hostFallbacks, fallbacks);
}

TEST(OnDevice, AProductMovesNothingAndASolveOneWord) {
  onDevice([] {
    const Transfers transfers;
    const NDArray x = ops::random_normal({1, 0}, 0, 1, {3, 40, 50});
    const NDArray gram = ops::einsum("bij,bkj->bik", {x, x});
    EXPECT_EQ(transfers.count(), Counts(0, 0));
    ops::matrix_determinant(gram);
    ops::solve(gram, x);
    ops::cholesky(gram);
    EXPECT_EQ(transfers.count(), Counts(0, 3));
  });
}

TEST(OnDevice, Tf32IsUsedOnlyWhenAskedFor) {
  if (!isEmulated()) GTEST_SKIP() << "a real cuBLAS may decline TF32";
  const NDArray fine = ops::fill({2, 2}, 1 + 0x1p-20, DataType::FLOAT32);
  EXPECT_EQ(onDevice([&] { return ops::matmul(fine, ops::eye(2), {.allowTf32 = true}); }).e<float>(0), 1);
  EXPECT_GT(onDevice([&] { return ops::matmul(fine, ops::eye(2)); }).e<float>(0), 1);
}

TEST(OnDevice, SolversFollowTheirStreams) {
  const NDArray a = ops::eye(5) * 4;
  const Stream first;
  const Stream second(LaunchContext::deviceCount() - 1);
  const NDArray root = on(first, [&] { return ops::cholesky(a); });
  const NDArray product = on(second, [&] { return ops::matmul(root, ops::matrix_inverse(a)); });
  EXPECT_TRUE(holds(onDevice([&] { return ops::matrix_determinant(product); }), {1.0 / 32}));
}

TEST(OnDevice, AChainOfCatalogueOpsMovesNothingAndAGatherOneWord) {
  onDevice([] {
    const Transfers transfers;
    const NDArray x = ops::random_normal({1, 0}, 0, 1, {40, 50});
    const NDArray y =
        ops::layer_norm(ops::softmax(ops::cumsum(ops::sort(ops::tril(ops::pad(x, {1, 1, 2, 2}, "reflect"))), 0)), 2);
    const NDArray order = ops::argmax(ops::concat({y, ops::gelu(y)}, 1), {0});
    EXPECT_EQ(transfers.count(), Counts(0, 0));
    const int64_t before = counters().downloadedBytes;
    ops::gather(y, order);
    EXPECT_EQ(transfers.count(), Counts(0, 1));
    EXPECT_EQ(counters().downloadedBytes - before, 8);
  });
}

}  // namespace
}  // namespace tandem::testing
