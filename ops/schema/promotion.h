#pragma once

#include <tandem/array/NDArray.h>

#include <optional>

namespace tandem::internal {

/// Finds the dtype of a result under NumPy 2's rules, where a weak scalar counts only by its kind.
class TypePromoter {
 public:
  void add(const NDArray& operand);
  /// Nothing if no operand was added.
  std::optional<DataType> result() const;

 private:
  std::optional<DataType> strong_;
  std::optional<DataType> weak_;
};

/// False if `scalar` is a weak integer that the integer dtype `type` cannot hold.
bool weakScalarFits(const NDArray& scalar, DataType type);
void checkWeakScalarFits(const NDArray& scalar, DataType type);

/// False if rounding a weak scalar to the float dtype would make it infinite, subnormal or 0, which it is not.
bool isInNormalRange(const NDArray& scalar, DataType type);

/// NumPy's `same_kind` rule.
bool canStoreAs(DataType from, DataType to);

}  // namespace tandem::internal
