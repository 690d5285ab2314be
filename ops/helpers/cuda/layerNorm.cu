// layer_norm, rms_norm and their gradients, each in one launch that keeps a row in registers.
#include "ops/helpers/cuda/Row.cuh"
#include "ops/math/reducers.h"

namespace tandem::internal::cuda {
namespace {

using math::mulAdd;

// Takes a row's elements to (x - mean) / sqrt(variance + epsilon). The mean is centre + rest.
template <class T>
struct Standardizer {
  T centre;
  T rest;
  T scale;
  // The deviations, or the inverse of their size, are out of float32's range, so these two are used.
  bool isWide;
  double mean;
  double inverse;
  // Doubles are multiplied by this first: see math::rangeScale.
  double units;

  template <class S>
  __device__ __forceinline__ Lanes<S> operator()(const Lanes<S>& x) const {
    if (isWide) return Lanes<S>::from([&](int lane) { return widely(x.of[lane], mean, inverse); });
    return Lanes<S>::from([&](int lane) { return ((inUnits(x.of[lane], units) - centre) - rest) * scale; });
  }

  __device__ static T inUnits(T x, double units) {
    if constexpr (!math::kIsSingle<T>) return x * units;
    return x;
  }

  __device__ __noinline__ static T widely(T x, double mean, double inverse) {
    return static_cast<T>((x - mean) * inverse);
  }
};

template <class S, int kSlots = kKeptVectors<S>>
class LayerNormRow : RowTeam<S, kSlots> {
  using Team = RowTeam<S, kSlots>;
  using Team::addLanes, Team::kLanes, Team::params, Team::product, Team::rowOf, Team::share, Team::teams, Team::write;
  using typename Team::Input;
  using typename Team::T;

 public:
  __device__ LayerNormRow(const RowParams& rowParams, Teams rowTeams, int64_t number)
      : Team(rowParams, rowTeams, number) {}

  __device__ __forceinline__ void forward() const {
    const S first = isCentred() ? *rowOf(params.from) : S{};
    const Input x(rowOf(params.from), share, first);
    const Standardizer<T> standardize = standardizerOf(x, first);
    share.forEach([&](Place place) {
      const Lanes<S> standard = standardize(x.at(place));
      const Lanes<S> gain = parameterAt(params.gain, place);
      const Lanes<S> bias = parameterAt(params.bias, place);
      write(place, [&](int lane) { return mulAdd(standard.of[lane], gain.of[lane], bias.of[lane]); });
    });
  }

  // With h = dOut gain, it is (h - mean(h) - standard mean(h standard)) / deviation.
  // `visit(place, dOut, standard)` sees each of the thread's vectors.
  template <class Visitor>
  __device__ __forceinline__ Standardizer<T> gradient(const Visitor& visit) const {
    const S first = isCentred() ? *rowOf(params.from) : S{};
    const Input x(rowOf(params.from), share, first);
    const Input dOut(rowOf(params.dOut), share);
    const Standardizer<T> standardize = standardizerOf(x, first);
    const auto weightedAt = [&](Place place) { return product(dOut.at(place), parameterAt(params.gain, place)); };
    TwoSums<T> sums{};
    share.forEach([&](Place place) {
      const Lanes<S> h = weightedAt(place);
      addLanes(sums.first, h);
      addLanes(sums.second, product(h, standardize(x.at(place))));
    });
    sums = teams.shareTotal(sums);
    const auto mean = static_cast<T>(meanOf(sums.first));
    const auto slope = static_cast<T>(sums.second.total() / static_cast<double>(params.length));
    share.forEach([&](Place place) {
      const Lanes<S> h = weightedAt(place);
      const Lanes<S> standard = standardize(x.at(place));
      visit(place, dOut.at(place), standard);
      write(place, [&](int lane) {
        const T centred = mulAdd(-standard.of[lane], slope, h.of[lane] - mean);
        return standardize.isWide ? Standardizer<T>::widely(centred, 0, standardize.inverse)
                                  : Standardizer<T>::inUnits(centred * standardize.scale, standardize.units);
      });
    });
    return standardize;
  }

 private:
  // rms_norm is layer_norm with every mean taken as 0.
  __device__ bool isCentred() const { return params.kind == RowParams::LAYER_NORM; }
  __device__ double meanOf(const Sum<T>& sum) const {
    return isCentred() ? sum.total() / static_cast<double>(params.length) : 0;
  }

  // The mean of the deviations from a value, and their variance.
  __device__ __forceinline__ math::Two<double> deviationsFrom(const Input& x, double origin, double units) const {
    TwoSums<T> sums{};
    share.forEach([&](Place place) {
      const Lanes<S> values = x.at(place);
      TND_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const double deviation = Standardizer<T>::inUnits(values.of[lane], units) - origin;
        if constexpr (math::kIsSingle<T>) {
          sums.first.value += deviation;
          sums.second.value = mulAdd(deviation, deviation, sums.second.value);
        } else if (place.column + lane < share.length) {
          sums.first.add(deviation);
          sums.second.add(deviation * deviation);
        }
      }
    });
    sums = teams.shareTotal(sums);
    const double mean = meanOf(sums.first);
    return {mean, sums.second.total() / static_cast<double>(params.length) - mean * mean};
  }

