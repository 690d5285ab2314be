// How many threads a loop gets. The clock and the control groups are made up.
#include <climits>
#include <filesystem>
#include <fstream>
#include <map>

#include "ops/helpers/cpu/ThreadBudget.h"
#include "ops/helpers/cpu/cpuQuota.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using internal::ThreadBudget;
using namespace std::chrono_literals;

class Budget : public ::testing::Test {
 protected:
  int enter(int threads) {
    return budget_.enter(threads, true, [] { return now; });
  }

  // Runs loops of 100 microseconds of work for ten seconds, and returns the mean time of one. A team of more than
  // `processors` stalls for a time slice.
  ThreadBudget::Duration runLoops(int threads, int processors) {
    int64_t loops = 0;
    for (const ThreadBudget::Time end = now + 10s; now < end; ++loops) {
      const int size = enter(threads);
      const ThreadBudget::Duration share = 100'000ns / size;
      const ThreadBudget::Duration idle = size > processors ? 8ms : 0ms;
      now += share + idle;
      if (size > 1) budget_.record(size, share * (size - 1), idle, now);
      budget_.leave();
    }
    return 10'000'000'000ns / loops;
  }

  static inline ThreadBudget::Time now = ThreadBudget::Time() + 1h;
  ThreadBudget budget_;
};

TEST_F(Budget, ShrinksATeamOnABusyMachineAndRestoresItAfterwards) {
  EXPECT_LT(runLoops(2, 1), 105us);
  EXPECT_LT(runLoops(2, 2), 53us);
  EXPECT_LT(runLoops(64, 16), 7us);
}

TEST_F(Budget, KeepsATeamThroughAnOddStall) {
  for (int stall = 0; stall < 3; ++stall) {
    budget_.record(2, 0ms, 10ms, now);
    EXPECT_EQ(enter(2), 2);
    budget_.leave();
    runLoops(2, 2);
    EXPECT_TRUE(budget_.hasFullCredit());
  }
}

TEST_F(Budget, SharesThreadsAmongCallersForAsLongAsTheyOverlap) {
  EXPECT_EQ(enter(64), 64);
  EXPECT_EQ(enter(64), 32);
  budget_.leave();
  budget_.leave();
  now += 1ms;
  EXPECT_EQ(enter(64), 32);
  budget_.leave();
  now += 1s;
  EXPECT_EQ(enter(64), 64);
  for (int caller = 2; caller < 100; ++caller) EXPECT_EQ(enter(64), std::max(64 / caller, 1));
}

int quotaWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = ::testing::TempDir() + "tandem_quota_" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const int quota = internal::cpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAGroupAndThoseAboveIt) {
  const auto quotaOf = [](const char* outer, const char* own) {
    return quotaWith(
        {{"proc/self/mountinfo",
          "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"},
         {"proc/self/cgroup", "0::/pod/task\n"},
         {"sys/fs/cgroup/pod/cpu.max", outer},
         {"sys/fs/cgroup/pod/task/cpu.max", own}});
  };
  EXPECT_EQ(quotaOf("max 100000\n", "max 100000\n"), INT_MAX);
  EXPECT_EQ(quotaOf("max 100000\n", "250000 100000\n"), 3);
  EXPECT_EQ(quotaOf("10000 50000\n", "400000 100000\n"), 1);
  EXPECT_EQ(quotaWith({}), INT_MAX);
}

TEST(CpuQuota, IsFoundInAContainerOfEitherVersion) {
  EXPECT_EQ(quotaWith({{"proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw\n"},
                       {"proc/self/cgroup", "0::/\n"},
                       {"sys/fs/cgroup/cpu.max", "200000 100000\n"}}),
            2);
  for (const auto& [time, wanted] : {std::pair("400000\n", 4), std::pair("-1\n", INT_MAX)}) {
    EXPECT_EQ(quotaWith({{"proc/self/mountinfo",
                          "31 20 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"},
                         {"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", time},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
              wanted);
  }
}

}  // namespace
}  // namespace tandem::testing
