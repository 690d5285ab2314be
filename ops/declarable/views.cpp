// Ops whose results are views of their input. Given an output, they copy the view into it.
#include <boost/container/small_vector.hpp>
#include <utility>

#include "ops/declarable/common.h"
#include "ops/schema/axes.h"

namespace tandem::internal {
namespace {

struct WithShape {
  List<int64_t> shape;
};

struct WithAxes {
  Axes axes;
};

// As in libnd4j, a first number of -99 or -102 is the order in which the elements are taken: -'c' or -'f'.
NDArray reshape(const Context& call) {
  const NDArray& x = call.input(0);
  List<int64_t> given = call.args<WithShape>().shape;
  const bool isFortran = !given.empty() && given[0] == -'f';
  if (isFortran || (!given.empty() && given[0] == -'c')) given = given.subspan(1);
  if (!isFortran) return x.reshape(given);
  Shape extents = resolveReshape(x, given);
  std::ranges::reverse(extents);
  return x.transpose().reshape(extents).transpose();
}

NDArray expandDims(const Context& call) {
  const NDArray& x = call.input(0);
  const Axes axes = call.args<WithAxes>().axes;
  const size_t rank = x.rankOf() + std::max<size_t>(axes.size(), 1);
  if (rank > kMaxRank) fail(Status::BAD_RANK, "the result would have rank ", rank, ", above the limit of ", kMaxRank);
  return unsqueezed(x, axes.empty() ? oneAxis(0) : axisSet(axes, static_cast<int>(rank)));
}

NDArray squeeze(const Context& call) {
  const NDArray& x = call.input(0);
  AxisSet axes = axisSet(call.args<WithAxes>().axes, x.rankOf());
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    if (call.args<WithAxes>().axes.empty()) axes[axis] = x.sizeAt(axis) == 1;
    if (axes[axis] && x.sizeAt(axis) != 1)
      fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " is not of extent 1");
  }
  return squeezed(x, axes);
}

NDArray broadcastTo(const Context& call) {
  const NDArray& x = call.input(0);
  const Shape extents = call.args<WithShape>().shape;
  if (!broadcastsTo(extentsOf(x), extents))
    fail(Status::BAD_SHAPE, "x ", x.shape(), " does not broadcast to ", extents);
  return x.broadcastTo(extents);
}

NDArray reverse(const Context& call) {
  const NDArray& x = call.input(0);
  const AxisSet axes = axisSet(call.args<WithAxes>().axes, x.rankOf());
  std::vector<Index> indices(x.rankOf(), Slice{});
  for (int axis = 0; axis < x.rankOf(); ++axis) indices[axis] = Slice{.step = axes[axis] || axes.none() ? -1 : 1};
  return x.slice(indices);
}

struct Slicing {
  List<int64_t> ranges;
  std::string_view kinds;
};

Index indexOf(char kind, List<int64_t> triple) {
  if (kind == ':') return Slice{triple[0], triple[1], triple[2]};
  if (kind == 'i') return triple[0];
  if (kind == 'n') return Index::newAxis();
  if (kind == '.') return Index::ellipsis();
  fail(Status::BAD_PARAMS, "a kind must be one of \":in.\", not code ", int{kind});
}

NDArray slice(const Context& call) {
  const auto& [ranges, kinds] = call.args<Slicing>();
  if (ranges.size() % 3 != 0 || (!kinds.empty() && 3 * kinds.size() != ranges.size())) {
    fail(Status::BAD_ARGUMENTS, "takes three iArgs for each index, but got ", ranges.size());
  }
  boost::container::small_vector<Index, 4> indices;
  for (size_t i = 0; i < ranges.size() / 3; ++i)
    indices.push_back(indexOf(kinds.empty() ? ':' : kinds[i], ranges.subspan(3 * i)));
  return call.input(0).slice(std::span(indices.data(), indices.size()));
}

void checkPartCount(int64_t count) {
  constexpr int64_t kMaxParts = 1 << 20;
  if (count > kMaxParts) fail(Status::BAD_SHAPE, count, " parts are above the limit of ", kMaxParts);
}

// `unstack` declares only the axis.
struct Split {
  int64_t count = 0;
  Axis axis = 0;
  List<int64_t> sizes;
};

