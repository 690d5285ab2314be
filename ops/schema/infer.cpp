// The second step of a call: from the inputs' shapes and dtypes to the outputs'.
#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {

NDArray withoutStorage(const NDArray& array) {
  if (array.isWeakScalar()) return array;
  const NDArray placeholder(DataBuffer::withoutStorage(array.dataBuffer()->bytes()), array.info(), array.offset());
  return array.isReadOnly() ? placeholder.asReadOnly() : placeholder;
}

void BoundCall::infer() {
  if (!isInferred()) return;
  // The tests show that no built-in shape function reads a value, so only a user's pays for being kept from them.
  if (isBuiltIn() || declaration_.valueDependentShape) {
    declaration_.shape(*this);
  } else {
    std::vector<NDArray> placeholders;
    placeholders.reserve(inputs_.size());
    for (const NDArray* input : inputs_) placeholders.push_back(withoutStorage(*input));
    ArrayPointers real = std::exchange(inputs_, pointersTo(placeholders));
    declaration_.shape(*this);
    inputs_ = std::move(real);
  }
  checkProducedCount(specs_.size(), "shape function declared");
}

void BoundCall::checkProducedCount(size_t count, const char* producer) const {
  if (declaration_.anyOutputCount || count == declaration_.outputs.size()) return;
  fail(Status::KERNEL_FAILURE, "its ", producer, " ", count, " of ", declaration_.outputs.size(), " outputs");
}

void BoundCall::declareOutput(const Shape& extents, DataType type, char order) {
  specs_.emplace_back(extents, type, declaration_.contiguousOutputs ? 'c' : order);
}

Shape BoundCall::broadcastShape(int first, int count) const {
  Shape result = extentsOf(input(first));
  for (int i = first + 1; i - first < count; ++i) {
    if (broadcastInto(result, extentsOf(input(i)))) continue;
    int other = first;
    for (Shape pair = input(other).shape(); broadcastInto(pair, extentsOf(input(i)));) pair = input(++other).shape();
    fail(Status::BAD_SHAPE, declaredInput(other).name, " ", input(other).shape(), " and ", declaredInput(i).name, " ",
         input(i).shape(), " do not broadcast");
  }
  return result;
}

// Without an order of its own, an output follows the largest input of the same rank. If there is none, it has order 'f'
// where the largest input does.
ShapeInfo BoundCall::layoutOf(const OutputSpec& spec) const {
  const auto& [extents, type, order] = spec;
  if (order != 0) return {type, extents, order};
  if (extents.size() < 2 || inputs_.empty()) return {type, extents};
  const auto hasSameRank = [&](const NDArray* array) { return std::cmp_equal(array->rankOf(), spec.extents.size()); };
  const NDArray& model = **std::ranges::max_element(
      inputs_, {}, [&](const NDArray* array) { return std::pair(hasSameRank(array), array->lengthOf()); });
  if (hasSameRank(&model)) return denseLike(type, extents, model);
  return {type, extents, model.isContiguous('f') && !model.isContiguous('c') ? 'f' : 'c'};
}

NDArray BoundCall::newOutput(int index) const {
  if (static_cast<size_t>(index) >= specs_.size()) fail(Status::BAD_ARGUMENTS, "has declared no output ", index);
  ShapeInfo info = layoutOf(specs_[index]);
  const int64_t bytes = info.length() * sizeOf(info.dataType());
  return {DataBuffer::create(bytes), std::move(info)};
}

const NDArray& BoundCall::output(int index) const {
  if (static_cast<size_t>(index) >= outputs_.size() || outputs_[index] == nullptr)
    fail(Status::BAD_ARGUMENTS, "has no output ", index);
  return *outputs_[index];
}

const NDArray& BoundCall::intermediate(int index) const {
  if (static_cast<size_t>(index) >= intermediates_.size()) fail(Status::BAD_ARGUMENTS, "has no intermediate ", index);
  return intermediates_[index];
}

}  // namespace tandem::internal
