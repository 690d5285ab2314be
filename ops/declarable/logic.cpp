// Comparisons, truth values and bits.
#include <tandem/ops/logic.h>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Bitwise.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/Logic.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

using Compare = NDArray (*)(const NDArray&, const NDArray&);

// Only uint64 with a signed integer promotes to a float, which would round them.
bool promotesExactly(const Context& call) {
  return !isFloat(call.promotedType()) || isFloat(call.input(0).dataType()) || isFloat(call.input(1).dataType());
}

// A negative number is below every uint64, and any other number can be compared as one.
NDArray compareSignedWithUnsigned(const Context& call, Compare compare) {
  const NDArray& x = call.input(0);
  const NDArray& y = call.input(1);
  const bool isXSigned = x.dataType() != DataType::UINT64;
  return ops::select(ops::less(isXSigned ? x : y, 0), isXSigned ? compare(-1, 0) : compare(0, -1),
                     compare(asType(x, DataType::UINT64), asType(y, DataType::UINT64)));
}

template <class Formula>
OpDeclaration comparison(const char* name, const std::string& symbol, Compare compare,
                         const std::vector<std::string>& aliases = {}) {
  return {
      .name = name,
      .aliases = aliases,
      .doc = "Whether x " + symbol + " y. Integers compare exactly, whatever their dtypes.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::WIDENED,
      .resultType = DataType::BOOL,
      .formula = formula<Formula>,
      .accepts = promotesExactly,
      .composite = [=](const Context& call) { return compareSignedWithUnsigned(call, compare); },
  };
}

// Complex numbers have no order.
template <class OfReal, class OfComplex>
OpDeclaration equality(const char* name, const std::string& symbol, Compare compare, const std::string& alias) {
  OpDeclaration op = comparison<OfReal>(name, symbol, compare, {alias});
  for (OpInput& input : op.inputs) input.types = kAnyOrComplex;
  op.formula = formulas<OfReal, OfComplex>;
  return op;
}

const KernelId& inversion(const Context& call) {
  return call.promotedType() == DataType::BOOL ? formula<math::LogicalNot>(call) : formula<math::BitwiseInvert>(call);
}

}  // namespace

void declareLogic(Declarations& family) {
  family.push_back(equality<math::Equal, math::ComplexEqual>("equals", "==", ops::equals, "equal"));
  family.push_back(equality<math::NotEqual, math::ComplexNotEqual>("not_equals", "!=", ops::not_equals, "not_equal"));
  family.push_back(comparison<math::Less>("less", "<", ops::less));
  family.push_back(comparison<math::LessEqual>("less_equal", "<=", ops::less_equal));
  family.push_back(comparison<math::Greater>("greater", ">", ops::greater));
  family.push_back(comparison<math::GreaterEqual>("greater_equal", ">=", ops::greater_equal));
  family.push_back({
      .name = "logical_and",
      .aliases = {"boolean_and"},
      .doc = "Whether neither x nor y is zero.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::WIDENED,
      .resultType = DataType::BOOL,
      .formula = formula<math::LogicalAnd>,
  });
  family.push_back({
      .name = "logical_or",
      .aliases = {"boolean_or"},
      .doc = "Whether x or y is not zero.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::WIDENED,
      .resultType = DataType::BOOL,
      .formula = formula<math::LogicalOr>,
  });
  family.push_back({
      .name = "logical_xor",
      .aliases = {"boolean_xor"},
      .doc = "Whether just one of x and y is zero.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::WIDENED,
      .resultType = DataType::BOOL,
      .formula = formula<math::LogicalXor>,
  });
  family.push_back({
      .name = "logical_not",
      .aliases = {"boolean_not"},
      .doc = "Whether x is zero.",
      .inputs = {{"x"}},
      .promotion = Promotion::WIDENED,
      .resultType = DataType::BOOL,
      .formula = formula<math::LogicalNot>,
  });
  family.push_back({
      .name = "isnan",
      .doc = "Whether x, or a part of it, is NaN.",
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .resultType = DataType::BOOL,
      .formula = formulas<math::IsNan, math::ComplexIsNan>,
  });
  family.push_back({
      .name = "isinf",
      .doc = "Whether x, or a part of it, is an infinity.",
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .resultType = DataType::BOOL,
      .formula = formulas<math::IsInf, math::ComplexIsInf>,
  });
  family.push_back({
      .name = "isfinite",
      .doc = "Whether x is neither NaN nor an infinity.",
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .resultType = DataType::BOOL,
      .formula = formulas<math::IsFinite, math::ComplexIsFinite>,
  });
  family.push_back({
      .name = "signbit",
      .doc = "Whether x's sign is negative, as that of -0 is.",
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .resultType = DataType::BOOL,
      .formula = formula<math::SignBit>,
  });
  family.push_back({
      .name = "bitwise_and",
      .doc = "The bits that both x and y have.",
      .inputs = {{"x", kIntegersAndBools}, {"y", kIntegersAndBools}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::BitwiseAnd>,
  });
  family.push_back({
      .name = "bitwise_or",
      .doc = "The bits that x or y has.",
      .inputs = {{"x", kIntegersAndBools}, {"y", kIntegersAndBools}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::BitwiseOr>,
  });
  family.push_back({
      .name = "bitwise_xor",
      .doc = "The bits in which x and y differ.",
      .inputs = {{"x", kIntegersAndBools}, {"y", kIntegersAndBools}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::BitwiseXor>,
  });
  family.push_back({
      .name = "bitwise_left_shift",
      .aliases = {"shift_bits"},
      .doc = "x shifted left by y bits. A count that is negative or too large shifts all of them out.",
      .inputs = {{"x", kIntegers}, {"y", kIntegers}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::ShiftLeft>,
  });
  family.push_back({
      .name = "bitwise_right_shift",
      .aliases = {"rshift_bits"},
      .doc = "x shifted right by y bits, keeping its sign.",
      .inputs = {{"x", kIntegers}, {"y", kIntegers}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::ShiftRight>,
  });
  family.push_back({
      .name = "bitwise_invert",
      .aliases = {"toggle_bits"},
      .doc = "x with every bit flipped. For a bool it is not x.",
      .inputs = {{"x", kIntegersAndBools}},
      .promotion = Promotion::COMMON,
      .formula = inversion,
  });
  family.push_back({
      .name = "select",
      .aliases = {"where"},
      .doc = "x where the condition is true, and otherwise y.",
      .inputs = {{"condition", {DataType::BOOL}, Arity::ONE, InputRole::UNPROMOTED},
                 {"x", kAnyOrComplex},
                 {"y", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Select>,
      .gradient = vjps(Keep::INDICES, {kNoVjp, TND_VJP(ops::select(v.call.input(0), v.dOut, 0)),
                                       TND_VJP(ops::select(v.call.input(0), 0, v.dOut))}),
  });
}

}  // namespace tandem::internal
