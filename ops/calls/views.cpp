// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/views.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray broadcast_to(const NDArray& x, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("broadcast_to");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, shape);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray expand_dims(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("expand_dims");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray permute(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("permute");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reshape(const NDArray& x, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("reshape");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, shape);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reverse(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("reverse");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray slice(const NDArray& x, List<int64_t> ranges, Out out) {
  static const DeclarableOp& op = builtInOp("slice");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, ranges);
  return callForOne(out, op, {&x}, arguments.view());
}

std::vector<NDArray> split(const NDArray& x, int64_t count, int64_t axis, List<int64_t> sizes) {
  static const DeclarableOp& op = builtInOp("split");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, count);
  arguments.set<int64_t>(1, axis);
  arguments.set<int64_t>(2, sizes);
  return callForAll({}, op, {&x}, arguments.view());
}

NDArray squeeze(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("squeeze");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray transpose(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("transpose");
  return callForOne(out, op, {&x});
}

std::vector<NDArray> unstack(const NDArray& x, int64_t axis) {
  static const DeclarableOp& op = builtInOp("unstack");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  return callForAll({}, op, {&x}, arguments.view());
}

}  // namespace tandem::ops
