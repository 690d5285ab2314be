// Complex numbers: the declared bounds, special values and branch cuts, against the C library in long double.
#include <numbers>

#include "tests_cpu/records/complexValues.h"
#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

using namespace std::complex_literals;

NDArray complexVector(const Values& parts, DataType type = COMPLEX128) {
  NDArray z = NDArrayFactory::empty({std::ssize(parts) / 2}, type);
  setElements(z, parts);
  return z;
}

Complex expm1Of(Complex z) {
  const Value half = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half * half, std::exp(z.real()) * std::sin(z.imag())};
}

// Near 0 it is half the log1p of 2 x + x^2 + y^2, whose terms are summed without error.
Complex log1pOf(Complex z) {
  const auto [x, y] = std::pair(z.real(), z.imag());
  if (std::abs(z) > 0.5) return std::log(1.0L + z);
  const Value sum = (2 * x + y * y) + x * x + (std::fma(y, y, -y * y) + std::fma(x, x, -x * x));
  return {std::log1p(sum) / 2, std::atan2(y, 1 + x)};
}

struct Function {
  const char* op;
  Complex (*exact)(Complex);
};

#define TND_OF_Z(expression) [](Complex z) -> Complex { return expression; }

// The standard has the C library's special values for these.
constexpr Function kStandard[] = {
    {"sqrt", TND_OF_Z(std::sqrt(z))},   {"exp", TND_OF_Z(std::exp(z))},     {"log", TND_OF_Z(std::log(z))},
    {"sin", TND_OF_Z(std::sin(z))},     {"cos", TND_OF_Z(std::cos(z))},     {"tan", TND_OF_Z(std::tan(z))},
    {"sinh", TND_OF_Z(std::sinh(z))},   {"cosh", TND_OF_Z(std::cosh(z))},   {"tanh", TND_OF_Z(std::tanh(z))},
    {"asin", TND_OF_Z(std::asin(z))},   {"acos", TND_OF_Z(std::acos(z))},   {"atan", TND_OF_Z(std::atan(z))},
    {"asinh", TND_OF_Z(std::asinh(z))}, {"acosh", TND_OF_Z(std::acosh(z))}, {"atanh", TND_OF_Z(std::atanh(z))}};
constexpr Function kOthers[] = {
    {"expm1", expm1Of},
    {"log1p", log1pOf},
    {"log2", TND_OF_Z(std::log(z) / std::numbers::ln2_v<Value>)},
    {"log10", TND_OF_Z(std::log(z) / std::numbers::ln10_v<Value>)},
    {"sign", TND_OF_Z(z / std::abs(z))},
    {"reciprocal", TND_OF_Z(1.0L / z)},
    {"square", TND_OF_Z(Complex((z.real() - z.imag()) * (z.real() + z.imag()), 2 * z.real() * z.imag()))}};

// Parts of every size, with many that are ordinary, near 1, near the unit circle, or where exp overflows.
NDArray hardNumbers(DataType type, int64_t count, uint64_t seed) {
  Random random(seed);
  const auto unit = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  const int reach = type == COMPLEX64 ? 127 : 1023;
  const auto part = [&] {
    const double size = (1.5 + unit() / 2) * (unit() < 0 ? -1 : 1);
    switch (below(random, 6)) {
      case 0:
        return std::ldexp(size, static_cast<int>(below(random, 2 * reach + 20)) - reach - 20);
      case 1:
        return std::ldexp(size, static_cast<int>(below(random, 80)) - 60);
      case 2:
        return std::copysign(1 + std::ldexp(unit(), -static_cast<int>(below(random, 54))), size);
      case 3:
        return std::copysign(reach * std::numbers::ln2 + 2 * unit(), size);
      default:
        return 3 * unit();
    }
  };
  Values parts;
  for (int64_t i = 0; i < count; ++i) {
    const std::complex<double> z = i % 8 == 0 ? std::polar(1.0, 4 * unit()) : std::complex{part(), part()};
    parts.insert(parts.end(), {z.real(), z.imag()});
  }
  return complexVector(parts, type);
}

