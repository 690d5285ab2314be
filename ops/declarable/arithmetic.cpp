// Quotients and remainders, signs, and clipping.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/reductions.h>

#include <bit>
#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/Derivatives.h"
#include "ops/math/formulas/Quotients.h"
#include "ops/math/formulas/Signs.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

void checkDivisors(const Context& call) {
  const NDArray& y = call.input(1);
  if (isFloat(call.promotedType()) || call.input(0).isEmpty()) return;
  if (!(y.lengthOf() == 1 ? y : ops::all(y)).e<bool>()) fail(Status::BAD_INPUT, "an integer is divided by zero");
}

// Dividing many integers by one plain number pays for finding the multiplier that replaces the division.
bool needsDivisions(const Context& call) {
  const NDArray& y = call.input(1);
  const DataType type = call.promotedType();
  return isFloat(type) || type == DataType::UINT64 || call.input(0).lengthOf() < 512 || !y.isWeakScalar() ||
         y.e<double>() < 2;
}

template <bool kRemainder>
NDArray divideByMultiplying(const Context& call) {
  const auto divisor = call.input(1).e<int64_t>();
  const int64_t last = kRemainder ? divisor : 0;
  NDArray out = call.newOutput(0);
  if (const DataType bytes = call.promotedType(); sizeOf(bytes) == 1) {
    const int64_t magic = (65536 + divisor - 1) / divisor;
    const auto asByte = [&](int64_t half) -> int64_t {
      return bytes == DataType::INT8 && half > 127 ? half - 256 : half;
    };
    map<math::DivideBytes>(bytes, {call.input(0), asByte(magic % 256), asByte(magic / 256), last}, out);
    return out;
  }
  const int64_t shift = std::bit_width(static_cast<uint64_t>(divisor - 1)) - 1;
  const DataType type = promoteTypes(call.promotedType(), DataType::INT16);
  const int bits = 8 * sizeOf(type);
  const auto magic = static_cast<uint64_t>(((__uint128_t{1} << (bits + shift)) + divisor - 1) / divisor);
  const KernelId& division = bits == 16   ? kernelId<math::DivideInt16>
                             : bits == 32 ? kernelId<math::DivideInt32>
                                          : kernelId<math::DivideInt64>;
  map(division, type, {call.input(0), static_cast<int64_t>(magic << (64 - bits)) >> (64 - bits), shift, last}, out);
  return out;
}

// The exact quotient with its fraction dropped, which truncatediv would round first.
NDArray truncatedQuotient(const NDArray& x, const NDArray& y) {
  return ops::floordiv(ops::abs(x), ops::abs(y)) * ops::sign(x) * ops::sign(y);
}

// A complex sign moves only across its own direction.
void signBackward(const Context& call, Backward& grads) {
  const NDArray& x = call.input(0);
  if (!isComplex(x.dataType())) return grads.give(0, 0);
  const NDArray z = ops::sign(x);
  grads.give(0, z * ops::complex(0, ops::imag(ops::conj(z) * grads.dOut(0)) / oneIfZero(ops::abs(x))));
}

// The neighbours of a 16-bit float are not those of the float32 that it is computed in.
void nextAfter(const Context& call) {
  const DataType type = call.promotedType();
  const KernelId& step = type == DataType::FLOAT16    ? kernelId<math::NextFloat16>
                         : type == DataType::BFLOAT16 ? kernelId<math::NextBfloat16>
                                                      : kernelId<math::NextAfter>;
  map(step, type, {call.input(0), call.input(1)}, call.output(0));
}

// Returns a whole number, moved into the range of an integer dtype.
NDArray nearestInteger(double whole, DataType type) {
  const long double limited = std::clamp<long double>(whole, rangeOf(type).least, rangeOf(type).greatest);
  return limited < 0 ? NDArray(static_cast<int64_t>(limited)) : NDArray(static_cast<uint64_t>(limited));
}

// The op is declared with Promotion::WIDENED so that a bound may be out of range, but that does not widen its result.
DataType clipType(const Context& call) {
  TypePromoter promoter;
  for (int i = 0; i < 3; ++i) promoter.add(call.input(i));
  return promoter.result().value_or(call.promotedType());
}

