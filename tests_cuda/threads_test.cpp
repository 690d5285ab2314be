// Threads that write their own parts of one array, from every side, and memory that a program touches by itself.
#include <barrier>
#include <thread>

#include "tests_cpu/support/layouts.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

constexpr int kThreads = 4;

void onThreads(const std::function<void(int)>& work) {
  std::barrier start(kThreads);
  std::vector<std::jthread> threads(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      work(thread);
    });
  }
}

enum class Memory : uint8_t { TRACKED, WRAPPED, SHARED_ON_DEVICE };

class Shared {
 public:
  Shared(Memory memory, const Shape& extents, DataType type) : storage_(ShapeInfo(type, extents).length()) {
    array = memory == Memory::WRAPPED ? NDArray(DataBuffer::wrap(storage_.data(), std::ssize(storage_) * sizeOf(type)),
                                                ShapeInfo(type, extents))
                                      : NDArrayFactory::zeros(extents, type);
    if (memory == Memory::SHARED_ON_DEVICE) exported_ = io::toDlpack(array, LaunchContext::cuda());
  }
  ~Shared() {
    if (exported_ != nullptr) io::fromDlpack(exported_);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  NDArray array;

 private:
  std::vector<int64_t> storage_;
  DLManagedTensorVersioned* exported_ = nullptr;
};

LaunchContext anyContext(Random& random, const Stream& own) {
  const int64_t choice = below(random, 4);
  return choice == 0   ? LaunchContext::cpu()
         : choice == 1 ? LaunchContext(own)
                       : LaunchContext::cuda(choice == 2 ? 0 : LaunchContext::deviceCount() - 1);
}

class CoherenceOnThreads : public ::testing::TestWithParam<Memory> {};

// One thread's random steps on its part, against a model of that part.
void walk(const NDArray& part, uint64_t seed) {
  Random random(seed);
  const Stream own;
  std::vector<long double> model(part.lengthOf());
  for (int step = 0; step < 150; ++step) {
    const LaunchContext::Scope scope(anyContext(random, own));
    const int64_t choice = below(random, 5);
    const int64_t place = below(random, part.lengthOf());
    if (choice == 0) {
      part.p(place, step);
      model[place] = step;
    } else if (choice == 1) {
      EXPECT_EQ(part.e<int>(place), model[place]);
    } else if (choice == 2) {
      ASSERT_TRUE(holds(part.dup(), model)) << "seed " << seed << ", step " << step;
    } else {
      choice == 3 && !LaunchContext::current().isCpu() ? incrementByHand(part, part) : void(part += 1);
      for (long double& value : model) ++value;
    }
  }
  EXPECT_TRUE(holds(part, model)) << "seed " << seed;
}

TEST_P(CoherenceOnThreads, EachThreadsRowsOrColumnsFollowItsOwnModel) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Shared shared(GetParam(), {kThreads, kThreads * 3}, INT32);
    // A read that began before a device's first use is not counted, and a download may rewrite its bytes unchanged.
    onDevice([&] { return shared.array + 0; });
    onThreads([&](int thread) {
      const Slice columns{.start = thread, .step = kThreads};
      walk(seed % 2 == 0 ? shared.array.slice({thread}) : shared.array.slice({Slice{}, columns}),
           seed * kThreads + thread);
    });
  }
}

TEST_P(CoherenceOnThreads, ScattersAndMasksWriteOnlyWhatTheyAddress) {
  constexpr int64_t kRows = 96;
  for (const DataType type : {FLOAT16, FLOAT32}) {
    for (const bool turned : {false, true}) {
      const Shared shared(GetParam(), turned ? Shape{2, kRows} : Shape{kRows, 2}, type);
      const NDArray x = turned ? shared.array.transpose() : shared.array;
      onThreads([&](int thread) {
        Random random(thread);
        const Stream own;
        for (int64_t row = thread; row < kRows; row += kThreads) {
          const LaunchContext::Scope scope(anyContext(random, own));
          const NDArray mask = ops::equals(ops::range(kRows), row);
          const int64_t choice = below(random, 4);
          if (choice == 0) ops::scatter_upd(x, vectorOf<int64_t>({row - kRows}), 2, x);
          if (choice == 1) ops::scatter_add(x, vectorOf<int64_t>({row, row}), 1, x);
          if (choice == 2) ops::boolean_mask_assign(x, mask, 2, x);
          if (choice == 3) ops::boolean_mask_assign(x, mask, ops::fill({1, 2}, 2, type), x);
        }
      });
      EXPECT_TRUE(holds(x, std::vector<long double>(2 * kRows, 2))) << type << turned;
    }
  }
}

TEST_P(CoherenceOnThreads, ScattersLeaveOtherThreadsRowsAlone) {
  const Shared shared(GetParam(), {kThreads, 8}, INT32);
  onDevice([&] { return shared.array + 0; });
  onThreads([&](int thread) {
    Random random(thread);
    const Stream own;
    if (thread % 2 == 0) return walk(shared.array.slice({thread}), thread);
    for (int step = 0; step < 150; ++step) {
      const LaunchContext::Scope scope(anyContext(random, own));
      ops::scatter_add(shared.array, vectorOf<int64_t>({thread}), 1, shared.array);
    }
    EXPECT_TRUE(holds(shared.array.slice({thread}), std::vector<long double>(8, 150)));
  });
}

