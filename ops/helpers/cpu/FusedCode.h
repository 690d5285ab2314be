#pragma once

#include <vector>

#include "ops/helpers/cpu/loops/chain.h"
#include "ops/helpers/cpu/loops/map.h"
#include "ops/helpers/params/fused.h"

namespace tandem::internal {

/// What the CPU runs on each tile of a FusedLoop: chains of cheap formulas in registers, and between them the plain
/// kernels of other formulas and of conversions.
///
/// Each value that is not only in registers has a *place*, which is an index into a table of addresses. The inputs come
/// first, then the outputs, the scalars, and the temporaries. A *uniform* value is the same throughout a tile, and its
/// place holds one chunk of copies of it.
class FusedCode {
 public:
  /// The conversion of a uniform value, which is done before the tile.
  struct Conversion {
    int from, to;
    DataType fromType, toType;
  };

  /// `isUniform` has an entry for each input.
  FusedCode(const FusedLoop& loop, const std::vector<bool>& isUniform);

  /// Computes `count` elements, which are a multiple of `granule`.
  void run(std::byte* const* places, int64_t count) const;

  int placeCount = 0;
  int granule = 1;
  int cost = 0;
  /// Some kernel reads a whole chunk of a uniform value, where a chain reads one element.
  bool readsChunks = false;
  std::vector<Conversion> conversions;

 private:
  class Writer;

  struct Action {
    enum class Kind : uint8_t { CHAIN, FORMULA, CONVERSION } kind;
    ChainKernel chain{};
    size_t first = 0, end = 0;
    MapKernel formula{};
    ConvertKernel conversion{};
    int places[Run::kMaxInputs + Run::kMaxOutputs]{};
    bool isUniform[Run::kMaxInputs]{};
  };

  std::vector<Instruction> instructions_;
  std::vector<Action> actions_;
};

}  // namespace tandem::internal
