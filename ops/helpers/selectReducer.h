// Which reducer serves a reduction.
#pragma once

#include <tandem/array/selectors.h>

#include "ops/helpers/params/reduce.h"
#include "ops/math/reducers.h"

namespace tandem::internal {

/// The type that a reducer reads elements of dtype T as. A bool may be any byte.
template <class T>
using ElementOf = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

/// Calls `visit.template operator()<Reducer, T>()`, where T is the type that the input is converted to. It is one of a
/// few, so that the kernels are few. With kNarrow the extremes of small integers are found as they are, which fills a
/// CPU's vectors.
template <bool kNarrow, class Visitor>
auto selectReducer(ReduceOp op, DataType input, const Visitor& visit) {
  using enum DataType;
  const auto forFloats = [&]<template <class> class Reducer>() {
    return input == FLOAT64 || !isFloat(input) ? visit.template operator()<Reducer<double>, double>()
                                               : visit.template operator()<Reducer<float>, float>();
  };
  const auto forWide = [&]<template <class> class Reducer>() {
    if (isFloat(input)) return forFloats.template operator()<Reducer>();
    if (input == UINT64) return visit.template operator()<Reducer<uint64_t>, uint64_t>();
    if (input == INT64 || input == UINT32) return visit.template operator()<Reducer<int64_t>, int64_t>();
    return visit.template operator()<Reducer<int32_t>, int32_t>();
  };
  const auto forNarrow = [&]<template <class> class Reducer>() {
    if constexpr (kNarrow) {
      if (input == UINT8 || input == BOOL) return visit.template operator()<Reducer<uint8_t>, uint8_t>();
      if (input == INT8) return visit.template operator()<Reducer<int8_t>, int8_t>();
      if (input == INT16) return visit.template operator()<Reducer<int16_t>, int16_t>();
      if (input == UINT16) return visit.template operator()<Reducer<uint16_t>, uint16_t>();
    }
    return forWide.template operator()<Reducer>();
  };
  const auto forAny = [&]<template <class> class Reducer>() {
    return input == UINT8 || input == BOOL ? visit.template operator()<Reducer<uint8_t>, uint8_t>()
                                           : forNarrow.template operator()<Reducer>();
  };
  switch (op) {
    case ReduceOp::MAX:
      return forAny.template operator()<math::Greatest>();
    case ReduceOp::MIN:
      return forAny.template operator()<math::Least>();
    case ReduceOp::ARGMAX:
      return forNarrow.template operator()<math::ArgGreatest>();
    case ReduceOp::ARGMIN:
      return forNarrow.template operator()<math::ArgLeast>();
    case ReduceOp::REACH:
      return forWide.template operator()<math::Reach>();
    case ReduceOp::ANY:
      return visit.template operator()<math::Greatest<uint8_t>, bool>();
    case ReduceOp::ALL:
      return visit.template operator()<math::Least<uint8_t>, bool>();
    case ReduceOp::COUNT:
      return isFloat(input) ? forFloats.template operator()<math::CountNonzero>()
                            : visit.template operator()<math::CountNonzero<uint8_t>, bool>();
    case ReduceOp::PRODUCT:
      return isFloat(input) ? forFloats.template operator()<math::Product>()
                            : visit.template operator()<math::Plain<uint64_t, uint64_t, true>, uint64_t>();
    case ReduceOp::MEAN:
      return forFloats.template operator()<math::Mean>();
    case ReduceOp::NORM1:
      return forFloats.template operator()<math::Norm1>();
    case ReduceOp::NORM2:
      return forFloats.template operator()<math::Norm2>();
    case ReduceOp::VARIANCE:
      return forFloats.template operator()<math::Variance>();
    case ReduceOp::NANSUM:
      return forFloats.template operator()<math::SumOfNumbers>();
    case ReduceOp::NANMAX:
      return forFloats.template operator()<math::GreatestNumber>();
    case ReduceOp::NANMIN:
      return forFloats.template operator()<math::LeastNumber>();
    case ReduceOp::LOGSUMEXP:
      break;
  }
  return forFloats.template operator()<math::LogSumExp>();
}

}  // namespace tandem::internal
