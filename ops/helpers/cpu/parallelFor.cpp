#include <tandem/ops/loops.h>

#include <atomic>
#include <exception>

#include "ops/helpers/cpu/ThreadTeam.h"

namespace tandem {

void parallelFor(int64_t count, const std::function<void(int64_t, int64_t)>& body, int cost) {
  if (count <= 0) return;
  std::atomic<bool> hasFailed = false;
  std::exception_ptr failure;
  const internal::ThreadTeam team(internal::workOf(count, std::clamp(cost, 1, 1 << 20)));
  team.parallelFor(count, [&](int64_t begin, int64_t end, int /*thread*/) {
    try {
      if (!hasFailed) body(begin, end);
    } catch (...) {
      if (!hasFailed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem
