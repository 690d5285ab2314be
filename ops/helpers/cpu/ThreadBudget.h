#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace tandem::internal {

/// Decides how many threads a loop gets, from what else is running.
///
/// Callers that compute at the same time get equal shares. And OpenMP's threads spin while they wait for each other, so
/// when another process has taken the processor of one, a loop of microseconds lasts a whole time slice. Once such
/// stalls have cost more than the threads have saved, teams are halved for a while.
///
/// The fields are estimates, so updates that race may overwrite each other.
class ThreadBudget {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;
  using Duration = Clock::duration;

  /// A shorter wait may be no more than a sleeping thread takes to wake.
  static constexpr Duration kShortestStall = std::chrono::microseconds(400);

  /// Counts a caller until it leaves, and returns its share of the threads. A lone caller on a quiet machine does not
  /// have to read the clock.
  int enter(int threads, bool heedsStalls, Time (*clock)() = Clock::now) {
    const int callers = callers_.fetch_add(1, std::memory_order_relaxed) + 1;
    const int peak = peakCallers_;
    if (callers == 1 && peak == 1 && pausedThreads_ == 0) return threads;
    const Time now = clock();
    if (now >= pauseEnd_.load() && pausedThreads_ != 0) pausedThreads_ = 0;
    if (callers >= peak ? callers > 1 : now - peakTime_.load() > kPeakLifetime) {
      peakTime_ = now;
      peakCallers_ = callers;
    }
    const int paused = pausedThreads_;
    const int usable = heedsStalls && paused != 0 ? std::min(threads, paused) : threads;
    return std::max(usable / std::max(callers, peakCallers_.load()), 1);
  }

  void leave() { callers_.fetch_sub(1, std::memory_order_relaxed); }

  /// Takes account of a loop on a team of `threads`: the time that they saved, and the time when none was working.
  void record(int threads, Duration saved, Duration idle, Time now) {
    const Duration stall = idle < kShortestStall ? Duration::zero() : idle;
    const Duration before = credit_;
    const Duration credit = std::min(before + saved - stall, kMaxCredit);
    if (credit != before) credit_.store(std::max(credit, Duration::zero()), std::memory_order_relaxed);
    if (credit >= Duration::zero()) return;
    // Trying the whole team again costs another stall, so while the machine stays busy the pauses grow.
    const bool isStillBusy = now - pauseEnd_.load() < kLongestPause / 4;
    pause_ = isStillBusy ? std::clamp(4 * pause_.load(), kShortestPause, kLongestPause) : kShortestPause;
    pauseEnd_ = now + pause_.load();
    pausedThreads_ = threads / 2;
  }

  /// Whether the threads have made up for every stall so far.
  bool hasFullCredit() const { return credit_.load(std::memory_order_relaxed) == kMaxCredit; }

  /// For a forked child, which has none of its parent's other threads.
  void forgetCallers() { callers_ = 0; }

 private:
  // Shares follow the recent peak, as OpenMP stops and starts workers whenever a team changes its size.
  static constexpr Duration kPeakLifetime = std::chrono::milliseconds(20);
  // Enough to outlast the odd stall of a virtual machine.
  static constexpr Duration kMaxCredit = std::chrono::milliseconds(12);
  static constexpr Duration kShortestPause = std::chrono::milliseconds(8);
  static constexpr Duration kLongestPause = std::chrono::milliseconds(512);

  std::atomic<int> callers_ = 0;
  std::atomic<int> peakCallers_ = 1;
  std::atomic<Time> peakTime_{};
  std::atomic<Duration> credit_ = kMaxCredit;
  std::atomic<Duration> pause_{};
  std::atomic<Time> pauseEnd_{};
  // The limit during a pause, and otherwise 0.
  std::atomic<int> pausedThreads_ = 0;
};

}  // namespace tandem::internal
