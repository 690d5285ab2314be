// concat and stack. One launch copies many parts, whose table is among its arguments, and so needs no upload.
#include <algorithm>

#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/params/join.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

constexpr int kInFlight = 4;
constexpr uint32_t kBlockUnits = kBlockThreads * kInFlight;

// Lengths count units of the kernel's type.
struct JoinTable {
  // As many as fit in a kernel's 4 KiB of arguments.
  static constexpr int kMaxParts = 126;

  struct Part {
    const void* from;
    // Its place in the first row.
    void* to;
    Divider<uint32_t> rowLength;
    uint32_t firstBlock;
  };

  int count;
  uint32_t rows;
  int64_t rowLength;
  Part parts[kMaxParts];
};

template <class Unit>
__global__ void __launch_bounds__(kBlockThreads) joinKernel(const __grid_constant__ JoinTable table) {
  int index = 0;
  TND_UNROLL
  for (int step = 64; step > 0; step /= 2) {
    if (index + step < table.count && table.parts[index + step].firstBlock <= blockIdx.x) index += step;
  }
  const JoinTable::Part part = table.parts[index];
  const uint32_t length = table.rows * part.rowLength.divisor();
  const uint32_t first = (blockIdx.x - part.firstBlock) * kBlockUnits + threadIdx.x;
  if (first >= length) return;
  Unit units[kInFlight];
  TND_UNROLL
  for (int item = 0; item < kInFlight; ++item) {
    const uint32_t at = first + item * kBlockThreads;
    units[item] = static_cast<const Unit*>(part.from)[at < length ? at : first];
  }
  TND_UNROLL
  for (int item = 0; item < kInFlight; ++item) {
    const uint32_t at = first + item * kBlockThreads;
    const uint32_t row = part.rowLength.divide(at);
    if (at < length)
      static_cast<Unit*>(part.to)[row * table.rowLength + (at - row * part.rowLength.divisor())] = units[item];
  }
}

template <class Unit>
void joinAs(const LaunchContext& context, const JoinParams& params) {
  constexpr auto kSize = int64_t{sizeof(Unit)};
  JoinTable table{0, static_cast<uint32_t>(params.rows), params.rowBytes / kSize, {}};
  std::byte* to = params.to;
  uint32_t blocks = 0;
  for (const JoinParams::Part& part : params.parts) {
    table.parts[table.count++] = {part.data, to, Divider<uint32_t>(part.rowBytes / kSize), blocks};
    to += part.rowBytes;
    blocks += static_cast<uint32_t>(ceilDiv(params.rows * part.rowBytes / kSize, kBlockUnits));
    if (table.count < JoinTable::kMaxParts && &part != &params.parts.back()) continue;
    launch(context, joinKernel<Unit>, blocks, table);
    blocks = table.count = 0;
  }
}

// The unit is the widest that every address and length is a multiple of.
void join(const LaunchContext& context, const JoinParams& params) {
  uintptr_t bits = reinterpret_cast<uintptr_t>(params.to) | kVectorBytes;
  for (const JoinParams::Part& part : params.parts) bits |= reinterpret_cast<uintptr_t>(part.data) | part.rowBytes;
  const uintptr_t size = bits & -bits;
  (size == 1   ? joinAs<uint8_t>
   : size == 2 ? joinAs<uint16_t>
   : size == 4 ? joinAs<uint32_t>
   : size == 8 ? joinAs<uint64_t>
               : joinAs<Packed<uint32_t>::Raw>)(context, params);
}

}  // namespace

TND_REGISTER_KERNEL(JoinParams, join);

}  // namespace tandem::internal::cuda
