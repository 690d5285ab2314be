// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/copying.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray assign(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("assign");
  return callForNew(op, {&x, &y});
}

const NDArray& assign(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("assign");
  return callInto(out, op, {&x, &y});
}

NDArray cast(const NDArray& x, DataType dtype) {
  static const DeclarableOp& op = builtInOp("cast");
  return callForNew(op, {&x},
      {.d = {{dtype}}, .isTyped = true});
}

const NDArray& cast(const NDArray& x, DataType dtype, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("cast");
  return callInto(out, op, {&x},
      {.d = {{dtype}}, .isTyped = true});
}

}  // namespace tandem::ops
