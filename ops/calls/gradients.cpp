// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/gradients.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

std::pair<NDArray, NDArray> add_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("add_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> divide_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("divide_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> maximum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("maximum_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> minimum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("minimum_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> pow_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("pow_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

NDArray reduce_logsumexp_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_logsumexp_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_max_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_max_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_mean_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_mean_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_min_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_min_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_norm1_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm1_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_norm2_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_norm2_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_prod_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_prod_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_stdev_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims,
    std::optional<double> correction, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_stdev_bp");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  arguments.set<double>(0, correction);
  return callForOne(out, op, {&x, &dOut}, arguments.view());
}

NDArray reduce_sum_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_sum_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray reduce_variance_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes, bool keepDims,
    std::optional<double> correction, Out out) {
  static const DeclarableOp& op = builtInOp("reduce_variance_bp");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  arguments.set<double>(0, correction);
  return callForOne(out, op, {&x, &dOut}, arguments.view());
}

NDArray softmax_bp(const NDArray& x, const NDArray& dOut, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("softmax_bp");
  return callForOne(out, op, {&x, &dOut},
      {.i = {{axis}}, .isTyped = true});
}

NDArray stop_gradient(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("stop_gradient");
  return callForOne(out, op, {&x});
}

std::pair<NDArray, NDArray> subtract_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx, Out dy) {
  static const DeclarableOp& op = builtInOp("subtract_bp");
  const auto results = callForAll({dx, dy}, op, {&x, &y, &dOut});
  return {results[0], results[1]};
}

}  // namespace tandem::ops
