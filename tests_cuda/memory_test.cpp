// What moves between the host and a device, what stays on the card, and what waits for what.
#include <random>

#include "io/dlpackTypes.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

constexpr int64_t kRows = 512;
constexpr int64_t kCols = 256;
constexpr int64_t kRowBytes = 4 * kCols;

NDArray rowsOf(const NDArray& x, int64_t first, int64_t count) { return x.slice({Slice{first, first + count}}); }

class Memory : public ::testing::Test {
 protected:
  using Bytes = std::pair<int64_t, int64_t>;

  ~Memory() override {
    if (isEmulated()) TND_EMULATOR(emulator_limit_memory)(0, INT64_MAX);
  }

  /// The bytes uploaded and downloaded since the last call.
  Bytes moved() {
    const Counters before = std::exchange(counted_, counters());
    return {counted_.uploadedBytes - before.uploadedBytes, counted_.downloadedBytes - before.downloadedBytes};
  }

  int64_t held() const { return LaunchContext::memoryStats(0).allocatedBytes - heldAtStart_; }

  static emulator::Usage usage() {
    emulator::Usage now{};
    TND_EMULATOR(emulator_usage)(&now);
    return now;
  }

  static NDArray onHost(int64_t first = 0) {
    return on(LaunchContext::cpu(), [&] { return counting({kRows, kCols}, INT32, first); });
  }

  const int64_t heldAtStart_ = (LaunchContext::releaseCachedMemory(0), LaunchContext::memoryStats(0).allocatedBytes);
  const LaunchContext::Scope scope_{LaunchContext::cuda()};
  Counters counted_ = counters();
};

class EmulatedMemory : public Memory {
 protected:
  void SetUp() override {
    if (!isEmulated()) GTEST_SKIP() << "only the emulator can shrink its memory, and tell what has run";
  }
};

TEST_F(Memory, TheHostReadsAndWritesASmallViewAlone) {
  const NDArray x = onHost() + 1;
  moved();
  EXPECT_EQ(x.e<int>(3, 5), 3 * kCols + 6);
  EXPECT_EQ(moved(), Bytes(0, 4));
  EXPECT_EQ(x.slice({7}).toVector<int>()[2], 7 * kCols + 3);
  EXPECT_EQ(moved(), Bytes(0, kRowBytes));
  EXPECT_EQ(x.slice({Slice{}, 9}).toVector<int>()[2], 2 * kCols + 10);
  EXPECT_EQ(moved(), Bytes(0, 4 * kRows));
  x.p(0, 0, -7);
  EXPECT_EQ(ops::reduce_min(x).e<int>(), -7);
  EXPECT_EQ(moved(), Bytes(4, 4));
}

TEST_F(Memory, ADeviceReadsAndWritesASmallViewAlone) {
  const NDArray data = onHost();
  const NDArray doubled = rowsOf(data, 64, 32) * 2;
  EXPECT_EQ(moved(), Bytes(32 * kRowBytes, 0));
  EXPECT_EQ(held(), 32 * kRowBytes);
  rowsOf(data, 0, 32) += doubled;
  EXPECT_EQ(moved(), Bytes(32 * kRowBytes, 32 * kRowBytes));
  data.slice({40, Slice{.step = -2}}).assign(-1);
  EXPECT_EQ(moved(), Bytes(0, kRowBytes / 2));
  EXPECT_EQ(held(), 32 * kRowBytes);
  EXPECT_TRUE(data.dataBuffer()->isPrimaryCurrent());
  EXPECT_EQ(std::tuple(data.e<int>(0, 1), data.e<int>(40, 0), data.e<int>(40, 1)),
            std::tuple(3 + 128 * kCols, 40 * kCols, -1));
}

TEST_F(Memory, ACopyLeavesNothingOnTheCardButItsResult) {
  const NDArray data = onHost();
  for (const NDArray& view : {data, data.transpose(), rowsOf(data, 8, 32), data.slice({Slice{}, Slice{0, 9, 2}})}) {
    for (int repeat = 0; repeat < 40; ++repeat) {
      const NDArray copy = view.dup();
      ASSERT_EQ(moved(), Bytes(4 * view.lengthOf(), 0));
      ASSERT_EQ(held(), 4 * view.lengthOf());
    }
    EXPECT_TRUE(identical(view.dup(), view));
    moved();
  }
}

