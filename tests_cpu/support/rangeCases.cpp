// Numbers at and beyond the ends of a dtype's range give the right value or an error.
#include <cfloat>
#include <cmath>

#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

constexpr int64_t kBeyondDoubles = (int64_t{1} << 53) + 1;

void aLineFitKeepsItsInterceptAtAnyHeight() {
  const NDArray x = ops::lin_space(0, 200, 100000);
  const NDArray a = ops::stack({ops::ones_as(x), x}, 1);
  EXPECT_TRUE(isNear(ops::lstsq(a, 5 + 2 * x), {5, 2}, 1e-5));
  EXPECT_TRUE(isNear(ops::matmul(ops::pinv(a).cast(FLOAT64), (5 + 2 * x).cast(FLOAT64)), {5, 2}, 1e-4));
  // A column that is a rounded multiple of another adds nothing.
  EXPECT_TRUE(isNear(ops::lstsq(ops::stack({x, x * 0.3}, 1), x * 1.09), {1, 0.3}, 1e-5));
}

void aShortColumnCountsBesideALongOne() {
  const auto fit = [](const NDArray& x, const NDArray& y) {
    return ops::lstsq(ops::stack({ops::ones_as(x), x}, 1), y);
  };
  const NDArray steps = ops::range(0, 1000, 1, FLOAT32);
  EXPECT_TRUE(isNear(fit(steps * 8192, 5 + 2 * steps), {5, 0x1p-12}, 1e-6));
  const NDArray seconds = ops::lin_space(0, 3e7, 100000, FLOAT64);
  EXPECT_TRUE(isNear(fit(1.7e9 + seconds, 5 + 1e-7 * seconds), {-165, 1e-7}, 1e-9));
  const NDArray powers = ops::stack({ops::ones_as(steps), 4 * steps, 16 * steps * steps}, 1);
  EXPECT_TRUE(isNear(ops::lstsq(powers, 5 + 8 * steps + steps * steps), {5, 2, 0.0625}, 1e-6));
  EXPECT_TRUE(isNear(ops::reduce_sum(ops::pinv(powers.transpose()), {0}).slice({0}), {1}, 1e-5));
  // Dependent columns of any lengths still give the shortest solution.
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const NDArray x = ops::lin_space(1, 2, 20000, type);
    EXPECT_TRUE(isNear(ops::lstsq(ops::stack({x * 0.001, x, x * 3}, 1), x * 10.000001), {0.001, 1, 3}, 1e-5));
  }
}

void solversReachTheEndsOfTheRange() {
  for (const auto& [type, huge] : {std::pair(FLOAT32, 0x1.8p127), {FLOAT64, 0x1.8p1023}}) {
    const NDArray a = vectorOf({huge, huge, -huge, huge}).reshape({2, 2}).cast(type);
    const NDArray b = vectorOf({huge, 0.0}).cast(type);
    EXPECT_TRUE(isNear(ops::solve(a, b), {0.5}, 1e-6) && isNear(ops::lstsq(a, b), {0.5}, 1e-6));
    EXPECT_TRUE(isNear(ops::abs(ops::matrix_inverse(a)), {0.5 / huge}, 1e-5));
    EXPECT_TRUE(isNear(ops::abs(ops::pinv(a)), {0.5 / huge}, 1e-5));
    EXPECT_TRUE(isNear(ops::slogdet(a).second, {std::log(2.0) + 2 * std::log(huge)}, 1e-6));
    const NDArray larger = ops::pad(a, {0, 1, 0, 1});
    larger.p(2, 2, 0.25 / huge);
    EXPECT_TRUE(isNear(ops::matrix_determinant(larger), {huge / 2}, 1e-4));
  }
  EXPECT_TRUE(isNear(ops::lstsq(ops::fill({2, 1}, 1e-310), ops::fill({2}, 1e-310)), {1}, 1e-14));
}

