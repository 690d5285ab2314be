#include "native/boundary.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace tandem::internal {
namespace {

// Of fixed size, so that recording a failure cannot fail. It holds a message with the longest path.
thread_local char lastError[4608];
thread_local uint64_t failures = 0;

int32_t record(Status status, const char* message) {
  const size_t length = std::min(std::strlen(message), sizeof lastError - 1);
  // A callback may pass the last message on.
  std::memmove(lastError, message, length);
  lastError[length] = '\0';
  ++failures;
  return static_cast<int32_t>(status);
}

}  // namespace

uint64_t failureCount() { return failures; }

int32_t recordFailure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status() == Status::OK ? Status::KERNEL_FAILURE : error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(Status::OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return record(Status::KERNEL_FAILURE, error.what());
  } catch (...) {
    return record(Status::KERNEL_FAILURE, "an op threw something that is not a std::exception");
  }
}

}  // namespace tandem::internal

int32_t tnd_abi_version() { return TND_ABI_VERSION; }

const char* tnd_last_error() { return tandem::internal::lastError; }

int32_t tnd_fail(int32_t status, const char* message) {
  return tandem::internal::record(static_cast<tandem::Status>(status), message != nullptr ? message : "");
}
