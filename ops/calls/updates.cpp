// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/updates.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

std::pair<NDArray, NDArray> adagrad_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& sumOfSquares, double learningRate, double epsilon, double weightDecay, Out newParameter,
    Out newSumOfSquares) {
  static const DeclarableOp& op = builtInOp("adagrad_update");
  const auto results = callForAll({newParameter, newSumOfSquares}, op, {&parameter, &gradient, &sumOfSquares},
      {.t = {{learningRate, epsilon, weightDecay}}, .isTyped = true});
  return {results[0], results[1]};
}

std::tuple<NDArray, NDArray, NDArray> adam_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& mean, const NDArray& meanSquare, int64_t step, double learningRate, double beta1, double beta2,
    double epsilon, double weightDecay, Out newParameter, Out newMean, Out newMeanSquare) {
  static const DeclarableOp& op = builtInOp("adam_update");
  const auto results = callForAll({newParameter, newMean, newMeanSquare}, op, {&parameter, &gradient, &mean, &meanSquare},
      {.t = {{learningRate, beta1, beta2, epsilon, weightDecay}}, .i = {{step}}, .isTyped = true});
  return {results[0], results[1], results[2]};
}

std::tuple<NDArray, NDArray, NDArray> adamw_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& mean, const NDArray& meanSquare, int64_t step, double learningRate, double beta1, double beta2,
    double epsilon, double weightDecay, Out newParameter, Out newMean, Out newMeanSquare) {
  static const DeclarableOp& op = builtInOp("adamw_update");
  const auto results = callForAll({newParameter, newMean, newMeanSquare}, op, {&parameter, &gradient, &mean, &meanSquare},
      {.t = {{learningRate, beta1, beta2, epsilon, weightDecay}}, .i = {{step}}, .isTyped = true});
  return {results[0], results[1], results[2]};
}

std::vector<NDArray> clip_by_global_norm(List<NDArray> arrays, double maxNorm) {
  static const DeclarableOp& op = builtInOp("clip_by_global_norm");
  return callForAll({}, op, listOf(pointersTo(arrays)),
      {.t = {{maxNorm}}, .isTyped = true});
}

std::pair<NDArray, NDArray> rmsprop_update(const NDArray& parameter, const NDArray& gradient, const NDArray& meanSquare,
    double learningRate, double alpha, double epsilon, double weightDecay, Out newParameter, Out newMeanSquare) {
  static const DeclarableOp& op = builtInOp("rmsprop_update");
  const auto results = callForAll({newParameter, newMeanSquare}, op, {&parameter, &gradient, &meanSquare},
      {.t = {{learningRate, alpha, epsilon, weightDecay}}, .isTyped = true});
  return {results[0], results[1]};
}

std::pair<NDArray, NDArray> sgd_update(const NDArray& parameter, const NDArray& gradient, const NDArray& velocity,
    double learningRate, double momentum, double weightDecay, bool nesterov, Out newParameter, Out newVelocity) {
  static const DeclarableOp& op = builtInOp("sgd_update");
  const auto results = callForAll({newParameter, newVelocity}, op, {&parameter, &gradient, &velocity},
      {.t = {{learningRate, momentum, weightDecay}}, .b = {{nesterov}}, .isTyped = true});
  return {results[0], results[1]};
}

}  // namespace tandem::ops
