// Rows are sorted as unsigned keys by Highway's quicksort. For a stable order a key also has its element's position.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <vector>

#include "ops/helpers/SortKeys.h"
#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

constexpr int kCost = 32;
constexpr int kMaxBuckets = 16;

__extension__ using Uint128 = unsigned __int128;

template <class Key>
void sortKeys(const hwy::Sorter& sorter, Key* keys, int64_t count) {
  if (count > 8) {
    using Lanes = std::conditional_t<sizeof(Key) == 16, hwy::uint128_t, Key>;
    return sorter(reinterpret_cast<Lanes*>(keys), count, hwy::SortAscending());
  }
  // An insertion network, which has no branch to mispredict.
  for (int64_t i = 1; i < count; ++i) {
    for (int64_t j = i; j > 0; --j) {
      const Key low = keys[j] < keys[j - 1] ? keys[j] : keys[j - 1];
      keys[j] ^= keys[j - 1] ^ low;
      keys[j - 1] = low;
    }
  }
}

// The keys of one row, and what is written once they are in order.
template <class Bits, class KeyType>
struct Line {
  using Key = KeyType;
  static constexpr bool kHasPositions = sizeof(Key) > sizeof(Bits);
  static constexpr int kPositionBits = 4 * sizeof(Key);

  Line(const Sort& job, const SortKeys<Bits>& codes, int64_t row)
      : coding(codes),
        length(job.length),
        from(reinterpret_cast<const Bits*>(job.from) + row * job.length),
        values(job.values != nullptr ? reinterpret_cast<Bits*>(job.values) + row * job.kept : nullptr),
        indices(job.indices != nullptr ? job.indices + row * job.kept : nullptr) {}

  Key keyAt(int64_t i) const {
    if constexpr (kHasPositions) {
      return Key{coding.encodeTied(from[i])} << kPositionBits | static_cast<Key>(i);
    } else {
      return coding.encode(from[i]);
    }
  }

  // Bare keys are sorted where the values go.
  Key* room(std::byte* scratch) const {
    return reinterpret_cast<Key*>(kHasPositions ? scratch : reinterpret_cast<std::byte*>(values));
  }

  void write(const Key* keys, int64_t begin, int64_t end) const {
    const Line line = *this;
    for (int64_t i = begin; i < end; ++i) {
      if constexpr (kHasPositions) {
        const int64_t position =
            positionOf(static_cast<int64_t>(keys[i] << kPositionBits >> kPositionBits), line.length);
        if (line.values != nullptr) line.values[i] = line.from[position];
        if (line.indices != nullptr) line.indices[i] = position;
      } else {
        line.values[i] = line.coding.decode(keys[i]);
      }
    }
  }

  SortKeys<Bits> coding;
  int64_t length;
  const Bits* from;
  Bits* values;
  int64_t* indices;
};

// Keeps only keys that beat the last of the best so far, and sorts whenever `capacity` have gathered.
template <class L>
void sortRow(const hwy::Sorter& sorter, const L line, typename L::Key* keys, int64_t capacity, int64_t kept) {
  for (int64_t i = 0; i < capacity; ++i) keys[i] = line.keyAt(i);
  sortKeys(sorter, keys, capacity);
  for (int64_t next = capacity; next < line.length;) {
    const auto bar = keys[kept - 1];
    int64_t count = kept;
    for (; next < line.length && count < capacity; ++next) {
      if (const auto key = line.keyAt(next); key < bar) keys[count++] = key;
    }
    sortKeys(sorter, keys, count);
  }
  line.write(keys, 0, kept);
}

// Calls `visit(keys, count)` for the row's keys, a few at a time.
template <class L, class Visitor>
void forEachBatch(const L line, const Visitor& visit) {
  constexpr int64_t kBatch = 512;
  typename L::Key keys[kBatch];
  for (int64_t first = 0; first < line.length; first += kBatch) {
    const int64_t count = std::min(kBatch, line.length - first);
    for (int64_t i = 0; i < count; ++i) keys[i] = line.keyAt(first + i);
    visit(keys, count);
  }
}

