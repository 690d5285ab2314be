// The arguments of an op: how they are declared, and how a caller gives them by name.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include "../array/DataType.h"
#include "../array/shape.h"

namespace tandem {

/// How many values an input or an argument takes.
enum class Arity : uint8_t { ONE, OPTIONAL, ANY };

/// A member of an op's argument struct that names an axis. A negative one counts from the end.
struct Axis {
  constexpr Axis(int64_t axis = 0) : value(axis) {}
  constexpr operator int64_t() const { return value; }

  /// Returns the axis as a number from 0 to rank - 1. Throws BAD_PARAMS if it is out of range.
  int of(int rank) const { return shape::normalizeAxis(value, rank); }

  int64_t value;
};

/// A member of an op's argument struct that names any number of axes.
struct Axes : List<int64_t> {
  constexpr Axes() = default;
  constexpr explicit Axes(List<int64_t> axes) : List(axes) {}
};

namespace detail {

inline constexpr size_t kMaxArgumentBytes = 128;

/// The type of an op's argument struct.
struct ArgumentStruct {
  const std::type_info& type;
  void (*construct)(void* memory);
};

/// The member of that struct in which an argument is stored.
template <class T>
struct ArgumentMember {
  const ArgumentStruct* owner = nullptr;
  size_t offset = 0;
  void (*store)(void* member, List<T> values) = nullptr;
  bool isAxis = false;
  /// It is a bool that callers give as an iArg of 0 or 1.
  bool isFlag = false;
};

}  // namespace detail

/// One argument of an op. Write `{"factor", 2.0}` to read it by position, or use argument() to read it from a struct.
template <class T>
struct OpArgument {
  std::string name;
  /// A default makes the argument optional.
  std::optional<T> defaultValue{};
  Arity arity = Arity::ONE;
  /// How many of its values a caller may give by position. More must be given by name.
  size_t positionalLimit = SIZE_MAX;
  detail::ArgumentMember<T> member{};
  /// The only values that a text may have, if there are any.
  std::vector<std::string> choices{};
  /// The most values of a list that has a limit, and otherwise 0. A registered op has an entry for each of its
  /// positions: the list's own, and then optional ones of the same name.
  size_t maxCount = 0;

