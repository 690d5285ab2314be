// Comparing arrays within a tolerance or as wholes, and rounding to decimals.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/reductions.h>

#include <charconv>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Tolerant.h"

namespace tandem::internal {
namespace {

using enum DataType;

// array_equal declares only equalNan.
struct Tolerance {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equalNan = false;
};

void writeCloseness(const Context& call, const NDArray& out) {
  const auto& [rtol, atol, equalNan] = call.args<Tolerance>();
  if (const DataType type = call.promotedType(); isComplex(type)) {
    const NDArray x = asType(call.input(0), type);
    const NDArray y = asType(call.input(1), type);
    const NDArray isClose = ((ops::abs(x - y) <= atol + rtol * ops::abs(y)) & ops::isfinite(y)) | (x == y);
    return castInto(out, equalNan ? isClose | (ops::isnan(x) & ops::isnan(y)) : isClose);
  }
  map(equalNan ? kernelId<math::IsCloseOrNan> : kernelId<math::IsClose>, call.promotedType(),
      {call.input(0), call.input(1), rtol, atol}, out);
}

OpDeclaration closenessOp(const char* name, const char* doc) {
  return {
      .name = name,
      .doc = doc,
      .inputs = {{"x", kFloatsOrComplex}, {"y", kFloatsOrComplex}},
      .tArgs = {argument("rtol", &Tolerance::rtol), argument("atol", &Tolerance::atol)},
      .bArgs = {argument("equalNan", &Tolerance::equalNan)},
      .promotion = Promotion::FLOAT,
      .convertsTypes = true,
  };
}

OpDeclaration isCloseOp() {
  OpDeclaration op = closenessOp("isclose",
                                 "Whether abs(x - y) is at most atol + rtol abs(y). An infinity is close only to "
                                 "itself, and a NaN only to another with equalNan.");
  op.inPlace = true;
  op.shape = [](Context& call) { call.declareOutput(call.broadcastShape(0, 2), BOOL); };
  op.kernel = intoOutput<writeCloseness>;
  return op;
}

OpDeclaration allCloseOp() {
  OpDeclaration op = closenessOp("allclose", "Whether isclose holds of all elements.");
  op.shape = [](Context& call) {
    call.broadcastShape(0, 2);
    call.declareOutput({}, BOOL);
  };
  op.resultType = BOOL;
  op.composite = [](const Context& call) {
    const auto& [rtol, atol, equalNan] = call.args<Tolerance>();
    return ops::all(ops::isclose(call.input(0), call.input(1), rtol, atol, equalNan));
  };
  return op;
}

OpDeclaration arrayEqualOp() {
  return {
      .name = "array_equal",
      .doc = "Whether x and y have the same shape and equal elements. With equalNan, NaNs equal each other.",
      .inputs = {{"x", kAnyOrComplex}, {"y", kAnyOrComplex}},
      .bArgs = {argument("equalNan", &Tolerance::equalNan)},
      .resultType = BOOL,
      .composite =
          [](const Context& call) {
            const NDArray& x = call.input(0);
            const NDArray& y = call.input(1);
            if (!x.isSameShape(y)) return zeros({}, BOOL);
            return ops::all(call.args<Tolerance>().equalNan ? (x == y) | (ops::isnan(x) & ops::isnan(y)) : x == y);
          },
  };
}

struct Around {
  int64_t decimals = 0;
};

// Returns the double that is nearest to a power of ten, which pow does not promise.
double powerOfTen(uint64_t exponent) {
  const std::string digits = text("1e", exponent);
  double power = math::kInfinity;
  std::from_chars(digits.data(), digits.data() + digits.size(), power);
  return power;
}

// Returns integers at the nearest multiple of 10^digits, with ties to an even multiple.
NDArray roundedIntegers(const NDArray& x, uint64_t digits) {
  const NDArray wide = asType(x, x.dataType() == UINT64 ? UINT64 : INT64);
  if (digits > (x.dataType() == UINT64 ? 19 : 18)) return zeros(x.shape(), x.dataType());
  const auto unit = static_cast<uint64_t>(powerOfTen(digits));
  const NDArray count = ops::floordiv(wide, unit);
  const NDArray rest = wide - count * unit;
  return ((count + (rest + (count & 1) > unit / 2)) * unit).cast(x.dataType());
}

void around(const Context& call) {
  const NDArray& x = call.input(0);
  const int64_t decimals = call.args<Around>().decimals;
  const uint64_t digits = decimals < 0 ? 0 - static_cast<uint64_t>(decimals) : decimals;
  if (isComplex(x.dataType())) {
    ops::complex(ops::around(realPartOf(x), decimals), ops::around(imagPartOf(x), decimals), call.output(0));
    return;
  }
  if (!isFloat(x.dataType()))
    return launchCopy(decimals >= 0 ? x : roundedIntegers(x, digits), x.dataType(), call.output(0));
  const double scale = powerOfTen(digits);
  const KernelId& formula = decimals >= 0 ? kernelId<math::RoundToFraction> : kernelId<math::RoundToMultiple>;
  if (scale < 1e38) return map(formula, x.dataType(), {x, scale}, call.output(0));
  writeAtomically(call, x.dataType(), [&](const NDArray& out) { map(formula, FLOAT64, {x, scale}, out); });
}

OpDeclaration aroundOp() {
  return {
      .name = "around",
      .doc =
          "x rounded to so many decimals, or for a negative number to tens, hundreds and so on, with ties to even. As "
          "in NumPy, floats are scaled first, and that rounds too. Integers are exact, and wrap.",
      .family = "Elementary functions",
      .accuracy = {1, 1, "That is from the rounded multiple of the scaled value."},
      .inputs = {{"x", kNumbersOrComplex}},
      .iArgs = {argument("decimals", &Around::decimals)},
      .promotion = Promotion::COMMON,
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareBroadcast,
      .kernel = around,
      .gradient = zeroGradient(),
  };
}

}  // namespace

void declareCloseness(Declarations& family) {
  family.push_back(isCloseOp());
  family.push_back(allCloseOp());
  family.push_back(arrayEqualOp());
  family.push_back(aroundOp());
}

}  // namespace tandem::internal
