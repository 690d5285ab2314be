#pragma once

#include <tandem/ops/transforms.h>

#include <memory>
#include <optional>

namespace tandem::internal {

class Recording;

/// A function's results at some arrays, and its vector-Jacobian product there.
class Pullback {
 public:
  /// The function gets copies of the arrays. `user` names the transform in messages.
  Pullback(const char* user, const ArrayFunction& function, List<NDArray> at);

  const Arrays& results() const { return results_; }

  /// Takes the gradient of each result, or nothing for zeros, and returns that of each array.
  Arrays operator()(List<std::optional<NDArray>> gradients) const;
  /// The same with a gradient for every result.
  Arrays operator()(List<NDArray> gradients) const;

  /// Returns the pullback of this linear function, which is the Jacobian-vector product. It takes a tangent for each
  /// array, and returns one for each result that is of floats.
  Pullback transposed() const;

 private:
  const char* user_;
  Arrays sources_;
  Arrays results_;
  std::shared_ptr<const Recording> recording_;
};

}  // namespace tandem::internal
