// Elementwise kernels that are put together at run time, from the formulas that the plain kernels are made of.
#pragma once

#include <tandem/array/LaunchContext.h>

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "ops/helpers/KernelId.h"
#include "ops/helpers/params/InputSource.h"

namespace tandem::internal {

/// A loop nest, and what is computed at each point of it. Each value is written once.
struct FusedLoop {
  struct Operand {
    /// The value that is loaded, or stored. It has the operand's dtype.
    int value;
    /// In elements, innermost first.
    std::vector<int64_t> strides;
    /// For an output, the input that is the same memory, or -1.
    int sameAs = -1;
  };
  struct Step {
    /// Null for a conversion, which may be to the same dtype.
    const KernelId* formula;
    /// A formula's are all of one compute type.
    std::vector<int> inputs;
    std::vector<int> results;
  };

  /// Innermost first. There is at least one.
  std::vector<int64_t> extents;
  /// The dtype of each value.
  std::vector<DataType> types;
  std::vector<Operand> inputs;
  /// The values that the host gives with each launch.
  std::vector<int> scalars;
  std::vector<Step> steps;
  std::vector<Operand> outputs;
  /// The last output is dense, and is not stored: a reduction takes it through an InputSource.
  bool feedsReduction = false;

  int64_t length() const {
    int64_t length = 1;
    for (const int64_t extent : extents) length *= extent;
    return length;
  }
};

/// What a back end makes of a FusedLoop. Any number of threads may run it at once.
class FusedKernel {
 public:
  struct Arguments {
    /// The first element of each input, and then of each output. They have been prepared.
    std::byte* const* data;
    /// Each in the low bytes of a word.
    const uint64_t* scalars;
  };

  virtual ~FusedKernel() = default;

  /// `reduce` is given only to a loop that feeds a reduction, and must ask for all of the elements.
  virtual void run(const LaunchContext& context, Arguments arguments,
                   const std::function<void(InputSource&)>& reduce) const = 0;
};

/// Makes the kernel of a loop. Throws DEVICE_ERROR, with the reason, if the back end cannot.
struct FuseParams {
  const FusedLoop& loop;
  std::unique_ptr<FusedKernel>& kernel;
};

}  // namespace tandem::internal