  // The square of an element's distance from the mean is at most the length times the variance. So measuring from the
  // first cancels at most 18 bits, which double can spare for float32. float64 measures again from the mean.
  __device__ __forceinline__ Standardizer<T> standardizerOf(const Input& x, T first) const {
    math::Two<double> scaled{1, params.epsilon};
    if constexpr (!math::kIsSingle<T>) {
      double reach = 0;
      share.forEach([&](Place place) {
        TND_UNROLL
        for (const T value : x.at(place).of) reach = fmax(reach, fabs(value));
      });
      scaled = math::rangeScale(teams.shareTotal(Reduction<math::Greatest<T>>{{reach, 0, 0}}).state.a, params.epsilon);
      first *= scaled.first;
    }
    math::Two<double> moments = deviationsFrom(x, first, scaled.first);
    const auto centre = static_cast<T>(first + moments.first);
    if constexpr (math::kIsSingle<T>) {
      moments.first += double{first} - centre;
    } else {
      moments = deviationsFrom(x, centre, scaled.first);
    }
    const double inverse = 1 / math::sqrt((moments.second < 0 ? 0 : moments.second) + scaled.second);
    const bool isWide = math::kIsSingle<T> && (inverse < 0x1p-100 || inverse > 0x1p100);
    return {centre,      static_cast<T>(moments.first), static_cast<T>(inverse),
            isWide,      centre + moments.first,        inverse,
            scaled.first};
  }

  __device__ __forceinline__ Lanes<S> parameterAt(const std::byte* parameter, Place place) const {
    return Lanes<S>::read(reinterpret_cast<const S*>(parameter), share.length, place.column);
  }
};

template <class S>
using StandardizerOf = Standardizer<typename Packed<S>::Value>;

/// The gradient leaves each row's standardizer for parameterSumsKernel, unless that pointer is null.
template <class S, bool kGradient>
__global__ void __launch_bounds__(kBlockThreads, kGradient ? 1 : 2)
    layerNormKernel(const __grid_constant__ RowParams params, int sharers, StandardizerOf<S>* standardizers) {
  const Teams teams{sharers, true};
  for (int64_t first = int64_t{blockIdx.x} * teams.perBlock(); first < params.rows;
       first += int64_t{gridDim.x} * teams.perBlock()) {
    const int64_t row = first + teams.team();
    const LayerNormRow<S> work(params, teams, row);
    if constexpr (kGradient) {
      const StandardizerOf<S> standardize = work.gradient([](Place, const Lanes<S>&, const Lanes<S>&) {});
      if (standardizers != nullptr && teams.thread() == 0 && row < params.rows) standardizers[row] = standardize;
    } else {
      work.forward();
    }
  }
}

// With these, a thread has registers for the sums of its columns too.
template <class S>
inline constexpr int kSummingSlots = kKeptVectors<S> / 2;

/// Stores a thread's totals from `to[at]` on, but no more than `count`. The whole warp must call it. One store is half
/// a sector, so two neighbouring threads write the even one's totals together, and then the odd one's.
template <int kLanes, class Total>
__device__ __forceinline__ void saveTotals(double* to, int64_t at, int count, const Total& totalOf) {
  if constexpr (kLanes == 2) {
    Packed<double>::save<double>(to + at, count, {totalOf(0), totalOf(1)});
  } else {
    const int self = static_cast<int>(threadIdx.x % kWarpLanes);
    const bool isOdd = self % 2 != 0;
    const auto ofNeighbour = [=](auto own) { return __shfl_sync(kWholeWarp, own, self ^ 1); };
    const int64_t otherAt = ofNeighbour(at);
    const int otherCount = ofNeighbour(count);
    TND_UNROLL
    for (int lane = 0; lane < kLanes; lane += 4) {
      const double own[] = {totalOf(lane), totalOf(lane + 1), totalOf(lane + 2), totalOf(lane + 3)};
      const double other[] = {ofNeighbour(isOdd ? own[0] : own[2]), ofNeighbour(isOdd ? own[1] : own[3])};
      const int first = isOdd ? lane + 2 : lane;
      Packed<double>::save<double>(to + (isOdd ? otherAt : at) + first, (isOdd ? otherCount : count) - first,
                                   {isOdd ? other[0] : own[0], isOdd ? other[1] : own[1]});
      Packed<double>::save<double>(to + (isOdd ? at : otherAt) + first, (isOdd ? count : otherCount) - first,
                                   {isOdd ? own[2] : other[0], isOdd ? own[3] : other[1]});
    }
  }
}

/// The gradients of the input, the gain and the bias in one pass. A team takes one part of the rows.
template <class S>
__global__ void __launch_bounds__(kBlockThreads, 1)
    allGradientsKernel(const __grid_constant__ RowParams params, int sharers) {
  using T = typename Packed<S>::Value;
  constexpr int kLanes = Packed<S>::kLanes;
  const Teams teams{sharers, true};
  const int64_t part = int64_t{blockIdx.x} * teams.perBlock() + teams.team();
  TwoSums<T> sums[kSummingSlots<S>][kLanes] = {};
  for (int64_t first = 0; first < params.rows; first += params.parts) {
    const LayerNormRow<S, kSummingSlots<S>> work(params, teams, part < params.parts ? first + part : params.rows);
    work.gradient([&](Place place, const Lanes<S>& dOut, const Lanes<S>& standard) {
      TND_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        sums[place.slot][lane].first.add(dOut.of[lane] * standard.of[lane]);
        sums[place.slot][lane].second.add(dOut.of[lane]);
      }
    });
  }
  const RowShare<S, kSummingSlots<S>> share(part < params.parts ? static_cast<int>(params.length) : 0, teams);
  TND_UNROLL
  for (int slot = 0; slot < kSummingSlots<S>; ++slot) {
    const int column = share.firstColumn + slot * share.columnStep;
    const int64_t at = 2 * part * params.length + column;
    saveTotals<kLanes>(params.parameterSums, at, share.length - column,
                       [&](int lane) { return sums[slot][lane].first.total(); });
    saveTotals<kLanes>(params.parameterSums, at + params.length, share.length - column,
                       [&](int lane) { return sums[slot][lane].second.total(); });
  }
}

