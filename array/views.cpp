#include <tandem/array/NDArray.h>

#include <algorithm>
#include <bitset>

#include "array/fail.h"
#include "array/layout.h"
#include "array/viewListener.h"

namespace tandem {

using internal::fail;

namespace {

struct Selection {
  int64_t first;
  int64_t count;
};

// Python's rules: bounds count from the end when negative, and are clamped to the axis.
Selection resolve(const Slice& slice, int64_t extent) {
  if (slice.step == 0) fail(Status::BAD_PARAMS, "slice: the step cannot be 0");
  const bool forward = slice.step > 0;
  const int64_t lowest = forward ? 0 : -1;
  const int64_t highest = lowest + extent;
  const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const int64_t start = bound(slice.start, forward ? lowest : highest);
  const int64_t span = bound(slice.stop, forward ? highest : lowest) - start;
  if (forward ? span <= 0 : span >= 0) return {0, 0};
  return {start, (span + (forward ? -1 : 1)) / slice.step + 1};
}

}  // namespace

NDArray NDArray::view(ShapeInfo shapeInfo, int64_t offset) const {
  requireType(shapeInfo.dataType());
  NDArray result(buffer_, std::move(shapeInfo), offset);
  result.readOnly_ = readOnly_;
  if (internal::activeInterceptors.load(std::memory_order_relaxed) != 0) {
    if (const auto listener = internal::viewListener.load()) listener(*this, result);
  }
  return result;
}

NDArray NDArray::slice(List<Index> indices) const {
  using Kind = Index::Kind;
  const auto countOf = [&](Kind kind) { return std::ranges::count(indices, kind, &Index::kind_); };
  const int64_t named = countOf(Kind::POSITION) + countOf(Kind::SLICE);
  if (named > rankOf()) fail(Status::BAD_RANK, "slice: ", named, " indices are too many for shape ", shape());
  if (countOf(Kind::ARRAY) > 0) fail(Status::BAD_PARAMS, "slice: indexing by an array makes no view: use get or put");
  if (countOf(Kind::ELLIPSIS) > 1) fail(Status::BAD_PARAMS, "slice: there can be only one ellipsis");

  Shape newExtents;
  Shape newStrides;
  int64_t moved = 0;
  int axis = 0;
  const auto append = [&](int64_t extent, int64_t stride) {
    newExtents.push_back(extent);
    newStrides.push_back(stride);
  };
  const auto keepAxes = [&](int64_t count) {
    for (; count > 0; --count, ++axis) append(info_.extents()[axis], info_.strides()[axis]);
  };
  for (const Index& index : indices) {
    if (index.kind_ == Kind::NEW_AXIS) {
      append(1, 1);
    } else if (index.kind_ == Kind::ELLIPSIS) {
      keepAxes(rankOf() - named);
    } else {
      const int64_t extent = info_.extents()[axis];
      const int64_t stride = info_.strides()[axis];
      if (index.kind_ == Kind::SLICE) {
        const auto [first, count] = resolve(index.slice_, extent);
        append(count, count > 1 ? stride * index.slice_.step : stride);
        moved += first * stride;
      } else if (index.position_ >= -extent && index.position_ < extent) {
        moved += (index.position_ < 0 ? index.position_ + extent : index.position_) * stride;
      } else {
        fail(Status::BAD_INPUT, "slice: index ", index.position_, " is out of range for axis ", axis, " of shape ",
             shape());
      }
      ++axis;
    }
  }
  keepAxes(rankOf() - axis);
  if (newExtents.size() == 0) return view(ShapeInfo(dataType(), {}), offset_ + moved);
  return view(ShapeInfo::strided(dataType(), newExtents, newStrides, ordering()),
              isEmpty() ? offset_ : offset_ + moved);
}

NDArray NDArray::permute(List<int64_t> axes) const {
  if (std::cmp_not_equal(axes.size(), rankOf())) {
    fail(Status::BAD_RANK, "permute: shape ", shape(), " takes ", rankOf(), " axes, not ", axes.size());
  }
  Shape newExtents;
  Shape newStrides;
  std::bitset<kMaxRank> seen;
  for (const int64_t given : axes) {
    const int axis = shape::normalizeAxis(given, rankOf());
    if (seen[axis]) fail(Status::BAD_PARAMS, "permute: axis ", axis, " is repeated in ", Shape(axes));
    seen[axis] = true;
    newExtents.push_back(info_.extents()[axis]);
    newStrides.push_back(info_.strides()[axis]);
  }
  return view(ShapeInfo::strided(dataType(), newExtents, newStrides, ordering()), offset_);
}

NDArray NDArray::transpose() const {
  Shape axes;
  for (int axis = rankOf() - 1; axis >= 0; --axis) axes.push_back(axis);
  return permute(axes);
}

NDArray NDArray::broadcastTo(const Shape& extents) const {
  if (!internal::broadcastsTo(info_.extents(), extents)) {
    fail(Status::BAD_SHAPE, "broadcastTo: ", shape(), " does not broadcast to ", extents);
  }
  Shape newStrides;
  for (auto axis = static_cast<int>(rankOf() - extents.size()); const int64_t extent : extents) {
    newStrides.push_back(axis >= 0 && info_.extents()[axis] == extent ? info_.strides()[axis] : 0);
    ++axis;
  }
  NDArray result = view(ShapeInfo::strided(dataType(), extents, newStrides, ordering()), offset_);
  // A write to one row of it would change them all.
  result.readOnly_ |= result.lengthOf() > lengthOf();
  return result;
}

NDArray NDArray::asReadOnly() const {
  NDArray result = view(info_, offset_);
  result.readOnly_ = true;
  return result;
}

}  // namespace tandem
