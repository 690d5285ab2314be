#include "ops/helpers/cpu/Accumulators.h"
#include "ops/helpers/cpu/loops/sum.h"
#include "ops/math/formulas/Arithmetic.h"

#include <cmath>
#include <cstring>

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

// One more line than needed, so that the planes of a power-of-two count do not share cache sets.
int64_t planeBytes(int64_t count) { return roundUp(count * Accumulators::kBytes, kCacheLine) + kCacheLine; }

}  // namespace

int64_t Accumulators::bytesFor(DataType computeType, int64_t count) {
  return planeBytes(count) * (computeType == DataType::FLOAT64 ? 2 : 1);
}

int64_t Accumulators::lowPlane() const { return planeBytes(count_) / kBytes; }

void Accumulators::clear() const { std::memset(memory_, 0, bytesFor(computeType_, count_)); }

void Accumulators::add(const Accumulators& other) const {
  const auto plainAdd = [&](int64_t first, DataType planeType) {
    const auto kernel = simdLoops<MapKernel>(kernelId<math::Add>, planeType);
    const Block mine{at(first), planeType, 0, kBytes};
    const Block operands[] = {mine, {other.at(first), planeType, 0, kBytes}, mine};
    runMapKernel(kernel, operands, {1, count_}, false);
  };
  if (computeType_ == DataType::FLOAT32 && count_ == 1) {
    *reinterpret_cast<double*>(at(0)) += *reinterpret_cast<const double*>(other.at(0));
  } else if (computeType_ == DataType::FLOAT64) {
    simdLoopsFor<SumKernels>(computeType_)
        .downColumns({{other.at(0), computeType_, 0, kBytes}, {}, {1, count_}, at(0), 0, lowPlane()});
    plainAdd(lowPlane(), computeType_);
  } else {
    plainAdd(0, type());
  }
}

void Accumulators::finish() const {
  if (computeType_ != DataType::FLOAT64) return;
  auto* high = reinterpret_cast<double*>(at(0));
  const double* low = high + lowPlane();
  // Once a sum is infinite its low part is NaN.
  for (int64_t i = 0; i < count_; ++i) high[i] += std::isnan(low[i]) ? 0 : low[i];
}

}  // namespace tandem::internal