  /// Returns this argument without a default, so that callers must give it.
  OpArgument required() && {
    defaultValue.reset();
    if (maxCount > 0) arity = Arity::ONE;
    return std::move(*this);
  }
  /// Returns this List with a limit on its length. It then takes that many positions, so other arguments may follow it.
  OpArgument upTo(size_t count) && {
    arity = Arity::OPTIONAL;
    maxCount = count;
    return std::move(*this);
  }
  /// Returns this text argument with choices. Any other text is then refused, and Java gets an enum.
  OpArgument oneOf(std::vector<std::string> texts) && {
    choices = std::move(texts);
    return std::move(*this);
  }
  /// Returns this argument with a positionalLimit. Use it where libnd4j reads the same position differently.
  OpArgument byNameOnly(size_t limit = 0) && {
    positionalLimit = limit;
    return std::move(*this);
  }
};

// GCC 12 leaves a symbol undefined if it first needs these defaults inside a declaration's braces.
static_assert(
    std::is_nothrow_default_constructible_v<std::tuple<OpArgument<double>, OpArgument<int64_t>, OpArgument<bool>,
                                                       OpArgument<DataType>, OpArgument<std::string>>>);

namespace detail {

template <class Value, Arity kCount, bool kNamesAxes = false>
struct MemberTraitsBase {
  using Type = Value;
  static constexpr Arity kArity = kCount;
  static constexpr bool kIsAxis = kNamesAxes;
};
template <class Member>
struct MemberTraits : MemberTraitsBase<Member, Arity::ONE> {};
template <>
struct MemberTraits<Axis> : MemberTraitsBase<int64_t, Arity::ONE, true> {};
template <>
struct MemberTraits<Axes> : MemberTraitsBase<int64_t, Arity::ANY, true> {};
template <>
struct MemberTraits<std::string_view> : MemberTraitsBase<std::string, Arity::ONE> {};
template <class T>
struct MemberTraits<List<T>> : MemberTraitsBase<T, Arity::ANY> {};
template <class T>
struct MemberTraits<std::optional<T>>
    : MemberTraitsBase<typename MemberTraits<T>::Type, Arity::OPTIONAL, MemberTraits<T>::kIsAxis> {};

template <class Struct>
inline constexpr ArgumentStruct kArgumentStruct{typeid(Struct), [](void* memory) { new (memory) Struct; }};

template <class T, class Struct, class Member>
OpArgument<T> argumentAs(std::string&& name, Member Struct::* member) {
  static_assert(sizeof(Struct) <= kMaxArgumentBytes && std::is_trivially_destructible_v<Struct>,
                "an argument struct holds only numbers, dtypes, string_views, and optionals and Lists of them");
  using Traits = MemberTraits<Member>;
  const auto store = [](void* target, List<T> values) {
    if constexpr (Traits::kArity == Arity::ANY) {
      *static_cast<Member*>(target) = Member(values);
    } else {
      *static_cast<Member*>(target) = Member(values[0]);
    }
  };
  const Struct defaults{};
  const auto offset = reinterpret_cast<const char*>(&(defaults.*member)) - reinterpret_cast<const char*>(&defaults);
  OpArgument<T> result{.name = std::move(name), .arity = Traits::kArity};
  result.member = {&kArgumentStruct<Struct>, static_cast<size_t>(offset), store, Traits::kIsAxis,
                   std::is_same_v<Member, bool> && std::is_same_v<T, int64_t>};
  if constexpr (Traits::kArity == Arity::ONE) result.defaultValue = T(defaults.*member);
  return result;
}

}  // namespace detail

/// Returns the declaration of an argument that is decoded into a member of a struct, for Context::args.
///
/// The member is a double, int64_t, bool, DataType, std::string_view or Axis, whose initialiser is the default; or a
/// std::optional of one; or a List or Axes, which takes any number of values. All of an op's arguments share one
/// struct.
template <class Struct, class Member>
auto argument(std::string name, Member Struct::* member) {
  return detail::argumentAs<typename detail::MemberTraits<Member>::Type>(std::move(name), member);
}

/// Returns the declaration of an iArg that must be 0 or 1, and is decoded into a bool.
template <class Struct>
OpArgument<int64_t> flagArgument(std::string name, bool Struct::* member) {
  return detail::argumentAs<int64_t>(std::move(name), member);
}

/// An argument that a caller gives by name: `{"axis", 1}`, `{"axes", {0, 2}}` or `{"mode", "reflect"}`.
struct NamedArgument {
  template <std::integral T>
  NamedArgument(std::string key, T value) : name(std::move(key)) {
    if constexpr (std::is_same_v<T, bool>) {
      values = value;
    } else {
      values = std::vector<int64_t>{static_cast<int64_t>(value)};
    }
  }
  template <std::floating_point T>
  NamedArgument(std::string key, T value) : name(std::move(key)), values(std::vector<double>{value}) {}
  template <std::same_as<std::vector<double>> T>
  NamedArgument(std::string key, T list) : name(std::move(key)), values(std::move(list)) {}
  NamedArgument(std::string key, std::initializer_list<int64_t> list)
      : name(std::move(key)), values(std::vector(list)) {}
  NamedArgument(std::string key, std::vector<int64_t> list) : name(std::move(key)), values(std::move(list)) {}
  NamedArgument(std::string key, DataType type) : name(std::move(key)), values(type) {}
  NamedArgument(std::string key, std::string text) : name(std::move(key)), values(std::move(text)) {}

  std::string name;
  std::variant<std::vector<double>, std::vector<int64_t>, bool, DataType, std::string> values;
};

}  // namespace tandem
