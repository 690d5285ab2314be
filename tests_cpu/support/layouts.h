#pragma once

#include <gtest/gtest.h>
#include <tandem.h>

#include <cstdint>
#include <random>

#include "tests_cpu/testing/guarded.h"

namespace tandem::testing {

using Random = std::mt19937_64;

/// A number from 0 to count - 1.
inline int64_t below(Random& random, int64_t count) { return static_cast<int64_t>(random() % count); }

/// A guarded array with the elements of `array`. A weak scalar stays as it is.
NDArray inLayout(const NDArray& array, Layout layout);
/// Whether all the buffer's bytes outside a guarded array's elements are still guard bytes.
::testing::AssertionResult guardsIntact(const NDArray& array);

}  // namespace tandem::testing
