// NumPy's indexing through NDArray::get, put and addAt. python/tests/test_indexing.py compares it with NumPy at large.
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

NDArray positions(const std::vector<int64_t>& values) { return vectorOf<int64_t>(values); }

TEST(Indexing, PutsTheArraysAxesInPlaceUnlessOtherEntriesPartThem) {
  const NDArray x = counting({2, 3, 4});
  const NDArray two = positions({0, -1});
  EXPECT_TRUE(holds(x.get({1, two, two}), {12, 23}));
  EXPECT_EQ(x.get({Slice{}, positions({0, 1, 2, 0, 1}), 1}).shape(), (Shape{2, 5}));
  EXPECT_EQ(x.get({0, Slice{}, two}).shape(), (Shape{2, 3}));
  EXPECT_TRUE(holds(x.get({0, Slice{}, two}), {0, 4, 8, 3, 7, 11}));
  EXPECT_EQ(x.get({Slice{}, two, Index::newAxis(), two.reshape({2, 1})}).shape(), (Shape{2, 2, 2, 1}));
  EXPECT_TRUE(holds(x[x > 20], {21, 22, 23}));
  EXPECT_TRUE(holds(x.get({Index::ellipsis(), 2, vectorOf<bool>({true, false, false, true})}), {8, 11, 20, 23}));
}

TEST(Indexing, WritesAndAccumulatesThroughAnyView) {
  const NDArray x = NDArrayFactory::zeros({2, 3}, INT16);
  const NDArray view = x.transpose().slice({Slice{.step = -1}});
  view.put({positions({0, 0, 2}), positions({1, 1, 0})}, vectorOf({5.0, 6.9, 7.0}));
  EXPECT_TRUE(holds(x, {7, 0, 0, 0, 0, 6}));
  view.addAt({positions({1, 1, 0})}, 2).put({view == 7}, -1);
  EXPECT_TRUE(holds(x, {-1, 4, 2, 0, 4, 8}));
  EXPECT_ERROR(BAD_INPUT, "index 3 is out of range", view.put({positions({0, 3})}, 9));
  EXPECT_ERROR(BAD_INPUT, "70000 is out of range for int16", view.put({positions({0, 1})}, vectorOf({1.0, 70000.0})));
  EXPECT_ERROR(BAD_DATA_TYPE, "cannot be stored as int16", view.addAt({positions({0})}, 0.5));
  EXPECT_TRUE(holds(x, {-1, 4, 2, 0, 4, 8}));
}

TEST(Indexing, AddsSixteenBitFloatsInFloat32) {
  const NDArray x = NDArrayFactory::zeros({2, 2}, BFLOAT16);
  x.addAt({Slice{}, NDArrayFactory::full<int64_t>({1000}, -1)}, 1);
  EXPECT_TRUE(holds(x, {0, 1000, 0, 1000}));
}

TEST(Indexing, TakesMemoryOnlyForWhatItSelects) {
  // No machine could hold a copy of this.
  const int64_t side = int64_t{1} << 24;
  const NDArray x = counting({2, 1, 1}).broadcastTo({2, side, side}).permute({1, 0, 2});
  const NDArray far = positions({side - 1});
  EXPECT_TRUE(holds(x.get({far, positions({1, 0}), far}), {1, 0}));
  EXPECT_TRUE(holds(ops::gather_nd(x, positions({7, 1, 9})), {1}));
  EXPECT_TRUE(holds(x.get({far, Slice{}, Slice{0, 2}}), {0, 0, 1, 1}));
}

TEST(Indexing, ReadsAKeyFromText) {
  const NDArray x = counting({3, 4});
  EXPECT_TRUE(holds(x.get(Index::parse("1:3, ::-2")), {7, 5, 11, 9}));
  EXPECT_TRUE(holds(x.get(Index::parse(" [0, -1] , ?,", {positions({1, 2})})), {1, 10}));
  EXPECT_EQ(x.get(Index::parse("None, ..., -1")).shape(), (Shape{1, 3}));
  EXPECT_EQ(x.get(Index::parse("")).shape(), x.shape());
  EXPECT_EQ(x.get(Index::parse("[]")).shape(), (Shape{0, 4}));
  for (const char* text : {"1:2:3:4", "a", "1,,2", "[1", "1.5", "[[1]]", "99999999999999999999", "]"})
    EXPECT_ERROR(BAD_PARAMS, "is none of", Index::parse(text));
  EXPECT_ERROR(BAD_PARAMS, "takes 1 arrays, not 0", Index::parse("?"));
}

TEST(Indexing, NamesWhatDoesNotFit) {
  const NDArray x = counting({3, 4});
  const NDArray i = positions({0, 1});
  EXPECT_ERROR(BAD_RANK, "3 indices are too many for shape [3,4]", x.get({i, x > 0}));
  EXPECT_ERROR(BAD_SHAPE, "a mask [2] does not fit axis 1", x.get({0, i > 0}));
  EXPECT_ERROR(BAD_SHAPE, "do not broadcast", x.get({i, positions({0, 1, 2})}));
  EXPECT_ERROR(BAD_DATA_TYPE, "integers or bools, not float64", x[x]);
  EXPECT_ERROR(BAD_PARAMS, "makes no view", x.slice({i}));
  EXPECT_ERROR(BAD_OUTPUT, "read-only", x.asReadOnly().put({i}, 1));
}

TEST(Indexing, HasGradients) {
  const NDArray i = positions({0, 0, 1});
  const auto loss = [&](const NDArray& x, const NDArray& values) {
    const NDArray y = x.dup().put({Slice{}, i}, values);
    return y.transpose().get({i, 1}).sum() + y[y > 100].sum();
  };
  const auto [dx, dValues] = grad(loss)(counting({2, 3}) * 50, counting({3}));
  EXPECT_TRUE(holds(dx, {0, 0, 0, 0, 0, 1}));
  EXPECT_TRUE(holds(dValues, {0, 2, 1}));
}

}  // namespace
}  // namespace tandem::testing
