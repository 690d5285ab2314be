// The emulator has teeth: each of these mistakes gives a wrong result or an error, where the right code gives neither.
#include <cstdio>
#include <cstdlib>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

class Emulator : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!isEmulated()) GTEST_SKIP() << "on a GPU these mistakes may go unnoticed";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  // A fault ends the use of the device, so it needs a process of its own.
  [[noreturn]] static void exitWithErrorOf(const std::function<void()>& launch) {
    try {
      launch();
      LaunchContext::current().synchronize();
    } catch (const Error& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(1);
    }
    std::_Exit(0);
  }

  const LaunchContext::Scope scope_{LaunchContext::cuda()};
};

// A pointer that is kept past its use, to break the protocol with.
void* keptPointerOf(const NDArray& x) {
  NDArray::prepareSpecialUse({}, {&x});
  void* pointer = x.specialBuffer();
  NDArray::registerSpecialUse({}, {&x});
  return pointer;
}

TEST_F(Emulator, CatchesASkippedUpload) {
  for (const bool uploads : {true, false}) {
    const NDArray x = counting({3}, INT32, 5);
    const NDArray z = NDArrayFactory::empty({3}, INT32);
    const void* from = keptPointerOf(x);
    x.p(0, 0);
    NDArray::prepareSpecialUse({&z}, {uploads ? &x : nullptr});
    testKernels().increment(from, x.specialShapeInfo(), z.specialBuffer(), z.specialShapeInfo());
    NDArray::registerSpecialUse({&z}, {uploads ? &x : nullptr});
    EXPECT_EQ(static_cast<bool>(holds(z, {1, 7, 8})), uploads);
  }
}

TEST_F(Emulator, CatchesAMissingStreamWait) {
  for (const bool waits : {true, false}) {
    const Stream producer;
    const NDArray x = NDArrayFactory::empty({1}, INT32).assign(0);
    void* pointer = keptPointerOf(x);
    LaunchContext::current().synchronize();
    on(producer, [&] {
      if (waits) NDArray::prepareSpecialUse({&x}, {});
      testKernels().writeOne(pointer, 0);
      if (waits) NDArray::registerSpecialUse({&x}, {});
    });
    EXPECT_EQ(static_cast<bool>(holds(x + 1, {2})), waits);
    LaunchContext(producer).synchronize();
  }
}

TEST_F(Emulator, CatchesAMissingBarrier) {
  for (const bool withBarrier : {true, false, false}) {
    static int first = 0;
    const NDArray x = counting({64}, INT32, first += 100);
    const NDArray wanted = x.slice({Slice{.step = -1}}).dup();
    NDArray::prepareSpecialUse({&x}, {&x});
    testKernels().reverse(x.specialBuffer(), withBarrier);
    NDArray::registerSpecialUse({&x}, {&x});
    EXPECT_EQ(static_cast<bool>(identical(x, wanted)), withBarrier);
  }
}

TEST_F(Emulator, CatchesAWriteOutOfBounds) {
  const NDArray x = NDArrayFactory::empty({3}, INT32);
  const auto writeAt = [&](int64_t index) {
    exitWithErrorOf([&] { testKernels().writeOne(keptPointerOf(x), index); });
  };
  EXPECT_EXIT(writeAt(2), ::testing::ExitedWithCode(0), "");
  EXPECT_EXIT(writeAt(3), ::testing::ExitedWithCode(1), "wrote out of bounds");
  EXPECT_EXIT(writeAt(-1), ::testing::ExitedWithCode(1), "wrote out of bounds");
}

TEST_F(Emulator, CatchesADivergentBarrierAndTooManyThreads) {
  EXPECT_EXIT(exitWithErrorOf(testKernels().diverge), ::testing::ExitedWithCode(1), "did not all reach a barrier");
  EXPECT_STREQ(testKernels().launchTooMany(), "invalid configuration argument");
}

}  // namespace
}  // namespace tandem::testing
