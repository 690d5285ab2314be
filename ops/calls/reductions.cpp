// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/reductions.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray all(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("all");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray any(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("any");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray argmax(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("argmax");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray argmin(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("argmin");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray count_nonzero(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("count_nonzero");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_logsumexp(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_logsumexp");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_max(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_max");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_mean(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_mean");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_min(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_min");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_norm1(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm1");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_norm2(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm2");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray reduce_prod(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_prod");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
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
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x}, arguments.view());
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
