// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/norms.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray matrix_norm(const NDArray& a, const std::string& ord, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_norm");
  return callForOne(out, op, {&a},
      {.b = {{keepDims}}, .s = {{ord}}, .isTyped = true});
}

NDArray matrix_norm(const NDArray& a, double ord, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_norm");
  return callForOne(out, op, {&a},
      {.t = {{ord}}, .b = {{keepDims}}, .isTyped = true});
}

NDArray vector_norm(const NDArray& x, double ord, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("vector_norm");
  return callForOne(out, op, {&x},
      {.t = {{ord}}, .i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

}  // namespace tandem::ops
