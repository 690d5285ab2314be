#pragma once

#include <tandem/array/DataType.h>
#include <tandem/array/PrintOptions.h>

#include <string>
#include <vector>

namespace tandem::internal {

/// The values of a float array as NumPy writes them: with the fewest digits that identify each in `type`, at most the
/// precision after the point, in one notation and padded to one width. Imaginary parts always have a sign, and end with
/// j.
std::vector<std::string> formatFloats(const std::vector<double>& values, DataType type, const PrintOptions& options,
                                      bool areImaginary = false);

/// A lone float as NumPy writes it, with all the digits that identify it.
std::string formatFloat(double value, DataType type);
/// The same for a complex number, whose parts are of `type`.
std::string formatComplex(double real, double imag, DataType type);

}  // namespace tandem::internal
