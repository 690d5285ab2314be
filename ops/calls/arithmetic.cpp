// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/arithmetic.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray add(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("add");
  return callForNew(op, {&x, &y});
}

void add(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("add");
  callInto(out, op, {&x, &y});
}

NDArray clip(const NDArray& x, const NDArray& low, const NDArray& high, Out out) {
  static const DeclarableOp& op = builtInOp("clip");
  return callForOne(out, op, {&x, &low, &high});
}

NDArray clip_keep_dtype(const NDArray& x, const NDArray& low, const NDArray& high, Out out) {
  static const DeclarableOp& op = builtInOp("clip_keep_dtype");
  return callForOne(out, op, {&x, &low, &high});
}

NDArray clipbyvalue(const NDArray& x, double min, double max, Out out) {
  static const DeclarableOp& op = builtInOp("clipbyvalue");
  return callForOne(out, op, {&x},
      {.t = {{min, max}}, .isTyped = true});
}

NDArray copysign(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("copysign");
  return callForNew(op, {&x, &y});
}

void copysign(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("copysign");
  callInto(out, op, {&x, &y});
}

NDArray divide(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("divide");
  return callForNew(op, {&x, &y});
}

void divide(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("divide");
  callInto(out, op, {&x, &y});
}

NDArray floordiv(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("floordiv");
  return callForNew(op, {&x, &y});
}

void floordiv(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("floordiv");
  callInto(out, op, {&x, &y});
}

NDArray floordiv_ieee(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("floordiv_ieee");
  return callForNew(op, {&x, &y});
}

void floordiv_ieee(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("floordiv_ieee");
  callInto(out, op, {&x, &y});
}

NDArray floormod(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("floormod");
  return callForNew(op, {&x, &y});
}

void floormod(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("floormod");
  callInto(out, op, {&x, &y});
}

NDArray fmod(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("fmod");
  return callForNew(op, {&x, &y});
}

void fmod(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("fmod");
  callInto(out, op, {&x, &y});
}

NDArray maximum(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("maximum");
  return callForNew(op, {&x, &y});
}

void maximum(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("maximum");
  callInto(out, op, {&x, &y});
}

NDArray minimum(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("minimum");
  return callForNew(op, {&x, &y});
}

void minimum(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("minimum");
  callInto(out, op, {&x, &y});
}

NDArray multiply(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("multiply");
  return callForNew(op, {&x, &y});
}

void multiply(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("multiply");
  callInto(out, op, {&x, &y});
}

NDArray negative(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("negative");
  return callForNew(op, {&x});
}

void negative(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("negative");
  callInto(out, op, {&x});
}

NDArray nextafter(const NDArray& x, const NDArray& y, Out out) {
  static const DeclarableOp& op = builtInOp("nextafter");
  return callForOne(out, op, {&x, &y});
}

NDArray positive(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("positive");
  return callForNew(op, {&x});
}

void positive(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("positive");
  callInto(out, op, {&x});
}

NDArray pow(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("pow");
  return callForNew(op, {&x, &y});
}

void pow(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("pow");
  callInto(out, op, {&x, &y});
}

NDArray reciprocal(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("reciprocal");
  return callForNew(op, {&x});
}

void reciprocal(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("reciprocal");
  callInto(out, op, {&x});
}

NDArray sign(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sign");
  return callForNew(op, {&x});
}

void sign(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sign");
  callInto(out, op, {&x});
}

NDArray square(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("square");
  return callForNew(op, {&x});
}

void square(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("square");
  callInto(out, op, {&x});
}

NDArray subtract(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("subtract");
  return callForNew(op, {&x, &y});
}

void subtract(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("subtract");
  callInto(out, op, {&x, &y});
}

NDArray truncatediv(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("truncatediv");
  return callForNew(op, {&x, &y});
}

void truncatediv(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("truncatediv");
  callInto(out, op, {&x, &y});
}

}  // namespace tandem::ops
