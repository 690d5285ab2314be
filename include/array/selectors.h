#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "DataType.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of declarations
// A type list is a macro that applies F to each of its types. Pass one by name to the macros below.
#define TND_FLOAT_TYPES(F, ...) \
  F(::tandem::float16, __VA_ARGS__) F(::tandem::bfloat16, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define TND_INDEXING_TYPES(F, ...) F(int32_t, __VA_ARGS__) F(int64_t, __VA_ARGS__)
// clang-format off
#define TND_INTEGER_TYPES(F, ...) \
  F(int8_t, __VA_ARGS__) F(int16_t, __VA_ARGS__) TND_INDEXING_TYPES(F, __VA_ARGS__) \
  F(uint8_t, __VA_ARGS__) F(uint16_t, __VA_ARGS__) F(uint32_t, __VA_ARGS__) F(uint64_t, __VA_ARGS__)
// clang-format on
#define TND_NUMERIC_TYPES(F, ...) TND_INTEGER_TYPES(F, __VA_ARGS__) TND_FLOAT_TYPES(F, __VA_ARGS__)
#define TND_ALL_TYPES(F, ...) F(bool, __VA_ARGS__) TND_NUMERIC_TYPES(F, __VA_ARGS__)
// The lists above have only real types. These three need <complex>, which <tandem.h> includes.
#define TND_COMPLEX_TYPES(F, ...) F(::std::complex<float>, __VA_ARGS__) F(::std::complex<double>, __VA_ARGS__)
#define TND_FLOAT_AND_COMPLEX_TYPES(F, ...) TND_FLOAT_TYPES(F, __VA_ARGS__) TND_COMPLEX_TYPES(F, __VA_ARGS__)
#define TND_ALL_AND_COMPLEX_TYPES(F, ...) TND_ALL_TYPES(F, __VA_ARGS__) TND_COMPLEX_TYPES(F, __VA_ARGS__)

/// The DataTypeSet of a type list: `TND_TYPE_SET(TND_FLOAT_TYPES)`.
#define TND_TYPE_SET(TYPES) ::tandem::DataTypeSet(TND_DETAIL_LIST(TYPES){})

/// Calls `FUNCTION<T> ARGUMENTS` with the T of `type` and returns its result. Throws if TYPES lacks the type.
#define TND_BUILD_SINGLE_SELECTOR(type, FUNCTION, ARGUMENTS, TYPES) \
  ::tandem::detail::selectType(TND_DETAIL_LIST(TYPES){}, type,      \
                               [&]<class TndT>(std::type_identity<TndT>) { return FUNCTION<TndT> ARGUMENTS; })

/// Calls `FUNCTION<X, Y> ARGUMENTS`. It instantiates every pair, so prefer to promote and select on one type.
#define TND_BUILD_DOUBLE_SELECTOR(xType, yType, FUNCTION, ARGUMENTS, X_TYPES, Y_TYPES)                                 \
  ::tandem::detail::selectType(TND_DETAIL_LIST(X_TYPES){}, xType, [&]<class TndX>(std::type_identity<TndX>) {          \
    return ::tandem::detail::selectType(TND_DETAIL_LIST(Y_TYPES){}, yType, [&]<class TndY>(std::type_identity<TndY>) { \
      return FUNCTION<TndX, TndY> ARGUMENTS;                                                                           \
    });                                                                                                                \
  })

/// Instantiates a template for each type: `TND_BUILD_SINGLE_TEMPLATE(template void f, (int n), TND_FLOAT_TYPES);`
#define TND_BUILD_SINGLE_TEMPLATE(DECLARATION, SIGNATURE, TYPES) \
  TYPES(TND_DETAIL_INSTANTIATE, DECLARATION, SIGNATURE) static_assert(true)

#define TND_DETAIL_INSTANTIATE(T, DECLARATION, SIGNATURE) DECLARATION<T> SIGNATURE;
#define TND_DETAIL_APPEND(T, ...) , T
#define TND_DETAIL_LIST(TYPES) ::tandem::detail::TypeList<void TYPES(TND_DETAIL_APPEND, )>
// NOLINTEND(bugprone-macro-parentheses)

namespace tandem {

namespace detail {
// The first entry is a placeholder that lets the macros put a comma before each type.
template <class Placeholder, class... Types>
struct TypeList {};
}  // namespace detail

/// The dtypes that an op's input allows.
class DataTypeSet {
 public:
  constexpr DataTypeSet(std::initializer_list<DataType> types) {
    for (const DataType type : types) mask_ |= bit(type);
  }
  template <class... Types>
  constexpr explicit DataTypeSet(detail::TypeList<void, Types...> /*list*/) : DataTypeSet({dataTypeOf<Types>...}) {}

  /// Returns whether the set holds the dtype.
  constexpr bool contains(DataType type) const { return (mask_ & bit(type)) != 0; }
  /// Returns these dtypes and the others.
  constexpr DataTypeSet with(DataTypeSet others) const {
    others.mask_ |= mask_;
    return others;
  }
  /// Returns the dtypes that are not in `others`.
  constexpr DataTypeSet without(DataTypeSet others) const {
    others.mask_ = mask_ & ~others.mask_;
    return others;
  }

 private:
  static constexpr uint64_t bit(DataType type) {
    return static_cast<uint32_t>(type) < 64 ? uint64_t{1} << static_cast<uint32_t>(type) : 0;
  }

  uint64_t mask_ = 0;
};

namespace detail {

[[noreturn]] TND_API void failToSelect(DataType type, DataTypeSet allowed);

template <class Visitor, class First, class... Rest>
auto selectType(TypeList<void, First, Rest...> list, DataType type, const Visitor& visit) {
  if (!DataTypeSet(list).contains(type)) failToSelect(type, DataTypeSet(list));
  if constexpr (sizeof...(Rest) > 0) {
    if (type != dataTypeOf<First>) return selectType(TypeList<void, Rest...>{}, type, visit);
  }
  return visit(std::type_identity<First>{});
}

}  // namespace detail
}  // namespace tandem
