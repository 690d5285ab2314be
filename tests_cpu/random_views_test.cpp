// Seeded property tests: random views and broadcasts against a model that keeps a plain list of element numbers.
#include <algorithm>
#include <numeric>
#include <set>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Coords = std::vector<int64_t>;

// A view as the shape and the C-ordered values that it should have.
struct Model {
  Coords extents;
  std::vector<long double> values;

  // The model of shape `newExtents` whose element at some coordinates is this one's at `source(coordinates)`.
  Model remap(const Coords& newExtents, const std::function<Coords(Coords)>& source) const {
    Model result{newExtents, {}};
    const int64_t length = std::accumulate(newExtents.begin(), newExtents.end(), int64_t{1}, std::multiplies());
    for (int64_t index = 0; index < length; ++index) {
      Coords coords(newExtents.size());
      for (int64_t axis = std::ssize(coords) - 1, rest = index; axis >= 0; rest /= newExtents[axis--])
        coords[axis] = rest % newExtents[axis];
      const Coords from = source(coords);
      int64_t at = 0;
      for (size_t axis = 0; axis < extents.size(); ++axis) at = at * extents[axis] + from[axis];
      result.values.push_back(values.at(at));
    }
    return result;
  }
};

// What Python's slice selects, by walking it.
Coords walk(const Slice& slice, int64_t extent) {
  const auto position = [&](int64_t bound) { return bound < 0 ? bound + extent : bound; };
  const bool forward = slice.step > 0;
  int64_t at = slice.start ? position(*slice.start) : forward ? 0 : extent - 1;
  at = forward ? std::max<int64_t>(at, 0) : std::min(at, extent - 1);
  Coords picked;
  for (; at >= 0 && at < extent && (!slice.stop || (forward ? at < position(*slice.stop) : at > position(*slice.stop)));
       at += slice.step) {
    picked.push_back(at);
  }
  return picked;
}

class RandomViews : public ::testing::Test {
 protected:
  int64_t pick(int64_t count) { return below(random_, count); }

  void slice(NDArray& array, Model& model, int64_t axis) {
    const int64_t extent = model.extents[axis];
    const auto bound = [&] { return pick(2) == 0 ? std::nullopt : std::optional(pick(2 * extent + 5) - extent - 2); };
    const Slice range{bound(), bound(), (1 + pick(3)) * (pick(2) == 0 ? 1 : -1)};
    const Coords picked = walk(range, extent);
    if (picked.empty() && pick(8) != 0) return;
    std::vector<Index> indices(axis, Slice{});
    indices.emplace_back(range);
    array = array.slice(indices);
    Coords extents = model.extents;
    extents[axis] = std::ssize(picked);
    model = model.remap(extents, [&](Coords c) { return c[axis] = picked[c[axis]], c; });
  }

  void takeOne(NDArray& array, Model& model, int64_t axis) {
    const int64_t position = pick(model.extents[axis]);
    std::vector<Index> indices{Index::ellipsis(), position - pick(2) * model.extents[axis]};
    indices.resize(1 + model.extents.size() - axis, Slice{});
    array = array.slice(indices);
    Coords extents = model.extents;
    extents.erase(extents.begin() + axis);
    model = model.remap(extents, [&](Coords c) { return c.insert(c.begin() + axis, position), c; });
  }

  void permute(NDArray& array, Model& model) {
    Coords axes(model.extents.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random_);
    array = array.permute(axes);
    Coords extents;
    for (const int64_t axis : axes) extents.push_back(model.extents[axis]);
    model = model.remap(extents, [&](const Coords& c) {
      Coords from(c.size());
      for (size_t i = 0; i < c.size(); ++i) from[axes[i]] = c[i];
      return from;
    });
  }

  void reshape(NDArray& array, Model& model) {
    model.extents.clear();
    int64_t left = array.lengthOf();
    for (int64_t tries = pick(6); tries > 0; --tries) {
      if (const int64_t extent = 1 + pick(4); left % extent == 0) model.extents.push_back(extent), left /= extent;
    }
    const auto at = pick(std::ssize(model.extents) + 1);
    Coords asked = model.extents;
    asked.insert(asked.begin() + at, pick(2) == 0 ? -1 : left);
    model.extents.insert(model.extents.begin() + at, left);
    array = array.reshape(asked);
  }

  void broadcast(NDArray& array, Model& model) {
    Coords extents = model.extents;
    extents.insert(extents.begin(), 1 + pick(3));
    array = array.slice({Index::newAxis()}).broadcastTo(extents);
    model = model.remap(extents, [](const Coords& c) { return Coords(c.begin() + 1, c.end()); });
  }

