#include "tests_cpu/support/checks.h"

#include <cmath>
#include <numeric>

namespace tandem::testing {
namespace {

template <class Visitor>
void forEachOffset(const NDArray& array, const Visitor& visit) {
  const Shape extents = array.shape();
  const Shape strides = array.strides();
  std::vector<int64_t> coords(extents.size());
  for (int64_t index = 0; index < array.lengthOf(); ++index) {
    visit(index, std::inner_product(coords.begin(), coords.end(), strides.begin(), int64_t{0}));
    for (int axis = array.rankOf() - 1; axis >= 0 && ++coords[axis] == extents[axis]; --axis) coords[axis] = 0;
  }
}

template <class T>
std::vector<long double> read(const NDArray& array) {
  std::vector<long double> values(array.lengthOf());
  NDArray::preparePrimaryUse({}, {&array});
  // An unwritten bool holds a guard byte.
  const auto* data = static_cast<const std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>*>(array.buffer());
  forEachOffset(array, [&](int64_t index, int64_t offset) { values[index] = +data[offset]; });
  NDArray::registerPrimaryUse({}, {&array});
  return values;
}

template <class T>
void write(const NDArray& array, const std::vector<long double>& values) {
  NDArray::preparePrimaryUse({&array}, {});
  T* data = array.bufferAsT<T>();
  forEachOffset(array, [&](int64_t index, int64_t offset) {
    const long double value = values.at(index);
    if (std::is_integral_v<T> && value == std::trunc(value) && value >= -0x1p63L && value < 0x1p64L) {
      data[offset] = value < 0 ? convert<T>(static_cast<int64_t>(value)) : convert<T>(static_cast<uint64_t>(value));
    } else {
      data[offset] = convert<T>(static_cast<double>(value));
    }
  });
  NDArray::registerPrimaryUse({&array}, {});
}

NDArray partsOf(const NDArray& z) {
  Shape extents = z.shape();
  Shape strides = z.strides();
  for (int64_t& stride : strides) stride *= 2;
  extents.push_back(2);
  strides.push_back(1);
  return {z.dataBuffer(), ShapeInfo::strided(partTypeOf(z.dataType()), extents, strides), 2 * z.offset()};
}

}  // namespace

NDArray counting(const Shape& extents, DataType type, int first) {
  NDArray array = NDArrayFactory::empty(extents, type);
  std::vector<long double> values(array.lengthOf());
  std::iota(values.begin(), values.end(), first);
  setElements(array, values);
  return array;
}

std::vector<int64_t> offsetsOf(const NDArray& array) {
  std::vector<int64_t> offsets(array.lengthOf());
  forEachOffset(array, [&](int64_t index, int64_t offset) { offsets[index] = offset; });
  return offsets;
}

std::vector<long double> elementsOf(const NDArray& array) {
  if (isComplex(array.dataType())) return elementsOf(partsOf(array));
  return TND_BUILD_SINGLE_SELECTOR(array.dataType(), read, (array), TND_ALL_TYPES);
}

void setElements(const NDArray& array, const std::vector<long double>& values) {
  if (isComplex(array.dataType())) return setElements(partsOf(array), values);
  TND_BUILD_SINGLE_SELECTOR(array.dataType(), write, (array, values), TND_ALL_TYPES);
}

::testing::AssertionResult holds(const NDArray& array, const std::vector<long double>& values) {
  const std::vector<long double> got = elementsOf(array);
  if (got.size() != values.size())
    return ::testing::AssertionFailure() << got.size() << " elements, not " << values.size();
  for (size_t i = 0; i < got.size(); ++i) {
    if (std::isnan(got[i]) ? std::isnan(values[i])
                           : got[i] == values[i] && std::signbit(got[i]) == std::signbit(values[i]))
      continue;
    return ::testing::AssertionFailure() << "element " << i << " of " << array.shape() << " is " << got[i] << ", not "
                                         << values[i];
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult isNear(const NDArray& got, const std::vector<double>& wanted, double relative) {
  const std::vector<double> values = got.toVector<double>();
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i] - wanted[i % wanted.size()]) <= relative * std::abs(wanted[i % wanted.size()])))
      return ::testing::AssertionFailure() << "element " << i << " is " << values[i];
  }
  return ::testing::AssertionResult(!values.empty());
}

::testing::AssertionResult identical(const NDArray& got, const NDArray& wanted) {
  if (got.dataType() != wanted.dataType() || got.shape() != wanted.shape()) {
    return ::testing::AssertionFailure() << got.dataType() << got.shape() << ", not " << wanted.dataType()
                                         << wanted.shape();
  }
  return holds(got, elementsOf(wanted));
}

::testing::AssertionResult fails(Status status, std::string_view words, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.status() == status && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "it threw status " << static_cast<int>(error.status()) << ": "
                                         << error.what();
  }
  return ::testing::AssertionFailure() << "it did not throw";
}

void forEachSimdTarget(const std::function<void()>& action) {
  // The best is last, so it stays in use.
  for (const std::string_view target : simdTargets()) {
    SCOPED_TRACE(target);
    useSimdTarget(target);
    action();
  }
}

void forEachThreadCount(const std::function<void()>& action) {
  const int usual = threadCount();
  for (const int threads : {1, 2, 3, 7}) {
    SCOPED_TRACE(std::to_string(threads) + " threads");
    setThreadCount(threads);
    action();
  }
  setThreadCount(usual);
}

}  // namespace tandem::testing
