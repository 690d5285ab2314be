#pragma once

#include <tandem/array/NDArray.h>

#include <optional>

namespace tandem::internal {

/// Finds the dtype of a result under NumPy 2's rules, where a weak scalar counts only by its kind.
class TypePromoter {
 public:
  void add(const NDArray& operand) {
    DataType& sofar = operand.isWeakScalar() ? weak_ : strong_;
    sofar =
        sofar == kNone || sofar == operand.dataType() ? operand.dataType() : promoteTypes(sofar, operand.dataType());
  }
  /// Returns nothing if no operand was added.
  std::optional<DataType> result() const {
    const DataType type = weak_ == kNone ? strong_ : resultWithWeak();
    return type == kNone ? std::nullopt : std::optional(type);
  }

 private:
  static constexpr DataType kNone{};

  DataType resultWithWeak() const;

  DataType strong_ = kNone;
  DataType weak_ = kNone;
};

/// Returns false if `scalar` is a weak integer that the integer dtype `type` cannot hold.
bool weakScalarFits(const NDArray& scalar, DataType type);
void checkWeakScalarFits(const NDArray& scalar, DataType type);

/// Returns false if rounding a weak scalar to the float dtype would make it infinite, subnormal or 0, which it is not.
bool isInNormalRange(const NDArray& scalar, DataType type);

/// NumPy's `same_kind` rule.
bool canStoreAs(DataType from, DataType to);

}  // namespace tandem::internal
