// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/norms.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray matrix_norm(const NDArray& a, const std::string& ord, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_norm");
  OwnedArguments arguments;
  arguments.set<std::string>(0, ord);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&a}, arguments.view());
}

NDArray matrix_norm(const NDArray& a, double ord, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_norm");
  OwnedArguments arguments;
  arguments.set<double>(0, ord);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&a}, arguments.view());
}

NDArray vector_norm(const NDArray& x, double ord, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("vector_norm");
  OwnedArguments arguments;
  arguments.set<double>(0, ord);
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops
