#include "native/arrayHandles.h"

#include "array/tally.h"
#include "native/SlotStore.h"

namespace tandem::internal {
namespace {

using Slots = SlotStore<ArraySlot>;

constexpr uint64_t kLive = uint64_t{1} << 31;
constexpr uint64_t kPins = kLive - 1;
constexpr uint64_t kGeneration = uint64_t{1} << 32;
constexpr uint64_t kLastGeneration = UINT32_MAX;

constinit Slots slots;

// A stack of free slots. Its head has the top slot's index plus 1, and above that a count of changes, so that a pop
// which was overtaken cannot succeed.
struct alignas(64) Shard {
  std::atomic<uint64_t> head = 0;
  std::atomic<int64_t> liveHandles = 0;

  static uint64_t next(uint64_t head, uint32_t top) { return ((head >> 32) + 1) << 32 | top; }

  void push(ArraySlot& slot) {
    uint64_t seen = head.load(std::memory_order_relaxed);
    do {
      slot.nextFree.store(static_cast<uint32_t>(seen), std::memory_order_relaxed);
    } while (!head.compare_exchange_weak(seen, next(seen, slot.index + 1)));
  }

  ArraySlot* pop() {
    for (uint64_t seen = head; static_cast<uint32_t>(seen) != 0;) {
      ArraySlot* slot = &slots.at(static_cast<uint32_t>(seen) - 1);
      if (head.compare_exchange_weak(seen, next(seen, slot->nextFree.load(std::memory_order_relaxed)))) return slot;
    }
    return nullptr;
  }
};

constinit Shard shards[kShards];

ArraySlot& freeSlot(int shard) {
  for (int i = 0; i < kShards; ++i) {
    if (ArraySlot* slot = shards[(shard + i) % kShards].pop()) return *slot;
  }
  const uint32_t index = slots.add();
  ArraySlot& slot = slots.at(index);
  slot.index = index;
  return slot;
}

void recycle(ArraySlot& slot, uint64_t state) noexcept {
  try {
    for (; slot.maps > 0 && slot.array; --slot.maps) slot.array->dataBuffer()->unmap();
  } catch (const std::exception&) {
    // A device that has failed says so at its next use.
    slot.maps = 0;
  }
  slot.array.reset();
  Shard& shard = shards[slot.shard];
  shard.liveHandles.fetch_sub(1, std::memory_order_relaxed);
  // A slot whose generations are used up is left out, so that no handle is ever given twice.
  if (state / kGeneration != kLastGeneration) shard.push(slot);
}

[[noreturn, gnu::cold]] void failHandle(tnd_array handle, bool wasReleased, const char* role, int position) {
  const std::string name = position < 0 ? role : text(role, ' ', position);
  if (wasReleased) fail(Status::BAD_HANDLE, name, " is closed: its handle was released");
  if (handle == 0) fail(Status::BAD_HANDLE, name, " is null");
  fail(Status::BAD_HANDLE, name, " is ", handle, ", which is not the handle of an array");
}

// Adds `change` to the state of a live handle's slot, and returns the slot and its new state.
std::pair<ArraySlot*, uint64_t> changeLive(tnd_array handle, uint64_t change, const char* role, int position) {
  const uint64_t number = handle - static_cast<uint64_t>(HandleKind::ARRAY);
  const uint64_t generation = number >> Slots::kIndexBits;
  ArraySlot* slot = slots.find(number % (uint64_t{1} << Slots::kIndexBits));
  if (slot == nullptr) failHandle(handle, false, role, position);
  uint64_t state = slot->state.load(std::memory_order_relaxed);
  do {
    if (state / kGeneration != generation || (state & kLive) == 0) {
      failHandle(handle, generation > 0 && generation <= state / kGeneration, role, position);
    }
  } while (!slot->state.compare_exchange_weak(state, state + change));
  return {slot, state + change};
}

bool isUnused(uint64_t state) { return (state & (kLive | kPins)) == 0; }

}  // namespace

tnd_array newHandle(NDArray array) {
  const int shard = threadShard();
  ArraySlot& slot = freeSlot(shard);
  slot.shard = shard;
  slot.array = std::move(array);
  shards[shard].liveHandles.fetch_add(1, std::memory_order_relaxed);
  const uint64_t state = slot.state.load(std::memory_order_relaxed) + kGeneration + kLive;
  slot.state.store(state, std::memory_order_release);
  return static_cast<uint64_t>(HandleKind::ARRAY) + (state / kGeneration << Slots::kIndexBits) + slot.index;
}

void releaseHandle(tnd_array handle) {
  if (const auto [slot, state] = changeLive(handle, -kLive, "the array", -1); isUnused(state)) recycle(*slot, state);
}

int64_t liveHandleCount() {
  int64_t count = 0;
  for (const Shard& shard : shards) count += shard.liveHandles;
  return count;
}

Pin::Pin(tnd_array handle, const char* role, int position) : slot_(changeLive(handle, 1, role, position).first) {}

Pin::~Pin() {
  if (slot_ == nullptr) return;
  if (const uint64_t state = --slot_->state; isUnused(state)) recycle(*slot_, state);
}

}  // namespace tandem::internal
