// softmax, log_softmax, layer_norm and their gradients, each in one launch that keeps a row in registers.
#include "ops/helpers/cuda/Row.cuh"
#include "ops/helpers/params/rows.h"
#include "ops/helpers/registry.h"
#include "ops/math/derivatives.h"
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

// Two sums that a team adds up together.
template <class T>
struct TwoSums {
  Sum<T> first;
  Sum<T> second;

  __device__ void merge(const TwoSums& other) { first.merge(other.first), second.merge(other.second); }
  template <class Move>
  __device__ TwoSums moved(const Move& move) const {
    return {first.moved(move), second.moved(move)};
  }
};

// The work of a team on one row.
template <class S>
class RowWork {
 public:
  using T = typename Packed<S>::Value;

  __device__ RowWork(const RowParams& params, Teams teams, int64_t row)
      : params_(params),
        teams_(teams),
        share_(row < params.rows ? static_cast<int>(params.length) : 0, teams),
        offset_(row < params.rows ? row * params.length : 0) {}

  template <bool kLogarithm>
  __device__ __forceinline__ void softmax() const {
    const Row<S> x(rowOf(params_.from), share_, static_cast<S>(-math::kInfinity));
    // A NaN is passed over here, and spoils the sum instead.
    T greatest = static_cast<T>(-math::kInfinity);
    share_.forEach([&](Place place) {
      TND_UNROLL
      for (const T value : x.at(place).of) greatest = fmax(greatest, value);
    });
    const T top = teams_.shareTotal(Reduction<math::Greatest<T>>{{greatest, 0, 0}}).state.a;
    const auto powersAt = [&](Place place) {
      const Lanes<S> values = x.at(place);
      return Lanes<S>::from([&](int lane) { return expBelow(values.of[lane], top); });
    };
    if constexpr (kLogarithm) {
      // The terms that are 1 are counted apart, so that the others are not lost beside them.
      TwoSums<T> sums{};
      T ones = 0;
      share_.forEach([&](Place place) {
        Lanes<S> terms = powersAt(place);
        TND_UNROLL
        for (T& term : terms.of) {
          ones += term == 1 ? 1 : 0;
          term = term == 1 ? 0 : term;
        }
        addLanes(sums.first, terms);
      });
      sums.second.add(ones);
      sums = teams_.shareTotal(sums);
      const auto logarithm = static_cast<T>(math::log1p(sums.first.total() + (sums.second.total() - 1)));
      share_.forEach([&](Place place) {
        const Lanes<S> values = x.at(place);
        write(place, [&](int lane) { return (values.of[lane] - top) - logarithm; });
      });
    } else {
      Lanes<S> powers[kKeptVectors<S> + 1];
      Sum<T> sum{};
      share_.forEach([&](Place place) { addLanes(sum, powers[place.slot] = powersAt(place)); });
      const double inverse = 1 / teams_.shareTotal(sum).total();
      const auto high = static_cast<T>(inverse);
      const auto low = static_cast<T>(inverse - high);
      share_.forEach([&](Place place) {
        const Lanes<S> e = place.slot < kKeptVectors<S> ? powers[place.slot] : powersAt(place);
        write(place, [&](int lane) {
          return sizeof(S) == 4 ? mulAdd(e.of[lane], high, e.of[lane] * low) : e.of[lane] * high;
        });
      });
    }
  }

  template <bool kLogarithm>
  __device__ __forceinline__ void softmaxGradient() const {
    const Row<S> results(rowOf(params_.from), share_);
    const Row<S> dOut(rowOf(params_.dOut), share_);
    Sum<T> sum{};
    share_.forEach(
        [&](Place place) { addLanes(sum, kLogarithm ? dOut.at(place) : product(results.at(place), dOut.at(place))); });
    const auto total = static_cast<T>(teams_.shareTotal(sum).total());
    const auto othersAt = [&](Place place) {
      const Lanes<S> z = results.at(place);
      const Lanes<S> g = dOut.at(place);
      return Lanes<S>::from([&](int lane) {
        const T slope = math::softmaxSlopeOfOthers<kLogarithm>(z.of[lane], g.of[lane], total);
        return place.column + lane < share_.length ? slope : T{0};
      });
    };
    sum = {};
    share_.forEach([&](Place place) { addLanes(sum, othersAt(place)); });
    const auto ofDominant = static_cast<T>(0 - teams_.shareTotal(sum).total());
    share_.forEach([&](Place place) {
      const Lanes<S> z = results.at(place);
      const Lanes<S> others = othersAt(place);
      write(place,
            [&](int lane) { return z.of[lane] > T{math::kDominant<kLogarithm>} ? ofDominant : others.of[lane]; });
    });
  }

  __device__ __forceinline__ void layerNorm() const {
    const S first = *rowOf(params_.from);
    const Row<S> x(rowOf(params_.from), share_, first);
    const Standardizer<T> standardize = standardizerOf(x, first);
    share_.forEach([&](Place place) {
      const Lanes<S> standard = standardize(x.at(place));
      const Lanes<S> gain = parameterAt(params_.gain, place);
      const Lanes<S> bias = parameterAt(params_.bias, place);
      write(place, [&](int lane) { return mulAdd(standard.of[lane], gain.of[lane], bias.of[lane]); });
    });
  }

  // With h = dOut gain, it is (h - mean(h) - standard mean(h standard)) / deviation.
  __device__ __forceinline__ Standardizer<T> layerNormGradient() const {
    const S first = *rowOf(params_.from);
    const Row<S> x(rowOf(params_.from), share_, first);
    const Row<S> dOut(rowOf(params_.dOut), share_);
    const Standardizer<T> standardize = standardizerOf(x, first);
    const auto weightedAt = [&](Place place) { return product(dOut.at(place), parameterAt(params_.gain, place)); };
    TwoSums<T> sums{};
    share_.forEach([&](Place place) {
      const Lanes<S> h = weightedAt(place);
      addLanes(sums.first, h);
      addLanes(sums.second, product(h, standardize(x.at(place))));
    });
    sums = teams_.shareTotal(sums);
    const auto mean = static_cast<T>(sums.first.total() / static_cast<double>(params_.length));
    const auto slope = static_cast<T>(sums.second.total() / static_cast<double>(params_.length));
    share_.forEach([&](Place place) {
      const Lanes<S> h = weightedAt(place);
      const Lanes<S> standard = standardize(x.at(place));
      write(place, [&](int lane) {
        const T centred = mulAdd(-standard.of[lane], slope, h.of[lane] - mean);
        return standardize.isWide ? Standardizer<T>::widely(centred, 0, standardize.inverse)
                                  : Standardizer<T>::inUnits(centred * standardize.scale, standardize.units);
      });
    });
    return standardize;
  }

 private:
  static constexpr int kLanes = Packed<S>::kLanes;

  // For 16 bits the hardware's exponential is exact enough, and our own would take longer than the memory.
  __device__ __forceinline__ static T expBelow(T x, T top) {
    if constexpr (sizeof(S) == 2) {
      return exp2f((x - top) * static_cast<float>(math::fitted::kLog2E));
    } else {
      return math::expBelow(x, top);
    }
  }

  // The few terms of a vector of 16-bit data lose nothing that matters in float32.
  __device__ __forceinline__ static void addLanes(Sum<T>& sum, const Lanes<S>& terms) {
    T few = 0;
    TND_UNROLL
    for (const T term : terms.of) sizeof(S) == 2 ? void(few += term * static_cast<T>(1.0 / kLanes)) : sum.add(term);
    if constexpr (sizeof(S) == 2) sum.value += double{few} * kLanes;
  }

  __device__ __forceinline__ static Lanes<S> product(const Lanes<S>& a, const Lanes<S>& b) {
    return Lanes<S>::from([&](int lane) { return a.of[lane] * b.of[lane]; });
  }

