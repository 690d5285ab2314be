#include "array/Coherence.h"

#include "array/DeviceCopies.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"

namespace tandem {
namespace internal {
namespace {

bool coversBuffer(const NDArray& array) {
  return array.lengthOf() * rowOf(array.dataType()).size == array.dataBuffer()->bytes() && !overlapsItself(array);
}

LaunchContext currentDevice() {
  const LaunchContext context = LaunchContext::current();
  if (context.isCpu()) {
    fail(Status::DEVICE_ERROR, "special memory needs a CUDA context, but the current one is the CPU: ",
         "open a LaunchContext::Scope or set TANDEM_DEVICE");
  }
  return context;
}

}  // namespace

void Coherence::prepare(const LaunchContext& context, Arrays writes, Arrays reads) {
  const auto prepareOne = [&](const NDArray* array, bool write) {
    if (array == nullptr || array->isEmpty()) return;
    DataBuffer& buffer = *array->dataBuffer();
    if (context.isCpu() && buffer.deviceCopies_.load(std::memory_order_acquire) == nullptr) {
      buffer.primary();
    } else {
      buffer.deviceCopies().prepare(context, !write                 ? Access::READ
                                             : coversBuffer(*array) ? Access::OVERWRITE
                                                                    : Access::UPDATE);
    }
  };
  for (const NDArray* array : writes) {
    if (array != nullptr && array->isReadOnly()) fail(Status::BAD_OUTPUT, "cannot write to a read-only array");
  }
  size_t readsDone = 0;
  size_t writesDone = 0;
  try {
    for (; readsDone < reads.size(); ++readsDone) prepareOne(reads[readsDone], false);
    for (; writesDone < writes.size(); ++writesDone) prepareOne(writes[writesDone], true);
  } catch (...) {
    // Nothing was written, so all that was prepared ends as a read.
    abandon(context, {}, reads.first(readsDone));
    abandon(context, {}, writes.first(writesDone));
    throw;
  }
}

void Coherence::finish(const LaunchContext& context, Arrays writes, Arrays reads, bool succeeded) {
  const auto finishOne = [&](const NDArray* array, bool wrote) {
    if (array == nullptr) return;
    DataBuffer& buffer = *array->dataBuffer();
    if (wrote && !array->isEmpty()) countWrite(buffer);
    if (DeviceCopies* copies = buffer.deviceCopies_.load(std::memory_order_acquire)) {
      array->isEmpty() ? copies->finishEmpty(context) : copies->finish(context, wrote, succeeded);
    }
  };
  for (const NDArray* array : reads) finishOne(array, false);
  for (const NDArray* array : writes) finishOne(array, true);
}

void Coherence::abandon(const LaunchContext& context, Arrays writes, Arrays reads) noexcept {
  try {
    finish(context, writes, reads, false);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the failure being unwound is the one to report
  }
}

}  // namespace internal

using internal::Coherence;

void NDArray::preparePrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::prepare(LaunchContext::cpu(), writes, reads);
}

void NDArray::registerPrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::finish(LaunchContext::cpu(), writes, reads, true);
}

void NDArray::prepareSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::prepare(internal::currentDevice(), writes, reads);
}

void NDArray::registerSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::finish(internal::currentDevice(), writes, reads, true);
}

void* NDArray::buffer() const {
  internal::DeviceCopies* copies = buffer_->deviceCopies_.load(std::memory_order_acquire);
  std::byte* first = copies != nullptr ? copies->address(LaunchContext::cpu()) : buffer_->primary();
  return first + offset_ * internal::rowOf(dataType()).size;
}

void* NDArray::specialBuffer() const {
  return buffer_->deviceCopies().address(internal::currentDevice()) + offset_ * internal::rowOf(dataType()).size;
}

const int64_t* NDArray::specialShapeInfo() const {
  return buffer_->deviceCopies().shapeInfo(internal::currentDevice(),
                                           std::span(shapeInfo(), shape::shapeInfoLength(rankOf())));
}

}  // namespace tandem