void expectWithinBound(const std::string& op, const std::vector<NDArray>& inputs,
                       const std::function<Complex(int64_t)>& exact) {
  const DeclarableOp& called = OpRegistry::get(op);
  const DataType type = inputs[0].dataType();
  const Values got = elementsOf(called.evaluate(inputs)[0]);
  double worst = 0;
  int64_t where = 0;
  for (int64_t i = 0; i < inputs[0].lengthOf(); ++i) {
    const Complex z = exact(i);
    if (!std::isfinite(std::abs(z))) continue;
    const Value scale = op == "expm1" ? std::abs(z) : 0;
    const double error = std::max(ulpError(static_cast<double>(got[2 * i]), z.real(), partTypeOf(type), scale),
                                  ulpError(static_cast<double>(got[2 * i + 1]), z.imag(), partTypeOf(type), scale));
    if (error > worst) std::tie(worst, where) = std::pair(error, i);
  }
  const Accuracy& bounds = called.declaration().accuracy;
  EXPECT_LE(worst, type == COMPLEX64 ? bounds.complex64 : bounds.complex128)
      << op << " in " << type << " of " << inputs[0].slice({where}) << " and " << inputs.back().slice({where}) << " is "
      << Complex(got[2 * where], got[2 * where + 1]) << ", not " << exact(where);
}

void EachPartOfAFunctionIsWithinItsBound() {
  for (const DataType type : {COMPLEX64, COMPLEX128}) {
    const NDArray z = hardNumbers(type, 6000, 1);
    const ComplexTable table(z);
    for (const auto& functions : {std::span<const Function>(kStandard), std::span<const Function>(kOthers)}) {
      for (const Function& function : functions)
        expectWithinBound(function.op, {z}, [&](int64_t i) { return function.exact(table[{i}]); });
    }
  }
}

// a b + c d, with one rounding error.
Value twoProducts(Value a, Value b, Value c, Value d) { return std::fma(a, b, c * d) + std::fma(c, d, -c * d); }

Complex exactProduct(Complex x, Complex y) {
  return {twoProducts(x.real(), y.real(), -x.imag(), y.imag()), twoProducts(x.real(), y.imag(), x.imag(), y.real())};
}

void ProductsAndQuotientsNeitherOverflowNorCancel() {
  for (const DataType type : {COMPLEX64, COMPLEX128}) {
    const NDArray a = hardNumbers(type, 6000, 2);
    const ComplexTable x(a);
    for (const NDArray& b : {hardNumbers(type, a.lengthOf(), 3), a * 0.7, ops::conj(a) * 0.7}) {
      const ComplexTable y(b);
      expectWithinBound("multiply", {a, b}, [&](int64_t i) { return exactProduct(x[{i}], y[{i}]); });
      expectWithinBound("divide", {a, b},
                        [&](int64_t i) { return exactProduct(x[{i}], std::conj(y[{i}])) / std::norm(y[{i}]); });
    }
  }
  for (const double s : {0x1p100, 0x1p-100}) {
    const NDArray ones = NDArrayFactory::ones({17}, COMPLEX64);
    EXPECT_TRUE(identical(ones * ((7.0 + 1i) * s) / (ones * ((3.0 + 4i) * s)), ones * (1.0 - 1i)));
  }
  EXPECT_TRUE(holds(ops::abs(complexVector({0x3p100, 0x4p100, kNaN, -kInf}, COMPLEX64)), {0x5p100, kInf}));
}