void aNumberOutOfTheDtypesRangeKeepsItsValue() {
  const auto copies = [](const std::vector<double>& values, DataType type) {
    return ops::tile(vectorOf(values).cast(type), {8});
  };
  EXPECT_TRUE(holds(ops::reduce_sum(ops::fill({70000}, 0.5, FLOAT16)) / 70000, {0.5}));
  EXPECT_TRUE(isNear(copies({0, 0.001}, FLOAT16) * 65536.0, {0, 65.5625}, 0));
  EXPECT_TRUE(isNear(copies({0x1p15}, FLOAT16) * 0x1p-30, {0x1p-15}, 0));
  EXPECT_TRUE(isNear(ops::greater(copies({kInf, 65504}, FLOAT16), 70000), {1, 0}, 0));
  EXPECT_TRUE(isNear(ops::equals(copies({0, 1e-6, 0.1}, FLOAT16), 1e-6), {0, 1, 0}, 0));
  EXPECT_TRUE(isNear(ops::equals(copies({0}, FLOAT16), 1e-9), {0}, 0));
  for (const DataType type : {BFLOAT16, FLOAT32}) {
    EXPECT_TRUE(isNear(copies({0, 0x1p-100}, type) * 0x1p200, {0, 0x1p100}, 0));
    EXPECT_TRUE(isNear(copies({0x1p100}, type) * 0x1p-200, {0x1p-100}, 0));
    EXPECT_EQ((copies({1}, type) * 1e300).dataType(), type);
    EXPECT_TRUE(isNear(ops::equals(copies({0}, type), 1e-50) + ops::equals(copies({kInf}, type), 1e300), {0}, 0));
    EXPECT_TRUE(holds(ops::matmul(ops::fill({1, 1}, 0x1p-100, type), ops::fill({1, 1}, 1, type), {.alpha = 0x1p140}),
                      {0x1p40}));
  }
  EXPECT_TRUE(isNear(ops::pow(copies({-1}, BFLOAT16), 257), {-1}, 0));
  EXPECT_TRUE(isNear(copies({-2048}, FLOAT16) + 2049, {1}, 0));
}

void integersThatHaveNoResultAreErrors() {
  const NDArray x = vectorOf<int32_t>({7, 8});
  for (const NDArray& y : {NDArray(0), vectorOf<int32_t>({1, 0})}) {
    EXPECT_ERROR(BAD_INPUT, "floordiv: an integer is divided by zero", ops::floordiv(x, y, x));
    EXPECT_ERROR(BAD_INPUT, "divided by zero", ops::floormod(x, y));
    EXPECT_ERROR(BAD_INPUT, "divided by zero", ops::truncatediv(x, y));
    EXPECT_ERROR(BAD_INPUT, "divided by zero", ops::fmod(x, y));
    EXPECT_ERROR(BAD_INPUT, "negative integer power", ops::pow(x, y - 1));
  }
  EXPECT_TRUE(holds(x, {7, 8}) && holds(ops::floordiv(x, 0.0), {kInf, kInf}));
}

