#include <tandem/array/NDArrayFactory.h>
#include <tandem/io/dlpack.h>
#include <tandem/ops/Tape.h>

#include <algorithm>
#include <memory>

#include "array/DeviceCopies.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"
#include "io/dlpackTypes.h"

namespace tandem::io {

using internal::DeviceCopies;
using internal::fail;

namespace {

std::pair<DLTensor::TypeCode, uint8_t> codeOf(const internal::TypeRow& row) {
  constexpr DLTensor::TypeCode kOfKind[] = {DLTensor::BOOL, DLTensor::UINT, DLTensor::INT, DLTensor::FLOAT,
                                            DLTensor::COMPLEX};
  return {row.type == DataType::BFLOAT16 ? DLTensor::BFLOAT : kOfKind[static_cast<int>(row.kind)], 8 * row.size};
}

struct Export {
  static void end(DLManagedTensorVersioned* managed) {
    const std::unique_ptr<Export> self(static_cast<Export*>(managed->manager));
    DataBuffer& buffer = *self->array.dataBuffer();
    if (self->array.isEmpty()) return;
    try {
      managed->tensor.isOnDevice() ? DeviceCopies::of(buffer).endExposure() : buffer.unmap();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a deleter cannot fail, and the next op will
    }
  }

  NDArray array;
  Shape extents;
  Shape strides;
  DLManagedTensorVersioned managed{};
};

ShapeInfo infoOf(const DLTensor& tensor) {
  const auto* row = std::ranges::find(internal::kTypeTable, std::pair(tensor.code, tensor.bits), codeOf);
  if (row == internal::kTypeTable.end() || tensor.lanes != 1) {
    fail(Status::BAD_DATA_TYPE, "the dtype with code ", int{tensor.code}, ", ", int{tensor.bits}, " bits and ",
         tensor.lanes, " lanes is not supported");
  }
  if (tensor.rank < 0 || tensor.rank > kMaxRank || (tensor.rank > 0 && tensor.extents == nullptr))
    fail(Status::BAD_RANK, "the rank is ", tensor.rank, ", but must be from 0 to ", kMaxRank, " and have a shape");
  const auto listed = [&](const int64_t* first) { return Shape(List<int64_t>(std::span(first, tensor.rank))); };
  return tensor.strides == nullptr ? ShapeInfo(row->type, listed(tensor.extents))
                                   : ShapeInfo::strided(row->type, listed(tensor.extents), listed(tensor.strides));
}

NDArray imported(DLManagedTensorVersioned* managed) {
  if (managed == nullptr) fail(Status::BAD_INPUT, "the tensor is null");
  if (managed->major != 1) fail(Status::BAD_INPUT, "its version is ", managed->major, ", not 1");
  const DLTensor& tensor = managed->tensor;
  const bool readOnly = (managed->flags & DLManagedTensorVersioned::kReadOnly) != 0;
  const auto release = [managed] {
    if (managed->deleter != nullptr) managed->deleter(managed);
  };
  if (!tensor.isOnDevice() && tensor.deviceType != DLTensor::CPU && tensor.deviceType != DLTensor::CUDA_HOST)
    fail(Status::DEVICE_ERROR, "its device has type ", tensor.deviceType, ", which is neither the CPU nor CUDA");
  const ShapeInfo info = infoOf(tensor);
  if (managed->deleter == Export::end || info.length() == 0) {
    NDArray array = info.length() == 0 ? NDArrayFactory::empty(info.extents(), info.dataType())
                                       : static_cast<Export*>(managed->manager)->array;
    if (readOnly) array = array.asReadOnly();
    release();
    return array;
  }

  const int size = sizeOf(info.dataType());
  if (tensor.data == nullptr || (reinterpret_cast<uintptr_t>(tensor.data) + tensor.byteOffset) % size != 0)
    fail(Status::BAD_INPUT, "its memory is null, or not aligned to the ", size, " bytes of ", info.dataType());
  const internal::Reach reach = internal::reachOf(info.extents(), info.strides());
  std::byte* lowest = static_cast<std::byte*>(tensor.data) + tensor.byteOffset + reach.lowest * size;
  const int64_t bytes = (reach.highest - reach.lowest + 1) * size;
  return {tensor.isOnDevice() ? DeviceCopies::wrap(LaunchContext::cuda(tensor.device), lowest, bytes, readOnly, release)
                              : DataBuffer::wrap(lowest, bytes, readOnly, release),
          info, -reach.lowest};
}

DLManagedTensorVersioned* exported(const NDArray& array, const LaunchContext& consumer) {
  Tape::requireUnfollowed(array, "export");
  auto shared = std::make_unique<Export>(Export{array, array.shape(), array.strides()});
  const auto [code, bits] = codeOf(internal::rowOf(array.dataType()));
  DataBuffer& buffer = *array.dataBuffer();
  std::byte* data = nullptr;
  // The specification asks for an aligned pointer and an offset, but notes that consumers ignore the offset.
  if (!array.isEmpty()) {
    data = static_cast<std::byte*>(consumer.isCpu() ? buffer.map(!array.isReadOnly())
                                                    : DeviceCopies::of(buffer).expose(consumer));
    data += array.offset() * sizeOf(array.dataType());
  }
  shared->managed = {1,
                     1,
                     shared.get(),
                     Export::end,
                     array.isReadOnly() ? DLManagedTensorVersioned::kReadOnly : 0,
                     {data, consumer.isCpu() ? DLTensor::CPU : DLTensor::CUDA, std::max(consumer.device(), 0),
                      array.rankOf(), code, bits, 1, shared->extents.begin(), shared->strides.begin(), 0}};
  return &shared.release()->managed;
}

}  // namespace

DLManagedTensorVersioned* toDlpack(const NDArray& array, const LaunchContext& consumer) try {
  return exported(array, consumer);
} catch (const Error& error) {
  fail(error.status(), "toDlpack: ", error.what());
}

NDArray fromDlpack(DLManagedTensorVersioned* tensor) try { return imported(tensor); } catch (const Error& error) {
  fail(error.status(), "fromDlpack: ", error.what());
}

}  // namespace tandem::io