void APowerIsWithinItsBound() {
  for (const DataType type : {COMPLEX64, COMPLEX128}) {
    Random random(4);
    const NDArray a = hardNumbers(type, 3000, 4);
    const NDArray any = randomArray({3000}, type, random, false);
    const ComplexTable x(a);
    for (const NDArray& b : {any, any / 1000, ops::rint(ops::real(any) * 4).cast(type)}) {
      const ComplexTable y(b);
      const ComplexTable got(ops::pow(a, b));
      const int reach = type == COMPLEX64 ? 100 : 960;
      for (int64_t i = 0; i < a.lengthOf(); ++i) {
        const Complex exponent = y[{i}] * std::log(x[{i}]);
        if (!(std::abs(exponent.real()) < reach * std::numbers::ln2)) continue;
        const Value ulps = 4 * (1 + std::abs(y[{i}]) + std::abs(exponent));
        ASSERT_LE(std::abs(got[{i}] / std::exp(exponent) - 1.0L), std::ldexp(ulps, type == COMPLEX64 ? -23 : -52))
            << x[{i}] << " to " << y[{i}];
      }
    }
  }
}

void SpecialValuesAndBranchCutsAreTheStandards() {
  const Values special{0.0, -0.0, 0.5, -0.5, 1, -1, 2, -2, kInf, -kInf, kNaN};
  Values parts;
  for (const Value x : special) {
    for (const Value y : special) parts.insert(parts.end(), {x, y});
  }
  for (const DataType type : {COMPLEX64, COMPLEX128}) {
    for (const Function& function : kStandard) {
      const Values got = elementsOf(OpRegistry::get(function.op).evaluate({complexVector(parts, type)})[0]);
      for (size_t i = 0; i < got.size(); ++i) {
        const Complex z(parts[i / 2 * 2], parts[i / 2 * 2 + 1]);
        const Complex exact = function.exact(z);
        const Value wanted = i % 2 == 0 ? exact.real() : exact.imag();
        // Beside a NaN, or where both parts are infinite, some signs are left open.
        // At infinity the standard gives tanh a zero with the sign of z's part, and not of its sine.
        const bool isAtInfinity = std::string_view(function.op).starts_with("tan") && std::isinf(std::abs(z));
        const bool hasSign = !isAtInfinity && !std::isnan(exact.real() + exact.imag()) && !std::isnan(z.real()) &&
                             !std::isnan(z.imag()) && !(std::isinf(z.real()) && std::isinf(z.imag()));
        EXPECT_TRUE(ulpError(std::abs(static_cast<double>(got[i])), std::abs(wanted), partTypeOf(type), 0) <= 8 &&
                    (!hasSign || std::signbit(got[i]) == std::signbit(wanted)))
            << function.op << z << " is " << exact << ", but part " << i % 2 << " is " << got[i];
      }
    }
  }
  EXPECT_TRUE(holds(ops::sign(complexVector({-0.0, -0.0})), {0, 0}));
  EXPECT_TRUE(holds(ops::sqrt(complexVector({-9, 0.0, -9, -0.0})), {0, 3, 0, -3}));
  EXPECT_TRUE(holds(ops::log1p(complexVector({0x1p-70, 0x1p-71})), {0x1p-70, 0x1p-71}));
  EXPECT_TRUE(holds(ops::pow(complexVector({0, 0, 0, 0, 1, 1, 0, 2}), complexVector({0, 0, 2.5, 0, 2, 0, -1, 0})).abs(),
                    {1, 0, 2, 0.5}));
}

void NoImaginaryPartIsDroppedInSilence() {
  const NDArray z = complexVector({1, 2, 0, 0, 0, 3});
  const NDArray x = counting({3});
  EXPECT_ERROR(BAD_DATA_TYPE, "imaginary", z.cast(FLOAT64));
  EXPECT_ERROR(BAD_DATA_TYPE, "imaginary", z.e<double>(0));
  EXPECT_ERROR(BAD_DATA_TYPE, "imaginary", z.toVector<int64_t>());
  EXPECT_ERROR(BAD_DATA_TYPE, "complex128", x.assign(z));
  EXPECT_ERROR(BAD_DATA_TYPE, "complex", x.assign(1i));
  EXPECT_ERROR(BAD_DATA_TYPE, "complex128", x += z);
  EXPECT_ERROR(BAD_DATA_TYPE, "complex", x.put({vectorOf<int>({0, 2, 1})}, z));
  EXPECT_TRUE(holds(x, {0, 1, 2}));
  EXPECT_TRUE(holds(z.cast(BOOL), {1, 0, 1}));
  EXPECT_EQ(z.e<std::complex<double>>(2), 3i);
  EXPECT_EQ((x.cast(FLOAT32) * 1i).dataType(), COMPLEX64);
  EXPECT_EQ((x.cast(INT8) * 1i).dataType(), COMPLEX128);
  EXPECT_EQ((x * z.cast(COMPLEX64)).dataType(), COMPLEX128);
}

