#pragma once

#include <cstdint>

#include "platform.h"

namespace tandem {

/// How arrays are printed. The options and their defaults are NumPy's.
struct PrintOptions {
  /// The most digits after the point, from 0 to 50.
  int64_t precision = 8;
  /// An array of more elements is summarised.
  int64_t threshold = 1000;
  /// How many positions a summary shows at each end of an axis.
  int64_t edgeItems = 3;
  int64_t lineWidth = 75;
  /// Small numbers do not bring on scientific notation.
  bool suppress = false;
};

/// Returns the options of the whole process.
TND_API PrintOptions printOptions();
/// Sets them. Throws BAD_PARAMS if one is out of range.
TND_API void setPrintOptions(const PrintOptions& options);

}  // namespace tandem
