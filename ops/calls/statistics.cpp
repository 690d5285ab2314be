// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/statistics.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray cdist(const NDArray& a, const NDArray& b, double p, Out out) {
  static const DeclarableOp& op = builtInOp("cdist");
  return callForOne(out, op, {&a, &b},
      {.t = {{p}}, .isTyped = true});
}

NDArray corrcoef(const NDArray& x, bool rowvar, Out out) {
  static const DeclarableOp& op = builtInOp("corrcoef");
  return callForOne(out, op, {&x},
      {.b = {{rowvar}}, .isTyped = true});
}

NDArray cov(const NDArray& x, bool rowvar, double correction, Out out) {
  static const DeclarableOp& op = builtInOp("cov");
  return callForOne(out, op, {&x},
      {.t = {{correction}}, .b = {{rowvar}}, .isTyped = true});
}

NDArray histogram(const NDArray& x, const NDArray& edges, const std::optional<NDArray>& weights, bool density,
    Out out) {
  static const DeclarableOp& op = builtInOp("histogram");
  return callForOne(out, op, listOf(withOptional(op, {&x, &edges}, {&weights})),
      {.b = {{density}}, .isTyped = true});
}

NDArray histogram_bin_edges(const NDArray& x, int64_t bins, std::optional<double> low, std::optional<double> high,
    Out out) {
  static const DeclarableOp& op = builtInOp("histogram_bin_edges");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, bins);
  arguments.set<double>(0, low);
  arguments.set<double>(1, high);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray interp(const NDArray& x, const NDArray& xp, const NDArray& fp, std::optional<double> left,
    std::optional<double> right, Out out) {
  static const DeclarableOp& op = builtInOp("interp");
  OwnedArguments arguments;
  arguments.set<double>(0, left);
  arguments.set<double>(1, right);
  return callForOne(out, op, {&x, &xp, &fp}, arguments.view());
}

NDArray nan_to_num(const NDArray& x, double nan, std::optional<double> posinf, std::optional<double> neginf, Out out) {
  static const DeclarableOp& op = builtInOp("nan_to_num");
  OwnedArguments arguments;
  arguments.set<double>(0, nan);
  arguments.set<double>(1, posinf);
  arguments.set<double>(2, neginf);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray nanargmax(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanargmax");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanargmin(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanargmin");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanmax(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanmax");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanmean(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanmean");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanmin(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanmin");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanprod(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanprod");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanstd(const NDArray& x, List<int64_t> axes, bool keepDims, double correction, Out out) {
  static const DeclarableOp& op = builtInOp("nanstd");
  return callForOne(out, op, {&x},
      {.t = {{correction}}, .i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nansum(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nansum");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanvar(const NDArray& x, List<int64_t> axes, bool keepDims, double correction, Out out) {
  static const DeclarableOp& op = builtInOp("nanvar");
  return callForOne(out, op, {&x},
      {.t = {{correction}}, .i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

}  // namespace tandem::ops
