#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <filesystem>
#include <latch>
#include <thread>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

constexpr int64_t kLarge = 1 << 20;

// Work that uses the team, BLAS's threads and the cache of large blocks, with a known result.
bool computesRight(double value) {
  const NDArray square = NDArrayFactory::full({200, 200}, value);
  return ops::reduce_sum(NDArrayFactory::full({kLarge}, value) * 2).e<double>() == 2 * value * kLarge &&
         ops::reduce_min(ops::matmul(square, square)).e<double>() == 200 * value * value;
}

bool computesRightInAChild() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(computesRight(3) && computesRight(4) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Threads, AForkedChildAndItsParentBothKeepWorking) {
  forEachThreadCount([] {
    EXPECT_TRUE(computesRight(1));
    EXPECT_TRUE(computesRightInAChild());
    EXPECT_TRUE(computesRight(2));
  });
}

TEST(Threads, AChildForkedWhileAnotherThreadComputesWorks) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_TRUE(computesRight(1));
  });
  EXPECT_TRUE(computesRight(1));
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(computesRightInAChild());
}

TEST(Threads, ManyCallersShareOneInputAndWriteTheirOwnRows) {
  const NDArray x = counting({100000});
  const NDArray rows = NDArrayFactory::empty({16, 100000}, DataType::FLOAT64);
  {
    std::vector<std::jthread> callers(16);
    for (int row = 0; row < 16; ++row) {
      callers[row] = std::jthread([&, row] {
        for (int repeat = 0; repeat < 20; ++repeat) ops::multiply(x, row, rows.slice({row}));
      });
    }
  }
  EXPECT_TRUE(identical(rows, counting({16, 1}) * x));
}

// More than OpenBLAS has buffers for.
TEST(Threads, HundredsOfCallersMultiplyAndSolveAtOnce) {
  const NDArray a = ops::eye(300, {}, 1, DataType::FLOAT64) + ops::eye(300, {}, -299);
  const NDArray b = counting({300, 300});
  const NDArray wanted = ops::roll(b, -1, 0);
  std::latch start(700);
  std::vector<std::jthread> callers(700);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      start.arrive_and_wait();
      EXPECT_TRUE(ops::all(ops::equals(ops::matmul(a, b), wanted)).e<bool>());
      EXPECT_TRUE(ops::all(ops::equals(ops::solve(a, wanted), b)).e<bool>());
    });
  }
}

TEST(Threads, BlasKeepsToTheThreadCount) {
  const auto threadsOfProcess = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
  };
  const int usual = threadCount();
  const NDArray a = NDArrayFactory::ones({8, 300, 300});
  for (const int threads : {1, 3}) {
    setThreadCount(threads);
    // A new thread has no workers yet.
    std::jthread([&] {
      const auto before = threadsOfProcess();
      ops::matmul(a, a);
      ops::matmul(a.slice({0}), a.slice({1}));
      ops::lu(a.slice({0}));
      EXPECT_LE(threadsOfProcess() - before, threads - 1);
    }).join();
  }
  setThreadCount(usual);
}

TEST(Threads, TheCallersRoundingModeChangesNothingAndIsKept) {
  const NDArray x = counting({100000}, DataType::FLOAT32, 1);
  const NDArray wanted = ops::digamma(x);
  std::fesetround(FE_UPWARD);
  const NDArray got = ops::digamma(x);
  const volatile float quotient = 1.0F / x.e<float>(24);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(identical(got, wanted));
  EXPECT_GT(quotient, 0.04F);
}

TEST(Threads, TheCountHasLimits) {
  EXPECT_ERROR(BAD_PARAMS, "from 1 to 1024, not 0", setThreadCount(0));
  EXPECT_ERROR(BAD_PARAMS, "not 100000", setThreadCount(100000));
}

}  // namespace
}  // namespace tandem::testing
