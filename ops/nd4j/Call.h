#pragma once

#include <tandem/ops/Context.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::dialect {

using Arrays = std::vector<NDArray>;
using Integers = std::vector<int64_t>;

/// The names of an op's arguments of each kind, in libnd4j's order.
struct ArgumentNames {
  std::vector<std::string> t, i, b, d;
};

/// The inputs and arguments of one call. A gradient op takes its own inputs out, and passes the rest to its forward op.
class Call {
 public:
  Call(const Context& context, const ArgumentNames& names);

  /// Returns an input, and throws if the caller gave too few.
  const NDArray& operator[](size_t index) const;
  std::optional<NDArray> optional(size_t index) const;

  /// Returns whether the op has an argument of this name, and the caller gave it.
  bool has(std::string_view name) const;
  /// Each returns an argument or its default, and throws if it has neither.
  double real(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  /// The same for an argument of any kind, which is true unless it is 0.
  bool flag(std::string_view name) const;
  /// Returns an iArg, and throws unless it is from `lowest` to `highest`.
  int64_t integerIn(std::string_view name, int64_t lowest, int64_t highest) const;
  /// Returns the tArgs or iArgs from this one on.
  std::vector<double> reals(std::string_view first) const;
  Integers integers(std::string_view first) const;
  /// Returns the dtype that a dArg or an iArg names, or else `fallback`.
  DataType type(std::string_view name, DataType fallback) const;

  /// Many values may be given as an input or as arguments. These return the input's if there is one.
  double real(size_t input, std::string_view name) const;
  int64_t integer(size_t input, std::string_view name) const;
  Integers integers(size_t input, std::string_view first) const;

  Arrays inputs;

 private:
  const Context* context_;
  const ArgumentNames* names_;
};

}  // namespace tandem::dialect
