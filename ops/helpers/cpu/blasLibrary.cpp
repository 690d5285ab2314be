#include "ops/helpers/cpu/blasLibrary.h"

#include <dlfcn.h>
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <boost/container/flat_set.hpp>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "array/fail.h"
#include "array/libraryFolder.h"

namespace tandem::internal {
namespace {

// OpenBLAS has a buffer for each caller, and from its start one for each thread.
constexpr size_t kBufferBytes = size_t{129} << 20;
constexpr int kMaxLibraryThreads = 128;

void requireRoomFor(int buffers) {
  using Mapping = std::unique_ptr<void, decltype([](void* memory) { munmap(memory, kBufferBytes); })>;
  std::vector<Mapping> held;
  held.reserve(buffers);
  while (std::ssize(held) < buffers) {
    void* memory = mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
      fail(Status::OUT_OF_MEMORY, "BLAS needs ", buffers * (kBufferBytes >> 20), " MiB more of address space");
    held.emplace_back(memory);
  }
}

class Library {
 public:
  Library() {
    // Its own code takes less than one more buffer.
    if (TND_BLAS_IS_OPENBLAS) requireRoomFor(threadsAtStart_ + 1);
    known_.reserve(kMaxLibraryThreads);
    // It takes the count that is set while it loads as its limit for good.
    const int outer = omp_get_max_threads();
    omp_set_num_threads(threadsAtStart_);
    void* library = dlopen((libraryFolder() / "libtandem_blas.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    omp_set_num_threads(outer);
    void* entry = library != nullptr ? dlsym(library, "tnd_blas_routines") : nullptr;
    if (entry == nullptr) fail(Status::KERNEL_FAILURE, "cannot load BLAS: ", dlerror());
    routines_ = reinterpret_cast<decltype(&tnd_blas_routines)>(entry)();
  }

  const blas::Routines& routinesFor(int callers, int threads) {
    const int wanted =
        callers + (threads > 1 && threads != threadsAtStart_ ? std::min(threads, kMaxLibraryThreads) : 0);
    if (routines_->takeBuffer == nullptr || wanted <= spare_) return *routines_;
    const std::scoped_lock lock(mutex_);
    std::vector<std::unique_ptr<void, void (*)(void*)>> held;
    held.reserve(wanted);
    while (std::ssize(known_) < wanted) {
      if (held.size() >= known_.size() || callers > 1) requireRoomFor(1);
      known_.insert(held.emplace_back(routines_->takeBuffer(0), routines_->returnBuffer).get());
    }
    spare_ = static_cast<int>(known_.size());
    return *routines_;
  }

 private:
  static int defaultThreads() {
    const char* setting = std::getenv("OMP_NUM_THREADS");
    const auto chosen = static_cast<int>(setting != nullptr ? std::strtol(setting, nullptr, 10) : 0);
    return std::min({chosen > 0 ? chosen : INT32_MAX, omp_get_num_procs(), kMaxLibraryThreads});
  }

  int threadsAtStart_ = defaultThreads();
  const blas::Routines* routines_;
  std::mutex mutex_;
  // The buffers that the pool is known to have, beside those of the threads at its start.
  boost::container::flat_set<void*> known_;
  std::atomic<int> spare_ = 0;
};

}  // namespace

const blas::Routines& blasFor(int callers, int threads) {
  static auto* const library = new Library;
  return library->routinesFor(callers, threads);
}

}  // namespace tandem::internal
