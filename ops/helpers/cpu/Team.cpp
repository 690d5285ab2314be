#include "ops/helpers/cpu/Team.h"

#include <omp.h>
#include <pthread.h>
#include <tandem/ops/threads.h>

#include <algorithm>
#include <atomic>

#include "array/fail.h"
#include "ops/helpers/cpu/FloatEnvironment.h"

namespace tandem {
namespace {

// OpenMP ends the process when it cannot start a thread, so absurd counts are refused.
constexpr int kMaxThreads = 1024;

std::atomic<int> chosenThreads = 0;
std::atomic<bool> teamIsBusy = false;

// A forked child inherits the records of its parent's OpenMP workers but not the workers, and would wait for them for
// ever. So they are let go before a fork; both processes start new ones when they need them.
[[maybe_unused]] const int forkHandlers =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, [] { teamIsBusy = false; });

}  // namespace

void setThreadCount(int threads) {
  if (threads < 1 || threads > kMaxThreads) {
    internal::fail(Status::BAD_PARAMS, "the thread count must be from 1 to ", kMaxThreads, ", not ", threads);
  }
  chosenThreads = threads;
}

int threadCount() {
  static const int processDefault = std::min(omp_get_max_threads(), kMaxThreads);
  const int chosen = chosenThreads;
  return chosen > 0 ? chosen : processDefault;
}

namespace internal {

void Team::recruit(int64_t work) {
  const auto wanted = static_cast<int>(std::min<int64_t>(work / kWorkPerThread, threadCount()));
  if (wanted > 1 && omp_in_parallel() == 0 && !teamIsBusy.exchange(true, std::memory_order_acquire)) size_ = wanted;
}

void Team::dismiss() { teamIsBusy.store(false, std::memory_order_release); }

void Team::shareErased(int64_t count, const void* body, Trampoline call) const {
  // The region always has every thread, busy or not: libgomp stops the workers that a smaller one leaves out.
#pragma omp parallel num_threads(threadCount())
  {
    const int member = omp_get_thread_num();
    const int64_t members = std::min(omp_get_num_threads(), size_);
    const auto start = [&](int64_t part) { return count / members * part + std::min(part, count % members); };
    if (member < members && start(member) < start(member + 1)) {
      const FloatEnvironment environment;
      call(body, start(member), start(member + 1), member);
    }
  }
}

}  // namespace internal
}  // namespace tandem
