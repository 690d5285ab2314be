// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/ordering.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray argsort(const NDArray& x, int64_t axis, bool descending, Out out) {
  static const DeclarableOp& op = builtInOp("argsort");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  arguments.set<bool>(0, descending);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray isin(const NDArray& x, const NDArray& values, bool invert, Out out) {
  static const DeclarableOp& op = builtInOp("isin");
  OwnedArguments arguments;
  arguments.set<bool>(0, invert);
  return callForOne(out, op, {&x, &values}, arguments.view());
}

NDArray quantile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  static const DeclarableOp& op = builtInOp("quantile");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axes);
  arguments.set<bool>(0, keepDims);
  return callForOne(out, op, {&x, &q}, arguments.view());
}

NDArray searchsorted(const NDArray& sorted, const NDArray& values, bool right, Out out) {
  static const DeclarableOp& op = builtInOp("searchsorted");
  OwnedArguments arguments;
  arguments.set<bool>(0, right);
  return callForOne(out, op, {&sorted, &values}, arguments.view());
}

NDArray sort(const NDArray& x, int64_t axis, bool descending, Out out) {
  static const DeclarableOp& op = builtInOp("sort");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, axis);
  arguments.set<bool>(0, descending);
  return callForOne(out, op, {&x}, arguments.view());
}

std::pair<NDArray, NDArray> top_k(const NDArray& x, int64_t k, int64_t axis, bool largest, Out values, Out indices) {
  static const DeclarableOp& op = builtInOp("top_k");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, k);
  arguments.set<int64_t>(1, axis);
  arguments.set<bool>(0, largest);
  const auto results = callForAll({values, indices}, op, {&x}, arguments.view());
  return {results[0], results[1]};
}

}  // namespace tandem::ops
