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

void abs(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("abs");
  callInto(out, op, {&x});
}

NDArray acos(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("acos");
  return callForNew(op, {&x});
}

void acos(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("acos");
  callInto(out, op, {&x});
}

NDArray acosh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("acosh");
  return callForNew(op, {&x});
}

void acosh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("acosh");
  callInto(out, op, {&x});
}

NDArray around(const NDArray& x, int64_t decimals, Out out) {
  static const DeclarableOp& op = builtInOp("around");
  return callForOne(out, op, {&x},
      {.i = {{decimals}}, .isTyped = true});
}

NDArray asin(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("asin");
  return callForNew(op, {&x});
}

void asin(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("asin");
  callInto(out, op, {&x});
}

NDArray asinh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("asinh");
  return callForNew(op, {&x});
}

void asinh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("asinh");
  callInto(out, op, {&x});
}

NDArray atan(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atan");
  return callForNew(op, {&x});
}

void atan(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atan");
  callInto(out, op, {&x});
}

NDArray atan2(const NDArray& y, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atan2");
  return callForNew(op, {&y, &x});
}

void atan2(const NDArray& y, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atan2");
  callInto(out, op, {&y, &x});
}

NDArray atanh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("atanh");
  return callForNew(op, {&x});
}

void atanh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("atanh");
  callInto(out, op, {&x});
}

NDArray cbrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cbrt");
  return callForNew(op, {&x});
}

void cbrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cbrt");
  callInto(out, op, {&x});
}

NDArray ceil(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("ceil");
  return callForNew(op, {&x});
}

void ceil(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ceil");
  callInto(out, op, {&x});
}

NDArray cos(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cos");
  return callForNew(op, {&x});
}

void cos(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cos");
  callInto(out, op, {&x});
}

NDArray cosh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("cosh");
  return callForNew(op, {&x});
}

void cosh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cosh");
  callInto(out, op, {&x});
}

NDArray exp(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("exp");
  return callForNew(op, {&x});
}

void exp(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("exp");
  callInto(out, op, {&x});
}

NDArray exp2(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("exp2");
  return callForNew(op, {&x});
}

void exp2(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("exp2");
  callInto(out, op, {&x});
}

NDArray expm1(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("expm1");
  return callForNew(op, {&x});
}

void expm1(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("expm1");
  callInto(out, op, {&x});
}

NDArray floor(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("floor");
  return callForNew(op, {&x});
}

void floor(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("floor");
  callInto(out, op, {&x});
}

NDArray hypot(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("hypot");
  return callForNew(op, {&x, &y});
}

void hypot(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("hypot");
  callInto(out, op, {&x, &y});
}

NDArray log(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log");
  return callForNew(op, {&x});
}

void log(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log");
  callInto(out, op, {&x});
}

NDArray log10(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log10");
  return callForNew(op, {&x});
}

void log10(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log10");
  callInto(out, op, {&x});
}

NDArray log1p(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log1p");
  return callForNew(op, {&x});
}

void log1p(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log1p");
  callInto(out, op, {&x});
}

NDArray log2(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log2");
  return callForNew(op, {&x});
}

void log2(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log2");
  callInto(out, op, {&x});
}

NDArray logaddexp(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("logaddexp");
  return callForNew(op, {&x, &y});
}

void logaddexp(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logaddexp");
  callInto(out, op, {&x, &y});
}

NDArray rint(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("rint");
  return callForNew(op, {&x});
}

void rint(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("rint");
  callInto(out, op, {&x});
}

NDArray round(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("round");
  return callForNew(op, {&x});
}

void round(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("round");
  callInto(out, op, {&x});
}

NDArray rsqrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("rsqrt");
  return callForNew(op, {&x});
}

void rsqrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("rsqrt");
  callInto(out, op, {&x});
}

NDArray sin(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sin");
  return callForNew(op, {&x});
}

void sin(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sin");
  callInto(out, op, {&x});
}

NDArray sinh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sinh");
  return callForNew(op, {&x});
}

void sinh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sinh");
  callInto(out, op, {&x});
}

NDArray sqrt(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sqrt");
  return callForNew(op, {&x});
}

void sqrt(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sqrt");
  callInto(out, op, {&x});
}

NDArray tan(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("tan");
  return callForNew(op, {&x});
}

void tan(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("tan");
  callInto(out, op, {&x});
}

NDArray tanh(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("tanh");
  return callForNew(op, {&x});
}

void tanh(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("tanh");
  callInto(out, op, {&x});
}

NDArray trunc(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("trunc");
  return callForNew(op, {&x});
}

void trunc(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("trunc");
  callInto(out, op, {&x});
}

}  // namespace tandem::ops
