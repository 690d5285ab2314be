#pragma once

#include <tandem/array/DataType.h>
#include <tandem/array/PrintOptions.h>

#include <string>
#include <vector>

namespace tandem::internal {

/// The values of a float array as NumPy writes them: with the fewest digits that identify each in `type`, at most the
/// precision after the point, in one notation and padded to one width.
std::vector<std::string> formatFloats(const std::vector<double>& values, DataType type, const PrintOptions& options);

/// A lone float as NumPy writes it, with all the digits that identify it.
std::string formatFloat(double value, DataType type);

}  // namespace tandem::internal
