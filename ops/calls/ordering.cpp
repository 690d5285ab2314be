// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/ordering.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray argsort(const NDArray& x, int64_t axis, bool descending, Out out) {
  static const DeclarableOp& op = builtInOp("argsort");
  return callForOne(out, op, {&x},
      {.i = {{axis}}, .b = {{descending}}, .isTyped = true});
}

NDArray isin(const NDArray& x, const NDArray& values, bool invert, Out out) {
  static const DeclarableOp& op = builtInOp("isin");
  return callForOne(out, op, {&x, &values},
      {.b = {{invert}}, .isTyped = true});
}

NDArray median(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("median");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanmedian(const NDArray& x, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanmedian");
  return callForOne(out, op, {&x},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanpercentile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanpercentile");
  return callForOne(out, op, {&x, &q},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray nanquantile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("nanquantile");
  return callForOne(out, op, {&x, &q},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray percentile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("percentile");
  return callForOne(out, op, {&x, &q},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray quantile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("quantile");
  return callForOne(out, op, {&x, &q},
      {.i = {axes}, .b = {{keepDims}}, .isTyped = true});
}

NDArray searchsorted(const NDArray& sorted, const NDArray& values, bool right, Out out) {
  static const DeclarableOp& op = builtInOp("searchsorted");
  return callForOne(out, op, {&sorted, &values},
      {.b = {{right}}, .isTyped = true});
}

NDArray sort(const NDArray& x, int64_t axis, bool descending, Out out) {
  static const DeclarableOp& op = builtInOp("sort");
  return callForOne(out, op, {&x},
      {.i = {{axis}}, .b = {{descending}}, .isTyped = true});
}

std::pair<NDArray, NDArray> top_k(const NDArray& x, int64_t k, int64_t axis, bool largest, Out values, Out indices) {
  static const DeclarableOp& op = builtInOp("top_k");
  const auto results = callForAll({values, indices}, op, {&x},
      {.i = {{k, axis}}, .b = {{largest}}, .isTyped = true});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> unique_counts(const NDArray& x, bool equalNan, Out values, Out counts) {
  static const DeclarableOp& op = builtInOp("unique_counts");
  const auto results = callForAll({values, counts}, op, {&x},
      {.b = {{equalNan}}, .isTyped = true});
  return {results[0], results[1]};
}

NDArray unique_values(const NDArray& x, bool equalNan, Out out) {
  static const DeclarableOp& op = builtInOp("unique_values");
  return callForOne(out, op, {&x},
      {.b = {{equalNan}}, .isTyped = true});
}

}  // namespace tandem::ops
