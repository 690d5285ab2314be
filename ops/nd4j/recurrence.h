#pragma once

#include <functional>

#include "common.h"

namespace tandem::dialect {

/// Returns the next state, from the input of one step and the last state. Each array is [batch, features].
using Cell = std::function<Arrays(const NDArray& input, const Arrays& state)>;

struct Recurrence {
  Arrays sequences;  ///< Each array of the state at every step, as [time, batch, features].
  Arrays last;
};

/// Runs a cell over inputs of [time, batch, features]. At a step that is false in `isActive`, of [time, batch, 1], an
/// example keeps its state, and has zeros in the sequences.
Recurrence unroll(const NDArray& inputs, Arrays state, const Cell& cell, bool backward = false,
                  const std::optional<NDArray>& isActive = {});

/// Returns which of the steps of x, of [time, batch, features], are within each example's length.
std::optional<NDArray> stepsWithin(const std::optional<NDArray>& lengths, const NDArray& x);

/// Returns the given first state after checking its shape, or else zeros.
NDArray firstState(const std::optional<NDArray>& given, const NDArray& x, int64_t units);

}  // namespace tandem::dialect
