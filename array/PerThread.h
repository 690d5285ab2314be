#pragma once

#include <pthread.h>

#include <memory>
#include <new>

namespace tandem::internal {

/// The calling thread's T. A thread_local object would be destroyed before the
/// process's exit handlers, which may still make calls.
template <class T>
T& perThread() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, [](void* value) { delete static_cast<T*>(value); }) != 0) throw std::bad_alloc();
    return created;
  }();
  if (void* known = pthread_getspecific(key)) return *static_cast<T*>(known);
  auto made = std::make_unique<T>();
  if (pthread_setspecific(key, made.get()) != 0) throw std::bad_alloc();
  return *made.release();
}

}  // namespace tandem::internal
