// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/copying.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray assign(const NDArray& x, const NDArray& y, Out out) {
  static const DeclarableOp& op = builtInOp("assign");
  return callForOne(out, op, {&x, &y});
}

NDArray cast(const NDArray& x, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("cast");
  return callForOne(out, op, {&x},
      {.d = {{dtype}}, .isTyped = true});
}

}  // namespace tandem::ops
