#include "ops/helpers/cpu/blasThreads.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <exception>

#include "blas/scratch.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blasLibrary.h"

namespace tandem::internal {
namespace {

// OpenBLAS ends the process when more threads are inside it than it has buffers for.
constexpr int kMaxCallers = 48;

std::atomic<int> callers = 0;
// OpenBLAS has one thread count for the process, so only one caller at a time may use its threads.
std::atomic_flag threadsAreTaken;

// A child would inherit the locks of the calls that were under way. So a fork shuts new ones out, and waits for those.
void shutOut() {
  for (int seen = callers += kMaxCallers + 1; seen % (kMaxCallers + 1) != 0; seen = callers) callers.wait(seen);
}

void letIn() {
  callers -= kMaxCallers + 1;
  callers.notify_all();
}

int registerForkHandlers() {
  return pthread_atfork(shutOut, letIn, [] { callers = 0; });
}

[[maybe_unused]] const int forkHandlers = registerForkHandlers();

// OpenBLAS's threaded routines allocate tables of up to 2 MiB, some within others, and end the process if they cannot.
bool hasRoomForThreads() {
  void* volatile room = std::malloc(size_t{8} << 20);
  const bool found = room != nullptr;
  std::free(room);
  return found;
}

// A library that is threaded with OpenMP takes its thread count from the calling thread's setting. OpenBLAS then waits
// for ever unless it gets every one.
class Caller {
 public:
  explicit Caller(int threads) {
    for (int seen = callers; seen >= kMaxCallers || !callers.compare_exchange_weak(seen, seen + 1); seen = callers) {
      if (seen >= kMaxCallers) callers.wait(seen);
    }
    threads_ = threads > 1 && !threadsAreTaken.test_and_set() ? threads : 1;
    omp_set_num_threads(threads_);
    omp_set_dynamic(0);
  }
  ~Caller() {
    omp_set_num_threads(outer_);
    omp_set_dynamic(wasDynamic_);
    if (threads_ > 1) threadsAreTaken.clear();
    --callers;
    callers.notify_all();
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

  const blas::Routines& library() const {
    const blas::Routines& routines = blasFor(callers % (kMaxCallers + 1), threads_);
    // The latest handler runs first. Those of OpenBLAS and of LLVM's OpenMP take what a call under way needs to finish.
    [[maybe_unused]] static const int beforeTheirs = registerForkHandlers();
    if (threads_ > 1 && !hasRoomForThreads()) omp_set_num_threads(1);
    return routines;
  }

 private:
  int threads_;
  int outer_ = omp_get_max_threads();
  int wasDynamic_ = omp_get_dynamic();
};

}  // namespace

void parallelForMatrices(int64_t count, double work,
                         const std::function<void(const blas::Routines&, int64_t, int64_t)>& run,
                         int64_t scratchBytes) {
  constexpr double kWorkForLibraryThreads = 1 << 20;
  const ThreadTeam team(static_cast<int64_t>(std::min(static_cast<double>(count) * work, 0x1p50)), /*mayShrink=*/false);
  const int64_t size = team.size();
  if (count == 1 || size == 1 || (work >= kWorkForLibraryThreads && count < 4 * size && count % size != 0)) {
    const Caller caller(team.size());
    const blas::Routines& library = caller.library();
    blas::requireScratch(scratchBytes);
    return run(library, 0, count);
  }
  blas::requireScratch(size * scratchBytes);
  std::atomic_flag failed;
  std::exception_ptr failure;
  team.parallelFor(count, [&](int64_t begin, int64_t end, int /*thread*/) {
    try {
      const Caller caller(1);
      run(caller.library(), begin, end);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem::internal
