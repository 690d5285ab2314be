#include "recurrence.h"

namespace tandem::dialect {

Recurrence unroll(const NDArray& inputs, Arrays state, const Cell& cell, bool backward,
                  const std::optional<NDArray>& isActive) {
  const int64_t count = inRange("the number of steps", requireRank("x", inputs, 3).sizeAt(0), 1, kMaxSize);
  // What lies past an example's length may be anything, even NaN.
  const Arrays steps = ops::unstack(isActive ? ops::select(*isActive, inputs, 0) : inputs);
  std::vector<Arrays> history;
  for (int64_t done = 0; done < count; ++done) {
    const int64_t step = backward ? count - 1 - done : done;
    Arrays next = cell(steps[step], state);
    history.resize(next.size(), Arrays(history.empty() ? count : 0));
    for (size_t k = 0; k < next.size(); ++k) {
      history[k][step] = next[k];
      if (isActive) next[k] = ops::select((*isActive)[step], next[k], state[k]);
    }
    state = std::move(next);
  }
  Recurrence result{{}, std::move(state)};
  for (const Arrays& arrays : history)
    result.sequences.push_back(isActive ? ops::select(*isActive, ops::stack(arrays), 0) : ops::stack(arrays));
  return result;
}

std::optional<NDArray> stepsWithin(const std::optional<NDArray>& lengths, const NDArray& x) {
  if (!lengths) return {};
  return ops::range(x.sizeAt(0)).reshape({-1, 1, 1}) < alongAxis("the lengths", asIndices(*lengths), x, 1);
}

NDArray firstState(const std::optional<NDArray>& given, const NDArray& x, int64_t units) {
  const Shape shape{x.sizeAt(1), units};
  return given ? requireShape("the first state", *given, shape) : ops::fill(shape, 0, floatTypeOf(x));
}

}  // namespace tandem::dialect
