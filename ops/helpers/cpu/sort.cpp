// Short rows go through a sorting network, several at once. Long ones are sorted as unsigned keys by Highway's
// quicksort, or by counting if they come from 8-bit or 16-bit integers.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "ops/helpers/SortKeys.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/sort.h"
#include "ops/helpers/positionOf.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

constexpr int kCost = 32;
constexpr int kMaxBuckets = 256;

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

  // Calls `visit(keys, count)` for the keys in [first, end), a few at a time.
  template <class Key, class Visitor>
  void forEachBatch(int64_t first, int64_t end, const Visitor& visit) const {
    constexpr int64_t kBatch = 512;
    for (Key keys[kBatch]; first < end; first += kBatch) {
      const int64_t count = std::min(kBatch, end - first);
      makeKeys(first, count, keys);
      visit(keys, count);
    }
  }
};

// Returns whether a row is in order, by keys without positions. The first batch is short, so that other rows lose
// little time.
template <class Bits>
bool isSorted(const SortParams& params, int64_t row) {
  constexpr int64_t kBatch = 512;
  const auto kernels = simdLoopsFor<SortKernels>(bitsTypeOf(params.type), int{sizeof(Bits)});
  Bits keys[kBatch];
  for (int64_t first = 0, count = 8; first + 1 < params.length; first += count - 1) {
    count = std::min(first == 0 ? count : kBatch, params.length - first);
    kernels.makeKeys(params, row, first, count, keys);
    if (!std::is_sorted(keys, keys + count)) return false;
  }
  return true;
}

bool writeIfSorted(const SortParams& params, int64_t row) {
  const int bytes = sizeOf(params.type);
  if (!(bytes == 4 ? isSorted<uint32_t> : isSorted<uint64_t>)(params, row)) return false;
  if (params.values != nullptr)
    std::memmove(params.values + row * params.kept * bytes, params.from + row * params.length * bytes,
                 params.kept * bytes);
  if (params.indices != nullptr)
    std::iota(params.indices + row * params.kept, params.indices + (row + 1) * params.kept, int64_t{0});
  return true;
}

