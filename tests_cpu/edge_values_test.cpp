// Values that other libraries have got wrong, each with its kind.
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Checks a unary function in every float type, on every instruction set.
void expectEverywhere(const std::function<NDArray(const NDArray&)>& function, const std::vector<double>& x,
                      const std::vector<long double>& wanted) {
  forEachSimdTarget([&] {
    for (const DataType type : kFloatTypes) EXPECT_TRUE(holds(function(vectorOf(x).cast(type)), wanted)) << type;
  });
}

#define CALL_OF(...) [](const NDArray& x) { return __VA_ARGS__; }

TEST(EdgeValues, DigammaBesideAFarPole) {
  EXPECT_LE(ulpError(ops::digamma(-4096 + 0x1p-30).e<double>(), -1073741815.6821117L, FLOAT64), 1);
}

TEST(EdgeValues, DigammaAtPolesAndInfinities) {
  expectEverywhere(CALL_OF(ops::digamma(x)), {0.0, -0.0, -7, -4096, kInf, -kInf, kNaN},
                   {-kInf, kInf, kNaN, kNaN, kInf, kNaN, kNaN});
  EXPECT_TRUE(holds(ops::digamma(vectorOf({-1e300, 5e-324, -5e-324})), {kNaN, -kInf, kInf}));
}

TEST(EdgeValues, DigammaGradientOfANegative) {
  EXPECT_LE(ulpError(ops::digamma_bp(-10.5, 1).e<double>(), 9.778757739814813, FLOAT64), 1);
}

TEST(EdgeValues, DigammaGradientIsFiniteWhereOnlyTrigammaOverflows) {
  EXPECT_TRUE(holds(ops::digamma_bp(vectorOf({0x1p-600, -0x1p-1070}), vectorOf({0x1p-700, 0})), {0x1p500, 0}));
  EXPECT_TRUE(holds(ops::digamma_bp(vectorOf<float>({0x1p-100}), 0x1p-120), {0x1p80}));
}

TEST(EdgeValues, PolygammaAtPolesAndInfinities) {
  const std::vector<double> x{0.0, -0.0, -7, kInf, -kInf, kNaN};
  expectEverywhere(CALL_OF(ops::polygamma(1, x)), x, {kInf, kInf, kInf, 0.0, kNaN, kNaN});
  expectEverywhere(CALL_OF(ops::polygamma(2, x)), x, {-kInf, kInf, kNaN, -0.0, kNaN, kNaN});
  expectEverywhere(CALL_OF(ops::polygamma(3, x)), x, {kInf, kInf, kInf, 0.0, kNaN, kNaN});
  expectEverywhere(CALL_OF(ops::polygamma(x, 2.5)), {-1, 0.5, 2.5, kInf, kNaN}, {kNaN, kNaN, kNaN, kNaN, kNaN});
}

TEST(EdgeValues, PolygammaOfHugeOrdersEndsQuickly) {
  const NDArray x = vectorOf({1e-300, 1, -0.25, 1e308});
  EXPECT_TRUE(holds(ops::polygamma(1e300, x), {-kInf, -kInf, kInf, -0.0}));
  // Here n! and x^n each have millions of digits, and the terms fall off geometrically.
  const double n = 1e6;
  const long double at = 367880;
  const long double wanted = -std::exp(std::lgamma(n + 1.0L) - (n + 1) * std::log(at)) / (1 - std::exp(-(n + 1) / at));
  EXPECT_NEAR(ops::polygamma(n, static_cast<double>(at)).e<double>() / static_cast<double>(wanted), 1, 1e-5);
}

TEST(EdgeValues, LgammaAtRootsPolesAndInfinities) {
  expectEverywhere(CALL_OF(ops::lgamma(x)), {1, 2, 0.0, -0.0, -3, kInf, -kInf, kNaN},
                   {0.0, 0.0, kInf, kInf, kInf, kInf, kInf, kNaN});
  EXPECT_TRUE(holds(ops::lgamma(vectorOf({1.7e308, -1e300})), {kInf, kInf}));
}

