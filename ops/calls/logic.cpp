// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/logic.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray allclose(const NDArray& x, const NDArray& y, double rtol, double atol, bool equalNan, Out out) {
  static const DeclarableOp& op = builtInOp("allclose");
  return callForOne(out, op, {&x, &y},
      {.t = {{rtol, atol}}, .b = {{equalNan}}, .isTyped = true});
}

NDArray array_equal(const NDArray& x, const NDArray& y, bool equalNan, Out out) {
  static const DeclarableOp& op = builtInOp("array_equal");
  return callForOne(out, op, {&x, &y},
      {.b = {{equalNan}}, .isTyped = true});
}

NDArray bitwise_and(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("bitwise_and");
  return callForNew(op, {&x, &y});
}

void bitwise_and(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_and");
  callInto(out, op, {&x, &y});
}

NDArray bitwise_invert(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("bitwise_invert");
  return callForNew(op, {&x});
}

void bitwise_invert(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_invert");
  callInto(out, op, {&x});
}

NDArray bitwise_left_shift(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("bitwise_left_shift");
  return callForNew(op, {&x, &y});
}

void bitwise_left_shift(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_left_shift");
  callInto(out, op, {&x, &y});
}

NDArray bitwise_or(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("bitwise_or");
  return callForNew(op, {&x, &y});
}

void bitwise_or(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_or");
  callInto(out, op, {&x, &y});
}

NDArray bitwise_right_shift(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("bitwise_right_shift");
  return callForNew(op, {&x, &y});
}

void bitwise_right_shift(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_right_shift");
  callInto(out, op, {&x, &y});
}

NDArray bitwise_xor(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("bitwise_xor");
  return callForNew(op, {&x, &y});
}

void bitwise_xor(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("bitwise_xor");
  callInto(out, op, {&x, &y});
}

NDArray equals(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("equals");
  return callForNew(op, {&x, &y});
}

void equals(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("equals");
  callInto(out, op, {&x, &y});
}

NDArray greater(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("greater");
  return callForNew(op, {&x, &y});
}

void greater(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("greater");
  callInto(out, op, {&x, &y});
}

NDArray greater_equal(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("greater_equal");
  return callForNew(op, {&x, &y});
}

void greater_equal(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("greater_equal");
  callInto(out, op, {&x, &y});
}

NDArray isclose(const NDArray& x, const NDArray& y, double rtol, double atol, bool equalNan, Out out) {
  static const DeclarableOp& op = builtInOp("isclose");
  return callForOne(out, op, {&x, &y},
      {.t = {{rtol, atol}}, .b = {{equalNan}}, .isTyped = true});
}

NDArray isfinite(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("isfinite");
  return callForNew(op, {&x});
}

void isfinite(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("isfinite");
  callInto(out, op, {&x});
}

NDArray isinf(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("isinf");
  return callForNew(op, {&x});
}

void isinf(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("isinf");
  callInto(out, op, {&x});
}

NDArray isnan(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("isnan");
  return callForNew(op, {&x});
}

void isnan(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("isnan");
  callInto(out, op, {&x});
}

NDArray less(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("less");
  return callForNew(op, {&x, &y});
}

void less(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("less");
  callInto(out, op, {&x, &y});
}

NDArray less_equal(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("less_equal");
  return callForNew(op, {&x, &y});
}

void less_equal(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("less_equal");
  callInto(out, op, {&x, &y});
}

NDArray logical_and(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("logical_and");
  return callForNew(op, {&x, &y});
}

void logical_and(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logical_and");
  callInto(out, op, {&x, &y});
}

NDArray logical_not(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("logical_not");
  return callForNew(op, {&x});
}

void logical_not(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logical_not");
  callInto(out, op, {&x});
}

NDArray logical_or(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("logical_or");
  return callForNew(op, {&x, &y});
}

void logical_or(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logical_or");
  callInto(out, op, {&x, &y});
}

NDArray logical_xor(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("logical_xor");
  return callForNew(op, {&x, &y});
}

void logical_xor(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logical_xor");
  callInto(out, op, {&x, &y});
}

NDArray not_equals(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("not_equals");
  return callForNew(op, {&x, &y});
}

void not_equals(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("not_equals");
  callInto(out, op, {&x, &y});
}

NDArray select(const NDArray& condition, const NDArray& x, const NDArray& y, Out out) {
  static const DeclarableOp& op = builtInOp("select");
  return callForOne(out, op, {&condition, &x, &y});
}

NDArray signbit(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("signbit");
  return callForNew(op, {&x});
}

void signbit(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("signbit");
  callInto(out, op, {&x});
}

}  // namespace tandem::ops
