#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <boost/container/small_vector.hpp>
#include <string>
#include <string_view>
#include <tuple>

namespace tandem::internal {

/// The values of one kind of argument, in the order of the declaration.
template <class T>
struct ArgumentList {
  List<T> values{};
  /// A bit for each position that a call by name skipped. The value there is only a placeholder.
  uint64_t skipped = 0;

  bool has(size_t position) const {
    return position < values.size() && (position >= 64 || (skipped >> position & 1) == 0);
  }
};

/// A view of a call's arguments.
struct Arguments {
  ArgumentList<double> t{};
  ArgumentList<int64_t> i{};
  ArgumentList<bool> b{};
  ArgumentList<DataType> d{};
  ArgumentList<std::string> s{};
  /// They have been matched to their positions by name, so OpArgument::positionalLimit does not apply.
  bool isByName = false;
  /// They come from a typed call, whose signature has fixed how many there are.
  bool isTyped = false;

  bool empty() const {
    return t.values.size() + i.values.size() + b.values.size() + d.values.size() + s.values.size() == 0;
  }
};

inline constexpr Arguments kNoArguments;

/// Calls `visit(declared, given, kind)` for tArgs, iArgs, bArgs, dArgs and sArgs.
template <class Visitor>
void forEachKind(const OpDeclaration& op, const Arguments& arguments, const Visitor& visit) {
  visit(op.tArgs, arguments.t, "tArg");
  visit(op.iArgs, arguments.i, "iArg");
  visit(op.bArgs, arguments.b, "bArg");
  visit(op.dArgs, arguments.d, "dArg");
  visit(op.sArgs, arguments.s, "sArg");
}

template <class Entry>
bool isRequired(const Entry& entry) {
  if constexpr (requires { entry.defaultValue; }) {
    if (entry.defaultValue) return false;
  }
  return entry.arity == Arity::ONE;
}

/// Throws BAD_ARGUMENTS if an argument that must be given by name was given by position.
void checkPositionalLimits(const OpDeclaration& op, const Arguments& arguments);

/// An ArgumentList that owns its values.
template <class T>
struct OwnedList {
  boost::container::small_vector<T, std::is_class_v<T> ? 1 : 8> values;
  uint64_t skipped = 0;
};

/// Arguments that own their values. Calls by name and typed calls build one, and a tape keeps one.
class OwnedArguments {
 public:
  OwnedArguments() = default;
  explicit OwnedArguments(const Arguments& arguments);
  // Without noexcept, a tape would copy its nodes each time that their vector grew.
  OwnedArguments(OwnedArguments&&) noexcept = default;
  OwnedArguments(const OwnedArguments&) = default;
  OwnedArguments& operator=(OwnedArguments&&) = default;
  OwnedArguments& operator=(const OwnedArguments&) = default;
  ~OwnedArguments() = default;

  /// Sets the values of the argument with this name. An integer may stand for a double or a bool, and a bool for an
  /// integer. Throws BAD_ARGUMENTS, with the op's name, if there is no such argument or it has been given already.
  template <class T>
  TND_API void setByName(const OpDeclaration& op, std::string_view name, List<T> values);

  /// Sets the argument at a position among those of kind T.
  template <class T>
  TND_API void set(size_t position, const T& value);
  template <class T>
  void set(size_t position, const std::optional<T>& value) {
    if (value) set<T>(position, *value);
  }
  template <class T>
  void set(size_t position, List<T> list) {
    for (const T& value : list) set<T>(position++, value);
  }

  /// Returns a view, which is valid until this changes.
  Arguments view() const {
    return {listOf<double>(), listOf<int64_t>(), listOf<bool>(), listOf<DataType>(), listOf<std::string>(), true};
  }

 private:
  template <class T>
  ArgumentList<T> listOf() const {
    const auto& [values, skipped] = std::get<OwnedList<T>>(lists_);
    return {std::span(values.data(), values.size()), skipped};
  }

  template <class Declared, class T>
  bool trySet(const OpDeclaration& op, const std::vector<OpArgument<Declared>>& declared, std::string_view name,
              List<T> values);

  std::tuple<OwnedList<double>, OwnedList<int64_t>, OwnedList<bool>, OwnedList<DataType>, OwnedList<std::string>>
      lists_;
};

/// Returns `positional` in a form that arguments can be added to by name. Throws as checkPositionalLimits does.
TND_API OwnedArguments startWith(const OpDeclaration& op, const Arguments& positional);

}  // namespace tandem::internal
