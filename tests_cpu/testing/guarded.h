// Arrays in awkward layouts, with guard bytes around and between their elements.
#pragma once

#include <tandem/array/NDArray.h>

#include <cstdint>
#include <optional>

namespace tandem::testing {

enum class Layout : uint8_t { C, FORTRAN, REVERSED, STEPPED, PADDED, ROTATED, OFF_LINE };
inline constexpr Layout kLayouts[] = {Layout::C,      Layout::FORTRAN, Layout::REVERSED, Layout::STEPPED,
                                      Layout::PADDED, Layout::ROTATED, Layout::OFF_LINE};

inline constexpr uint8_t kGuard = 0xa5;

/// An array of this layout, in a buffer of guard bytes.
NDArray guarded(const Shape& extents, DataType type, Layout layout);
/// Returns the first byte of the buffer that is outside the array's elements and is no longer a guard byte.
std::optional<int64_t> firstDamagedGuard(const NDArray& array);

}  // namespace tandem::testing