TEST(EdgeValues, EveryLaneKeepsNanAndSubnormals) {
  forEachSimdTarget([] {
    EXPECT_TRUE(holds(ops::log(NDArrayFactory::full({17}, NAN)), std::vector<long double>(17, kNaN)));
    EXPECT_TRUE(holds(ops::exp(NDArrayFactory::full({17}, -100.0F)), std::vector<long double>(17, 27 * 0x1p-149L)));
  });
  expectEverywhere(CALL_OF(ops::exp(x)), {0, -kInf, kInf, 800, -800, kNaN}, {1, 0, kInf, kInf, 0, kNaN});
  expectEverywhere(CALL_OF(ops::log(x)), {1, 0.0, -0.0, -1, kInf, -kInf}, {0, -kInf, -kInf, kNaN, kInf, kNaN});
}

TEST(EdgeValues, AResultDoesNotDependOnItsNeighbours) {
  const std::vector<double> odd{kNaN, kInf, -kInf, 0, -2.5, 1e-42, 1e-310, 1.4616, 1e30, -1e30, 0.25, -0.504083};
  for (const char* name : {"exp", "log", "digamma", "lgamma"}) {
    for (const DataType type : {FLOAT32, FLOAT64}) {
      const NDArray plain = (counting({64}) * 0.37 + 0.01).cast(type);
      const NDArray alone = OpRegistry::get(name).evaluate({plain})[0];
      for (const double neighbour : odd) {
        const NDArray mixed = plain.dup();
        mixed.slice({Slice{.step = 2}}).assign(neighbour);
        const Slice others{.start = 1, .step = 2};
        EXPECT_TRUE(identical(OpRegistry::get(name).evaluate({mixed})[0].slice({others}), alone.slice({others})))
            << name << neighbour;
      }
    }
  }
}

TEST(EdgeValues, ZerosKeepTheRightSign) {
  expectEverywhere(CALL_OF(ops::abs(x)), {-0.0}, {0.0});
  expectEverywhere(CALL_OF(ops::ceil(x)), {-0.25, -0.0}, {-0.0, -0.0});
  expectEverywhere(CALL_OF(ops::floor(x)), {0.25, -0.0}, {0.0, -0.0});
  expectEverywhere(CALL_OF(ops::sqrt(x)), {-0.0, -1}, {-0.0, kNaN});
  expectEverywhere(CALL_OF(-x), {0.0, -0.0, 2}, {-0.0, 0.0, -2});
}

TEST(EdgeValues, Ties) {
  forEachSimdTarget([] {
    const NDArray x = vectorOf({2.5, -0.5, 0.49999999999999994, 0x1p52 + 1, -0.25});
    EXPECT_TRUE(holds(ops::round(x), {3, -1, 0, 0x1p52 + 1, -0.0}));
    EXPECT_TRUE(holds(ops::rint(x), {2, -0.0, 0, 0x1p52 + 1, -0.0}));
    EXPECT_TRUE(holds(ops::round(vectorOf<float>({0.49999997F, 8388609, -1.5})), {0, 8388609, -2}));
  });
}

TEST(EdgeValues, IntegersWrapAndStayExact) {
  EXPECT_TRUE(holds(ops::abs(vectorOf<int32_t>({INT32_MIN, -5})), {INT32_MIN, 5}));
  EXPECT_TRUE(holds(vectorOf<int64_t>({INT64_MAX}) + 1, {INT64_MIN}));
  EXPECT_TRUE(holds(vectorOf<uint16_t>({65535}) * 65535, {1}));
  EXPECT_TRUE(holds(ops::floor(vectorOf<int64_t>({INT64_MAX - 1})), {INT64_MAX - 1}));
  EXPECT_TRUE(holds(ops::reduce_sum(vectorOf<int64_t>({INT64_MAX - 3, 2})), {INT64_MAX - 1}));
  EXPECT_TRUE(holds(vectorOf<int32_t>({1, 0, INT32_MIN}) / vectorOf<int32_t>({0, 0, -1}), {kInf, kNaN, 0x1p31}));
}

