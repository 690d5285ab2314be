#pragma once

#include <array>

#include "ops/helpers/Helpers.h"
#include "ops/math/formulas.h"

namespace tandem::internal::cuda {

/// The device's loops, each defined in the file of its name, or in `rows` or `matrices`. They queue kernels. Only CUB's
/// sort of many rows waits.
class CudaHelpers final : public Helpers {
 public:
  void map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const override;
  void copy(const LaunchContext& context, DataType type, LoopPlan& plan) const override;
  void sum(const LaunchContext& context, List<SumTerm> terms, DataType type, LoopPlan& plan) const override;
  void logspace(const LaunchContext& context, const math::Logspace& series, DataType type, std::byte* out,
                DataType outType, int64_t stride) const override;
  void fold(const LaunchContext& context, Fold fold, const math::FoldFacts& facts, DataType type,
            LoopPlan& plan) const override;
  bool takesRows(const Rows& job) const override;
  void normalize(const LaunchContext& context, const Rows& job) const override;
  void scan(const LaunchContext& context, const Scan& job) const override;
  void sort(const LaunchContext& context, const Sort& job) const override;
  void scatter(const LaunchContext& context, const Scatter& job) const override;
  void run(const LaunchContext& context, int task, const void* arguments, TaskGrid grid) const override;
  void multiply(const LaunchContext& context, const Products& job) const override;
  void solveTriangular(const LaunchContext& context, const blas::Stack& a, blas::Triangle triangle,
                       const blas::Stack& b) const override;
  void cholesky(const LaunchContext& context, const blas::Stack& a, int32_t* statuses) const override;
  void lu(const LaunchContext& context, const blas::Stack& a, int32_t* pivots, int32_t* statuses) const override;
};

using MapperTable = std::array<void (*)(const LaunchContext&, DataType, LoopPlan&), math::AllFormulas::kCount>;

template <class Family>
void addFamily(MapperTable& table);

}  // namespace tandem::internal::cuda
