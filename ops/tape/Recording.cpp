// The forward half: versions and their checks.
#include "ops/tape/Recording.h"

#include <algorithm>

#include "array/fail.h"
#include "array/overlap.h"

namespace tandem::internal {

int64_t Recording::currentOf(const NDArray& array) const {
  const auto found = current_.find(array.dataBuffer().get());
  return found == current_.end() ? kUntracked : found->second;
}

int64_t Recording::addVersion(const NDArray& array, const DeclarableOp* writer) {
  versions_.push_back({array.dataBuffer(), array.dataBuffer()->writeCount(), array.dataType(), writer});
  return current_[array.dataBuffer().get()] = std::ssize(versions_) - 1;
}

void Recording::watch(const NDArray& array) {
  if (!isFloat(array.dataType())) fail(Status::BAD_DATA_TYPE, "only floats have gradients, not ", array.dataType());
  if (overlapsItself(array)) {
    fail(Status::BAD_INPUT, "the array overlaps itself: it has shape ", array.shape(), " and strides ",
         array.strides());
  }
  versionOf(array);
  const int64_t known = currentOf(array);
  versions_[known != kUntracked ? known : addVersion(array, nullptr)].watched.push_back(array);
}

int64_t Recording::versionOf(const NDArray& array) const {
  const int64_t index = isFloat(array.dataType()) ? currentOf(array) : kUntracked;
  if (index == kUntracked) return index;
  const Version& version = versions_[index];
  const auto meets = [&](const NDArray& watched) { return array.isEmpty() || overlap(array, watched); };
  if (version.writer == nullptr && !std::ranges::any_of(version.watched, meets)) return kUntracked;
  if (array.dataBuffer()->writeCount() != version.writeCount) {
    fail(Status::BAD_INPUT, version.writer != nullptr ? "the result of " + version.writer->name() : "a watched array",
         " was written where the tape could not record it: by element, through a map, in a pause or on another thread");
  }
  if (array.dataType() != version.type)
    fail(Status::BAD_DATA_TYPE, "the tape follows this memory as ", version.type, ", not as ", array.dataType());
  return index;
}

int64_t Recording::versionBeneath(const NDArray& output) const {
  const int64_t index = output.isEmpty() ? kUntracked : currentOf(output);
  if (index != kUntracked && !versions_[index].watched.empty())
    fail(Status::BAD_OUTPUT, "it would write into the memory of a watched array while the tape records");
  return index == kUntracked ? index : versionOf(output);
}

void Recording::add(Step step, List<const NDArray*> outputs) {
  for (size_t o = 0; o < outputs.size(); ++o) {
    const NDArray& output = *outputs[o];
    Slot& slot = step.outputs[o];
    slot.replaced = currentOf(output);
    if (isFloat(output.dataType()) && (slot.replaced == kUntracked || !output.isEmpty()))
      slot.version = addVersion(output, step.op);
  }
  if (std::ranges::any_of(step.outputs, [](const Slot& slot) { return slot.version != kUntracked; }))
    steps_.push_back(std::move(step));
}

void Recording::keepInstead(const NDArray& output, const NDArray& copy) {
  const int64_t version = currentOf(output);
  for (auto step = steps_.rbegin(); step != steps_.rend() && version != kUntracked; ++step) {
    for (Slot& slot : step->outputs) {
      if (slot.kept && slot.kept->dataBuffer() == output.dataBuffer() && slot.place == Place(output))
        return slot.keep(copy);
    }
  }
}

void Recording::checkEnds(const NDArray& target, List<NDArray> sources) const {
  for (size_t i = 0; i < sources.size(); ++i) {
    const int64_t index = versionOf(sources[i]);
    const auto holds = [&](const NDArray& watched) { return Place(watched) == Place(sources[i]); };
    if (index == kUntracked || !std::ranges::any_of(versions_[index].watched, holds))
      fail(Status::BAD_INPUT, "source ", i, " is not an array that the tape watches");
  }
  if (versionOf(target) == kUntracked)
    fail(Status::BAD_INPUT, "the target was not computed from a watched array while the tape recorded");
}

void Recording::clear() {
  steps_ = {};
  current_ = {};
  versions_ = {};
}

}  // namespace tandem::internal
