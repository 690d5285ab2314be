#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/Products.h"
#include "ops/helpers/jobs.h"
#include "ops/math/FoldFacts.h"
#include "ops/math/logspace.h"

namespace tandem::internal {

/// One output of Helpers::sum: operand 0 times operand `factor`, summed over the axes on which `target` has stride 0.
struct SumTerm {
  static constexpr int kNoFactor = -1;
  static constexpr int kProduct = -1;
  /// With a formula there are five operands: dOut, y, dx, x and dy.
  static constexpr int kY = 1, kX = 3;

  int factor;
  int target;
  /// Or else the terms are the two results of this formula of x, y and dOut, for floats.
  int formula = kProduct;

  bool isOfY() const { return factor == kX; }
};

/// The loops that a back end gives the built-in ops. Every plan has elements. `type` is the dtype of the op's result:
/// inputs are converted to it, and results are rounded to it before they are converted to their output's dtype.
class Helpers {
 public:
  /// Applies entry `formula` of math::AllFormulas. The plan has its inputs and then its outputs, and the first output
  /// leads.
  virtual void map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const = 0;
  /// Copies operand 0 to operand 1, which leads.
  virtual void copy(const LaunchContext& context, DataType type, LoopPlan& plan) const = 0;
  /// Computes one or two terms in one pass over operand 0, which leads. At least one term has an axis to sum over.
  virtual void sum(const LaunchContext& context, List<SumTerm> terms, DataType type, LoopPlan& plan) const = 0;
  /// Writes the series to a vector with `stride` bytes between its elements.
  virtual void logspace(const LaunchContext& context, const math::Logspace& series, DataType type, std::byte* out,
                        DataType outType, int64_t stride) const = 0;
  /// Reduces operand 0, which leads, over the axes on which operand 1 has stride 0.
  virtual void fold(const LaunchContext& context, Fold fold, const math::FoldFacts& facts, DataType type,
                    LoopPlan& plan) const = 0;
  /// Whether `normalize` suits a job of this kind and size. Others are composed of folds and maps.
  virtual bool takesRows(const Rows& job) const = 0;
  virtual void normalize(const LaunchContext& context, const Rows& job) const = 0;
  virtual void scan(const LaunchContext& context, const Scan& job) const = 0;
  virtual void sort(const LaunchContext& context, const Sort& job) const = 0;
  virtual void scatter(const LaunchContext& context, const Scatter& job) const = 0;
  /// Runs entry `task` of AllTasks, whose struct is `arguments`.
  virtual void run(const LaunchContext& context, int task, const void* arguments, TaskGrid grid) const = 0;
  virtual void multiply(const LaunchContext& context, const Products& job) const = 0;
  /// These three are as in blas/.
  virtual void solveTriangular(const LaunchContext& context, const blas::Stack& a, blas::Triangle triangle,
                               const blas::Stack& b) const = 0;
  virtual void cholesky(const LaunchContext& context, const blas::Stack& a, int32_t* statuses) const = 0;
  virtual void lu(const LaunchContext& context, const blas::Stack& a, int32_t* pivots, int32_t* statuses) const = 0;

 protected:
  ~Helpers() = default;
};

/// The type in which kernels compute a result of `type`.
constexpr DataType computeTypeOf(DataType type) {
  return type == DataType::FLOAT16 || type == DataType::BFLOAT16 ? DataType::FLOAT32 : type;
}

/// The type in which the context's products, scans, sorts and row kernels take floats of `type`. A device's widen as
/// they read.
inline DataType storageTypeOn(const LaunchContext& context, DataType type) {
  return context.isCpu() ? computeTypeOf(type) : type;
}

const Helpers& cpuHelpers();

}  // namespace tandem::internal

/// The second entry point of a device back end's library; DeviceBackend::kVersion covers it too.
extern "C" TND_API const tandem::internal::Helpers* tnd_device_helpers();
