// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/reductions.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray all(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("all");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray any(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("any");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray argmax(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("argmax");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray argmin(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("argmin");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray count_nonzero(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("count_nonzero");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_logsumexp(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_logsumexp");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_max(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_max");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_mean(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_mean");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_min(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_min");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_norm1(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm1");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_norm2(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm2");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_prod(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_prod");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_stdev(const NDArray& x, List<int64_t> axes, bool keepDims, std::optional<double> correction, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_stdev");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  arguments.set<double>(0, correction);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_sum(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_sum");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_variance(const NDArray& x, List<int64_t> axes, bool keepDims, std::optional<double> correction,
    Out out) {
  static const DeclarableOp& op = builtInOp("reduce_variance");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  arguments.set<double>(0, correction);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops
