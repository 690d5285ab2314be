#include "tests_cpu/testing/compare.h"

#include <tandem.h>

#include <cmath>
#include <iomanip>

#include "array/fail.h"
#include "tests_cpu/testing/guarded.h"

namespace tandem::testing {
namespace {

using enum DataType;
using internal::text;

double ulpAt(double value, DataType type) {
  const int fractionBits = type == FLOAT64 ? 52 : type == FLOAT32 ? 23 : type == FLOAT16 ? 10 : 7;
  const int leastExponent = type == FLOAT64 ? -1022 : type == FLOAT16 ? -14 : -126;
  return std::ldexp(1.0, std::max(std::ilogb(value), leastExponent) - fractionBits);
}

// A long double holds any element exactly.
std::vector<long double> valuesOf(const NDArray& x) {
  const LaunchContext::Scope onCpu(LaunchContext::cpu());
  const auto widened = [](const auto& values) { return std::vector<long double>(values.begin(), values.end()); };
  if (isFloat(x.dataType())) return widened(x.toVector<double>());
  return x.dataType() == UINT64 ? widened(x.toVector<uint64_t>()) : widened(x.cast(INT64).toVector<int64_t>());
}

bool isSame(long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::string elementText(int64_t index, const NDArray& x) {
  Shape position = x.shape();
  shape::index2coords(index, x.rankOf(), x.info().extents().data(), position.begin());
  return text("element ", position);
}

template <class Compare>
std::string inEitherPart(const NDArray& got, const NDArray& wanted, const Compare& compare) {
  const LaunchContext::Scope onCpu(LaunchContext::cpu());
  if (const std::string fault = compare(ops::real(got), ops::real(wanted)); !fault.empty())
    return "in the real parts, " + fault;
  const std::string fault = compare(ops::imag(got), ops::imag(wanted));
  return fault.empty() ? fault : "in the imaginary parts, " + fault;
}

}  // namespace

std::string errorOf(const NDArray& got, const NDArray& wanted, const OpTest& test) {
  const LaunchContext::Scope onCpu(LaunchContext::cpu());
  const DataType type = got.dataType();
  if (got.shape() != wanted.shape()) return text("it has shape ", got.shape(), ", and the reference ", wanted.shape());
  if (isComplex(type) || isComplex(wanted.dataType())) {
    return inEitherPart(got, wanted, [&](const NDArray& a, const NDArray& b) { return errorOf(a, b, test); });
  }
  const std::vector<long double> values = valuesOf(got);
  const std::vector<long double> exact = valuesOf(wanted);
  const std::vector<long double> rounded = valuesOf(wanted.cast(type));
  const long double unwritten = type == BOOL ? -1 : valuesOf(guarded({}, type, Layout::C))[0];
  const double allowed = sizeOf(type) == 2 ? test.ulpsIn16Bits : test.ulps;
  for (size_t i = 0; i < values.size(); ++i) {
    if (isSame(values[i], rounded[i])) continue;
    if (values[i] == unwritten) return elementText(static_cast<int64_t>(i), got) + " was not written";
    const auto ulps = static_cast<double>(std::abs(values[i] - exact[i])) /
                      ulpAt(std::max(static_cast<double>(std::abs(exact[i])), test.scale), type);
    if (isFloat(type) && ulps <= allowed) continue;
    return text(elementText(static_cast<int64_t>(i), got), " is ", std::setprecision(17), values[i],
                ", and the reference has ", exact[i],
                isFloat(type) && std::isfinite(ulps)
                    ? text(std::setprecision(3), ": ", ulps, " ulps, of ", allowed, " allowed")
                    : "");
  }
  return {};
}

std::string differenceOf(const NDArray& got, const NDArray& wanted) {
  if (isComplex(got.dataType())) return inEitherPart(got, wanted, differenceOf);
  const std::vector<long double> a = valuesOf(got);
  const std::vector<long double> b = valuesOf(wanted);
  for (size_t i = 0; i < a.size(); ++i) {
    if (!isSame(a[i], b[i]) || (a[i] == 0 && std::signbit(a[i]) != std::signbit(b[i])))
      return text(elementText(static_cast<int64_t>(i), got), " is ", std::setprecision(17), a[i], " and not ", b[i]);
  }
  return {};
}

}  // namespace tandem::testing
