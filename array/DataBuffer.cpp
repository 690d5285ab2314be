#include <tandem/array/DataBuffer.h>

#include "array/AllocatorHooks.h"
#include "array/DeviceCopies.h"
#include "array/MemoryListener.h"
#include "array/fail.h"
#include "array/hostMemory.h"
#include "array/tally.h"
#include "array/viewListener.h"

namespace tandem {

using internal::DeviceCopies;
using internal::fail;

namespace {

void freePrimary(std::byte* memory, int64_t bytes, const internal::AllocatorHooks* hooks) {
  hooks != nullptr ? hooks->release(hooks->user, memory, bytes, -1, nullptr) : internal::freeHost(memory, bytes);
}

}  // namespace

std::shared_ptr<DataBuffer> DataBuffer::create(int64_t bytes) {
  if (bytes < 0) fail(Status::BAD_SHAPE, "a buffer cannot have ", bytes, " bytes");
  return std::make_shared<DataBuffer>(Key(), bytes);
}

std::shared_ptr<DataBuffer> DataBuffer::wrap(void* data, int64_t bytes, bool readOnly, std::function<void()> release) {
  if (data == nullptr && bytes != 0) fail(Status::BAD_INPUT, "cannot wrap ", bytes, " bytes at a null pointer");
  std::shared_ptr<DataBuffer> buffer = create(bytes);
  buffer->primary_ = data != nullptr ? static_cast<std::byte*>(data) : buffer->primary();
  buffer->borrowed_ = true;
  buffer->hasEscaped_ = true;
  buffer->readOnly_ = readOnly;
  buffer->release_ = std::move(release);
  return buffer;
}

std::shared_ptr<DataBuffer> DataBuffer::wrapImmutable(const void* data, int64_t bytes, std::function<void()> release) {
  std::shared_ptr<DataBuffer> buffer = wrap(const_cast<void*>(data), bytes, true, std::move(release));
  buffer->isImmutable_ = buffer->tracksRanges_ = true;
  return buffer;
}

std::shared_ptr<DataBuffer> DataBuffer::withoutStorage(int64_t bytes) {
  if (bytes < 0) fail(Status::BAD_SHAPE, "a buffer cannot have ", bytes, " bytes");
  return std::make_shared<DataBuffer>(Key(), bytes, false);
}

void DataBuffer::requireStorage() const {
  if (hasStorage_) return;
  fail(Status::BAD_INPUT,
       "an array has no values while shapes are inferred: check values in checkValues, and if a shape ",
       "depends on them, declare the op with valueDependentShape");
}

DataBuffer::DataBuffer(Key /*key*/, int64_t bytes, bool hasStorage) : bytes_(bytes), hasStorage_(hasStorage) {
  internal::tally.addBuffers(1, hasStorage ? bytes : 0);
  if (internal::activeInterceptors.load(std::memory_order_relaxed) == 0) return;
  if (const auto listener = internal::bufferListener.load(std::memory_order_relaxed)) listener();
  if (internal::MemoryListener* listener = internal::threadListeners.innermost) listener->onBuffer(*this);
}

DataBuffer::~DataBuffer() {
  delete deviceCopies_.load();
  if (release_) release_();
  std::byte* memory = primary_;
  if (memory != nullptr && !borrowed_ && bytes_ > kSmallBytes) freePrimary(memory, bytes_, hooks_);
  internal::tally.addBuffers(-1, hasStorage_ ? -bytes_ : 0);
}

std::byte* DataBuffer::allocatePrimary() {
  requireStorage();
  static_assert(kSmallBytes >= internal::kHostAlignment);
  if (bytes_ <= kSmallBytes) {
    std::byte* memory = small_ + -reinterpret_cast<uintptr_t>(small_) % internal::kHostAlignment;
    primary_.store(memory, std::memory_order_release);
    return memory;
  }
  const internal::AllocatorHooks* hooks = internal::hostHooks.load(std::memory_order_acquire);
  std::byte* memory = hooks != nullptr ? hooks->take(bytes_, -1, nullptr) : internal::allocateHost(bytes_);
  if (std::byte* winner = nullptr; !primary_.compare_exchange_strong(winner, memory)) {
    freePrimary(memory, bytes_, hooks);
    return winner;
  }
  hooks_ = hooks;
  return memory;
}

void DataBuffer::endAnyUnlockedWrite() {
  for (uint64_t seen = writes_; seen % kOneWrite != 0;) {
    if (writes_.compare_exchange_weak(seen, seen - 1)) return;
  }
}

bool DataBuffer::isPrimaryCurrent() const {
  DeviceCopies* copies = deviceCopies_;
  return copies != nullptr ? copies->isCurrent(-1) : primary_ != nullptr;
}

bool DataBuffer::isSpecialCurrent(int device) const {
  DeviceCopies* copies = deviceCopies_;
  return copies != nullptr && device >= 0 && copies->isCurrent(device);
}

void* DataBuffer::map(bool willWrite) {
  if (willWrite && readOnly_) fail(Status::BAD_OUTPUT, "cannot map a read-only buffer for writing");
  if (internal::MemoryListener* listener = internal::memoryListener()) listener->onExposure(*this);
  std::byte* memory = primary();
  maps_ += 2;
  try {
    if (DeviceCopies* copies = deviceCopies_; copies != nullptr && !isImmutable_) copies->exposeOnHost();
  } catch (...) {
    maps_ -= 2;
    throw;
  }
  if (willWrite) {
    maps_ |= 1;
    countWrite();
  }
  return memory;
}

void DataBuffer::exposeForGood() {
  if (hasEscaped_) return;
  map(false);
  hasEscaped_ = true;
  unmap();
}

void DataBuffer::unmap() {
  int32_t maps = maps_;
  do {
    if (maps == 0) fail(Status::BAD_INPUT, "cannot unmap a buffer that is not mapped");
    if (maps % 2 == 1) {
      if (DeviceCopies* copies = deviceCopies_) copies->distrustSpecialCopies();
      countWrite();
    }
  } while (!maps_.compare_exchange_strong(maps, maps < 4 ? 0 : maps - 2));
}

}  // namespace tandem
