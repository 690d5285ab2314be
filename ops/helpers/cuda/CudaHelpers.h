#pragma once

#include "ops/helpers/Helpers.h"

namespace tandem::internal::cuda {

/// The device's loops, each defined in the file of its name. They queue kernels and never wait.
class CudaHelpers final : public Helpers {
 public:
  void map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const override;
  void copy(const LaunchContext& context, DataType type, LoopPlan& plan) const override;
  void sum(const LaunchContext& context, List<SumTerm> terms, DataType type, LoopPlan& plan) const override;
  void logspace(const LaunchContext& context, const math::Logspace& series, DataType type, std::byte* out,
                DataType outType, int64_t stride) const override;
};

}  // namespace tandem::internal::cuda
