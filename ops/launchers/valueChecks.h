#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// A long double holds any element exactly.
struct ValueRange {
  long double least;
  long double greatest;
};

/// Returns the least and the greatest element of an array that has some. A device synchronises to read them.
ValueRange rangeOf(const NDArray& array);
/// Returns the least and the greatest value of an integer dtype.
ValueRange rangeOf(DataType type);
/// Returns the range of an array of integers; or in a trace, where that may change, the range of its dtype.
ValueRange possibleRangeOf(const NDArray& array);

/// Runs a check in a composite, so that a compiled function repeats it. It must test each element by itself.
void checkAtEachCall(const NDArray& values, const std::function<void(const NDArray&)>& check);

/// Throws if `type` is an integer dtype that cannot hold one of the values, once its fraction is dropped. It reads them
/// only if their own dtype does not settle that.
void checkValuesFit(const NDArray& values, DataType type);
/// The same for a tArg. It also throws from 2^53 up, as an integer may have been rounded on its way into the double.
void checkArgumentFits(double value, const char* name, DataType type);
/// Throws BAD_PARAMS if an argument is negative or NaN.
void checkNotNegative(long double value, const char* name);

}  // namespace tandem::internal
