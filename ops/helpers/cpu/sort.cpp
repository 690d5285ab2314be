// Short rows go through a sorting network, several at once. Long ones are sorted as unsigned keys by Highway's
// quicksort.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/sort.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

constexpr int kCost = 32;
constexpr int kMaxBuckets = 16;

// Zen 4 runs AVX-512's compressing stores from microcode, which makes the quicksort several times slower than with
// AVX2. Later releases of Highway know that themselves.
std::vector<hwy::Sorter> sortersFor(const ThreadTeam& team) {
#if defined(__x86_64__) && !defined(HWY_AVX3_ZEN4)
  static std::once_flag once;
  if (__builtin_cpu_is("amdfam19h")) std::call_once(once, hwy::DisableTargets, HWY_AVX3 | HWY_AVX3_DL);
#endif
  return std::vector<hwy::Sorter>(team.size());
}

template <class Key>
void sortKeys(const hwy::Sorter& sorter, Key* keys, int64_t count) {
  using Lanes = std::conditional_t<sizeof(Key) == 16, hwy::uint128_t, Key>;
  sorter(reinterpret_cast<Lanes*>(keys), count, hwy::SortAscending());
}

struct Row {
  const SortKernels& kernels;
  const SortParams& params;
  int64_t number;

  void makeKeys(int64_t first, int64_t count, void* keys) const {
    kernels.makeKeys(params, number, first, count, keys);
  }
  void write(const void* keys, int64_t begin, int64_t end) const { kernels.write(params, number, keys, begin, end); }

  // Calls `visit(keys, count)` for the keys from `first` on, a few at a time.
  template <class Key, class Visitor>
  void forEachBatch(int64_t first, const Visitor& visit) const {
    constexpr int64_t kBatch = 512;
    for (Key keys[kBatch]; first < params.length; first += kBatch) {
      const int64_t count = std::min(kBatch, params.length - first);
      makeKeys(first, count, keys);
      visit(keys, count);
    }
  }
};

// Keeps only keys that beat the last of the best so far, and sorts whenever `capacity` have gathered.
template <class Key>
void sortRow(const hwy::Sorter& sorter, const Row& row, Key* keys, int64_t capacity) {
  const int64_t kept = row.params.kept;
  row.makeKeys(0, capacity, keys);
  sortKeys(sorter, keys, capacity);
  int64_t gathered = kept;
  row.forEachBatch<Key>(capacity, [&](const Key* batch, int64_t count) {
    Key bar = keys[kept - 1];
    for (int64_t i = 0; i < count; ++i) {
      if (batch[i] >= bar) continue;
      keys[gathered++] = batch[i];
      if (gathered < capacity) continue;
      sortKeys(sorter, keys, std::exchange(gathered, kept));
      bar = keys[kept - 1];
    }
  });
  if (gathered > kept) sortKeys(sorter, keys, gathered);
  row.write(keys, 0, kept);
}

// A sample sort. Each thread picks the keys between two pivots out of the whole row, without a branch, and sorts them.
template <class Key>
void sortRowTogether(const std::vector<hwy::Sorter>& sorters, const ThreadTeam& team, const Row& row, Key* keys) {
  constexpr int64_t kSample = 512;
  const int buckets = std::min(team.size(), kMaxBuckets);
  std::vector<Key> sample(kSample * buckets);
  for (size_t i = 0; i < sample.size(); ++i)
    row.makeKeys(static_cast<int64_t>(Uint128{i * 0x9e3779b97f4a7c15U} * row.params.length >> 64), 1, &sample[i]);
  sortKeys(sorters[0], sample.data(), std::ssize(sample));
  // Past the last it is 0 again, and widths wrap.
  const auto pivot = [&](int64_t bucket) { return bucket % buckets == 0 ? 0 : sample[kSample * bucket]; };

  std::array<int64_t, kMaxBuckets + 1> starts{};
  team.parallelForStatic(buckets - 1, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t bucket = begin + 1; bucket <= end; ++bucket) {
      row.forEachBatch<Key>(0, [&, low = pivot(bucket)](const Key* batch, int64_t count) {
        int below = 0;
        for (int64_t i = 0; i < count; ++i) below += batch[i] < low ? 1 : 0;
        starts[bucket] += below;
      });
    }
  });
  starts[buckets] = row.params.length;
  // The counts disagree if another thread has changed the row meanwhile.
  std::ranges::sort(starts.begin(), starts.begin() + buckets);

  team.parallelForStatic(buckets, [&](int64_t begin, int64_t end, int thread) {
    for (int64_t bucket = begin; bucket < end && starts[bucket] < row.params.kept; ++bucket) {
      Key* next = keys + starts[bucket];
      row.forEachBatch<Key>(0, [&](Key* batch, int64_t count) {
        const Key low = pivot(bucket);
        const Key last = pivot(bucket + 1) - low - 1;
        int64_t picked = 0;
        for (int64_t i = 0; i < count; ++i) {
          const Key key = batch[i];
          batch[picked] = key;
          picked += key - low <= last ? 1 : 0;
        }
        next = std::copy_n(batch, std::min(picked, keys + starts[bucket + 1] - next), next);
      });
      sortKeys(sorters[thread], keys + starts[bucket], starts[bucket + 1] - starts[bucket]);
      row.write(keys, starts[bucket], std::min(starts[bucket + 1], row.params.kept));
    }
  });
}

