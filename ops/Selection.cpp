// NumPy's indexing, for every language. The entries that are not arrays make a view, and the ops `index` and
// `index_put` then apply the arrays to neighbouring axes of it.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/views.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/dispatch/smallSelections.h"
#include "ops/dispatch/typedCall.h"
#include "ops/schema/axes.h"

namespace tandem {
namespace internal {

class Selection {
 public:
  static bool hasArrays(List<Index> indices) { return std::ranges::any_of(indices, isArray); }

  /// The array and the indices must outlive it.
  Selection(const NDArray& x, List<Index> indices) : view_(&x) {
    int64_t named = 0;
    for (const Index& index : indices) named += widthOf(index);
    if (named > x.rankOf()) fail(Status::BAD_RANK, "index: ", named, " indices are too many for shape ", x.shape());

    boost::container::small_vector<Index, 6> basic;
    AxisSet indexed;
    // These count the axes of x and of the view.
    int source = 0;
    int axis = 0;
    for (const Index& index : indices) {
      const int width = index.kind_ == Kind::ELLIPSIS ? x.rankOf() - static_cast<int>(named) : widthOf(index);
      const bool addsAxis = index.kind_ == Kind::NEW_AXIS || (isArray(index) && width == 0);
      const int kept = addsAxis ? 1 : index.kind_ == Kind::POSITION ? 0 : width;
      if (axis + kept > kMaxRank) fail(Status::BAD_RANK, "index: the result's rank is above the limit of ", kMaxRank);
      if (isArray(index)) {
        addArray(*index.array_, x, source, basic);
        if (indexed.none()) axis_ = axis;
        indexed |= allAxes(kept) << axis;
      } else {
        basic.push_back(index);
      }
      source += width;
      axis += kept;
    }
    if (!std::ranges::all_of(basic, isWhole)) setView(x.slice(std::span(basic.data(), basic.size())));
    // Positions count as arrays here. Where other entries part them, the arrays' axes come first.
    if (runsOfArrays(indices) > 1) {
      setView(withAxesLast(*view_, ~indexed));
      axis_ = 0;
    }
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  NDArray get() {
    if (auto few = tryGetFew(*view_, static_cast<int>(axis_), listOf(arrays_))) return std::move(*few);
    if (isOneLeadingMask()) return ops::boolean_mask(*view_, *arrays_[0]);
    static const DeclarableOp& op = builtInOp("index");
    return callForNew(op, listOf(inputsAfter({view_})), {.i = {{axis_}}, .isTyped = true});
  }

  void put(const NDArray& values, bool accumulates) {
    if (!accumulates && tryFillFew(*view_, static_cast<int>(axis_), listOf(arrays_), values)) return;
    // Filling under a mask needs no list of positions.
    if (isOneLeadingMask() && !accumulates && values.rankOf() == 0) {
      const bool isPlain = values.dataType() == view_->dataType();
      ops::boolean_mask_assign(*view_, *arrays_[0],
                               isPlain ? values : NDArrayFactory::empty({}, view_->dataType()).assign(values), *view_);
      return;
    }
    static const DeclarableOp& op = builtInOp("index_put");
    callInto(*view_, op, listOf(inputsAfter({view_, &values})),
             {.i = {{axis_}}, .b = {{accumulates}}, .isTyped = true});
  }

 private:
  using Kind = Index::Kind;

  static bool isArray(const Index& index) { return index.kind_ == Kind::ARRAY; }
  static bool isMask(const NDArray& array) { return array.dataType() == DataType::BOOL; }
  static bool isWhole(const Index& index) {
    return index.kind_ == Kind::SLICE && !index.slice_.start && !index.slice_.stop && index.slice_.step == 1;
  }

  // Returns how many axes an entry names.
  static int widthOf(const Index& index) {
    if (isArray(index) && isMask(*index.array_)) return index.array_->rankOf();
    return index.kind_ == Kind::NEW_AXIS || index.kind_ == Kind::ELLIPSIS ? 0 : 1;
  }

  static int runsOfArrays(List<Index> indices) {
    int runs = 0;
    for (bool isInRun = false; const Index& index : indices) {
      const bool wasInRun = std::exchange(isInRun, isArray(index) || index.kind_ == Kind::POSITION);
      if (isInRun && !wasInRun) ++runs;
    }
    return runs;
  }

  template <class Indices>
  void addArray(const NDArray& array, const NDArray& x, int source, Indices& basic) {
    arrays_.push_back(&array);
    if (!isMask(array)) {
      if (!isInteger(array.dataType()))
        fail(Status::BAD_DATA_TYPE, "index: an index must have integers or bools, not ", array.dataType());
      basic.push_back(Slice{});
      return;
    }
    if (array.rankOf() == 0) basic.push_back(Index::newAxis());
    for (int axis = 0; axis < array.rankOf(); ++axis) {
      // An axis of extent 0 fits any.
      const bool fits = array.sizeAt(axis) == x.sizeAt(source + axis);
      if (!fits && array.sizeAt(axis) != 0)
        fail(Status::BAD_SHAPE, "index: a mask ", array.shape(), " does not fit axis ", source, " of shape ",
             x.shape());
      basic.push_back(fits ? Slice{} : Slice{0, 0});
    }
  }

  void setView(NDArray view) { view_ = &ownView_.emplace(std::move(view)); }

  bool isOneLeadingMask() const {
    return arrays_.size() == 1 && axis_ == 0 && isMask(*arrays_[0]) && arrays_[0]->rankOf() > 0;
  }

  // Appends the arrays, with the coordinates of each mask in its place.
  ArrayPointers inputsAfter(List<const NDArray*> first) {
    ArrayPointers inputs = pointersTo({}, first);
    for (const NDArray* array : arrays_) {
      if (!isMask(*array)) {
        inputs.push_back(array);
        continue;
      }
      coordinates_.push_back(ops::unstack(ops::nonzero(array->rankOf() > 0 ? *array : array->reshape({1}))));
      for (const NDArray& along : coordinates_.back()) inputs.push_back(&along);
    }
    return inputs;
  }

  const NDArray* view_;
  std::optional<NDArray> ownView_;
  /// The first of the view's axes that the arrays index.
  int64_t axis_ = 0;
  ArrayPointers arrays_;
  std::vector<std::vector<NDArray>> coordinates_;
};

}  // namespace internal

using internal::Selection;

NDArray NDArray::get(List<Index> indices) const {
  return Selection::hasArrays(indices) ? Selection(*this, indices).get() : slice(indices);
}

const NDArray& NDArray::put(List<Index> indices, const NDArray& values) const {
  if (Selection::hasArrays(indices)) {
    Selection(*this, indices).put(values, false);
  } else {
    const NDArray target = slice(indices);
    target.assign(internal::withoutLeadingOnes(values, target.rankOf()));
  }
  return *this;
}

const NDArray& NDArray::addAt(List<Index> indices, const NDArray& values) const {
  if (Selection::hasArrays(indices)) {
    Selection(*this, indices).put(values, true);
  } else {
    slice(indices) += values;
  }
  return *this;
}

}  // namespace tandem
