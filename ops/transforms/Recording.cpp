// The forward half: versions and their checks.
#include "ops/transforms/Recording.h"

#include <tandem/ops/Tape.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>

#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/overlap.h"
#include "array/parts.h"
#include "array/typeTable.h"
#include "ops/dispatch/CallListener.h"
#include "ops/dispatch/partCopies.h"
#include "ops/schema/UnlistedOps.h"

namespace tandem::internal {
namespace {

// The same elements of another buffer, as unsigned integers.
NDArray bitsAt(const NDArray& array, const std::shared_ptr<DataBuffer>& buffer) {
  if (array.dataType() == DataType::COMPLEX128) return bitsAt(pairsOf(array), buffer);
  const int size = sizeOf(array.dataType());
  const DataType bits = size == 2 ? DataType::UINT16 : size == 4 ? DataType::UINT32 : DataType::UINT64;
  return {buffer, ShapeInfo::strided(bits, array.shape(), array.strides()), array.offset()};
}

NDArray bytesOf(const std::shared_ptr<DataBuffer>& buffer) {
  return {buffer, ShapeInfo(DataType::UINT8, {buffer->bytes()})};
}

}  // namespace

Recording::Use::Use(std::shared_ptr<Recording> recording) {
  for (int state = recording->state_; state % 2 == 0;) {
    if (!recording->state_.compare_exchange_weak(state, state + 2)) continue;
    recording_ = std::move(recording);
    return;
  }
}

Recording::Use::~Use() {
  if (recording_ != nullptr && recording_->state_.fetch_sub(2) == 3) recording_->clear();
}

bool Recording::end() {
  const int before = state_.fetch_or(1);
  if (before == 0) clear();
  return before % 2 == 0;
}

int64_t Recording::currentOf(const NDArray& array) const {
  const auto found = current_.find(array.dataBuffer().get());
  return found == current_.end() ? kUntracked : found->second;
}

int64_t Recording::addVersion(const NDArray& array, const DeclarableOp* writer) {
  const int64_t replaced = currentOf(array);
  Version version{array.dataBuffer(), array.dataBuffer()->writeCount(), array.dataType(), writer};
  // A graph's arrays are exposed only to its own launches, and a trace has no room for code that writes unseen.
  if (array.dataBuffer()->isExposed() && !isCapturing(LaunchContext::current()) && callListener() == nullptr) {
    if (replaced != kUntracked) version.snapshot = versions_[replaced].snapshot;
    if (!version.snapshot) exposed_.emplace(addressOf(*array.dataBuffer()), array.dataBuffer());
    longestExposed_ = std::max(longestExposed_, array.dataBuffer()->bytes());
    takeSnapshot(version, array);
  }
  versions_.push_back(std::move(version));
  TapeMark(array).setFollowed(epoch_->number());
  return current_[array.dataBuffer().get()] = std::ssize(versions_) - 1;
}

void Recording::takeSnapshot(Version& version, const NDArray& written) {
  const Tape::Pause pause;
  if (version.snapshot) {
    bitsAt(written, version.snapshot->dataBuffer()).assign(bitsAt(written, written.dataBuffer()));
  } else {
    version.snapshot = bytesOf(written.dataBuffer()).dup();
  }
}

bool Recording::isUnchanged(const Version& version, const NDArray& array) {
  if (array.dataBuffer()->writeCount() != version.writeCount) return false;
  if (!version.snapshot) return true;
  const Untraced untraced;
  const Tape::Pause pause;
  return ops::all(ops::equals(bitsAt(array, array.dataBuffer()), bitsAt(array, version.snapshot->dataBuffer())))
      .e<bool>();
}

// The array's version, which is a new one if the array is lost to this tape.
int64_t Recording::adopted(const NDArray& array) {
  const int64_t known = currentOf(array);
  if (known != kUntracked || !TapeMark(array).isLostTo(epoch_->number())) return known;
  versions_.push_back({.buffer = array.dataBuffer(),
                       .writeCount = 0,
                       .type = array.dataType(),
                       .writer = nullptr,
                       .isLost = true,
                       .leadsToSource = true});
  return current_[array.dataBuffer().get()] = std::ssize(versions_) - 1;
}

void Recording::checkHasNoOtherName(const NDArray& array) const {
  if (!array.dataBuffer()->isExposed()) return;
  const intptr_t first = addressOf(*array.dataBuffer());
  for (const auto& [address, buffer] : std::ranges::subrange(
           exposed_.lower_bound(first - longestExposed_), exposed_.upper_bound(first + array.dataBuffer()->bytes()))) {
    if (buffer == array.dataBuffer() || !overlap(array, bytesOf(buffer))) continue;
    fail(Status::BAD_INPUT,
         "an array shares memory with one that the tape follows, but is no view of it: use that one, ",
         "or for a constant its stop_gradient");
  }
}

bool Recording::follows(const NDArray& array) const {
  const int64_t index = isInexact(array.dataType()) && !array.isEmpty() ? currentOf(array) : kUntracked;
  if (index == kUntracked || versions_[index].isLost) return false;
  return versions_[index].writer != nullptr || versions_[index].watched.meet(array);
}

void Recording::watch(const NDArray& array) {
  if (!isInexact(array.dataType()))
    fail(Status::BAD_DATA_TYPE, "only floats and complex numbers have gradients, not ", array.dataType());
  if (overlapsItself(array)) {
    fail(Status::BAD_INPUT, "the array overlaps itself: it has shape ", array.shape(), " and strides ",
         array.strides());
  }
  checkHasNoOtherName(array);
  if (CallListener* tracer = callListener()) tracer->onWatch(array);
  int64_t index = currentOf(array);
  if (index == kUntracked || versions_[index].isLost) index = addVersion(array, nullptr);
  versions_[index].watched.add(array);
  versionOf(array);
}

int64_t Recording::versionOf(const NDArray& array) {
  if (!isInexact(array.dataType())) return kUntracked;
  checkHasNoOtherName(array);
  if (array.isReadOnly()) checkPartIsCurrent(array);
  const int64_t index = adopted(array);
  if (index == kUntracked || versions_[index].isLost) return index;
  const Version& version = versions_[index];
  if (!array.isEmpty() && !follows(array)) return kUntracked;
  if (array.dataType() != version.type)
    fail(Status::BAD_DATA_TYPE, "the tape follows this memory as ", version.type, ", not as ", array.dataType(),
         isComplex(array.dataType()) ? ": join parts with the op `complex`, and not by writing them" : "");
  if (!isUnchanged(version, array)) {
    fail(Status::BAD_INPUT, version.writer != nullptr ? "the result of " + version.writer->name() : "a watched array",
         " was written where the tape could not record it: by element, through shared memory, in a pause or on another "
         "thread");
  }
  return index;
}

int64_t Recording::versionBeneath(const NDArray& output) {
  if (output.isEmpty()) return kUntracked;
  const int64_t index = currentOf(output);
  if (index != kUntracked && !versions_[index].watched.empty())
    fail(Status::BAD_OUTPUT, "it would write into the memory of a watched array while the tape records");
  return versionOf(output);
}

void Recording::add(TapeNode node, List<const NDArray*> outputs) {
  if (auto held = UnlistedOps::hold(*node.op)) unlistedOps_.push_back(std::move(held));
  for (size_t o = 0; o < outputs.size(); ++o) {
    const NDArray& output = *outputs[o];
    Slot& slot = node.outputs[o];
    slot.replaced = currentOf(output);
    if (isInexact(output.dataType()) && (slot.replaced == kUntracked || !output.isEmpty()))
      slot.version = addVersion(output, node.op);
  }
  if (std::ranges::any_of(node.outputs, [](const Slot& slot) { return slot.version != kUntracked; }))
    nodes_.push_back(std::move(node));
}

void Recording::keepInstead(const NDArray& output, const NDArray& copy) {
  const int64_t version = currentOf(output);
  for (auto node = nodes_.rbegin(); node != nodes_.rend() && version != kUntracked; ++node) {
    for (Slot& slot : node->outputs) {
      if (slot.kept && slot.kept->dataBuffer() == output.dataBuffer() && slot.geometry == ViewGeometry(output))
        return slot.keep(copy);
    }
  }
}

void Recording::checkEnds(const NDArray& target, List<NDArray> sources) {
  for (size_t i = 0; i < sources.size(); ++i) {
    const int64_t index = versionOf(sources[i]);
    if (index == kUntracked || !versions_[index].watched.has(sources[i]))
      fail(Status::BAD_INPUT, "source ", i, " is not an array that the tape watches");
  }
  if (versionOf(target) == kUntracked && !hasStoppedGradient_)
    fail(Status::BAD_INPUT, "the target was not computed from a watched array while the tape recorded");
}

std::unique_ptr<Recording> Recording::copy() const {
  auto copy = std::make_unique<Recording>(depth_, nullptr);
  copy->hasStoppedGradient_ = hasStoppedGradient_;
  copy->versions_ = versions_;
  copy->current_ = current_;
  copy->nodes_ = nodes_;
  copy->unlistedOps_ = unlistedOps_;
  return copy;
}

void Recording::clear() {
  std::exchange(nodes_, {});
  std::exchange(current_, {});
  std::exchange(versions_, {});
  std::exchange(exposed_, {});
  std::exchange(unlistedOps_, {});
  epoch_.reset();
}

}  // namespace tandem::internal
