#include <tandem/array/DataBuffer.h>

#include "array/DeviceCopies.h"
#include "array/fail.h"
#include "array/hostMemory.h"
#include "array/tally.h"

namespace tandem {

using internal::DeviceCopies;
using internal::fail;

std::shared_ptr<DataBuffer> DataBuffer::create(int64_t bytes) {
  if (bytes < 0) fail(Status::BAD_SHAPE, "a buffer cannot have ", bytes, " bytes");
  return std::make_shared<DataBuffer>(Key(), bytes);
}

std::shared_ptr<DataBuffer> DataBuffer::wrap(void* data, int64_t bytes, bool readOnly, std::function<void()> release) {
  if (data == nullptr && bytes != 0) fail(Status::BAD_INPUT, "cannot wrap ", bytes, " bytes at a null pointer");
  std::shared_ptr<DataBuffer> buffer = create(bytes);
  buffer->primary_ = data != nullptr ? static_cast<std::byte*>(data) : buffer->primary();
  buffer->borrowed_ = true;
  buffer->readOnly_ = readOnly;
  buffer->release_ = std::move(release);
  return buffer;
}

std::shared_ptr<DataBuffer> DataBuffer::withoutStorage(int64_t bytes) {
  std::shared_ptr<DataBuffer> buffer = create(bytes);
  buffer->hasStorage_ = false;
  return buffer;
}

void DataBuffer::requireStorage() const {
  if (hasStorage_) return;
  fail(Status::BAD_INPUT,
       "an array has no values while shapes are inferred: check values in checkValues, and if a shape ",
       "depends on them, declare the op with valueDependentShape");
}

DataBuffer::DataBuffer(Key /*key*/, int64_t bytes) : bytes_(bytes) { internal::tally.addBuffers(1, bytes); }

DataBuffer::~DataBuffer() {
  delete deviceCopies_.load();
  if (release_) release_();
  std::byte* memory = primary_;
  if (memory != nullptr && !borrowed_ && bytes_ > kSmallBytes) internal::freeHost(memory, bytes_);
  internal::tally.addBuffers(-1, -bytes_);
}

std::byte* DataBuffer::allocatePrimary() {
  requireStorage();
  static_assert(kSmallBytes >= internal::kHostAlignment);
  if (bytes_ <= kSmallBytes) {
    std::byte* memory = small_ + -reinterpret_cast<uintptr_t>(small_) % internal::kHostAlignment;
    primary_.store(memory, std::memory_order_release);
    return memory;
  }
  internal::HostBlock block = internal::makeHostBlock(bytes_);
  std::byte* winner = nullptr;
  return primary_.compare_exchange_strong(winner, block.get()) ? block.release() : winner;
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
  std::byte* memory = primary();
  maps_ += 2;
  try {
    if (DeviceCopies* copies = deviceCopies_) copies->exposeOnHost();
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
  if (borrowed_ || hasEscaped_) return;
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
