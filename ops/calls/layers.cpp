// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/layers.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray batch_norm(const NDArray& x, const NDArray& mean, const NDArray& variance, const std::optional<NDArray>& weight,
    const std::optional<NDArray>& bias, double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("batch_norm");
  return callForOne(out, op, listOf(withOptional(op, {&x, &mean, &variance}, {&weight, &bias})),
      {.t = {{epsilon}}, .isTyped = true});
}

std::tuple<NDArray, NDArray, NDArray> batch_norm_training(const NDArray& x, const NDArray& mean,
    const NDArray& variance, const std::optional<NDArray>& weight, const std::optional<NDArray>& bias, double momentum,
    double epsilon, Out z, Out newMean, Out newVariance) {
  static const DeclarableOp& op = builtInOp("batch_norm_training");
  const auto results = callForAll({z, newMean, newVariance}, op, listOf(withOptional(op, {&x, &mean, &variance}, {&weight, &bias})),
      {.t = {{momentum, epsilon}}, .isTyped = true});
  return {results[0], results[1], results[2]};
}

NDArray embedding(const NDArray& indices, const NDArray& weight, std::optional<int64_t> paddingIndex, Out out) {
  static const DeclarableOp& op = builtInOp("embedding");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, paddingIndex);
  return callForOne(out, op, {&indices, &weight}, arguments.view());
}

NDArray group_norm(const NDArray& x, int64_t groups, const std::optional<NDArray>& weight,
    const std::optional<NDArray>& bias, double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("group_norm");
  return callForOne(out, op, listOf(withOptional(op, {&x}, {&weight, &bias})),
      {.t = {{epsilon}}, .i = {{groups}}, .isTyped = true});
}

std::pair<NDArray, NDArray> gru(const NDArray& x, const NDArray& hidden, const NDArray& inputWeight,
    const NDArray& hiddenWeight, const std::optional<NDArray>& inputBias, const std::optional<NDArray>& hiddenBias,
    bool reverse, Out outputs, Out lastHidden) {
  static const DeclarableOp& op = builtInOp("gru");
  const auto results = callForAll({outputs, lastHidden}, op, listOf(withOptional(op, {&x, &hidden, &inputWeight, &hiddenWeight}, {&inputBias, &hiddenBias})),
      {.b = {{reverse}}, .isTyped = true});
  return {results[0], results[1]};
}

NDArray local_response_norm(const NDArray& x, int64_t size, double alpha, double beta, double k, Out out) {
  static const DeclarableOp& op = builtInOp("local_response_norm");
  return callForOne(out, op, {&x},
      {.t = {{alpha, beta, k}}, .i = {{size}}, .isTyped = true});
}

std::tuple<NDArray, NDArray, NDArray> lstm(const NDArray& x, const NDArray& hidden, const NDArray& cell,
    const NDArray& inputWeight, const NDArray& hiddenWeight, const std::optional<NDArray>& inputBias,
    const std::optional<NDArray>& hiddenBias, bool reverse, Out outputs, Out lastHidden, Out lastCell) {
  static const DeclarableOp& op = builtInOp("lstm");
  const auto results = callForAll({outputs, lastHidden, lastCell}, op, listOf(withOptional(op, {&x, &hidden, &cell, &inputWeight, &hiddenWeight}, {&inputBias, &hiddenBias})),
      {.b = {{reverse}}, .isTyped = true});
  return {results[0], results[1], results[2]};
}

NDArray normalize(const NDArray& x, double p, int64_t axis, double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("normalize");
  return callForOne(out, op, {&x},
      {.t = {{p, epsilon}}, .i = {{axis}}, .isTyped = true});
}

NDArray rotary_embedding(const NDArray& x, const NDArray& cos, const NDArray& sin, bool interleaved, Out out) {
  static const DeclarableOp& op = builtInOp("rotary_embedding");
  return callForOne(out, op, {&x, &cos, &sin},
      {.b = {{interleaved}}, .isTyped = true});
}

NDArray scaled_dot_product_attention(const NDArray& query, const NDArray& key, const NDArray& value,
    const std::optional<NDArray>& mask, bool isCausal, std::optional<double> scale, bool enableGqa, int64_t queryOffset,
    Out out) {
  static const DeclarableOp& op = builtInOp("scaled_dot_product_attention");
  OwnedArguments arguments;
  arguments.set<bool>(0, isCausal);
  arguments.set<double>(0, scale);
  arguments.set<bool>(1, enableGqa);
  arguments.set<int64_t>(0, queryOffset);
  return callForOne(out, op, listOf(withOptional(op, {&query, &key, &value}, {&mask})), arguments.view());
}

}  // namespace tandem::ops
