#include "ops/helpers/cuda/Row.cuh"
#include "ops/helpers/params/index.h"
#include "ops/helpers/params/map.h"
#include "ops/helpers/params/rowFormula.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

// Each formula and each index kernel is registered under its own name.
template <class Params>
void launchFormula(const LaunchContext& context, const Params& params) {
  runKernel(context, params, params.formula);
}
void launchIndexKernel(const LaunchContext& context, const IndexParams& params) {
  runKernel(context, params, params.kernel);
}
void launchRows(const LaunchContext& context, const RowParams& params) {
  (params.isNorm() ? layerNormRows : softmaxRows)(context, params);
}

}  // namespace

TND_REGISTER_KERNEL(RowParams, launchRows);
TND_REGISTER_KERNEL(MapParams, launchFormula<MapParams>);
TND_REGISTER_KERNEL(RowFormulaParams, launchFormula<RowFormulaParams>);
TND_REGISTER_KERNEL(IndexParams, launchIndexKernel);

}  // namespace tandem::internal::cuda

const void* tnd_find_device_kernel(const std::type_info& name) {
  return tandem::internal::RegisteredKernel::find(name);
}
