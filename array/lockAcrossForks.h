#pragma once

#include <pthread.h>

#include <mutex>

namespace tandem::internal {

/// Makes a fork wait for the mutex of an object that lives for ever, so that the child never inherits it locked. Call
/// it once for each Owner.
template <class Owner>
void lockAcrossForks(std::mutex& mutex) {
  static std::mutex* const held = &mutex;
  pthread_atfork([] { held->lock(); }, [] { held->unlock(); }, [] { held->unlock(); });
}

}  // namespace tandem::internal
