// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/indexing.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray bincount(const NDArray& x, int64_t minLength, Out out) {
  static const DeclarableOp& op = builtInOp("bincount");
  return callForOne(out, op, {&x},
      {.i = {{minLength}}, .isTyped = true});
}

NDArray bincount(const NDArray& x, const NDArray& weights, int64_t minLength, Out out) {
  static const DeclarableOp& op = builtInOp("bincount");
  return callForOne(out, op, {&x, &weights},
      {.i = {{minLength}}, .isTyped = true});
}

NDArray boolean_mask(const NDArray& x, const NDArray& mask, Out out) {
  static const DeclarableOp& op = builtInOp("boolean_mask");
  return callForOne(out, op, {&x, &mask});
}

NDArray boolean_mask_assign(const NDArray& x, const NDArray& mask, const NDArray& values, Out out) {
  static const DeclarableOp& op = builtInOp("boolean_mask_assign");
  return callForOne(out, op, {&x, &mask, &values});
}

NDArray gather(const NDArray& x, const NDArray& indices, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("gather");
  return callForOne(out, op, {&x, &indices},
      {.i = {{axis}}, .isTyped = true});
}

NDArray gather_nd(const NDArray& x, const NDArray& indices, Out out) {
  static const DeclarableOp& op = builtInOp("gather_nd");
  return callForOne(out, op, {&x, &indices});
}

NDArray index(const NDArray& x, List<NDArray> indices, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("index");
  return callForOne(out, op, listOf(pointersTo(indices, {&x})),
      {.i = {{axis}}, .isTyped = true});
}

NDArray index_put(const NDArray& x, const NDArray& values, List<NDArray> indices, int64_t axis, bool accumulate,
    Out out) {
  static const DeclarableOp& op = builtInOp("index_put");
  return callForOne(out, op, listOf(pointersTo(indices, {&x, &values})),
      {.i = {{axis}}, .b = {{accumulate}}, .isTyped = true});
}

NDArray nonzero(const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("nonzero");
  return callForOne(out, op, {&x});
}

NDArray scatter_add(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out) {
  static const DeclarableOp& op = builtInOp("scatter_add");
  return callForOne(out, op, {&ref, &indices, &updates});
}

NDArray scatter_max(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out) {
  static const DeclarableOp& op = builtInOp("scatter_max");
  return callForOne(out, op, {&ref, &indices, &updates});
}

NDArray scatter_upd(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out) {
  static const DeclarableOp& op = builtInOp("scatter_upd");
  return callForOne(out, op, {&ref, &indices, &updates});
}

NDArray take_along_axis(const NDArray& x, const NDArray& indices, int64_t axis, Out out) {
  static const DeclarableOp& op = builtInOp("take_along_axis");
  return callForOne(out, op, {&x, &indices},
      {.i = {{axis}}, .isTyped = true});
}

NDArray unsorted_segment_sum(const NDArray& x, const NDArray& segments, int64_t count, Out out) {
  static const DeclarableOp& op = builtInOp("unsorted_segment_sum");
  return callForOne(out, op, {&x, &segments},
      {.i = {{count}}, .isTyped = true});
}

}  // namespace tandem::ops
