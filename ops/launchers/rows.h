// softmax, logsumexp, the cross entropy and the norms in the current context's row kernels, which read each row from
// memory once. Where those do not suit the axes or the size, these do nothing and return false or no array, and the
// caller uses reductions and maps.
#pragma once

#include <tandem/array/NDArray.h>

#include <optional>
#include <vector>

#include "ops/helpers/params/rows.h"
#include "ops/schema/axes.h"

namespace tandem::internal {

bool softmaxByRows(bool logarithm, const NDArray& x, int axis, const NDArray& out);
std::optional<NDArray> softmaxGradientByRows(bool logarithm, const NDArray& result, const NDArray& dOut, int axis);

bool logSumExpByRows(const NDArray& x, AxisSet axes, const NDArray& out);

/// Returns whether there is a kernel for the gradient of this kind, from an input x that is normalised over the axes.
bool hasGradientByRows(RowParams::Kind kind, const NDArray& x, AxisSet axes);
/// Runs that kernel, for either softmax or LOG_SUM_EXP.
NDArray gradientByRows(RowParams::Kind kind, const NDArray& x, AxisSet axes, const NDArray& dOut);

/// For the last axis of x, and an int64 label for each row, which must be in range.
bool crossEntropyByRows(const NDArray& x, const NDArray& labels, const NDArray& out);
std::optional<NDArray> crossEntropyGradientByRows(const NDArray& x, const NDArray& labels, const NDArray& dOut);

/// Whether the axes are x's last, and the parameter is the same for each of the rows that they span.
bool liesAlongRows(const NDArray& parameter, const NDArray& x, AxisSet axes);

bool normByRows(RowParams::Kind kind, const NDArray& x, const NDArray& gain, const NDArray& bias, AxisSet axes,
                double epsilon, const NDArray& out);
/// The gradient of x, and if asked those of a gain and a bias that have the shape of a row.
std::vector<NDArray> normGradientsByRows(RowParams::Kind kind, const NDArray& x, const NDArray& gain,
                                         const NDArray& dOut, AxisSet axes, double epsilon, bool withParameters);

}  // namespace tandem::internal
