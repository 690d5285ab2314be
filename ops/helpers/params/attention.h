#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace tandem::internal {

struct AttentionOptions {
  double scale;
  /// If it is set, query i sees the keys up to i plus this, which is not negative.
  std::optional<int64_t> causalOffset;
};

/// softmax(scale q k^T + mask) v, or its gradients. A query that sees no key gives zeros.
struct AttentionParams {
  /// [batch, heads of the keys, queries' heads for each of those, rows, columns], with strides in elements. The rows of
  /// all but the mask are contiguous.
  struct Operand {
    std::byte* data = nullptr;
    int64_t strides[5]{};
  };

  /// Of all but the mask. It is float32 or float64 on the CPU, and has 16 bits on a device.
  DataType type;
  int64_t batch, heads, group, queries, keys, keyWidth, valueWidth;
  AttentionOptions options;
  Operand q, k, v;
  /// For the gradients, that of the result.
  Operand out;
  /// It may be null, and is on a device. Where it is of bools, true lets a query see a key.
  Operand mask{};
  DataType maskType = DataType::BOOL;
  /// The gradients, which are null for the result, and on a device.
  Operand dq{}, dk{}, dv{};
  /// A device sets this to false, and writes nothing, unless cuDNN takes the call.
  bool* isDone = nullptr;
};

}  // namespace tandem::internal
