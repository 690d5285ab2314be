// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/matrices.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray cross(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("cross");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x, &y}, arguments.view());
}

NDArray diagonal(const NDArray& x, int64_t offset, Out out) {
  static const DeclarableOp& op = builtInOp("diagonal");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, offset);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray einsum(const std::string& equation, List<NDArray> operands, Out out) {
  static const DeclarableOp& op = builtInOp("einsum");
  OwnedArguments arguments;
  arguments.set<std::string>(0, equation);
  return callForOne(out, op, listOf(pointersTo(operands)), arguments.view());
}

NDArray matrix_power(const NDArray& a, int64_t n, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_power");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  return callForOne(out, op, {&a}, arguments.view());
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
  OwnedArguments arguments;
  arguments.set<int64_t>(0, offset);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray vecdot(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("vecdot");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x, &y}, arguments.view());
}

}  // namespace tandem::ops
