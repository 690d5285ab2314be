#include "ops/building/building.h"

#include <utility>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"
#include "ops/Invocation.h"

namespace tandem::internal {

OpDeclaration withHelper(OpDeclaration op, std::function<void(const Context&)> helper) {
  op.convertsTypes = true;
  op.cpu = op.cuda = std::move(helper);
  return op;
}

OpDeclaration composite(OpDeclaration op, std::function<void(const Context&)> helper) {
  op.cpu = op.cuda = CompositeHelper{std::move(helper)};
  return op;
}

OpDeclaration linearAlgebraOp(OpDeclaration op, List<const char*> inputs, void (*helper)(const Context&)) {
  op.accuracy = {8, 8, "as a residual beside the norms of its terms, times the longer side"};
  op.promotion = Promotion::FLOAT;
  for (const char* input : inputs) op.inputs.push_back({input, TND_TYPE_SET(TND_FLOAT_TYPES)});
  return composite(std::move(op), helper);
}

bool flagAt(const Context& context, int index, const char* name) {
  if (context.iArg(index) != 0 && context.iArg(index) != 1)
    fail(Status::BAD_PARAMS, name, " must be 0 or 1, not ", context.iArg(index));
  return context.iArg(index) == 1;
}

DataType sumTypeOf(DataType type) {
  return isFloat(type) ? type : rowOf(type).kind == TypeKind::UNSIGNED ? DataType::UINT64 : DataType::INT64;
}

const Helpers& helpersOn(const LaunchContext& context) {
  if (context.isCpu()) return cpuHelpers();
  static const Helpers* const device =
      reinterpret_cast<decltype(&tnd_device_helpers)>(deviceBackendSymbol("tnd_device_helpers"))();
  return *device;
}

void copyArray(const Context& context, const NDArray& from, DataType type, const NDArray& to) {
  if (to.isEmpty()) return;
  LoopPlan plan = planLoop(context.launchContext(), extentsOf(to), {&from, &to}, 1, 0b10);
  if (plan.data[0] == plan.data[1] && from.dataType() == type && to.dataType() == type) return;
  helpersOn(context.launchContext()).copy(context.launchContext(), type, plan);
}

void mapArrays(const Context& context, int formula, List<const NDArray*> operands, int outputCount) {
  const int inputCount = static_cast<int>(operands.size()) - outputCount;
  const LaunchContext& where = context.launchContext();
  LoopPlan plan = planLoop(where, extentsOf(*operands[inputCount]), operands, inputCount, ~0U << inputCount);
  helpersOn(context.launchContext()).map(where, formula, context.promotedType(), plan);
}

void sumArrays(const Context& context, const Shape& extents, List<const NDArray*> operands, List<SumTerm> terms,
               DataType type) {
  if (std::ranges::count(extents, 0) > 0) {
    for (const SumTerm& term : terms) copyArray(context, false, type, *operands[term.target]);
    return;
  }
  LoopPlan plan = planLoop(context.launchContext(), extents, operands, 0,
                           (1U << terms.front().target) | (1U << terms.back().target));
  helpersOn(context.launchContext()).sum(context.launchContext(), terms, type, plan);
}

void FormulaHelper::operator()(const Context& context) const {
  if (keepsIntegers && !isFloat(context.promotedType())) {
    copyArray(context, context.input(0), context.promotedType(), context.output(0));
    return;
  }
  if (checkIntegers != nullptr && !isFloat(context.promotedType())) checkIntegers(context);
  const int count = context.inputCount();
  const NDArray* operands[LoopPlan::kMaxOperands];
  for (int i = 0; i < count; ++i) operands[i] = &context.input(i);
  operands[count] = &context.output(0);
  mapArrays(context, formula, std::span(operands, count + 1));
}

void declareElementwise(Context& context) {
  context.declareOutput(context.broadcastShape(0, context.inputCount()), context.promotedType());
}

OpDeclaration elementwiseOp(int formula, Integers integers, const char* name, List<const char*> inputs, const char* doc,
                            const Accuracy& accuracy, List<const char*> aliases) {
  using enum DataType;
  OpDeclaration op{
      .name = name,
      .aliases = {aliases.begin(), aliases.end()},
      .doc = doc,
      .accuracy = accuracy,
      .promotion = integers == Integers::AS_FLOAT64 ? Promotion::FLOAT : Promotion::COMMON,
      .inPlace = true,
      .shape = declareElementwise,
  };
  const DataTypeSet types = integers == Integers::AS_FLOAT64             ? TND_TYPE_SET(TND_FLOAT_TYPES)
                            : integers == Integers::COMPUTE_BUT_NOT_BOOL ? TND_TYPE_SET(TND_NUMERIC_TYPES)
                            : integers == Integers::ONLY_BUT_NOT_BOOL    ? TND_TYPE_SET(TND_INTEGER_TYPES)
                            : integers == Integers::ONLY
                                ? DataTypeSet{BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64}
                                : TND_TYPE_SET(TND_ALL_TYPES);
  for (const char* input : inputs) op.inputs.push_back({input, types});

  return withHelper(std::move(op), FormulaHelper{formula, integers == Integers::UNCHANGED});
}

}  // namespace tandem::internal
