// Views. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns a view of x broadcast to this shape. It takes complex numbers.
TND_API NDArray broadcast_to(const NDArray& x, List<int64_t> shape = {}, Out out = {});

/// Returns a view with new axes of extent 1 at these positions of the result, or at 0. It takes complex numbers.
TND_API NDArray expand_dims(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns a view with the axes in this order. It takes complex numbers.
TND_API NDArray permute(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns x's elements in C order under a new shape, of which one extent may be -1. It is a view where the strides
/// allow one, and otherwise a copy. With -102 before the shape, the elements are taken in Fortran order. It takes
/// complex numbers.
TND_API NDArray reshape(const NDArray& x, List<int64_t> shape = {}, Out out = {});

/// Returns a view with these axes reversed, or all of them. It takes complex numbers.
TND_API NDArray reverse(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns a view by NumPy's basic indexing. `ranges` has a start, a stop and a step for each index, and bounds are
/// clamped to the axis. `kinds` has a character for each index: ':' for a range, which is the default, 'i' for the
/// position in its start, 'n' for a new axis and '.' for an ellipsis. It takes complex numbers.
TND_API NDArray slice(const NDArray& x, List<int64_t> ranges, Out out = {});

/// Returns a read-only view of every run of `size` neighbours along the axis. A new last axis goes through each run. It
/// takes complex numbers.
TND_API NDArray sliding_window_view(const NDArray& x, int64_t size, int64_t axis = -1, Out out = {});

/// Returns a view of each of `count` parts along the axis. They are equal, or have these sizes. It takes complex
/// numbers.
TND_API std::vector<NDArray> split(const NDArray& x, int64_t count, int64_t axis = 0, List<int64_t> sizes = {});

/// Returns a view without these axes of extent 1, or without all such axes. It takes complex numbers.
TND_API NDArray squeeze(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns a view with two axes exchanged. It takes complex numbers.
TND_API NDArray swapaxes(const NDArray& x, int64_t first, int64_t second, Out out = {});

/// Returns a view with the axes in reverse order. It takes complex numbers.
TND_API NDArray transpose(const NDArray& x, Out out = {});

/// Returns a view of each slice along the axis, without the axis. It takes complex numbers.
TND_API std::vector<NDArray> unstack(const NDArray& x, int64_t axis = 0);

}  // namespace tandem::ops
