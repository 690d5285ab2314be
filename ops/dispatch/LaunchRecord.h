#pragma once

#include <functional>

#include "array/MemoryListener.h"
#include "ops/helpers/KernelId.h"
#include "ops/helpers/params/InputSource.h"

namespace tandem::internal {

/// What a tracer is told of a launch: enough to fuse it, or to repeat it on other arrays with the same layouts.
struct LaunchRecord {
  enum class Kind : uint8_t {
    MAP,        ///< A formula.
    COPY,       ///< A copy that converts to `type` on the way.
    REDUCTION,  ///< One input and one output. On the CPU it can take its input from an InputSource.
    PRODUCT,    ///< A plain product of two batches of matrices.
    OTHER,
    UNIQUE,  ///< Its settings are not given, so it is never taken for a repeat of another.
  };
  using Arrays = List<const NDArray*>;
  using Run = std::function<void(Arrays reads, Arrays writes, InputSource* source)>;

  Kind kind;
  DataType type;
  const KernelId* formula;
  /// It writes every element of `writes`.
  Arrays reads;
  Arrays writes;
  /// All else that tells it from another launch of its kind.
  std::vector<double> settings;
  Run run;
};

}  // namespace tandem::internal
