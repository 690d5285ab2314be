// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/joining.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray concat(List<NDArray> arrays, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("concat");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, listOf(pointersTo(arrays)), arguments.view());
}

NDArray pad(const NDArray& x, List<int64_t> widths, const std::string& mode, const std::optional<NDArray>& value,
    Out out) {
  static const DeclarableOp& op = builtInOp("pad");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, widths);
  arguments.set<std::string>(0, mode);
  return callForOne(out, op, listOf(withOptional({&x}, value)), arguments.view());
}

NDArray repeat(const NDArray& x, const NDArray& counts, std::optional<int64_t> axis, Out out) {
  static const DeclarableOp& op = builtInOp("repeat");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, {&x, &counts}, arguments.view());
}

NDArray stack(List<NDArray> arrays, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("stack");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForOne(out, op, listOf(pointersTo(arrays)), arguments.view());
}

NDArray tile(const NDArray& x, List<int64_t> counts, Out out) {
  static const DeclarableOp& op = builtInOp("tile");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, counts);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops
