#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <optional>

#include <vector>

#include "ops/schema/Arguments.h"
#include "ops/transforms/ViewGeometry.h"

namespace tandem::internal {

inline constexpr int64_t kUntracked = -1;

/// An input or output of a recorded call.
struct Slot {
  explicit Slot(const NDArray& array) : geometry(array) {}

  void keep(NDArray array) { keptAt = kept.emplace(std::move(array)).dataBuffer()->writeCount(); }

  ViewGeometry geometry;
  /// The version of its buffer; and for an output, the one that it replaced.
  int64_t version = kUntracked;
  int64_t replaced = kUntracked;
  std::optional<NDArray> kept;
  uint64_t keptAt = 0;
};

/// One recorded call.
struct TapeNode {
  const DeclarableOp* op;
  std::optional<DataType> promoted;
  OwnedArguments arguments;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  /// The op that the user called, if this call is part of its composite.
  const DeclarableOp* within = nullptr;
  /// Its rule runs in float32: see Gradient::inFloat32.
  bool isWidened = false;
};

}  // namespace tandem::internal
