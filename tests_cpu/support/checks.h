#pragma once

#include <gtest/gtest.h>
#include <tandem.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::testing {

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

inline constexpr DataType kAllTypes[] = {DataType::BOOL,   DataType::INT8,    DataType::INT16,    DataType::INT32,
                                         DataType::INT64,  DataType::UINT8,   DataType::UINT16,   DataType::UINT32,
                                         DataType::UINT64, DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32,
                                         DataType::FLOAT64};
inline constexpr DataType kFloatTypes[] = {DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32, DataType::FLOAT64};

inline bool isInexact(DataType type) { return isFloat(type) || isComplex(type); }
inline DataType partTypeOf(DataType type) {
  return type == DataType::COMPLEX64 ? DataType::FLOAT32 : type == DataType::COMPLEX128 ? DataType::FLOAT64 : type;
}
inline DataType complexTypeOf(DataType type) {
  return partTypeOf(type) == DataType::FLOAT64 ? DataType::COMPLEX128 : DataType::COMPLEX64;
}

/// A vector of these values.
template <Element T = double>
NDArray vectorOf(const std::vector<T>& values) {
  return NDArrayFactory::create<T>({std::ssize(values)}, values);
}

/// first, first + 1, ... in C order.
NDArray counting(const Shape& extents, DataType type = DataType::FLOAT64, int first = 0);

/// The distance of each element from the first, in C order.
std::vector<int64_t> offsetsOf(const NDArray& array);
/// The elements in C order, read through the strides by a plain loop. A long double holds any of them exactly.
/// A complex number counts as two: its real part, and its imaginary part.
std::vector<long double> elementsOf(const NDArray& array);
/// Writes the elements in the same way, converting each with tandem::convert.
void setElements(const NDArray& array, const std::vector<long double>& values);

/// Whether the values are the same, with NaN equal to NaN and -0 different from +0.
::testing::AssertionResult holds(const NDArray& array, const std::vector<long double>& values);
/// Whether each value is within a relative distance of the wanted one. The list repeats.
::testing::AssertionResult isNear(const NDArray& got, const std::vector<double>& wanted, double relative);
/// Whether the dtypes, shapes and values are the same.
::testing::AssertionResult identical(const NDArray& got, const NDArray& wanted);

/// Whether `action` throws an Error with this status, whose message contains `words`.
::testing::AssertionResult fails(Status status, std::string_view words, const std::function<void()>& action);
#define EXPECT_ERROR(status, words, ...) \
  EXPECT_TRUE(::tandem::testing::fails(::tandem::Status::status, words, [&] { std::ignore = (__VA_ARGS__, 0); }))

/// Runs `action` on each instruction set that this processor has, or with each of several thread counts.
void forEachSimdTarget(const std::function<void()>& action);
void forEachThreadCount(const std::function<void()>& action);

}  // namespace tandem::testing
