// A short cut for the commonest small call: one formula, on host arrays of one dtype and plain
// numbers. The arrays are dense and alike, or tiny. Each of the four steps is then trivial, and together they would
// cost more than the work. It accepts only calls that the four steps would accept, and computes the same bits.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "array/Coherence.h"
#include "array/layout.h"
#include "ops/dispatch/Call.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/math/Formula.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

List<int64_t> wordsOf(const NDArray& array) {
  return std::span(array.shapeInfo(), shape::shapeInfoLength(array.rankOf()));
}

// Up to this many elements, copying an input that broadcasts or has other strides is cheaper than planning a loop.
constexpr int64_t kTinyLength = 64;

// Beyond this many, the steps' cost is lost in the work, and they know when to write past the cache.
constexpr int64_t kLongest = 1 << 18;

// Copies elements to `to` in C order, and returns the end of the copy.
template <class T>
std::byte* gather(std::byte* to, const std::byte* from, const int64_t* extents, const int64_t* strides, int rank) {
  for (int64_t i = 0; i < *extents; ++i) {
    const std::byte* part = from + i * *strides * int64_t{sizeof(T)};
    to = rank > 1 ? gather<T>(to, part, extents + 1, strides + 1, rank - 1)
                  : static_cast<std::byte*>(std::memcpy(to, part, sizeof(T))) + sizeof(T);
  }
  return to;
}

// Runs the CPU's vector loop directly, with no plan.
class DenseMap {
 public:
  explicit DenseMap(const MapKernel& kernel) : kernel_(kernel) {}

  // Returns whether the inputs broadcast to exactly `model`, and each has its dtype or is a plain number that fits it.
  bool takeInputs(List<const NDArray*> inputs, const NDArray& model) {
    const DataType type = model.dataType();
    bool hasFullShape = false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const NDArray& input = *inputs[i];
      blocks_[i] = blockOf(input);
      if (blocks_[i].data == nullptr) return false;
      if (!input.isWeakScalar()) {
        const bool isAlike = sameValues(wordsOf(input), wordsOf(model));
        if (!isAlike && !takeCopy(i, input, model)) return false;
        hasFullShape = hasFullShape || isAlike || sameValues(extentsOf(input), extentsOf(model));
      } else if (isFloat(type) ? !isComplex(input.dataType()) && isInNormalRange(input, type)
                               : isInteger(type) && isInteger(input.dataType()) && weakScalarFits(input, type)) {
        convertElement(input.dataType(), blocks_[i].data, type, copies_[i]);
        blocks_[i] = {copies_[i], type, 0, 0};
      } else {
        return false;
      }
    }
    return hasFullShape;
  }

  // Returns false, having written nothing, if `out` partly overlaps an input or has been used on a device.
  bool runInto(const NDArray& out) {
    const Block target = blockOf(out);
    const auto overlapsPartly = [&](const Block& input) {
      const int64_t gap = std::abs(reinterpret_cast<intptr_t>(input.data) - reinterpret_cast<intptr_t>(target.data));
      return input.colStride != 0 && gap != 0 && gap < out.lengthOf() * kernel_.elementBytes;
    };
    if (target.data == nullptr || std::any_of(blocks_, blocks_ + kernel_.inputs, overlapsPartly)) return false;
    if (!Coherence::beginUnlockedWrite(*out.dataBuffer())) return false;
    run(target.data, out.lengthOf(), out.dataType());
    Coherence::endUnlockedWrite(out);
    return true;
  }

  void run(std::byte* results, int64_t length, DataType type) {
    blocks_[kernel_.inputs] = {results, type, 0, kernel_.elementBytes};
    if (const int64_t work = workOfLanes(length, kernel_.cost, kernel_.elementBytes); ThreadTeam::paysFor(work)) {
      runFlatMap(ThreadTeam(work), kernel_, blocks_, length, false);
    } else {
      runMapKernel(kernel_, blocks_, {1, length}, false);
    }
  }

  // A predicate's kernel writes 0 or 1 in the inputs' dtype. `bools` is tiny and new.
  void testInto(std::byte* bools, int64_t length, DataType type) {
    alignas(double) std::byte results[kTinyLength * sizeof(double)];
    run(results, length, type);
    simdLoopsFor<ConvertKernel>(type, DataType::BOOL).run(bools, results, length, false);
  }

 private:
  bool takeCopy(size_t index, const NDArray& input, const NDArray& model) {
    const int rank = model.rankOf();
    const int missing = rank - input.rankOf();
    if (model.lengthOf() > kTinyLength || model.ordering() != 'c' || input.dataType() != model.dataType() ||
        rank == 0 || missing < 0)
      return false;
    int64_t strides[kMaxRank];
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t extent = axis < missing ? 1 : extentsOf(input)[axis - missing];
      if (extent != 1 && extent != extentsOf(model)[axis]) return false;
      strides[axis] = extent == 1 ? 0 : stridesOf(input)[axis - missing];
    }
    TND_BUILD_SINGLE_SELECTOR(bitsTypeOf(model.dataType()), gather,
                              (copies_[index], blocks_[index].data, extentsOf(model).data(), strides, rank),
                              TND_BITS_TYPES);
    blocks_[index].data = copies_[index];
    return true;
  }

  Block blockOf(const NDArray& array) const {
    std::byte* memory = Coherence::hostOnlyAddress(*array.dataBuffer());
    return {memory != nullptr ? memory + array.offset() * kernel_.elementBytes : nullptr, array.dataType(), 0,
            kernel_.elementBytes};
  }

  const MapKernel& kernel_;
  Block blocks_[Run::kMaxInputs + 1];
  alignas(double) std::byte copies_[Run::kMaxInputs][kTinyLength * sizeof(double)];
};

}  // namespace