INSTANTIATE_TEST_SUITE_P(AnyMemory, CoherenceOnThreads,
                         ::testing::Values(Memory::TRACKED, Memory::WRAPPED, Memory::SHARED_ON_DEVICE),
                         [](const auto& test) { return std::to_string(test.index); });

TEST(FirstUseOnThreads, AHostWriteThatIsUnderWayIsNotLost) {
  for (const bool deviceWrites : {false, true}) {
    const NDArray x = NDArrayFactory::zeros({2, 1}, INT32);
    const NDArray own = x.slice({0});
    NDArray::preparePrimaryUse({&own}, {});
    std::jthread([&] { onDevice([&] { return deviceWrites ? x.slice({1}) += 5 : x.slice({1}) + 5; }); }).join();
    *own.bufferAsT<int32_t>() = 1;
    NDArray::registerPrimaryUse({&own}, {});
    EXPECT_TRUE(holds(onDevice([&] { return x + 0; }), {1, deviceWrites ? 5.0 : 0}));
  }
}

TEST(FirstUseOnThreads, SmallCallsOnTheHostRaceWithIt) {
  for (int round = 0; round < 200; ++round) {
    const NDArray x = NDArrayFactory::zeros({kThreads, 8});
    onThreads([&](int thread) {
      const NDArray row = x.slice({thread});
      on(thread == 0 ? LaunchContext::cuda() : LaunchContext::cpu(), [&] {
        for (int i = 0; i < 3; ++i) row += 1;
      });
    });
    ASSERT_TRUE(holds(onDevice([&] { return x + 0; }), std::vector<long double>(x.lengthOf(), 3)));
  }
}

TEST(RawMemory, AMapThatBeginsDuringOtherThreadsWritesKeepsThem) {
  const NDArray x = onDevice([] { return counting({3, 1}, INT32) + 1; });
  const NDArray first = x.slice({0});
  const NDArray second = x.slice({1});
  const LaunchContext::Scope scope(LaunchContext::cuda());
  NDArray::prepareSpecialUse({&first}, {});
  NDArray::preparePrimaryUse({&second}, {});
  *second.bufferAsT<int32_t>() = 20;
  testKernels().increment(first.specialBuffer(), first.specialShapeInfo(), first.specialBuffer(),
                          first.specialShapeInfo());
  static_cast<int32_t*>(x.dataBuffer()->map(true))[2] *= 10;
  ops::reduce_sum(x);
  NDArray::registerSpecialUse({&first}, {});
  NDArray::registerPrimaryUse({&second}, {});
  x.dataBuffer()->unmap();
  EXPECT_TRUE(holds(x + 0, {2, 20, 30}));
}

TEST(RawMemory, APointerThatIsTakenOutsideAUseStaysTrue) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const NDArray x = counting({3}, FLOAT32) + 1;
  EXPECT_ERROR(BAD_INPUT, "prepareSpecialUse", x.specialBuffer());
  auto* data = x.bufferAsT<float>();
  data[0] = 100;
  EXPECT_EQ(ops::reduce_sum(x).e<int>(), 105);
  data[1] = 200;
  x += 1;
  EXPECT_EQ(std::vector(data, data + 3), std::vector({101.0F, 201.0F, 4.0F}));
}

TEST(RawMemory, OpsInsideAPreparedUseSeeItAndAreSeen) {
  const NDArray x = counting({3}, INT32);
  const LaunchContext::Scope scope(LaunchContext::cuda());
  EXPECT_EQ(ops::reduce_sum(x).e<int>(), 3);
  NDArray::preparePrimaryUse({&x}, {});
  auto* data = x.bufferAsT<int32_t>();
  data[0] = 10;
  EXPECT_EQ(ops::reduce_sum(x).e<int>(), 13);
  data[1] = 20;
  x += 1;
  data[2] += 100;
  NDArray::registerPrimaryUse({&x}, {});
  EXPECT_TRUE(holds(x + 0, {11, 21, 103}));
}

TEST(RawMemory, AProgramThatWritesOneElementKeepsTheOthers) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const NDArray x = counting({3}, INT32) + 5;
  NDArray::preparePrimaryUse({&x}, {});
  x.bufferAsT<int32_t>()[1] = 0;
  NDArray::registerPrimaryUse({&x}, {});
  EXPECT_FALSE(x.dataBuffer()->isExposed());
  OpRegistry::add({.name = "test_writes_one",
                   .shape = [](Context& call) { call.declareOutput({3}, INT32); },
                   .cpu = [](const Context& call) { call.output(0).p(0, 1); },
                   .cuda = [](const Context& call) { testKernels().writeOne(call.output(0).specialBuffer(), 0); }})
      .execute({}, {x});
  EXPECT_TRUE(holds(x, {1, 0, 7}));
}

TEST(RawMemory, AViewOfWrappedMemoryMovesOnlyItsOwnBytes) {
  std::vector<float> arena(1 << 20);
  const NDArray part = NDArrayFactory::wrap(arena.data(), {1 << 10, 1 << 10}).slice({7});
  const Counters before = counters();
  onDevice([&] { part += 1; });
  EXPECT_EQ(counters().uploadedBytes - before.uploadedBytes, 4096);
  EXPECT_EQ(counters().downloadedBytes - before.downloadedBytes, 4096);
  EXPECT_EQ(std::ranges::count(arena, 1), 1024);
}

}  // namespace
}  // namespace tandem::testing
