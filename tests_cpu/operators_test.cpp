// What makes an NDArray read like C++: operators, chained methods, ranges and spans. Also the short forms of ops that
// have a plain number for an operand.
#include <array>
#include <cmath>
#include <list>
#include <ranges>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"

namespace tandem::testing {
namespace {

using enum DataType;

static_assert(!std::is_assignable_v<NDArray&, double> && !std::is_assignable_v<NDArray&, int>);
static_assert(!std::is_convertible_v<NDArray, bool>);
static_assert(std::ranges::input_range<NDArray>);

TEST(Operators, CompareAndCombineElementByElement) {
  const NDArray x = counting({4}, INT32, -1);
  EXPECT_TRUE(holds(x > 0, {0, 0, 1, 1}));
  EXPECT_TRUE(holds(0 >= x, {1, 1, 0, 0}));
  EXPECT_TRUE(holds((x == 0) | (x != x) | (x <= -1), {1, 1, 0, 0}));
  EXPECT_TRUE(holds(x >= 0 && x < 2, {0, 1, 1, 0}));
  EXPECT_TRUE(holds(x || (x > 5), {1, 0, 1, 1}));
  EXPECT_TRUE(holds(!x, {0, 1, 0, 0}));
  EXPECT_TRUE(holds(~x ^ (x & 1), {1, -1, -1, -3}));
  EXPECT_TRUE(holds(x % 3, {2, 0, 1, 2}));
  EXPECT_TRUE(holds((((x %= 3) |= 4) &= 6) ^= 1, {7, 5, 5, 7}));
}

TEST(Operators, MakeAConditionOnlyOfOneElement) {
  const NDArray x = counting({2});
  EXPECT_TRUE(x.sum() == 1);
  EXPECT_FALSE((x > 0).all());
  EXPECT_ERROR(BAD_SHAPE, "[2] is neither true nor false", [&] { return static_cast<bool>(x == x.dup()); }());
  const NDArray none;
  EXPECT_FALSE(!none.isEmpty() && none.max() > 0);
}

TEST(Methods, CompareWholeArraysAsLibnd4jDoes) {
  const NDArray x = vectorOf({0.0, 1e9, kInf});
  EXPECT_TRUE(x.equalsTo(x + vectorOf({9e-6, 9e3, 0.0})));
  EXPECT_FALSE(x.equalsTo(x + vectorOf({2e-5, 0.0, 0.0})));
  EXPECT_FALSE(x.equalsTo(x + 1e-9, 0));
  EXPECT_FALSE(x.equalsTo(x.cast(FLOAT32)));
  EXPECT_FALSE(x.equalsTo(x.reshape({1, 3})));
  EXPECT_FALSE(vectorOf<int64_t>({1'000'000}).equalsTo(vectorOf<int64_t>({1'000'001})));
  EXPECT_TRUE(x.isSameShape(x > 0));
}

TEST(Methods, Chain) {
  const NDArray x = counting({2, 3});
  EXPECT_TRUE(holds((x - x.mean({0})).square().sum({1}, true).squeeze(), {6.75, 6.75}));
  EXPECT_TRUE(holds(x.swapaxes(0, 1).matmul(x).max({0}).argmax(), {2}));
  EXPECT_TRUE(holds((-x).abs().pow(2).sqrt().clip(1, 4).cumsum(1).min({1}), {1, 3}));
  EXPECT_TRUE(holds(x.var({0}) - x.std({0}).dot(1.5), {0, 0, 0}));
  EXPECT_TRUE(holds((x * 0).tanh().exp().log().any() + (x + 1).prod() + (-x).argsort().argmin(), {722}));
}

TEST(Ranges, MakeArraysAndGoThroughThem) {
  const NDArray x = NDArrayFactory::fromRange({2, 2}, std::views::iota(1, 5));
  EXPECT_EQ(x.dataType(), INT32);
  EXPECT_TRUE(holds(NDArrayFactory::fromRange(std::list{0.5F, 2.0F}), {0.5, 2}));
  for (const NDArray& row : x) row *= row[0].dup();
  for (int32_t& element : x.span<int32_t>()) ++element;
  EXPECT_TRUE(holds(x, {2, 3, 10, 13}));
  EXPECT_ERROR(BAD_SHAPE, "not C-contiguous", x.transpose().span<const int32_t>());
  EXPECT_ERROR(BAD_OUTPUT, "read-only", x.asReadOnly().span<int32_t>());
  EXPECT_ERROR(BAD_DATA_TYPE, "holds int32", x.span<float>());

  std::array values{1.0, 2.0};
  NDArrayFactory::wrap(std::span(values), {2}) += 1;
  EXPECT_EQ(values[1], 3);
  EXPECT_ERROR(BAD_SHAPE, "takes 3 values, not 2", NDArrayFactory::wrap(std::span(values), {3}));
}

TEST(PrintOptions, AreNumPys) {
  const NDArray x = vectorOf({1e-7, 0.125, 2.0 / 3});
  EXPECT_EQ(x.toString({.precision = 2, .suppress = true}), "[0.   0.12 0.67]");
  EXPECT_EQ(counting({9}, INT8).toString({.threshold = 8, .edgeItems = 1}), "[0 ... 8]");
  EXPECT_ERROR(BAD_PARAMS, "precision", setPrintOptions({.precision = -1}));
  EXPECT_ERROR(BAD_SHAPE, "would show over",
               NDArray(1).broadcastTo({int64_t{1} << 50}).toString({.threshold = INT64_MAX}));
}

TEST(APlainDivisor, GivesWhatAnArrayOfItDoes) {
  Random random(1);
  for (const DataType type : {INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32}) {
    const int bits = 8 * sizeOf(type) - (nameOf(type).starts_with('u') ? 0 : 1);
    const auto greatest = static_cast<int64_t>((uint64_t{1} << bits) - 1);
    std::vector<int64_t> values{greatest, greatest - 1, -greatest, -greatest - 1, 0, -1, 1};
    while (values.size() < 600) values.push_back(static_cast<int64_t>(random()) >> below(random, 64));
    const NDArray x = vectorOf(values).cast(type);
    for (const int64_t divisor :
         std::initializer_list<int64_t>{2, 3, 7, 10, 64, 127, greatest / 2 + 1, greatest / 2 + 2, greatest}) {
      const NDArray same = NDArrayFactory::scalar(divisor).cast(type);
      forEachSimdTarget([&] {
        EXPECT_TRUE(identical(ops::floordiv(x, divisor), ops::floordiv(x, same))) << type << " by " << divisor;
        EXPECT_TRUE(identical(x % divisor, x % same)) << type << " by " << divisor;
      });
    }
    for (const int power : {2, 3})
      EXPECT_TRUE(identical(x.pow(power), x.pow(NDArrayFactory::scalar(power).cast(type))));
  }
}

TEST(AShortExponent, KeepsTheSpecialCasesOfPowInEveryLane) {
  const std::vector<double> values{0.0, -0.0, kInf, -kInf, kNaN, -4, 4, 0x1p-40, -0x1p100, 0x1p-100};
  for (const DataType type : {FLOAT32, FLOAT64}) {
    for (const double exponent : {0.5, 3.0, 1.0, -1.0}) {
      std::vector<double> wanted = values;
      for (double& value : wanted) value = std::pow(value, exponent);
      const NDArray x = vectorOf(values).cast(type);
      forEachSimdTarget([&] {
        EXPECT_TRUE(identical(x.pow(exponent), vectorOf(wanted).cast(type))) << exponent;
        const NDArray mixed = x.reshape({-1, 1}).pow(vectorOf({exponent, 1.25}).cast(type));
        EXPECT_TRUE(identical(mixed.slice({Slice{}, 0}), vectorOf(wanted).cast(type))) << exponent;
      });
    }
  }
}

}  // namespace
}  // namespace tandem::testing
