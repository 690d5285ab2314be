#include <optional>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Words = std::vector<int64_t>;

Words wordsOf(const int64_t* shapeInfo) {
  return {shapeInfo, shapeInfo + shape::shapeInfoLength(shape::rank(shapeInfo))};
}
Words wordsOf(const NDArray& array) { return wordsOf(array.shapeInfo()); }
Words parsed(const Words& words) { return wordsOf(ShapeInfo::parse(words).words()); }

TEST(ShapeInfo, HasTheWordsOfLibnd4j) {
  const NDArray a = NDArrayFactory::zeros({3, 4});
  EXPECT_EQ(wordsOf(a), Words({2, 3, 4, 4, 1, 8192, 1, 99}));
  EXPECT_EQ(wordsOf(a.transpose()), Words({2, 4, 3, 1, 4, 8192, 1, 102}));
  EXPECT_EQ(wordsOf(a.slice({Slice{}, 1})), Words({1, 3, 4, 8192, 4, 99}));
  EXPECT_EQ(wordsOf(a.slice({Slice{}, Slice{0, 2}})), Words({2, 3, 2, 4, 1, 8192, 0, 99}));
  EXPECT_EQ(wordsOf(a.slice({0, 0})), Words({0, 0, 1, 8192, 1, 99}));
  EXPECT_EQ(wordsOf(NDArrayFactory::zeros({0, 2}, FLOAT64, 'f')), Words({2, 0, 2, 1, 1, 16392, 1, 102}));
  EXPECT_EQ(wordsOf(NDArray()), wordsOf(NDArrayFactory::zeros({0})));
}

TEST(ShapeInfo, TrustsOnlyExtentsStridesAndDtype) {
  EXPECT_EQ(parsed({0, 16384, 1, 99}), Words({0, 0, 1, 16384, 1, 99}));
  EXPECT_EQ(parsed({2, 3, 4, 8, -1, 8192 + (int64_t{5} << 25), 1, 99}), Words({2, 3, 4, 8, -1, 8192, 0, 99}));
  EXPECT_EQ(parsed({2, 3, 4, 4, 1, 8192 + 8, 0, 102}), Words({2, 3, 4, 4, 1, 8192, 1, 99}));
}

TEST(ShapeInfo, RefusesBadWords) {
  EXPECT_ERROR(BAD_SHAPE, "no words", parsed({}));
  EXPECT_ERROR(BAD_RANK, "rank 33", parsed({33}));
  EXPECT_ERROR(BAD_RANK, "rank -1", parsed({-1, 8192, 1, 99}));
  EXPECT_ERROR(BAD_SHAPE, "takes 8 words, not 6", parsed({2, 3, 1, 8192, 1, 99}));
  EXPECT_ERROR(BAD_SHAPE, "negative extent", parsed({1, -3, 1, 8192, 1, 99}));
  EXPECT_ERROR(BAD_DATA_TYPE, "extras 24576", parsed({1, 3, 1, 24576, 1, 99}));
  EXPECT_ERROR(BAD_PARAMS, "order", parsed({1, 3, 1, 8192, 1, 99 + 256}));
  EXPECT_ERROR(BAD_SHAPE, "overflow", parsed({1, 3, INT64_MIN, 8192, 1, 99}));
  EXPECT_ERROR(BAD_SHAPE, "overflow", parsed({2, 2, 2, int64_t{1} << 58, int64_t{1} << 58, 8192, 1, 99}));
}

TEST(ShapeInfo, IndexMacrosMapALinearIndexToAnOffset) {
  const NDArray view = counting({4, 5, 6}).permute({2, 0, 1}).slice({Slice{.step = -2}});
  for (int64_t index = 0; index < view.lengthOf(); ++index) {
    int64_t coords[kMaxRank];
    int64_t offset = 0;
    TND_INDEX2COORDS(index, view.rankOf(), shape::shapeOf(view.shapeInfo()), coords);
    TND_COORDS2INDEX(view.rankOf(), shape::stride(view.shapeInfo()), coords, offset);
    EXPECT_EQ(offset, offsetsOf(view)[index]);
  }
}

TEST(Array, IsMadeFromValuesAndReadsThemBack) {
  const NDArray a = NDArrayFactory::create<double>({2, 3}, {1, 2, 3, 4, 5, 6.5});
  EXPECT_EQ(std::tuple(a.rankOf(), a.lengthOf(), a.sizeAt(-1), a.strideAt(0), a.dataType(), a.ordering()),
            std::tuple(2, 6, 3, 3, FLOAT64, 'c'));
  EXPECT_EQ(a.e<int>(1, 2), 6);
  EXPECT_EQ(a.e<float>(-1, 0), 4);
  EXPECT_EQ(a.transpose().e<double>(1), 4);
  a.p(0, 1, 20);
  a.p(-1, 7.5F);
  a.slice({1, 0}).p(true);
  EXPECT_EQ(a.transpose().toVector<float>(), std::vector<float>({1, 1, 20, 5, 3, 7.5}));
  EXPECT_TRUE(holds(NDArrayFactory::create<bool>({2}, {true, false}), {1, 0}));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(a.buffer()) % 64, 0);
}

