// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/losses.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray binary_cross_entropy_with_logits(const NDArray& x, const NDArray& target, const std::optional<NDArray>& weight,
    const std::optional<NDArray>& posWeight, const std::string& reduction, Out out) {
  static const DeclarableOp& op = builtInOp("binary_cross_entropy_with_logits");
  return callForOne(out, op, listOf(withOptional(op, {&x, &target}, {&weight, &posWeight})),
      {.s = {{reduction}}, .isTyped = true});
}

NDArray cosine_similarity(const NDArray& x, const NDArray& y, int64_t axis, double epsilon, Out out) {
  static const DeclarableOp& op = builtInOp("cosine_similarity");
  return callForOne(out, op, {&x, &y},
      {.t = {{epsilon}}, .i = {{axis}}, .isTyped = true});
}

NDArray cross_entropy(const NDArray& x, const NDArray& target, const std::optional<NDArray>& weight,
    const std::string& reduction, int64_t ignoreIndex, double labelSmoothing, Out out) {
  static const DeclarableOp& op = builtInOp("cross_entropy");
  return callForOne(out, op, listOf(withOptional(op, {&x, &target}, {&weight})),
      {.t = {{labelSmoothing}}, .i = {{ignoreIndex}}, .s = {{reduction}}, .isTyped = true});
}

NDArray huber_loss(const NDArray& x, const NDArray& target, const std::string& reduction, double delta, Out out) {
  static const DeclarableOp& op = builtInOp("huber_loss");
  return callForOne(out, op, {&x, &target},
      {.t = {{delta}}, .s = {{reduction}}, .isTyped = true});
}

NDArray kl_div(const NDArray& x, const NDArray& target, const std::string& reduction, bool logTarget, Out out) {
  static const DeclarableOp& op = builtInOp("kl_div");
  return callForOne(out, op, {&x, &target},
      {.b = {{logTarget}}, .s = {{reduction}}, .isTyped = true});
}

NDArray l1_loss(const NDArray& x, const NDArray& target, const std::string& reduction, Out out) {
  static const DeclarableOp& op = builtInOp("l1_loss");
  return callForOne(out, op, {&x, &target},
      {.s = {{reduction}}, .isTyped = true});
}

NDArray mse_loss(const NDArray& x, const NDArray& target, const std::string& reduction, Out out) {
  static const DeclarableOp& op = builtInOp("mse_loss");
  return callForOne(out, op, {&x, &target},
      {.s = {{reduction}}, .isTyped = true});
}

NDArray nll_loss(const NDArray& x, const NDArray& target, const std::optional<NDArray>& weight,
    const std::string& reduction, int64_t ignoreIndex, Out out) {
  static const DeclarableOp& op = builtInOp("nll_loss");
  return callForOne(out, op, listOf(withOptional(op, {&x, &target}, {&weight})),
      {.i = {{ignoreIndex}}, .s = {{reduction}}, .isTyped = true});
}

}  // namespace tandem::ops
