#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <optional>
#include <vector>

namespace tandem::internal {

/// Runs an op's `backward`, fits what it gives to the inputs, and makes sure that it leaves none out.
class CheckedBackward : public Backward {
 public:
  void run();

  NDArray dOut(int output) const final;
  bool hasDOut(int output) const final { return static_cast<size_t>(output) < dOuts_.size() && dOuts_[output]; }
  void give(int input, const NDArray& gradient) final;

 protected:
  CheckedBackward(const OpDeclaration& op, const Context& call, std::vector<std::optional<NDArray>> dOuts)
      : op_(op), call_(call), dOuts_(std::move(dOuts)), given_(call.inputCount()) {}
  ~CheckedBackward() = default;

  /// With the input's shape and dtype. It is not called for a plain 0.
  virtual void take(int input, NDArray gradient) = 0;

 private:
  const OpDeclaration& op_;
  const Context& call_;
  std::vector<std::optional<NDArray>> dOuts_;
  std::vector<bool> given_;
};

}  // namespace tandem::internal
