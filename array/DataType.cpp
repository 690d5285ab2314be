#include <tandem/array/DataType.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <ostream>

#include "array/fail.h"
#include "array/typeTable.h"

namespace tandem {

using internal::rowOf;
using internal::TypeKind;
using internal::TypeRow;

namespace {

DataType typeWith(TypeKind kind, int size) {
  const auto matches = [&](const TypeRow& row) { return row.kind == kind && row.size == size; };
  const auto* row = std::ranges::find_if(internal::kTypeTable, matches);
  return row != internal::kTypeTable.end() ? row->type : DataType::FLOAT64;
}

template <class From, class To>
void convertOne(const void* from, void* to) {
  std::conditional_t<std::is_same_v<From, bool>, uint8_t, From> stored;
  std::memcpy(&stored, from, sizeof stored);
  const To value = convert<To>(static_cast<From>(stored));
  std::memcpy(to, &value, sizeof value);
}

void convertComplex(DataType fromType, const void* from, DataType toType, void* to) {
  using internal::convertElement;
  using internal::partTypeOf;
  internal::checkKeepsImaginaryPart(fromType, toType);
  const DataType fromPart = partTypeOf(fromType);
  const DataType toPart = partTypeOf(toType);
  uint64_t real = 0;
  uint64_t imag = 0;
  convertElement(fromPart, from, toPart, &real);
  if (isComplex(fromType))
    convertElement(fromPart, static_cast<const std::byte*>(from) + sizeOf(fromPart), toPart, &imag);
  if (toType == DataType::BOOL) real |= imag;
  std::memcpy(to, &real, sizeOf(toPart));
  if (isComplex(toType)) std::memcpy(static_cast<std::byte*>(to) + sizeOf(toPart), &imag, sizeOf(toPart));
}

// A long double holds any element exactly.
long double exactValueOf(DataType type, const void* element) {
  const auto as = [&]<class T>(T value) -> long double {
    internal::convertElement(type, element, dataTypeOf<T>, &value);
    return value;
  };
  return isFloat(type) ? as(0.0) : type == DataType::UINT64 ? as(uint64_t{}) : as(int64_t{});
}

}  // namespace

int sizeOf(DataType type) { return rowOf(type).size; }

std::string_view nameOf(DataType type) { return rowOf(type).name; }

bool isFloat(DataType type) { return rowOf(type).kind == TypeKind::FLOAT; }

bool isComplex(DataType type) { return rowOf(type).kind == TypeKind::COMPLEX; }

bool isInteger(DataType type) { return rowOf(type).kind == TypeKind::SIGNED || rowOf(type).kind == TypeKind::UNSIGNED; }

DataType promoteTypes(DataType a, DataType b) {
  const auto [low, high] = std::minmax(rowOf(a), rowOf(b), [](const TypeRow& x, const TypeRow& y) {
    return std::pair(x.kind, x.size) < std::pair(y.kind, y.size);
  });
  if (high.kind == TypeKind::COMPLEX)
    return internal::complexTypeOf(promoteTypes(internal::partTypeOf(a), internal::partTypeOf(b)));
  if (a == b || low.kind == TypeKind::BOOL || low.size < high.size) return high.type;
  // The higher kind holds every value of the lower one once it is twice as wide.
  return typeWith(high.kind, 2 * low.size);
}

std::ostream& operator<<(std::ostream& stream, DataType type) { return stream << nameOf(type); }

void detail::failToSelect(DataType type, DataTypeSet allowed) {
  internal::fail(Status::BAD_DATA_TYPE, "dtype ", type, " is not one of ", internal::describe(allowed));
}

namespace internal {

void failUnknownType(DataType type) {
  fail(Status::BAD_DATA_TYPE, static_cast<int32_t>(type), " is not the code of a dtype");
}

void checkKeepsImaginaryPart(DataType from, DataType to) {
  if (!isComplex(from) || isComplex(to) || to == DataType::BOOL) return;
  fail(Status::BAD_DATA_TYPE, "converting ", from, " to ", to,
       " would drop the imaginary part: take real or abs first");
}

void convertElement(DataType fromType, const void* from, DataType toType, void* to) {
  if (fromType == toType && rowOf(toType).size == 8) return void(std::memmove(to, from, 8));
  if (isComplex(fromType) || isComplex(toType)) return convertComplex(fromType, from, toType, to);
  TND_BUILD_DOUBLE_SELECTOR(fromType, toType, convertOne, (from, to), TND_ALL_TYPES, TND_ALL_TYPES);
}

bool convertIfItFits(DataType fromType, const void* from, DataType toType, void* to) {
  convertElement(fromType, from, toType, to);
  return fromType == toType || !isInteger(toType) ||
         std::trunc(exactValueOf(fromType, from)) == exactValueOf(toType, to);
}

void failToFit(DataType fromType, const void* from, DataType toType) {
  fail(Status::BAD_INPUT, "the value ", std::setprecision(20), exactValueOf(fromType, from), " is out of range for ",
       toType, ": only a cast narrows");
}

}  // namespace internal
}  // namespace tandem
