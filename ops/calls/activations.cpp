// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/activations.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray gelu(const NDArray& x, bool tanhForm, Out out) {
  static const DeclarableOp& op = builtInOp("gelu");
  return callForOne(out, op, {&x},
      {.b = {{tanhForm}}, .isTyped = true});
}

NDArray layer_norm(const NDArray& x, const NDArray& gain, const std::optional<NDArray>& bias, List<int64_t> axes,
    double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("layer_norm");
  return callForOne(out, op, listOf(withOptional(op, {&x, &gain}, {&bias})),
      {.t = {{epsilon}}, .i = {axes}, .isTyped = true});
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

NDArray relu(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("relu");
  return callForNew(op, {&x});
}

void relu(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("relu");
  callInto(out, op, {&x});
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

}  // namespace tandem::ops
