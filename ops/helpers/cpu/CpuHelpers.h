#pragma once

#include "ops/helpers/Helpers.h"

namespace tandem::internal {

/// The CPU's loops, each defined in the file of its name.
class CpuHelpers final : public Helpers {
 public:
  void map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const override;
  void copy(const LaunchContext& context, DataType type, LoopPlan& plan) const override;
  void sum(const LaunchContext& context, List<SumTerm> terms, DataType type, LoopPlan& plan) const override;
  void logspace(const LaunchContext& context, const math::Logspace& series, DataType type, std::byte* out,
                DataType outType, int64_t stride) const override;
};

}  // namespace tandem::internal
