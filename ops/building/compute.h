// The steps that ops are built from. Each runs on the thread's current context and follows the coherence protocol by
// itself, so it can work on temporaries. Outputs have elements.
#pragma once

#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Context.h>

#include <functional>

#include "ops/building/axes.h"
#include "ops/helpers/Helpers.h"
#include "ops/helpers/tasks.h"

namespace tandem::internal {

/// Where a step runs, once its arrays are prepared there.
struct Side {
  const LaunchContext& context;
  const Helpers& helpers;

  template <class T = std::byte>
  T* at(const NDArray& array) const {
    return reinterpret_cast<T*>(dataOf(context, array));
  }

  template <class Task>
  void run(const Task& task, TaskGrid grid) const {
    helpers.run(context, AllTasks::indexOf<Task>(), &task, grid);
  }
};

void runOnCurrentSide(List<const NDArray*> writes, List<const NDArray*> reads,
                      const std::function<void(const Side&)>& step);

/// A std::function of a reference allocates nothing.
template <class Step>
void onCurrentSide(List<const NDArray*> writes, List<const NDArray*> reads, const Step& step) {
  runOnCurrentSide(writes, reads, std::cref(step));
}

/// The same for a step that writes only some elements of `target`, while other threads may write others. It runs where
/// the target's memory has its home, if that is another side.
void onTargetsSide(const NDArray& target, List<const NDArray*> reads, const std::function<void(const Side&)>& step);

/// Brings arrays to the current side, so that steps which read them later cannot run out of memory with an output half
/// written.
void bringHere(List<const NDArray*> reads);

void applyFormula(int formula, DataType type, List<NDArray> inputs, const NDArray& out);

/// The inputs broadcast to `out`, which may be one of them.
template <class Formula>
void apply(DataType type, List<NDArray> inputs, const NDArray& out) {
  applyFormula(math::AllFormulas::indexOf<Formula>(), type, inputs, out);
}

/// Reduces x, which has elements, over the axes. `out` keeps them with extent 1, and takes results rounded to `type`. A
/// variance is over the count less `correction`, and with `root` it is a standard deviation.
void foldArray(Fold fold, const NDArray& x, AxisSet axes, DataType type, const NDArray& out, double correction = 0,
               bool root = false);
/// The same into a new array.
NDArray folded(Fold fold, const NDArray& x, AxisSet axes, DataType type);

/// For each part of a float64 x that is reduced over the axes, math::rangeScale of its greatest size; nothing if that
/// is 1 for all. A device waits for the answer, unless it is capturing a graph.
std::optional<NDArray> rangeScalesOf(const NDArray& x, AxisSet axes, bool scalesUp = true);

/// x if it has this dtype, and otherwise a converted copy.
inline NDArray inType(const NDArray& x, DataType type) { return x.dataType() == type ? x : x.cast(type); }
/// As out.assign(x) for an x of out's shape, but integers wrap as in a cast. It gives `out`.
void castInto(const NDArray& out, const NDArray& x);
/// x if it is C-contiguous and of this dtype, and otherwise such a copy.
NDArray denseAs(const NDArray& x, DataType type);
/// Lets `write` fill `out` if that is C-contiguous and of this dtype, and otherwise such a stand-in.
void writeDense(const NDArray& out, DataType type, const std::function<void(const NDArray&)>& write);

/// Whether the op's output is the caller's own array, which a failure must not leave half written.
bool writesCallersArray(const Context& context);
/// writeDense of the op's output, for steps that allocate after they have begun to write. They never get the
/// caller's own array.
void writeWhole(const Context& context, DataType type, const std::function<void(const NDArray&)>& write);

/// The least and greatest elements of an array that has some. A long double holds any element exactly.
struct Span {
  long double least;
  long double greatest;
};
Span spanOf(const NDArray& array);
/// The values of an integer dtype.
Span spanOf(DataType type);
/// Throws if `type` is an integer that cannot hold some value, once its fraction is dropped. Where the dtypes do not
/// settle that, a device waits for the answer.
void checkValuesFit(const NDArray& values, DataType type);
/// The same for a tArg. From 2^53 up it is refused, as an integer may have been rounded on its way into the double.
void checkArgumentFits(double value, const char* name, DataType type);

/// An input and an output of one shape, turned so that the output lies in C order, and then seen as lines along an
/// axis.
struct Lines {
  NDArray from;
  NDArray to;
  TaskGrid grid;
};
Lines linesOf(const NDArray& x, const NDArray& out, int axis);

/// The extents before an axis, of it, and after it.
TaskGrid gridAround(const Shape& extents, int axis);

}  // namespace tandem::internal