TEST_F(Memory, ABufferWhoseViewsAreUsedAgainAndAgainMovesWhole) {
  const NDArray weights = onHost();
  const auto pass = [&] {
    for (int64_t first = 0; first < kRows; first += 64) rowsOf(weights, first, 64) += 1;
  };
  for (int i = 0; i < 3; ++i) pass();
  moved();
  pass();
  EXPECT_EQ(moved(), Bytes(0, 0));
  for (int64_t i = 0; i < 1000; ++i) ASSERT_EQ(weights.e<int>(i), i + 4);
  EXPECT_TRUE(weights.dataBuffer()->isPrimaryCurrent());
}

TEST_F(Memory, RandomUsesOfSmallViewsAgreeWithTheHostAlone) {
  const Stream own;
  const LaunchContext sides[] = {LaunchContext::cpu(), LaunchContext::cuda(), own, LaunchContext::newStream(),
                                 LaunchContext::cuda(LaunchContext::deviceCount() - 1)};
  for (int seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::vector<int32_t> lent = onHost().toVector<int32_t>();
    const NDArray tested = seed % 4 == 3 ? NDArrayFactory::wrap(lent.data(), {kRows, kCols}) : onHost();
    const NDArray model = onHost();
    for (int step = 0; step < 30; ++step) {
      const int64_t count = 1 + random() % (random() % 8 == 0 ? 300 : 6);
      const auto anyView = [&] {
        const int64_t first = random() % (kRows - count);
        const Slice columns{.step = random() % 3 == 0 ? -1 : 1};
        return [=](const NDArray& x) {
          return x.slice({Slice{first, first + count}, columns}).slice({Slice{}, Slice{0, kCols / (1 + step % 2)}});
        };
      };
      const auto to = anyView();
      const auto from = anyView();
      const auto act = [&, choice = random() % 6](const NDArray& x) {
        if (choice == 0) return to(x).assign(from(x));
        if (choice == 1) return to(x) -= from(x).slice({0}).broadcastTo(to(x).shape());
        if (choice == 2) return ops::cumsum(from(x) % 3, 0).cast(INT16).cast(INT32);
        if (choice == 3) return ops::scatter_upd(to(x), vectorOf<int64_t>({0}), from(x).slice({Slice{0, 1}}), to(x));
        return choice == 4 ? from(x).cast(INT64) : ops::sort(from(x), -1, true, to(x));
      };
      const NDArray result = on(sides[random() % 5], [&] { return act(tested); });
      const LaunchContext::Scope scope(LaunchContext::cpu());
      ASSERT_TRUE(identical(result.dup(), act(model).dup())) << "seed " << seed << ", step " << step;
      if (step % 7 == 6) LaunchContext::releaseCachedMemory(0);
    }
    ASSERT_EQ(tested.toVector<int32_t>(), model.toVector<int32_t>()) << "seed " << seed;
  }
}

TEST_F(Memory, ALongDownloadAndACopyBetweenDevicesKeepEveryByte) {
  const NDArray x = ops::range(0, 1500001, 1, INT32);
  EXPECT_TRUE(identical(x, on(LaunchContext::cpu(), [] { return ops::range(0, 1500001, 1, INT32); })));
  if (LaunchContext::deviceCount() < 2) GTEST_SKIP() << "the rest needs two devices";
  const NDArray y = onHost() + 1;
  moved();
  const NDArray copied = on(LaunchContext::cuda(1), [&] { return y.dup(); });
  const NDArray added = on(LaunchContext::cuda(1), [&] { return y + 0; });
  y.assign(0);
  EXPECT_EQ(moved(), Bytes(0, 0));
  EXPECT_TRUE(identical(copied, onHost(1)) && identical(added, onHost(1)));
}

