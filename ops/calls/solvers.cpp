// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/solvers.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray cholesky(const NDArray& a, bool upper, Out out) {
  static const DeclarableOp& op = builtInOp("cholesky");
  return callForOne(out, op, {&a},
      {.b = {{upper}}, .isTyped = true});
}

std::pair<NDArray, NDArray> lu(const NDArray& a, Out factors, Out order) {
  static const DeclarableOp& op = builtInOp("lu");
  const auto results = callForAll({factors, order}, op, {&a});
  return {results[0], results[1]};
}

NDArray matrix_determinant(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_determinant");
  return callForOne(out, op, {&a});
}

NDArray matrix_inverse(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_inverse");
  return callForOne(out, op, {&a});
}

std::pair<NDArray, NDArray> slogdet(const NDArray& a, Out sign, Out logarithm) {
  static const DeclarableOp& op = builtInOp("slogdet");
  const auto results = callForAll({sign, logarithm}, op, {&a});
  return {results[0], results[1]};
}

NDArray solve(const NDArray& a, const NDArray& b, bool adjoint, Out out) {
  static const DeclarableOp& op = builtInOp("solve");
  return callForOne(out, op, {&a, &b},
      {.b = {{adjoint}}, .isTyped = true});
}

NDArray triangular_solve(const NDArray& a, const NDArray& b, bool lower, bool adjoint, bool unitDiagonal, Out out) {
  static const DeclarableOp& op = builtInOp("triangular_solve");
  return callForOne(out, op, {&a, &b},
      {.b = {{lower, adjoint, unitDiagonal}}, .isTyped = true});
}

}  // namespace tandem::ops