template <class Key>
void sortLongRows(const SortKernels& kernels, const SortParams& params) {
  const int64_t capacity =
      params.kept > params.length / 16 ? params.length : std::min(params.length, 2 * params.kept + 64);
  const ThreadTeam team(workOf(params.rows * params.length, kCost));
  const bool together =
      params.rows < team.size() && params.rows < kMaxBuckets / 2 && capacity > 1 << 15 && capacity == params.length;
  // Bare keys are sorted where the values go.
  const bool isBare = sizeof(Key) == sizeOf(params.type);
  const int64_t scratchBytes = isBare ? 0 : roundUp(capacity * int64_t{sizeof(Key)}, kCacheLine);
  Scratch scratch((together ? 1 : team.size()) * scratchBytes);
  const auto room = [&](int64_t row, int thread) {
    return isBare ? reinterpret_cast<Key*>(params.values) + row * params.length
                  : reinterpret_cast<Key*>(scratch.data() + thread * scratchBytes);
  };
  const std::vector<hwy::Sorter> sorters = sortersFor(team);
  for (int64_t row = 0; together && row < params.rows; ++row)
    sortRowTogether(sorters, team, {kernels, params, row}, room(row, 0));
  if (together) return;
  team.parallelFor(params.rows, [&](int64_t begin, int64_t end, int thread) {
    for (int64_t row = begin; row < end; ++row)
      sortRow(sorters[thread], {kernels, params, row}, room(row, thread), capacity);
  });
}

void sortShortRows(const SortKernels& kernels, const SortParams& params, int64_t lanes) {
  const ThreadTeam team(workOf(params.rows * params.length, kCost / 4));
  const int64_t scratchBytes = 2 * params.length * kCacheLine;
  Scratch scratch(team.size() * scratchBytes);
  team.parallelFor(ceilDiv(params.rows, lanes), [&](int64_t begin, int64_t end, int thread) {
    kernels.shortRows(params, begin * lanes, std::min(end * lanes, params.rows),
                      scratch.data() + thread * scratchBytes);
  });
}

void sort(const LaunchContext& /*context*/, const SortParams& params) {
  const int bytes = sizeOf(params.type);
  const bool isBare = params.indices == nullptr && params.kept == params.length;
  const int keyBytes = isBare ? bytes : params.length <= UINT32_MAX ? 2 * bytes : 16;
  const auto chosen = simdLoopsFor<SortKernels>(bitsTypeOf(params.type), keyBytes);
  // A network takes as long for one row as for a batch, and does not gain from keeping few results.
  const int64_t lanes = kCacheLine / bytes;
  const int64_t longest = params.rows < lanes / 2                                        ? 32
                          : params.rows < 4 * lanes || params.kept <= params.length / 16 ? 256
                                                                                         : 1024;
  if (params.length <= longest) return sortShortRows(chosen, params, lanes);
  (keyBytes == 4   ? sortLongRows<uint32_t>
   : keyBytes == 8 ? sortLongRows<uint64_t>
                   : sortLongRows<Uint128>)(chosen, params);
}

}  // namespace

TND_REGISTER_KERNEL(SortParams, sort);

}  // namespace tandem::internal
