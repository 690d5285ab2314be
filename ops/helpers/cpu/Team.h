#pragma once

#include <array>
#include <cstdint>

namespace tandem::internal {

/// The work, in additions, that makes one more thread worth waking.
inline constexpr int64_t kWorkPerThread = 16384;

/// The threads of one loop. The process has one OpenMP team at work at a time: a caller that finds it busy, or whose
/// loop is small, gets a team of itself alone.
class Team {
 public:
  using Shared = std::array<const void*, 5>;

  explicit Team(int64_t work) : work_(work) {
    if (work >= 2 * kWorkPerThread) recruit();
  }
  ~Team() {
    if (size_ > 1) dismiss();
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  int size() const { return size_; }

  /// Splits [0, count) and calls `body(begin, end, member)` for each part. The body must not throw. Workers fetch
  /// the first lines of the `shared` objects all at once, where following pointers to them would wait for each in turn.
  template <class Body>
  void share(int64_t count, const Body& body, Shared shared = {}) const {
    if (size_ == 1 || count == 1) {
      body(0, count, 0);
    } else {
      shareErased(count, &body, shared, [](const void* erased, int64_t begin, int64_t end, int member) {
        (*static_cast<const Body*>(erased))(begin, end, member);
      });
    }
  }

 private:
  using Trampoline = void (*)(const void*, int64_t, int64_t, int);

  void recruit();
  void dismiss() const;
  void shareErased(int64_t count, const void* body, Shared shared, Trampoline call) const;

  int64_t work_;
  int size_ = 1;
  bool keepsWorkers_ = true;
};

}  // namespace tandem::internal
