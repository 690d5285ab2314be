#pragma once

#include <cstdint>

namespace tandem::internal {
class KernelId;
}

namespace tandem::detail {

/// What tandem_add_kernels has built from one formula.
struct UserFormula {
  enum class Kind : uint8_t { ELEMENTWISE, ROW_TO_NUMBER, ROW_TO_ROW };

  const char* name;
  const internal::KernelId& kernel;
  Kind kind;
  int inputs;
  bool hasFloats;
  bool hasIntegers;
  bool runsOnDevice;
};

}  // namespace tandem::detail
