// Short cuts for indexing a few elements of host arrays, where the steps of an op would cost many times the work. Each
// declines, having done nothing, unless the op would succeed and nothing would hear of it.
#pragma once

#include <tandem/array/NDArray.h>

#include <optional>

namespace tandem::internal {

/// Returns x[:, ..., :, indices...], where the first of the indices is on this axis. They are integers, or one mask
/// that has the shape of its axes.
std::optional<NDArray> tryGetFew(const NDArray& x, int axis, List<const NDArray*> indices);

/// Sets those elements to one value.
bool tryFillFew(const NDArray& x, int axis, List<const NDArray*> indices, const NDArray& value);

/// Assigns one dense array to another of the same shape and dtype.
bool tryCopyFew(const NDArray& from, const NDArray& to);

/// Returns a copy of an array that is dense in C order, if that is the order wanted.
std::optional<NDArray> tryDupFew(const NDArray& x, char order);

/// Returns a 0-d copy of the element at these coordinates.
TND_API std::optional<NDArray> tryGetElement(const NDArray& x, List<int64_t> coordinates);

/// Sets that element to a number of this dtype.
TND_API bool tryPutNumber(const NDArray& x, List<int64_t> coordinates, DataType type, const void* number);

}  // namespace tandem::internal
