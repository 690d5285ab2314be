// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/complexNumbers.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray angle(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("angle");
  return callForOne(out, op, {&x});
}

NDArray complex(const NDArray& real, const NDArray& imag, Out out) {
  static const DeclarableOp& op = builtInOp("complex");
  return callForOne(out, op, {&real, &imag});
}

NDArray conj(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("conj");
  return callForNew(op, {&x});
}

void conj(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("conj");
  callInto(out, op, {&x});
}

NDArray imag(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("imag");
  return callForOne(out, op, {&x});
}

NDArray real(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("real");
  return callForOne(out, op, {&x});
}

}  // namespace tandem::ops
