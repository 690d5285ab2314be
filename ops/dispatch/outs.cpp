// The caller's `out` arrays: checking them, and deciding when a temporary must take their place.
#include <tandem/ops/copying.h>

#include <algorithm>
#include <unordered_set>

#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/partCopies.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

// A view with more axes keeps its shapeInfo on the heap.
constexpr int kMaxInlineRank = 6;

}  // namespace

bool Call::isWritten(const NDArray& array) const {
  return std::ranges::any_of(
      outs(), [&](const NDArray* given) { return given != nullptr && given->dataBuffer() == array.dataBuffer(); });
}

// A plain number that is being written keeps its dtype, as its views do.
void Call::treatWrittenScalarsAsArrays() {
  for (const NDArray*& input : inputs_) {
    if (input->isWeakScalar() && isWritten(*input)) input = keep(input->asReadOnly());
  }
}

std::string Call::outputName(size_t index) const {
  return declaration_.anyOutputCount ? text(declaration_.outputs[0], '[', index, ']') : declaration_.outputs[index];
}

void Call::checkOuts() const {
  const List<const NDArray*> outs = this->outs();
  const size_t count = specs_.size();
  if (outs.size() != count)
    fail(Status::BAD_ARGUMENTS, "has ", count, count == 1 ? " output" : " outputs", ", but got ", outs.size());
  for (size_t index = 0; index < count; ++index) {
    if (outs[index] != nullptr) checkOut(index, *outs[index]);
  }
  if (const auto pair = count > 1 ? firstOverlap(outs) : std::nullopt)
    fail(Status::BAD_OUTPUT, "outputs ", outputName(pair->first), " and ", outputName(pair->second), " overlap");
}

void Call::checkOut(size_t index, const NDArray& given) const {
  const OutputSpec& spec = specs_[index];
  const auto refuse = [&](Status status, const auto&... parts) {
    fail(status, "output ", outputName(index), parts...);
  };
  if (!sameValues(extentsOf(given), spec.extents))
    refuse(Status::BAD_OUTPUT, " has shape ", given.shape(), ", but the result has ", spec.extents);
  if (given.dataType() != spec.type && !canStoreAs(spec.type, given.dataType()))
    refuse(Status::BAD_DATA_TYPE, " has dtype ", given.dataType(), ", which cannot take a result of ", spec.type);
  if (overlapsItself(given))
    refuse(Status::BAD_OUTPUT, " overlaps itself: it has shape ", given.shape(), " and strides ", given.strides());
  if (given.isReadOnly())
    refuse(
        Status::BAD_OUTPUT, " is read-only",
        isCopyOfPart(given) ? ", as real and imag are under a tape or vmap: join new parts with the op `complex`" : "");
}

// Returns whether the result must be checked before it is stored. An elementwise op wraps, as `x += y` does in NumPy.
bool Call::mayNarrow(DataType result, const NDArray& given) const {
  return isInteger(given.dataType()) && promoteTypes(result, given.dataType()) != given.dataType() &&
         op_.kind() != OpKind::ELEMENTWISE;
}

// Returns whether the kernel can write this array itself.
bool Call::writesDirectly(size_t index, const NDArray& given) const {
  if (declaration_.contiguousOutputs && !given.isContiguous()) return false;
  const DataType type = specs_[index].type;
  if (isComplex(given.dataType()) && !isComplex(type)) return false;
  return given.dataType() == type || (declaration_.convertsTypes && !keepsDeclaredTypes_ && !mayNarrow(type, given));
}

void Call::placeOutputs() {
  for (size_t index = 0; index < specs_.size(); ++index) {
    const NDArray* given = out(index);
    outputs_.push_back(given);
    if (wantsOutput(static_cast<int>(index)) && (given == nullptr || !writesDirectly(index, *given)))
      useTemporaryFor(index);
  }
}

void Call::useTemporaryFor(size_t index) {
  const bool isPlanned = index < planned_.size() && planned_[index] != nullptr;
  outputs_[index] = isPlanned ? planned_[index] : keep(newOutput(static_cast<int>(index)));
}

// Where an output overlaps an input, the smaller of the two is copied. A kernel that takes several launches can run out
// of memory midway, so there it is always the output, and the input is never lost. At a high rank even its views
// allocate, so it writes to a temporary whether or not anything overlaps.
void Call::removeOverlap() {
  const bool mayFailMidway = declaration_.kernel && !declaration_.convertsTypes;
  for (size_t o = 0; o < outputs_.size(); ++o) {
    const NDArray* given = out(o);
    if (given == nullptr || given != outputs_[o]) continue;
    if (mayFailMidway && !declaration_.inPlace && given->rankOf() > kMaxInlineRank) useTemporaryFor(o);
    for (size_t i = 0; i < inputs_.size() && given == outputs_[o]; ++i) {
      const NDArray& input = *inputs_[i];
      if (!mayShareMemory(input, *given) || declaredInput(i).role == InputRole::PARAMETER) continue;
      if ((declaration_.inPlace && sameElements(input, *given)) || !overlap(input, *given)) continue;
      if (input.lengthOf() <= given->lengthOf() && !mayFailMidway) {
        inputs_[i] = keep(input.dup());
      } else {
        useTemporaryFor(o);
      }
    }
  }
  if (!declaration_.readsOut || !declaration_.readsOut(*this)) return;
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (out(o) != nullptr && out(o) != outputs_[o]) ops::cast(*out(o), specs_[o].type, *outputs_[o]);
  }
}

// A composite's results may be views of the caller's arrays, and delivering one must not change another.
void Call::copyResultsThatOutsOverwrite() {
  std::unordered_set<const DataBuffer*> written;
  bool writesExposed = false;
  for (const NDArray* given : outs()) {
    if (given == nullptr) continue;
    written.insert(given->dataBuffer().get());
    writesExposed |= given->dataBuffer()->isExposed();
  }
  for (NDArray& result : compositeResults_) {
    const DataBuffer& buffer = *result.dataBuffer();
    if (written.contains(&buffer) || (writesExposed && buffer.isExposed())) result = result.dup();
  }
}

void Call::copyViewsOfInputs() {
  for (NDArray& result : compositeResults_) {
    const auto isViewed = [&](const NDArray* input) { return input->dataBuffer() == result.dataBuffer(); };
    const auto* viewed = std::find_if(inputs_.data(), inputs_.data() + inputs_.size(), isViewed);
    if (viewed == inputs_.data() + inputs_.size()) continue;
    result = (*viewed)->dataType() == result.dataType() ? result.dup() : copyOfPart(result);
  }
}

void Call::deliver() {
  if (std::ranges::equal(outs(), outputs_)) return;
  const auto isPending = [&](size_t o) { return out(o) != nullptr && out(o) != outputs_[o] && !out(o)->isEmpty(); };
  // `assign` throws for a value that does not fit, which must happen before any output is written.
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (isPending(o) && mayNarrow(outputs_[o]->dataType(), *out(o)))
      outputs_[o] = keep(ops::assign(*out(o), *outputs_[o]));
  }
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (isPending(o)) ops::cast(*outputs_[o], out(o)->dataType(), *out(o));
  }
}

}  // namespace tandem::internal