// Keeps only keys that beat the last of the best so far, and sorts whenever `capacity` have gathered.
template <class Key>
void sortRow(const hwy::Sorter& sorter, const Row& row, Key* keys, int64_t capacity) {
  if (writeIfSorted(row.params, row.number)) return;
  const int64_t kept = row.params.kept;
  row.makeKeys(0, capacity, keys);
  sortKeys(sorter, keys, capacity);
  int64_t gathered = kept;
  row.forEachBatch<Key>(capacity, row.params.length, [&](const Key* batch, int64_t count) {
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

// Returns how many of the sorted pivots are at most the key, without a branch that depends on it.
template <class Key>
int64_t bucketOf(Key key, const Key* pivots, int64_t count) {
  const Key* first = pivots;
  for (; count > 1; count -= count / 2) first += first[count / 2 - 1] <= key ? count / 2 : 0;
  return first - pivots + (*first <= key ? 1 : 0);
}

// A sample sort. Each thread counts how many keys of its piece of the row belong between each two pivots, moves them
// there, and then sorts one such bucket.
template <class Key>
void sortRowTogether(const std::vector<hwy::Sorter>& sorters, const ThreadTeam& team, const Row& row, Key* keys) {
  constexpr int64_t kSample = 512;
  if (writeIfSorted(row.params, row.number)) return;
  const int64_t length = row.params.length;
  const int64_t buckets = std::min(team.size(), kMaxBuckets);
  std::vector<Key> pivots(kSample * buckets);
  for (size_t i = 0; i < pivots.size(); ++i)
    row.makeKeys(static_cast<int64_t>(Uint128{i * 0x9e3779b97f4a7c15U} * length >> 64), 1, &pivots[i]);
  sortKeys(sorters[0], pivots.data(), std::ssize(pivots));
  for (int64_t bucket = 1; bucket < buckets; ++bucket) pivots[bucket - 1] = pivots[kSample * bucket];

  // Where each piece's keys start in each bucket, by bucket and then by piece.
  std::vector<int64_t> starts(buckets * buckets + 1);
  const auto forEachPiece = [&](const auto& visit) {
    team.parallelForStatic(buckets, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t piece = begin; piece < end; ++piece)
        visit(piece, length * piece / buckets, length * (piece + 1) / buckets);
    });
  };
  forEachPiece([&](int64_t piece, int64_t first, int64_t end) {
    std::array<int64_t, kMaxBuckets> counts{};
    row.forEachBatch<Key>(first, end, [&](const Key* batch, int64_t count) {
      for (int64_t i = 0; i < count; ++i) ++counts[bucketOf(batch[i], pivots.data(), buckets - 1)];
    });
    for (int64_t bucket = 0; bucket < buckets; ++bucket) starts[bucket * buckets + piece + 1] = counts[bucket];
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  forEachPiece([&](int64_t piece, int64_t first, int64_t end) {
    std::array<std::pair<Key*, Key*>, kMaxBuckets> room;
    for (int64_t bucket = 0; bucket < buckets; ++bucket)
      room[bucket] = {keys + starts[bucket * buckets + piece], keys + starts[bucket * buckets + piece + 1]};
    row.forEachBatch<Key>(first, end, [&](const Key* batch, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        // The counts are wrong if another thread has changed the row meanwhile.
        if (auto& [next, limit] = room[bucketOf(batch[i], pivots.data(), buckets - 1)]; next != limit)
          *next++ = batch[i];
      }
    });
  });

  team.parallelForStatic(buckets, [&](int64_t begin, int64_t end, int thread) {
    for (int64_t bucket = begin; bucket < end && starts[bucket * buckets] < row.params.kept; ++bucket) {
      const int64_t first = starts[bucket * buckets];
      const int64_t last = starts[(bucket + 1) * buckets];
      sortKeys(sorters[thread], keys + first, last - first);
      row.write(keys, first, std::min(last, row.params.kept));
    }
  });
}

template <class Key>
void sortLongRows(const SortKernels& kernels, const SortParams& params) {
  const int64_t capacity =
      params.kept > params.length / 16 ? params.length : std::min(params.length, 2 * params.kept + 64);
  const ThreadTeam team(workOf(params.rows * params.length, kCost));
  const bool together = 2 * params.rows <= team.size() && capacity * sizeof(Key) > 1 << 18 && capacity == params.length;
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

// Sorts one row of 64-bit elements with their positions, in keys of half the usual width: each has the leading bits of
// its element's distance from the least, and then its position. Those that tie there are sorted again by the rest.
void sortByLeadingBits(const SortParams& params) {
  if (writeIfSorted(params, 0)) return;
  const int64_t length = params.length;
  const SortKeys<uint64_t> coding(params);
  const auto* from = reinterpret_cast<const uint64_t*>(params.from);
  Scratch scratch(2 * length * int64_t{sizeof(uint64_t)});
  auto* keys = reinterpret_cast<uint64_t*>(scratch.data());
  uint64_t* sorted = keys + length;

  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  for (int64_t i = 0; i < length; ++i) {
    keys[i] = coding.encodeTied(from[i]);
    least = std::min(least, keys[i]);
    greatest = std::max(greatest, keys[i]);
  }
  const auto positionBits = static_cast<int>(std::bit_width(static_cast<uint64_t>(length - 1)));
  const int dropped = std::max(static_cast<int>(std::bit_width(greatest - least)) + positionBits - 64, 0);
  const auto positionIn = [&](uint64_t key) {
    return positionOf(static_cast<int64_t>(key & ((uint64_t{1} << positionBits) - 1)), length);
  };
  for (int64_t i = 0; i < length; ++i) keys[i] = (keys[i] - least) >> dropped << positionBits | i;
  sortLongRows<uint64_t>(
      simdLoopsFor<SortKernels>(DataType::UINT64, int{sizeof(uint64_t)}),
      {DataType::UINT64, false, scratch.data(), reinterpret_cast<std::byte*>(sorted), nullptr, 1, length, length});

  const std::vector<hwy::Sorter> sorters = sortersFor(ThreadTeam(0));
  for (int64_t first = 0, end = 1; dropped > 0 && end < length; first = end++) {
    while (end < length && (sorted[end] ^ sorted[first]) >> positionBits == 0) ++end;
    if (end - first == 1) continue;
    for (uint64_t& key : std::span(sorted + first, sorted + end)) {
      const int64_t position = positionIn(key);
      key = ((coding.encodeTied(from[position]) - least) & ((uint64_t{1} << dropped) - 1)) << positionBits | position;
    }
    if (!std::is_sorted(sorted + first, sorted + end)) sortKeys(sorters[0], sorted + first, end - first);
  }
  ThreadTeam(workOf(length, 4)).parallelFor(length, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t position = positionIn(sorted[i]);
      if (params.values != nullptr) reinterpret_cast<uint64_t*>(params.values)[i] = from[position];
      params.indices[i] = position;
    }
  });
}

void countRow(const SortParams params, int64_t row, int64_t* starts) {
  const int32_t* from = reinterpret_cast<const int32_t*>(params.from) + row * params.length;
  const int32_t flip = params.descending ? params.span - 1 : 0;
  const auto rankOf = [&](int32_t value) { return (value - params.least) ^ flip; };
  std::fill_n(starts, params.span + 1, 0);
  for (int64_t i = 0; i < params.length; ++i) ++starts[rankOf(from[i]) + 1];
  std::partial_sum(starts, starts + params.span + 1, starts);
  for (int32_t rank = 0; params.values != nullptr && rank < params.span; ++rank) {
    int32_t* values = reinterpret_cast<int32_t*>(params.values) + row * params.length;
    std::fill(values + starts[rank], values + starts[rank + 1], (rank ^ flip) + params.least);
  }
  for (int64_t i = 0; params.indices != nullptr && i < params.length; ++i)
    params.indices[row * params.length + starts[rankOf(from[i])]++] = i;
}

// Returns false if quicksort would be faster. That can share one row among threads.
bool trySortByCounting(const SortParams& params) {
  const int64_t shortest = int64_t{params.span} * (params.indices != nullptr ? 1 : 4);
  if (params.span == 0 || params.kept != params.length || params.length < shortest) return false;
  const ThreadTeam team(workOf(params.rows * params.length, kCost / 4));
  if (4 * params.rows < team.size()) return false;
  const int64_t scratchBytes = roundUp((params.span + 1) * int64_t{sizeof(int64_t)}, kCacheLine);
  Scratch scratch(team.size() * scratchBytes);
  team.parallelFor(params.rows, [&](int64_t begin, int64_t end, int thread) {
    for (int64_t row = begin; row < end; ++row)
      countRow(params, row, reinterpret_cast<int64_t*>(scratch.data() + thread * scratchBytes));
  });
  return true;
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
  if (trySortByCounting(params)) return;
  if (bytes == 8 && params.indices != nullptr && params.rows == 1 && params.kept == params.length &&
      params.length <= UINT32_MAX)
    return sortByLeadingBits(params);
  (keyBytes == 4   ? sortLongRows<uint32_t>
   : keyBytes == 8 ? sortLongRows<uint64_t>
                   : sortLongRows<Uint128>)(chosen, params);
}

}  // namespace

TND_REGISTER_KERNEL(SortParams, sort);

}  // namespace tandem::internal
