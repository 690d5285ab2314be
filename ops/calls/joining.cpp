// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/joining.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray concat(List<NDArray> arrays, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("concat");
  return callForOne(out, op, listOf(pointersTo(arrays)),
      {.i = {{axis}}, .isTyped = true});
}

NDArray hstack(List<NDArray> arrays, Out out) {
  static const DeclarableOp& op = builtInOp("hstack");
  return callForOne(out, op, listOf(pointersTo(arrays)));
}

NDArray pad(const NDArray& x, List<int64_t> widths, const std::string& mode, const std::optional<NDArray>& value,
    Out out) {
  static const DeclarableOp& op = builtInOp("pad");
  return callForOne(out, op, listOf(withOptional(op, {&x}, {&value})),
      {.i = {widths}, .s = {{mode}}, .isTyped = true});
}

NDArray repeat(const NDArray& x, const NDArray& counts, std::optional<int64_t> axis, Out out) {
  static const DeclarableOp& op = builtInOp("repeat");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x, &counts}, arguments.view());
}

NDArray stack(List<NDArray> arrays, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("stack");
  return callForOne(out, op, listOf(pointersTo(arrays)),
      {.i = {{axis}}, .isTyped = true});
}

NDArray tile(const NDArray& x, List<int64_t> counts, Out out) {
  static const DeclarableOp& op = builtInOp("tile");
  return callForOne(out, op, {&x},
      {.i = {counts}, .isTyped = true});
}

NDArray vstack(List<NDArray> arrays, Out out) {
  static const DeclarableOp& op = builtInOp("vstack");
  return callForOne(out, op, listOf(pointersTo(arrays)));
}

}  // namespace tandem::ops
