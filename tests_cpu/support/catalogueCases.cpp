#include "tests_cpu/support/catalogueCases.h"

#include <cmath>

#include "examples/kmeans.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Ints = std::vector<int64_t>;

NDArray ints(const Ints& values) { return vectorOf<int64_t>(values); }

void extremesAndOrderWithNan() {
  EXPECT_TRUE(holds(ops::argmax(vectorOf({1.0, kNaN, 9.0, kNaN})), {1}));
  EXPECT_TRUE(holds(ops::argmin(vectorOf({1.0, kNaN, -9.0, kNaN})), {1}));
  for (const DataType type : kFloatTypes) {
    EXPECT_TRUE(holds(ops::sort(vectorOf({3.0, -kNaN, -kInf, kInf, -0.0}).cast(type)), {-kInf, -0.0, 3, kInf, kNaN}));
  }
  EXPECT_TRUE(holds(ops::reduce_max(vectorOf({-5.0, -2.0})), {-2}));
  // The first of equal extremes wins, also in a long row that runs backwards in memory.
  const NDArray ties = NDArrayFactory::zeros({100000});
  for (const int at : {700, 701, 90000}) ties.p(at, 1);
  EXPECT_TRUE(holds(ops::argmax(ties), {700}));
  EXPECT_TRUE(holds(ops::argmax(ops::reverse(ties)), {9999}));
  EXPECT_TRUE(holds(ops::argmax(ops::fill({300}, -kInf)), {0}));
}

void integersNeverTrap() {
  for (const DataType type : {INT8, INT32, INT64}) {
    const long double lowest = -std::ldexp(1.0L, 8 * sizeOf(type) - 1);
    const NDArray x = ints({static_cast<int64_t>(lowest), 7, -7}).cast(type);
    const NDArray y = ints({-1, 7, 2}).cast(type);
    EXPECT_TRUE(holds(ops::floordiv(x, y), {lowest, 1, -4}));
    EXPECT_TRUE(holds(ops::truncatediv(x, y), {lowest, 1, -3}));
    EXPECT_TRUE(holds(ops::floormod(x, y), {0, 0, 1}));
    EXPECT_TRUE(holds(ops::fmod(x, y), {0, 0, -1}));
  }
}

void integersAreNeverRounded() {
  constexpr int64_t kOdd = (int64_t{1} << 62) + 1;
  EXPECT_TRUE(holds(ops::range(kOdd, kOdd + 5, 2), {kOdd, kOdd + 2, kOdd + 4}));
  EXPECT_TRUE(holds(ops::range(INT64_MIN, INT64_MAX, INT64_MAX), {INT64_MIN, -1, INT64_MAX - 1}));
  EXPECT_TRUE(holds(ops::fill({1}, kOdd), {kOdd}));
  EXPECT_TRUE(holds(ops::less(ints({kOdd - 1, kOdd, -1}), vectorOf<uint64_t>({kOdd, kOdd, UINT64_MAX})), {1, 0, 1}));
  EXPECT_TRUE(holds(ops::greater(vectorOf<uint8_t>({0, 255}), -1), {1, 1}));
  EXPECT_TRUE(holds(ops::equals(vectorOf<uint8_t>({0}), 256), {0}));
  EXPECT_TRUE(holds(ops::argmax(ints({kOdd - 1, kOdd})), {1}));
  EXPECT_TRUE(holds(ops::isin(ints({kOdd, kOdd - 1, -1}), vectorOf<uint64_t>({kOdd - 1, UINT64_MAX})), {0, 1, 0}));
}

void boundsNeedNotFitTheDtype() {
  for (const DataType type : {UINT8, UINT64}) {
    const NDArray x = ints({1, 200}).cast(type);
    EXPECT_TRUE(identical(ops::clip(x, -1, 256), x));
    EXPECT_ERROR(BAD_PARAMS, "no integer", ops::clipbyvalue(x, 0.2, 0.8));
    EXPECT_THROW(ops::clip(x, -2, -1), Error);
  }
  EXPECT_TRUE(holds(ops::lin_space(0, 256, 4, UINT8, false), {0, 64, 128, 192}));
  EXPECT_TRUE(holds(ops::range(0.0, 1e-300, 1e300), {0}));
  EXPECT_TRUE(holds(ops::bincount(ints({1, 0, 1}).cast(BOOL)), {1, 2}));
  EXPECT_TRUE(holds(ops::random_categorical({1, 0}, ints({0, 1000})), {1}));
}