TEST(EdgeValues, IntegerLogspaceTruncatesLast) {
  EXPECT_TRUE(holds(ops::logspace(0.5, 2.5, 3, 10, INT32), {3, 31, 316}));
  EXPECT_TRUE(holds(ops::logspace(0, 9, 10, 10, INT32), {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}));
  EXPECT_TRUE(holds(ops::logspace(33, 35, 3, 3, INT64), {5559060566555523, 16677181699666569, 50031545098999707}));
  EXPECT_TRUE(holds(ops::logspace(30, 31, 2, -2, INT32), {0x1p30, -0x1p31}));
  EXPECT_TRUE(holds(ops::logspace(63, 63, 1, -2, INT64), {-0x1p63}));
  EXPECT_TRUE(holds(ops::logspace(-1, 1, 3, 10, INT32), {0, 1, 10}));
}

TEST(EdgeValues, LogspaceEndsAreExactPowers) {
  for (const int64_t num : {2, 7, 5000}) {
    const NDArray series = ops::logspace(-22, 23, num, 10, FLOAT64);
    EXPECT_EQ(series.e<double>(0), 1e-22);
    EXPECT_EQ(series.e<double>(-1), 1e23);
  }
  EXPECT_TRUE(holds(ops::logspace(3, kNaN, 1, 2), {8}));
  EXPECT_TRUE(holds(ops::logspace(-1074, 1024, 3, 2, FLOAT64), {0x1p-1074, 0x1p-25, kInf}));
}

TEST(EdgeValues, LogspaceFollowsPowOnOddBases) {
  EXPECT_TRUE(holds(ops::logspace(0, 2, 5, -2), {1, kNaN, -2, kNaN, 4}));
  EXPECT_TRUE(holds(ops::logspace(-1, 1, 3, 0), {kInf, 1, 0}));
  EXPECT_TRUE(holds(ops::logspace(-1, 1, 3, kInf), {0, 1, kInf}));
  EXPECT_TRUE(holds(ops::logspace(-1, 1, 3, kNaN), {kNaN, 1, kNaN}));
  EXPECT_TRUE(holds(ops::logspace(-kInf, kNaN, 3, 1), {1, 1, 1}));
  EXPECT_TRUE(holds(ops::logspace(-kInf, 1, 3), {0, 0, 10}));
  EXPECT_TRUE(holds(ops::logspace(-1e308, 1e308, 5), {0, 0, 1, kInf, kInf}));
}