TEST(Array, SharesItsBufferUntilDuplicated) {
  const NDArray a = counting({2, 3});
  const NDArray copy = a.dup();
  const uint64_t writes = a.dataBuffer()->writeCount();
  a.reshape({3, 2}).slice({1}) *= 10;
  EXPECT_TRUE(holds(a, {0, 1, 20, 30, 4, 5}));
  EXPECT_TRUE(holds(copy, {0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(a.dataBuffer()->writeCount(), writes + 1);
  EXPECT_EQ(a.slice({1, 1}).buffer(), a.bufferAsT<double>() + 4);
  static_assert(!std::is_assignable_v<NDArray, NDArray>, "a.slice(...) = b must not compile");
}

TEST(Array, ReshapesWithoutACopyWhereStridesAllow) {
  const NDArray a = counting({4, 6});
  EXPECT_EQ(a.slice({Slice{}, Slice{0, 4}}).reshape({2, 2, 2, -1}).dataBuffer(), a.dataBuffer());
  EXPECT_EQ(a.slice({Slice{.step = -1}, Slice{.step = -2}}).reshape({12}).dataBuffer(), a.dataBuffer());
  EXPECT_NE(a.transpose().reshape({24}).dataBuffer(), a.dataBuffer());
}

TEST(Array, OperatorsBroadcast) {
  const NDArray a = counting({2, 2}, FLOAT32, 1);
  EXPECT_TRUE(holds((2 * a - a.slice({0})) / 2 + 1, {1.5, 2, 3.5, 4}));
  (a += a.slice({0})) -= 1;
  EXPECT_TRUE(holds(a /= 2, {0.5, 1.5, 1.5, 2.5}));
  EXPECT_TRUE(holds(-vectorOf<uint8_t>({1}), {255}));
  EXPECT_ERROR(BAD_DATA_TYPE, "divide: output z has dtype int32, which cannot take a result of float64",
               vectorOf<int>({1}) /= 2);
  EXPECT_TRUE(holds(a.slice({0}).assign(NDArrayFactory::ones({1, 1, 2})), {1, 1}));
  EXPECT_ERROR(BAD_SHAPE, "assign: y [2,2] does not broadcast to x [2]", a.slice({0}).assign(a));
}

TEST(Array, ResultsFollowTheMemoryOrderOfTheInputs) {
  const NDArray a = counting({2, 3, 4});
  EXPECT_EQ((a.transpose() + 1).strides(), Shape({1, 4, 12}));
  EXPECT_EQ(ops::exp(a.permute({1, 2, 0}).slice({Slice{.step = -2}})).strides(), Shape({4, 1, 8}));
  EXPECT_EQ(ops::reduce_sum(a.transpose(), {1}).ordering(), 'f');
  EXPECT_TRUE(ops::abs(a.slice({0, 0}).broadcastTo({5, 4})).isContiguous());
}

TEST(Array, BorrowsMemoryAndReleasesItAfterTheLastView) {
  float data[4] = {1, 2, 3, 4};
  int releases = 0;
  const int64_t live = counters().liveBuffers;
  std::optional<NDArray> view =
      NDArray(DataBuffer::wrap(data, 16, false, [&] { ++releases; }), ShapeInfo(FLOAT32, {4})).slice({Slice{2}});
  *view += 1;
  EXPECT_EQ(std::tuple(data[2], releases, counters().liveBuffers), std::tuple(4, 0, live + 1));
  view.reset();
  EXPECT_EQ(std::pair(releases, counters().liveBuffers), std::pair(1, live));
}

TEST(Array, TwoWrappersOfOneMemoryCountAsOverlapping) {
  std::vector<double> data(1000, 1);
  data[0] = 5;
  NDArrayFactory::wrap(data.data() + 1, {999}) += NDArrayFactory::wrap(data.data(), {999});
  EXPECT_EQ(std::tuple(data[1], data[2], data[999]), std::tuple(6, 2, 2));
}

TEST(Array, ReadOnlyHoldsForItsViews) {
  const double data[2] = {1, 2};
  for (const NDArray& array : {NDArrayFactory::wrap(data, {2}), vectorOf({1.0, 2.0}).asReadOnly()}) {
    EXPECT_ERROR(BAD_OUTPUT, "read-only", array.slice({0}).p(3));
    EXPECT_ERROR(BAD_OUTPUT, "read-only", array.reshape({1, 2}).transpose().assign(3));
    EXPECT_TRUE(holds(array.dup() += 1, {2, 3}));
  }
}

TEST(Array, IsEmptyAndUsableAfterAMove) {
  NDArray a = counting({2, 2, 2, 2, 2, 2, 2, 2});
  const NDArray b = std::move(a);
  EXPECT_EQ((a + 1).shape(), Shape({0}));  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(b.e<int>(-1), 255);
}

TEST(Array, SlicesWithExtremeBoundsAndSteps) {
  const NDArray a = counting({5});
  EXPECT_TRUE(holds(a.slice({Slice{INT64_MIN, INT64_MAX, INT64_MAX}}), {0}));
  EXPECT_TRUE(holds(a.slice({Slice{INT64_MAX, INT64_MIN, INT64_MIN}}), {4}));
  EXPECT_EQ(counting({0, 3}).slice({Slice{}, 2}).shape(), Shape({0}));
}

TEST(Array, NamesWhatIsWrongWithACall) {
  const NDArray a = counting({2, 3});
  EXPECT_ERROR(BAD_SHAPE, "shape [2,2] takes 4 values, not 3", NDArrayFactory::create<int>({2, 2}, {1, 2, 3}));
  EXPECT_ERROR(BAD_SHAPE, "[2,-3] has a negative extent", NDArrayFactory::zeros({2, -3}));
  EXPECT_ERROR(BAD_SHAPE, "overflows", NDArrayFactory::zeros({int64_t{1} << 32, int64_t{1} << 32}));
  EXPECT_ERROR(BAD_SHAPE, "overflows", NDArrayFactory::zeros({0, INT64_MAX}));
  EXPECT_ERROR(BAD_RANK, "at most 32 axes", NDArrayFactory::zeros(std::vector<int64_t>(33, 1)));
  EXPECT_ERROR(BAD_PARAMS, "order must be 'c' or 'f'", a.dup('k'));
  EXPECT_ERROR(BAD_INPUT, "index 6 is out of range", a.e<int>(6));
  EXPECT_ERROR(BAD_INPUT, "out of range", a.e<int>(SIZE_MAX));
  EXPECT_ERROR(BAD_INPUT, "index -4 is out of range for 3", a.p(0, -4, 1));
  EXPECT_ERROR(BAD_RANK, "3 indices", a.e<int>(0, 0, 0));
  EXPECT_ERROR(BAD_SHAPE, "[2,3] is not one element", a.e<int>());
  EXPECT_ERROR(BAD_PARAMS, "axis 2 is out of range for rank 2", a.sizeAt(2));
  EXPECT_ERROR(BAD_DATA_TYPE, "holds float64, not float32", a.bufferAsT<float>());
  EXPECT_ERROR(BAD_INPUT, "index 3 is out of range for axis 1", a.slice({0, 3}));
  EXPECT_ERROR(BAD_RANK, "too many", a.slice({0, 0, 0}));
  EXPECT_ERROR(BAD_PARAMS, "step cannot be 0", a.slice({Slice{.step = 0}}));
  EXPECT_ERROR(BAD_PARAMS, "one ellipsis", a.slice({Index::ellipsis(), Index::ellipsis()}));
  EXPECT_ERROR(BAD_PARAMS, "axis 1 is repeated", a.permute({1, -1}));
  EXPECT_ERROR(BAD_RANK, "takes 2 axes", a.permute({0}));
  EXPECT_ERROR(BAD_SHAPE, "do not fill [4,-1]", a.reshape({4, -1}));
  EXPECT_ERROR(BAD_SHAPE, "more than one -1", a.reshape({-1, -1}));
  EXPECT_ERROR(BAD_SHAPE, "[2,3] does not broadcast to [3]", a.broadcastTo({3}));
  EXPECT_ERROR(BAD_SHAPE, "does not fit in a buffer of 48 bytes", a.view(ShapeInfo(FLOAT64, {6}), 1));
  EXPECT_ERROR(BAD_SHAPE, "does not fit", a.view(ShapeInfo::strided(FLOAT64, {2}, {-1}), 0));
  EXPECT_ERROR(BAD_SHAPE, "does not fit", a.view(ShapeInfo(FLOAT64, {1}), INT64_MAX));
  EXPECT_ERROR(BAD_INPUT, "null", NDArrayFactory::wrap<float>(nullptr, {2}));
  EXPECT_ERROR(BAD_INPUT, "not aligned",
               NDArray(DataBuffer::wrap(static_cast<char*>(a.buffer()) + 1, 8), ShapeInfo(FLOAT64, {1})));
  EXPECT_TRUE(identical(a, counting({2, 3})));
}

}  // namespace
}  // namespace tandem::testing