// A plain number that is beyond the dtype's range on its own side limits nothing.
NDArray clipOperand(const Context& call, int index, DataType type) {
  const NDArray& operand = call.input(index);
  if (!weakScalarFits(operand, type) && index == (operand.e<double>() < 0 ? 1 : 2))
    return nearestInteger(operand.e<double>(), type);
  checkWeakScalarFits(operand, type);
  return operand;
}

void clip(const Context& call) {
  const DataType type = isFloat(clipType(call)) ? call.promotedType() : clipType(call);
  map<math::Clip>(type, {clipOperand(call, 0, type), clipOperand(call, 1, type), clipOperand(call, 2, type)},
                  call.output(0));
}

// The result is one of the three inputs. On a bound it counts as x.
template <int kInput>
NDArray clipVjp(const VjpArgs& v) {
  const NDArray isHigh = ops::greater(ops::maximum(v.x(), v.input(1)), v.input(2));
  if constexpr (kInput == 2) return ops::select(isHigh, v.dOut, 0);
  const NDArray isLow = ops::less(v.x(), v.input(1));
  const NDArray rest = ops::select(isHigh, 0, v.dOut);
  return kInput == 1 ? ops::select(isLow, rest, 0) : ops::select(isLow, 0, rest);
}

// With arrays for bounds, one pass finds all three gradients. A tape that records them must see ops instead.
void clipGradient(const Context& call, Backward& grads) {
  const VjpArgs v{call, grads.dOut(0)};
  const auto isNumber = [&](int input) { return call.input(input).isWeakScalar(); };
  if (!Tape::isRecording() && !v.dOut.isEmpty() && !grads.needs(1) && !grads.needs(2) &&
      sizeOf(v.dOut.dataType()) >= 4) {
    const NDArray dx = NDArrayFactory::empty(v.dOut.shape(), v.dOut.dataType(), call.input(0).ordering());
    map<math::ClipByX>(dx.dataType(), {call.input(0), call.input(1), call.input(2), v.dOut}, dx);
    return grads.give(0, dx);
  }
  if (Tape::isRecording() || v.dOut.isEmpty() || isNumber(0) || isNumber(1) || isNumber(2)) {
    constexpr Vjp kRules[] = {clipVjp<0>, clipVjp<1>, clipVjp<2>};
    for (int i = 0; i < 3; ++i) {
      if (grads.needs(i)) grads.give(i, kRules[i](v));
    }
    return;
  }
  const auto like = [&] { return NDArrayFactory::empty(v.dOut.shape(), v.dOut.dataType()); };
  const NDArray gradients[] = {like(), like(), like()};
  map(kernelId<math::ClipBp>, v.dOut.dataType(), {call.input(0), call.input(1), call.input(2), v.dOut}, gradients);
  for (int i = 0; i < 3; ++i) grads.give(i, gradients[i]);
}

OpDeclaration clipOp() {
  return {
      .name = "clip",
      .doc = "x limited to low and then to high.",
      .inputs = {{"x"}, {"low"}, {"high"}},
      .promotion = Promotion::WIDENED,
      .inPlace = true,
      .convertsTypes = true,
      .shape =
          [](Context& call) {
            for (int i = 0; i < 3; ++i) clipOperand(call, i, clipType(call));
            call.declareOutput(call.broadcastShape(0, 3), clipType(call));
          },
      .kernel = clip,
      .gradient = {clipGradient, Keep::INPUTS},
  };
}

// Returns x limited by one bound. Integers compare exactly with any number, which promotion would not ensure.
NDArray limitIntegers(const NDArray& x, const NDArray& bound, bool isLow) {
  const NDArray wanted = !isFloat(bound.dataType()) ? bound : isLow ? ops::ceil(bound) : ops::floor(bound);
  const NDArray limit = wanted.cast(x.dataType());
  const NDArray isClipped = ops::logical_or(isLow ? ops::less(x, bound) : ops::greater(x, bound), ops::isnan(wanted));
  if (ops::any(ops::logical_and(isClipped, ops::not_equals(limit, wanted))).e<bool>())
    fail(Status::BAD_INPUT, "the bound ", bound, " is out of range for ", x.dataType());
  return ops::select(isClipped, limit, x);
}

