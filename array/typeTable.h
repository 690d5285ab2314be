#pragma once

#include <tandem/array/DataType.h>
#include <tandem/array/selectors.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tandem::internal {

/// In the order of NumPy's `same_kind` rule: a value may be stored in its own kind or a later one.
enum class TypeKind : uint8_t { BOOL, UNSIGNED, SIGNED, FLOAT, COMPLEX };

struct TypeRow {
  DataType type;
  TypeKind kind;
  int size;
  int64_t extras;  // Its bits in a shapeInfo.
  std::string_view name;
};

inline constexpr std::array<TypeRow, 15> kTypeTable{{
    {DataType::BOOL, TypeKind::BOOL, 1, 524288, "bool"},
    {DataType::INT8, TypeKind::SIGNED, 1, 32768, "int8"},
    {DataType::INT16, TypeKind::SIGNED, 2, 65536, "int16"},
    {DataType::INT32, TypeKind::SIGNED, 4, 131072, "int32"},
    {DataType::INT64, TypeKind::SIGNED, 8, 262144, "int64"},
    {DataType::UINT8, TypeKind::UNSIGNED, 1, 8421376, "uint8"},
    {DataType::UINT16, TypeKind::UNSIGNED, 2, 8454144, "uint16"},
    {DataType::UINT32, TypeKind::UNSIGNED, 4, 8519680, "uint32"},
    {DataType::UINT64, TypeKind::UNSIGNED, 8, 8650752, "uint64"},
    {DataType::FLOAT16, TypeKind::FLOAT, 2, 4096, "float16"},
    {DataType::BFLOAT16, TypeKind::FLOAT, 2, 2048, "bfloat16"},
    {DataType::FLOAT32, TypeKind::FLOAT, 4, 8192, "float32"},
    {DataType::FLOAT64, TypeKind::FLOAT, 8, 16384, "float64"},
    // libnd4j's flags end at bit 37.
    {DataType::COMPLEX64, TypeKind::COMPLEX, 8, int64_t{1} << 40, "complex64"},
    {DataType::COMPLEX128, TypeKind::COMPLEX, 16, int64_t{1} << 41, "complex128"},
}};
inline constexpr int kTypeCount = kTypeTable.size();

[[noreturn]] TND_API void failUnknownType(DataType type);

inline constexpr auto kRowOfCode = [] {
  std::array<int8_t, 32> rows{};
  rows.fill(-1);
  for (int row = 0; row < kTypeCount; ++row) rows[static_cast<int>(kTypeTable[row].type)] = static_cast<int8_t>(row);
  return rows;
}();

/// The type's row number in kTypeTable. Throws on an unknown code.
constexpr int typeIndex(DataType type) {
  const auto code = static_cast<uint32_t>(type);
  if (code >= kRowOfCode.size() || kRowOfCode[code] < 0) failUnknownType(type);
  return kRowOfCode[code];
}

constexpr const TypeRow& rowOf(DataType type) { return kTypeTable[typeIndex(type)]; }

/// Returns whether it is a float or a complex type: one that has NaNs and gradients.
constexpr bool isInexact(DataType type) { return rowOf(type).kind >= TypeKind::FLOAT; }

/// Returns the dtype of a complex type's parts, and any other dtype as it is.
constexpr DataType partTypeOf(DataType type) {
  return type == DataType::COMPLEX64 ? DataType::FLOAT32 : type == DataType::COMPLEX128 ? DataType::FLOAT64 : type;
}

/// Returns the complex type for results of an inexact type.
constexpr DataType complexTypeOf(DataType type) {
  return partTypeOf(type) == DataType::FLOAT64 ? DataType::COMPLEX128 : DataType::COMPLEX64;
}

/// Returns complex128 for a complex type, and float64 for any other.
constexpr DataType doubleTypeOf(DataType type) {
  return partTypeOf(type) != type ? DataType::COMPLEX128 : DataType::FLOAT64;
}

/// Throws BAD_DATA_TYPE for a conversion of complex numbers to real ones. To a bool, it tests for zero.
void checkKeepsImaginaryPart(DataType from, DataType to);

/// The names in a set, as "int32, int64".
inline std::string describe(DataTypeSet types) {
  std::string names;
  for (const TypeRow& row : kTypeTable) {
    if (types.contains(row.type)) names.append(names.empty() ? "" : ", ").append(row.name);
  }
  return names;
}

/// Converts one element. A bool source may hold any byte. Throws as checkKeepsImaginaryPart does.
TND_API void convertElement(DataType fromType, const void* from, DataType toType, void* to);

/// The same for a number that is stored or read without a cast. A fraction is dropped, but it returns false if an
/// integer type cannot hold the rest.
bool convertIfItFits(DataType fromType, const void* from, DataType toType, void* to);
[[noreturn]] void failToFit(DataType fromType, const void* from, DataType toType);

}  // namespace tandem::internal
