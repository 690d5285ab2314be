#pragma once

#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Context.h>

#include <functional>

#include "ops/dispatch/launch.h"
#include "ops/helpers/typeLists.h"
#include "ops/schema/axes.h"

namespace tandem::internal {

/// The value of OpDeclaration::formula for a struct of ops/math/formulas/.
template <class Formula>
const KernelId& formula(const Context& /*call*/) {
  return kernelId<Formula>;
}

// The files in this folder are what built-in ops' kernels are written with. Each function lays arrays out as a
// registered kernel needs them, and launches it on the thread's current context. Their outputs must have elements.

/// Applies a formula of ops/math/formulas/ in dtype `type`. The inputs broadcast to `out`, which may be one of them.
void map(const KernelId& formula, DataType type, List<NDArray> inputs, const NDArray& out);
/// The same for a formula of several outputs, which have one shape.
void map(const KernelId& formula, DataType type, List<NDArray> inputs, List<NDArray> outs);

template <class Formula>
void map(DataType type, List<NDArray> inputs, const NDArray& out) {
  map(kernelId<Formula>, type, inputs, out);
}

/// Returns false while a device's work is being captured or traced, when no result should be read back to choose the
/// next step.
bool canReadResults();

/// Calls `run(reads, writes)`, which a compiled function repeats on other arrays of the same layouts. So it must own
/// what it captures, choose nothing by values, and write all of `writes`. A gradient rule launches its kernels so.
void runRepeatably(List<const NDArray*> reads, List<const NDArray*> writes,
                   const std::function<void(List<const NDArray*>, List<const NDArray*>)>& run);

/// Returns x if it has this dtype, and otherwise a converted copy.
inline NDArray asType(const NDArray& x, DataType type) { return x.dataType() == type ? x : x.cast(type); }
/// Returns x if it is C-contiguous and of this dtype, and otherwise such a copy.
NDArray denseAs(const NDArray& x, DataType type);
/// Does `out.assign(x)` for an x of out's shape, except that integers wrap as they do in a cast.
void castInto(const NDArray& out, const NDArray& x);

/// Lets `write` fill `out` if that is C-contiguous and of this dtype, and otherwise such a temporary.
void writeDense(const NDArray& out, DataType type, const std::function<void(const NDArray&)>& write);
/// The same for the op's output, where `write` may run out of memory midway. It never gets the caller's own array.
void writeAtomically(const Context& call, DataType type, const std::function<void(const NDArray&)>& write);

/// Calls `visit(piece, start)` for consecutive parts of a vector, so that its temporaries stay small.
void forEachPiece(const NDArray& vector, const std::function<void(const NDArray&, int64_t)>& visit);

/// Returns the products of the extents before an axis and after it, with the axis's own between them.
IndexGrid gridAround(const Shape& extents, int axis);

/// An input and an output of one shape, with their axes permuted so that the output lies in C order.
struct AxisView {
  NDArray from;
  NDArray to;
  /// `j` runs along the chosen axis.
  IndexGrid grid;
};
AxisView viewAlong(const NDArray& x, const NDArray& out, int axis);

}  // namespace tandem::internal