void resultsThatCanBeExactAre() {
  EXPECT_TRUE(holds(ops::lin_space(-60000, 60000, 3, FLOAT16), {-60000, 0, 60000}));
  EXPECT_EQ(ops::lin_space(0, 1, 42).e<float>(-1), 1);
  EXPECT_EQ(ops::lin_space(1e-300, 1e300, 3, FLOAT64).e<double>(0), 1e-300);
  EXPECT_DOUBLE_EQ(ops::quantile(ops::greater(ops::range(1001), 700), 0.7001).e<double>(), 0.09999999999994458);
  EXPECT_TRUE(holds(ops::lin_space(-1.5e308, 1.5e308, 3, FLOAT64), {-1.5e308, 0, 1.5e308}));
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const NDArray n = ops::range(1, 11, 1, type);
    EXPECT_TRUE(identical(ops::log10(ops::cumprod(ops::fill({10}, 10, type))), n));
    EXPECT_TRUE(identical(ops::log2(ops::exp2(n)), n));
    EXPECT_TRUE(identical(ops::cbrt(n * n * n), n));
    EXPECT_TRUE(identical(ops::pow(-n, 5), -n * n * n * n * n));
    EXPECT_TRUE(identical(ops::pow(n * n, 0.5), n));
    EXPECT_TRUE(identical(ops::gamma(n + 1), ops::cumprod(n)));
    EXPECT_TRUE(holds(ops::tanh(vectorOf({-0.0, 50.0}).cast(type)), {-0.0, 1}));
  }
}

void nothingOverflowsOnTheWay() {
  const auto single = [](float x) { return NDArrayFactory::scalar(x); };
  EXPECT_FLOAT_EQ(ops::sinh(single(89)).e<float>(), 2.2448064e38F);
  EXPECT_FLOAT_EQ(ops::asinh(single(1e20F)).e<float>(), 46.744849F);
  EXPECT_FLOAT_EQ(ops::log1p(single(2e38F)).e<float>(), 88.191381F);
  EXPECT_TRUE(holds(ops::fmod(NDArrayFactory::scalar(0x1p1000), 0x3p-1000), {0x1p-1000}));
  EXPECT_TRUE(holds(ops::reduce_norm2(vectorOf({0x3p1000, 0x4p1000})), {0x5p1000}));
  EXPECT_TRUE(holds(ops::reduce_norm2(vectorOf({0x3p-1060, 0x4p-1060})), {0x5p-1060}));
  EXPECT_TRUE(holds(ops::reduce_prod(ops::tile(vectorOf({0x1p600, 0x1p-600}), {500})), {1}));
  for (const float size : {3e38F, 1e-42F}) {
    const NDArray row = ops::tile(vectorOf({size, -size, size}), {20});
    EXPECT_NEAR(ops::layer_norm(row, 1, 0, {}, 0).e<float>(1), -std::sqrt(2.0), 1e-6);
  }
}

