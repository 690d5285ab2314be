// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/decompositions.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

std::pair<NDArray, NDArray> eig(const NDArray& a, Out values, Out vectors) {
  static const DeclarableOp& op = builtInOp("eig");
  const auto results = callForAll({values, vectors}, op, {&a});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> eigh(const NDArray& a, Out values, Out vectors) {
  static const DeclarableOp& op = builtInOp("eigh");
  const auto results = callForAll({values, vectors}, op, {&a});
  return {results[0], results[1]};
}

NDArray eigvals(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("eigvals");
  return callForOne(out, op, {&a});
}

NDArray eigvalsh(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("eigvalsh");
  return callForOne(out, op, {&a});
}

NDArray lstsq(const NDArray& a, const NDArray& b, double l2, std::optional<double> rtol, Out out) {
  static const DeclarableOp& op = builtInOp("lstsq");
  OwnedArguments arguments;
  arguments.set<double>(0, l2);
  arguments.set<double>(1, rtol);
  return callForOne(out, op, {&a, &b}, arguments.view());
}

NDArray matrix_rank(const NDArray& a, const std::optional<NDArray>& rtol, Out out) {
  static const DeclarableOp& op = builtInOp("matrix_rank");
  return callForOne(out, op, listOf(withOptional(op, {&a}, {&rtol})));
}

NDArray pinv(const NDArray& a, const std::optional<NDArray>& rtol, Out out) {
  static const DeclarableOp& op = builtInOp("pinv");
  return callForOne(out, op, listOf(withOptional(op, {&a}, {&rtol})));
}

std::pair<NDArray, NDArray> qr(const NDArray& a, bool fullMatrices, Out q, Out r) {
  static const DeclarableOp& op = builtInOp("qr");
  const auto results = callForAll({q, r}, op, {&a},
      {.b = {{fullMatrices}}, .isTyped = true});
  return {results[0], results[1]};
}

std::tuple<NDArray, NDArray, NDArray> svd(const NDArray& a, bool fullMatrices, Out u, Out s, Out vh) {
  static const DeclarableOp& op = builtInOp("svd");
  const auto results = callForAll({u, s, vh}, op, {&a},
      {.b = {{fullMatrices}}, .isTyped = true});
  return {results[0], results[1], results[2]};
}

NDArray svdvals(const NDArray& a, Out out) {
  static const DeclarableOp& op = builtInOp("svdvals");
  return callForOne(out, op, {&a});
}

}  // namespace tandem::ops
