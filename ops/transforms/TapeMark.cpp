#include "ops/transforms/TapeMark.h"

#include <algorithm>
#include <array>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {
namespace {

constexpr uint32_t kMaxOpenEpochs = 1 << 15;

// Each open epoch has its number in the slot of that number, so that ops can look it up without a lock.
std::array<std::atomic<uint32_t>, kMaxOpenEpochs> openEpochs;
std::atomic<uint32_t> latestEpoch = 0;

}  // namespace

TapeEpoch::TapeEpoch() {
  for (uint32_t tries = 0; tries < 2 * kMaxOpenEpochs; ++tries) {
    number_ = ++latestEpoch;
    uint32_t none = 0;
    if (number_ != 0 && openEpochs[number_ % kMaxOpenEpochs].compare_exchange_strong(none, number_)) return;
  }
  fail(Status::BAD_INPUT, "at most ", kMaxOpenEpochs, " threads can have tapes open at once");
}

TapeEpoch::~TapeEpoch() { openEpochs[number_ % kMaxOpenEpochs] = 0; }

uint32_t TapeEpoch::olderOpen(uint32_t first, uint32_t second, uint32_t excluded) {
  const auto counts = [&](uint32_t epoch) {
    return epoch != 0 && epoch != excluded && openEpochs[epoch % kMaxOpenEpochs] == epoch;
  };
  if (!counts(first)) return counts(second) ? second : 0;
  return counts(second) ? std::min(first, second) : first;
}

uint32_t TapeMark::passedOn(uint32_t own) const {
  const uint64_t bits = bits_.load(std::memory_order_relaxed);
  return TapeEpoch::olderOpen(followedBy(bits), lostTo(bits), own);
}

// The epoch that followed it before still knows the buffer itself, and loses only what is computed from it.
void TapeMark::setFollowed(uint32_t epoch) const {
  for (uint64_t bits = bits_; !bits_.compare_exchange_weak(
           bits, uint64_t{epoch} << 32 | TapeEpoch::olderOpen(followedBy(bits), lostTo(bits), epoch));) {
  }
}

void TapeMark::setLost(uint32_t epoch) const {
  for (uint64_t bits = bits_; !bits_.compare_exchange_weak(
           bits, uint64_t{followedBy(bits)} << 32 | TapeEpoch::olderOpen(lostTo(bits), epoch));) {
  }
}

void markRawWritesAsLost(List<const NDArray*> writes, List<const NDArray*> reads) {
  if (openTapeCount.load(std::memory_order_relaxed) == 0) return;
  const ThreadTapes& tapes = *threadTapes();
  if (tapes.pauses != 0 && !isRecording()) return;
  uint32_t lost = 0;
  for (const NDArray* read : reads) {
    if (read == nullptr) continue;
    const bool losesOwn = isFollowed(*read) || TapeMark(*read).isLostTo(tapes.epochNumber);
    lost = TapeEpoch::olderOpen(lost, losesOwn ? tapes.epochNumber : 0);
    lost = TapeEpoch::olderOpen(lost, TapeMark(*read).passedOn(tapes.epochNumber));
  }
  for (const NDArray* written : writes) {
    if (lost != 0 && written != nullptr && isInexact(written->dataType())) TapeMark(*written).setLost(lost);
  }
}

}  // namespace tandem::internal
