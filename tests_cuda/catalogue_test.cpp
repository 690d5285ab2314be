#include "examples/kmeans.h"
#include "tests_cpu/support/catalogueCases.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

class CatalogueOnDevice : public ::testing::TestWithParam<Case> {};

TEST_P(CatalogueOnDevice, Holds) { onDevice(GetParam().check); }

INSTANTIATE_TEST_SUITE_P(Cases, CatalogueOnDevice, ::testing::ValuesIn(catalogueCases()),
                         [](const auto& test) { return test.param.name; });

TEST(OnDevice, KMeansAssignsAsTheCpuDoesWithoutFallingBack) {
  const NDArray data = ops::random_poisson({3, 0}, 4, {400, 8});
  const int64_t fallbacks = counters().hostFallbacks;
  EXPECT_TRUE(identical(onDevice([&] { return kmeans::cluster(data, 5).labels; }), kmeans::cluster(data, 5).labels));
  EXPECT_EQ(counters().hostFallbacks, fallbacks);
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
