#include "ops/launchers/reductions.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "array/layout.h"
#include "ops/dispatch/LaunchRecord.h"
#include "ops/helpers/params/sum.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

using Arrays = LaunchRecord::Arrays;

// A run of the sum kernel over a loop of `extents`. The terms say which of the operands are outputs.
struct SumLaunch {
  unsigned outputs() const { return (1U << terms.front().target) | (1U << terms.back().target); }

  void operator()(Arrays reads, Arrays writes, InputSource* source) const {
    ArrayPointers operands;
    ArrayPointers prepared;
    for (size_t read = 0, written = 0; read < reads.size() || written < writes.size();) {
      const bool isOutput = (outputs() >> operands.size() & 1U) != 0;
      operands.push_back(isOutput ? writes[written++] : reads[read++]);
      if (!isOutput) prepared.push_back(unlessWeak(*operands.back()));
    }
    launch(writes, listOf(prepared), [&](const Launch& kernels) {
      LoopPlan plan = planLoop(kernels.context, extents, listOf(operands), 0, outputs());
      kernels.run(SumParams{std::span(terms.data(), terms.size()), type, plan, source});
    });
  }

  Shape extents;
  boost::container::static_vector<SumTerm, 2> terms;
  DataType type;
};

void launchSum(const Shape& extents, List<const NDArray*> operands, List<SumTerm> terms, DataType type) {
  if (std::ranges::count(extents, 0) > 0) {
    for (const SumTerm& term : terms) launchCopy(false, type, *operands[term.target]);
    return;
  }
  const SumLaunch sum{extents, {terms.begin(), terms.end()}, type};
  ArrayPointers writes;
  ArrayPointers reads;
  for (size_t i = 0; i < operands.size(); ++i) ((sum.outputs() >> i & 1U) != 0 ? writes : reads).push_back(operands[i]);
  MemoryListener* tracer = memoryListener();
  if (tracer == nullptr) return sum(listOf(reads), listOf(writes), nullptr);
  tracer->launch({operands.size() == 2 ? LaunchRecord::Kind::REDUCTION : LaunchRecord::Kind::OTHER,
                  type,
                  terms[0].formula,
                  listOf(reads),
                  listOf(writes),
                  {extents.begin(), extents.end()},
                  sum});
}

struct ReduceLaunch {
  void operator()(Arrays reads, Arrays writes, InputSource* source) const {
    const NDArray& x = *reads[0];
    // For argmax and argmin: how far a step along each axis moves the position, which counts in C order.
    Shape positions = x.shape();
    int64_t count = 1;
    for (int axis = x.rankOf() - 1; axis >= 0; --axis)
      positions[axis] = axes[axis] ? std::exchange(count, count * x.sizeAt(axis)) : 0;
    const auto total = static_cast<double>(count);
    const bool findsPositions = op == ReduceOp::ARGMAX || op == ReduceOp::ARGMIN;
    launch(writes, {unlessWeak(x)}, [&](const Launch& kernels) {
      LoopPlan plan = planLoop(kernels.context, extentsOf(x), {&x, writes[0]}, 0, 0b10,
                               findsPositions ? List<int64_t>(positions) : List<int64_t>());
      kernels.run(
          ReduceParams{op, {total, std::max(total - options.correction, 0.0), options.root}, type, plan, source});
    });
  }

  ReduceOp op;
  AxisSet axes;
  DataType type;
  VarianceOptions options;
};

}  // namespace

void reduceInto(ReduceOp op, const NDArray& x, AxisSet axes, DataType type, const NDArray& out,
                VarianceOptions options) {
  const ReduceLaunch reduce{op, axes, type, options};
  MemoryListener* tracer = memoryListener();
  if (tracer == nullptr) return reduce({&x}, {&out}, nullptr);
  // The first setting tells it from a sum, whose settings are extents.
  tracer->launch({LaunchRecord::Kind::REDUCTION,
                  type,
                  nullptr,
                  {&x},
                  {&out},
                  {-1.0 - static_cast<int>(op), static_cast<double>(axes.to_ulong()), options.correction,
                   options.root ? 1.0 : 0.0},
                  reduce});
}

NDArray reduced(ReduceOp op, const NDArray& x, AxisSet axes, DataType type, VarianceOptions options) {
  NDArray result = NDArrayFactory::empty(reducedShape(x.shape(), axes, true), type, x.ordering());
  reduceInto(op, x, axes, type, result, options);
  return result;
}

std::optional<NDArray> rangeScalesOf(const NDArray& x, AxisSet axes, bool scalesUp) {
  const NDArray greatest = ops::maximum(reduced(ReduceOp::MAX, x, axes, DataType::FLOAT64),
                                        -reduced(ReduceOp::MIN, x, axes, DataType::FLOAT64));
  const NDArray isTiny = ops::logical_and(ops::less(greatest, scalesUp ? 0x1p-400 : 0), greatest);
  NDArray scales = ops::select(ops::greater(greatest, 0x1p400), 0x1p-600, ops::select(isTiny, 0x1p600, 1.0));
  if (canReadResults() && ops::all(ops::equals(scales, 1)).e<bool>()) return {};
  return scales;
}

void sumInto(const NDArray& x, DataType type, const NDArray& out) {
  if (out.lengthOf() == x.lengthOf()) return launchCopy(x, type, out);
  launchSum(x.shape(), {&x, &out}, {{SumTerm::kNoFactor, 1}}, type);
}

void sumProductsInto(const Shape& extents, const NDArray& x, const NDArray& y, DataType type, const NDArray& out) {
  // The loop follows the first operand through memory.
  const auto [larger, smaller] = x.lengthOf() >= y.lengthOf() ? std::pair(&x, &y) : std::pair(&y, &x);
  if (sameValues(extents, extentsOf(out)))
    return launchFormula(LaunchContext::current(), kernelId<math::Multiply>, type, {larger, smaller}, {&out});
  launchSum(extents, {larger, smaller, &out}, {{1, 2}}, type);
}

void binaryGradientInto(const BinaryGradient& arrays, const KernelId* formula, DataType type) {
  const int64_t length = ShapeInfo(type, arrays.extents).length();
  ArrayPointers operands{&arrays.dOut};
  boost::container::small_vector<SumTerm, 2> terms;
  bool hasSums = length == 0;
  for (const auto& [factor, target] : {std::pair(&arrays.y, arrays.dx), std::pair(&arrays.x, arrays.dy)}) {
    if (target == nullptr) continue;
    const auto next = static_cast<int>(operands.size());
    terms.push_back({.factor = next, .target = next + 1, .formula = formula});
    operands.push_back(factor);
    operands.push_back(target);
    hasSums = hasSums || target->lengthOf() != length;
  }
  if (hasSums) return launchSum(arrays.extents, listOf(operands), std::span(terms.data(), terms.size()), type);

  // Nothing is broadcast, so it is a plain map.
  const LaunchContext context = LaunchContext::current();
  if (terms.size() == 1)
    return launchFormula(context, kernelId<math::Multiply>, type, {operands[0], operands[1]}, {operands[2]});
  launchFormula(context, formula != nullptr ? *formula : kernelId<math::MultiplyBp>, type,
                {&arrays.x, &arrays.y, &arrays.dOut}, {arrays.dx, arrays.dy});
}

}  // namespace tandem::internal
