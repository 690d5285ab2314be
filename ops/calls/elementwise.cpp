// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/elementwise.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray abs(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("abs");
  return callForNew(op, {&x});
}

const NDArray& abs(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("abs");
  return callInto(out, op, {&x});
}

NDArray acos(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("acos");
  return callForNew(op, {&x});
}

const NDArray& acos(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("acos");
  return callInto(out, op, {&x});
}

NDArray acosh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("acosh");
  return callForNew(op, {&x});
}

const NDArray& acosh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("acosh");
  return callInto(out, op, {&x});
}

NDArray asin(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("asin");
  return callForNew(op, {&x});
}

const NDArray& asin(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("asin");
  return callInto(out, op, {&x});
}

NDArray asinh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("asinh");
  return callForNew(op, {&x});
}

const NDArray& asinh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("asinh");
  return callInto(out, op, {&x});
}

NDArray atan(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atan");
  return callForNew(op, {&x});
}

const NDArray& atan(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atan");
  return callInto(out, op, {&x});
}

NDArray atan2(const NDArray& y, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atan2");
  return callForNew(op, {&y, &x});
}

const NDArray& atan2(const NDArray& y, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atan2");
  return callInto(out, op, {&y, &x});
}

NDArray atanh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atanh");
  return callForNew(op, {&x});
}

const NDArray& atanh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atanh");
  return callInto(out, op, {&x});
}

NDArray cbrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cbrt");
  return callForNew(op, {&x});
}

const NDArray& cbrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cbrt");
  return callInto(out, op, {&x});
}

NDArray ceil(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("ceil");
  return callForNew(op, {&x});
}

const NDArray& ceil(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ceil");
  return callInto(out, op, {&x});
}

NDArray cos(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cos");
  return callForNew(op, {&x});
}

const NDArray& cos(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cos");
  return callInto(out, op, {&x});
}

NDArray cosh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cosh");
  return callForNew(op, {&x});
}

const NDArray& cosh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cosh");
  return callInto(out, op, {&x});
}

NDArray exp(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("exp");
  return callForNew(op, {&x});
}

const NDArray& exp(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("exp");
  return callInto(out, op, {&x});
}

NDArray exp2(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("exp2");
  return callForNew(op, {&x});
}

const NDArray& exp2(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("exp2");
  return callInto(out, op, {&x});
}

NDArray expm1(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("expm1");
  return callForNew(op, {&x});
}

const NDArray& expm1(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("expm1");
  return callInto(out, op, {&x});
}

NDArray floor(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("floor");
  return callForNew(op, {&x});
}

const NDArray& floor(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("floor");
  return callInto(out, op, {&x});
}

NDArray hypot(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("hypot");
  return callForNew(op, {&x, &y});
}

const NDArray& hypot(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("hypot");
  return callInto(out, op, {&x, &y});
}

NDArray log(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log");
  return callForNew(op, {&x});
}

const NDArray& log(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log");
  return callInto(out, op, {&x});
}

NDArray log10(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log10");
  return callForNew(op, {&x});
}

const NDArray& log10(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log10");
  return callInto(out, op, {&x});
}

NDArray log1p(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log1p");
  return callForNew(op, {&x});
}

const NDArray& log1p(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log1p");
  return callInto(out, op, {&x});
}

NDArray log2(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log2");
  return callForNew(op, {&x});
}

const NDArray& log2(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log2");
  return callInto(out, op, {&x});
}

NDArray logaddexp(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("logaddexp");
  return callForNew(op, {&x, &y});
}

const NDArray& logaddexp(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logaddexp");
  return callInto(out, op, {&x, &y});
}

NDArray rint(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("rint");
  return callForNew(op, {&x});
}

const NDArray& rint(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("rint");
  return callInto(out, op, {&x});
}

NDArray round(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("round");
  return callForNew(op, {&x});
}

const NDArray& round(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("round");
  return callInto(out, op, {&x});
}

NDArray rsqrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("rsqrt");
  return callForNew(op, {&x});
}

const NDArray& rsqrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("rsqrt");
  return callInto(out, op, {&x});
}

NDArray sin(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sin");
  return callForNew(op, {&x});
}

const NDArray& sin(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sin");
  return callInto(out, op, {&x});
}

NDArray sinh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sinh");
  return callForNew(op, {&x});
}

const NDArray& sinh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sinh");
  return callInto(out, op, {&x});
}

NDArray sqrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sqrt");
  return callForNew(op, {&x});
}

const NDArray& sqrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sqrt");
  return callInto(out, op, {&x});
}

NDArray tan(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("tan");
  return callForNew(op, {&x});
}

const NDArray& tan(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("tan");
  return callInto(out, op, {&x});
}

NDArray tanh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("tanh");
  return callForNew(op, {&x});
}

const NDArray& tanh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("tanh");
  return callInto(out, op, {&x});
}

NDArray trunc(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("trunc");
  return callForNew(op, {&x});
}

const NDArray& trunc(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("trunc");
  return callInto(out, op, {&x});
}

}  // namespace tandem::ops