inline constexpr int kSummedColumns = 4;

/// For rows that are too long for that. A thread adds up a few columns over one part of the rows.
template <class S>
__global__ void __launch_bounds__(kBlockThreads, 2)
    parameterSumsKernel(const __grid_constant__ RowParams params, const StandardizerOf<S>* standardizers,
                        int64_t groups, int64_t partRows) {
  using T = typename Packed<S>::Value;
  using Access = Packed<S, sizeof(S) == 8 ? 2 : kSummedColumns>;
  constexpr int kInFlight = 4;
  for (int64_t unit = firstOfThread(); unit < params.parts * groups; unit += threadsInGrid()) {
    const int64_t part = unit / groups;
    const int64_t column = (unit - part * groups) * Access::kLanes;
    const int64_t end = (part + 1) * partRows < params.rows ? (part + 1) * partRows : params.rows;
    TwoSums<T> sums[Access::kLanes] = {};
    for (int64_t first = part * partRows; first < end; first += kInFlight) {
      typename Access::Raw xs[kInFlight];
      typename Access::Raw gs[kInFlight];
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const int64_t at = (first + i < end ? first + i : first) * params.length + column;
        xs[i] = Access::load(reinterpret_cast<const S*>(params.from) + at, params.length - column);
        gs[i] = Access::load(reinterpret_cast<const S*>(params.dOut) + at, params.length - column);
      }
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (first + i >= end) break;
        const auto standard =
            standardizers[first + i](Lanes<T>::from([&](int lane) { return Access::valueIn(xs[i], lane); }));
        TND_UNROLL
        for (int lane = 0; lane < Access::kLanes; ++lane) {
          sums[lane].first.add(Access::valueIn(gs[i], lane) * standard.of[lane]);
          sums[lane].second.add(Access::valueIn(gs[i], lane));
        }
      }
    }
    TND_UNROLL
    for (int lane = 0; lane < Access::kLanes; ++lane) {
      if (column + lane >= params.length) break;
      params.parameterSums[2 * part * params.length + column + lane] = sums[lane].first.total();
      params.parameterSums[(2 * part + 1) * params.length + column + lane] = sums[lane].second.total();
    }
  }
}

template <class S>
void launchAs(const LaunchContext& context, const RowParams& params) {
  if (params.parameterSums != nullptr && params.length <= kBlockThreads * kSummingSlots<S> * Packed<S>::kLanes) {
    const int sharers = sharersFor<S>(params.length, kSummingSlots<S>);
    const auto blocks = static_cast<unsigned>(ceilDiv(params.parts * sharers, kBlockThreads));
    return launch(context, allGradientsKernel<S>, blocks, params, sharers);
  }
  const int sharers = sharersFor<S>(params.length, kKeptVectors<S>);
  const Scratch standardizers(context,
                              params.parameterSums != nullptr ? params.rows * int64_t{sizeof(StandardizerOf<S>)} : 0);
  launchOver(context, params.pass == RowParams::FORWARD ? layerNormKernel<S, false> : layerNormKernel<S, true>,
             params.rows * sharers, params, sharers, standardizers.as<StandardizerOf<S>>());
  if (params.parameterSums == nullptr) return;
  const int64_t groups = ceilDiv(params.length, sizeof(S) == 8 ? 2 : kSummedColumns);
  launchOver(context, parameterSumsKernel<S>, params.parts * groups, params, standardizers.as<StandardizerOf<S>>(),
             groups, ceilDiv(params.rows, params.parts));
}

}  // namespace

void layerNormRows(const LaunchContext& context, const RowParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, launchAs, (context, params), TND_FLOAT_TYPES);
}

}  // namespace tandem::internal::cuda
