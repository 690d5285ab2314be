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

// Work that uses the team, BLAS and the cache of freed blocks, with a known result.
bool computesRight(double value) {
  const NDArray square = NDArrayFactory::full({200, 200}, value);
  return ops::reduce_sum(NDArrayFactory::full({kLarge}, value) * 2).e<double>() == 2 * value * kLarge &&
         ops::reduce_min(ops::matmul(square, square)).e<double>() == 200 * value * value &&
         ops::solve(ops::eye(200), square).e<double>(-1) == value;
}

int64_t threadsOfProcess() { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")); }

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

TEST(Threads, EveryParallelLoopGivesTheSameBitsOn64) {
  const NDArray x = ops::random_normal({1, 0}, 0, 1, {1031, 1021});
  const NDArray flat = x.reshape({-1});
  const NDArray rows = ops::random_integers({2, 0}, 0, 1031, {1031});
  const NDArray batch = flat.slice({Slice{0, 1 << 20}}).reshape({-1, 8, 8});
  const auto results = [&] {
    return std::vector{ops::exp(x),
                       x + x.slice({0}),
                       x.transpose().dup('c'),
                       x.cast(DataType::FLOAT16),
                       ops::reduce_sum(x),
                       ops::reduce_sum(x, {0}),
                       ops::reduce_sum(x, {1}),
                       ops::reduce_variance(x, {0}),
                       ops::argmax(x),
                       ops::multiply_bp(x.slice({Slice{}, Slice{0, 1}}), x.slice({0}), x).second,
                       ops::cumsum(flat),
                       ops::cumsum(x, 0),
                       ops::cumsum(x, 1),
                       ops::softmax(x),
                       ops::sort(flat),
                       ops::argsort(ops::round(flat)),
                       ops::sort(flat.reshape({1021, -1})),
                       ops::sort(batch),
                       ops::gather(x, rows),
                       ops::scatter_add(x, rows, x),
                       ops::random_uniform({3, 0}, 0, 1, x.shape()),
                       ops::logspace(0, 1, 1 << 20),
                       ops::matmul(x, x, {.transA = true}),
                       ops::matmul(x.slice({Slice{0, 3}}), x, {.transB = true}),
                       ops::matmul(x.slice({Slice{}, 0}), x),
                       ops::matmul(flat, flat),
                       ops::matmul(batch, batch),
                       ops::matrix_determinant(batch)};
  };
  const int usual = threadCount();
  setThreadCount(1);
  const std::vector<NDArray> alone = results();
  setThreadCount(64);
  const std::vector<NDArray> together = results();
  EXPECT_GE(threadsOfProcess(), 64);
  setThreadCount(usual);
  for (size_t i = 0; i < alone.size(); ++i) EXPECT_TRUE(identical(together[i], alone[i])) << i;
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
