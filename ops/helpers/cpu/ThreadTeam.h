#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tandem::internal {

/// The work, in additions, that makes one more thread worth waking.
inline constexpr int64_t kWorkPerThread = 16384;

/// The work of some elements that cost so many additions each. It cannot overflow.
inline int64_t workOf(int64_t elements, int cost) { return std::min(elements, int64_t{1} << 40) * cost; }

/// The threads of one loop. The process has one OpenMP team at work at a time: a caller that finds it busy, or whose
/// loop is small, gets a team of itself alone.
class ThreadTeam {
 public:
  using Shared = std::array<const void*, 5>;

  explicit ThreadTeam(int64_t work) : work_(work) {
    if (paysFor(work)) recruit();
  }
  ~ThreadTeam() {
    if (size_ > 1) dismiss();
  }
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;

  /// Whether more than one thread would do this work.
  static bool paysFor(int64_t work) { return work >= 2 * kWorkPerThread; }

  int size() const { return size_; }
  /// Those that a parallel region of the caller is sure to get, of which size() have work.
  int threads() const { return threads_; }

  /// Splits [0, count) and calls `body(begin, end, thread)` for each part. The body must not throw. Workers fetch
  /// the first lines of the `shared` objects all at once, where following pointers to them would wait for each in turn.
  template <class Body>
  void parallelFor(int64_t count, const Body& body, Shared shared = {}, bool evenly = false) const {
    if (size_ == 1 || count == 1) {
      body(0, count, 0);
    } else {
      parallelForErased(count, &body, shared, evenly, [](const void* erased, int64_t begin, int64_t end, int thread) {
        (*static_cast<const Body*>(erased))(begin, end, thread);
      });
    }
  }

  /// The same with one part for each thread, which is the same part every time.
  template <class Body>
  void parallelForStatic(int64_t count, const Body& body) const {
    parallelFor(count, body, {}, true);
  }

 private:
  using Trampoline = void (*)(const void*, int64_t, int64_t, int);

  void recruit();
  void dismiss() const;
  void parallelForErased(int64_t count, const void* body, Shared shared, bool evenly, Trampoline call) const;

  int64_t work_;
  int size_ = 1;
  int threads_ = 1;
  bool keepsWorkers_ = true;
};

}  // namespace tandem::internal
