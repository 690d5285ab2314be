#pragma once

#include <tandem/array/NDArray.h>

#include "array/layout.h"

namespace tandem::internal {

/// Where an array lies in its buffer, without keeping the buffer alive.
struct ViewGeometry {
  explicit ViewGeometry(const NDArray& array) : info(array.info()), offset(array.offset()) {}

  friend bool operator==(const ViewGeometry& a, const ViewGeometry& b) {
    return a.offset == b.offset && sameValues(a.info.extents(), b.info.extents()) &&
           sameValues(a.info.strides(), b.info.strides());
  }

  ShapeInfo info;
  int64_t offset;
};

}  // namespace tandem::internal