TEST(EdgeValues, LogspaceRefusals) {
  const DeclarableOp& op = OpRegistry::get("logspace");
  EXPECT_ERROR(BAD_PARAMS, "logspace: num must be at least 1, not 0", ops::logspace(0, 1, 0));
  EXPECT_ERROR(BAD_PARAMS, "element 10 is 10000000000, which does not fit in int32",
               ops::logspace(0, 10, 11, 10, INT32));
  EXPECT_ERROR(BAD_PARAMS, "does not fit in int32", ops::logspace(31, 31, 1, 2, INT32));
  EXPECT_ERROR(BAD_PARAMS, "does not fit in int64", ops::logspace(63, 0, 2, 2, INT64));
  EXPECT_ERROR(BAD_PARAMS, "nan, which does not fit", ops::logspace(0, 2, 5, -2, INT32));
  EXPECT_ERROR(BAD_DATA_TYPE, "not uint8", ops::logspace(0, 1, 2, 10, UINT8));
  EXPECT_ERROR(BAD_SHAPE, "overflows", ops::logspace(0, 1, INT64_MAX));
  EXPECT_ERROR(BAD_PARAMS, "num must be an integer, not 2.5", op.evaluate({0, 1, 2.5, 10}));
  EXPECT_ERROR(BAD_SHAPE, "stop must have one element", op.evaluate({0, vectorOf({1, 2}), 2, 10}));
  EXPECT_ERROR(BAD_ARGUMENTS, "needs start, stop and num", op.evaluate({}, {0, 1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "either as arguments, or with base as four inputs", op.evaluate({0, 1, 2, 10}, {0}));
}

TEST(EdgeValues, MultiplyGradientOfAnEmptyProductIsZero) {
  const NDArray empty = NDArrayFactory::empty({0, 2}, FLOAT64);
  const auto [dx, dy] = ops::multiply_bp(NDArrayFactory::create<double>({1, 2}, {2, 3}), empty, empty);
  EXPECT_TRUE(identical(dx, NDArrayFactory::zeros({1, 2}, FLOAT64)));
  EXPECT_EQ(dy.shape(), Shape({0, 2}));
}

TEST(EdgeValues, MultiplyGradientIntoItsOwnInput) {
  const NDArray dOut = vectorOf({1.0, 10.0});
  const NDArray dy = vectorOf({0.0, 0.0});
  ops::multiply_bp(vectorOf({2.0, 3.0}), vectorOf({5.0, 7.0}), dOut, dOut, dy);
  EXPECT_TRUE(holds(dOut, {5, 70}));
  EXPECT_TRUE(holds(dy, {2, 30}));
  EXPECT_ERROR(BAD_OUTPUT, "multiply_bp: outputs dx and dy overlap", ops::multiply_bp(dy, dy, dOut, dOut, dOut));
}

TEST(EdgeValues, MultiplyGradientOfOneOperand) {
  const NDArray x = counting({3, 4});
  for (const NDArray& y : {counting({4}), counting({3, 4}), counting({2, 3, 1})}) {
    const NDArray dOut = x * y + 1;
    const auto [dx, dy] = ops::multiply_bp(x, y, dOut);
    EXPECT_TRUE(identical(ops::multiply_bp(x, y, dOut, ops::Operand::X), dx));
    EXPECT_TRUE(identical(ops::multiply_bp(x, y, dOut, ops::Operand::Y), dy));
    const NDArray out = y.dup();
    ops::multiply_bp(x, out, dOut, ops::Operand::Y, out);
    EXPECT_TRUE(identical(out, dy));
  }
}

TEST(EdgeValues, ACornerAssignedItsOwnTranspose) {
  const NDArray a = counting({3, 3}, FLOAT64, 1);
  const NDArray corner = a.slice({Slice{0, 2}, Slice{0, 2}});
  corner.assign(corner.transpose());
  EXPECT_TRUE(holds(a, {1, 4, 3, 2, 5, 6, 7, 8, 9}));
}

TEST(EdgeValues, ABroadcastViewCannotBeWrittenInPlace) {
  const NDArray row = vectorOf({1.0, 2.0});
  EXPECT_ERROR(BAD_OUTPUT, "add: output z overlaps itself", row.broadcastTo({3, 2}) += 1);
  EXPECT_TRUE(holds(row, {1, 2}));
}

TEST(EdgeValues, SumsDoNotStallOrOverflowInTheirOwnType) {
  EXPECT_TRUE(holds(ops::reduce_sum(NDArrayFactory::ones({4096, 2}, FLOAT16), {0}), {4096, 4096}));
  EXPECT_TRUE(holds(ops::reduce_sum(NDArrayFactory::full<uint8_t>({1000}, 255)), {255000}));
  for (const DataType type : kFloatTypes) {
    const NDArray x = NDArrayFactory::create<double>({3, 2}, {kInf, 1, kInf, -kInf, kNaN, 1}).cast(type);
    EXPECT_TRUE(holds(ops::reduce_sum(x, {1}), {kInf, kNaN, kNaN}));
    EXPECT_TRUE(holds(ops::reduce_sum(x.slice({0, Index::newAxis()}).broadcastTo({70000, 2}), {0}).slice({0}), {kInf}));
  }
}

TEST(EdgeValues, ASumOfTenthsHasTheSameBitsOnAnyThreadCount) {
  const NDArray tenths = NDArrayFactory::full({100003}, 0.1F);
  forEachThreadCount([&] { EXPECT_TRUE(holds(ops::reduce_sum(tenths), {static_cast<float>(100003.0 * 0.1F)})); });
}

}  // namespace
}  // namespace tandem::testing
