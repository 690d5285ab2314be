// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/views.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray broadcast_to(const NDArray& x, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("broadcast_to");
  return callForOne(out, op, {&x},
      {.i = {shape}, .isTyped = true});
}

NDArray expand_dims(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("expand_dims");
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray permute(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("permute");
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray reshape(const NDArray& x, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("reshape");
  return callForOne(out, op, {&x},
      {.i = {shape}, .isTyped = true});
}

NDArray reverse(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("reverse");
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray slice(const NDArray& x, List<int64_t> ranges, Out out) {
  static const DeclarableOp& op = builtInOp("slice");
  return callForOne(out, op, {&x},
      {.i = {ranges}, .isTyped = true});
}

NDArray sliding_window_view(const NDArray& x, int64_t size, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("sliding_window_view");
  return callForOne(out, op, {&x},
      {.i = {{size, axis}}, .isTyped = true});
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
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray swapaxes(const NDArray& x, int64_t first, int64_t second, Out out) {
  static const DeclarableOp& op = builtInOp("swapaxes");
  return callForOne(out, op, {&x},
      {.i = {{first, second}}, .isTyped = true});
}

NDArray transpose(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("transpose");
  return callForOne(out, op, {&x});
}

std::vector<NDArray> unstack(const NDArray& x, int64_t axis) {
  static const DeclarableOp& op = builtInOp("unstack");
  return callForAll({}, op, {&x},
      {.i = {{axis}}, .isTyped = true});
}

}  // namespace tandem::ops
