#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/cuda/indexing.h"

namespace tandem::internal::cuda {
namespace {

constexpr int kInFlight = 4;

/// The indices have these strides. A thread loads several indices, and then their elements, before it needs any.
template <class T, class Index>
__global__ void __launch_bounds__(kBlockThreads, 2) gatherKernel(const __grid_constant__ Gather kernel, Strides strides,
                                                                 Divider<Index> js, Divider<Index> ks, Index length) {
  constexpr Index kBlockItems = kBlockThreads * kInFlight;
  for (Index first = blockIdx.x * kBlockItems + threadIdx.x; first < length; first += gridDim.x * kBlockItems) {
    Index is[kInFlight];
    Index columns[kInFlight];
    int64_t indices[kInFlight];
    T values[kInFlight];
    TND_UNROLL
    for (int item = 0; item < kInFlight; ++item) {
      const Index point = first + item * kBlockThreads < length ? first + item * kBlockThreads : first;
      const Index row = ks.divide(point);
      is[item] = js.divide(row);
      columns[item] = point - row * ks.divisor();
      const Index j = row - is[item] * js.divisor();
      indices[item] = kernel.indices[static_cast<int64_t>(is[item]) * strides.i + static_cast<int64_t>(j) * strides.j +
                                     static_cast<int64_t>(columns[item]) * strides.k];
    }
    TND_UNROLL
    for (int item = 0; item < kInFlight; ++item)
      values[item] = kernel.source<T>(is[item], indices[item], columns[item]);
    TND_UNROLL
    for (int item = 0; item < kInFlight; ++item) {
      if (first + item * kBlockThreads < length)
        reinterpret_cast<T*>(kernel.to)[first + item * kBlockThreads] = values[item];
    }
  }
}

template <class T>
void gatherAs(const LaunchContext& context, const Gather& kernel, Strides strides) {
  const auto launchWith = [&]<class Index>(Index length) {
    launchOver(context, gatherKernel<T, Index>, ceilDiv(kernel.grid.length(), kInFlight), kernel, strides,
               Divider<Index>(kernel.grid.j), Divider<Index>(kernel.grid.k), length);
  };
  const int64_t length = kernel.grid.length();
  length < int64_t{1} << 31 ? launchWith(static_cast<uint32_t>(length)) : launchWith(static_cast<uint64_t>(length));
}

// Where neighbours move together, they are taken as one wider element.
void gather(const LaunchContext& context, Gather kernel, Strides strides) {
  int size = sizeOf(kernel.type);
  const auto addresses = reinterpret_cast<uintptr_t>(kernel.from) | reinterpret_cast<uintptr_t>(kernel.to);
  while (size < kVectorBytes && strides.k == 0 && kernel.strides.k == 1 && addresses % (2 * size) == 0 &&
         (kernel.grid.k | kernel.strides.i | kernel.strides.j) % 2 == 0) {
    size *= 2;
    kernel.grid.k /= 2;
    kernel.strides.i /= 2;
    kernel.strides.j /= 2;
  }
  (size == 1   ? gatherAs<uint8_t>
   : size == 2 ? gatherAs<uint16_t>
   : size == 4 ? gatherAs<uint32_t>
   : size == 8 ? gatherAs<uint64_t>
               : gatherAs<Packed<uint32_t>::Raw>)(context, kernel, strides);
}

constexpr int kRounds = Chunks::kOnDevice / kWarpLanes;

// For each kWarpLanes elements of a chunk, a bit for each that is true. The whole warp must call it.
__device__ __forceinline__ void readChunk(const Chunks& chunks, int64_t chunk, unsigned (&bits)[kRounds]) {
  const int64_t first = chunk * Chunks::kOnDevice + laneInWarp();
  TND_UNROLL
  for (int i = 0; i < kRounds; ++i)
    bits[i] = first + i * kWarpLanes < chunks.length ? chunks.mask[first + i * kWarpLanes] : 0;
  TND_UNROLL
  for (unsigned& round : bits) round = __ballot_sync(kWholeWarp, round != 0);
}

__global__ void __launch_bounds__(kBlockThreads)
    countKernel(const __grid_constant__ CountChunks kernel, int64_t count) {
  for (int64_t chunk = firstOfWarp(); chunk < count; chunk += warpsInGrid()) {
    unsigned bits[kRounds];
    readChunk(kernel.chunks, chunk, bits);
    int total = 0;
    TND_UNROLL
    for (const unsigned round : bits) total += __popc(round);
    if (laneInWarp() == 0) kernel.counts[chunk] = total;
  }
}

// Another stream may have changed the mask since it was counted, so no place past the chunk's end is written.
__global__ void __launch_bounds__(kBlockThreads) listKernel(const __grid_constant__ ListChunks kernel, int64_t count) {
  for (int64_t chunk = firstOfWarp(); chunk < count; chunk += warpsInGrid()) {
    int64_t place = chunk == 0 ? 0 : kernel.ends[chunk - 1];
    const int64_t end = kernel.ends[chunk];
    unsigned bits[kRounds];
    readChunk(kernel.chunks, chunk, bits);
    const unsigned own = 1U << laneInWarp();
    TND_UNROLL
    for (int i = 0; i < kRounds; ++i) {
      const int64_t at = place + __popc(bits[i] & (own - 1));
      if ((bits[i] & own) != 0 && at < end)
        kernel.positions[at] = chunk * Chunks::kOnDevice + i * kWarpLanes + laneInWarp();
      place += __popc(bits[i]);
    }
  }
}

}  // namespace

void launchIndexing(const LaunchContext& context, const Gather& kernel, IndexGrid /*grid*/) {
  gather(context, kernel, {0, 1, 0});
}

void launchIndexing(const LaunchContext& context, const GatherAlong& kernel, IndexGrid /*grid*/) {
  gather(context, kernel.gather, kernel.strides);
}

void launchIndexing(const LaunchContext& context, const CountChunks& kernel, IndexGrid grid) {
  launchOver(context, countKernel, grid.j * kWarpLanes, kernel, grid.j);
}

void launchIndexing(const LaunchContext& context, const ListChunks& kernel, IndexGrid grid) {
  launchOver(context, listKernel, grid.j * kWarpLanes, kernel, grid.j);
}

}  // namespace tandem::internal::cuda