// Whether `clip` has nothing to round inwards or to refuse. An infinite number is no bound.
bool hasPlainBounds(const Context& call) {
  const DataType type = call.input(0).dataType();
  const auto isPlain = [&](const NDArray& bound, double absent) {
    if (!bound.isWeakScalar()) return bound.dataType() == type;
    return isFloat(bound.dataType()) ? bound.e<double>() == absent : weakScalarFits(bound, type);
  };
  return isFloat(type) ||
         (isInteger(type) && isPlain(call.input(1), -math::kInfinity) && isPlain(call.input(2), math::kInfinity));
}

// A plain number for x would take the dtype of the bounds, and its view does not.
void clipPlainly(const Context& call, const NDArray& out) {
  const DataType type = call.input(0).dataType();
  const auto rounded = [&](const NDArray& bound) {
    if (!bound.isWeakScalar()) return asType(bound, type);
    return isFloat(bound.dataType()) && !isFloat(type) ? nearestInteger(bound.e<double>(), type) : bound;
  };
  ops::clip(call.input(0).asReadOnly(), rounded(call.input(1)), rounded(call.input(2)), out);
}

NDArray clipKeepingDtype(const Context& call) {
  if (hasPlainBounds(call)) return intoNewOutput<clipPlainly>(call);

  const NDArray x = call.input(0).asReadOnly();
  const NDArray& low = call.input(1);
  const NDArray& high = call.input(2);

  NDArray result = limitIntegers(limitIntegers(x, low, true), high, false);
  if (ops::any(ops::logical_and(ops::less(result, low), ops::less_equal(low, high))).e<bool>())
    fail(Status::BAD_INPUT, "no integer is from ", low, " to ", high);
  return result;
}

OpDeclaration clipKeepDtypeOp() {
  return {
      .name = "clip_keep_dtype",
      .doc =
          "x limited to low and then to high, in its own dtype whatever theirs are. The bounds of integers and bools "
          "are rounded "
          "inwards. Throws if an integer would become a value that its dtype cannot hold.",
      .inputs = {{"x"}, {"low"}, {"high"}},
      .inPlace = true,
      .shape = [](Context& call) { call.declareOutput(call.broadcastShape(0, 3), call.input(0).dataType()); },
      .kernel = intoOutput<clipPlainly>,
      .accepts = hasPlainBounds,
      .composite = clipKeepingDtype,
  };
}

struct ClipByValue {
  double min = 0;
  double max = 0;
};

void declareClipByValue(Context& call) {
  const auto [min, max] = call.args<ClipByValue>();
  const DataType type = call.promotedType();
  if (!(min <= max)) fail(Status::BAD_PARAMS, "min ", min, " must not be above max ", max);
  if (!isFloat(type)) {
    if (std::ceil(min) > max) fail(Status::BAD_PARAMS, "no integer is from min ", min, " to max ", max);
    // A bound that is beyond the dtype's range on its own side limits nothing.
    if (min > rangeOf(type).least) checkArgumentFits(std::ceil(min), "min", type);
    if (max < rangeOf(type).greatest) checkArgumentFits(std::floor(max), "max", type);
  }
  call.declareOutput(call.input(0).shape(), type);
}

void clipByValue(const Context& call) {
  const auto [min, max] = call.args<ClipByValue>();
  const DataType type = call.promotedType();
  const NDArray low = isFloat(type) ? min : nearestInteger(std::ceil(min), type);
  const NDArray high = isFloat(type) ? max : nearestInteger(std::floor(max), type);
  map<math::Clip>(type, {call.input(0), low, high}, call.output(0));
}

OpDeclaration clipByValueOp() {
  return {
      .name = "clipbyvalue",
      .doc = "x limited to [min, max], in its own dtype. Throws if that range is empty.",
      .inputs = {{"x", kNumbers}},
      .tArgs = {argument("min", &ClipByValue::min).required(), argument("max", &ClipByValue::max).required()},
      .promotion = Promotion::COMMON,
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareClipByValue,
      .kernel = clipByValue,
      .gradient = oneStepVjps(Keep::ALL, {TND_VJP(ops::select(ops::equals(v.x(), v.z()), v.dOut, 0))}),
  };
}

}  // namespace

