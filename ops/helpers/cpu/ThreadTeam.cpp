#include "ops/helpers/cpu/ThreadTeam.h"

#include <omp.h>
#include <pthread.h>
#include <tandem/ops/threads.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <sstream>
#include <utility>

#include "array/fail.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/cpu/ThreadBudget.h"
#include "ops/helpers/cpu/cpuQuota.h"

namespace tandem {
namespace {

using internal::ThreadBudget;
using Clock = ThreadBudget::Clock;

constexpr int kMaxThreads = 1024;

// A short loop is split once, so that each thread finds its part in its own cache again. A long one is taken piece by
// piece, as processors are seldom equal.
constexpr int64_t kBalancedWork = 1 << 22;
constexpr int64_t kPiecesPerThread = 16;

std::atomic<int> chosenThreads = 0;
constinit ThreadBudget budget;

// The workers that OpenMP has for the calling thread, as far as Tandem knows.
thread_local int startedWorkers = 0;

void stopWorkers() {
  omp_pause_resource_all(omp_pause_soft);
  startedWorkers = 0;
}

// The stack that OpenMP gives its workers: a number of KiB, or of the unit that follows it. 0 is the system's default.
size_t workerStackBytes() {
  const char* setting = std::getenv("OMP_STACKSIZE");
  if (setting == nullptr) setting = std::getenv("GOMP_STACKSIZE");
  size_t count = 0;
  char unit = 'K';
  if (setting != nullptr) std::istringstream(setting) >> count >> unit;
  const size_t power = std::string_view("BKMG").find(static_cast<char>(std::toupper(unit)));
  return power == std::string_view::npos ? 0 : count << 10 * power;
}

// How many of `wanted` more threads the process may start. OpenMP ends the process when it cannot start one, so they
// are tried first: twice as many, as one that has just ended may still count against the limit.
int threadsThatCanStart(int wanted) {
  std::array<pthread_t, 2 * kMaxThreads> threads;
  std::mutex gate;
  const auto passThrough = [](void* mutex) -> void* {
    const std::scoped_lock lock(*static_cast<std::mutex*>(mutex));
    return nullptr;
  };
  static const size_t stackBytes = workerStackBytes();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stackBytes != 0) pthread_attr_setstacksize(&attributes, stackBytes);
  int started = 0;
  gate.lock();
  while (started < 2 * wanted && pthread_create(&threads[started], &attributes, passThrough, &gate) == 0) ++started;
  gate.unlock();
  pthread_attr_destroy(&attributes);
  for (int i = 0; i < started; ++i) pthread_join(threads[i], nullptr);
  return started / 2;
}

// A forked child inherits the records of its parent's OpenMP workers but not the workers, and would wait for them for
// ever. So they are let go before a fork; both processes start new ones when they need them.
[[maybe_unused]] const int forkHandlers = pthread_atfork(stopWorkers, nullptr, [] { budget.forgetCallers(); });

// libgomp keeps workers for each thread that has led a team, and a server has hundreds of such threads. So only the
// first few leaders keep theirs. The others start workers only for a loop long enough to pay for that, and then stop
// them.
class Leader {
 public:
  ~Leader() { keptWorkers -= workers_; }

  bool mayKeepWorkers(int wanted) {
    if (workers_ != wanted && keptWorkers - workers_ + wanted <= std::max(kMaxKeptWorkers, 2 * wanted)) {
      keptWorkers += wanted - std::exchange(workers_, wanted);
    }
    return workers_ == wanted;
  }

 private:
  static constexpr int kMaxKeptWorkers = 256;
  static inline std::atomic<int> keptWorkers = 0;

  int workers_ = 0;
};

thread_local Leader leader;

// A team larger than this was asked for on purpose, and OpenMP then knows not to spin.
int processorCount() {
  static const int count = omp_get_num_procs();
  return count;
}

// OpenMP does not know of a container's quota.
int defaultThreadLimit() {
  static const int limit = std::getenv("OMP_NUM_THREADS") != nullptr ? kMaxThreads : internal::cpuQuota();
  return limit;
}

// Finds how much of a parallel region's time no thread was working, and how much the workers saved.
class RegionTimer {
 public:
  void noteWork(int thread, Clock::duration busy) {
    if (thread == 0) {
      caller_ = busy;
    } else if (busy > kNegligible) {
      for (Clock::duration seen = worker_; seen < busy && !worker_.compare_exchange_weak(seen, busy);) {
      }
    }
  }

