// The lists of types that kernels are instantiated for, and the dtype in each list that serves a given dtype.
#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/selectors.h>

#include "array/typeTable.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// The floats that kernels compute in.
#define TND_COMPUTE_FLOAT_TYPES(F, ...) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
/// Every type that kernels compute in.
#define TND_COMPUTE_TYPES(F, ...) \
  TND_COMPUTE_FLOAT_TYPES(F, __VA_ARGS__) F(bool, __VA_ARGS__) TND_INTEGER_TYPES(F, __VA_ARGS__)
/// What sums and scans accumulate. Signed integers wrap to the same bits as unsigned ones.
#define TND_ACCUMULATED_TYPES(F, ...) TND_COMPUTE_FLOAT_TYPES(F, __VA_ARGS__) F(uint64_t, __VA_ARGS__)
/// For kernels that only move elements, and so need only their size.
#define TND_BITS_TYPES(F, ...) TND_WIDE_BITS_TYPES(F, __VA_ARGS__) F(uint8_t, __VA_ARGS__) F(uint16_t, __VA_ARGS__)
#define TND_WIDE_BITS_TYPES(F, ...) F(uint32_t, __VA_ARGS__) F(uint64_t, __VA_ARGS__)
/// What Tandem's own matrix products take.
#define TND_MATMUL_TYPES(F, ...) TND_COMPUTE_FLOAT_TYPES(F, __VA_ARGS__) TND_WIDE_BITS_TYPES(F, __VA_ARGS__)
/// What the solvers and decompositions take. It needs <complex>.
#define TND_LAPACK_TYPES(F, ...) TND_COMPUTE_FLOAT_TYPES(F, __VA_ARGS__) TND_COMPLEX_TYPES(F, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

namespace tandem::internal {

/// Returns the dtype in which kernels compute a result of `type`: float32 for a 16-bit float, and otherwise itself.
constexpr DataType computeTypeOf(DataType type) {
  return type == DataType::FLOAT16 || type == DataType::BFLOAT16 ? DataType::FLOAT32 : type;
}

/// The same for a float's C++ type.
template <class S>
using ComputeType = std::conditional_t<sizeof(S) == 2, float, S>;

/// Returns the member of TND_ACCUMULATED_TYPES in which values of `type` are added up.
inline DataType accumulatedTypeOf(DataType type) { return isFloat(type) ? computeTypeOf(type) : DataType::UINT64; }

/// Returns the unsigned integer dtype of the same size.
inline DataType bitsTypeOf(DataType type) {
  // No selector takes the last, so it is an error wherever it is not split into its parts first.
  constexpr DataType kByLog2Size[] = {DataType::UINT8, DataType::UINT16, DataType::UINT32, DataType::UINT64,
                                      DataType::COMPLEX128};
  return kByLog2Size[__builtin_ctz(rowOf(type).size)];
}

/// Returns the dtype in which the context's products, scans, sorts and row kernels read floats of `type`. A device's
/// kernels widen 16-bit floats as they read them, and the CPU's need them widened first.
inline DataType storageTypeOn(const LaunchContext& context, DataType type) {
  return context.isCpu() ? computeTypeOf(type) : type;
}

}  // namespace tandem::internal