bool Call::tryFastPath() {
  if (!context_.isCpu() || !arguments_.empty() || inputs_.empty() || inputs_.size() != declaration_.inputs.size() ||
      (outs_ && outs_->size() != 1))
    return false;
  const NDArray* given = out(0);
  if (given != nullptr && (given->isReadOnly() || given->isWeakScalar())) return false;
  const auto sizeOfArray = [](const NDArray* input) { return input->isWeakScalar() ? -1 : input->lengthOf(); };
  const NDArray& model = given != nullptr ? *given : **std::ranges::max_element(inputs_, {}, sizeOfArray);
  const DataType type = model.dataType();
  if (model.isEmpty() || computeTypeOf(type) != type || partTypeOf(type) != type ||
      shape::elementWiseStride(model.shapeInfo()) != 1)
    return false;
  const bool isPredicate = declaration_.resultType.has_value();
  if (isPredicate && (given != nullptr || model.lengthOf() > kTinyLength)) return false;
  if (declaration_.promotion == Promotion::FLOAT && !isFloat(type)) return false;
  for (const OpInput& declared : declaration_.inputs) {
    if (!declared.types.contains(type)) return false;
  }

  promoted_ = type;
  const KernelId& formula = declaration_.formula.kernelFor(*this);
  const auto kernel = simdLoops<MapKernel>(formula, type);
  if (kernel.run == nullptr || std::cmp_not_equal(inputs_.size(), kernel.inputs) || model.lengthOf() > kLongest)
    return false;
  DenseMap map(kernel);
  if (!map.takeInputs(inputs(), model) || (declaration_.accepts && !declaration_.accepts(*this))) return false;
  if (declaration_.checkValues) declaration_.checkValues(*this);
  if (given != nullptr) return map.runInto(*given);

  const NDArray& result =
      isPredicate ? fastResult_.emplace(DataBuffer::create(model.lengthOf()),
                                        ShapeInfo(DataType::BOOL, model.shape(), model.ordering()))
                  : fastResult_.emplace(DataBuffer::create(model.lengthOf() * rowOf(type).size), model.info());
  // Taking the address allocates the memory. No other thread knows of it yet, so the write needs no registering.
  std::byte* memory = Coherence::address(context_, result);
  outputs_.push_back(&result);
  isPredicate ? map.testInto(memory, model.lengthOf(), type) : map.run(memory, model.lengthOf(), type);
  return true;
}

}  // namespace tandem::internal
