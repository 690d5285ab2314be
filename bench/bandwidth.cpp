// The plainest loops that only read, write or copy memory: the floor under every other contestant.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "bench/native.h"

namespace bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint64_t> kTag;
constexpr int64_t kLanes = hn::MaxLanes(kTag);

volatile uint64_t sink;

void read(const uint64_t* from, int64_t words) {
  uint64_t seen = 0;
#pragma omp parallel for simd reduction(| : seen)
  for (int64_t i = 0; i < words; ++i) seen |= from[i];
  sink = seen;
}

template <class Source>
void stream(uint64_t* to, int64_t words, const Source& source) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int64_t i = 0; i < words; i += kLanes) hn::Stream(source(i), kTag, to + i);
    hwy::FlushStream();
  }
}

Job jobOf(std::string_view work, Arrays arrays) {
  const auto* from = static_cast<const uint64_t*>(arrays[0].data);
  auto* to = static_cast<uint64_t*>(arrays[1].data);
  const int64_t words = arrays[0].length() * arrays[0].itemSize / 8;
  if (work == "read") return [=] { read(from, words); };
  if (work == "write") return [=] { stream(to, words, [](int64_t) { return hn::Set(kTag, 1); }); };
  return [=] { stream(to, words, [=](int64_t i) { return hn::Load(kTag, from + i); }); };
}

}  // namespace
}  // namespace bench

bench::Job* bench_bandwidth(const char* work, const bench::Array* arrays, int64_t count) {
  return new bench::Job(bench::jobOf(work, bench::Arrays(arrays, count)));
}
