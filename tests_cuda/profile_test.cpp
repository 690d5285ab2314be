#include <map>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

TEST(Profile, CountsLaunchesTransfersAndWaitsAndAddsNone) {
  const NDArray x = counting({32, 32}, DataType::FLOAT32);
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const Counters before = counters();
  Profile profile;
  const NDArray y = ops::matmul(ops::sqrt(ops::sqrt(x)), x);
  EXPECT_EQ(counters().waits, before.waits);
  EXPECT_GT(y.e<float>(0), 0);
  profile.stop();

  // Launches, transfers, their bytes, and waits.
  std::map<std::string, std::vector<int64_t>> traffic;
  for (const Profile::Row& row : profile.rows()) {
    traffic[row.op] = {row.launches, row.transfers, row.transferredBytes, row.waits};
    EXPECT_EQ(row.deviceSeconds > 0, row.calls > 0) << row.op;
  }
  EXPECT_EQ(traffic, (decltype(traffic){
                         {"sqrt", {2, 1, 4096, 0}}, {"matmul", {1, 0, 0, 0}}, {"(outside ops)", {0, 1, 4096, 1}}}));
  EXPECT_EQ(counters().launches - before.launches, 3);
}

TEST(Profile, LeavesTheCaptureOfAGraphWhole) {
  const Stream stream;
  const LaunchContext::Scope scope(stream);
  const NDArray x = counting({3});
  const Profile profile;
  testKernels().beginCapture(LaunchContext::current().stream());
  const NDArray y = x + 1;
  void* graph = testKernels().endCapture(LaunchContext::current().stream());
  ASSERT_NE(graph, nullptr);
  testKernels().launchGraph(graph, LaunchContext::current().stream());
  EXPECT_TRUE(holds(y, {1, 2, 3}));
  EXPECT_EQ(profile.rows()[0].deviceSeconds, 0);
  testKernels().destroyGraph(graph);
}

TEST(NanCheck, SeesADevicesResults) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const NanCheck check;
  EXPECT_ERROR(NAN_RESULT, "divide: it made a NaN, at [0]", counting({3}) / counting({3}));
  const NDArray x = counting({3}) + 1;
  const Profile profile;
  ops::sqrt(x);
  ASSERT_EQ(profile.rows().size(), 1);
  EXPECT_EQ(profile.rows()[0].launches, 1);
  EXPECT_EQ(profile.rows()[0].transfers + profile.rows()[0].waits, 0);
}

}  // namespace
}  // namespace tandem::testing
