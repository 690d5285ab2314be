#pragma once

#include <algorithm>
#include <cstdint>

namespace tandem::internal {

/// The work, in additions, that makes one more thread worth waking.
inline constexpr int64_t kWorkPerThread = 16384;

/// The work of some elements that cost so many additions each. It cannot overflow.
inline int64_t workOf(int64_t elements, int cost) { return std::min(elements, int64_t{1} << 40) * cost; }

/// The same for a loop over vectors, which hold more elements if those are narrower than float32.
inline int64_t workOfLanes(int64_t elements, int cost, int elementBytes) {
  return workOf(elements, cost) * std::min(elementBytes, 4) / 4;
}

/// The threads of one loop: the caller's share of them (see ThreadBudget.h), or the caller alone if the loop is small.
/// All of a team's threads get work. OpenMP stops the workers that a smaller team leaves out, so there is no size
/// between.
class ThreadTeam {
 public:
  /// Work whose bits depend on the team's size must not have it shrink when the machine is busy.
  explicit ThreadTeam(int64_t work, bool mayShrink = true) : work_(work) {
    if (paysFor(work)) recruit(mayShrink);
  }
  ~ThreadTeam() {
    if (isCounted_) dismiss();
  }
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;

  /// Whether more than one thread would do this work.
  static bool paysFor(int64_t work) { return work >= 3 * kWorkPerThread; }

  int size() const { return size_; }

  /// Splits [0, count) and calls `body(begin, end, thread)` for each part. The body must not throw.
  template <class Body>
  void parallelFor(int64_t count, const Body& body, bool evenly = false) const {
    if (size_ == 1 || count == 1) {
      body(0, count, 0);
    } else {
      parallelForErased(count, &body, evenly, [](const void* erased, int64_t begin, int64_t end, int thread) {
        (*static_cast<const Body*>(erased))(begin, end, thread);
      });
    }
  }

  /// The same with one part for each thread, which is the same part every time.
  template <class Body>
  void parallelForStatic(int64_t count, const Body& body) const {
    parallelFor(count, body, true);
  }

 private:
  using Trampoline = void (*)(const void*, int64_t, int64_t, int);

  void recruit(bool mayShrink);
  void dismiss() const;
  void parallelForErased(int64_t count, const void* body, bool evenly, Trampoline call) const;

  int64_t work_;
  int size_ = 1;
  bool isCounted_ = false;
  bool keepsWorkers_ = true;
};

}  // namespace tandem::internal
