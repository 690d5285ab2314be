#include "io/dlpackTypes.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Another library's tensor, on memory that an array of ours lends it.
struct Foreign {
  Foreign(const NDArray& array, const LaunchContext& side) : lent(io::toDlpack(array, side)), managed(*lent) {
    managed.manager = this;
    managed.deleter = [](DLManagedTensorVersioned* self) { ++static_cast<Foreign*>(self->manager)->deletions; };
  }
  ~Foreign() { lent->deleter(lent); }
  Foreign(const Foreign&) = delete;
  Foreign& operator=(const Foreign&) = delete;

  DLManagedTensorVersioned* lent;
  DLManagedTensorVersioned managed;
  int deletions = 0;
};

class Dlpack : public ::testing::TestWithParam<bool> {
 protected:
  const LaunchContext side_ = GetParam() ? LaunchContext::cuda() : LaunchContext::cpu();
  const LaunchContext other_ = GetParam() ? LaunchContext::cpu() : LaunchContext::cuda();
};

TEST_P(Dlpack, SharesNegativeStridesWithNoTransfer) {
  const NDArray array = on(side_, [] { return counting({2, 3}, INT32) + 0; });
  const Transfers transfers;
  Foreign foreign(array.slice({Slice{.step = -1}, Slice{.step = -2}}), side_);
  {
    const NDArray view = io::fromDlpack(&foreign.managed).slice({0});
    on(side_, [&] { view *= 10; });
    EXPECT_EQ(transfers.count(), Counts(0, 0));
    EXPECT_EQ(foreign.deletions, 0);
  }
  EXPECT_EQ(foreign.deletions, 1);
  EXPECT_TRUE(holds(array, {0, 1, 2, 30, 4, 50}));
}

TEST_P(Dlpack, EachSeesWhatTheOtherWritesOnEitherSide) {
  const NDArray array = counting({3}, INT32);
  Foreign foreign(array, side_);
  const NDArray shared = io::fromDlpack(&foreign.managed);
  for (const LaunchContext& context : {side_, other_, other_}) {
    on(context, [&] { array += 1; });
    on(context, [&] { shared.slice({0}) *= 2; });
  }
  shared.p(1, 9);
  EXPECT_EQ(array.toVector<int>(), std::vector({14, 9, 5}));
  EXPECT_EQ(shared.toVector<int>(), std::vector({14, 9, 5}));
  EXPECT_ERROR(BAD_INPUT, "use a copy", io::toDlpack(array, other_));
}

TEST_P(Dlpack, TwoImportsOfOneMemoryOverlap) {
  const NDArray array = counting({5000}, INT32);
  Foreign foreign(array, side_);
  const NDArray first = io::fromDlpack(&foreign.managed);
  on(side_, [&] { io::fromDlpack(&foreign.managed).slice({Slice{.step = -1}}).assign(first); });
  EXPECT_TRUE(identical(array, counting({5000}, INT32).slice({Slice{.step = -1}})));
}

TEST_P(Dlpack, AnExportOutlivesItsArrayAndThenTrackingResumes) {
  const int64_t buffers = counters().liveBuffers;
  {
    DLManagedTensorVersioned* tensor = io::toDlpack(counting({3}).asReadOnly(), side_);
    EXPECT_EQ(tensor->flags, DLManagedTensorVersioned::kReadOnly);
    const NDArray back = io::fromDlpack(tensor);
    EXPECT_TRUE(back.isReadOnly() && !back.dataBuffer()->isExposed() && holds(back, {0, 1, 2}));
  }
  EXPECT_EQ(counters().liveBuffers, buffers);
}

TEST_P(Dlpack, ABadTensorStaysTheCallers) {
  Foreign foreign(counting({3}), side_);
  const auto with = [&](void (*change)(DLManagedTensorVersioned&)) {
    DLManagedTensorVersioned changed = foreign.managed;
    change(changed);
    io::fromDlpack(&changed);
  };
  EXPECT_ERROR(BAD_INPUT, "its version is 2", with([](auto& t) { t.major = 2; }));
  EXPECT_ERROR(BAD_DATA_TYPE, "128 bits", with([](auto& t) { t.tensor.bits = 128; }));
  EXPECT_ERROR(BAD_RANK, "rank is 33", with([](auto& t) { t.tensor.rank = 33; }));
  EXPECT_ERROR(BAD_INPUT, "not aligned", with([](auto& t) { t.tensor.byteOffset = 4; }));
  EXPECT_ERROR(DEVICE_ERROR, "type 0", with([](auto& t) { t.tensor.deviceType = {}; }));
  EXPECT_EQ(foreign.deletions, 0);
}

INSTANTIATE_TEST_SUITE_P(OnHostAndDevice, Dlpack, ::testing::Bool());

TEST(DlpackStreams, TheConsumersStreamWaitsAndItsWorkIsWaitedFor) {
  const Stream own;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle of the legacy default stream, which PyTorch works on
  const LaunchContext legacy = LaunchContext::cuda(0, reinterpret_cast<void*>(1));
  for (const LaunchContext& consumer : {static_cast<LaunchContext>(own), legacy}) {
    const NDArray array = onDevice([] { return counting({1}, INT32) + 5; });
    const int64_t* info = onDevice([&] { return array.specialShapeInfo(); });
    DLManagedTensorVersioned* tensor = io::toDlpack(array, consumer);
    on(consumer, [&] { testKernels().increment(tensor->tensor.data, info, tensor->tensor.data, info); });
    tensor->deleter(tensor);
    EXPECT_TRUE(holds(array, {6}));
  }
}

TEST(DlpackStreams, LaterWorkOfBothLibrariesIsOrderedWithNoCallByTheUser) {
  const Stream own;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): as above
  const LaunchContext legacy = LaunchContext::cuda(0, reinterpret_cast<void*>(1));
  for (const LaunchContext& consumer : {static_cast<LaunchContext>(own), legacy}) {
    const NDArray array = onDevice([] { return counting({1}, INT32) + 5; });
    const int64_t* info = onDevice([&] { return array.specialShapeInfo(); });
    Foreign foreign(array, consumer);
    const auto increment = [&] {
      on(consumer,
         [&] { testKernels().increment(foreign.managed.tensor.data, info, foreign.managed.tensor.data, info); });
    };
    const NDArray doubled = consumer == legacy ? io::fromDlpack(&foreign.managed) : array;
    increment();
    onDevice([&] { doubled *= 2; });
    increment();
    EXPECT_EQ(doubled.e<int>(), 13);
    doubled.p(0, 20);
    increment();
    EXPECT_TRUE(holds(onDevice([&] { return array + 0; }), {21}));
  }
}

}  // namespace
}  // namespace tandem::testing
