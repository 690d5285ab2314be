// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/activations.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray gelu(const NDArray& x, bool tanhForm, Out out) {
  static const DeclarableOp& op = builtInOp("gelu");
  OwnedArguments arguments;
  arguments.set<bool>(0, tanhForm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray layer_norm(const NDArray& x, const NDArray& gain, const std::optional<NDArray>& bias, List<int64_t> axes,
    double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("layer_norm");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<double>(0, epsilon);
  return callForOne(out, op, listOf(withOptional({&x, &gain}, bias)), arguments.view());
}

NDArray log_sigmoid(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log_sigmoid");
  return callForNew(op, {&x});
}

const NDArray& log_sigmoid(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_sigmoid");
  return callInto(out, op, {&x});
}

NDArray log_softmax(const NDArray& x, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("log_softmax");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray relu(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("relu");
  return callForNew(op, {&x});
}

const NDArray& relu(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("relu");
  return callInto(out, op, {&x});
}

NDArray sigmoid(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("sigmoid");
  return callForNew(op, {&x});
}

const NDArray& sigmoid(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("sigmoid");
  return callInto(out, op, {&x});
}

NDArray silu(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("silu");
  return callForNew(op, {&x});
}

const NDArray& silu(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("silu");
  return callInto(out, op, {&x});
}

NDArray softmax(const NDArray& x, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("softmax");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray softplus(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("softplus");
  return callForNew(op, {&x});
}

const NDArray& softplus(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("softplus");
  return callInto(out, op, {&x});
}

}  // namespace tandem::ops
