#include "ops/helpers/cpu/ThreadTeam.h"

#include <omp.h>
#include <pthread.h>
#include <tandem/ops/threads.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <utility>

#include "array/fail.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/helpers/LoopPlan.h"

namespace tandem {
namespace {

constexpr int kMaxThreads = 1024;

// A short loop is split once, so that each thread finds its part in its own cache again. A long one is taken piece by
// piece, as processors are seldom equal.
constexpr int64_t kBalancedWork = 1 << 22;
constexpr int64_t kPiecesPerThread = 16;

std::atomic<int> chosenThreads = 0;
std::atomic<bool> teamIsBusy = false;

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
[[maybe_unused]] const int forkHandlers = pthread_atfork(stopWorkers, nullptr, [] { teamIsBusy = false; });

// libgomp keeps workers for each thread that has led a team, and a server has hundreds of such threads. So only the
// first few leaders keep theirs. The others start workers only for a loop long enough to pay for that, and then stop
// them.
class Leader {
 public:
  ~Leader() { keptWorkers -= workers_; }

  bool mayKeepWorkers() {
    const int wanted = threadCount() - 1;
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

void prefetch(const void* object) {
  for (int offset = 0; offset < 256 && object != nullptr; offset += 64)
    __builtin_prefetch(static_cast<const char*>(object) + offset);
}

}  // namespace

void setThreadCount(int threads) {
  if (threads < 1 || threads > kMaxThreads) {
    internal::fail(Status::BAD_PARAMS, "the thread count must be from 1 to ", kMaxThreads, ", not ", threads);
  }
  chosenThreads = threads;
}

int threadCount() {
  const int chosen = chosenThreads;
  return std::min({chosen > 0 ? chosen : omp_get_max_threads(), omp_get_thread_limit(), kMaxThreads});
}

namespace internal {

void ThreadTeam::recruit() {
  const int allowed = threadCount();
  if (allowed < 2 || omp_in_parallel() != 0 || omp_get_max_active_levels() == 0 ||
      teamIsBusy.exchange(true, std::memory_order_acquire))
    return;
  keepsWorkers_ = leader.mayKeepWorkers();
  if (keepsWorkers_ || work_ >= kBalancedWork) {
    const int missing = allowed - 1 - startedWorkers;
    threads_ = missing <= 0 ? allowed : 1 + startedWorkers + threadsThatCanStart(missing);
    // They start now, while there is room for them.
    if (threads_ - 1 > startedWorkers) {
#pragma omp parallel num_threads(threads_)
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    startedWorkers = threads_ - 1;
    size_ = static_cast<int>(std::min<int64_t>(work_ / kWorkPerThread, threads_));
  }
  if (size_ == 1) teamIsBusy.store(false, std::memory_order_release);
}

void ThreadTeam::dismiss() const {
  if (!keepsWorkers_) stopWorkers();
  teamIsBusy.store(false, std::memory_order_release);
}

void ThreadTeam::parallelForErased(int64_t count, const void* body, Shared shared, bool evenly, Trampoline call) const {
  const int size = size_;
  const int64_t piece = evenly || work_ < kBalancedWork ? 0 : ceilDiv(count, kPiecesPerThread * size);
  alignas(64) std::atomic<int64_t> next = 0;
  // The region always has every thread, busy or not: libgomp stops the workers that a smaller one leaves out.
#pragma omp parallel num_threads(threads_) firstprivate(count, body, shared, call, size, piece)
  if (const int thread = omp_get_thread_num(); thread < size) {
    prefetch(body);
    std::ranges::for_each(shared, prefetch);
    const FloatEnvironment environment;
    if (piece > 0) {
      for (int64_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
        call(body, begin, std::min(begin + piece, count), thread);
      }
    } else {
      const int threadCount = std::min(omp_get_num_threads(), size);
      const auto start = [&](int part) { return ceilDiv(count * part, threadCount); };
      if (start(thread) < start(thread + 1)) call(body, start(thread), start(thread + 1), thread);
    }
  }
}

}  // namespace internal
}  // namespace tandem
