// Stand-ins for the calls of CUB. Each is a kernel of one thread, so that it waits its turn on the stream.
#include "ops/helpers/cuda/cub.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace tandem::internal::cuda {
namespace {

void queue(const LaunchContext& context, std::function<void()> work) {
  check(queueKernel({1, 1, 0, streamOf(context)}, std::move(work)), "queue a call of CUB");
}

}  // namespace

template <class Key>
void sortRows(const LaunchContext& context, const Key* keys, Key* sortedKeys, const int64_t* values,
              int64_t* sortedValues, int64_t rows, int64_t length) {
  queue(context, [=] {
    std::vector<int64_t> order(rows * length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) { return std::tuple(i / length, keys[i], i); });
    for (size_t i = 0; i < order.size(); ++i) {
      sortedKeys[i] = keys[order[i]];
      if (values != nullptr) sortedValues[i] = values[order[i]];
    }
  });
}

template void sortRows(const LaunchContext&, const uint32_t*, uint32_t*, const int64_t*, int64_t*, int64_t, int64_t);
template void sortRows(const LaunchContext&, const uint64_t*, uint64_t*, const int64_t*, int64_t*, int64_t, int64_t);

void inclusiveSum(const LaunchContext& context, const uint64_t* from, uint64_t* to, int64_t length) {
  queue(context, [=] { std::partial_sum(from, from + length, to); });
}

}  // namespace tandem::internal::cuda
