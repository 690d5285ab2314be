#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

int64_t lengthOf(const Coords& extents) { return ShapeInfo(BOOL, extents).length(); }

// The same elements in C order.
Results relabelled(const OpCall& call, const Shape& extents) {
  return {{extents, call.inputs[0].dataType(), elementsOf(call.inputs[0])}};
}

Arguments reshapes(const Coords& extents) {
  const Coords backwards(extents.rbegin(), extents.rend());
  Coords fortran = backwards;
  fortran.insert(fortran.begin(), -102);
  return {{-1}, backwards, {-99, 1, lengthOf(extents)}, fortran};
}

Results reshape(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const bool ordered = !call.i.empty() && call.i[0] < -1;
  const Coords extents =
      call.i == Coords{-1} ? Coords{x.lengthOf()} : Coords(call.i.begin() + (ordered ? 1 : 0), call.i.end());
  if (!ordered || call.i[0] == -99) return relabelled(call, extents);
  return {gathered(x, extents, [&](Coords at) {
    int64_t place = 0;
    for (auto axis = std::ssize(at) - 1; axis >= 0; --axis) place = place * extents[axis] + at[axis];
    for (int axis = 0; axis < x.rankOf(); place /= x.sizeAt(axis++)) at[axis] = place % x.sizeAt(axis);
    return at;
  })};
}

Arguments permutations(const Coords& extents) {
  Coords rotated(extents.size());
  for (int64_t axis = 0; axis < std::ssize(extents); ++axis) rotated[axis] = axis - 1;
  return {rotated};
}

Results permute(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Coords axes;
  Shape extents;
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    axes.push_back(call.i.empty() ? x.rankOf() - 1 - axis : axisOf(call.i[axis], x.rankOf()));
    extents.push_back(x.sizeAt(axes.back()));
  }
  return {gathered(x, extents, [&](const Coords& at) {
    Coords from = at;
    for (size_t axis = 0; axis < at.size(); ++axis) from[axes[axis]] = at[axis];
    return from;
  })};
}

Results expandDims(const OpCall& call) {
  Coords extents = coordsOf(call.inputs[0].shape());
  if (call.i != Coords{-1}) extents.insert(extents.begin(), 1);
  if (!call.i.empty()) extents.push_back(1);
  return relabelled(call, extents);
}

Arguments squeezes(const Coords& extents) {
  const auto one = std::ranges::find(extents, 1);
  return one == extents.end() ? Arguments{{}} : Arguments{{}, {one - extents.end()}};
}

Results squeeze(const OpCall& call) {
  Coords extents = coordsOf(call.inputs[0].shape());
  if (call.i.empty()) {
    std::erase(extents, 1);
  } else {
    extents.erase(extents.end() + call.i[0]);
  }
  return relabelled(call, extents);
}

Calls broadcastCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const Shape& source : smallerShapes(extents))
    calls.push_back({.inputs = {randomArray(source, type, random)}, .i = coordsOf(extents)});
  return calls;
}

Results broadcastTo(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  return {gathered(x, call.i, [&](Coords at) {
    at.erase(at.begin(), at.end() - x.rankOf());
    for (int axis = 0; axis < x.rankOf(); ++axis) at[axis] %= x.sizeAt(axis);
    return at;
  })};
}

Results reverse(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  return {gathered(x, x.shape(), [&](Coords at) {
    for (int axis = call.i.empty() ? 0 : x.rankOf() - 1; axis < x.rankOf(); ++axis)
      at[axis] = x.sizeAt(axis) - 1 - at[axis];
    return at;
  })};
}

// Every other row from the second, or all rows backwards.
Results slice(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  if (call.i.empty()) return relabelled(call, x.shape());
  Shape extents = x.shape();
  if (call.i[2] == 2) extents[0] /= 2;
  return {gathered(x, extents, [&](Coords at) {
    at[0] = call.i[2] == 2 ? 1 + 2 * at[0] : extents[0] - 1 - at[0];
    return at;
  })};
}

Expected part(const NDArray& x, int axis, int64_t start, int64_t size) {
  Shape extents = x.shape();
  extents[axis] = size;
  return gathered(x, extents, [&](Coords at) {
    at[axis] += start;
    return at;
  });
}

Arguments shortAxes(const Coords& extents) {
  Arguments axes;
  for (int64_t axis = 0; axis < std::ssize(extents); ++axis) {
    if (extents[axis] > 0 && extents[axis] < 10) axes.push_back({axis});
  }
  return axes;
}

Results unstack(const OpCall& call) {
  const auto axis = static_cast<int>(call.i[0]);
  Coords extents = coordsOf(call.inputs[0].shape());
  extents.erase(extents.begin() + axis);
  Results parts;
  for (int64_t i = 0; i < call.inputs[0].sizeAt(axis); ++i)
    parts.emplace_back(part(call.inputs[0], axis, i, 1)).extents = extents;
  return parts;
}

Arguments splits(const Coords& extents) {
  if (extents.empty()) return {};
  return {{extents[0] % 3 == 0 ? 3 : 1}, {3, -1, extents.back() / 3, 0, extents.back() - extents.back() / 3}};
}

Results split(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Results parts;
  for (int64_t i = 0, start = 0; i < call.i[0]; ++i) {
    const int64_t size = call.i.size() == 1 ? x.sizeAt(0) / call.i[0] : call.i[2 + i];
    parts.push_back(part(x, call.i.size() == 1 ? 0 : x.rankOf() - 1, start, size));
    start += size;
  }
  return parts;
}

}  // namespace

std::vector<OpRecord> viewRecords() {
  return {
      {"reshape", withIArgs(reshapes), reshape},
      {"permute", withIArgs(permutations), permute},
      {"transpose", unaryCalls, permute},
      {"expand_dims", withIArgs([](const Coords&) { return Arguments{{}, {-1}, {-1, 0}}; }), expandDims},
      {"squeeze", withIArgs(squeezes), squeeze},
      {"broadcast_to", broadcastCalls, broadcastTo},
      {"reverse", withIArgs([](const Coords& e) { return e.empty() ? Arguments{{}} : Arguments{{}, {-1}}; }), reverse},
      {"slice", withIArgs([](const Coords& e) {
         return e.empty() ? Arguments{{}} : Arguments{{1, INT64_MAX, 2}, {-1, INT64_MIN, -1}};
       }),
       slice},
      {"unstack", withIArgs(shortAxes), unstack},
      {"split", withIArgs(splits), split},
  };
}

}  // namespace tandem::testing
