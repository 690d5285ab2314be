#include "ops/dispatch/launch.h"

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/tally.h"
#include "ops/dispatch/LaunchRecord.h"
#include "ops/dispatch/betweenSides.h"
#include "ops/dispatch/onParts.h"
#include "ops/helpers/params/map.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

template <class Kernel>
void runPreparedInline(const LaunchContext& context, List<const NDArray*> writes, List<const NDArray*> reads, User user,
                       const Kernel& kernel) {
  const auto orAbandon = [&](const auto& run) {
    try {
      run();
    } catch (...) {
      Coherence::abandon(context, writes, reads, user, Outcome::FAILED);
      throw;
    }
  };
  if (context.isCpu()) {
    Coherence::preparePrimaryUse(writes, reads, user);
    orAbandon(kernel);
    Coherence::registerPrimaryUse(writes, reads, user);
  } else {
    Coherence::prepareSpecialUse(context, writes, reads, user);
    orAbandon([&] { deviceBackend().runOn(context, std::cref(kernel)); });
    Coherence::registerSpecialUse(context, writes, reads, user);
  }
}

}  // namespace

void runPrepared(const LaunchContext& context, List<const NDArray*> writes, List<const NDArray*> reads, User user,
                 const std::function<void()>& kernel) {
  runPreparedInline(context, writes, reads, user, kernel);
}

void launchSparse(const NDArray& target, List<const NDArray*> reads, const std::function<void(const Launch&)>& body) {
  const LaunchContext wanted = LaunchContext::current();
  Coherence::writeSparsely(wanted, target, [&](const LaunchContext& home) {
    if (home.isCpu() && !wanted.isCpu()) ++tally.hostFallbacks;
    const LaunchContext::Scope scope(home);
    ArrayPointers all(reads.begin(), reads.end());
    all.push_back(&target);
    launch({&target}, listOf(all), body);
  });
}

void prefetch(List<const NDArray*> arrays) {
  for (const NDArray* array : arrays) launch({}, {unlessWeak(*array)}, [](const Launch& /*launch*/) {});
}

void launchFormula(const LaunchContext& context, const KernelId& formula, DataType type, List<const NDArray*> inputs,
                   List<const NDArray*> outputs) {
  if (&formula == &kernelId<math::Copy>) return launchCopy(*inputs[0], type, *outputs[0]);
  if (isComplex(type)) return launchFormulaOnParts(context, formula, type, inputs, outputs);
  if (MemoryListener* tracer = memoryListener()) {
    const LaunchContext::Scope scope(context);
    return tracer->launch({LaunchRecord::Kind::MAP,
                           type,
                           &formula,
                           inputs,
                           outputs,
                           {},
                           [&formula, type](auto reads, auto writes, InputSource* /*source*/) {
                             launchFormula(LaunchContext::current(), formula, type, reads, writes);
                           }});
  }
  const NDArray* operands[LoopPlan::kMaxOperands];
  const NDArray* reads[LoopPlan::kMaxOperands];
  const size_t inputCount = inputs.size();
  const size_t count = inputCount + outputs.size();
  if (count > LoopPlan::kMaxOperands) fail(Status::KERNEL_FAILURE, "a formula cannot have ", count, " operands");
  for (size_t i = 0; i < count; ++i) operands[i] = i < inputCount ? inputs[i] : outputs[i - inputCount];
  for (size_t i = 0; i < inputCount; ++i) reads[i] = unlessWeak(*inputs[i]);
  runPreparedInline(context, outputs, std::span(reads, inputCount), User::LIBRARY, [&] {
    LoopPlan plan = planLoop(context, extentsOf(*outputs[0]), std::span(operands, count), static_cast<int>(inputCount),
                             ~0U << inputCount);
    runKernel(context, MapParams{formula, type, plan});
  });
}

void launchCopy(const NDArray& from, DataType type, const NDArray& to) {
  if (to.isEmpty()) return;
  if (isComplex(from.dataType()) || isComplex(type) || isComplex(to.dataType()))
    return launchCopyOnParts(from, type, to);
  if (MemoryListener* tracer = memoryListener()) {
    return tracer->launch(
        {LaunchRecord::Kind::COPY,
         type,
         nullptr,
         {&from},
         {&to},
         {},
         [type](auto reads, auto writes, InputSource* /*source*/) { launchCopy(*reads[0], type, *writes[0]); }});
  }
  const LaunchContext context = LaunchContext::current();
  if (copiesBetweenSides(context, from, type, to)) return;
  runPreparedInline(context, {&to}, {unlessWeak(from)}, User::LIBRARY, [&] {
    LoopPlan plan = planLoop(context, extentsOf(to), {&from, &to}, 1, 0b10);
    const bool isNoOp = plan.data[0] == plan.data[1] && from.dataType() == type && to.dataType() == type;
    if (!isNoOp) runKernel(context, CopyParams{type, plan});
  });
}

}  // namespace tandem::internal
