// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/activations.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray elu(const NDArray& x, double alpha, Out out) {
  static const DeclarableOp& op = builtInOp("elu");
  return callForOne(out, op, {&x},
      {.t = {{alpha}}, .isTyped = true});
}

NDArray gelu(const NDArray& x, bool tanhForm, Out out) {
  static const DeclarableOp& op = builtInOp("gelu");
  return callForOne(out, op, {&x},
      {.b = {{tanhForm}}, .isTyped = true});
}

NDArray glu(const NDArray& x, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("glu");
  return callForOne(out, op, {&x},
      {.i = {{axis}}, .isTyped = true});
}

NDArray hardsigmoid(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("hardsigmoid");
  return callForNew(op, {&x});
}

void hardsigmoid(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("hardsigmoid");
  callInto(out, op, {&x});
}

NDArray hardswish(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("hardswish");
  return callForNew(op, {&x});
}

void hardswish(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("hardswish");
  callInto(out, op, {&x});
}

NDArray hardtanh(const NDArray& x, double min, double max, Out out) {
  static const DeclarableOp& op = builtInOp("hardtanh");
  return callForOne(out, op, {&x},
      {.t = {{min, max}}, .isTyped = true});
}

NDArray layer_norm(const NDArray& x, const NDArray& gain, const std::optional<NDArray>& bias, List<int64_t> axes,
    double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("layer_norm");
  return callForOne(out, op, listOf(withOptional(op, {&x, &gain}, {&bias})),
      {.t = {{epsilon}}, .i = {axes}, .isTyped = true});
}

NDArray leaky_relu(const NDArray& x, double negativeSlope, Out out) {
  static const DeclarableOp& op = builtInOp("leaky_relu");
  return callForOne(out, op, {&x},
      {.t = {{negativeSlope}}, .isTyped = true});
}

NDArray log_sigmoid(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log_sigmoid");
  return callForNew(op, {&x});
}

void log_sigmoid(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_sigmoid");
  callInto(out, op, {&x});
}

NDArray log_softmax(const NDArray& x, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("log_softmax");
  return callForOne(out, op, {&x},
      {.i = {{axis}}, .isTyped = true});
}

NDArray mish(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("mish");
  return callForNew(op, {&x});
}

void mish(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("mish");
  callInto(out, op, {&x});
}

NDArray prelu(const NDArray& x, const NDArray& weight, Out out) {
  static const DeclarableOp& op = builtInOp("prelu");
  return callForOne(out, op, {&x, &weight});
}

NDArray relu(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("relu");
  return callForNew(op, {&x});
}

void relu(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("relu");
  callInto(out, op, {&x});
}

NDArray relu6(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("relu6");
  return callForOne(out, op, {&x});
}

NDArray rms_norm(const NDArray& x, const NDArray& gain, List<int64_t> axes, double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("rms_norm");
  return callForOne(out, op, {&x, &gain},
      {.t = {{epsilon}}, .i = {axes}, .isTyped = true});
}

NDArray selu(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("selu");
  return callForOne(out, op, {&x});
}

NDArray sigmoid(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sigmoid");
  return callForNew(op, {&x});
}

void sigmoid(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sigmoid");
  callInto(out, op, {&x});
}

NDArray silu(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("silu");
  return callForNew(op, {&x});
}

void silu(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("silu");
  callInto(out, op, {&x});
}

NDArray softmax(const NDArray& x, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("softmax");
  return callForOne(out, op, {&x},
      {.i = {{axis}}, .isTyped = true});
}

NDArray softplus(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("softplus");
  return callForNew(op, {&x});
}

void softplus(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("softplus");
  callInto(out, op, {&x});
}

NDArray softsign(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("softsign");
  return callForNew(op, {&x});
}

void softsign(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("softsign");
  callInto(out, op, {&x});
}

}  // namespace tandem::ops