OpResults unstack(const Context& call) {
  const NDArray& x = call.input(0);
  const int axis = call.args<Split>().axis.of(x.rankOf());
  checkPartCount(x.sizeAt(axis));
  OpResults parts;
  for (int64_t i = 0; i < x.sizeAt(axis); ++i) parts.push_back(squeezed(narrowed(x, axis, i, 1), oneAxis(axis)));
  return parts;
}

OpResults split(const Context& call) {
  const NDArray& x = call.input(0);
  const auto& [count, givenAxis, sizes] = call.args<Split>();
  const int axis = givenAxis.of(x.rankOf());
  const int64_t extent = x.sizeAt(axis);
  if (count < 1) fail(Status::BAD_PARAMS, "count must be at least 1, not ", count);
  checkPartCount(count);
  if (sizes.empty() && extent % count != 0) {
    fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " does not divide into ", count, " equal parts");
  }
  if (!sizes.empty() && std::ssize(sizes) != count)
    fail(Status::BAD_ARGUMENTS, "got ", sizes.size(), " sizes for ", count, " parts");
  OpResults parts;
  for (int64_t part = 0, start = 0; part < count; ++part) {
    const int64_t size = sizes.empty() ? extent / count : sizes[part];
    if (size < 0 || size > extent - start || (part == count - 1 && size != extent - start)) {
      fail(Status::BAD_SHAPE, "with a part of ", size, ", the sizes do not add up to axis ", axis, " of ", x.shape());
    }
    parts.push_back(narrowed(x, axis, start, size));
    start += size;
  }
  return parts;
}

}  // namespace

void declareViews(Declarations& family) {
  family.push_back({
      .name = "reshape",
      .doc = "x's elements in C order under a new shape, of which one extent may be -1. It is a view where the strides "
             "allow one, and otherwise a copy. With -102 before the shape, the elements are taken in Fortran order.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("shape", &WithShape::shape)},
      .composite = reshape,
  });
  family.push_back({
      .name = "permute",
      .aliases = {"permute_dims"},
      .doc = "A view with the axes in this order.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("axes", &WithAxes::axes)},
      .composite = [](const Context& call) { return call.input(0).permute(call.args<WithAxes>().axes); },
  });
  family.push_back({
      .name = "transpose",
      .doc = "A view with the axes in reverse order.",
      .inputs = {{"x", kAnyOrComplex}},
      .composite = [](const Context& call) { return call.input(0).transpose(); },
  });
  family.push_back({
      .name = "expand_dims",
      .doc = "A view with new axes of extent 1 at these positions of the result, or at 0.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("axes", &WithAxes::axes)},
      .composite = expandDims,
  });
  family.push_back({
      .name = "squeeze",
      .doc = "A view without these axes of extent 1, or without all such axes.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("axes", &WithAxes::axes)},
      .composite = squeeze,
  });
  family.push_back({
      .name = "broadcast_to",
      .doc = "A view of x broadcast to this shape.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("shape", &WithShape::shape)},
      .composite = broadcastTo,
  });
  family.push_back({
      .name = "reverse",
      .aliases = {"flip"},
      .doc = "A view with these axes reversed, or all of them.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("axes", &WithAxes::axes)},
      .composite = reverse,
  });
  family.push_back({
      .name = "slice",
      .doc = "A view by NumPy's basic indexing. `ranges` has a start, a stop and a step for each index, and bounds are "
             "clamped to the axis. `kinds` has a character for each index: ':' for a range, which is the default, 'i' "
             "for the position in its start, 'n' for a new axis and '.' for an ellipsis.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("ranges", &Slicing::ranges).byNameOnly()},
      .sArgs = {argument("kinds", &Slicing::kinds)},
      .cppSignatures = {"x ranges"},
      .composite = slice,
  });
  family.push_back({
      .name = "unstack",
      .doc = "A view of each slice along the axis, without the axis.",
      .inputs = {{"x", kAnyOrComplex}},
      .outputs = {"parts"},
      .anyOutputCount = true,
      .iArgs = {argument("axis", &Split::axis)},
      .composite = unstack,
  });
  family.push_back({
      .name = "split",
      .doc = "A view of each of `count` parts along the axis. They are equal, or have these sizes.",
      .inputs = {{"x", kAnyOrComplex}},
      .outputs = {"parts"},
      .anyOutputCount = true,
      .iArgs = {argument("count", &Split::count).required(), argument("axis", &Split::axis),
                argument("sizes", &Split::sizes)},
      .composite = split,
  });
}

}  // namespace tandem::internal
