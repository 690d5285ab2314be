// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/creation.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray eye(int64_t rows, std::optional<int64_t> columns, int64_t k, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("eye");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, rows);
  arguments.set<int64_t>(1, columns);
  arguments.set<int64_t>(2, k);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {}, arguments.view());
}

NDArray fill(List<int64_t> shape, const NDArray& value, std::optional<DataType> dtype, Out out) {
  static const DeclarableOp& op = builtInOp("fill");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, shape);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&value}, arguments.view());
}

std::vector<NDArray> meshgrid(List<NDArray> vectors, bool cartesian) {
  static const DeclarableOp& op = builtInOp("meshgrid");
  return callForAll({}, op, listOf(pointersTo(vectors)),
      {.i = {{cartesian}}, .isTyped = true});
}

NDArray onehot(const NDArray& indices, int64_t depth, int64_t axis, double on, double off, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("onehot");
  return callForOne(out, op, {&indices},
      {.t = {{on, off}}, .i = {{depth, axis}}, .d = {{dtype}}, .isTyped = true});
}

NDArray ones_as(const NDArray& x, std::optional<DataType> dtype, Out out) {
  static const DeclarableOp& op = builtInOp("ones_as");
  OwnedArguments arguments;
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray tril(const NDArray& x, int64_t k, Out out) {
  static const DeclarableOp& op = builtInOp("tril");
  return callForOne(out, op, {&x},
      {.i = {{k}}, .isTyped = true});
}

NDArray triu(const NDArray& x, int64_t k, Out out) {
  static const DeclarableOp& op = builtInOp("triu");
  return callForOne(out, op, {&x},
      {.i = {{k}}, .isTyped = true});
}

NDArray zeros_as(const NDArray& x, std::optional<DataType> dtype, Out out) {
  static const DeclarableOp& op = builtInOp("zeros_as");
  OwnedArguments arguments;
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops
