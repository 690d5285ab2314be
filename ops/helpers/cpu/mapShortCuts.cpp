#include "ops/helpers/cpu/mapShortCuts.h"

#include <algorithm>
#include <utility>

#include "ops/helpers/cpu/Grid.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/direct.h"
#include "ops/math/formulas/Arithmetic.h"

namespace tandem::internal {

int64_t mapDirectly(const MapParams& params) {
  const LoopPlan& plan = params.plan;
  const int64_t chunks = plan.length / DirectKernel::kChunk;
  if (plan.rank != 1 || chunks < 2 || plan.type[0] != params.type) return 0;
  const auto kernel = simdLoopsFor<DirectKernel>(&params.formula, params.type);
  if (kernel.run == nullptr) return 0;

  // A complex array is two operands of the plan.
  const int parts = kernel.isComplex ? 2 : 1;
  const int64_t* strides = plan.axes[0].stride;
  const auto isDense = [&](int first, DataType type) {
    for (int part = 0; part < parts; ++part) {
      if (plan.type[first + part] != type || strides[first + part] != int64_t{parts} * sizeOf(type) ||
          plan.data[first + part] != plan.data[first] + int64_t{part} * sizeOf(type))
        return false;
    }
    return true;
  };
  const int y = parts * (kernel.inputs - 1);
  const int out = parts * kernel.inputs;
  const bool yRepeats = !kernel.isComplex && strides[y] == 0;
  if (!isDense(0, params.type) || !(yRepeats || isDense(y, params.type)) ||
      !isDense(out, kernel.isComplex ? params.type : DataType::BOOL))
    return 0;
  uint64_t repeated = 0;
  if (yRepeats) convertElement(plan.type[y], plan.data[y], params.type, &repeated);

  // Comparing two float32 takes half the time of adding them, as it writes so little.
  const ThreadTeam team(workOf(plan.length, static_cast<int>(strides[0])) / 8);
  team.parallelFor(chunks, [&](int64_t begin, int64_t end, int /*thread*/) {
    const auto at = [&](int operand) { return plan.data[operand] + begin * DirectKernel::kChunk * strides[operand]; };
    kernel.run(at(out), at(0), yRepeats ? reinterpret_cast<const std::byte*>(&repeated) : at(y), yRepeats, end - begin);
  });
  return chunks * DirectKernel::kChunk;
}

std::optional<LoopPlan> planToClearSigns(const MapParams& params) {
  static constinit uint16_t mask = 0x7fff;
  if (&params.formula != &kernelId<math::Abs> || computeTypeOf(params.type) == params.type ||
      params.plan.type[0] != params.type || params.plan.type[1] != params.type)
    return {};
  LoopPlan plan = params.plan;
  plan.operandCount = 3;
  plan.data[2] = std::exchange(plan.data[1], reinterpret_cast<std::byte*>(&mask));
  for (int axis = 0; axis < blockRank(plan); ++axis)
    plan.axes[axis].stride[2] = std::exchange(plan.axes[axis].stride[1], 0);
  std::fill_n(plan.type, 3, DataType::UINT16);
  return plan;
}

}  // namespace tandem::internal
