#include "ops/dispatch/Watcher.h"

#include <vector>

#include "array/PerThread.h"
#include "array/viewListener.h"
#include "ops/dispatch/InterceptorStack.h"

namespace tandem::internal {
namespace {

// Null on a thread that has never had a watcher, and on one that is ending.
constinit thread_local std::vector<std::unique_ptr<Watcher>>* watchers = nullptr;

struct OwnedWatchers {
  ~OwnedWatchers() { watchers = nullptr; }

  std::vector<std::unique_ptr<Watcher>> all;
};

void announceBuffer() {
  if (watchers == nullptr) return;
  for (const auto& watcher : *watchers) {
    if (!watcher->isStopped()) watcher->onBuffer();
  }
}

}  // namespace

void Watcher::keep(std::unique_ptr<Watcher> watcher) {
  watchers = &perThread<OwnedWatchers>().all;
  watchers->push_back(std::move(watcher));
  bufferListener = announceBuffer;
}

void Watcher::removeStopped() noexcept {
  if (watchers == nullptr || watchers->empty() || InterceptorStack::ofThisThread().isInUse()) return;
  std::erase_if(*watchers, [](const auto& watcher) { return watcher->isStopped(); });
}

}  // namespace tandem::internal
