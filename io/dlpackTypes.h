// The structs of DLPack 1.x, from its specification. Debian's header is older.
#pragma once

#include <cstdint>

struct DLTensor {
  enum DeviceType : int32_t { CPU = 1, CUDA = 2, CUDA_HOST = 3, CUDA_MANAGED = 13 };  // NOLINT(performance-enum-size)
  enum TypeCode : uint8_t { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6 };

  void* data;
  DeviceType deviceType;
  int32_t device;
  int32_t rank;
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* extents;
  /// In elements. Null means C order.
  int64_t* strides;
  uint64_t byteOffset;

  bool isOnDevice() const { return deviceType == CUDA || deviceType == CUDA_MANAGED; }
};

struct DLManagedTensorVersioned {
  static constexpr uint64_t kReadOnly = 1;
  static constexpr uint64_t kCopied = 2;

  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  DLTensor tensor;
};

/// The form from before 1.0, which Python's libraries still exchange.
struct DLManagedTensor {
  DLTensor tensor;
  void* manager;
  void (*deleter)(DLManagedTensor*);
};

static_assert(sizeof(DLTensor) == 48 && sizeof(DLManagedTensorVersioned) == 80);
