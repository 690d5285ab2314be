#pragma once

#include <optional>
#include <vector>

#include "ops/schema/BoundCall.h"

namespace tandem::internal {

/// Runs an op's gradient rule, fits its results to the inputs' shapes and dtypes, and throws if it leaves one out.
class CheckedBackward : public Backward {
 public:
  /// Returns whether Gradient::fused may take a call whose inputs have their values.
  static bool suitsFused(const BoundCall& call);

  /// Makes run() use that.
  void useFused() { isFused_ = true; }
  void run();

  NDArray dOut(int output) const final;
  bool hasDOut(int output) const final { return static_cast<size_t>(output) < dOuts_.size() && dOuts_[output]; }
  void give(int input, const NDArray& gradient) final;

 protected:
  CheckedBackward(const BoundCall& call, std::vector<std::optional<NDArray>> dOuts)
      : call_(call), dOuts_(std::move(dOuts)), given_(call.inputCount()) {}
  ~CheckedBackward() = default;

  const std::vector<std::optional<NDArray>>& dOuts() const { return dOuts_; }

  /// Receives a gradient that has the input's shape and dtype, or for 16-bit floats perhaps float32. It is not called
  /// for a plain 0.
  virtual void take(int input, NDArray gradient) = 0;

 private:
  NDArray conjugatedIfHolomorphic(const NDArray& x) const;

  const BoundCall& call_;
  std::vector<std::optional<NDArray>> dOuts_;
  std::vector<bool> given_;
  bool isFused_ = false;
};

}  // namespace tandem::internal
