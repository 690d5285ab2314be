// Loops that stay loops when they are compiled, batching, and derivatives of functions. Each works on a function from a
// list of arrays to a list of arrays, and they compose with each other, with tapes and with compile().
#pragma once

#include <functional>
#include <utility>

#include "trees.h"

namespace tandem {

using ArrayFunction = std::function<Arrays(const Arrays&)>;

/// Runs `body` on each slice of the `xs` along their first axis. It takes the carried arrays and then the slices. It
/// returns the next carried arrays, of the same shapes and dtypes, and then any others. This returns the last carried
/// arrays, and then each of the others, stacked. `length` is needed only without `xs`. The body is traced once, so it
/// cannot read values or write captured arrays.
TND_API Arrays scan(const ArrayFunction& body, List<NDArray> init, List<NDArray> xs, int64_t length = -1,
                    bool reverse = false);

/// Returns what `carried = body(i, carried)` leaves, for i from `lower` to `upper - 1`. i is a 0-d array of int64.
TND_API Arrays foriLoop(int64_t lower, int64_t upper, const std::function<Arrays(const NDArray&, const Arrays&)>& body,
                        List<NDArray> init);

/// Returns the results of `function` for each slice of the arrays along their first axis, stacked, but computes them
/// together. What the function captures is shared by all the slices. It is traced once, so it cannot read values, write
/// captured arrays or draw from a Generator.
TND_API Arrays vmap(const ArrayFunction& function, List<NDArray> batches);

/// Returns the function's results at some arrays of floats, and the pullback. That takes a gradient for each result,
/// and returns one for each of those arrays. It may be called many times.
TND_API std::pair<Arrays, ArrayFunction> vjp(const ArrayFunction& function, List<NDArray> at);

/// Returns the function's results, and their derivatives in the direction of the tangents, which are shaped like `at`.
TND_API std::pair<Arrays, Arrays> jvp(const ArrayFunction& function, List<NDArray> at, List<NDArray> tangents);

/// Returns the derivative of each result with respect to each array of `at`, the latter varying fastest. Each has the
/// result's axes and then the array's.
TND_API Arrays jacobian(const ArrayFunction& function, List<NDArray> at);

/// Returns the second derivatives of each result, for each pair of the arrays, in the same arrangement.
TND_API Arrays hessian(const ArrayFunction& function, List<NDArray> at);

}  // namespace tandem