void onlyACastNarrows() {
  const NDArray x = NDArrayFactory::ones({2}, UINT8);
  const NDArray wide = vectorOf<int64_t>({300, 1});
  const char* const words = "out of range for uint8";
  EXPECT_ERROR(BAD_INPUT, words, x.assign(wide));
  EXPECT_ERROR(BAD_INPUT, words, x.assign(vectorOf({1.0, kNaN})));
  EXPECT_ERROR(BAD_INPUT, words, x.assign(256.0));
  EXPECT_ERROR(BAD_INPUT, words, x.p(0, 300));
  EXPECT_ERROR(BAD_INPUT, words, x.p(0, -kInf));
  EXPECT_ERROR(BAD_INPUT, words, ops::scatter_upd(x, vectorOf<int>({0, 1}), wide.cast(UINT16), x));
  EXPECT_ERROR(BAD_INPUT, words, ops::boolean_mask_assign(x, ops::equals(x, 1), wide.cast(UINT16), x));
  EXPECT_ERROR(BAD_INPUT, words, OpRegistry::get("fill").evaluate({}, {-1}, {2}, {}, {UINT8}));
  EXPECT_ERROR(BAD_INPUT, words, ops::pad(x, {1, 1}, "constant", 256));
  EXPECT_ERROR(BAD_INPUT, words, ops::onehot(x, 2, -1, 300, 0, UINT8));
  EXPECT_ERROR(BAD_INPUT, words, ops::clipbyvalue(x, 300, 400));
  EXPECT_ERROR(BAD_INPUT, words, wide.e<uint8_t>(0));
  EXPECT_ERROR(BAD_INPUT, words, wide.toVector<uint8_t>());
  EXPECT_ERROR(BAD_INPUT, "out of range for int64", ops::range(0, UINT64_MAX));
  EXPECT_ERROR(BAD_OUTPUT, "overlaps itself", x.broadcastTo({3, 2}).p(0, 0, 5));
  EXPECT_ERROR(BAD_OUTPUT, "read-only", x.broadcastTo({3, 2}).slice({0}).assign(5));
  const NDArray narrow = NDArrayFactory::ones({2}, INT8);
  EXPECT_ERROR(BAD_INPUT, "out of range for int8", ops::gather(wide, vectorOf<int>({1, 0}), 0, narrow));
  EXPECT_ERROR(BAD_INPUT, "out of range for int8", ops::reduce_max(wide, {}, false, narrow.slice({0})));
  EXPECT_TRUE(holds(narrow, {1, 1}) && holds(narrow += wide, {45, 2}));
  EXPECT_TRUE(holds(x, {1, 1}) && holds(wide.cast(UINT8), {44, 1}) &&
              holds(x.assign(vectorOf({255.9, -0.9})), {255, 0}));
}

void noIntegerPassesThroughADouble() {
  EXPECT_TRUE(holds(ops::lin_space(0, kBeyondDoubles, 3, INT64), {0, 0x1p52L, kBeyondDoubles}));
  EXPECT_TRUE(holds(ops::lin_space(INT64_MAX, INT64_MIN, 4, INT64),
                    {INT64_MAX, 3074457345618258602, -3074457345618258603, INT64_MIN}));
  EXPECT_TRUE(holds(ops::lin_space(UINT64_MAX, UINT64_MAX - 3, 2, UINT64, false), {UINT64_MAX, UINT64_MAX - 2}));
  const NDArray x = vectorOf<int64_t>({1});
  EXPECT_TRUE(holds(ops::pad(x, {1, 0}, "constant", kBeyondDoubles), {kBeyondDoubles, 1}));
  EXPECT_ERROR(BAD_PARAMS, "2^53", OpRegistry::get("pad").evaluate({x}, {0x1p53}, {1, 0}));
  EXPECT_ERROR(BAD_PARAMS, "2^53", ops::onehot(x, 2, -1, 0x1p53, 0, INT64));
  EXPECT_ERROR(BAD_PARAMS, "2^53", ops::clipbyvalue(x, 0x1p53, kInf));
  const NDArray sorted = ops::range(3, 6, 1, UINT64) + (int64_t{1} << 60);
  const NDArray values = vectorOf<int64_t>({-1, (int64_t{1} << 60) + 4});
  EXPECT_TRUE(holds(ops::searchsorted(sorted, values), {0, 1}));
  EXPECT_TRUE(
      holds(ops::searchsorted(values, ops::concat({sorted, vectorOf<uint64_t>({UINT64_MAX})}, 0), true), {1, 2, 2, 2}));
}

void polesThatCancelGiveTheLimit() {
  EXPECT_TRUE(isNear(ops::lbeta(vectorOf({-6.0, 2.0}), vectorOf({2.0, -6.0})), {-std::log(30.0)}, 1e-15));
  EXPECT_TRUE(
      isNear(ops::log_poch(vectorOf({-6.0, -4.0}), vectorOf({2.0, -2.0})), {std::log(30.0), -std::log(30.0)}, 1e-15));
}

void powersReachTheLargestDouble() {
  EXPECT_TRUE(isNear(ops::pow(ops::fill({17}, DBL_MAX), 1.0), {DBL_MAX}, 0));
  EXPECT_TRUE(
      isNear(ops::pow(ops::fill({17}, 2.0), 1024 - 0x1p-30), {static_cast<double>(std::exp2(1024 - 0x1p-30L))}, 1e-15));
}

