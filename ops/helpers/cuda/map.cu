#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/mapKernels.cuh"

namespace tandem::internal::cuda {

void CudaHelpers::map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const {
  static const MapperTable kMappers = []<class... Families>(math::Catalogue<Families...>) {
    MapperTable table{};
    (addFamily<Families>(table), ...);
    return table;
  }(math::DeviceFamilies());
  inShortParts(plan, [&](LoopPlan& part) { kMappers[formula](context, type, part); });
}

}  // namespace tandem::internal::cuda

const tandem::internal::Helpers* tnd_device_helpers() {
  static constexpr tandem::internal::cuda::CudaHelpers kHelpers;
  return &kHelpers;
}
