#include "ops/helpers/cuda/mapKernels.cuh"
#include "ops/helpers/params/map.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

using math::Copy;

// Casts between these have vector kernels.
#define TND_COMMON_TYPES(F, ...) \
  F(bool, __VA_ARGS__) F(uint8_t, __VA_ARGS__) TND_INDEXING_TYPES(F, __VA_ARGS__) TND_FLOAT_TYPES(F, __VA_ARGS__)

template <class From, class To>
void castDense(const LaunchContext& context, LoopPlan& plan) {
  if constexpr (!std::is_same_v<From, To>) mapDensePart<Copy, From, To>(context, plan);
}

// The bits are moved as an unsigned integer of their size.
template <class Bits>
void moveBits(const LaunchContext& context, LoopPlan& plan) {
  plan.type[0] = plan.type[1] = dataTypeOf<Bits>;
  mapDensePart<Copy, Bits>(context, plan);
  if (plan.length > 0) mapAnyLayout<Copy, Bits>(context, plan, plan.type[1]);
}

void copyPart(const LaunchContext& context, DataType type, LoopPlan& plan) {
  // A scalar is converted once, here.
  uint64_t scalar = 0;
  if (plan.isOnHost(0)) {
    uint64_t rounded = 0;
    convertElement(plan.type[0], plan.data[0], type, &rounded);
    convertElement(type, &rounded, plan.type[1], &scalar);
    plan.data[0] = reinterpret_cast<std::byte*>(&scalar);
    plan.type[0] = type = plan.type[1];
  }
  const DataType from = plan.type[0];
  if (from == type && type == plan.type[1]) {
    return TND_BUILD_SINGLE_SELECTOR(bitsTypeOf(type), moveBits, (context, plan), TND_BITS_TYPES);
  }
  constexpr DataTypeSet kCommon = TND_TYPE_SET(TND_COMMON_TYPES);
  if (kCommon.contains(from) && kCommon.contains(type) && type == plan.type[1]) {
    TND_BUILD_DOUBLE_SELECTOR(from, type, castDense, (context, plan), TND_COMMON_TYPES, TND_COMMON_TYPES);
  }
  if (plan.length == 0) return;
  // Each value passes through a type that holds it exactly.
  (from == DataType::FLOAT64  ? mapAnyLayout<Copy, double>
   : isFloat(from)            ? mapAnyLayout<Copy, float>
   : from == DataType::UINT64 ? mapAnyLayout<Copy, uint64_t>
                              : mapAnyLayout<Copy, int64_t>)(context, plan, type);
}

void copy(const LaunchContext& context, const CopyParams& params) {
  inShortParts(params.plan, [&](LoopPlan& part) { copyPart(context, params.type, part); });
}

}  // namespace

TND_REGISTER_KERNEL(CopyParams, copy);

}  // namespace tandem::internal::cuda
