// What every function of the C interface does at its edge: checking pointers, and turning exceptions into statuses.
#pragma once

#include <tandem/array/List.h>
#include <tandem/array/ShapeInfo.h>
#include <tandem/native/tandem_c.h>

#include "array/fail.h"

namespace tandem::internal {

/// Keeps the message of the exception being handled for tnd_last_error, and returns its status.
int32_t recordFailure() noexcept;

template <class Body>
int32_t guarded(const Body& body) noexcept {
  try {
    body();
    return TND_OK;
  } catch (...) {
    return recordFailure();
  }
}

/// How many failures this thread has recorded.
uint64_t failureCount();

/// Runs a program's callback, and throws its status, with the message that it left.
template <class Callback>
void runCallback(const char* what, const Callback& callback) {
  const uint64_t before = failureCount();
  if (const int32_t status = callback(); status != TND_OK) {
    fail(static_cast<Status>(status), what, " failed with status ", status,
         failureCount() != before ? text(": ", tnd_last_error()) : "");
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(Status::BAD_INPUT, name, " is null");
  return pointer;
}

template <class T>
List<T> listAt(const T* first, int32_t count, const char* name) {
  if (count < 0) fail(Status::BAD_ARGUMENTS, "the count of ", name, " is ", count);
  return std::span(count == 0 ? first : required(first, name), count);
}

inline ShapeInfo parsed(const int64_t* shapeInfo, int32_t words) {
  return ShapeInfo::parse(listAt(shapeInfo, words, "shape_info"));
}

template <class T, class Value>
void setIfWanted(T* result, const Value& value) {
  if (result != nullptr) *result = value;
}

}  // namespace tandem::internal