  void change(NDArray& array, Model& model) {
    const int64_t axis = array.rankOf() > 0 ? pick(array.rankOf()) : -1;
    const int64_t choice = pick(12);
    if (choice < 5 && axis >= 0) return slice(array, model, axis);
    if (choice == 5 && axis >= 0 && model.extents[axis] > 0) return takeOne(array, model, axis);
    if (choice == 6 && array.rankOf() < 6) return broadcast(array, model);
    choice < 10 ? permute(array, model) : reshape(array, model);
  }

  // A random view of `base`, whose elements are their own offsets.
  NDArray anyView(const NDArray& base) {
    NDArray view = base;
    const Shape extents = base.shape();
    Model model{{extents.begin(), extents.end()}, elementsOf(base)};
    for (int64_t steps = pick(5); steps > 0; --steps) change(view, model);
    EXPECT_EQ(view.shape(), Shape(model.extents));
    EXPECT_TRUE(holds(view, model.values));
    return view;
  }

  Random random_{11};
};

TEST_F(RandomViews, HaveTheElementsOfTheModelAndCopyThem) {
  for (int trial = 0; trial < 4000 && !HasFailure(); ++trial) {
    const NDArray view = anyView(counting(randomShape(random_, 1 + pick(200)), INT32));
    for (const NDArray& copy : {view.dup(), view.dup('c'), view.dup('f')}) EXPECT_TRUE(identical(copy, view));
    EXPECT_EQ(ShapeInfo::parse(std::span(view.shapeInfo(), shape::shapeInfoLength(view.rankOf()))).length(),
              view.lengthOf());
  }
}

TEST_F(RandomViews, AreRefusedAsOutputsExactlyWhenTheyOverlap) {
  int refused = 0;
  for (int trial = 0; trial < 4000 && !HasFailure(); ++trial) {
    const NDArray base = counting({400}, INT32);
    Shape extents;
    for (int64_t rank = 1 + pick(3); rank > 0; --rank) extents.push_back(1 + pick(4));
    const auto anyStrides = [&] {
      Shape strides = extents;
      for (int64_t& stride : strides) stride = pick(31) - 15;
      return base.view(ShapeInfo::strided(INT32, extents, strides), 190 + pick(20));
    };
    const NDArray dx = anyStrides();
    const NDArray dy = anyStrides();
    std::set<long double> distinct;
    for (const NDArray& view : {dx, dy}) std::ranges::copy(elementsOf(view), std::inserter(distinct, distinct.end()));
    const NDArray x = counting(extents, INT32);
    if (std::ssize(distinct) == 2 * dx.lengthOf()) {
      ops::multiply_bp(x, x, 1, dx, dy);
      EXPECT_TRUE(identical(dx, x) && identical(dy, x));
    } else {
      EXPECT_ERROR(BAD_OUTPUT, "overlap", ops::multiply_bp(x, x, 1, dx, dy));
      ++refused;
    }
  }
  EXPECT_TRUE(refused > 500 && refused < 3500) << refused;
}

TEST_F(RandomViews, OfOneBufferAreAssignedAsIfThroughACopy) {
  for (int trial = 0; trial < 2000 && !HasFailure(); ++trial) {
    const NDArray base = counting({12, 12});
    const int64_t side = 1 + pick(6);
    const auto window = [&] {
      const auto range = [&](int64_t step) {
        const int64_t first = pick(12 - (side - 1) * step);
        return Slice{first, first + (side - 1) * step + 1, step};
      };
      const NDArray view =
          base.slice({range(1 + pick(2)), range(1 + pick(2))}).slice({Slice{.step = pick(2) == 0 ? 1 : -1}});
      return pick(2) == 0 ? view : view.transpose();
    };
    const NDArray to = window();
    const NDArray from = window();
    std::vector<long double> wanted = elementsOf(base);
    for (int64_t i = 0; i < to.lengthOf(); ++i) wanted[to.e<size_t>(i)] = from.e<double>(i);
    to.assign(from);
    EXPECT_TRUE(holds(base, wanted));
  }
}

TEST_F(RandomViews, BroadcastAndSumAsAPlainLoopDoes) {
  for (int trial = 0; trial < 1200 && !HasFailure(); ++trial) {
    checkRandomBroadcast(random_, trial % 10 == 0 ? 200000 : 3000);
  }
}

TEST_F(RandomViews, WithTwoLargeSummedGradientsMatchAPlainLoop) {
  for (const auto& [x, y] :
       {std::pair<Shape, Shape>{{20011, 2, 1}, {20011, 1, 3}}, {{3, 1, 17001}, {1, 2, 17001}}, {{40001, 1}, {1, 5}}}) {
    const auto draw = [&](const Shape& extents) { return randomArray(extents, FLOAT64, random_, false); };
    checkInAnyLayout(random_, "multiply_bp", {{draw(x), draw(y), draw(shape::broadcast(x, y))}});
  }
}

}  // namespace
}  // namespace tandem::testing
