#pragma once

#include "array/fail.h"
#include "array/layout.h"
#include "array/parts.h"
#include "ops/declarable/families.h"
#include "ops/helpers/KernelId.h"
#include "ops/helpers/typeLists.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

// What the declarations of several families share.

inline constexpr DataTypeSet kAnyType = TND_TYPE_SET(TND_ALL_TYPES);
inline constexpr DataTypeSet kNumbers = TND_TYPE_SET(TND_NUMERIC_TYPES);
inline constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);
inline constexpr DataTypeSet kIntegers = TND_TYPE_SET(TND_INTEGER_TYPES);
inline constexpr DataTypeSet kIntegersAndBools{DataType::BOOL,   DataType::INT8,   DataType::INT16,
                                               DataType::INT32,  DataType::INT64,  DataType::UINT8,
                                               DataType::UINT16, DataType::UINT32, DataType::UINT64};

// The sets above have only real types.
inline constexpr DataTypeSet kComplex{DataType::COMPLEX64, DataType::COMPLEX128};
inline constexpr DataTypeSet kAnyOrComplex = kAnyType.with(kComplex);
inline constexpr DataTypeSet kNumbersOrComplex = kNumbers.with(kComplex);
inline constexpr DataTypeSet kFloatsOrComplex = kFloats.with(kComplex);

/// The value of OpDeclaration::formula for an op that has one formula for real numbers and one for complex ones.
template <class OfReal, class OfComplex>
const KernelId& formulas(const Context& call) {
  return isComplex(call.promotedType()) ? kernelId<OfComplex> : kernelId<OfReal>;
}

inline constexpr std::string_view kUlpOfAbsoluteSum = "The ulp is that of the sum of the terms' absolute values.";
inline constexpr Accuracy kProductAccuracy{
    1, 1, "That is for each term of a sum, in ulps of the sum of their absolute values."};
inline constexpr Accuracy kResidualAccuracy{
    8, 8, "That bounds the residual, relative to the norms of its terms and multiplied by the matrix's longer side."};

/// The shape function of an op whose result has the shape and dtype of its first input.
inline void declareLikeInput(Context& call) { call.declareOutput(call.input(0).shape(), call.input(0).dataType()); }

/// The shape function of an op whose inputs broadcast, and whose result has their promoted dtype.
inline void declareBroadcast(Context& call) {
  call.declareOutput(call.broadcastShape(0, call.inputCount()), call.promotedType());
}

/// A composite's result is copied to the caller's output. An op that is little more than a copy itself avoids that with
/// one function as both its kernel and its composite. It must write `out`, of any strides, after its last allocation.
using Writer = void(const Context& call, const NDArray& out);

template <Writer kWrite>
void intoOutput(const Context& call) {
  kWrite(call, call.output(0));
}

template <Writer kWrite>
NDArray intoNewOutput(const Context& call) {
  NDArray out = call.newOutput(0);
  kWrite(call, out);
  return out;
}

/// Returns the dtype of sums and products: bools and small integers widen to 64 bits.
inline DataType sumTypeOf(DataType type) {
  if (isInexact(type)) return type;
  return rowOf(type).kind == TypeKind::UNSIGNED ? DataType::UINT64 : DataType::INT64;
}

/// Returns the dtype of means: integers and bools give float64.
inline DataType floatTypeOf(DataType type) { return isInexact(type) ? type : DataType::FLOAT64; }

/// Returns the dtype of norms and variances, which are real.
inline DataType realFloatTypeOf(DataType type) { return partTypeOf(floatTypeOf(type)); }

/// Throws if one of these axes has no elements.
inline void checkHasElements(const NDArray& x, AxisSet axes) {
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    if (axes[axis] && x.sizeAt(axis) == 0)
      fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " has no elements");
  }
}

}  // namespace tandem::internal
