#pragma once

#include <tandem/array/shape.h>

#include <string>
#include <string_view>

namespace tandem::internal {

/// The Python dictionary at the start of a .npy file.
struct NpyHeader {
  DataType type = DataType::FLOAT32;
  bool bigEndian = false;
  bool fortranOrder = false;
  Shape extents;

  static NpyHeader parse(std::string_view text);
  std::string toString() const;
};

}  // namespace tandem::internal
