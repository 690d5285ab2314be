#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/cuda/indexing.h"

namespace tandem::internal::cuda {
namespace {

constexpr int kInFlight = 4;

/// The indices have these strides. A thread loads several indices, and then their elements, before it needs any.
template <class T, class Index>
__global__ void __launch_bounds__(kBlockThreads, 2) gatherKernel(const __grid_constant__ Gather task, Strides strides,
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
      indices[item] = task.indices[static_cast<int64_t>(is[item]) * strides.i + static_cast<int64_t>(j) * strides.j +
                                   static_cast<int64_t>(columns[item]) * strides.k];
    }
    TND_UNROLL
    for (int item = 0; item < kInFlight; ++item) values[item] = task.source<T>(is[item], indices[item], columns[item]);
    TND_UNROLL
    for (int item = 0; item < kInFlight; ++item) {
      if (first + item * kBlockThreads < length)
        reinterpret_cast<T*>(task.to)[first + item * kBlockThreads] = values[item];
    }
  }
}

template <class T>
void gatherAs(const LaunchContext& context, const Gather& task, Strides strides) {
  const auto launchWith = [&]<class Index>(Index length) {
    launchOver(context, gatherKernel<T, Index>, ceilDiv(task.grid.length(), kInFlight), task, strides,
               Divider<Index>(task.grid.j), Divider<Index>(task.grid.k), length);
  };
  const int64_t length = task.grid.length();
  length < int64_t{1} << 31 ? launchWith(static_cast<uint32_t>(length)) : launchWith(static_cast<uint64_t>(length));
}

// Where neighbours move together, they are taken as one wider element.
void gather(const LaunchContext& context, Gather task, Strides strides) {
  int size = sizeOf(task.type);
  const auto addresses = reinterpret_cast<uintptr_t>(task.from) | reinterpret_cast<uintptr_t>(task.to);
  while (size < kVectorBytes && strides.k == 0 && task.strides.k == 1 && addresses % (2 * size) == 0 &&
         (task.grid.k | task.strides.i | task.strides.j) % 2 == 0) {
    size *= 2;
    task.grid.k /= 2;
    task.strides.i /= 2;
    task.strides.j /= 2;
  }
  (size == 1   ? gatherAs<uint8_t>
   : size == 2 ? gatherAs<uint16_t>
   : size == 4 ? gatherAs<uint32_t>
   : size == 8 ? gatherAs<uint64_t>
               : gatherAs<Packed<uint32_t>::Raw>)(context, task, strides);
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

__global__ void __launch_bounds__(kBlockThreads) countKernel(const __grid_constant__ CountChunks task, int64_t count) {
  for (int64_t chunk = firstOfWarp(); chunk < count; chunk += warpsInGrid()) {
    unsigned bits[kRounds];
    readChunk(task.chunks, chunk, bits);
    int total = 0;
    TND_UNROLL
    for (const unsigned round : bits) total += __popc(round);
    if (laneInWarp() == 0) task.counts[chunk] = total;
  }
}

// Another stream may have changed the mask since it was counted, so no place past the chunk's end is written.
__global__ void __launch_bounds__(kBlockThreads) listKernel(const __grid_constant__ ListChunks task, int64_t count) {
  for (int64_t chunk = firstOfWarp(); chunk < count; chunk += warpsInGrid()) {
    int64_t place = chunk == 0 ? 0 : task.ends[chunk - 1];
    const int64_t end = task.ends[chunk];
    unsigned bits[kRounds];
    readChunk(task.chunks, chunk, bits);
    const unsigned own = 1U << laneInWarp();
    TND_UNROLL
    for (int i = 0; i < kRounds; ++i) {
      const int64_t at = place + __popc(bits[i] & (own - 1));
      if ((bits[i] & own) != 0 && at < end)
        task.positions[at] = chunk * Chunks::kOnDevice + i * kWarpLanes + laneInWarp();
      place += __popc(bits[i]);
    }
  }
}

}  // namespace

void launchIndexing(const LaunchContext& context, const Gather& task, TaskGrid /*grid*/) {
  gather(context, task, {0, 1, 0});
}

void launchIndexing(const LaunchContext& context, const GatherAlong& task, TaskGrid /*grid*/) {
  gather(context, task.gather, task.strides);
}

void launchIndexing(const LaunchContext& context, const CountChunks& task, TaskGrid grid) {
  launchOver(context, countKernel, grid.j * kWarpLanes, task, grid.j);
}

void launchIndexing(const LaunchContext& context, const ListChunks& task, TaskGrid grid) {
  launchOver(context, listKernel, grid.j * kWarpLanes, task, grid.j);
}

}  // namespace tandem::internal::cuda
