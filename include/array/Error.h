#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "platform.h"

namespace tandem {

/// Why a call failed. Codes below 100 are libnd4j's.
enum class Status : int32_t {
  OK = 0,
  BAD_INPUT = 1,       ///< An index, value or pointer that cannot be used.
  BAD_SHAPE = 2,       ///< Extents that do not fit together, or a size that overflows.
  BAD_RANK = 3,        ///< Too many or too few axes.
  BAD_PARAMS = 4,      ///< An argument with an invalid value, such as an axis.
  BAD_OUTPUT = 5,      ///< An output that has the wrong shape, is read-only or overlaps.
  BAD_ARGUMENTS = 34,  ///< The wrong number of inputs, outputs or arguments; an unknown op.
  KERNEL_FAILURE = 50,
  BAD_DATA_TYPE = 100,
  OUT_OF_MEMORY = 101,
  FILE_ERROR = 102,
  DEVICE_ERROR = 103,
  BAD_HANDLE = 104,  ///< In the C interface, a handle that was released or never existed.
  NAN_RESULT = 105,  ///< An op made a NaN while a NanCheck was open.
};

/// The one exception that Tandem throws, apart from std::bad_alloc when a small allocation fails outside an op.
class TND_API Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message, int errorNumber = 0)
      : std::runtime_error(message), status_(status), errorNumber_(errorNumber) {}

  /// Returns the kind of failure. what() names its cause.
  Status status() const noexcept { return status_; }
  /// Returns the errno of a file's failure, or 0.
  int errorNumber() const noexcept { return errorNumber_; }

 private:
  Status status_;
  int errorNumber_;
};

}  // namespace tandem