void aLargeMeanCostsNothing() {
  for (const auto& [type, mean] : {std::pair{FLOAT32, 0x1p23}, {FLOAT64, 0x1p52}}) {
    for (const int64_t pairs : {2, 600, 50000}) {
      const NDArray x = ops::tile(vectorOf({mean, mean + 1}).cast(type), {pairs});
      EXPECT_TRUE(holds(ops::reduce_variance(x), {0.25}));
      EXPECT_TRUE(holds(ops::reduce_stdev(ops::stack({x, x}, 1), {0}), {0.5, 0.5}));
      if (type == FLOAT32) {
        EXPECT_TRUE(holds(ops::layer_norm(x, 1, 0, {}, 0).slice({Slice{0, 2}}), {-1, 1}));
      }
    }
  }
  // The longest row that is measured from its first element, with that as far from the mean as one can be.
  constexpr int64_t kLongest = 1 << 17;
  const NDArray outlier = ops::fill({kLongest}, 3.3F, FLOAT32);
  outlier.slice({0}).assign(104857.7F);
  const NDArray standardized = ops::layer_norm(outlier, 1, 0, {}, 0);
  EXPECT_FLOAT_EQ(standardized.e<float>(0), std::sqrt(kLongest - 1.0));
  EXPECT_FLOAT_EQ(standardized.e<float>(-1), -1 / std::sqrt(kLongest - 1.0));
  EXPECT_NEAR(ops::log_poch(1e15, 1e-3).e<double>(), 1e-3 * std::log(1e15), 1e-16);
  EXPECT_EQ(ops::cumsum(ops::fill({1 << 18}, 0.1F, FLOAT32)).e<float>(-1), 0.1F * (1 << 18));
}

void eachRowIsShiftedByItsOwnMaximum() {
  for (const int64_t length : {4, 64}) {
    const NDArray x = vectorOf<float>({-30000, 0, 30000}).reshape({3, 1}).broadcastTo({3, length}).dup('c');
    EXPECT_TRUE(identical(ops::softmax(x), NDArrayFactory::full({3, length}, 1.0F / static_cast<float>(length))));
    EXPECT_FLOAT_EQ(ops::log_softmax(x).e<float>(0, 0), -std::log(static_cast<float>(length)));
    EXPECT_FLOAT_EQ(ops::reduce_logsumexp(x, {1}).e<float>(0), -30000 + std::log(static_cast<float>(length)));
  }
  EXPECT_TRUE(holds(ops::reduce_logsumexp(NDArrayFactory::create<double>({2, 2}, {-kInf, -kInf, kInf, 1}), {1}),
                    {-kInf, kInf}));
}

void theSlowFunctionsHaveTheirEdges() {
  EXPECT_TRUE(holds(ops::igamma(vectorOf({0.0, 1.0, 1.0, -1.0, 0.0, 2000.0, 1e300}),
                                vectorOf({1.0, 0.0, kInf, 1.0, 0.0, 1e-20, 2e300})),
                    {1, 0, 1, kNaN, kNaN, 0, 1}));
  EXPECT_TRUE(holds(
      ops::betainc(vectorOf({1e300, 2.0, 0.0, 1.0}), vectorOf({1e300, 2.0, 1.0, 1.0}), vectorOf({0.5, 1.0, 0.5, 2.0})),
      {0.5, 1, 1, kNaN}));
  EXPECT_TRUE(holds(ops::zeta(vectorOf({1.0, 0.5, 2.0, 2.5, kInf, 3.0}), vectorOf({1.0, 1.0, -3.0, -0.5, 1.0, kInf})),
                    {kInf, kNaN, kInf, kNaN, 1, 0}));
  EXPECT_NEAR(ops::zeta(3, -1.5).e<double>(), 0.11810202582086371, 1e-14);
  EXPECT_TRUE(holds(ops::lbeta(vectorOf({0.0, kInf, kNaN, 20.0}), vectorOf({1.0, 2.0, 1.0, kInf})),
                    {kInf, -kInf, kNaN, -kInf}));
  EXPECT_TRUE(
      holds(ops::log_poch(vectorOf({0.0, 3.0, 0.0, kNaN}), vectorOf({0.0, kInf, 2.0, 0.0})), {0, kInf, -kInf, kNaN}));
}

void repeatedIndicesScatterTheSameEveryTime() {
  const NDArray indices = ops::floormod(ops::range(5000), 3);
  const NDArray updates = ops::random_normal({1, 1}, 0, 1e6, {5000, 20});
  const NDArray ref = NDArrayFactory::zeros({3, 20});
  const NDArray first = ops::scatter_add(ref, indices, updates);
  forEachThreadCount([&] { EXPECT_TRUE(identical(ops::scatter_add(ref, indices, updates), first)); });
  EXPECT_TRUE(identical(ops::scatter_upd(ref, indices, updates), ops::gather(updates, ints({4998, 4999, 4997}))));
}

