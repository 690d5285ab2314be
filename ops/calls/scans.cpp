// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/scans.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray cummax(const NDArray& x, std::optional<int64_t> axis, Out out) {
  static const DeclarableOp& op = builtInOp("cummax");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray cummin(const NDArray& x, std::optional<int64_t> axis, Out out) {
  static const DeclarableOp& op = builtInOp("cummin");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray cumprod(const NDArray& x, std::optional<int64_t> axis, bool exclusive, bool reverse, Out out) {
  static const DeclarableOp& op = builtInOp("cumprod");
  OwnedArguments arguments;
  arguments.set<int64_t>(2, axis);
  arguments.set<int64_t>(0, exclusive);
  arguments.set<int64_t>(1, reverse);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray cumsum(const NDArray& x, std::optional<int64_t> axis, bool exclusive, bool reverse, Out out) {
  static const DeclarableOp& op = builtInOp("cumsum");
  OwnedArguments arguments;
  arguments.set<int64_t>(2, axis);
  arguments.set<int64_t>(0, exclusive);
  arguments.set<int64_t>(1, reverse);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray diff(const NDArray& x, int64_t n, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("diff");
  return callForOne(out, op, {&x},
      {.i = {{n, axis}}, .isTyped = true});
}

}  // namespace tandem::ops