TEST_F(Memory, ReleasingDropsOnlyWhatTheHostAlsoHolds) {
  const NDArray x = onHost();
  const NDArray y = x + 1;
  EXPECT_EQ(held(), 2 * kRows * kRowBytes);
  LaunchContext::releaseCachedMemory(0);
  EXPECT_EQ(held(), kRows * kRowBytes);
  EXPECT_GE(LaunchContext::memoryStats(0).peakBytes, 2 * kRows * kRowBytes);
  LaunchContext::resetPeakMemory(0);
  EXPECT_EQ(LaunchContext::memoryStats(0).peakBytes, heldAtStart_ + held());
  EXPECT_TRUE(ops::all(y - x == 1).e<bool>());
}

TEST_F(EmulatedMemory, MinibatchesOfADataSetLargerThanTheCardWork) {
  const NDArray data = onHost();
  TND_EMULATOR(emulator_limit_memory)(0, kRows * kRowBytes / 2);
  for (int epoch = 0; epoch < 4; ++epoch) {
    NDArray total = NDArrayFactory::empty({}, INT64).assign(0);
    for (int64_t first = 0; first < kRows; first += 32) total += ops::reduce_sum(rowsOf(data, first, 32));
    EXPECT_EQ(total.e<int64_t>(), kRows * kCols * (kRows * kCols - 1) / 2);
    EXPECT_EQ(moved(), Bytes(kRows * kRowBytes, 8));
  }
}

TEST_F(EmulatedMemory, TheLeastRecentlyUsedCopyIsEvictedBeforeAnAllocationFails) {
  const NDArray arrays[] = {onHost(1), onHost(2), onHost(3)};
  TND_EMULATOR(emulator_limit_memory)(0, 5 * kRows * kRowBytes / 2);
  for (const int i : {0, 1, 0, 2}) EXPECT_EQ(ops::reduce_min(arrays[i]).e<int>(), i + 1);
  EXPECT_TRUE(arrays[0].dataBuffer()->isSpecialCurrent(0) && !arrays[1].dataBuffer()->isSpecialCurrent(0));
  // Neither an op's own inputs nor values that only the device has can go.
  const NDArray onlyThere = arrays[1] * 2;
  EXPECT_ERROR(OUT_OF_MEMORY, "cannot allocate", arrays[0] + 1);
  EXPECT_EQ(onlyThere.e<int>(0), 4);
}

TEST_F(EmulatedMemory, OneStreamsResultsFreesAndExportsNeverWaitForAnother) {
  const Stream busy;
  const Stream quick;
  const NDArray shared = counting({8}) + 1;
  LaunchContext::synchronizeDevice(0);
  const emulator::Usage before = usage();
  // The emulator runs a kernel only when something waits for it.
  NDArray slow = on(busy, [&] { return shared * 2; });
  slow = NDArray();
  EXPECT_EQ((shared * 3).e<int>(1), 6);
  const NDArray pending = shared * 4;
  EXPECT_EQ(on(quick, [&] { return NDArrayFactory::empty({2}, INT32).assign(5); }).e<int>(1), 5);
  DLManagedTensorVersioned* tensor =
      io::toDlpack(on(quick, [] { return NDArrayFactory::empty({2}, INT32).assign(6); }), quick);
  tensor->deleter(tensor);
  EXPECT_EQ(usage().kernelsRun, before.kernelsRun + 2);
  EXPECT_EQ(usage().deviceWaits, before.deviceWaits);
}

TEST_F(EmulatedMemory, AnUploadDoesNotWaitForQueuedKernels) {
  const NDArray large = on(LaunchContext::cpu(), [] { return NDArrayFactory::ones({10 << 20}); });
  LaunchContext::synchronizeDevice(0);
  const int64_t before = usage().kernelsRun;
  const NDArray pending = NDArrayFactory::empty({2}, INT32).assign(5);
  // It is longer than the ring of pinned buffers, so the host waits for its first parts.
  const NDArray copy = large.dup();
  EXPECT_EQ(usage().kernelsRun, before);
  EXPECT_EQ(copy.e<int>(-1), 1);
}

}  // namespace
}  // namespace tandem::testing
