// What the ops that update an array at indices or under a mask share.
#pragma once

#include <tandem/ops/Context.h>

#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {

/// Throws unless the updates broadcast to `extents`, and their dtype may be stored as `type`.
inline void checkUpdates(const NDArray& values, const char* name, const Shape& extents, DataType type) {
  if (!broadcastsTo(extentsOf(values), extents))
    fail(Status::BAD_SHAPE, name, " ", values.shape(), " do not broadcast to ", extents);
  const bool weakInteger = values.isWeakScalar() && isInteger(values.dataType()) && isInteger(type);
  if (!weakInteger && !canStoreAs(values.dataType(), type))
    fail(Status::BAD_DATA_TYPE, name, " of ", values.dataType(), " cannot be stored as ", type);
  checkWeakScalarFits(values, type);
}

/// Returns the input, or a copy if the op would overwrite it while it works in place on its first input.
inline NDArray apartFrom(const NDArray& out, const NDArray& input) {
  return mayShareMemory(input, out) && overlap(input, out) ? input.dup() : input;
}

inline bool worksInPlace(const Context& call) { return sameElements(call.input(0), call.output(0)); }

/// Throws unless the array with this name has the first extents of x.
inline void checkLeads(const NDArray& array, const char* name, const NDArray& x) {
  if (array.rankOf() > x.rankOf() || !sameValues(extentsOf(array), extentsOf(x).first(array.rankOf()))) {
    fail(Status::BAD_SHAPE, name, " ", array.shape(), " must have the first extents of x ", x.shape());
  }
}

}  // namespace tandem::internal
