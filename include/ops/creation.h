// Creation. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns a matrix with ones on the diagonal that is k above the main one. Without columns it is square.
TND_API NDArray eye(int64_t rows, std::optional<int64_t> columns = {}, int64_t k = 0,
    DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns an array of one value, which is a 0-d array or a number. Unless a dtype is given, it has that array's, or
/// float32. Throws if an integer dtype cannot hold the value. It takes complex numbers.
TND_API NDArray fill(List<int64_t> shape, const NDArray& value, std::optional<DataType> dtype = {}, Out out = {});

/// Returns an array for each vector, with its values over the grid of them all. With `cartesian` the first two axes are
/// exchanged, as with NumPy's 'xy'. It takes complex numbers.
TND_API std::vector<NDArray> meshgrid(List<NDArray> vectors, bool cartesian = true);

/// Returns an array with a new axis of extent depth, which holds `on` at each index and `off` elsewhere. Throws if an
/// index is not from 0 to depth - 1. Throws unless indices holds integers.
TND_API NDArray onehot(const NDArray& indices, int64_t depth, int64_t axis = -1, double on = 1, double off = 0,
    DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns an array of ones of x's shape, and of its dtype unless one is given. It takes complex numbers.
TND_API NDArray ones_as(const NDArray& x, std::optional<DataType> dtype = {}, Out out = {});

/// Returns x's matrices with zeros above the diagonal that is k above the main one. It takes complex numbers.
TND_API NDArray tril(const NDArray& x, int64_t k = 0, Out out = {});

/// Returns x's matrices with zeros below the diagonal that is k above the main one. It takes complex numbers.
TND_API NDArray triu(const NDArray& x, int64_t k = 0, Out out = {});

/// Returns an array of zeros of x's shape, and of its dtype unless one is given. It takes complex numbers.
TND_API NDArray zeros_as(const NDArray& x, std::optional<DataType> dtype = {}, Out out = {});

}  // namespace tandem::ops