void declareArithmetic(Declarations& family) {
  family.push_back({
      .name = "floordiv",
      .aliases = {"floor_divide"},
      .doc = "The floor of the exact x / y, as in Python and NumPy. Throws if an integer is divided by 0.",
      .accuracy = {.note = "That holds while the quotient is below 2^22 in float32 and 2^51 in float64."},
      .inputs = {{"x", kNumbers}, {"y", kNumbers}},
      .promotion = Promotion::COMMON,
      .checkValues = checkDivisors,
      .formula = formula<math::FloorDivide>,
      .accepts = needsDivisions,
      .composite = divideByMultiplying<false>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "floordiv_ieee",
      .doc = "The same as floordiv, but the plain x / y where either is infinite, as the array API's floor_divide "
             "specifies. Throws if an integer is divided by 0.",
      .accuracy = {.note = "That holds while the quotient is below 2^22 in float32 and 2^51 in float64."},
      .inputs = {{"x", kNumbers}, {"y", kNumbers}},
      .promotion = Promotion::COMMON,
      .checkValues = checkDivisors,
      .formula = formula<math::FloorDivideIeee>,
      .accepts = needsDivisions,
      .composite = divideByMultiplying<false>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "floormod",
      .aliases = {"mod", "remainder"},
      .doc = "The remainder of floordiv, which has y's sign. Throws if an integer is divided by 0.",
      .inputs = {{"x", kNumbers}, {"y", kNumbers}},
      .promotion = Promotion::COMMON,
      .checkValues = checkDivisors,
      .formula = formula<math::FloorMod>,
      .accepts = needsDivisions,
      .composite = divideByMultiplying<true>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut), TND_VJP(v.chain(-ops::floordiv(v.x(), v.y())))}),
  });
  family.push_back({
      .name = "truncatediv",
      .doc = "x / y with its fraction dropped. Throws if an integer is divided by 0.",
      .accuracy = {.note = "That holds for the division, before the fraction is dropped."},
      .inputs = {{"x", kNumbers}, {"y", kNumbers}},
      .promotion = Promotion::COMMON,
      .checkValues = checkDivisors,
      .formula = formula<math::TruncateDivide>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "fmod",
      .doc = "The remainder that has x's sign. Throws if an integer is divided by 0.",
      .inputs = {{"x", kNumbers}, {"y", kNumbers}},
      .promotion = Promotion::COMMON,
      .checkValues = checkDivisors,
      .formula = formula<math::Fmod>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut), TND_VJP(v.chain(-truncatedQuotient(v.x(), v.y())))}),
  });
  family.push_back({
      .name = "negative",
      .aliases = {"neg"},
      .doc = "-x.",
      .inputs = {{"x", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Negative, math::ComplexNegative>,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(-v.dOut)}),
  });
  family.push_back({
      .name = "square",
      .doc = "x times x.",
      .accuracy = {.complex64 = 2, .complex128 = 2},
      .inputs = {{"x", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Square, math::ComplexSquare>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut * v.x() * 2)}),
  });
  family.push_back({
      .name = "reciprocal",
      .doc = "1 / x.",
      .accuracy = {.complex64 = 3, .complex128 = 3},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Reciprocal, math::ComplexReciprocal>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(-v.z()) * v.z())}),
  });
  family.push_back({
      .name = "sign",
      .doc = "-1, 0 or 1, or NaN for NaN. For a complex x other than 0 it is x / abs(x).",
      .accuracy = {.complex64 = 3, .complex128 = 3},
      .inputs = {{"x", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Sign, math::ComplexSign>,
      .gradient = {signBackward, Keep::INPUTS},
  });
  family.push_back({
      .name = "copysign",
      .doc = "The absolute value of x with the sign of y.",
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::CopySign>,
      .gradient = oneStepVjps(Keep::ALL, {TND_VJP(v.chain(ops::sign(v.x()) * ops::sign(v.z()))), zeroVjp}),
  });
  family.push_back({
      .name = "positive",
      .doc = "A copy of x.",
      .inputs = {{"x", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Copy>,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut)}),
  });
  family.push_back({
      .name = "nextafter",
      .doc = "The next value of the dtype after x, towards y.",
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareBroadcast,
      .kernel = nextAfter,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut), zeroVjp}),
  });
  family.push_back(clipOp());
  family.push_back(clipKeepDtypeOp());
  family.push_back(clipByValueOp());
}

}  // namespace tandem::internal