  void report(int threads) const {
    const Clock::time_point end = Clock::now();
    const auto [shorter, longer] = std::minmax({caller_, worker_.load()});
    budget.record(threads, shorter * (threads - 1), end - start_ - longer, end);
  }

 private:
  // Workers leave out a time that could not be taken for a stall, so that they seldom write to shared memory.
  static constexpr Clock::duration kNegligible = ThreadBudget::kShortestStall / 2;

  Clock::time_point start_ = Clock::now();
  Clock::duration caller_{};
  std::atomic<Clock::duration> worker_ = kNegligible;
};

// Waking a team and waiting for it take longer, the more threads it has.
int64_t workToWake(int threads) { return internal::kWorkPerThread * (threads + 10) / 4; }

}  // namespace

void setThreadCount(int threads) {
  if (threads < 1 || threads > kMaxThreads) {
    internal::fail(Status::BAD_PARAMS, "the thread count must be from 1 to ", kMaxThreads, ", not ", threads);
  }
  chosenThreads = threads;
}

int threadCount() {
  const int chosen = chosenThreads;
  return std::min({chosen > 0 ? chosen : std::min(omp_get_max_threads(), defaultThreadLimit()), omp_get_thread_limit(),
                   kMaxThreads});
}

namespace internal {

void ThreadTeam::recruit(bool mayShrink) {
  const int allowed = threadCount();
  if (allowed < 2 || omp_in_parallel() != 0 || omp_get_max_active_levels() == 0) return;
  const int share = budget.enter(allowed, mayShrink && allowed <= processorCount());
  isCounted_ = true;
  if (share < 2 || work_ < workToWake(share)) return;
  const bool mayKeep = leader.mayKeepWorkers(share - 1);
  if (!mayKeep && work_ < kBalancedWork) return;
  keepsWorkers_ = mayKeep;
  const int missing = share - 1 - startedWorkers;
  size_ = missing <= 0 ? share : 1 + startedWorkers + threadsThatCanStart(missing);
  // They start now, while there is room for them.
  if (size_ - 1 != startedWorkers) {
#pragma omp parallel num_threads(size_)
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  startedWorkers = size_ - 1;
}

void ThreadTeam::dismiss() const {
  if (!keepsWorkers_) stopWorkers();
  budget.leave();
}

void ThreadTeam::parallelForErased(int64_t count, const void* body, bool evenly, Trampoline call) const {
  const int64_t piece = evenly || work_ < kBalancedWork ? 0 : ceilDiv(count, kPiecesPerThread * size_);
  alignas(64) std::atomic<int64_t> next = 0;
  // Reading the clock would slow a short loop by a twentieth, so while none has stalled only a sample is timed.
  static thread_local unsigned loops = 0;
  std::optional<RegionTimer> timer;
  if (size_ <= processorCount() && (work_ >= kBalancedWork || !budget.hasFullCredit() || ++loops % 7 == 0))
    timer.emplace();
  RegionTimer* const timing = timer ? &*timer : nullptr;
#pragma omp parallel num_threads(size_) firstprivate(count, body, call, piece, timing)
  {
    const int thread = omp_get_thread_num();
    const Clock::time_point begun = timing != nullptr ? Clock::now() : Clock::time_point();
    const FloatEnvironment environment;
    if (piece > 0) {
      for (int64_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
        call(body, begin, std::min(begin + piece, count), thread);
      }
    } else {
      const auto first = [&, threads = omp_get_num_threads()](int part) { return ceilDiv(count * part, threads); };
      if (first(thread) < first(thread + 1)) call(body, first(thread), first(thread + 1), thread);
    }
    if (timing != nullptr) timing->noteWork(thread, Clock::now() - begun);
  }
  if (timing != nullptr) timing->report(size_);
}

}  // namespace internal
}  // namespace tandem
