// Comparisons, truth and bits.
#include <tandem/ops/logic.h>

#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/elementwise.h"

namespace tandem {
namespace internal {
namespace {

using enum Integers;

// Its formula's 0 or 1 is converted as it is stored.
OpDeclaration predicate(OpDeclaration op) {
  op.shape = [](Context& call) { call.declareOutput(call.broadcastShape(0, call.inputCount()), DataType::BOOL); };
  if (op.promotion == Promotion::COMMON) op.promotion = Promotion::WIDENED;
  return op;
}

enum Order : uint8_t { BELOW = 1, SAME = 2, ABOVE = 4 };

// `orders` are those of x to y that give true. A comparison with ABOVE but not BELOW is the formula with x and y
// exchanged.
template <class Formula>
OpDeclaration comparison(const char* name, const char* doc, int orders, List<const char*> aliases = {}) {
  return withHelper(
      predicate(elementwiseOp<Formula, COMPUTE>(name, {"x", "y"}, doc, {}, aliases)), [=](const Context& call) {
        const NDArray* x = &call.input(0);
        const NDArray* y = &call.input(1);
        // Only uint64 with a signed integer promotes to a float, which would round them.
        if (!isFloat(call.promotedType()) || isFloat(x->dataType()) || isFloat(y->dataType())) {
          if ((orders & (ABOVE | BELOW)) == ABOVE) std::swap(x, y);
          return mapArrays<Formula>(call, {x, y, &call.output(0)});
        }
        const bool exchanged = x->dataType() == DataType::UINT64;
        const NDArray answers =
            exchanged ? (orders & SAME) + (orders & BELOW) * ABOVE + (orders & ABOVE) / ABOVE : orders;
        apply<math::MixedOrder>(DataType::INT64, {exchanged ? *y : *x, exchanged ? *x : *y, answers}, call.output(0));
      });
}

OpDeclaration selectOp() {
  OpDeclaration op = elementwiseOp<math::Select, COMPUTE>(
      "select", {"condition", "x", "y"}, "x where the condition is true, and otherwise y.", {}, {"where"});
  op.inputs[0] = {"condition", {DataType::BOOL}, Arity::ONE, InputRole::UNPROMOTED};
  // A plain FormulaHelper would let a small call with a float condition past the checks.
  return withHelper(std::move(op), [](const Context& call) { formulaHelper<math::Select>()(call); });
}

OpDeclaration invertOp() {
  return withHelper(elementwiseOp<math::BitwiseInvert, ONLY>(
                        "bitwise_invert", {"x"}, "x with every bit flipped; for a bool, not x.", {}, {"toggle_bits"}),
                    [](const Context& call) {
                      (call.promotedType() == DataType::BOOL ? formulaHelper<math::LogicalNot>()
                                                             : formulaHelper<math::BitwiseInvert>())(call);
                    });
}

}  // namespace

std::vector<OpDeclaration> logicOps() {
  return {
      comparison<math::Equal>("equals", "x == y.", SAME, {"equal"}),
      comparison<math::NotEqual>("not_equals", "x != y.", BELOW | ABOVE, {"not_equal"}),
      comparison<math::Less>("less", "x < y.", BELOW),
      comparison<math::LessEqual>("less_equal", "x <= y.", BELOW | SAME),
      comparison<math::Less>("greater", "x > y.", ABOVE),
      comparison<math::LessEqual>("greater_equal", "x >= y.", ABOVE | SAME),
      predicate(elementwiseOp<math::LogicalAnd, COMPUTE>("logical_and", {"x", "y"}, "Whether neither x nor y is zero.",
                                                         {}, {"boolean_and"})),
      predicate(elementwiseOp<math::LogicalOr, COMPUTE>("logical_or", {"x", "y"}, "Whether x or y is not zero.", {},
                                                        {"boolean_or"})),
      predicate(elementwiseOp<math::LogicalXor, COMPUTE>("logical_xor", {"x", "y"},
                                                         "Whether just one of x and y is zero.", {}, {"boolean_xor"})),
      predicate(
          elementwiseOp<math::LogicalNot, COMPUTE>("logical_not", {"x"}, "Whether x is zero.", {}, {"boolean_not"})),
      predicate(elementwiseOp<math::IsNan>("isnan", {"x"}, "Whether x is NaN.")),
      predicate(elementwiseOp<math::IsInf>("isinf", {"x"}, "Whether x is an infinity.")),
      predicate(elementwiseOp<math::IsFinite>("isfinite", {"x"}, "Whether x is neither NaN nor an infinity.")),
      predicate(elementwiseOp<math::SignBit>("signbit", {"x"}, "Whether x's sign is negative, as that of -0 is.")),
      withPartials(selectOp(), Keep::INDICES,
                   {nullptr, TND_PARTIAL(ops::select(p.call.input(0), p.g, 0)),
                    TND_PARTIAL(ops::select(p.call.input(0), 0, p.g))}),
      elementwiseOp<math::BitwiseAnd, ONLY>("bitwise_and", {"x", "y"}, "The bits that both x and y have."),
      elementwiseOp<math::BitwiseOr, ONLY>("bitwise_or", {"x", "y"}, "The bits that x or y has."),
      elementwiseOp<math::BitwiseXor, ONLY>("bitwise_xor", {"x", "y"}, "The bits in which x and y differ."),
      invertOp(),
      elementwiseOp<math::ShiftLeft, ONLY_BUT_NOT_BOOL>(
          "bitwise_left_shift", {"x", "y"},
          "x shifted left by y bits. A count that is negative or too large shifts all of them out.", {},
          {"shift_bits"}),
      elementwiseOp<math::ShiftRight, ONLY_BUT_NOT_BOOL>(
          "bitwise_right_shift", {"x", "y"}, "x shifted right by y bits, keeping its sign.", {}, {"rshift_bits"}),
  };
}

}  // namespace internal

namespace ops {
TND_DEFINE_BINARY(equals, x, y);
TND_DEFINE_BINARY(not_equals, x, y);
TND_DEFINE_BINARY(less, x, y);
TND_DEFINE_BINARY(less_equal, x, y);
TND_DEFINE_BINARY(greater, x, y);
TND_DEFINE_BINARY(greater_equal, x, y);
TND_DEFINE_BINARY(logical_and, x, y);
TND_DEFINE_BINARY(logical_or, x, y);
TND_DEFINE_BINARY(logical_xor, x, y);
TND_DEFINE_BINARY(bitwise_and, x, y);
TND_DEFINE_BINARY(bitwise_or, x, y);
TND_DEFINE_BINARY(bitwise_xor, x, y);
TND_DEFINE_BINARY(bitwise_left_shift, x, y);
TND_DEFINE_BINARY(bitwise_right_shift, x, y);
TND_DEFINE_UNARY(logical_not);
TND_DEFINE_UNARY(isnan);
TND_DEFINE_UNARY(isinf);
TND_DEFINE_UNARY(isfinite);
TND_DEFINE_UNARY(signbit);
TND_DEFINE_UNARY(bitwise_invert);
TND_DEFINE_TERNARY(select, condition, x, y);
}  // namespace ops
}  // namespace tandem
