#include "ops/smallCall.h"

#include <cstdlib>

#include "array/Coherence.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

// Too few elements for threads to pay, whatever the formula.
constexpr int64_t kSmall = 512;

List<int64_t> wordsOf(const NDArray& array) {
  return std::span(array.shapeInfo(), shape::shapeInfoLength(array.rankOf()));
}

}  // namespace

bool trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, List<const NDArray*> outputs,
                  const Arguments& arguments) {
  const size_t argumentCount =
      arguments.t.size() + arguments.i.size() + arguments.b.size() + arguments.d.size() + arguments.s.size();
  if (outputs.size() != 1 || outputs[0] == nullptr || argumentCount != 0) return false;
  const NDArray& out = *outputs[0];
  const DataType type = out.dataType();
  if (type != DataType::FLOAT32 && type != DataType::FLOAT64) return false;
  const auto* helper = op.cpu.target<FormulaHelper>();
  if (helper == nullptr || out.isReadOnly() || shape::elementWiseStride(out.shapeInfo()) != 1) return false;
  const MapKernel& kernel = kernels().map[helper->formula][typeIndex(type)];
  if (std::cmp_not_equal(inputs.size(), kernel.inputs) || out.lengthOf() > kSmall) return false;

  const auto blockOf = [&](const NDArray& array) {
    std::byte* memory = Coherence::hostOnlyAddress(*array.dataBuffer());
    return Block{memory != nullptr ? memory + array.offset() * kernel.elementBytes : nullptr, type, 0,
                 kernel.elementBytes};
  };
  Block blocks[Run::kMaxInputs + 1];
  const Block& target = blocks[kernel.inputs] = blockOf(out);
  if (target.data == nullptr || out.isEmpty()) return false;
  for (int i = 0; i < kernel.inputs; ++i) {
    if (!sameValues(wordsOf(*inputs[i]), wordsOf(out))) return false;
    blocks[i] = blockOf(*inputs[i]);
    const int64_t gap = std::abs(reinterpret_cast<intptr_t>(blocks[i].data) - reinterpret_cast<intptr_t>(target.data));
    if (blocks[i].data == nullptr || (gap != 0 && gap < out.lengthOf() * kernel.elementBytes)) return false;
  }
  runKernel(kernel, blocks, {1, out.lengthOf()}, false);
  Coherence::countWrite(*out.dataBuffer());
  return true;
}

}  // namespace tandem::internal