void PartsAreViews() {
  const NDArray z = complexVector({1, 2, 3, 4});
  ops::imag(z).assign(vectorOf({7.0, 8.0}));
  ops::real(z.slice({Slice{.step = -1}})).slice({0}).assign(-1);
  EXPECT_TRUE(holds(z, {1, 7, -1, 8}));
}

// They are the conjugates of JAX's.
void GradientsHavePyTorchsConvention() {
  const NDArray z = complexVector({3, 4});
  EXPECT_TRUE(holds(grad([](const NDArray& x) { return ops::real(x * ops::conj(x)).sum(); })(z), {6, 8}));
  EXPECT_TRUE(holds(grad([](const NDArray& x) { return ops::real(x * x).sum(); })(z), {6, -8}));
  EXPECT_TRUE(holds(grad([](const NDArray& x) { return ops::imag(x * (2.0 + 5i)).sum(); })(counting({1})), {5}));
  EXPECT_ERROR(BAD_DATA_TYPE, "complex", grad([](const NDArray& x) { return x.sum(); })(z));
}

void OneMatrixThatIsNotFiniteSpoilsNoOther() {
  for (const DataType type : {FLOAT32, COMPLEX128}) {
    const NDArray a = vectorOf<double>({0, -1, 1, 0, 1, kNaN, 2, 3, 2, 0, 0, 2}).reshape({3, 2, 2}).cast(type);
    const NDArray values = ops::eigvals(a);
    EXPECT_TRUE(holds(ops::isnan(values), {0, 0, 1, 1, 0, 0}));
    EXPECT_TRUE(isNear(ops::abs(values.slice({Slice{.step = 2}})), {1, 1, 2, 2}, 1e-6));
    EXPECT_TRUE(holds(ops::all(ops::isnan(ops::matrix_exp(a)), {1, 2}), {0, 1, 0}));
  }
}

void TheExponentialOfALargeMatrixIsRight() {
  const NDArray turned = ops::matrix_exp(vectorOf<double>({0, -100, 100, 0}).reshape({2, 2}));
  EXPECT_TRUE(isNear(turned, {std::cos(100), -std::sin(100), std::sin(100), std::cos(100)}, 1e-13));
  // Scaling by the norm alone would lose half of the digits.
  const NDArray sheared = ops::matrix_exp(vectorOf<double>({1, 1e8, 0, -1}).reshape({2, 2}));
  EXPECT_TRUE(isNear(sheared, {std::exp(1), 1e8 * std::sinh(1), 0, std::exp(-1)}, 1e-13));
}

}  // namespace

std::vector<Case> complexCases() {
  return {TND_CASE(EachPartOfAFunctionIsWithinItsBound),
          TND_CASE(ProductsAndQuotientsNeitherOverflowNorCancel),
          TND_CASE(SpecialValuesAndBranchCutsAreTheStandards),
          TND_CASE(NoImaginaryPartIsDroppedInSilence),
          TND_CASE(APowerIsWithinItsBound),
          TND_CASE(PartsAreViews),
          TND_CASE(GradientsHavePyTorchsConvention),
          TND_CASE(OneMatrixThatIsNotFiniteSpoilsNoOther),
          TND_CASE(TheExponentialOfALargeMatrixIsRight)};
}

}  // namespace tandem::testing