void badIndicesAxesAndShapesAreNamed() {
  const NDArray x = counting({2, 3});
  EXPECT_ERROR(BAD_INPUT, "gather: index 3 is out of range for axis 1 of shape [2,3]", ops::gather(x, ints({0, 3}), 1));
  EXPECT_ERROR(BAD_INPUT, "gather: index -3 ", ops::gather(x, ints({0, -3})));
  EXPECT_ERROR(BAD_INPUT, "gather: index 18446744073709551615 ", ops::gather(x, vectorOf<uint64_t>({0, UINT64_MAX})));
  EXPECT_ERROR(BAD_INPUT, "gather: index 0 ", ops::gather(counting({0, 0}), 0));
  EXPECT_ERROR(BAD_DATA_TYPE, "gather: indices has dtype float64", ops::gather(x, x));
  EXPECT_ERROR(BAD_INPUT, "gather_nd: index 5 is out of range for axis 1", ops::gather_nd(x, ints({1, 5})));
  EXPECT_ERROR(BAD_SHAPE, "gather_nd: the last axis of indices [3]", ops::gather_nd(x, ints({0, 0, 0})));
  EXPECT_ERROR(BAD_INPUT, "take_along_axis: index -9223372036854775808",
               ops::take_along_axis(x, ints({0, INT64_MIN}).reshape({2, 1})));
  EXPECT_ERROR(BAD_INPUT, "scatter_add: index 2 ", ops::scatter_add(x, ints({0, 2}), 1, x));
  EXPECT_ERROR(BAD_SHAPE, "scatter_upd: updates [2] do not broadcast to [1,3]",
               ops::scatter_upd(x, ints({0}), ints({1, 2}), x));
  EXPECT_ERROR(BAD_DATA_TYPE, "scatter_max: updates of float64", ops::scatter_max(ints({1}), 0, 0.5));
  EXPECT_TRUE(identical(x, counting({2, 3})));
  EXPECT_ERROR(BAD_SHAPE, "boolean_mask: mask [3]", ops::boolean_mask(x, ops::fill({3}, true)));
  EXPECT_ERROR(BAD_SHAPE, "boolean_mask_assign: values [2] do not broadcast to [3]",
               ops::boolean_mask_assign(x, ops::less(x, 3), ints({1, 2})));
  EXPECT_ERROR(BAD_INPUT, "unsorted_segment_sum: segments must be below 2, but one is 2",
               ops::unsorted_segment_sum(x, ints({0, 2}), 2));
  EXPECT_ERROR(BAD_INPUT, "bincount: the values of x must not be negative, but one is -4",
               ops::bincount(ints({1, -4})));
  EXPECT_ERROR(BAD_INPUT, "onehot: indices must be below 3, but one is 3", ops::onehot(ints({0, 3}), 3));
  EXPECT_ERROR(BAD_INPUT, "repeat: counts must not be negative, but one is -1", ops::repeat(x, ints({1, -1}), 0));
  EXPECT_ERROR(BAD_SHAPE, "concat: part 1 has shape [3,2]", ops::concat({x, x.transpose()}));
  EXPECT_ERROR(BAD_SHAPE, "stack: input 1 has shape [3,2]", ops::stack({x, x.transpose()}));
  EXPECT_ERROR(BAD_SHAPE, "tile: a count of 9223372036854775807", ops::tile(x, {INT64_MAX}));
  EXPECT_ERROR(BAD_PARAMS, "pad: a width must not be negative, but is -1", ops::pad(x, {0, 0, -1, 0}));
  EXPECT_ERROR(BAD_PARAMS, "pad: mode must be constant, reflect, symmetric, edge or wrap, not 'mean'",
               ops::pad(x, {0, 0, 0, 0}, "mean"));
  EXPECT_ERROR(BAD_SHAPE, "reduce_max: axis 0 of [0,3] has no elements", ops::reduce_max(counting({0, 3}), {0}));
  EXPECT_ERROR(BAD_PARAMS, "top_k: k must be from 0 to the extent of axis 1 of [2,3], not 4", ops::top_k(x, 4));
  EXPECT_ERROR(BAD_PARAMS, "quantile: q must be from 0 to 1, not 50", ops::quantile(x, 50));
  EXPECT_ERROR(BAD_PARAMS, "range: step must not be 0", ops::range(0, 1, 0));
  EXPECT_ERROR(BAD_PARAMS, "range: the value 299 does not fit in uint8", ops::range(0, 300, 1, UINT8));
  EXPECT_ERROR(BAD_PARAMS, "clipbyvalue: min 2 must not be above max 1", ops::clipbyvalue(x, 2, 1));
  EXPECT_ERROR(BAD_DATA_TYPE, "select: condition has dtype float64", ops::select(x, x, x, x));
  EXPECT_ERROR(BAD_SHAPE, "split: axis 1 of [2,3] does not divide into 2", ops::split(x, 2, 1));
  EXPECT_ERROR(BAD_SHAPE, "squeeze: axis 0 of [2,3]", ops::squeeze(x, {0}));
  EXPECT_ERROR(BAD_PARAMS, "random_bernoulli: p must be from 0 to 1, but one is 5", ops::random_bernoulli({}, x));
  EXPECT_ERROR(BAD_PARAMS, "random_poisson: rate must be from 0", ops::random_poisson({}, kNaN));
  EXPECT_ERROR(BAD_PARAMS, "random_integers: low 3 must be below high 3", ops::random_integers({}, 3, 3));
  EXPECT_ERROR(BAD_PARAMS, "random_categorical: the greatest", ops::random_categorical({}, ops::fill({2}, -kInf)));
  for (const char* name : {"reduce_mean", "argmax", "softmax", "sort", "reverse", "concat", "unstack"}) {
    EXPECT_ERROR(BAD_PARAMS, std::string(name) + ": axis -3 ", OpRegistry::get(name).evaluate({x}, {}, {-3}));
  }
}

