#include "ops/smallCall.h"

#include <algorithm>
#include <cstdlib>

#include "array/Coherence.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/promotion.h"

namespace tandem::internal {
namespace {

List<int64_t> wordsOf(const NDArray& array) {
  return std::span(array.shapeInfo(), shape::shapeInfoLength(array.rankOf()));
}

class SmallCall {
 public:
  // Whether the call is one, with a result like `model`.
  bool accepts(const OpDeclaration& op, List<const NDArray*> inputs, const NDArray& model, const Arguments& arguments) {
    const size_t argumentCount =
        arguments.t.size() + arguments.i.size() + arguments.b.size() + arguments.d.size() + arguments.s.size();
    const DataType type = model.dataType();
    const bool isReal = type == DataType::FLOAT32 || type == DataType::FLOAT64;
    if (argumentCount != 0 || model.isEmpty() || rowOf(type).size < 4) return false;
    const auto* helper = op.cpu.target<FormulaHelper>();
    if (helper == nullptr || shape::elementWiseStride(model.shapeInfo()) != 1) return false;
    if (!isReal && (helper->keepsIntegers || helper->checkIntegers != nullptr || !op.inputs[0].types.contains(type)))
      return false;
    kernel_ = &kernels().map[helper->formula][typeIndex(type)];
    if (std::cmp_not_equal(inputs.size(), kernel_->inputs)) return false;
    if (Team::paysFor(workOf(model.lengthOf(), kernel_->cost))) return false;

    bool hasArray = false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const NDArray& input = *inputs[i];
      blocks_[i] = blockOf(input);
      if (blocks_[i].data == nullptr) return false;
      if (!input.isWeakScalar()) {
        if (!sameValues(wordsOf(input), wordsOf(model))) return false;
        hasArray = true;
      } else if (isReal && isInNormalRange(input, type)) {
        convertElement(input.dataType(), blocks_[i].data, type, &scalars_[i]);
        blocks_[i] = {reinterpret_cast<std::byte*>(&scalars_[i]), type, 0, 0};
      } else {
        return false;
      }
    }
    return hasArray;
  }

  bool runInto(const NDArray& out) {
    const Block& target = blocks_[kernel_->inputs] = blockOf(out);
    const auto isInTheWay = [&](const Block& input) {
      const int64_t gap = std::abs(reinterpret_cast<intptr_t>(input.data) - reinterpret_cast<intptr_t>(target.data));
      return input.colStride != 0 && gap != 0 && gap < out.lengthOf() * kernel_->elementBytes;
    };
    if (target.data == nullptr || std::any_of(blocks_, blocks_ + kernel_->inputs, isInTheWay)) return false;
    if (!Coherence::beginUnlockedWrite(*out.dataBuffer())) return false;
    runKernel(*kernel_, blocks_, {1, out.lengthOf()}, false);
    Coherence::endUnlockedWrite(out);
    return true;
  }

 private:
  Block blockOf(const NDArray& array) const {
    std::byte* memory = Coherence::hostOnlyAddress(*array.dataBuffer());
    return {memory != nullptr ? memory + array.offset() * kernel_->elementBytes : nullptr, array.dataType(), 0,
            kernel_->elementBytes};
  }

  const MapKernel* kernel_ = nullptr;
  Block blocks_[Run::kMaxInputs + 1];
  double scalars_[Run::kMaxInputs];
};

}  // namespace

bool trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, const NDArray& out,
                  const Arguments& arguments) {
  SmallCall call;
  return !out.isReadOnly() && !out.isWeakScalar() && call.accepts(op, inputs, out, arguments) && call.runInto(out);
}

std::optional<NDArray> trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, const Arguments& arguments) {
  if (inputs.empty() || !isElementwise(op)) return {};
  const NDArray& model = *(inputs.front()->isWeakScalar() ? inputs.back() : inputs.front());
  SmallCall call;
  if (!call.accepts(op, inputs, model, arguments)) return {};
  std::optional<NDArray> out(std::in_place, DataBuffer::create(model.lengthOf() * rowOf(model.dataType()).size),
                             model.info());
  Coherence::address(LaunchContext::cpu(), *out);
  call.runInto(*out);
  return out;
}

}  // namespace tandem::internal
