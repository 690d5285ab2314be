// How checkOp compares arrays. Each function returns what is wrong, or an empty text.
#pragma once

#include <tandem/ops/testing.h>

#include <string>

namespace tandem::testing {

/// Compares a result with the reference's, within the test's bounds. An element that is still guard bytes is reported
/// as not written.
std::string errorOf(const NDArray& got, const NDArray& wanted, const OpTest& test);

/// Compares the bits of two arrays of one shape and dtype. Any NaN equals any other.
std::string differenceOf(const NDArray& got, const NDArray& wanted);

}  // namespace tandem::testing
