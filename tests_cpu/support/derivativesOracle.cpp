// Closed forms, arranged so that they do not cancel in long double. gradientCheck.cpp ties the same gradients to the
// ops' values, by differences.
#include <boost/math/special_functions/polygamma.hpp>

#include "tests_cpu/support/derivatives.h"
#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/specialFunctions.h"

namespace tandem::testing {
namespace {

using namespace special;
using Partials = Derivative::Partials;
using Arrays = std::vector<NDArray>;
using std::abs, std::exp, std::log, std::sqrt;

constexpr Value kPi = pi_v<Value>;
constexpr Value kTwoOverSqrtPi = 2 * std::numbers::inv_sqrtpi_v<Value>;
constexpr Value kNone = NAN;
constexpr Range kSmall{-4, 4};

Value only(bool isInDomain, Value slope) { return isInDomain ? slope : kNone; }
Value signOf(Value x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }
Value digamma(Value x) { return only(x != 0, quick(Function::DIGAMMA, x)); }
Value trigamma(Value x) { return only(x > 0 || x != std::rint(x), quick(Function::TRIGAMMA, x)); }
Value normalDensity(Value x) { return expOfSquare<Value>(x, -0.5) / sqrt(2 * kPi); }

// The size of the two terms that cancel at a negative root of digamma.
Value digammaScale(Value x) { return x < 0 ? digamma(1 - x) : 0; }

Value tetragamma(Value x) {
  if (x > 0) return std::isinf(x) ? 0 : boost::math::polygamma(2, x, Policy());
  const Value angle = kPi * (x - std::rint(x));
  if (std::isnan(angle) || angle == 0) return kNone;
  return tetragamma(1 - x) - 2 * std::pow(kPi / std::sin(angle), 3) * std::cos(angle);
}

Partials powSlopes(Value x, Value y) {
  if (x == 0 || std::isinf(x) || std::isinf(y))
    return {only(x == 0 && y >= 1, y == 1 ? 1 : 0), only(x == 0 && y > 0, 0)};
  return {y * (std::pow(x, y) / x), log(x) * std::pow(x, y)};
}

// By the dividend and the divisor of a remainder that is `rest`.
Partials remainderSlopes(Value x, Value y, Value rest) {
  return {only(!std::isnan(rest), 1), std::rint((rest - x) / y)};
}

Partials floorModSlopes(Value x, Value y) {
  Partials slopes = remainderSlopes(x, y, std::fmod(x, y));
  if (std::fmod(x, y) != 0 && (x < 0) != (y < 0)) slopes[1] += 1;
  return slopes;
}

Partials extremeSlopes(bool isFirst, bool isTie) {
  return isTie ? Partials{0.5, 0.5} : isFirst ? Partials{1, 0} : Partials{0, 1};
}

Partials clipSlopes(Value x, Value low, Value high) {
  return std::max(x, low) > high ? Partials{0, 0, 1} : x < low ? Partials{0, 1, 0} : Partials{1, 0, 0};
}

// That of x sigmoid(u), given x u'.
Value gatedSlope(Value u, Value growth) { return sigmoid(u) * (1 + growth * sigmoid(-u)); }
Value geluCubic(Value x, int power = 1) { return sqrt(8 / kPi) * (x + power * 0.044715L * x * x * x); }

// Laplace's continued fraction leaves the difference.
Value erfcxSlope(Value x) {
  if (x < 2) return 2 * x * erfcx(x) - kTwoOverSqrtPi;
  Value rest = 0;
  for (int k = 120; k > 0; --k) rest = k / 2.0L / (x + rest);
  return -kTwoOverSqrtPi * rest / (x + rest);
}

// For x > 0. Far out it is that of the asymptotic series.
Value scaledBesselSlope(int order, Value x) {
  if (x < 30) return scaledBessel(1 - order, x) - scaledBessel(order, x) * (1 + order / x);
  Value sum = 0;
  Value term = 1;
  for (int k = 0; k < 40; ++k) {
    sum -= (k + 0.5L) * term;
    term *= ((2 * k + 1) * (2 * k + 1) - 4 * order * order) / (8 * (k + 1) * x);
  }
  return sum / x / sqrt(2 * kPi * x);
}

Value differenceOfDigammas(Value x, Value n) { return std::isfinite(x + n) ? exactDigammaDifference(x, n) : kNone; }

// It has zeros only where an end is negative. For a small n it is held to far less than the size of its terms.
Value differenceScale(Value x, Value n) {
  const Value lower = std::min(x, x + n);
  return lower < 0 ? std::max(digammaScale(lower), 1.0L) * std::min(4 * abs(n), 1.0L) : 0;
}

Value riemannSlope(Value x) { return x > -1e3 && x < 1e4 ? exactRiemannZetaSlope(x) : only(x > 0, 0); }

// The functional equation has a sine, so the derivative has a zero between any two of its own.
Value riemannScale(Value x) { return x < -2 ? 2 * std::pow(2 * kPi, x - 1) * std::tgamma(1 - x) : 0; }

Point polygammaPoint(DataType type, Random& random) {
  const double x = drawFrom({-20, 40}, type, below(random, 2) == 0, random);
  return {static_cast<double>(below(random, 30)), x < -20 ? -x : x, 0};
}

Point zetaPoint(DataType type, Random& random) {
  return {drawFrom({1, 40}, type, true, random), abs(drawFrom({0, 40}, type, false, random)), 0};
}

Partials gammaSlopes(Value a, Value x, int sign) {
  const Tails tails = exactTails(a, HUGE_VAL, x);
  return {sign * tails.byA, sign * tails.byX};
}

Partials betaSlopes(Value a, Value b, Value x) {
  const Tails tails = exactTails(a, b, x);
  return {tails.byA, tails.byB, tails.byX};
}

// Those of the x at which a tail is p.
Partials inverted(Partials slopes, int last) {
  const Value density = slopes[last];
  for (Value& slope : slopes) slope /= -density;
  slopes[last] = 1 / density;
  return slopes;
}

// The inverses' bounds hold at their float64 results, which function_accuracy_test.cpp checks. Above 1/2 that is the
// mirrored distribution's, which only an exact 1 - p gives.
Partials betaQuantileSlopes(Value a, Value b, Value p) {
  const auto quantile = [](double first, double second, double probability) {
    return ops::betaincinv(first, second, probability).e<double>();
  };
  if (const double x = quantile(a, b, p); x <= 0.5) return inverted(betaSlopes(a, b, x), 2);
  const Partials mirrored = inverted(betaSlopes(b, a, quantile(b, a, 1 - p)), 2);
  return 1.0 - static_cast<double>(1 - p) == p ? Partials{-mirrored[1], -mirrored[0], mirrored[2]}
                                               : Partials{kNone, kNone, kNone};
}

Partials gammaQuantileSlopes(double a, double p, int sign) {
  return inverted(gammaSlopes(a, (sign > 0 ? ops::gammaincinv(a, p) : ops::gammainccinv(a, p)).e<double>(), sign), 1);
}

}  // namespace

Value mishSlope(Value x) {
  if (std::abs(x) > 2000) return x > 0 ? 1 : 0;
  const Value soft = std::log1p(std::exp(x));
  return std::tanh(soft) + x * sigmoid(x) / std::cosh(soft) / std::cosh(soft);
}

#define TND_OF(...) \
  []([[maybe_unused]] Value x, [[maybe_unused]] Value y, [[maybe_unused]] Value z) -> Partials { return {__VA_ARGS__}; }
#define TND_SCALE(...) \
  [](Value x, [[maybe_unused]] Value y, [[maybe_unused]] size_t input) -> Value { return __VA_ARGS__; }
#define TND_CALL(...) [](const Arrays& in) { return __VA_ARGS__; }

const std::vector<Derivative>& derivatives() {
  static const std::vector<Derivative> kAll{
      {"add", {kSmall, kSmall}, TND_OF(1, 1)},
      {"subtract", {kSmall, kSmall}, TND_OF(1, -1)},
      {"multiply", {kSmall, kSmall}, TND_OF(y, x)},
      {"divide", {kSmall, kSmall}, TND_OF(1 / y, -x / y / y)},
      {"pow", {{0, 2}, {-300, 300}}, TND_OF(powSlopes(x, y))},
      {"maximum", {kSmall, kSmall}, TND_OF(extremeSlopes(x > y, x == y))},
      {"minimum", {kSmall, kSmall}, TND_OF(extremeSlopes(x < y, x == y))},
      {"floormod", {kSmall, kSmall}, TND_OF(floorModSlopes(x, y))},
      {"fmod", {kSmall, kSmall}, TND_OF(remainderSlopes(x, y, std::fmod(x, y)))},
      {"floordiv", {kSmall, kSmall}, TND_OF(0, 0)},
      {"floordiv_ieee", {kSmall, kSmall}, TND_OF(0, 0)},
      {"truncatediv", {kSmall, kSmall}, TND_OF(0, 0)},
      {"negative", {kSmall}, TND_OF(-1)},
      {"positive", {kSmall}, TND_OF(1)},
      {"conj", {kSmall}, TND_OF(1)},
      {"square", {kSmall}, TND_OF(2 * x)},
      {"reciprocal", {kSmall}, TND_OF(-1 / x / x)},
      {"abs", {kSmall}, TND_OF(signOf(x))},
      {"sign", {kSmall}, TND_OF(0)},
      {"ceil", {kSmall}, TND_OF(0)},
      {"floor", {kSmall}, TND_OF(0)},
      {"round", {kSmall}, TND_OF(0)},
      {"around", {kSmall}, TND_OF(0)},
      {"nan_to_num", {kSmall}, TND_OF(std::isfinite(x) ? 1.0L : 0)},
      {"rint", {kSmall}, TND_OF(0)},
      {"trunc", {kSmall}, TND_OF(0)},
      {"stop_gradient",
       {kSmall},
       TND_OF(0),
       nullptr,
       0,
       nullptr,
       TND_CALL(ops::stop_gradient(in[0]) + ops::sign(in[0]))},
      {"copysign", {kSmall, kSmall}, TND_OF(signOf(x) * std::copysign(1, y), 0)},
      {"nextafter", {kSmall, kSmall}, TND_OF(1, 0)},
      {"clip", {kSmall, kSmall, kSmall}, TND_OF(clipSlopes(x, y, z))},
      {"clip_keep_dtype", {kSmall, kSmall, kSmall}, TND_OF(clipSlopes(x, y, z))},
      {.op = "clipbyvalue",
       .ranges = {kSmall},
       .exact = TND_OF(clipSlopes(x, -1, 2)),
       .call = TND_CALL(ops::clipbyvalue(in[0], -1, 2))},
      {.op = "cast", .ranges = {kSmall}, .exact = TND_OF(1), .call = TND_CALL(in[0].cast(DataType::FLOAT64))},
      {.op = "assign", .ranges = {kSmall, kSmall}, .exact = TND_OF(0, 1), .firstInput = 1},
      {.op = "select",
       .ranges = {kSmall, kSmall},
       .exact = TND_OF(extremeSlopes(x > 1, false)),
       .call = TND_CALL(ops::select(ops::greater(in[0], 1), in[0], in[1]))},

      {"sqrt", {{0, 4}}, TND_OF(only(!std::signbit(x), 0.5 / sqrt(x)))},
      {"rsqrt", {{0, 4}}, TND_OF(only(!std::signbit(x), -0.5 / x / sqrt(x)))},
      {"cbrt", {{-8, 8}}, TND_OF(1 / (3 * std::cbrt(x * x)))},
      {"exp", {{-750, 720}}, TND_OF(exp(x))},
      {"exp2", {{-1100, 1100}}, TND_OF(std::exp2(x) * std::numbers::ln2_v<Value>)},
      {"expm1", {{-750, 720}}, TND_OF(exp(x))},
      {"log", {{0, 4}}, TND_OF(only(!std::signbit(x), 1 / x))},
      {"log2", {{0, 4}}, TND_OF(only(!std::signbit(x), std::numbers::log2e_v<Value> / x))},
      {"log10", {{0, 4}}, TND_OF(only(!std::signbit(x), std::numbers::log10e_v<Value> / x))},
      {"log1p", {{-1, 4}}, TND_OF(only(x >= -1, 1 / (1 + x)))},
      {"sinh", {{-720, 720}}, TND_OF(std::cosh(x))},
      {"cosh", {{-720, 720}}, TND_OF(std::sinh(x))},
      {"tanh", {{-380, 380}}, TND_OF(std::pow(std::cosh(x), -2))},
      {"asinh", {kSmall}, TND_OF(1 / sqrt(x * x + 1))},
      {"acosh", {{1, 4}}, TND_OF(only(x >= 1, 1 / sqrt((x - 1) * (x + 1))))},
      {"atanh", {{-1, 1}}, TND_OF(only(abs(x) <= 1, 1 / ((1 - x) * (1 + x))))},
      {"sin", {{-100, 100}}, TND_OF(std::cos(x))},
      {"cos", {{-100, 100}}, TND_OF(-std::sin(x))},
      {"tan", {{-100, 100}}, TND_OF(std::pow(std::cos(x), -2))},
      {"asin", {{-1, 1}}, TND_OF(1 / sqrt((1 - x) * (1 + x)))},
      {"acos", {{-1, 1}}, TND_OF(-1 / sqrt((1 - x) * (1 + x)))},
      {"atan", {{-10, 10}}, TND_OF(1 / (1 + x * x))},
      {"atan2", {kSmall, kSmall}, TND_OF(y / (x * x + y * y), -x / (x * x + y * y))},
      {"hypot", {kSmall, kSmall}, TND_OF(x / std::hypot(x, y), y / std::hypot(x, y))},
      {"logaddexp", {{-750, 750}, {-40, 40}}, TND_OF(sigmoid(x - y), sigmoid(y - x))},
      {"xlogy", {kSmall, {0, 4}}, TND_OF(log(y), only(y > 0, x / y))},
      {"xlog1py", {kSmall, {-1, 4}}, TND_OF(std::log1p(y), only(y > -1, x / (1 + y)))},
      {"logit", {{0, 1}}, TND_OF(only(!std::signbit(x) && x <= 1, 1 / (x * (1 - x))))},

      {"relu", {kSmall}, TND_OF(x > 0 ? 1.0L : 0)},
      {"leaky_relu", {kSmall}, TND_OF(x > 0 ? 1 : 0.01L)},
      {"elu", {{-750, 5}}, TND_OF(x > 0 ? 1 : std::exp(x))},
      {"selu", {{-750, 5}}, TND_OF(x > 0 ? 1.0507009873554804934L : 1.7580993408473768599L * std::exp(x))},
      {"relu6", {{-2, 8}}, TND_OF(x > 0 && x < 6 ? 1.0L : 0)},
      {"hardtanh", {{-2, 2}}, TND_OF(std::abs(x) < 1 ? 1.0L : 0)},
      {"hardsigmoid", {{-5, 5}}, TND_OF(std::abs(x) < 3 ? 1 / 6.0L : 0)},
      {"hardswish",
       {{-5, 5}},
       TND_OF(x <= -3  ? 0
              : x >= 3 ? 1
                       : (2 * x + 3) / 6)},
      {"mish", {{-760, 40}}, TND_OF(mishSlope(x)), TND_SCALE(sigmoid(x))},
      {"softsign", {{-50, 50}}, TND_OF(1 / (1 + std::abs(x)) / (1 + std::abs(x)))},
      {"sigmoid", {{-750, 750}}, TND_OF(sigmoid(x) * sigmoid(-x))},
      {"softplus", {{-750, 40}}, TND_OF(sigmoid(x))},
      {"log_sigmoid", {{-40, 750}}, TND_OF(sigmoid(-x))},
      {"silu", {{-760, 40}}, TND_OF(gatedSlope(x, x)), TND_SCALE(sigmoid(x))},
      {"gelu", {{-40, 10}}, TND_OF(ndtr(x) + x * normalDensity(x)), TND_SCALE(ndtr(x))},
      {.op = "gelu",
       .ranges = {{-25, 10}},
       .exact = TND_OF(gatedSlope(geluCubic(x), geluCubic(x, 3))),
       .scale = TND_SCALE(sigmoid(geluCubic(x))),
       .call = TND_CALL(ops::gelu(in[0], true)),
       .variant = "_tanh"},

      {"erf", {{-28, 28}}, TND_OF(kTwoOverSqrtPi * expOfSquare<Value>(x, -1))},
      {"erfc", {{-28, 28}}, TND_OF(-kTwoOverSqrtPi * expOfSquare<Value>(x, -1))},
      {"erfcx", {{-28, 28}}, TND_OF(erfcxSlope(x))},
      {"erfinv", {{-1, 1}}, TND_OF(expOfSquare<Value>(boost::math::erf_inv(x, Policy()), 1) / kTwoOverSqrtPi)},
      {"ndtr", {{-40, 40}}, TND_OF(normalDensity(x))},
      {"log_ndtr",
       {{-40, 40}},
       TND_OF(x < 0 ? sqrt(2 / kPi) / erfcx(-x / sqrt2_v<Value>) : normalDensity(x) / ndtr(x))},
      {"ndtri", {{0, 1}}, TND_OF(sqrt(kPi / 2) * erfcx(abs(ndtri(x)) / sqrt2_v<Value>) / std::min(x, 1 - x))},
      {"i0e", {{-60, 60}}, TND_OF(x == 0 ? 0 : signOf(x) * scaledBesselSlope(0, abs(x)))},
      {"i1e",
       {{-60, 60}},
       TND_OF(x == 0 ? 0.5 : scaledBesselSlope(1, abs(x))),
       TND_SCALE(abs(abs(x) - 1.55) < 0.05 ? scaledBessel(0, x) : 0)},

      {"lgamma", {{-30, 30}}, TND_OF(digamma(x)), TND_SCALE(digammaScale(x))},
      {"gamma", {{-190, 175}}, TND_OF(std::tgamma(x) * digamma(x)), TND_SCALE(std::tgamma(x) * digammaScale(x))},
      {"digamma", {{-30, 30}}, TND_OF(trigamma(x))},
      {"digamma_bp",
       {{-30, 30}, kSmall},
       TND_OF(only(std::isfinite(y), y * tetragamma(x)), trigamma(x)),
       TND_SCALE(x < 0 ? 2 * y / std::pow(x - std::rint(x), 3) : 0)},
      {.op = "polygamma",
       .ranges = {{}, {}},
       .exact = TND_OF(
           kNone, std::isinf(y) || (y <= 0 && y == std::rint(y)) ? kNone : exactPolygamma(static_cast<int>(x) + 1, y)),
       .scale = TND_SCALE(y < 0 ? std::tgamma(x + 2) / std::pow(y - std::rint(y), x + 2) : 0),
       .count = 200,
       .sampler = polygammaPoint,
       .firstInput = 1},
      {"lbeta",
       {{-3, 40}, {-3, 40}},
       TND_OF(-differenceOfDigammas(x, y), -differenceOfDigammas(y, x)),
       TND_SCALE(input == 0 ? differenceScale(x, y) : differenceScale(y, x)),
       250},
      {"log_poch",
       {{-3, 40}, {-10, 30}},
       TND_OF(differenceOfDigammas(x, y), std::isfinite(x + y) ? exactDigammaOfSum(x, y) : kNone),
       TND_SCALE(input == 0 ? differenceScale(x, y) : digammaScale(x + y)),
       250},
      {.op = "multigammaln",
       .ranges = {{}},
       .exact = TND_OF(digamma(x) + digamma(x - 0.5) + digamma(x - 1)),
       .scale = TND_SCALE(digamma(x - 1)),
       .sampler = [](DataType type,
                     Random& random) { return Point{1.01 + abs(drawFrom({0, 4}, type, false, random)), 0, 0}; },
       .call = TND_CALL(OpRegistry::get("multigammaln").evaluate(in, {}, {3})[0])},
      {"digammainv",
       {{-40, 720}},
       TND_OF(std::isinf(x) ? std::max(x, 0.0L) : 1 / trigamma(exactInverseDigamma(x))),
       nullptr,
       2000},
      {.op = "zeta",
       .ranges = {{}, {}},
       .exact = TND_OF(kNone, x > 1 && y > 0 && std::isfinite(y) ? exactZetaSlope(x, y) : kNone),
       .count = 100,
       .sampler = zetaPoint,
       .firstInput = 1},
      {"riemann_zeta", {{-280, 1100}}, TND_OF(riemannSlope(x)), TND_SCALE(riemannScale(x)), 100},
      {"igamma", {{}, {}}, TND_OF(gammaSlopes(x, y, 1)), nullptr, 200, gammaPoint},
      {"igammac", {{}, {}}, TND_OF(gammaSlopes(x, y, -1)), nullptr, 200, gammaPoint},
      {"betainc", {{}, {}, {}}, TND_OF(betaSlopes(x, y, z)), nullptr, 200, betaPoint},
      {"gammaincinv", {{}, {}}, TND_OF(gammaQuantileSlopes(x, y, 1)), nullptr, 200, gammaProbability},
      {"gammainccinv", {{}, {}}, TND_OF(gammaQuantileSlopes(x, y, -1)), nullptr, 200, gammaProbability},
      {"betaincinv", {{}, {}, {}}, TND_OF(betaQuantileSlopes(x, y, z)), nullptr, 200, betaProbability},
  };
  return kAll;
}

}  // namespace tandem::testing
