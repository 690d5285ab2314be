// The C interface to the prepare/register protocol. It keeps each thread's open uses, so that a register call without
// its prepare is an error, and does not make stale memory current.
#include <algorithm>
#include <list>

#include "array/Coherence.h"
#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

// It holds the arrays, so their handles may be released before it is registered.
struct ArrayList {
  ArrayList(const tnd_array* given, int32_t count, const char* role)
      : arrays(arraysOf(given, count, role)), handles(given, given + count) {
    for (const NDArray& array : arrays) pointers.push_back(&array);
  }

  bool hasBufferOf(const NDArray& array) const {
    return std::ranges::count(arrays, array.dataBuffer(), &NDArray::dataBuffer) > 0;
  }

  std::vector<NDArray> arrays;
  std::vector<tnd_array> handles;
  std::vector<const NDArray*> pointers;
};

struct Use {
  LaunchContext context;
  ArrayList writes;
  ArrayList reads;
};

struct OpenUses : std::list<Use> {
  ~OpenUses() {
    for (const Use& use : *this)
      Coherence::abandon(use.context, use.writes.pointers, use.reads.pointers, User::PROGRAM, Outcome::FAILED);
  }
};

LaunchContext deviceOf(tnd_context handle) {
  const LaunchContext context = contextOf(handle);
  if (context.isCpu()) fail(Status::DEVICE_ERROR, "special memory needs a device's context, not the CPU");
  return context;
}

void prepareUse(const LaunchContext& context, const tnd_array* writes, int32_t writeCount, const tnd_array* reads,
                int32_t readCount) {
  auto& open = perThread<OpenUses>();
  std::list<Use> added;
  added.push_back({context, {writes, writeCount, "written array"}, {reads, readCount, "read array"}});
  const LaunchContext::Scope scope(context);
  (context.isCpu() ? NDArray::preparePrimaryUse : NDArray::prepareSpecialUse)(added.front().writes.pointers,
                                                                              added.front().reads.pointers);
  open.splice(open.begin(), added);
}

void registerUse(const LaunchContext& context, const tnd_array* writes, int32_t writeCount, const tnd_array* reads,
                 int32_t readCount) {
  auto& open = perThread<OpenUses>();
  const auto found = std::ranges::find_if(open, [&](const Use& use) {
    return use.context == context && std::ranges::equal(use.writes.handles, listAt(writes, writeCount, "writes")) &&
           std::ranges::equal(use.reads.handles, listAt(reads, readCount, "reads"));
  });
  if (found == open.end())
    fail(Status::BAD_INPUT, "this thread has prepared no use with these arrays and this context");
  std::list<Use> ended;
  ended.splice(ended.begin(), open, found);
  const LaunchContext::Scope scope(context);
  (context.isCpu() ? NDArray::registerPrimaryUse : NDArray::registerSpecialUse)(found->writes.pointers,
                                                                                found->reads.pointers);
}

void requirePrepared(const LaunchContext& context, const NDArray& array) {
  const auto hasArray = [&](const Use& use) {
    return use.context == context && (use.writes.hasBufferOf(array) || use.reads.hasBufferOf(array));
  };
  if (std::ranges::none_of(perThread<OpenUses>(), hasArray))
    fail(Status::BAD_INPUT, "the array has no address until this thread has prepared its use there");
}

}  // namespace

int32_t tnd_prepare_primary_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                int32_t read_count) {
  return guarded([&] { prepareUse(LaunchContext::cpu(), writes, write_count, reads, read_count); });
}

int32_t tnd_register_primary_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                 int32_t read_count) {
  return guarded([&] { registerUse(LaunchContext::cpu(), writes, write_count, reads, read_count); });
}

int32_t tnd_prepare_special_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                int32_t read_count, tnd_context context) {
  return guarded([&] { prepareUse(deviceOf(context), writes, write_count, reads, read_count); });
}

int32_t tnd_register_special_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                 int32_t read_count, tnd_context context) {
  return guarded([&] { registerUse(deviceOf(context), writes, write_count, reads, read_count); });
}

int32_t tnd_array_primary_buffer(tnd_array a, void** data) {
  return guarded([&] {
    const Pin array(a);
    requirePrepared(LaunchContext::cpu(), *array);
    *required(data, "data") = Coherence::address(LaunchContext::cpu(), *array);
  });
}

int32_t tnd_array_special_buffer(tnd_array a, tnd_context context, void** data, const int64_t** shape_info) {
  return guarded([&] {
    const Pin array(a);
    required(data, "data");
    const LaunchContext::Scope scope(deviceOf(context));
    requirePrepared(LaunchContext::current(), *array);
    void* memory = array->specialBuffer();
    if (shape_info != nullptr) *shape_info = array->specialShapeInfo();
    *data = memory;
  });
}
