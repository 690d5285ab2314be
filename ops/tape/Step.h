#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ops/tape/Place.h"

namespace tandem::internal {

inline constexpr int64_t kUntracked = -1;

/// An input or output of a recorded call.
struct Slot {
  explicit Slot(const NDArray& array) : place(array) {}

  void keep(NDArray array) { keptAt = kept.emplace(std::move(array)).dataBuffer()->writeCount(); }

  Place place;
  /// The version of its buffer; and for an output, the one that it replaced.
  int64_t version = kUntracked;
  int64_t replaced = kUntracked;
  std::optional<NDArray> kept;
  uint64_t keptAt = 0;
};

/// One recorded call.
struct Step {
  const DeclarableOp* op;
  std::optional<DataType> promoted;
  std::vector<double> t;
  std::vector<int64_t> i;
  boost::container::small_vector<bool, 4> b;
  std::vector<DataType> d;
  std::vector<std::string> s;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  /// The op that the user called, if this is one of its steps.
  const DeclarableOp* within = nullptr;
};

}  // namespace tandem::internal
