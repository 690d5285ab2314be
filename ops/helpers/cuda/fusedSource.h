#pragma once

#include <string>

#include "ops/helpers/params/fused.h"

namespace tandem::internal::cuda {

/// The text of a kernel called `fused`, for blocks of kBlockThreads that stride over `items`. It holds only types,
/// numbers and the names of Tandem's own formulas.
///
/// Its one parameter is a list of 64-bit words: the address of each input and output, each scalar, and last a flag that
/// is set if all those addresses are aligned to `lanes` elements.
struct FusedSource {
  explicit FusedSource(const FusedLoop& loop);

  /// An item is so many neighbouring elements.
  int lanes;
  int64_t items;
  std::string code;
};

}  // namespace tandem::internal::cuda