void viewOpsShareMemory() {
  const NDArray x = counting({2, 1, 4});
  for (const NDArray& view :
       {ops::reshape(x, {8}), ops::transpose(x), ops::squeeze(x), ops::expand_dims(x, {0}), ops::reverse(x),
        ops::slice(x, {0, 1, 1}), ops::broadcast_to(x, {2, 3, 4}), ops::unstack(x)[1], ops::split(x, 2, -1)[1]}) {
    EXPECT_EQ(view.dataBuffer(), x.dataBuffer());
  }
}

void kMeansFindsBlobs() {
  const NDArray labels = kmeans::cluster(kmeans::drawBlobs(200, 6, 4), 4).labels;
  EXPECT_TRUE(identical(labels, ops::tile(labels.slice({Slice{0, 4}}), {50})));
  EXPECT_TRUE(holds(ops::bincount(labels), {50, 50, 50, 50}));
}

}  // namespace

std::vector<Case> catalogueCases() {
  return {TND_CASE(extremesAndOrderWithNan),
          TND_CASE(integersNeverTrap),
          TND_CASE(integersAreNeverRounded),
          TND_CASE(boundsNeedNotFitTheDtype),
          TND_CASE(resultsThatCanBeExactAre),
          TND_CASE(nothingOverflowsOnTheWay),
          TND_CASE(aLargeMeanCostsNothing),
          TND_CASE(eachRowIsShiftedByItsOwnMaximum),
          TND_CASE(theSlowFunctionsHaveTheirEdges),
          TND_CASE(repeatedIndicesScatterTheSameEveryTime),
          TND_CASE(badIndicesAxesAndShapesAreNamed),
          TND_CASE(viewOpsShareMemory),
          TND_CASE(kMeansFindsBlobs)};
}

}  // namespace tandem::testing
