#include "array/Coherence.h"

#include <algorithm>
#include <exception>

#include "array/DeviceBackend.h"
#include "array/MemoryListener.h"
#include "array/PerThread.h"
#include "array/fail.h"
#include "array/typeTable.h"

namespace tandem {
namespace internal {
namespace {

// The buffers that a program has prepared for the host on this thread, once for each use.
using PreparedBuffers = std::vector<std::weak_ptr<DataBuffer>>;

PreparedBuffers::iterator find(PreparedBuffers& prepared, const NDArray& array) {
  return std::ranges::find_if(prepared, [&](const auto& buffer) {
    return !buffer.owner_before(array.dataBuffer()) && !array.dataBuffer().owner_before(buffer);
  });
}

void checkWritable(Coherence::Arrays writes) {
  for (const NDArray* array : writes) {
    if (array != nullptr && array->isReadOnly()) fail(Status::BAD_OUTPUT, "cannot write to a read-only array");
  }
}

void lendToAnyGraph(const LaunchContext& context, Coherence::Arrays writes, Coherence::Arrays reads) {
  deviceBackend().releaseDestroyedGraphs();
  if (deviceBackend().captureId(context) == 0) return;
  if (isDefaultStream(context))
    fail(Status::DEVICE_ERROR, "Tandem's default stream cannot be captured in a CUDA graph: use a stream of your own");
  for (const Coherence::Arrays arrays : {writes, reads}) {
    for (const NDArray* array : arrays) {
      if (array != nullptr) DeviceCopies::lendToGraph(context, array->dataBuffer());
    }
  }
}

}  // namespace

LaunchContext currentDevice() {
  const LaunchContext context = LaunchContext::current();
  if (context.isCpu()) {
    fail(Status::DEVICE_ERROR, "special memory needs a CUDA context, but the current one is the CPU: ",
         "open a LaunchContext::Scope or set TANDEM_DEVICE");
  }
  return context;
}

LaunchContext Coherence::prepareOne(const LaunchContext& context, const NDArray& array, Access access, User user) {
  DataBuffer& buffer = *array.dataBuffer();
  if (context.isCpu()) {
    buffer.primary();
    if (user == User::PROGRAM) {
      auto& prepared = perThread<PreparedBuffers>();
      std::erase_if(prepared, [](const auto& abandoned) { return abandoned.expired(); });
      prepared.push_back(array.dataBuffer());
    }
    if (access == Access::READ ? buffer.deviceCopies_ == nullptr : beginUnlockedWrite(buffer)) return context;
  }
  buffer.requireStorage();
  try {
    return DeviceCopies::of(buffer).prepare(context, Region(array), access);
  } catch (...) {
    if (context.isCpu() && user == User::PROGRAM) perThread<PreparedBuffers>().pop_back();
    throw;
  }
}

void Coherence::preparePrimaryUse(Arrays writes, Arrays reads, User user) {
  checkWritable(writes);
  prepareEach(LaunchContext::cpu(), writes, reads, user);
}

void Coherence::prepareSpecialUse(const LaunchContext& device, Arrays writes, Arrays reads, User user) {
  checkWritable(writes);
  lendToAnyGraph(device, writes, reads);
  prepareEach(device, writes, reads, user);
}

void Coherence::prepareEach(const LaunchContext& context, Arrays writes, Arrays reads, User user) {
  if (MemoryListener* listener = memoryListener()) listener->onUse(writes, reads);
  const auto prepareAll = [&](Arrays arrays, size_t& done, Access access) {
    for (; done < arrays.size(); ++done) {
      if (arrays[done] != nullptr && !arrays[done]->isEmpty()) prepareOne(context, *arrays[done], access, user);
    }
  };

  size_t readsDone = 0;
  size_t writesDone = 0;
  try {
    prepareAll(reads, readsDone, Access::READ);
    prepareAll(writes, writesDone, user == User::LIBRARY ? Access::OVERWRITE : Access::UPDATE);
  } catch (...) {
    abandon(context, writes.first(writesDone), reads.first(readsDone), user, Outcome::UNSTARTED);
    throw;
  }
}

void Coherence::finishOne(const LaunchContext& context, const NDArray& array, bool wrote, User user, Outcome outcome) {
  DataBuffer& buffer = *array.dataBuffer();
  DeviceCopies* copies = buffer.deviceCopies_;
  if (array.isEmpty()) {
    if (copies != nullptr) copies->finishEmpty(context);
    return;
  }
  if (context.isCpu() && user == User::PROGRAM) {
    auto& prepared = perThread<PreparedBuffers>();
    if (const auto found = find(prepared, array); found != prepared.end()) prepared.erase(found);
  }
  if (wrote && outcome != Outcome::UNSTARTED) buffer.countWrite();
  if (copies != nullptr) {
    copies->finish(context, Region(array), wrote, outcome);
  } else if (wrote) {
    buffer.endAnyUnlockedWrite();
  }
}

void Coherence::finish(const LaunchContext& context, Arrays writes, Arrays reads, User user, Outcome outcome) {
  // Each use must end, whatever becomes of the others.
  std::exception_ptr failure;
  for (const bool wrote : {false, true}) {
    for (const NDArray* array : wrote ? writes : reads) {
      try {
        if (array != nullptr) finishOne(context, *array, wrote, user, outcome);
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Coherence::abandon(const LaunchContext& context, Arrays writes, Arrays reads, User user,
                        Outcome outcome) noexcept {
  try {
    finish(context, writes, reads, user, outcome);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the failure being unwound is the one to report
  }
}

void Coherence::writeSparsely(const LaunchContext& context, const NDArray& array,
                              const std::function<void(const LaunchContext&)>& write) {
  if (isCapturing(context)) return write(context);
  if (MemoryListener* listener = memoryListener()) listener->onUse({&array}, {});
  // This use writes nothing. While it is open the buffer's home stays where it is.
  const NDArray* const held[] = {&array};
  const LaunchContext side = prepareOne(context, array, Access::SPARSE, User::LIBRARY);
  try {
    write(side);
  } catch (...) {
    abandon(side, held, {}, User::LIBRARY, Outcome::UNSTARTED);
    throw;
  }
  finish(side, held, {}, User::LIBRARY, Outcome::UNSTARTED);
}

std::byte* Coherence::address(const LaunchContext& context, const NDArray& array) {
  DataBuffer& buffer = *array.dataBuffer();
  std::byte* first = context.isCpu() ? buffer.primary() : DeviceCopies::of(buffer).address(context, false);
  return first + array.offset() * rowOf(array.dataType()).size;
}

}  // namespace internal

using internal::Coherence;
using internal::DeviceCopies;

void* NDArray::buffer() const {
  if (internal::MemoryListener* listener = internal::memoryListener()) listener->onUse({}, {this});
  if (!isEmpty() && !buffer_->hasEscaped_) {
    auto& prepared = internal::perThread<internal::PreparedBuffers>();
    if (internal::find(prepared, *this) == prepared.end()) {
      buffer_->exposeForGood();
      if (!isReadOnly() && !isWeakScalar()) buffer_->countWrite();
    }
  }
  return Coherence::address(LaunchContext::cpu(), *this);
}

void* NDArray::specialBuffer() const {
  return DeviceCopies::of(*buffer_).address(internal::currentDevice(), !isEmpty()) +
         offset_ * internal::rowOf(dataType()).size;
}

const int64_t* NDArray::specialShapeInfo() const {
  return DeviceCopies::of(*buffer_).shapeInfo(internal::currentDevice(),
                                              std::span(shapeInfo(), shape::shapeInfoLength(rankOf())));
}

}  // namespace tandem
