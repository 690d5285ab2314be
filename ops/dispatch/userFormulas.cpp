#include "ops/dispatch/userFormulas.h"

#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"
#include "ops/dispatch/launch.h"
#include "ops/helpers/params/rowFormula.h"
#include "ops/schema/BoundCall.h"
#include "ops/schema/UnlistedOps.h"

namespace tandem {
namespace internal {
namespace {

using Kind = detail::UserFormula::Kind;

void checkFits(const OpDeclaration& op, const detail::UserFormula& formula) {
  const auto refuse = [&](const auto&... parts) {
    fail(Status::BAD_ARGUMENTS, "cannot register op '", op.name, "': ", parts...);
  };
  const auto isSingle = [](const auto& entry) { return entry.arity == Arity::ONE; };
  if (op.inputs.empty() || !std::ranges::all_of(op.inputs, isSingle) || !std::ranges::all_of(op.tArgs, isSingle))
    refuse("with a formula it needs an input, and no inputs or tArgs that can be left without a value");
  if (std::cmp_not_equal(op.inputs.size() + op.tArgs.size(), formula.inputs)) {
    refuse("the formula ", formula.name, " takes ", formula.inputs, " values, but the op has ", op.inputs.size(),
           " inputs and ", op.tArgs.size(), " tArgs");
  }
  if (op.shape || op.resultType || op.cpu || op.kernel || op.outputs.size() != 1 || op.anyOutputCount)
    refuse("its formula gives its one output, so it may have no shape, resultType, cpu or kernel");
  if (std::ranges::any_of(op.inputs, [](const OpInput& input) { return input.role != InputRole::OPERAND; }))
    refuse("the inputs of a formula must be operands");
}

void declareRowResult(Context& call, Kind kind) {
  const Shape extents = call.broadcastShape(0, call.inputCount());
  if (extents.size() == 0) fail(Status::BAD_RANK, "it works on rows, so an input needs at least one axis");
  call.declareOutput(List<int64_t>(std::span(extents.data(), extents.size() - (kind == Kind::ROW_TO_NUMBER ? 1 : 0))),
                     call.promotedType());
}

NDArray firstColumnOf(const NDArray& x) {
  const size_t axes = x.rankOf() - 1;
  return {x.dataBuffer(),
          ShapeInfo::strided(x.dataType(), List<int64_t>(extentsOf(x).first(axes)),
                             List<int64_t>(stridesOf(x).first(axes))),
          x.offset()};
}

void launchRowFormula(const Context& call, const detail::UserFormula& formula, List<NDArray> inputs) {
  const NDArray& out = call.output(0);
  const Shape extents = call.broadcastShape(0, call.inputCount());
  const int64_t length = extents[extents.size() - 1];
  std::vector<NDArray> starts;
  int64_t columnStrides[LoopPlan::kMaxOperands] = {};
  const auto add = [&](const NDArray& x, bool hasRows) {
    if (hasRows && x.sizeAt(-1) > 1) columnStrides[starts.size()] = x.strideAt(-1) * sizeOf(x.dataType());
    starts.push_back(hasRows ? firstColumnOf(x) : x);
  };
  ArrayPointers reads;
  for (const NDArray& input : inputs) {
    // An empty row has no first element, and none is read.
    input.isEmpty() ? add(0, false) : add(input, input.rankOf() > 0);
    reads.push_back(unlessWeak(input));
  }
  add(out, formula.kind == Kind::ROW_TO_ROW);
  launch({&out}, listOf(reads), [&](const Launch& kernels) {
    const LoopPlan plan = planLoop(kernels.context, extentsOf(starts.back()), listOf(pointersTo(starts)),
                                   formula.inputs, 1U << formula.inputs);
    kernels.run(RowFormulaParams{formula.kernel, call.promotedType(), plan, length, columnStrides});
  });
}

}  // namespace

void completeUserFormula(OpDeclaration& op) {
  const detail::UserFormula* formula = op.formula.user();
  if (formula == nullptr) return;
  checkFits(op, *formula);
  if (op.promotion == Promotion::NONE) op.promotion = formula->hasIntegers ? Promotion::COMMON : Promotion::FLOAT;
  for (OpInput& input : op.inputs) {
    if (!formula->hasFloats) input.types = input.types.without(TND_TYPE_SET(TND_FLOAT_TYPES));
    if (!formula->hasIntegers)
      input.types = input.types.without(TND_TYPE_SET(TND_INTEGER_TYPES)).without({DataType::BOOL});
  }
  op.hostOnly |= !formula->runsOnDevice;
  if (formula->kind == Kind::ELEMENTWISE) return;
  op.formula = {};
  op.inPlace = false;
  op.convertsTypes = true;
  op.shape = [formula](Context& call) { declareRowResult(call, formula->kind); };
  op.kernel = [formula, tArgCount = op.tArgs.size()](const Context& call) {
    launchUserFormula(call, *formula, tArgCount);
  };
}

void launchUserFormula(const Context& call, const detail::UserFormula& formula, size_t tArgCount) {
  boost::container::small_vector<NDArray, 4> values;
  for (int i = 0; i < call.inputCount(); ++i) values.push_back(call.input(i));
  for (size_t i = 0; i < tArgCount; ++i) values.emplace_back(call.tArg(static_cast<int>(i)));
  const List<NDArray> inputs = std::span(values.data(), values.size());
  if (formula.kind != Kind::ELEMENTWISE) return launchRowFormula(call, formula, inputs);
  launchFormula(call.launchContext(), formula.kernel, call.promotedType(), listOf(pointersTo(inputs)),
                {&call.output(0)});
}

}  // namespace internal

const DeclarableOp& detail::opOfFormula(FormulaRef formula) {
  OpDeclaration op{.name = formula.user()->name, .formula = formula};
  for (int i = 0; i < formula.user()->inputs; ++i) op.inputs.push_back({internal::text("input ", i)});
  internal::completeUserFormula(op);
  return internal::UnlistedOps::makeLasting(std::move(op), /*isBuiltIn=*/false);
}

NDArray detail::evaluateFormula(const DeclarableOp& op, List<NDArray> inputs) {
  return std::move(op.evaluate(inputs)[0]);
}

}  // namespace tandem
