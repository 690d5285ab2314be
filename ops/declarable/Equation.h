#pragma once

#include <tandem/array/shape.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::internal {

/// An einsum equation, checked against its operands' shapes. Each axis has one label: its letter, or for the axes of an
/// ellipsis, its distance from the ellipsis's end, which is below every letter.
struct Equation {
  static constexpr size_t kMaxOperands = 64;
  static constexpr size_t kLabelCount = 128;

  Equation(std::string_view text, const std::vector<Shape>& shapes);

  Shape shapeOf(const std::string& labels) const;

  std::vector<std::string> inputs;
  std::string output;
  /// By label, after broadcasting.
  std::array<int64_t, kLabelCount> extents;
};

}  // namespace tandem::internal