// A sample sort. Each thread picks the keys between two pivots out of the whole row, without a branch, and sorts them.
template <class L>
void sortRowTogether(const std::vector<hwy::Sorter>& sorters, const Team& team, const L& line, typename L::Key* keys,
                     int64_t kept) {
  using Key = typename L::Key;
  constexpr int64_t kSample = 512;
  const int buckets = std::min(team.size(), kMaxBuckets);
  std::vector<Key> sample(kSample * buckets);
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = line.keyAt(static_cast<int64_t>(Uint128{i * 0x9e3779b97f4a7c15U} * line.length >> 64));
  sortKeys(sorters[0], sample.data(), std::ssize(sample));
  // Past the last it is 0 again, and widths wrap.
  const auto pivot = [&](int64_t bucket) { return bucket % buckets == 0 ? 0 : sample[kSample * bucket]; };

  std::array<int64_t, kMaxBuckets + 1> starts{};
  team.shareEvenly(buckets - 1, [&](int64_t begin, int64_t end, int /*member*/) {
    for (int64_t bucket = begin + 1; bucket <= end; ++bucket) {
      forEachBatch(line, [&, low = pivot(bucket)](const Key* batch, int64_t count) {
        int below = 0;
        for (int64_t i = 0; i < count; ++i) below += batch[i] < low ? 1 : 0;
        starts[bucket] += below;
      });
    }
  });
  starts[buckets] = line.length;
  // The counts disagree if another thread has changed the row meanwhile.
  std::ranges::sort(starts.begin(), starts.begin() + buckets);

  team.shareEvenly(buckets, [&](int64_t begin, int64_t end, int member) {
    for (int64_t bucket = begin; bucket < end && starts[bucket] < kept; ++bucket) {
      Key* next = keys + starts[bucket];
      forEachBatch(line, [&](Key* batch, int64_t count) {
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
      sortKeys(sorters[member], keys + starts[bucket], starts[bucket + 1] - starts[bucket]);
      line.write(keys, starts[bucket], std::min(starts[bucket + 1], kept));
    }
  });
}

template <class Bits, class Key>
void sortRows(const Sort& job) {
  using L = Line<Bits, Key>;
  const SortKeys<Bits> coding(job);
  const int64_t capacity = job.kept > job.length / 16 ? job.length : std::min(job.length, 2 * job.kept + 64);
  const Team team(workOf(job.rows * job.length, kCost));
  const bool together =
      job.rows < team.size() && job.rows < kMaxBuckets / 2 && capacity > 1 << 15 && capacity == job.length;
  const int64_t scratchBytes = L::kHasPositions ? roundUp(capacity * int64_t{sizeof(Key)}, kCacheLine) : 0;
  Scratch scratch((together ? 1 : team.size()) * scratchBytes);
  const std::vector<hwy::Sorter> sorters(team.size());
  for (int64_t row = 0; together && row < job.rows; ++row) {
    const L line(job, coding, row);
    sortRowTogether(sorters, team, line, line.room(scratch.data()), job.kept);
  }
  if (together) return;
  team.share(job.rows, [&](int64_t begin, int64_t end, int member) {
    for (int64_t row = begin; row < end; ++row) {
      const L line(job, coding, row);
      sortRow(sorters[member], line, line.room(scratch.data() + member * scratchBytes), capacity, job.kept);
    }
  });
}

}  // namespace

void CpuHelpers::sort(const LaunchContext& /*context*/, const Sort& job) const {
  const bool bare = job.indices == nullptr && job.kept == job.length;
  if (sizeOf(job.type) == 8) return bare ? sortRows<uint64_t, uint64_t>(job) : sortRows<uint64_t, Uint128>(job);
  if (bare) return sortRows<uint32_t, uint32_t>(job);
  job.length <= UINT32_MAX ? sortRows<uint32_t, uint64_t>(job) : sortRows<uint32_t, Uint128>(job);
}

}  // namespace tandem::internal
