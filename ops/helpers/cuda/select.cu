// top_k by selection. A warp streams through part of a row, and keeps the best elements so far in order, one in each
// lane. Few others beat the last of those. The winners of a row's parts are then selected from in the same way.
#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/ElementKeys.cuh"

namespace tandem::internal::cuda {
namespace {

template <class Key>
struct Entry {
  Key key;
  int position;

  __device__ bool precedes(const Entry& other) const {
    return key < other.key || (key == other.key && position < other.position);
  }
  __device__ Entry ofLane(int lane) const {
    return {__shfl_sync(kWholeWarp, key, lane), __shfl_sync(kWholeWarp, position, lane)};
  }
};

template <class Key>
class Leaders {
 public:
  __device__ explicit Leaders(int count) : count_(count) {}

  __device__ const Entry<Key>& own() const { return own_; }
  __device__ const Entry<Key>& last() const { return last_; }

  /// Each lane offers an entry, if it has one.
  __device__ void offer(Entry<Key> entry, bool hasOne) {
    for (unsigned left = __ballot_sync(kWholeWarp, hasOne && entry.precedes(last_)); left != 0;) {
      const Entry<Key> added = entry.ofLane(__ffs(static_cast<int>(left)) - 1);
      const Entry<Key> before = own_.ofLane(laneInWarp() - 1);
      if (added.precedes(own_)) own_ = laneInWarp() > 0 && added.precedes(before) ? before : added;
      last_ = own_.ofLane(count_ - 1);
      left &= (left - 1) & __ballot_sync(kWholeWarp, entry.precedes(last_));
    }
  }

 private:
  int count_;
  Entry<Key> own_{static_cast<Key>(~Key{0}), INT32_MAX};
  Entry<Key> last_ = own_;
};

struct Parts {
  int64_t count;
  /// The last part also has what is left over.
  int64_t length;
  /// Where each element stood in the original rows; or null, if these are they.
  const int64_t* origins;
};

/// It writes call.kept elements for each part.
template <class S>
__global__ void __launch_bounds__(kBlockThreads, 2)
    selectKernel(const __grid_constant__ SortParams params, ElementKeys<S> coding, Parts parts) {
  using Access = Packed<S>;
  using Key = typename ElementKeys<S>::Key;
  constexpr int kInFlight = 4;
  constexpr int kTile = kWarpLanes * Access::kLanes;
  for (int64_t unit = firstOfWarp(); unit < params.rows * parts.count; unit += warpsInGrid()) {
    const int64_t row = unit / parts.count;
    const int64_t part = unit - row * parts.count;
    const int64_t first = part * parts.length;
    const auto length = static_cast<int>(part + 1 == parts.count ? params.length - first : parts.length);
    const S* from = reinterpret_cast<const S*>(params.from) + row * params.length + first;
    Leaders<Key> leaders(static_cast<int>(params.kept));
    for (int done = 0; done < length; done += kInFlight * kTile) {
      const auto startOf = [&](int i) { return done + i * kTile + laneInWarp() * Access::kLanes; };
      typename Access::Raw raw[kInFlight];
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i) raw[i] = Access::load(from + startOf(i), length - startOf(i));
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        Key keys[Access::kLanes];
        Key best = ~Key{0};
        TND_UNROLL
        for (int lane = 0; lane < Access::kLanes; ++lane) {
          keys[lane] = coding.encodeTied(Access::valueIn(raw[i], lane));
          best = keys[lane] < best ? keys[lane] : best;
        }
        if (__ballot_sync(kWholeWarp, startOf(i) < length && Entry<Key>{best, startOf(i)}.precedes(leaders.last())) ==
            0)
          continue;
        TND_UNROLL
        for (int lane = 0; lane < Access::kLanes; ++lane)
          leaders.offer({keys[lane], startOf(i) + lane}, startOf(i) + lane < length);
      }
    }
    if (laneInWarp() >= params.kept) continue;
    const int64_t to = unit * params.kept + laneInWarp();
    const int64_t position = first + leaders.own().position;
    if (params.values != nullptr) reinterpret_cast<S*>(params.values)[to] = from[leaders.own().position];
    if (params.indices != nullptr)
      params.indices[to] = parts.origins != nullptr ? parts.origins[row * params.length + position] : position;
  }
}

// Equal winners stand in the order of their origins, so selecting from them is stable too.
template <class S>
void selectAs(const LaunchContext& context, const SortParams& params, const int64_t* origins) {
  constexpr int64_t kEnoughWarps = 4096;
  constexpr int64_t kShortestPart = 4096;
  constexpr int64_t kLongestPart = 1 << 29;
  const int64_t length =
      std::min(roundUp(ceilDiv(params.length, ceilDiv(kEnoughWarps, params.rows)), kShortestPart), kLongestPart);
  const Parts parts{std::max<int64_t>(params.length / length, 1), length, origins};
  const int64_t threads = params.rows * parts.count * kWarpLanes;
  if (parts.count == 1) return launchOver(context, selectKernel<S>, threads, params, ElementKeys<S>(params), parts);
  const int64_t winners = params.rows * parts.count * params.kept;
  const Scratch values(context, winners * int64_t{sizeof(S)});
  const Scratch indices(context, winners * int64_t{sizeof(int64_t)});
  SortParams ofParts = params;
  ofParts.values = values.as<std::byte>();
  ofParts.indices = indices.as<int64_t>();
  launchOver(context, selectKernel<S>, threads, ofParts, ElementKeys<S>(params), parts);
  SortParams ofWinners = params;
  ofWinners.from = ofParts.values;
  ofWinners.length = parts.count * params.kept;
  selectAs<S>(context, ofWinners, ofParts.indices);
}

}  // namespace

void selectFirst(const LaunchContext& context, const SortParams& params) {
  withStoredType(params, [&]<class S>(S) { selectAs<S>(context, params, nullptr); });
}

}  // namespace tandem::internal::cuda
