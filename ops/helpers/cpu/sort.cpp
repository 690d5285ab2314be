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
constexpr int kMaxBuckets = 32;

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

// A sample sort: the keys are dealt into a bucket for each thread, between pivots from an evenly spread sample.
template <class L>
void sortRowTogether(const std::vector<hwy::Sorter>& sorters, const Team& team, const L& given, typename L::Key* keys,
                     int64_t kept) {
  using Key = typename L::Key;
  using Counts = std::array<int64_t, kMaxBuckets>;
  const int buckets = std::min(team.size(), kMaxBuckets);
  std::vector<Key> sample(int64_t{1024} * buckets);
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = given.keyAt(static_cast<int64_t>(Uint128{i * 0x9e3779b97f4a7c15U} * given.length >> 64));
  sortKeys(sorters[0], sample.data(), std::ssize(sample));

  // Calls `visit(key, bucket)` for one thread's part of the row.
  const auto deal = [&](int64_t part, const auto& visit) {
    const L line = given;
    const Key* pivots = sample.data();
    const Key middle = pivots[1024];
    const int64_t size = ceilDiv(line.length, buckets);
    for (int64_t i = part * size, end = std::min(i + size, line.length), count = buckets; i < end; ++i) {
      const Key key = line.keyAt(i);
      int bucket = key > middle ? 1 : 0;
      for (int64_t b = 2; b < count; ++b) bucket += key > pivots[1024 * b] ? 1 : 0;
      visit(key, bucket);
    }
  };
  const auto forEachPart = [&](const auto& work) {
    team.shareEvenly(buckets, [&](int64_t begin, int64_t end, int member) {
      for (int64_t part = begin; part < end; ++part) work(part, member);
    });
  };
  std::vector<Counts> ends(buckets);
  forEachPart([&](int64_t part, int /*member*/) {
    Counts counts{};
    deal(part, [&](Key /*key*/, int bucket) { ++counts[bucket]; });
    ends[part] = counts;
  });
  std::vector<Counts> starts(buckets);
  for (int64_t bucket = 0, place = 0; bucket < buckets; ++bucket) {
    for (int part = 0; part < buckets; ++part) {
      starts[part][bucket] = place;
      ends[part][bucket] = place += ends[part][bucket];
    }
  }
  forEachPart([&](int64_t part, int /*member*/) {
    Counts places = starts[part];
    const Counts limits = ends[part];
    // The counts are wrong if another thread has changed the row meanwhile.
    deal(part, [&](Key key, int bucket) {
      if (places[bucket] < limits[bucket]) keys[places[bucket]++] = key;
    });
  });
  forEachPart([&](int64_t bucket, int member) {
    const int64_t begin = starts.front()[bucket];
    if (begin < kept) sortKeys(sorters[member], keys + begin, ends.back()[bucket] - begin);
    given.write(keys, begin, std::min(ends.back()[bucket], kept));
  });
}

template <class Bits, class Key>
void sortRows(const Sort& job) {
  using L = Line<Bits, Key>;
  const SortKeys<Bits> coding(job);
  const int64_t capacity = job.kept > job.length / 16 ? job.length : std::min(job.length, 2 * job.kept + 64);
  const Team team(workOf(job.rows * job.length, kCost));
  const bool together = job.rows < team.size() && capacity > 1 << 15 && capacity == job.length;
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