void subnormalPivotsAreDividedBy() {
  for (const auto& [type, tiny] : {std::pair(FLOAT32, 0x1p-130), {FLOAT64, 0x1p-1030}}) {
    const NDArray a = vectorOf({tiny, 1.0, tiny, 2.0}).reshape({2, 2}).cast(type);
    EXPECT_TRUE(holds(ops::matrix_determinant(a), {tiny}));
    EXPECT_TRUE(holds(ops::solve(a, vectorOf({3 * tiny, 3 * tiny}).cast(type)), {3, 0}));
    EXPECT_TRUE(holds(ops::triangular_solve(a, vectorOf({tiny, 4.0}).cast(type)), {1, 2}));
  }
}

void aZeroAlphaLeavesTheOperandsUnread() {
  for (const int64_t n : {1, 3, 40, 120})
    EXPECT_TRUE(isNear(ops::matmul(ops::fill({n, n}, kNaN), ops::fill({n, n}, 1.0), {.alpha = 0}), {0}, 0));
}

void momentsOfHugeAndTinyDoubles() {
  // Rows of 2 take the composed ops, and those of 32 the row kernels.
  for (const int64_t copies : {1, 16}) {
    const NDArray sizes = vectorOf({3e200, 3e-200, 1.5e308, 3.0});
    const NDArray x = ops::tile(ops::stack({sizes, -sizes}, 1), {copies});
    EXPECT_TRUE(isNear(ops::reduce_stdev(x, {1}), sizes.toVector<double>(), 1e-15));
    EXPECT_TRUE(isNear(ops::reduce_mean(ops::abs(x), {1}), sizes.toVector<double>(), 1e-15));
    EXPECT_TRUE(isNear(ops::reduce_variance(x.slice({Slice{2}}) * 1e-154, {1}).slice({1}), {9e-308}, 1e-15));
    EXPECT_TRUE(isNear(ops::layer_norm(x, 1, 0, {}, 0), {1, -1}, 1e-15));
    EXPECT_TRUE(isNear(ops::layer_norm(x.slice({0}), 1), {1, -1}, 1e-15));
    EXPECT_TRUE(isNear(ops::layer_norm(x.slice({1}), 1, 0, {}, 0.25), {6e-200, -6e-200}, 1e-15));
    EXPECT_TRUE(isNear(ops::layer_norm(ops::abs(x), 1), {0}, 0));
  }
}

void theLogarithmOfASumKeepsItsSmallTerms() {
  for (const int64_t length : {2, 40}) {
    for (const DataType type : {FLOAT32, FLOAT64}) {
      for (const double gap : {20.0, 60.0}) {
        const NDArray x = ops::fill({length}, -gap, type);
        x.p(1, 0);
        const double rest = std::log1p(static_cast<double>(length - 1) * std::exp(-gap));
        EXPECT_TRUE(isNear(ops::log_softmax(x).slice({1}), {-rest}, type == FLOAT32 ? 4e-7 : 1e-15));
        EXPECT_TRUE(isNear(ops::reduce_logsumexp(x), {rest}, type == FLOAT32 ? 4e-7 : 1e-15));
      }
    }
  }
}

}  // namespace

std::vector<Case> rangeCases() {
  return {TND_CASE(aLineFitKeepsItsInterceptAtAnyHeight), TND_CASE(aShortColumnCountsBesideALongOne),
          TND_CASE(solversReachTheEndsOfTheRange),        TND_CASE(aNumberOutOfTheDtypesRangeKeepsItsValue),
          TND_CASE(integersThatHaveNoResultAreErrors),    TND_CASE(onlyACastNarrows),
          TND_CASE(noIntegerPassesThroughADouble),        TND_CASE(polesThatCancelGiveTheLimit),
          TND_CASE(powersReachTheLargestDouble),          TND_CASE(subnormalPivotsAreDividedBy),
          TND_CASE(aZeroAlphaLeavesTheOperandsUnread),    TND_CASE(momentsOfHugeAndTinyDoubles),
          TND_CASE(theLogarithmOfASumKeepsItsSmallTerms)};
}

}  // namespace tandem::testing
