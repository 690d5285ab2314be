#include "ops/helpers/cpu/blasThreads.h"

#include <omp.h>
#include <pthread.h>
#include <tandem/ops/threads.h>

#include <atomic>
#include <exception>

#include "ops/helpers/cpu/Team.h"

namespace tandem::internal {
namespace {

// OpenBLAS ends the process when more threads are inside it than it has buffers for.
constexpr int kMaxCallers = 48;

std::atomic<int> callers = 0;

// A child would inherit the locks of the calls that were under way. So a fork shuts new ones out, and waits for those.
void shutOut() {
  for (int seen = callers += kMaxCallers + 1; seen % (kMaxCallers + 1) != 0; seen = callers) callers.wait(seen);
}

void letIn() {
  callers -= kMaxCallers + 1;
  callers.notify_all();
}

[[maybe_unused]] const int forkHandlers = pthread_atfork(shutOut, letIn, [] { callers = 0; });

// A library that is threaded with OpenMP takes its thread count from the calling thread's setting.
class Caller {
 public:
  explicit Caller(int threads) {
    for (int seen = callers; seen >= kMaxCallers || !callers.compare_exchange_weak(seen, seen + 1); seen = callers) {
      if (seen >= kMaxCallers) callers.wait(seen);
    }
    omp_set_num_threads(threads);
  }
  ~Caller() {
    omp_set_num_threads(outer_);
    --callers;
    callers.notify_all();
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

 private:
  int outer_ = omp_get_max_threads();
};

}  // namespace

void shareMatrices(int64_t count, double work, const std::function<void(int64_t, int64_t)>& run) {
  constexpr double kWorkForLibraryThreads = 1 << 20;
  const int threads = threadCount();
  const Team team(static_cast<int64_t>(std::min(static_cast<double>(count) * work, 0x1p50)));
  const int64_t size = team.size();
  if (count == 1 || size == 1 || (work >= kWorkForLibraryThreads && count < 4 * size && count % size != 0)) {
    const Caller caller(size > 1 ? threads : 1);
    return run(0, count);
  }
  std::atomic_flag failed;
  std::exception_ptr failure;
  team.share(count, [&](int64_t begin, int64_t end, int /*member*/) {
    try {
      const Caller caller(1);
      run(begin, end);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem::internal