  // The mean of the deviations from a value, and their variance.
  __device__ __forceinline__ math::Two<double> deviationsFrom(const Row<S>& x, double origin, double units) const {
    TwoSums<T> sums{};
    share_.forEach([&](Place place) {
      const Lanes<S> values = x.at(place);
      TND_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const double deviation = Standardizer<T>::inUnits(values.of[lane], units) - origin;
        if constexpr (math::kIsSingle<T>) {
          sums.first.value += deviation;
          sums.second.value = mulAdd(deviation, deviation, sums.second.value);
        } else if (place.column + lane < share_.length) {
          sums.first.add(deviation);
          sums.second.add(deviation * deviation);
        }
      }
    });
    sums = teams_.shareTotal(sums);
    const double mean = sums.first.total() / static_cast<double>(params_.length);
    return {mean, sums.second.total() / static_cast<double>(params_.length) - mean * mean};
  }

  // The square of an element's distance from the mean is at most the length times the variance. So measuring from the
  // first cancels at most 18 bits, which double can spare for float32. float64 measures again from the mean.
  __device__ __forceinline__ Standardizer<T> standardizerOf(const Row<S>& x, T first) const {
    math::Two<double> scaled{1, params_.epsilon};
    if constexpr (!math::kIsSingle<T>) {
      double reach = 0;
      share_.forEach([&](Place place) {
        TND_UNROLL
        for (const T value : x.at(place).of) reach = fmax(reach, fabs(value));
      });
      scaled =
          math::rangeScale(teams_.shareTotal(Reduction<math::Greatest<T>>{{reach, 0, 0}}).state.a, params_.epsilon);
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

  __device__ const S* rowOf(const std::byte* rows) const { return reinterpret_cast<const S*>(rows) + offset_; }

  __device__ __forceinline__ Lanes<S> parameterAt(const std::byte* parameter, Place place) const {
    return Lanes<S>::read(reinterpret_cast<const S*>(parameter), share_.length, place.column);
  }

  template <class Function>
  __device__ __forceinline__ void write(Place place, const Function& resultOf) const {
    Lanes<S>::from(resultOf).write(reinterpret_cast<S*>(params_.to) + offset_, share_.length, place.column);
  }

  const RowParams& params_;
  Teams teams_;
  RowShare<S> share_;
  int64_t offset_;
};

template <class S>
using StandardizerOf = Standardizer<typename Packed<S>::Value>;

/// The gradient of layer_norm leaves each row's standardizer for parameterSumsKernel, unless that pointer is null.
template <class S, RowParams::Kind kKind, bool kGradient>
__global__ void __launch_bounds__(kBlockThreads, kGradient ? 1 : 2)
    rowsKernel(const __grid_constant__ RowParams params, int sharers, StandardizerOf<S>* standardizers) {
  const Teams teams{sharers, true};
  for (int64_t first = int64_t{blockIdx.x} * teams.perBlock(); first < params.rows;
       first += int64_t{gridDim.x} * teams.perBlock()) {
    const int64_t row = first + teams.team();
    const RowWork<S> work(params, teams, row);
    if constexpr (kKind != RowParams::LAYER_NORM && kGradient) {
      work.template softmaxGradient<kKind == RowParams::LOG_SOFTMAX>();
    } else if constexpr (kKind != RowParams::LAYER_NORM) {
      work.template softmax<kKind == RowParams::LOG_SOFTMAX>();
    } else if constexpr (kGradient) {
      const StandardizerOf<S> standardize = work.layerNormGradient();
      if (standardizers != nullptr && teams.thread() == 0 && row < params.rows) standardizers[row] = standardize;
    } else {
      work.layerNorm();
    }
  }
}

inline constexpr int kSummedColumns = 4;

/// A thread adds up a few columns over one part of the rows.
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

template <class S, bool kGradient>
auto kernelFor(RowParams::Kind kind) {
  return kind == RowParams::SOFTMAX       ? rowsKernel<S, RowParams::SOFTMAX, kGradient>
         : kind == RowParams::LOG_SOFTMAX ? rowsKernel<S, RowParams::LOG_SOFTMAX, kGradient>
                                          : rowsKernel<S, RowParams::LAYER_NORM, kGradient>;
}

template <class S>
void normalizeAs(const LaunchContext& context, const RowParams& params) {
  // The fewest threads that hold the row, but enough to read whole cache lines.
  const int64_t vectors = ceilDiv(params.length, Packed<S>::kLanes);
  const int sharers =
      std::max(powerOfTwoUpTo(2 * ceilDiv(vectors, kKeptVectors<S>) - 1, kBlockThreads), powerOfTwoUpTo(vectors, 4));
  const Scratch standardizers(context,
                              params.parameterSums != nullptr ? params.rows * int64_t{sizeof(StandardizerOf<S>)} : 0);
  launchOver(context, params.isGradient ? kernelFor<S, true>(params.kind) : kernelFor<S, false>(params.kind),
             params.rows * sharers, params, sharers, standardizers.as<StandardizerOf<S>>());
  if (params.parameterSums == nullptr) return;
  const int64_t groups = ceilDiv(params.length, sizeof(S) == 8 ? 2 : kSummedColumns);
  launchOver(context, parameterSumsKernel<S>, params.parts * groups, params, standardizers.as<StandardizerOf<S>>(),
             groups, ceilDiv(params.rows, params.parts));
}

void normalize(const LaunchContext& context, const RowParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, normalizeAs, (context, params), TND_FLOAT_TYPES);
}

}  // namespace

TND_REGISTER_KERNEL(RowParams, normalize);

}  // namespace tandem::internal::cuda
