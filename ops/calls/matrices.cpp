// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/matrices.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray cross(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("cross");
  return callForOne(out, op, {&x, &y},
      {.i = {{axis}}, .isTyped = true});
}

NDArray diag(const NDArray& x, int64_t k, Out out) {
  static const DeclarableOp& op = builtInOp("diag");
  return callForOne(out, op, {&x},
      {.i = {{k}}, .isTyped = true});
}

NDArray diagonal(const NDArray& x, int64_t offset, Out out) {
  static const DeclarableOp& op = builtInOp("diagonal");
  return callForOne(out, op, {&x},
      {.i = {{offset}}, .isTyped = true});
}

NDArray dot(const NDArray& a, const NDArray& b, Out out) {
  static const DeclarableOp& op = builtInOp("dot");
  return callForOne(out, op, {&a, &b});
}

NDArray einsum(const std::string& equation, List<NDArray> operands, Out out) {
  static const DeclarableOp& op = builtInOp("einsum");
  return callForOne(out, op, listOf(pointersTo(operands)),
      {.s = {{equation}}, .isTyped = true});
}

NDArray kron(const NDArray& a, const NDArray& b, Out out) {
  static const DeclarableOp& op = builtInOp("kron");
  return callForOne(out, op, {&a, &b});
}

NDArray linear(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias,
    const std::optional<NDArray>& residual, const std::string& activation, Out out) {
  static const DeclarableOp& op = builtInOp("linear");
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias, &residual})),
      {.s = {{activation}}, .isTyped = true});
}

NDArray matrix_exp(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_exp");
  return callForOne(out, op, {&a});
}

NDArray matrix_power(const NDArray& a, int64_t n, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_power");
  return callForOne(out, op, {&a},
      {.i = {{n}}, .isTyped = true});
}

NDArray matrix_transpose(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_transpose");
  return callForOne(out, op, {&x});
}

NDArray outer(const NDArray& x, const NDArray& y, Out out) {
  static const DeclarableOp& op = builtInOp("outer");
  return callForOne(out, op, {&x, &y});
}

NDArray trace(const NDArray& x, int64_t offset, Out out) {
  static const DeclarableOp& op = builtInOp("trace");
  return callForOne(out, op, {&x},
      {.i = {{offset}}, .isTyped = true});
}

NDArray vecdot(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("vecdot");
  return callForOne(out, op, {&x, &y},
      {.i = {{axis}}, .isTyped = true});
}

}  // namespace tandem::ops
